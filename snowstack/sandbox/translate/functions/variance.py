"""Variance and standard deviation, which Snowflake computes exactly for a NUMBER.

Only distances between the values count. Those are measured from an origin among the values, so
that the squares of large ones do not overflow.
"""

from functools import partial

from snowstack.sandbox.translate.arithmetic import add, divide, multiply, subtract
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.coercion import as_real
from snowstack.sandbox.translate.functions.aggregates import count, total
from snowstack.sandbox.translate.functions.groups import Group
from snowstack.sandbox.translate.registry import aggregate
from snowstack.sandbox.translate.values import ARRAY, COUNT, FLOAT, INTEGER, Value, number, once

_SQUARE_DIGITS = 30  # This leaves room to add up a hundred million squares.
_NEVER_LARGE = 12  # The precision up to which plain sums will do.


def _statistic(of_sample: bool, root: bool, group: Group, value: Value) -> Value:
    value = as_real(value)
    if value.base == "FLOAT":
        variance = group.call("var_samp" if of_sample else "var_pop", value)
        return Value(f"sqrt({variance})" if root else variance, FLOAT)
    if (value.type.size or 0) <= _NEVER_LARGE and not group.distinct:
        moments = total(group, value), total(group, multiply(value, value))
        exact = _variance(of_sample, count(group, value), *moments)
        return Value(f"sqrt({cast(exact, FLOAT)})", FLOAT) if root else exact

    def build(rows: Value, sums: Value, squares: Value, large: Value, origin: Value) -> Value:
        moved = subtract(sums, multiply(Value(f"({rows} - len({large}))", COUNT), origin))
        squares = subtract(squares, multiply(origin, add(sums, moved)))
        distance = subtract(Value("x", value.type), origin)
        exact, rough = (
            _variance(
                of_sample, rows, _plus(moved, large, x), _plus(squares, large, multiply(x, x))
            )
            for x in (distance, cast(distance, FLOAT))
        )
        # The root may fit where the variance does not.
        deviation = f"sqrt(coalesce(TRY({cast(exact, FLOAT)}), {rough}))"
        return Value(deviation, FLOAT) if root else exact

    return once(build, count(group, value), *_gathered(group, value), longest=0)


def _gathered(group: Group, value: Value) -> tuple[Value, ...]:
    """The small values' sum and sum of squares, a list of the others, and the origin."""
    digits = max((_SQUARE_DIGITS - multiply(value, value).scale) // 2, 0)
    # With DISTINCT all are listed: 2 and -2 differ, but their squares do not.
    is_small = f"abs({value}) < {0 if group.distinct else 10**digits}"
    small = Value(f"CASE WHEN {is_small} THEN {value} END", number(digits, value.scale))
    sums, squares = total(group, small), total(group, multiply(small, small))
    large = f"coalesce({group.call('list', value, where=f'NOT {is_small}')}, [])"
    nearest_zero = f"greatest(list_min({large}), least(list_max({large}), 0))"
    mean = f"CAST({sums} / {count(group, small)} AS HUGEINT)"
    return (
        *(Value(f"coalesce({each}, 0)", each.type) for each in (sums, squares)),
        Value(large, ARRAY),
        Value(f"coalesce({mean}, CAST(trunc({nearest_zero}) AS HUGEINT))", INTEGER),
    )


def _plus(so_far: Value, large: Value, each: Value) -> Value:
    """A sum with a term added for each large value `x`."""
    more = f"coalesce(list_sum(list_transform({large}, lambda x: {each})), 0)"
    return add(so_far, Value(more, each.type))


def _variance(of_sample: bool, rows: Value, sums: Value, squares: Value) -> Value:
    spread = subtract(multiply(rows, squares), once(lambda sums: multiply(sums, sums), sums))
    pairs = Value(f"nullif({rows} * CAST({rows} - {int(of_sample)} AS HUGEINT), 0)", INTEGER)
    return divide(spread, pairs)


aggregate("VARIANCE VARIANCE_SAMP VAR_SAMP", "any")(partial(_statistic, True, False))
aggregate("VARIANCE_POP VAR_POP", "any")(partial(_statistic, False, False))
aggregate("STDDEV STDDEV_SAMP", "any")(partial(_statistic, True, True))
aggregate("STDDEV_POP", "any")(partial(_statistic, False, True))
