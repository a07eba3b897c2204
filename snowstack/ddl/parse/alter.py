"""ALTER and COMMENT ON."""

from collections.abc import Callable
from typing import Any

from snowstack.ddl.actions import (
    Action,
    AddColumn,
    AlterColumn,
    DropColumn,
    DropKey,
    Rename,
    RenameColumn,
    RenameKey,
    SetFields,
    Swap,
    Verb,
)
from snowstack.ddl.commands import Alter, AlterSession
from snowstack.ddl.errors import compilation_error, invalid_property
from snowstack.ddl.parse.clauses import skip_clause
from snowstack.ddl.parse.columns import at_key, read_collation, read_definition, read_key_type
from snowstack.ddl.parse.cursor import Cursor
from snowstack.ddl.parse.grammars import read_irregular_actions
from snowstack.ddl.parse.objects import read_kind, read_signature
from snowstack.ddl.parse.options import read_option, read_text, take_slot
from snowstack.ddl.syntax import Form, Syntax, syntax_of
from snowstack.model.kinds.table import TableSpec
from snowstack.model.marks import REBUILDS
from snowstack.model.names import ObjectName
from snowstack.model.records import REQUIRED

_VERBS = ("SUSPEND", "RESUME", "REFRESH", "ABORT ALL QUERIES")
_FILE_FILTERS = ("PREFIX", "MODIFIED_AFTER", "SUBPATH")
_FEATURES = (
    *("SEARCH OPTIMIZATION", "ROW ACCESS POLICY", "ALL ROW ACCESS POLICIES"),
    *("DATA METRIC FUNCTION", "STORAGE LIFECYCLE POLICY"),
)
_UNMODELLED = (
    *(f"{verb} {feature}" for verb in ("ADD", "DROP", "MODIFY") for feature in _FEATURES),
    *(f"{verb} {what}" for verb in ("ENABLE", "DISABLE") for what in ("REPLICATION", "FAILOVER")),
    *("SUSPEND RECLUSTER", "RESUME RECLUSTER", "ALTER CONSTRAINT", "MODIFY CONSTRAINT"),
    *("ALTER PRIMARY KEY", "ALTER UNIQUE", "ALTER FOREIGN KEY", "RECLUSTER"),
)


def read_alter(cursor: Cursor) -> Alter | AlterSession:
    if cursor.accept("SESSION"):
        return _read_session(cursor)
    kind = read_kind(cursor, "ALTER")
    if_exists = cursor.accept("IF EXISTS")
    name, *others = cursor.separated(lambda: cursor.name(kind.parts))
    signature = read_signature(cursor, kind.keyword)
    if others:
        actions: list[Action] = [Verb(cursor.expect("REFRESH"), others=tuple(others))]
    else:
        actions = _Actions(cursor, syntax_of(kind), name).read()
    return Alter(
        kind=kind, name=name, signature=signature, actions=tuple(actions), if_exists=if_exists
    )


def read_comment(cursor: Cursor) -> Alter:
    if_exists = cursor.accept("IF EXISTS")
    cursor.expect("ON")
    on_column = cursor.accept("COLUMN")
    kind = TableSpec if on_column else read_kind(cursor, "COMMENT ON")
    name = cursor.name(kind.parts + on_column)
    signature = read_signature(cursor, kind.keyword)
    cursor.expect("IS")
    values = {"comment": cursor.string()}
    return Alter(
        kind=kind,
        name=name.parent if on_column else name,
        signature=signature,
        actions=(AlterColumn(name.last, values) if on_column else SetFields(values),),
        if_exists=if_exists,
    )


def _read_session(cursor: Cursor) -> AlterSession:
    if cursor.expect("SET", "UNSET") == "UNSET":
        return AlterSession(parameters=dict.fromkeys(cursor.separated(cursor.identifier)))
    parameters: dict[str, str | None] = {}
    while not (cursor.done and parameters):
        name = cursor.identifier()
        cursor.expect("=")
        parameters[name] = read_text(cursor)
        cursor.accept(",")
    return AlterSession(parameters=parameters)


