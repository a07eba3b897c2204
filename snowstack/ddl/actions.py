"""What an ALTER can do to an object. Values are those of the spec's own fields."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from snowstack.model.kinds.table import Column, UniqueKey
from snowstack.model.names import Identifier, ObjectName
from snowstack.model.spec import Spec

KeyType = Literal["PRIMARY KEY", "UNIQUE", "FOREIGN KEY"]


class SetFields(NamedTuple):
    """SET, UNSET, CLUSTER BY, COMMENT ON and the like."""

    values: Mapping[str, Any]


class Edit(NamedTuple):
    """A change that builds on what a field holds, such as ADD AFTER or SET TAG."""

    field: str
    apply: Callable[[Spec], Spec]


class Rename(NamedTuple):
    to: ObjectName


class Swap(NamedTuple):
    other: ObjectName


class Verb(NamedTuple):
    """An order that changes state and no definition, such as SUSPEND."""

    word: str
    only_if: str = ""  # As in RESUME IF SUSPENDED.
    others: tuple[ObjectName, ...] = ()  # As in ALTER DYNAMIC TABLE a, b REFRESH.
    rest: str = ""  # As written, as in REFRESH PREFIX = 'a'. Only kinds that read files have any.


class AddColumn(NamedTuple):
    column: Column
    if_not_exists: bool = False


class DropColumn(NamedTuple):
    name: Identifier
    if_exists: bool = False
    restrict: bool = False  # Fail where a foreign key would have to go too.


class RenameColumn(NamedTuple):
    name: Identifier
    to: Identifier


class AlterColumn(NamedTuple):
    name: Identifier
    values: Mapping[str, Any]  # By the fields of Column.


class AddKey(NamedTuple):
    type: KeyType
    key: UniqueKey


class DropKey(NamedTuple):
    """Picks a key by its name, or else by its type and columns."""

    name: Identifier | None = None
    type: KeyType | None = None
    columns: tuple[Identifier, ...] = ()
    restrict: bool = False


class RenameKey(NamedTuple):
    name: Identifier
    to: Identifier


Action = (
    SetFields | Edit | Rename | Swap | Verb
    | AddColumn | DropColumn | RenameColumn | AlterColumn
    | AddKey | DropKey | RenameKey
)  # fmt: skip
