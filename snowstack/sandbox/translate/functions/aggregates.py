"""Aggregate functions, all of which also work over a window."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from snowstack.ddl.errors import compilation_error
from snowstack.model.types import MAX_PRECISION, DataType
from snowstack.sandbox.translate import arithmetic, variants
from snowstack.sandbox.translate.arithmetic import add, decimal, multiply, quotient, subtract
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.coercion import as_real, match_key, sort_key
from snowstack.sandbox.translate.functions.arrays import distinct
from snowstack.sandbox.translate.functions.encoding import hash_of
from snowstack.sandbox.translate.functions.groups import Group, SortKey
from snowstack.sandbox.translate.functions.objects import from_entries, without_null
from snowstack.sandbox.translate.registry import aggregate
from snowstack.sandbox.translate.storage import literal
from snowstack.sandbox.translate.values import (
    ARRAY,
    BOOLEAN,
    COUNT,
    FLOAT,
    INTEGER,
    OBJECT,
    TEXT,
    VARIANT,
    Value,
    fill,
    integer,
    joined,
    known,
    number,
    once,
    wrong_types,
)

_FINEST_SHARE = 10**9


def _plain(
    names: str, signature: str, returns: DataType, function: str, around: str = "{}"
) -> None:
    aggregate(names, signature)(
        lambda group, *values: Value(around.format(group.call(function, *values)), returns)
    )


@aggregate("COUNT", "any*")
def count(group: Group, *values: Value) -> Value:
    """JSON's null is not counted either."""
    values = tuple(without_null(v) if v.base == "VARIANT" else v for v in values)
    values = tuple(map(match_key, values)) if group.distinct else values
    if len(values) <= 1:
        return Value(group.call("count", *values or "*"), COUNT)
    present = joined((f"{value} IS NOT NULL" for value in values), " AND ")
    return Value(group.call("count", f"row({joined(values)})", where=present), COUNT)


@aggregate("APPROX_COUNT_DISTINCT APPROXIMATE_COUNT_DISTINCT HLL", "any, any*")
def _count_distinct(group: Group, *values: Value) -> Value:
    return count(replace(group, distinct=True), *values)


@aggregate("COUNT_IF", "test")
def _count_if(group: Group, test: Value) -> Value:
    return Value(group.call("sum", f"CASE WHEN {test} THEN 1 ELSE 0 END"), number(13))


@aggregate("SUM", "any")
def total(group: Group, value: Value) -> Value:
    value = as_real(value)
    type = FLOAT if value.base == "FLOAT" else number(value.digits + 12, value.scale)
    return Value(group.call("sum", value), type)


@aggregate("AVG", "any")
def _average(group: Group, value: Value) -> Value:
    value = as_real(value)
    if value.base == "FLOAT":
        return Value(group.call("avg", value), FLOAT)
    rows = Value(f"nullif({count(group, value)}, 0)", COUNT)
    if group.partition is None or group.has_implied_frame:
        return arithmetic.divide(total(group, value), rows)
    # Over any other window, Snowflake keeps three more digits instead of six.
    scale = min(value.scale + 3, MAX_PRECISION - 1)
    return quotient(total(group, value), rows, scale, rounded=False)


def _extreme(side: str, group: Group, value: Value) -> Value:
    if value.base in ("ARRAY", "OBJECT"):
        raise wrong_types(side.upper(), [value])
    if value.base == "VARIANT":
        return Value(group.call(f"arg_{side}", value, sort_key(value)), value.type)
    return Value(group.call(side, value), value.type)


def _extreme_by(
    side: str, group: Group, value: Value, key: Value, most: Value | None = None
) -> Value:
    if most is None:
        return Value(group.call(f"arg_{side}_null", value, sort_key(key)), value.type)
    member = variants.element(cast(value, VARIANT))
    return Value(f"to_json({group.call(f'arg_{side}', member, sort_key(key), most)})", ARRAY)


for _side in ("min", "max"):
    aggregate(_side.upper(), "any")(partial(_extreme, _side))
    aggregate(f"{_side.upper()}_BY", "any, any, int?")(partial(_extreme_by, _side))
aggregate("ANY_VALUE", "any")(lambda group, value: Value(group.call("first", value), value.type))
_plain("BOOLAND_AGG", "bool", BOOLEAN, "bool_and")
_plain("BOOLOR_AGG", "bool", BOOLEAN, "bool_or")
aggregate("BOOLXOR_AGG", "bool")(
    lambda group, test: Value(f"({group.call('sum', f'CAST({test} AS INTEGER)')} = 1)", BOOLEAN)
)
for _word in ("AND", "OR", "XOR"):
    _names = f"BIT{_word}_AGG BIT{_word}AGG BIT_{_word}_AGG BIT_{_word}AGG"
    _plain(_names, "whole", INTEGER, f"bit_{_word}")
