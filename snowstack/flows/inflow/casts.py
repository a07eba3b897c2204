"""SQL that takes a Parquet value to its column's type exactly, or fails with the value.

It keeps to the functions that Snowflake allows in a COPY.
"""

from collections.abc import Iterator, Sequence

from snowstack.ddl.losses import cut_by
from snowstack.model.errors import BadValueError
from snowstack.model.names import quote, string_literal
from snowstack.model.types import SEMI_STRUCTURED, DataType

ALTERED = " would be altered"

_TIMESTAMP = "YYYY-MM-DD HH24:MI:SS.FF6"
_MICROSECONDS = 6
_UP_TO_A_JSON_VALUE = r'^([^"]|"([^"\\]|\\.)*")*'  # It never ends inside a string.
# A VARIANT keeps 38 digits. A longer number, and any with an exponent, becomes a FLOAT.
_ROUNDED_IN_JSON = (
    "[0-9]([.]?[0-9]){38}",
    "[1-9]([.]?[0-9]){16,}[.]?[1-9]0*[eE]",
    "[0-9][eE][+]?(309|3[1-9][0-9])",
    "[0-9][eE]-(32[5-9]|3[3-9][0-9])",
    "[0-9][eE][+-]?([4-9][0-9]{2}|[1-9][0-9]{3})",
)


def conversion(
    name: str, stored: DataType, usual: DataType, to: DataType, null_if: Sequence[str]
) -> str:
    value = f"$1:{quote(name)}"
    if stored.base.startswith("TIMESTAMP"):  # RDS writes instants in UTC, as the session is.
        stored = DataType("TIMESTAMP_NTZ", _MICROSECONDS)
    if _holds(to, stored) and not null_if:
        return f"{value}::{to}"
    text = _text(f"{value}::{stored}", stored, usual)
    for marker in null_if:
        text = f"NULLIF({text}, {string_literal(marker)})"
    if losses := "|".join(_losses(usual, to)):
        # A cast would round or cut such a value in silence. With these words, it fails.
        found = f"REGEXP_SUBSTR({text}, {string_literal(losses)})"
        text = f"IFF({found} IS NULL, {text}, CONCAT({text}, '{ALTERED}'))"
    if to.base in SEMI_STRUCTURED:
        return f"PARSE_JSON({text})::{to}"
    return f"TO_BINARY({text}, 'UTF-8')" if to.base == "BINARY" else f"{text}::{to}"


def _holds(to: DataType, stored: DataType) -> bool:
    """Whether a plain cast either keeps a value or fails."""
    if to.base == stored.base == "NUMBER":
        return (to.scale or 0) >= (stored.scale or 0)
    if to.base == stored.base and to.base.startswith("TIME"):
        return (to.size or 0) >= min(stored.size or 0, _MICROSECONDS)
    return to.base == stored.base


def _text(value: str, stored: DataType, usual: DataType) -> str:
    """The value with every digit, which a cast to text would not give."""
    if stored.base == "FLOAT":
        raise BadValueError("a FLOAT cannot be converted exactly", "load it as FLOAT")
    if stored.base == "BINARY":
        return f"TO_VARCHAR({value}, 'UTF-8')"
    if stored.base == "TIMESTAMP_NTZ":
        return f"TO_VARCHAR({value}, '{_TIMESTAMP}')"
    if (stored.base, usual.base) == ("NUMBER", "TIMESTAMP_NTZ"):
        return f"TO_VARCHAR(TO_TIMESTAMP_NTZ({value}, {_MICROSECONDS}), '{_TIMESTAMP}')"
    if stored.base == "TIME":
        return f"TO_VARCHAR({value}, 'HH24:MI:SS.FF6')"
    return value if stored.base == "VARCHAR" else f"{value}::VARCHAR"


def _losses(usual: DataType, to: DataType) -> Iterator[str]:
    """Patterns for text that `to` would accept but not keep."""
    if to.base in SEMI_STRUCTURED:
        yield "^ *$"  # It would be parsed as NULL.
        yield f"{_UP_TO_A_JSON_VALUE}({'|'.join(_ROUNDED_IN_JSON)})"
    elif to.base == "FLOAT" != usual.base:
        yield "[1-9]([.]?[0-9]){14,}[.]?[1-9]"
    elif to.base == "NUMBER" or to.base != usual.base or (to.size or 0) < (usual.size or 0):
        yield from cut_by(to)
