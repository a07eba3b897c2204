"""ARRAY functions, which work on a DuckDB list of the elements."""

from functools import partial

from snowstack.sandbox.translate import variants
from snowstack.sandbox.translate.errors import fail
from snowstack.sandbox.translate.functions.objects import from_entries
from snowstack.sandbox.translate.registry import define, scalar
from snowstack.sandbox.translate.values import (
    ARRAY,
    BOOLEAN,
    OBJECT,
    SMALL,
    TEXT,
    VARIANT,
    Value,
    fill,
    joined,
    known,
    once,
)
from snowstack.sandbox.translate.variants import UNDEFINED, element, elements

_FIRST, _SECOND = elements("{0}"), elements("{1}")
_PRESENT = f"e <> 'null' AND e <> {UNDEFINED}"


def _same(variant: str) -> Value:
    return variants.by_value(Value(variant, VARIANT))


_NEEDLE, _HAYSTACK = element(_same("{0}")), elements(_same("{1}"))


def _array(names: str, signature: str, items: str) -> None:
    """A function that is NULL if its array is, and otherwise holds the items of a list."""
    define(names, signature, ARRAY, f"CASE WHEN {{0}} IS NOT NULL THEN to_json({items}) END")


def distinct(items: str, key: str) -> str:
    """A DuckDB list with only the first of the items that have one key, computed from `e`."""

    def build(items: Value) -> Value:
        keys = items.sql if key == "e" else f"list_transform({items}, lambda e: {key})"
        firsts = "list_transform({0}, lambda e, i: list_position({0}, e) = i)"
        return Value(f"list_where({items}, {fill(firsts, ARRAY, Value(keys, ARRAY))})", ARRAY)

    return once(build, Value(items, ARRAY), longest=0).sql


@scalar("ARRAY_CONSTRUCT", "variant*", lazy=True)
def _construct(*members: Value) -> Value:
    return Value(f"to_json(CAST([{joined(map(element, members))}] AS JSON[]))", ARRAY)


@scalar("ARRAY_CONSTRUCT_COMPACT", "variant*", lazy=True)
def _construct_compact(*members: Value) -> Value:
    items = f"list_filter(CAST([{joined(members)}] AS JSON[]), lambda e: e IS NOT NULL)"
    return Value(f"to_json({items})", ARRAY)


define(
    "ARRAY_SIZE",
    "json",
    SMALL,
    "CASE WHEN starts_with({0}, '[') THEN CAST(json_array_length({0}) AS BIGINT) END",
)
_PLACE = (
    "CASE WHEN {1} < 0 THEN greatest(CAST(json_array_length({0}) AS BIGINT) + {1}, 0) ELSE {1} END"
)
_END = _PLACE.replace("{1}", "{2}")
_array("ARRAY_APPEND", "array, variant", f"{_FIRST} || [{element('{1}')}]")
_array("ARRAY_PREPEND", "array, variant", f"[{element('{1}')}] || {_FIRST}")
_array("ARRAY_CAT", "array, array", f"CASE WHEN {{1}} IS NOT NULL THEN {_FIRST} || {_SECOND} END")
_array("ARRAY_COMPACT", "array", f"list_filter({_FIRST}, lambda e: {_PRESENT})")
scalar("ARRAY_DISTINCT", "array")(
    lambda array: Value(f"to_json({distinct(elements(array), _same('e').sql)})", ARRAY)
)
_array("ARRAY_REVERSE", "array", f"list_reverse({_FIRST})")
_array("ARRAY_SLICE", "array, int, int", f"{_FIRST}[({_PLACE}) + 1:({_END})]")
_array(
    "ARRAY_REMOVE",
    "array, json",
    f"CASE WHEN {{1}} IS NOT NULL THEN list_filter({_FIRST}, "
    f"lambda e: {_same('e')} <> {_same('{1}')}) END",
)
_array(
    "ARRAY_REMOVE_AT",
    "array, int",
    f"CASE WHEN {{1}} IS NOT NULL THEN list_filter({_FIRST}, lambda e, i: "
    f"{{1}} NOT IN (i - 1, i - 1 - len({_FIRST}))) END",
)
_GAP = f"list_transform(range(- {{1}} - len({_FIRST})), lambda i: {UNDEFINED})"
_array(
    "ARRAY_INSERT",
    "array, int, variant",
    f"CASE WHEN {{1}} IS NOT NULL THEN list_resize({_FIRST}, {_PLACE}, {UNDEFINED}) "
    f"|| [{element('{2}')}] || {_GAP} || {_FIRST}[({_PLACE}) + 1:] END",
)


def _by_count(operator: str, first: Value, second: Value) -> Value:
    """The nth of the first array's equal elements stays, by how n compares with the second's."""
    ours, theirs = (Value(elements(variants.by_value(each)), ARRAY) for each in (first, second))
    counts = (f"len(list_filter({items}, lambda other: other = e))" for items in ("{0}[:i]", "{1}"))
    stays = f"list_transform({{0}}, lambda e, i: {joined(counts, operator)})"
    kept = f"list_where({elements(first)}, {fill(stays, ARRAY, ours, theirs)})"
    return Value(f"CASE WHEN {second} IS NOT NULL THEN to_json({kept}) END", ARRAY)


