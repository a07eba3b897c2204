"""How a VARIANT is stored: as JSON without blanks and with sorted keys, so equal ones match.

What JSON cannot hold is a string of the form TAG, a letter for the kind, the text that Snowflake
shows, TAG again and the exact value. TAG is a Unicode noncharacter, which no real text contains;
text that does is refused.
"""

import json
import math
import re
from decimal import Decimal
from typing import Any

from snowstack.model.errors import UnsupportedError
from snowstack.model.types import MAX_PRECISION
from snowstack.sandbox.translate.values import TEXT, VARIANT, Value, fill, joined, once

TAG = "\ufdd0"
TAG_IN_JSON = rf"{TAG}|\\u[fF][dD][dD]0"
RESERVED = "the Unicode noncharacter U+FDD0 in a VARIANT"
KINDS = {
    "DATE": "D",
    "TIME": "T",
    "TIMESTAMP_NTZ": "N",
    "TIMESTAMP_LTZ": "L",
    "TIMESTAMP_TZ": "Z",
    "BINARY": "B",
    "DOUBLE": "F",
    "DECIMAL": "M",  # Only one with more digits than a double keeps.
}
LONGEST_PLAIN_DECIMAL = 16
UNDEFINED_JSON = f'"{TAG}Uundefined{TAG}"'  # SQL NULL as an element of an array.
UNDEFINED = f"CAST('{UNDEFINED_JSON}' AS JSON)"

_BARE = f'"{TAG}[FMU]([^{TAG}]*){TAG}[^"]*"'
_QUOTED = f'{TAG}.([^{TAG}]*){TAG}[^"]*'
JSON_STRING = r'"(?:[^"\\]|\\.)*"'
_TAGS = re.compile(f"{_BARE}|{_QUOTED}")
_LAYOUT = re.compile(rf"{JSON_STRING}|\[\]|\{{\}}|[\[\]{{}},:]")
_TRAILING_ZEROS = re.compile(r"\.0+$|(\.\d*[1-9])0+$")
_WORDS = {"true": "true", "false": "false", "null": "null", "nan": "NaN"}
_WORDS |= {"inf": "Infinity", "infinity": "Infinity"}
_LENIENT = re.compile(
    rf"{JSON_STRING}|'(?P<single>(?:[^'\\]|\\.)*)'|(?P<key>[A-Za-z_]\w*)(?=\s*:)"
    r"|(?P<word>\b[A-Za-z]+\b)|(?P<comma>,(?=\s*\}))|(?P<hole>(?<=[\[,])(?=\s*,)|(?<=,)(?=\s*\]))"
)


def tagged(kind: str, shown: Value, exact: Value) -> str:
    return f"to_json('{TAG}{KINDS[kind]}' || {shown} || '{TAG}' || {exact})"


def of_float(real: Value) -> Value:
    shown = Value(f"replace(printf('%.15e', {real}), 'nan', 'NaN')", TEXT)
    exact = Value(f"regexp_replace(CAST({real} AS VARCHAR), '\\.0$', '')", TEXT)
    return Value(tagged("DOUBLE", shown, exact), VARIANT)


def of_decimal(spelled: Value) -> Value:
    """From digits with a point. DuckDB would round a long one, and give a tiny one an exponent."""

    def build(digits: Value) -> Value:
        plain = f"length({digits}) <= {LONGEST_PLAIN_DECIMAL} AND NOT contains({digits}, '0.00000')"
        return Value(
            f"CASE WHEN {plain} OR NOT contains({digits}, '.') THEN TRY_CAST({digits} AS JSON) "
            f"ELSE {tagged('DECIMAL', digits, digits)} END",
            VARIANT,
        )

    return once(build, Value(f"rtrim(rtrim({spelled}, '0'), '.')", TEXT), longest=0)