_plain("GROUPING GROUPING_ID", "any, any*", COUNT, "grouping")


@aggregate("MODE", "any")
def _mode(group: Group, value: Value) -> Value:
    if value.base in ("ARRAY", "OBJECT"):
        raise wrong_types("MODE", [value])
    commonest = group.call("mode", match_key(value))
    if match_key(value) != value:
        commonest = _with_key(commonest, *_values_and_keys(group, value))
    return Value(commonest, value.type)


def _values_and_keys(group: Group, value: Value) -> list[Value]:
    return [Value(group.call("list", each), ARRAY) for each in (value, match_key(value))]


def _with_key(key: str, values: Value, keys: Value) -> str:
    return f"({values})[list_position({keys}, {key})]"


_NOT_NAN = "nullif({}, CAST('NaN' AS DOUBLE))"
_plain("REGR_COUNT", "float, float", COUNT, "regr_count", "CAST({} AS BIGINT)")
for _name in ("CORR", "COVAR_POP", "COVAR_SAMP", "REGR_INTERCEPT", "REGR_SLOPE", "REGR_R2"):
    _plain(_name, "float, float", FLOAT, _name, _NOT_NAN)
for _name in ("AVGX", "AVGY", "SXX", "SXY", "SYY"):
    _plain(f"REGR_{_name}", "float, float", FLOAT, f"regr_{_name}")


@aggregate("SKEW", "float")
def _skew(group: Group, value: Value) -> Value:
    """The reference's examples round n / ((n - 1)(n - 2)) to six decimals, as a division does.

    None has many values, of whose factor that would leave nothing.
    """
    factor = "{1} / (({1} - 1) * ({1} - 2))"
    return fill(
        f"({{0}} * CASE WHEN {{1}} BETWEEN 3 AND 1000 THEN round({factor}, 6) / ({factor}) "
        "ELSE 1 END)",
        FLOAT,
        Value(_NOT_NAN.format(group.call("skewness", value)), FLOAT),
        count(group, value),
    )


@aggregate("KURTOSIS", "number")
def _kurtosis(group: Group, value: Value) -> Value:
    result = Value(group.call("kurtosis", cast(value, FLOAT)), FLOAT)
    return result if value.base == "FLOAT" else Value(decimal(result, 12), number(26, 12))


def _ordered_by(group: Group) -> SortKey:
    if len(group.within) != 1:
        raise compilation_error("a percentile needs WITHIN GROUP (ORDER BY one expression)")
    return group.within[0]


def _share(fraction: Value) -> float:
    share: float = known(fraction, "a percentile")
    if not 0 <= share <= 1:
        raise compilation_error("Percentile must be between 0 and 1 inclusive.", 1007, "22023")
    return share


def _interpolated(group: Group, value: Value, share: float) -> Value:
    value = as_real(value)
    if value.base == "FLOAT":
        return Value(group.call("quantile_cont", value, share), FLOAT)
    # DuckDB would interpolate in floating point, and spoil the last digits.
    top, bottom = Fraction(share).limit_denominator(_FINEST_SHARE).as_integer_ratio()
    items, place = _ranked(group, SortKey(value)), f"({count(group, value)} - 1) * {top}"
    low, high = (
        Value(f"({items})[({place} + {up}) // {bottom} + 1]", value.type) for up in (0, bottom - 1)
    )
    weight = Value(f"({place} % {bottom})", integer(bottom).type)
    weighed = add(multiply(low, subtract(integer(bottom), weight)), multiply(high, weight))
    scale = min(value.scale + 3, MAX_PRECISION - 1)
    return Value(quotient(weighed, integer(bottom), scale).sql, number(value.digits, scale))


def _ranked(group: Group, key: SortKey) -> str:
    return group.call("list", key.value, where=f"{key.value} IS NOT NULL", order=[key])


aggregate("MEDIAN", "any")(lambda group, value: _interpolated(group, value, 0.5))


@aggregate("PERCENTILE_CONT", "float")
def _percentile_cont(group: Group, fraction: Value) -> Value:
    key, share = _ordered_by(group), _share(fraction)
    return _interpolated(group, key.value, 1 - share if key.descending else share)