scalar("ARRAY_EXCEPT", "array, array")(partial(_by_count, " > "))
scalar("ARRAY_INTERSECTION", "array, array")(partial(_by_count, " <= "))
_NOT_NESTED = fail(
    ARRAY,
    100107,
    "22000",
    "Not an array: 'Input argument to ARRAY_FLATTEN is not an array of arrays'",
)
_AS_NESTED = f"CASE WHEN starts_with(e, '[') THEN e ELSE {_NOT_NESTED} END"
_array(
    "ARRAY_FLATTEN",
    "array",
    f"CASE WHEN NOT list_contains({_FIRST}, {UNDEFINED}) THEN flatten(list_transform({_FIRST}, "
    f"lambda e: {elements(_AS_NESTED)})) END",
)
define("ARRAY_GENERATE_RANGE", "int, int, int=1", ARRAY, "to_json(range({0}, {1}, {2}))")
define(
    "ARRAY_REPEAT",
    "variant, int",
    ARRAY,
    f"to_json(list_transform(range({{1}}), lambda i: {element('{0}')}))",
)
define(
    "ARRAYS_OVERLAP",
    "array, array",
    BOOLEAN,
    f"list_has_any({elements(_same('{0}'))}, {_HAYSTACK})",
)
define("ARRAY_POSITION", "json, array", SMALL, f"(list_position({_HAYSTACK}, {_NEEDLE}) - 1)")
define(
    "ARRAY_CONTAINS",
    "json, array",
    BOOLEAN,
    f"CASE WHEN list_contains({_HAYSTACK}, {_NEEDLE}) THEN TRUE "
    "WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN FALSE END",
)


@scalar("ARRAY_TO_STRING", "array, text")
def _to_string(array: Value, separator: Value) -> Value:
    shown = variants.as_text(Value(variants.defined("e"), VARIANT))
    texts = f"list_transform({elements(array)}, lambda e: coalesce({shown}, ''))"
    joining = f"list_reduce({texts}, lambda a, b: a || {separator} || b)"
    empty = f"{array} = '[]'"
    return Value(
        f"CASE WHEN {separator} IS NULL THEN NULL WHEN {empty} THEN '' ELSE {joining} END", TEXT
    )


def _sorted(items: str, descending: bool, nulls_first: bool = False) -> str:
    key = variants.sort_key(Value(variants.defined("e"), VARIANT))
    order = f"'{'DESC' if descending else 'ASC'}', 'NULLS {'FIRST' if nulls_first else 'LAST'}'"

    def build(items: Value) -> Value:
        grades = f"list_grade_up(list_transform({items}, lambda e: {key}), {order})"
        return Value(f"list_select({items}, {grades})", ARRAY)

    return once(build, Value(items, ARRAY)).sql


@scalar("ARRAY_SORT", "array, bool=1, bool?")
def _sort(array: Value, ascending: Value, nulls_first: Value | None = None) -> Value:
    descending = not known(ascending, "a sort direction")
    first = known(nulls_first, "a place for NULLs") if nulls_first else descending
    return Value(f"to_json({_sorted(elements(array), descending, first)})", ARRAY)


def _extreme(descending: bool, array: Value) -> Value:
    present = f"list_filter({elements(array)}, lambda e: e <> {UNDEFINED})"
    return Value(f"{_sorted(present, descending)}[1]", VARIANT)


scalar("ARRAY_MIN", "array")(partial(_extreme, False))
scalar("ARRAY_MAX", "array")(partial(_extreme, True))


@scalar("ARRAYS_TO_OBJECT", "array, array")
def _to_object(keys: Value, members: Value) -> Value:
    both = f"list_zip({elements(keys)}, {elements(members)})"
    not_text = fail(
        TEXT, 215002, "22000", "Key supplied for ARRAYS_TO_OBJECT does not have string type"
    )
    is_text = f"{variants.type_name(Value('e[1]', VARIANT))} = 'VARCHAR'"
    key = f"CASE WHEN {is_text} THEN e[1] ->> '$' ELSE {not_text} END"
    pairs = (
        f"list_transform(list_filter({both}, lambda e: e[1] <> {UNDEFINED}), "
        f"lambda e: row({key}, coalesce({variants.defined('e[2]')}, 'null')))"
    )
    refusal = fail(
        OBJECT, 215001, "22000", "Key array and value array had unequal lengths in ARRAYS_TO_OBJECT"
    )
    sizes = f"json_array_length({keys}) = json_array_length({members})"
    return Value(
        f"CASE {sizes} WHEN TRUE THEN {from_entries(pairs)} WHEN FALSE THEN {refusal} END", OBJECT
    )


@scalar("ARRAYS_ZIP", "array, array*")
def _zip(*arrays: Value) -> Value:
    pairs = joined(f"'${n}', {variants.defined(f'e[{n}]')}" for n in range(1, len(arrays) + 1))
    rows = f"list_zip({joined(map(elements, arrays))})"
    padded = f"list_resize({rows}, greatest(len({rows}), 1))"
    given = joined((f"{array} IS NOT NULL" for array in arrays), " AND ")
    objects = f"list_transform({padded}, lambda e: json_object({pairs}))"
    return Value(f"CASE WHEN {given} THEN to_json({objects}) END", ARRAY)
