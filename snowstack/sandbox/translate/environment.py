"""All that the translator knows of the catalog and the session."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from snowstack.model.names import ObjectName
from snowstack.model.types import DataType


class StoredColumn(NamedTuple):
    name: str
    type: DataType
    nullable: bool = True
    default: str | None = None  # Snowflake SQL, whose names resolve in the table's schema.
    identity: str | None = None  # DuckDB SQL for the next value.
    hidden: bool = False  # Whether `*` leaves it out.


class StoredTable(NamedTuple):
    name: ObjectName
    sql: str  # A DuckDB FROM item with columns named by `column_sql`, in their storage types.
    columns: Sequence[StoredColumn]


class View(NamedTuple):
    name: ObjectName
    query: str
    columns: Sequence[str] = ()


class SqlFunction(NamedTuple):
    name: ObjectName
    parameters: Sequence[tuple[str, DataType]]
    returns: DataType | Sequence[tuple[str, DataType]]
    body: str
    is_new: bool = False  # Whether it is being created, which is when its types must agree.


class Constant(NamedTuple):
    value: Any  # As a result holds it, so a VARIANT is JSON text.
    type: DataType


class Environment(Protocol):
    """A `scope` is the schema of the enclosing view or function, or None in the statement."""

    @property
    def now(self) -> datetime: ...

    @property
    def timezone(self) -> str: ...

    def relation(self, name: ObjectName, scope: ObjectName | None) -> StoredTable | View: ...

    def semantic_view(self, name: ObjectName, scope: ObjectName | None, clause: Any) -> View:
        """The query that a parsed SEMANTIC_VIEW(...) clause comes to."""

    def target(self, name: ObjectName, operation: str) -> StoredTable:
        """The table that a DML statement writes."""

    def functions(self, name: ObjectName, scope: ObjectName | None) -> Sequence[SqlFunction]: ...

    def sequence(self, name: ObjectName, scope: ObjectName | None) -> str:
        """DuckDB SQL for the next value."""

    def table_function(
        self, name: ObjectName, args: Sequence[Any], named: Mapping[str, Any]
    ) -> StoredTable | None: ...

    def stage(self, location: str, options: Mapping[str, str], width: int) -> StoredTable:
        """The files at a location. `width` is the highest $n that the query names."""

    def context(self, function: str, args: Sequence[Any]) -> Constant | None:
        """The value of a function that reads the session or the catalog, if it is one."""

    def variable(self, name: str) -> Constant:
        """`$NAME` is a session variable, `:NAME` a Scripting one and `:1` a bind parameter."""

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        """Run DuckDB SQL now, for what must be known before the statement can be translated."""