def as_text(variant: Value) -> Value:
    """A string's content, NULL for JSON's null, and JSON for anything else."""
    tags = f"{_BARE}|^{TAG}F[^{TAG}]*{TAG}|{_QUOTED}"
    return Value(f"regexp_replace(({variant} ->> '$'), '{tags}', '\\1\\2', 'g')", TEXT)


def exact_text(variant: Value) -> Value:
    """Like `as_text`, but with every digit: what a cast to another type starts from."""
    return Value(f"string_split({variant} ->> '$', '{TAG}')[-1]", TEXT)


def as_json(variant: Value) -> Value:
    return Value(f"regexp_replace({variant}, '{_BARE}|{_QUOTED}', '\\1\\2', 'g')", TEXT)


def by_value(variant: Value) -> Value:
    """With each FLOAT as a plain number, so that 1 equals 1e0, and each instant without offset."""
    floats = f'"{TAG}F[^{TAG}]*{TAG}([-0-9][^"n]*)"'
    # Each part but the first starts with the exact text of a timestamp.
    parts = f"regexp_split_to_array({{0}}, '{TAG}[LZ][^{TAG}]*{TAG}')"
    instant = _instant("split_part(part, '\"', 1)")
    step = f"lambda done, part: done || '{TAG}Z' || {instant} || part[strpos(part, '\"'):]"
    plain = f"regexp_replace(list_reduce({parts}, {step}), '{floats}', '\\1', 'g')"
    either = f"CASE WHEN contains({{0}}, '{TAG}') THEN {plain} ELSE CAST({{0}} AS VARCHAR) END"
    return once(lambda v: Value(either.format(v), variant.type), variant, longest=0)


def _instant(exact: object) -> str:
    return f"epoch_us(try_strptime(replace({exact}, 'Z', '+00'), '%Y-%m-%d %H:%M:%S.%f %z'))"


def type_name(variant: Value) -> Value:
    """As TYPEOF gives it."""
    kinds = joined((f"WHEN '{letter}' THEN '{name}'" for name, letter in KINDS.items()), " ")
    return fill(
        f"CASE json_type({{0}}) WHEN 'VARCHAR' THEN CASE WHEN starts_with({{0}}, '\"{TAG}') "
        f"THEN CASE substr({{0}}, 3, 1) {kinds} END ELSE 'VARCHAR' END "
        "WHEN 'NULL' THEN 'NULL_VALUE' WHEN 'BIGINT' THEN 'INTEGER' WHEN 'UBIGINT' THEN 'INTEGER' "
        "WHEN 'DOUBLE' THEN CASE WHEN regexp_matches({0}, '\\.0$|[eNI]') THEN 'DOUBLE' "
        "WHEN contains({0}, '.') THEN 'DECIMAL' ELSE 'INTEGER' END ELSE json_type({0}) END",
        TEXT,
        variant,
    )


def is_number(variant: Value) -> str:
    return f"regexp_matches({variant}, '^([-0-9]|\"{TAG}[FM])')"


def holds(variant: Value, kinds: list[str]) -> str:
    letters = joined((KINDS[kind] for kind in kinds), "")
    return f"regexp_matches({variant}, '^\"{TAG}[{letters}]')"


def sort_key(variant: Value) -> Value:
    """Orders booleans, numbers, strings, other scalars, objects, arrays and JSON's null."""
    shape = Value("{0}", VARIANT)
    numeric = is_number(shape)
    rank = (
        f"CASE WHEN {numeric} THEN 1 WHEN starts_with({{0}}, '\"{TAG}') THEN 3 ELSE "
        "CASE json_type({0}) WHEN 'BOOLEAN' THEN 0 WHEN 'VARCHAR' THEN 2 WHEN 'OBJECT' THEN 4 "
        "WHEN 'ARRAY' THEN 5 ELSE 6 END END"
    )
    zoned = holds(shape, ["TIMESTAMP_LTZ", "TIMESTAMP_TZ"])
    size = (
        f"CASE WHEN {numeric} THEN CAST({exact_text(shape)} AS DOUBLE) "
        f"WHEN {zoned} THEN {_instant(exact_text(shape))} ELSE 0 END"
    )
    # Past 2**53 a double no longer tells whole numbers apart.
    whole = "CASE WHEN regexp_full_match({0}, '-?\\d{{16,38}}') THEN CAST({0}::TEXT AS HUGEINT) END"
    member = f"row(TRY_CAST(CAST(e AS TEXT) AS DOUBLE), {exact_text(Value('e', VARIANT))})"
    members = f"list_transform({elements(shape)}, lambda e: {member})"
    spelling = f"CASE WHEN NOT {zoned} THEN {exact_text(shape)} END"
    key = f"row({rank}, {size}, {whole}, {members}, {spelling})"
    return fill(f"CASE WHEN {{0}} IS NOT NULL THEN {key} END", VARIANT, variant)


