"""Conditional functions. They are lazy: a branch that is not taken cannot fail."""

from collections.abc import Sequence
from functools import partial

from snowstack.model.errors import UnsupportedError
from snowstack.model.types import parse_type
from snowstack.sandbox.translate.casts import GIVE_NULL, cast
from snowstack.sandbox.translate.coercion import comparable, compare, unify
from snowstack.sandbox.translate.errors import refuse
from snowstack.sandbox.translate.registry import define, scalar
from snowstack.sandbox.translate.values import (
    BOOLEAN,
    FLOAT,
    NULL,
    NUMERIC,
    SEMI_STRUCTURED,
    VOLATILE,
    Value,
    integer,
    joined,
    once,
)


def choose(tests: Sequence[object], results: Sequence[Value]) -> Value:
    """The result of the first test that holds, or else the one result that is left over."""
    *chosen, otherwise = unify(results)
    branches = (f"WHEN {test} THEN {result}" for test, result in zip(tests, chosen, strict=True))
    return Value(f"CASE {joined(branches, ' ')} ELSE {otherwise} END", otherwise.type)


@scalar("IFF", "test, any, any", lazy=True)
def _iff(test: Value, *results: Value) -> Value:
    return choose([test], results)


@scalar("NVL2", "any, any, any", lazy=True)
def _nvl2(value: Value, *results: Value) -> Value:
    return choose([f"{value} IS NOT NULL"], results)


@scalar("NVL IFNULL", "any, any", lazy=True)
@scalar("COALESCE", "any, any, any*", lazy=True)
def coalesce(*values: Value) -> Value:
    options = unify(values)
    return Value(f"coalesce({joined(options)})", options[0].type)


def switch(
    subject: Value, operator: str, options: Sequence[Value], results: Sequence[Value]
) -> Value:
    """Like `choose`, where each test compares one subject with an option."""

    def build(subject: Value, *rest: Value) -> Value:
        tests = [compare(subject, operator, option) for option in rest[: len(options)]]
        return choose(tests, rest[len(options) :])

    if VOLATILE.search(subject.sql):  # It must be drawn once, even if every result is computed.
        return once(build, subject, *options, *results)
    return build(subject, *options, *results)


@scalar("DECODE", "any, any, any, any*", lazy=True)
def _decode(subject: Value, *rest: Value) -> Value:
    *pairs, otherwise = rest if len(rest) % 2 else (*rest, NULL)
    return switch(subject, "IS NOT DISTINCT FROM", pairs[::2], [*pairs[1::2], otherwise])


@scalar("EQUAL_NULL", "any, any")
def _equal_null(left: Value, right: Value) -> Value:
    return compare(left, "IS NOT DISTINCT FROM", right)


@scalar("NULLIF", "any, any")
def _nullif(value: Value, other: Value) -> Value:
    return Value(f"CASE WHEN {compare(value, '=', other)} THEN NULL ELSE {value} END", value.type)


scalar("NULLIFZERO", "number")(lambda value: _nullif(value, integer(0)))
scalar("ZEROIFNULL", "number")(lambda value: coalesce(value, integer(0)))


def _extreme(name: str, skip_nulls: bool, *values: Value) -> Value:
    """The reference casts all to the first one's type, but Snowpark's tests expect the widest.

    So values of mixed types give an answer only where both ways give the same.
    """
    widest = _pick(name, skip_nulls, unify(values))
    first = next((value for value in values if value.base != "NULL"), widest)
    if first.base == widest.base or {first.base, widest.base} == set(NUMERIC):
        return widest
    feature = (
        f"{name} of {first.base} and {widest.base} where the type decides the answer. "
        "Cast the arguments to one type"
    )
    if widest.base == "BOOLEAN":
        raise UnsupportedError(feature)
    type = FLOAT if first.base in NUMERIC else parse_type(first.base)
    documented = _pick(name, skip_nulls, [cast(value, type, GIVE_NULL) for value in values])
    agree = _equal_null(cast(documented, widest.type, GIVE_NULL), widest)
    return Value(
        f"CASE WHEN {agree} THEN {widest} ELSE {refuse(widest.type, feature)} END", widest.type
    )


def _pick(name: str, skip_nulls: bool, options: Sequence[Value]) -> Value:
    sql = f"{name}({joined(options)})"
    if options[0].base in SEMI_STRUCTURED:
        keyed = zip(comparable(options, ordered=True), options, strict=True)
        pairs = (
            f"CASE WHEN {v} IS NOT NULL THEN struct_pack(k := {k}, v := {v}) END" for k, v in keyed
        )
        sql = f"{name}({joined(pairs)}).v"
    if not skip_nulls:
        present = joined((f"{option} IS NOT NULL" for option in options), " AND ")
        sql = f"CASE WHEN {present} THEN {sql} END"
    return Value(sql, options[0].type)


for _name in ("GREATEST", "LEAST"):
    scalar(_name, "any, any*")(partial(_extreme, _name, False))
    scalar(f"{_name}_IGNORE_NULLS", "any, any*")(partial(_extreme, _name, True))


def _truth(value: Value) -> str:
    """A fraction is rounded first, so 0.3 is false."""
    return value.sql if value.base == "BOOLEAN" else f"(round({cast(value, FLOAT)}) <> 0)"


scalar("BOOLAND", "any, any")(lambda a, b: Value(f"({_truth(a)} AND {_truth(b)})", BOOLEAN))
scalar("BOOLOR", "any, any")(lambda a, b: Value(f"({_truth(a)} OR {_truth(b)})", BOOLEAN))
scalar("BOOLXOR", "any, any")(lambda a, b: Value(f"({_truth(a)} <> {_truth(b)})", BOOLEAN))
scalar("BOOLNOT", "any")(lambda value: Value(f"(NOT {_truth(value)})", BOOLEAN))

define("REGR_VALX", "float, float", FLOAT, "CASE WHEN {0} IS NOT NULL THEN {1} END")
define("REGR_VALY", "float, float", FLOAT, "CASE WHEN {1} IS NOT NULL THEN {0} END")