class _Actions:
    def __init__(self, cursor: Cursor, syntax: Syntax, name: ObjectName) -> None:
        self._cursor, self._syntax, self._name = cursor, syntax, name

    def read(self) -> list[Action]:
        cursor, start = self._cursor, self._cursor.token.start
        if actions := read_irregular_actions(cursor, self._syntax.kind, self._name):
            return actions
        if feature := cursor.choose(_UNMODELLED):
            cursor.leave_out(feature, cursor.rest(), start)
            return []
        if verb := cursor.choose(_VERBS):
            cursor.accept("COPY SESSION")
            only_if = cursor.expect("SUSPENDED") if verb == "RESUME" and cursor.accept("IF") else ""
            names_files = cursor.token.kind == "string" or cursor.word() in _FILE_FILTERS
            return [Verb(verb, only_if, rest=cursor.rest() if names_files else "")]
        if cursor.at("CLUSTER BY"):
            return [SetFields(read_option(cursor, self._syntax, self._name))]
        readers: dict[str, Callable[[], list[Action]]] = {
            "SET": lambda: [SetFields(self._set())],
            "UNSET": lambda: [SetFields(self._unset())],
            "ENABLE": lambda: [self._switch(True)],
            "DISABLE": lambda: [self._switch(False)],
            "DROP CLUSTERING KEY": lambda: [SetFields({"cluster_by": ()})],
            "SWAP WITH": lambda: [Swap(self._sibling())],
            "RENAME": lambda: [self._rename()],
            "ADD": self._add,
            "DROP": self._drop,
            "ALTER": self._alter_columns,
            "MODIFY": self._alter_columns,
        }
        return readers[cursor.expect(*readers)]()

    def _sibling(self) -> ObjectName:
        return self._cursor.name(len(self._name), beside=self._name)

    def _set(self) -> dict[str, Any]:
        cursor, values = self._cursor, dict[str, Any]()
        while True:
            start = cursor.token.start
            if modifier := cursor.choose(self._syntax.modifiers):
                option = {self._syntax.modifiers[modifier].field.name: True}
            else:
                option = read_option(cursor, self._syntax, self._name)
            values |= self._alterable(option, start)
            if not cursor.accept(",") and cursor.done:
                return values

    def _unset(self) -> dict[str, Any]:
        cursor, syntax, values = self._cursor, self._syntax, dict[str, Any]()
        while True:
            start = cursor.token.start
            slot = syntax.modifiers.get(cursor.choose(syntax.modifiers))
            if slot := slot or take_slot(cursor, syntax):
                values |= self._alterable({slot.field.name: slot.default}, start)
            elif not skip_clause(cursor):
                cursor.leave_out(cursor.identifier(), None, start)
            if not cursor.accept(","):
                return values

    def _alterable(self, values: dict[str, Any], offset: int) -> dict[str, Any]:
        kind, slots = self._syntax.kind, self._syntax.slots
        for name, value in values.items():
            is_fixed = REBUILDS in slots[name].field.marks and name not in kind.sql_alterable
            if value is REQUIRED or is_fixed:
                raise invalid_property(name, kind.keyword, offset)
        return values

    def _switch(self, on: bool) -> Action:
        flags = {" ".join(slot.words): slot.field.name for slot in self._syntax.of(Form.FLAG)}
        return SetFields({flags[self._cursor.expect(*flags)]: on})

    def _rename(self) -> Action:
        cursor = self._cursor
        if cursor.accept("TO"):
            return Rename(self._sibling())
        action = (
            RenameKey if cursor.choose(("COLUMN", "CONSTRAINT")) == "CONSTRAINT" else RenameColumn
        )
        name = cursor.identifier()
        cursor.expect("TO")
        return action(name, cursor.identifier())

    def _add(self) -> list[Action]:
        cursor = self._cursor

        def read_one() -> list[Action]:
            cursor.accept("COLUMN")
            if_not_exists = cursor.accept("IF NOT EXISTS")
            entry = read_definition(cursor, self._name)
            column = [AddColumn(entry.column(), if_not_exists)] if entry.fields else []
            return [*column, *entry.keys]

        cursor.accept("COLUMN")
        read_all = cursor.bracketed if cursor.at("(") else cursor.separated
        return [action for actions in read_all(read_one) for action in actions]

    def _drop(self) -> list[Action]:
        dropped = [self._key_to_drop()] if at_key(self._cursor) else self._columns_to_drop()
        restrict = self._cursor.choose(("CASCADE", "RESTRICT")) == "RESTRICT"
        return [action._replace(restrict=restrict) for action in dropped]

    def _columns_to_drop(self) -> list[DropColumn]:
        cursor = self._cursor
        cursor.accept("COLUMN")
        if_exists = cursor.accept("IF EXISTS")

        def read_one() -> DropColumn:
            cursor.accept("COLUMN")
            return DropColumn(cursor.identifier(), if_exists)

        read_all = cursor.bracketed if cursor.at("(") else cursor.separated
        return list(read_all(read_one))

    def _key_to_drop(self) -> DropKey:
        cursor = self._cursor
        if cursor.accept("CONSTRAINT"):
            return DropKey(cursor.identifier())
        key_type = read_key_type(cursor)
        columns = () if key_type == "PRIMARY KEY" else cursor.bracketed(cursor.identifier)
        return DropKey(type=key_type, columns=columns)

    def _alter_columns(self) -> list[Action]:
        cursor = self._cursor

        def read_one() -> AlterColumn:
            cursor.accept("COLUMN")
            return AlterColumn(cursor.identifier(), self._column_change())

        read_all = cursor.bracketed if cursor.at("(") else cursor.separated
        return [action for action in read_all(read_one) if action.values]

    def _column_change(self) -> dict[str, Any]:
        cursor, start = self._cursor, self._cursor.token.start
        if change := cursor.choose(("SET NOT NULL", "NOT NULL", "DROP NOT NULL", "NULL")):
            return {"nullable": change in ("DROP NOT NULL", "NULL")}
        if cursor.accept("DROP DEFAULT"):
            return {"default": None}
        if cursor.accept("SET DEFAULT"):
            default = cursor.expression()
            if not default.upper().endswith(".NEXTVAL"):
                cause = "Unsupported feature 'Alter Column Set Default'."
                raise compilation_error(cause, 2, "0A000", start)
            return {"default": default}
        if cursor.accept("UNSET COMMENT"):
            return {"comment": ""}
        if cursor.accept("COMMENT"):
            return {"comment": cursor.string()}
        if not cursor.choose(("SET DATA TYPE", "TYPE")) and cursor.choose(("SET", "UNSET")):
            if not skip_clause(cursor):
                raise cursor.unexpected()
            return {}
        values: dict[str, Any] = {"type": cursor.data_type()}
        read_collation(cursor)
        return values | ({"nullable": False} if cursor.accept("NOT NULL") else {})
