"""A translated expression: DuckDB SQL together with its Snowflake type."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Final, NamedTuple

from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.types import MAX_PRECISION, DataType, parse_type

NULL_TYPE = DataType("NULL")  # Of a bare NULL, which takes whatever type its place needs.
INTERVAL = DataType("INTERVAL")
INTEGER, COUNT, SMALL = map(parse_type, ("NUMBER", "NUMBER(18)", "NUMBER(9)"))
FLOAT, TEXT, BINARY, BOOLEAN = map(parse_type, ("FLOAT", "VARCHAR", "BINARY", "BOOLEAN"))
DATE, TIME = map(parse_type, ("DATE", "TIME"))
NTZ, LTZ, TZ = map(parse_type, ("TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ"))
VARIANT, ARRAY, OBJECT = map(parse_type, ("VARIANT", "ARRAY", "OBJECT"))

NUMERIC = ("NUMBER", "FLOAT")
TIMESTAMPS = ("TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ")
TEMPORAL = ("DATE", "TIME", *TIMESTAMPS)
SEMI_STRUCTURED = ("VARIANT", "ARRAY", "OBJECT")

VARIES: Final = object()
VOLATILE = re.compile(r"\b(?:random|uuid|nextval)\(")
_LONGEST_REPEATED = 80


class Value(NamedTuple):
    """`sql` needs no further brackets, and its DuckDB type is of the storage type's family.

    A whole NUMBER is INTEGER or wider; any other is a DECIMAL of exactly the type's scale.
    """

    sql: str
    type: DataType
    constant: Any = VARIES  # The Python value, if it is known before the statement runs.

    def __str__(self) -> str:
        return self.sql

    @property
    def base(self) -> str:
        return self.type.base

    @property
    def scale(self) -> int:
        return self.type.scale or 0

    @property
    def digits(self) -> int:
        """Of a NUMBER, before the point."""
        return (self.type.size or 0) - self.scale

    @property
    def is_constant(self) -> bool:
        return self.constant is not VARIES


NULL = Value("NULL", NULL_TYPE, None)


class NullResultError(Exception):
    """A constant argument is NULL, and so is the call."""


class NotConstantError(UnsupportedError):
    """An argument that decides which SQL is written is not known."""


def number(digits: int, scale: int = 0) -> DataType:
    """The NUMBER with so many digits before and after the point, as far as 38 allow."""
    return DataType("NUMBER", max(1, min(digits + scale, MAX_PRECISION)), scale)


def quoted(text: str) -> str:
    """A DuckDB string literal."""
    literal = "'" + text.replace("'", "''") + "'"
    return "(" + literal.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else literal


def text(content: str) -> Value:
    return Value(quoted(content), DataType("VARCHAR", max(len(content), 1)), content)


def integer(whole: int) -> Value:
    return Value(f"({whole})" if whole < 0 else str(whole), number(len(str(abs(whole)))), whole)


def joined(values: Iterable[object], separator: str = ", ") -> str:
    return separator.join(map(str, values))


def known(value: Value, what: str) -> Any:
    """The value of an argument that decides which SQL is written."""
    if not value.is_constant:
        raise NotConstantError(f"{what} that is not a constant")
    if value.constant is None:
        raise NullResultError
    return value.constant


def wrong_types(function: str, arguments: Iterable[Value]) -> SqlError:
    types = joined(argument.type for argument in arguments)
    cause = f"Invalid argument types for function '{function}': ({types})"
    return compilation_error(cause, 1044, "42P13")


def once(build: Callable[..., Value], *arguments: Value, longest: int = _LONGEST_REPEATED) -> Value:
    """`build(*arguments)`, where each argument is computed once however often `build` uses it.

    Only SQL of up to `longest` characters, or without a call, is simply repeated.
    """
    marks = {
        f"\0{id(arguments)}.{i}\0": i for i, a in enumerate(arguments) if _is_costly(a, longest)
    }
    if not marks:
        return build(*arguments)
    stand_ins = list(arguments)
    for mark, index in marks.items():
        stand_ins[index] = Value(mark, arguments[index].type)
    result = build(*stand_ins)
    sql = result.sql
    outside_lambdas = sql.partition("lambda ")[0]
    if all(sql.count(mark) == outside_lambdas.count(mark) <= 1 for mark in marks):
        for mark, index in marks.items():
            sql = sql.replace(mark, arguments[index].sql)
        return result._replace(sql=sql)
    # Equal expressions must give equal SQL for GROUP BY, and nested ones different names.
    name = f"v{sql.count('lambda ')}"
    if len(marks) == 1:  # DuckDB plans a lambda over a plain value much sooner.
        [(mark, index)] = marks.items()
        body = sql.replace(mark, name)
        return Value(f"list_transform([{arguments[index]}], lambda {name}: {body})[1]", result.type)
    for mark, index in marks.items():
        sql = sql.replace(mark, f"({name}).a{index}")  # HAVING would take v.a for a column.
    packed = joined(f"a{index} := {arguments[index]}" for index in marks.values())
    return Value(f"list_transform([struct_pack({packed})], lambda {name}: {sql})[1]", result.type)


def _is_costly(value: Value, longest: int) -> bool:
    sql = value.sql
    if value.constant is not VARIES or "(" not in sql:
        return False
    return len(sql) > longest or "SELECT" in sql or bool(VOLATILE.search(sql))


def fill(template: str, type: DataType, *arguments: Value) -> Value:
    """A template with `{0}` and so on filled in. It must hold no user's text."""
    return once(lambda *values: Value(template.format(*values), type), *arguments)
