"""Writes specs as DDL. Names, comments and other text are quoted, so they stay what they are."""

from collections.abc import Iterable
from itertools import starmap, zip_longest
from typing import Any

from snowstack.ddl.actions import AddKey
from snowstack.ddl.alter import keys_of
from snowstack.ddl.irregular import irregular_clauses
from snowstack.ddl.syntax import COLUMN_FIELDS, IDENTIFIER, TEXT, Form, Slot, syntax_of
from snowstack.model.kinds.table import Column, ForeignKey, TableSpec
from snowstack.model.lag import DOWNSTREAM
from snowstack.model.names import ObjectName, spell, string_literal
from snowstack.model.records import Record
from snowstack.model.shapes import Choice, Many, Shape
from snowstack.model.spec import Spec
from snowstack.model.types import DataType
from snowstack.sql.tokens import tokenize

_INDENT = "    "
# The options that come last, in order. A task's WHEN is read up to AS, so nothing may follow it.
_LAST = {"comment": 1, "after": 2, "when": 3}


def create_statement(
    spec: Spec,
    opening: str = "CREATE",
    if_not_exists: bool = False,
    name: ObjectName | None = None,
    parameters: Iterable[tuple[str, str]] = (),
) -> str:
    """The statement that creates an object, without a semicolon."""
    syntax = syntax_of(type(spec))

    def given(*forms: Form) -> list[Slot]:
        return [
            slot for slot in syntax.of(*forms) if getattr(spec, slot.field.name) != slot.default
        ]

    words = [opening, *(slot.words[0] for slot in given(Form.MODIFIER)), spec.keyword]
    words += ["IF NOT EXISTS"] * if_not_exists
    name = name or spec.name
    # Without quotes, a database named ROLE would read as CREATE DATABASE ROLE.
    words.append(name.quoted if name[0] == "ROLE" else str(name))
    lines = [" ".join(words) + _list(spec)]
    lines += [keyword + _on_lines(entries) for keyword, entries in irregular_clauses(spec)]
    lines += [f"{_INDENT}{key} = {_parameter(value)}" for key, value in parameters]
    options = given(Form.FLAG, Form.EXPRESSIONS, Form.PHRASE, Form.PROPERTY)
    if getattr(spec, "scheduler", "") == "DISABLE":  # Snowflake then refuses a TARGET_LAG.
        options = [slot for slot in options if getattr(spec, slot.field.name) != DOWNSTREAM]
    options.sort(key=lambda slot: _LAST.get(slot.field.name, 0))
    lines += [_INDENT + _option(slot, getattr(spec, slot.field.name)) for slot in options]
    if syntax.body:
        body = getattr(spec, syntax.body.field.name)
        lines += ["AS", _code_literal(body) if syntax.body.field.name == "body" else _bare(body)]
    return "\n".join(lines)


def _parameter(value: str) -> str:
    return value if value.isdecimal() or value in ("true", "false") else string_literal(value)


def add_key_statement(table: ObjectName, key: AddKey) -> str:
    return f"ALTER TABLE {table}\n{_INDENT}ADD {_key(key)}"


def _list(spec: Spec) -> str:
    if isinstance(spec, TableSpec):
        return _on_lines([*map(column_definition, spec.columns), *map(_key, keys_of(spec))])
    if typed := syntax_of(type(spec)).typed_list:
        entries = getattr(spec, typed[0])
        if typed[0] == "parameters":
            return _typed_names(entries)
        return _on_lines(map(_typed_name, entries)) if entries else ""
    names, types, comments = (getattr(spec, field, ()) for field in COLUMN_FIELDS.values())
    if types or comments:
        return _on_lines(starmap(_query_column, zip_longest(names, types, comments)))
    return f" {_names(names)}" if names else ""


def _query_column(name: str, data_type: str | None, comment: str | None) -> str:
    words = (spell(name), data_type, comment and f"COMMENT {string_literal(comment)}")
    return " ".join(filter(None, words))


def _on_lines(entries: Iterable[str]) -> str:
    return " (\n" + ",\n".join(_INDENT + entry for entry in entries) + "\n)"


def column_definition(column: Column) -> str:
    words = [spell(column.name), str(column.type)]
    if not column.nullable:
        words.append("NOT NULL")
    if column.default is not None:
        words.append(f"DEFAULT {_bare(column.default)}")
    if column.autoincrement:
        start, step = column.autoincrement_start, column.autoincrement_step
        words.append(f"AUTOINCREMENT START {start} INCREMENT {step}")
    if column.comment:
        words.append(f"COMMENT {string_literal(column.comment)}")
    return " ".join(words)


def _key(entry: AddKey) -> str:
    key = entry.key
    words = [f"CONSTRAINT {spell(key.name)}"] if key.name else []
    words += [entry.type, _names(key.columns)]
    if isinstance(key, ForeignKey):
        words.append(f"REFERENCES {key.references}")
        words += [_names(key.referenced_columns)] if key.referenced_columns else []
    return " ".join(words)


def _names(names: tuple[str, ...]) -> str:
    return f"({', '.join(map(spell, names))})"


def _typed_names(entries: tuple[Any, ...]) -> str:
    return f"({', '.join(map(_typed_name, entries))})"


def _typed_name(entry: Any) -> str:
    computed = f" AS ({_bare(entry.expression)})" if hasattr(entry, "expression") else ""
    return f"{spell(entry.name)} {entry.type}{computed}"


def _option(slot: Slot, value: Any) -> str:
    words, shape = " ".join(slot.words), slot.field.shape
    if slot.form is Form.FLAG:
        return f"WITH {words}"
    if slot.form is Form.EXPRESSIONS:
        return f"{words} ({', '.join(map(_bare, value))})"
    if slot.form is Form.PROPERTY:
        return f"{words} = {value_sql(value, shape)}"
    if isinstance(shape, Many) and isinstance(shape.item, Record):
        return f"{words} {_typed_names(value)}"
    if isinstance(shape, Many):
        return f"{words} {', '.join(value_sql(item, shape.item) for item in value)}"
    return f"{words} {_bare(value) if shape is TEXT else value_sql(value, shape)}"


def value_sql(value: Any, shape: Shape) -> str:
    """A field's value as it stands after `NAME =`."""
    if isinstance(shape, Record):
        options = (
            f"{name.upper()} = {value_sql(getattr(value, name), field.shape)}"
            for name, field in shape.fields.items()
            if getattr(value, name) != field.default
        )
        return f"({' '.join(options)})"
    if hasattr(value, "sql"):
        return str(value.sql)
    if isinstance(shape, Many):
        return f"({', '.join(value_sql(item, shape.item) for item in value)})"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | ObjectName | DataType):
        return str(value)
    if shape is IDENTIFIER:
        return spell(value)
    text = str(value)
    is_keyword = (isinstance(shape, Choice) or not isinstance(value, str)) and text.isidentifier()
    return text if is_keyword else string_literal(text)


def _code_literal(code: str) -> str:
    return string_literal(code) if "$$" in code + "$" else f"$${code}$$"


def _bare(sql: str) -> str:
    """Without a final comment or semicolon, which would swallow or cut off what follows."""
    last = max((token.end for token in tokenize(sql) if token.text != ";"), default=0)
    return sql[:last].strip()
