"""+, -, *, / and % with Snowflake's precision and scale."""

from decimal import Decimal

from snowstack.model.errors import UnsupportedError
from snowstack.model.types import MAX_PRECISION, DataType
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.coercion import as_number, as_real
from snowstack.sandbox.translate.storage import BIGINT_DIGITS, literal
from snowstack.sandbox.translate.values import FLOAT, INTEGER, Value, fill, number, once

_INTEGER_DIGITS = 9
_AMPLE_DIGITS = 25
_USUAL_MAX_SCALE = 12


def operands(left: Value, right: Value) -> tuple[Value, Value]:
    """Two NUMBERs or two FLOATs."""
    if left.base != "VARCHAR" or right.base != "VARCHAR":
        if "FLOAT" not in (left.base, right.base):
            left, right = as_number(left), as_number(right)
        if left.base == right.base:
            return left, right
    return cast(left, FLOAT), cast(right, FLOAT)


def add(left: Value, right: Value, operator: str = "+") -> Value:
    left, right = operands(left, right)
    if left.base == "FLOAT":
        return Value(f"({left} {operator} {right})", FLOAT)
    type = number(max(left.digits, right.digits) + 1, max(left.scale, right.scale))
    return Value(f"({_roomy(left, type)} {operator} {right})", type)


def subtract(left: Value, right: Value) -> Value:
    return add(left, right, "-")


def multiply(left: Value, right: Value) -> Value:
    left, right = operands(left, right)
    if left.base == "FLOAT":
        return Value(f"({left} * {right})", FLOAT)
    digits, exact = left.digits + right.digits, left.scale + right.scale
    scale = min(exact, max(left.scale, right.scale, _USUAL_MAX_SCALE))
    type = number(digits, scale)
    if exact == scale:
        return Value(f"({_roomy(left, type)} * {right})", type)
    if exact >= MAX_PRECISION:
        raise UnsupportedError(f"multiplying numbers with {exact} decimals between them")
    if digits + exact <= MAX_PRECISION:
        return Value(decimal(f"{_roomy(left, number(digits, exact))} * {right}", scale), type)
    # Only the product of the two fractions needs rounding, so only it needs all the decimals.
    a, b = decimal("{0}", left.scale), decimal("{1}", right.scale)
    fractions = decimal(f"({a} % 1) * ({b} % 1)", scale)
    return fill(f"(trunc({a}) * {b} + ({a} % 1) * trunc({b}) + {fractions})", type, left, right)


def divide(left: Value, right: Value) -> Value:
    left, right = operands(left, right)
    if left.base == "FLOAT":
        return Value(f"({left} // {right})", FLOAT)  # Unlike /, this fails on zero.
    return quotient(left, right, max(left.scale, min(left.scale + 6, _USUAL_MAX_SCALE)))


def quotient(left: Value, right: Value, scale: int, rounded: bool = True) -> Value:
    """Exact: whole numbers are divided to one digit more than is kept, which then rounds."""
    kept = scale + rounded
    shift = kept - left.scale + right.scale
    room = MAX_PRECISION - left.scale - shift
    type = number(left.digits + right.scale, scale)

    def scaled(top: Value, bottom: Value) -> Value:
        digits = f"{top} * {10**shift} // {bottom}"
        if shift > MAX_PRECISION:
            digits = _long_division(top, bottom, shift)
        elif room < min(left.digits, _AMPLE_DIGITS):
            fits = f"abs({top}) < {10 ** (MAX_PRECISION - shift)}"
            digits = f"CASE WHEN {fits} THEN {digits} ELSE {_long_division(top, bottom, shift)} END"
        return Value(decimal(f"{decimal(digits, 0)} * {Decimal(1).scaleb(-kept):f}", scale), type)

    return once(scaled, _unscaled(left), _unscaled(right))


def _long_division(top: Value, bottom: Value, places: int) -> str:
    """One digit at a time, for where shifting by all of them at once would overflow."""
    start = f"struct_pack(q := {top} // {bottom}, r := {top} % {bottom})"
    step = f"struct_pack(q := (s).q * 10 + (s).r * 10 // {bottom}, r := (s).r * 10 % {bottom})"
    return f"list_reduce(range({places}), lambda s, place: {step}, {start}).q"


def modulo(left: Value, right: Value) -> Value:
    left, right = operands(left, right)
    if left.base == "FLOAT":
        return fill("({0} % {1} + 0 // {1})", FLOAT, left, right)
    type = number(max(left.digits, right.digits), max(left.scale, right.scale))
    if not type.scale:
        return Value(f"({left} % {right})", type)
    return Value(f"({decimal(left, type.scale)} % {decimal(right, type.scale)})", type)


def negate(value: Value) -> Value:
    value = as_real(value)
    if value.is_constant and value.constant is not None:
        content = value.constant
        negated = content.copy_negate() if isinstance(content, Decimal) and content else -content
        return literal(negated, value.type)
    return Value(f"(- {value})", value.type)


def decimal(sql: object, scale: int) -> str:
    return f"CAST({sql} AS DECIMAL({MAX_PRECISION},{scale}))"


def _unscaled(value: Value) -> Value:
    """The digits without the point."""
    if not value.scale:
        digits = value.sql
    elif min(value.digits, _AMPLE_DIGITS) + 2 * value.scale <= MAX_PRECISION:
        digits = f"{decimal(value, value.scale)} * {10**value.scale}"
    else:
        digits = f"replace(CAST({value} AS VARCHAR), '.', '')"
    return Value(f"CAST({digits} AS HUGEINT)", INTEGER)


def _roomy(value: Value, result: DataType) -> str:
    """DuckDB computes in its operands' type, however large the result may get."""
    size = result.size or 0
    if value.scale:
        return value.sql if size <= BIGINT_DIGITS else decimal(value, value.scale)
    if size <= _INTEGER_DIGITS or (result.scale and size <= BIGINT_DIGITS):
        return value.sql
    return f"CAST({value} AS {'BIGINT' if size <= BIGINT_DIGITS else 'HUGEINT'})"
