"""Column definitions and keys."""

from typing import Any, NamedTuple, cast

from snowstack.ddl.actions import AddKey, KeyType
from snowstack.ddl.errors import compilation_error
from snowstack.ddl.parse.clauses import skip_clause
from snowstack.ddl.parse.cursor import Cursor
from snowstack.ddl.parse.options import read_text
from snowstack.ddl.parse.tags import read_tag_clause
from snowstack.ddl.syntax import KEY_FIELDS
from snowstack.model.kinds.table import Column, ForeignKey, UniqueKey
from snowstack.model.names import Identifier, ObjectName

_KEY_OPENINGS = ("CONSTRAINT", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK")
_AFTER_A_DEFAULT = frozenset(
    ("NOT", "NULL", "COMMENT", "COLLATE", "WITH", "MASKING", "PROJECTION", "TAG", "REFERENCES")
) | {"AUTOINCREMENT", *(opening.split()[0] for opening in _KEY_OPENINGS)}
# Snowflake enforces no key, so these change nothing.
_IDLE_FLAGS = (
    *("ENFORCED", "NOT ENFORCED", "DEFERRABLE", "NOT DEFERRABLE", "NORELY"),
    *("INITIALLY DEFERRED", "INITIALLY IMMEDIATE", "ENABLE", "DISABLE", "VALIDATE", "NOVALIDATE"),
    *("MATCH FULL", "MATCH SIMPLE", "MATCH PARTIAL", "ON UPDATE NO ACTION", "ON DELETE NO ACTION"),
)


class Definition(NamedTuple):
    """One entry in a column list: a column with its own keys, or a key alone."""

    offset: int
    fields: dict[str, Any]  # Of a Column. A view's may have no type.
    keys: list[AddKey]

    def column(self) -> Column:
        if "type" not in self.fields:
            cause = f"syntax error: the column {self.fields['name']} needs a data type"
            raise compilation_error(cause, offset=self.offset)
        return Column(**self.fields)


def at_key(cursor: Cursor) -> bool:
    return any(map(cursor.at, _KEY_OPENINGS))


def read_definition(cursor: Cursor, table: ObjectName) -> Definition:
    start = cursor.token.start
    if at_key(cursor):
        return Definition(start, {}, _read_key(cursor, table, ()))
    name = cursor.identifier()
    fields: dict[str, Any] = {"name": name}
    keys: list[AddKey] = []
    if not _at_end(cursor) and cursor.word() not in _AFTER_A_DEFAULT:
        fields["type"] = cursor.data_type()
    while not _at_end(cursor):
        if at_key(cursor) or cursor.at("REFERENCES"):
            keys += _read_key(cursor, table, (name,))
        else:
            fields |= read_tag_clause(cursor, table) or _read_attribute(cursor)
    return Definition(start, fields, keys)


def _at_end(cursor: Cursor) -> bool:
    return cursor.word() in (",", ")") or cursor.done


def _read_attribute(cursor: Cursor) -> dict[str, Any]:
    start = cursor.token.start
    if nullability := cursor.choose(("NOT NULL", "NULL")):
        return {"nullable": nullability == "NULL"}
    if cursor.accept("COMMENT"):
        return {"comment": read_text(cursor)}
    if cursor.accept("DEFAULT"):
        return {"default": cursor.expression(_AFTER_A_DEFAULT)}
    if cursor.choose(("AUTOINCREMENT", "IDENTITY")):
        return _read_numbering(cursor)
    if cursor.at("COLLATE"):
        read_collation(cursor)
    elif cursor.choose(("AS", "GENERATED ALWAYS AS")):
        cursor.leave_out("VIRTUAL COLUMN", cursor.expression(_AFTER_A_DEFAULT), start)
    else:
        cursor.accept("WITH")
        if not skip_clause(cursor):
            raise cursor.unexpected()
    return {}


def read_collation(cursor: Cursor) -> None:
    start = cursor.token.start
    if cursor.accept("COLLATE") and (collation := cursor.string()):
        cursor.leave_out("COLLATE", collation, start)


def _read_numbering(cursor: Cursor) -> dict[str, Any]:
    numbers = {"START": 1, "INCREMENT": 1}
    if cursor.accept("("):
        numbers["START"] = cursor.integer()
        cursor.expect(",")
        numbers["INCREMENT"] = cursor.integer()
        cursor.expect(")")
    while word := cursor.choose(numbers):
        cursor.choose(("WITH", "BY"))
        cursor.accept("=")
        numbers[word] = cursor.integer()
    start = cursor.token.start
    if cursor.choose(("ORDER", "NOORDER")) == "ORDER":  # NOORDER is the default.
        cursor.leave_out("ORDER", "", start)
    return {
        "autoincrement": True,
        "autoincrement_start": numbers["START"],
        "autoincrement_step": numbers["INCREMENT"],
    }


def read_key_type(cursor: Cursor) -> KeyType:
    return cast(KeyType, cursor.expect(*KEY_FIELDS))


def _read_key(cursor: Cursor, table: ObjectName, inline: tuple[Identifier, ...]) -> list[AddKey]:
    """The key that a constraint declares, if it declares one."""
    name = cursor.identifier() if cursor.accept("CONSTRAINT") else None
    if inline and (cursor.at("NOT NULL") or cursor.at("NULL")):
        return []
    if cursor.at("CHECK"):
        skip_clause(cursor)
        read_key_flags(cursor)
        return []
    key_type = "FOREIGN KEY" if inline and cursor.at("REFERENCES") else read_key_type(cursor)
    columns = inline or cursor.bracketed(cursor.identifier)
    key = UniqueKey(name=name, columns=columns)
    if key_type == "FOREIGN KEY":
        cursor.expect("REFERENCES")
        target = cursor.name(len(table), beside=table)
        pointed = cursor.bracketed(cursor.identifier) if cursor.at("(") else ()
        key = ForeignKey(name=name, columns=columns, references=target, referenced_columns=pointed)
    read_key_flags(cursor)
    start = cursor.token.start
    if not inline and cursor.accept("COMMENT"):
        cursor.accept("=")
        cursor.leave_out("CONSTRAINT COMMENT", cursor.string(), start)
    return [AddKey(key_type, key)]


def read_key_flags(cursor: Cursor) -> None:
    while not _at_end(cursor):
        start = cursor.token.start
        flag = cursor.choose((*_IDLE_FLAGS, "RELY", "ON UPDATE", "ON DELETE"))
        if not flag:
            return
        if flag == "RELY":
            cursor.leave_out(flag, "", start)
        elif flag not in _IDLE_FLAGS:
            rule = cursor.expect("CASCADE", "RESTRICT", "SET NULL", "SET DEFAULT")
            cursor.leave_out(flag, rule, start)