def elements(array: object) -> str:
    """A DuckDB list of an array's elements."""
    return f"CAST(json_extract({array}, '$[*]') AS JSON[])"


def element(variant: object) -> str:
    """A value on its way into an array."""
    return f"coalesce({variant}, {UNDEFINED})"


def defined(member: object) -> str:
    """An element on its way out of an array."""
    return f"nullif({member}, {UNDEFINED})"


def stored_json(source: str) -> str:
    """JSON text as it is stored. Like Snowflake, takes single quotes, bare keys and holes."""
    if re.search(TAG_IN_JSON, source):
        raise UnsupportedError(RESERVED)
    try:
        return _write(_read(source))
    except json.JSONDecodeError:
        return _write(_read(_LENIENT.sub(_strict, source)))


def _read(source: str) -> Any:
    return json.loads(
        source, parse_int=_number, parse_float=_number, object_pairs_hook=_unique, strict=False
    )


def _number(spelled: str) -> float | Decimal:
    """With an exponent, or with more digits than a NUMBER holds, it is a FLOAT."""
    digits = spelled.removeprefix("-").replace(".", "")
    is_fixed = digits.isdigit() and len(digits) <= MAX_PRECISION
    return Decimal(spelled) if is_fixed else float(spelled)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f'duplicate object attribute "{key}"')
        members[key] = value
    return members


def _strict(match: re.Match[str]) -> str:
    if match.lastgroup == "single":
        return '"' + re.sub(r'(?<!\\)"', r'\\"', match["single"].replace("\\'", "'")) + '"'
    if match.lastgroup == "key":
        return f'"{match[0]}"'
    if match.lastgroup == "hole" or match[0].lower() == "undefined":
        return UNDEFINED_JSON
    return "" if match.lastgroup == "comma" else _WORDS.get(match[0].lower(), match[0])


def _write(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_write(key)}:{_write(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_write, value)) + "]"
    if isinstance(value, float) and math.isfinite(value):
        return f'"{TAG}F{value:.15e}{TAG}{repr(value).removesuffix(".0")}"'
    if isinstance(value, Decimal):
        digits = _TRAILING_ZEROS.sub(r"\1", f"{value:f}") if value else "0"
        plain = len(digits) <= LONGEST_PLAIN_DECIMAL and "0.00000" not in digits
        return digits if plain or "." not in digits else f'"{TAG}M{digits}{TAG}{digits}"'
    return json.dumps(value, ensure_ascii=False)


def shown_json(stored: str) -> str:
    """As Snowflake returns it: indented by two blanks."""
    plain = _TAGS.sub(r"\1\2", stored) if TAG in stored else stored
    if plain[0] not in "[{":
        return plain
    depth = 0

    def lay_out(match: re.Match[str]) -> str:
        nonlocal depth
        token = match[0]
        if token in ("]", "}"):
            depth -= 1
            return "\n" + "  " * depth + token
        if token in ("[", "{", ","):
            depth += token != ","
            return token + "\n" + "  " * depth
        return ": " if token == ":" else token

    return _LAYOUT.sub(lay_out, plain)