@aggregate("PERCENTILE_DISC", "float")
def _percentile_disc(group: Group, fraction: Value) -> Value:
    key = _ordered_by(group)
    items = Value(_ranked(group, key), ARRAY)
    place = "CAST(greatest(ceil(len({0}) * {1} - 1e-9), 1) AS BIGINT)"
    return fill(f"({{0}})[{place}]", key.value.type, items, literal(_share(fraction), FLOAT))


@aggregate("APPROX_PERCENTILE", "float, float")
def _approx_percentile(group: Group, value: Value, fraction: Value) -> Value:
    return _interpolated(group, value, _share(fraction))


def _listed(group: Group, value: Value) -> str:
    """A DuckDB list of the values that are not NULL, in the order that WITHIN GROUP asks for."""
    plain = replace(group, distinct=False)
    items = plain.call("list", value, where=f"{value} IS NOT NULL", order=group.within)
    return distinct(items, match_key(Value("e", value.type)).sql) if group.distinct else items


def _array(items: str) -> Value:
    return Value(f"coalesce(to_json({items}), '[]')", ARRAY)


@aggregate("LISTAGG", "text, text=")
def _listagg(group: Group, value: Value, separator: Value) -> Value:
    known(separator, "a delimiter for LISTAGG")
    if group.distinct:
        return Value(f"coalesce(array_to_string({_listed(group, value)}, {separator}), '')", TEXT)
    return Value(
        f"coalesce({group.call('string_agg', value, separator, order=group.within)}, '')", TEXT
    )


@aggregate("ARRAY_AGG ARRAYAGG", "any")
def _array_agg(group: Group, value: Value) -> Value:
    if not group.distinct:
        return _array(_listed(group, cast(value, VARIANT)))
    member = cast(Value("kept", value.type), VARIANT)
    return _array(f"list_transform({_listed(group, value)}, lambda kept: {member})")


aggregate("ARRAY_UNIQUE_AGG", "any")(
    lambda group, value: _array_agg(replace(group, distinct=True), value)
)


@aggregate("ARRAY_UNION_AGG", "array")
def _array_union(group: Group, array: Value) -> Value:
    """A multiset union: each element as often as the array that has most of it."""
    items = f"list_filter({variants.elements(array)}, lambda e: e <> {variants.UNDEFINED})"
    keyed = f"list_transform({items}, lambda e: row(e, {match_key(Value('e', VARIANT))}))"
    nth = "len(list_filter({0}[:i], lambda other: other[2] = e[2]))"
    numbering = f"list_transform({{0}}, lambda e, i: row(e[1], row(e[2], {nth})))"
    numbered = fill(numbering, ARRAY, Value(keyed, ARRAY))
    union = distinct(f"flatten({group.call('list', numbered)})", "e[2]")
    return _array(f"list_transform({union}, lambda e: e[1])")


@aggregate("OBJECT_AGG", "text, json")
def _object_agg(group: Group, key: Value, member: Value) -> Value:
    present = f"{key} IS NOT NULL AND {member} IS NOT NULL"
    pairs = group.call("list", f"row({key}, {member})", where=present)
    return Value(f"coalesce({from_entries(pairs)}, '{{}}')", OBJECT)


@aggregate("HASH_AGG", "any, any*")
def _hash_agg(group: Group, *values: Value) -> Value:
    summed = Value(group.call("sum", hash_of(*values)), INTEGER)
    keys = tuple(map(match_key, values))
    if group.distinct and keys != values:  # Equal values may hash differently, so one is chosen.
        pairs = group.call("list", f"row({hash_of(*values)}, row({joined(keys)}))")
        chosen = distinct(f"list_sort({pairs})", "e[2]")
        summed = Value(f"list_sum(list_transform({chosen}, lambda e: e[1]))", INTEGER)
    digest = hash_of(summed)
    return Value(f"CASE WHEN {summed} IS NULL THEN 0 ELSE {digest} END", digest.type)


@aggregate("APPROX_TOP_K", "any, int=1, int?")
def _top_k(group: Group, value: Value, most: Value, counters: Value | None = None) -> Value:
    """Exact, as Snowflake's is while there are fewer values than counters."""
    counts = f"map_entries({group.call('histogram', match_key(value))})"
    ranked = f"list_reverse_sort(list_transform({counts}, lambda e: row((e).value, (e).key)))"

    def build(top: Value, *lists: Value) -> Value:
        member = cast(Value(_with_key("e[2]", *lists) if lists else "e[2]", value.type), VARIANT)
        return _array(f"list_transform({top}, lambda e: json_array({member}, e[1]))")

    lists = _values_and_keys(group, value) if match_key(value) != value else []
    return once(build, Value(f"{ranked}[:{most}]", ARRAY), *lists, longest=0)
