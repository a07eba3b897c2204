"""Answers the translator's questions from the catalog, and notes what one statement touches."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from inspect import signature
from typing import TYPE_CHECKING, Any

from snowstack.ddl.errors import compilation_error, invalid_identifier, no_current
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds.function import FunctionSpec
from snowstack.model.kinds.semantic_view import SemanticViewSpec
from snowstack.model.kinds.sequence import SequenceSpec
from snowstack.model.names import INFORMATION_SCHEMA, ObjectName
from snowstack.model.spec import RELATION, Key
from snowstack.sandbox.access import Rights
from snowstack.sandbox.entry import AnyEntry
from snowstack.sandbox.errors import not_found
from snowstack.sandbox.kind import kind_of
from snowstack.sandbox.observers import announce_write, is_observed
from snowstack.sandbox.registry import (
    account_view,
    context_function,
    file_source,
    information_view,
    table_function,
)
from snowstack.sandbox.result import TEXT, Result, moment
from snowstack.sandbox.semantic_query import semantic_query
from snowstack.sandbox.stamps import is_behind, note_dml
from snowstack.sandbox.storage import next_value_sql
from snowstack.sandbox.transaction import TableLockedError
from snowstack.sandbox.translate import constant, rows_table
from snowstack.sandbox.translate.environment import Constant, SqlFunction, StoredTable, View

if TYPE_CHECKING:
    from snowstack.sandbox.session import Session

SHARED_DATABASES = ("SNOWFLAKE", "SNOWFLAKE_SAMPLE_DATA")

_INCOMPLETE_FUNCTIONS = ("TASK_HISTORY",)


class _OwnedName(ObjectName):
    """The name of a view or function, carrying its owner's rights.

    The translator passes its `parent` back as the scope of the names in the body, which can then be
    looked up with those rights.
    """

    rights: Rights
    reader: ObjectName

    @classmethod
    def held_by(cls, rights: Rights, reader: ObjectName, length: int) -> "_OwnedName":
        name = cls(reader[:length])
        name.rights, name.reader = rights, reader
        return name

    @property
    def parent(self) -> ObjectName:
        return self.held_by(self.rights, self.reader, len(self) - 1)


class Resolver:
    """For compiling without running: it takes no lock, and accepts tables not yet filled."""

    runs = False
    created: Key | None = None  # The function whose first call this compiles.

    def __init__(self, session: "Session", clock: int | None = None) -> None:
        self.session = session
        self._clock = clock
        self.inputs: dict[Key, AnyEntry] = {}  # Tables, views, functions and sequences.
        # The relations that the statement (None), and each view or function in it, names itself.
        self.direct_reads = defaultdict[ObjectName | None, list[Key]](list)
        self.untracked = ""  # Something it read that has no version, such as a variable.
        self.has_evaluated = False  # The translation depends on rows, or on the session.
        self.incomplete = ""  # Something it read that has only some of Snowflake's columns.

    @property
    def now(self) -> datetime:
        return moment(self._clock or self.session.catalog.now)

    @property
    def timezone(self) -> str:
        return self.session.parameters["TIMEZONE"]

    def relation(self, name: ObjectName, scope: ObjectName | None) -> StoredTable | View:
        full = self._complete(name, scope, "SELECT")
        if full[1] == INFORMATION_SCHEMA:
            return self._information_view(full)
        if full[:2] == ("SNOWFLAKE", "ACCOUNT_USAGE") and (rows := account_view.get(full.last)):
            self.untracked = self.incomplete = str(full)
            return _as_table(full, rows(self.session))
        entry = self._use(Key(RELATION, full), scope, "SELECT")
        if entry is None:
            raise not_found("object", name)
        self.direct_reads[scope.reader if isinstance(scope, _OwnedName) else None].append(entry.key)
        return kind_of(entry).relation(self, entry)

    def semantic_view(self, name: ObjectName, scope: ObjectName | None, clause: Any) -> View:
        entry = self._use(Key(RELATION, self._complete(name, scope, "SELECT")), scope, "SELECT")
        if entry is None or entry.kind is not SemanticViewSpec:
            raise not_found("semantic view", name)
        return View(self.as_owner(entry), semantic_query(entry.spec, clause))

    def target(self, name: ObjectName, operation: str) -> StoredTable:
        entry = self.session.lookup(Key(RELATION, self._complete(name, None, operation)))
        if entry is None:
            raise not_found("table", name)
        table = kind_of(entry).target(entry, operation)
        any_of = ("INSERT", "UPDATE", "DELETE") if operation == "MERGE" else (operation,)
        self.session.rights.require(entry, *any_of)
        return table._replace(sql=self.writable(entry, operation, table))

    def writable(self, entry: AnyEntry, operation: str, table: StoredTable) -> str:
        return table.sql

    def functions(self, name: ObjectName, scope: ObjectName | None) -> Sequence[SqlFunction]:
        key = Key(FunctionSpec.namespace, name.within(scope or self.session.scope, 3))
        entry = self.session.catalog.get(key, self.session.id) and self._use(key, scope, "USAGE")
        if not entry:
            return []
        spec: FunctionSpec = entry.spec
        returns = spec.returns or [(column.name, column.type) for column in spec.returns_table]
        parameters = [(parameter.name, parameter.type) for parameter in spec.parameters]
        return [
            SqlFunction(self.as_owner(entry), parameters, returns, spec.body, key == self.created)
        ]

    def sequence(self, name: ObjectName, scope: ObjectName | None) -> str:
        key = Key(SequenceSpec.namespace, self._complete(name, scope, "SELECT"))
        if entry := self._use(key, scope, "USAGE"):
            return next_value_sql(entry.id)
        raise invalid_identifier(f"{name}.NEXTVAL")

    def table_function(
        self, name: ObjectName, args: Sequence[Any], named: Mapping[str, Any]
    ) -> StoredTable | None:
        function = table_function.get(name.last)
        if function is None or name[-2:-1] not in ((), (INFORMATION_SCHEMA,)):
            return None
        self.untracked = str(name)
        if name.last in _INCOMPLETE_FUNCTIONS:
            self.incomplete = name.last
        return _as_table(name, function(self.session, args, named))

    def stage(self, location: str, options: Mapping[str, str], width: int) -> StoredTable:
        read = file_source.get(location[:1])
        if read is None:
            raise UnsupportedError(f"reading {location}")
        self.untracked = f"the stage {location}"
        return read(self, location, options, width)

    def context(self, function: str, args: Sequence[Any]) -> Constant | None:
        evaluate = context_function.get(function)
        if evaluate is None:
            return None
        try:
            signature(evaluate).bind(self.session, *args)
        except TypeError:
            cause = f"wrong number of arguments for function {function}"
            raise compilation_error(cause, 939, "22023") from None
        self.has_evaluated = True
        value = evaluate(self.session, *args)
        return Constant(None, TEXT) if value is None else constant(value)

    def variable(self, name: str) -> Constant:
        self.untracked = f"the variable {name}"
        return self.session.variable(name.removeprefix("$"))

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        self.has_evaluated = True
        return self.session.sandbox.store.run(sql)

    def _complete(self, name: ObjectName, scope: ObjectName | None, operation: str) -> ObjectName:
        current = scope or self.session.scope
        full = name.within(current, 3)
        if len(full) == 3:
            return full
        if len(name) == 1 and operation == "SELECT":
            raise not_found("object", name)
        raise no_current(operation, current)

    def _use(self, key: Key, scope: ObjectName | None, privilege: str) -> AnyEntry | None:
        if key.name[0] in SHARED_DATABASES:
            raise UnsupportedError(f"the shared database {key.name[0]}")
        rights = scope.rights if isinstance(scope, _OwnedName) else self.session.rights
        entry = self.session.lookup(key, rights)
        if entry:
            rights.require(entry, privilege)
            self.inputs[key] = entry
        return entry

    def as_owner(self, entry: AnyEntry) -> ObjectName:
        """The name for a view or function, whose own names resolve with its owner's rights."""
        return _OwnedName.held_by(self.session.rights.of_owner(entry), entry.name, 3)

    def _information_view(self, name: ObjectName) -> StoredTable:
        rows = information_view.get(name.last)
        if rows is None:
            raise UnsupportedError(f"{INFORMATION_SCHEMA}.{name.last}")
        self.session.find_container(ObjectName(name[:1]))
        self.untracked = str(name)
        return _as_table(name, rows(self.session, name[0]))


