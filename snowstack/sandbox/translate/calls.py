"""Function calls: built-in ones, aggregates, windows, lambdas and the user's own."""

from datetime import UTC
from functools import partial
from typing import Any

from sqlglot import exp

from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import UnsupportedError
from snowstack.model.names import ObjectName
from snowstack.model.types import DataType
from snowstack.sandbox.translate import binding
from snowstack.sandbox.translate.aggregation import aggregate
from snowstack.sandbox.translate.arguments import arguments, called
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.context import Context, translates
from snowstack.sandbox.translate.functions import apply
from snowstack.sandbox.translate.functions.higher_order import HIGHER_ORDER
from snowstack.sandbox.translate.functions.objects import path_of
from snowstack.sandbox.translate.nanoseconds import waived_if_coarse
from snowstack.sandbox.translate.operators import computed
from snowstack.sandbox.translate.registry import AGGREGATES, SCALARS, arguments_for
from snowstack.sandbox.translate.storage import from_python, in_named_zone, literal
from snowstack.sandbox.translate.values import (
    COUNT,
    DATE,
    LTZ,
    NTZ,
    TIME,
    Value,
    number,
    once,
    text,
)
from snowstack.sql.parse import data_type, dotted_name

_CLOCKS = {
    **dict.fromkeys(("CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "GETDATE", "SYSTIMESTAMP"), LTZ),
    "CURRENT_DATE": DATE,
    "CURRENT_TIME": TIME,
    "LOCALTIME": TIME,
    "SYSDATE": NTZ,
}
_COUNTERS = {"SEQ1": 8, "SEQ2": 16, "SEQ4": 32, "SEQ8": 64}


@translates(exp.Anonymous)
def _call(cx: Context, node: exp.Anonymous) -> Value:
    name = node.name.upper()
    if name in SCALARS:
        cx.effects.volatile |= name == "UUID_STRING" and not node.expressions
        return waived_if_coarse(called(cx, name, node.expressions, partial(apply, name)), node)
    if name in AGGREGATES:
        return aggregate(cx, node)
    if name in _CLOCKS:
        return _clock(cx, _CLOCKS[name], arguments(cx, name, node.expressions))
    if name in _COUNTERS or name == "RANDOM":
        return _generated(cx, name, arguments(cx, name, node.expressions))
    if name in HIGHER_ORDER:
        return _higher_order(cx, name, node.expressions)
    if name == "SYS_CONNECT_BY_PATH":
        return computed(cx, node)
    return _catalog_call(cx, dotted_name(node), node)


@translates(exp.Dot)
def _dot(cx: Context, node: exp.Dot) -> Value:
    if isinstance(node.expression, exp.Anonymous):
        return _catalog_call(cx, dotted_name(node), node.expression)
    return path_of(cx.value(node.this), [node.expression.name])


@translates(exp.Struct)
def _object(cx: Context, node: exp.Struct) -> Value:
    given: list[Value] = []
    for member in node.expressions:
        if isinstance(member, exp.PropertyEQ):
            key = member.this
            given.append(text(key.name) if isinstance(key, exp.Identifier) else cx.value(key))
            given.append(cx.value(member.expression))
        else:
            given += arguments(cx, "OBJECT_CONSTRUCT", [member])
    return apply("OBJECT_CONSTRUCT", given)


def _clock(cx: Context, type: DataType, precision: list[Value]) -> Value:
    cx.effects.uses_clock = True
    now = cx.env.now.astimezone(UTC) if type == NTZ else in_named_zone(cx.env.now, cx.env.timezone)
    readings: dict[DataType, Any] = {
        DATE: now.date(),
        TIME: now.time(),
        NTZ: now.replace(tzinfo=None),
    }
    value = literal(readings.get(type, now), type)
    return cast(value, type._replace(size=cx.evaluate(precision[0]))) if precision else value


def _generated(cx: Context, name: str, arguments: list[Value]) -> Value:
    cx.effects.volatile = True
    if name == "RANDOM" and not (arguments and cx.block.is_query):
        return Value(f"(CAST(hash(random()) AS HUGEINT) - {2**63})", number(19))
    if cx.block.row_number is None:
        counter = Value("(row_number() OVER () - 1)", COUNT)
        cx.block.row_number = cx.hoist(counter, cx.block.before_where).sql
    row = cx.block.row_number
    if name == "RANDOM":
        return Value(f"(CAST(hash({row}, {arguments[0]}) AS HUGEINT) - {2**63})", number(19))
    bits = _COUNTERS[name]
    type = number(len(str(2 ** (bits - 1))))
    if bits > _COUNTERS["SEQ2"]:
        return Value(row, type)
    half = 2 ** (bits - 1)
    signed = arguments and arguments[0].constant == 1
    return Value(
        f"(({row} + {half}) % {2 * half} - {half})" if signed else f"({row} % {half})", type
    )


def _higher_order(cx: Context, name: str, nodes: list[exp.Expr]) -> Value:
    signature, count, build = HIGHER_ORDER[name]
    function = nodes[-1] if nodes else None
    if not isinstance(function, exp.Lambda) or len(function.expressions) != count:
        raise compilation_error(
            f"{name} needs a lambda with {count} parameter(s) as its last argument"
        )
    depth = sum(1 for _ in function.find_all(exp.Lambda))

    def body(*given: Value) -> Value:
        for parameter, value in zip(function.expressions, given, strict=True):
            declared = isinstance(parameter, exp.Cast)
            typed = cast(value, data_type(parameter.args["to"])) if declared else value
            cx.fields[cx.bound.references[id(parameter)]] = typed
        return cx.value(function.this)

    given = arguments_for(name, signature, arguments(cx, name, nodes[:-1]))
    return build(f"p{depth}", body, *given)


def _catalog_call(cx: Context, name: ObjectName, node: exp.Expr) -> Value:
    if functions := cx.env.functions(name, cx.scope):
        positional, named = binding.call_arguments(node)
        given = [cx.value(each) for each in (*positional, *named.values())]
        function = binding.overload(functions, given)
        returns = function.returns
        if not isinstance(returns, DataType):
            raise compilation_error(f"{name} is a table function: call it inside TABLE(...)")
        if named:
            given = [cx.value(each) for each in binding.in_order(function, positional, named)]

        def body(*values: Value) -> Value:
            passed = binding.passed(function, values)
            result = binding.inline(cx, function.name, function.body, Context.value, passed)[1]
            return binding.returned(function, result, returns)

        # DuckDB allows no subquery in the lambda that `once` may write.
        return body(*given) if "SELECT" in function.body.upper() else once(body, *given)
    if not node.find(exp.Column, exp.Star, exp.Kwarg, exp.Distinct, exp.Lambda):
        constants = [cx.evaluate(cx.value(each)) for each in node.expressions]
        if found := cx.env.context(".".join(name), constants):
            cx.effects.volatile = True
            return from_python(*found)
    raise UnsupportedError(f"the function {name}")