class RunningResolver(Resolver):
    """For a statement that will run. It sends writes where the transactions require."""

    runs = True

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self.targets: set[int] = set()
        self.after_write: list[Callable[[], None]] = []  # For what is used up by being read.
        self._observed: dict[int, str] = {}  # The DuckDB table written for each such target.
        self._began = False

    @contextmanager
    def own_transaction(self) -> Iterator[None]:
        """End a transaction that was opened only to insert into a locked table."""
        try:
            yield
            if self._began:
                self.session.commit()
        finally:
            if self._began:
                self.session.rollback()

    def writes_elsewhere(self) -> bool:
        """Whether the statement changes more than its targets' rows, and so needs a transaction."""
        targets = map(self.session.catalog.by_id, self.targets)
        followed = self._observed or (self.targets and self.after_write)
        return bool(followed) or any(t.watched or is_behind(self.session, t) for t in targets)

    def finish_write(self) -> None:
        """A statement that writes has succeeded, whether or not it changed any rows."""
        for step in self.after_write:
            step()
        self._stamp_targets()

    def note_writes(self) -> None:
        """The statement changed its targets' rows."""
        catalog = self.session.catalog
        self._stamp_targets()
        for target, written in self._observed.items():
            announce_write(self.session, catalog.by_id(target), written)
        if transaction := self.session.transaction:
            transaction.changed |= self.targets
            return
        for entry in map(catalog.by_id, self.targets):
            if entry.watched:
                catalog.put(entry.next_version())

    def _stamp_targets(self) -> None:
        for target in self.targets:
            note_dml(self.session, self.session.catalog.by_id(target))

    def writable(self, entry: AnyEntry, operation: str, table: StoredTable) -> str:
        self.targets.add(entry.id)
        written = self.place_for(entry, operation, table.sql)
        if is_observed(entry):
            self._observed[entry.id] = written
        return written

    def place_for(self, entry: AnyEntry, operation: str, own_table: str) -> str:
        """The DuckDB table that takes a write: the object's own, or a transaction's."""
        session = self.session
        holders = (t for t in session.sandbox.transactions.values() if entry.id in t.copies)
        holder = next((t.session for t in holders if t.session != session.id), None)
        if holder and operation != "INSERT":
            raise TableLockedError(entry, holder)
        if not session.in_transaction and session.parameters["AUTOCOMMIT"] == "true":
            if not holder:
                return own_table
            self._began = True
        return session.begin().writable(entry, only_inserts=operation == "INSERT")


def _as_table(name: ObjectName, result: Result) -> StoredTable:
    return rows_table(name, result.columns, result.rows)
