"""Gives an external table the columns that its files have, by asking INFER_SCHEMA."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from snowstack.ddl.copy import MAX_FILES
from snowstack.ddl.losses import cut_by
from snowstack.ddl.render import create_statement
from snowstack.model.errors import BadValueError
from snowstack.model.file_formats import Format, FormatOptions
from snowstack.model.kinds.external_table import ExternalColumn, ExternalTableSpec, member, read_as
from snowstack.model.kinds.file_format import FileFormatSpec
from snowstack.model.names import Identifier, ObjectName, string_literal
from snowstack.model.types import MAX_PRECISION, DataType, parse_type

Rows = Callable[[str], Sequence[Sequence[Any]]]

_TEMPORARY_FORMAT = "SNOWSTACK_INFERENCE"
_VARIANT = DataType("VARIANT")
# A cast of a value with these words after it fails, and its error shows them.
_OUTGROWN = " does not fit its type: run sources stage --full-refresh, or declare the columns"
# What else a cast would alter: booleans, integers past 2 ** 53, and numbers other than 0 and 1.
_UNFIT = {
    "NUMBER": ("^(true|false)$",),
    "FLOAT": ("^(true|false)$", "^-?(9[0-9]{14}|[1-9][0-9]{15,})[1-9]0*$"),
    "BOOLEAN": ("[-2-9]|[01].",),
}


class NoColumnsError(BadValueError):
    """There are no files, or they are empty."""


class _Found(NamedTuple):
    name: str
    type: DataType
    position: int | None  # In a CSV file, from 1.


def with_inferred_columns(
    spec: ExternalTableSpec, options: FormatOptions | None, rows: Rows
) -> ExternalTableSpec:
    """`options` are those of its format, or None if that is managed elsewhere."""
    stated = options.stated() if options else {}
    is_csv = options is not None and stated.get("type", "CSV") == "CSV"
    if is_csv and (stated.get("parse_header") or stated.get("skip_header") == 1):
        # Inference needs the header as names, and the table needs it skipped.
        plain = {k: v for k, v in stated.items() if k not in ("parse_header", "skip_header")}
        found = _found(spec, _temporary_format(spec, {**plain, "parse_header": True}, rows), rows)
        _require_one_order(spec, found, _temporary_format(spec, plain, rows), rows)
        spec = replace(spec, file_format=Format(**plain, skip_header=1))
    else:
        name = spec.file_format.format_name or _temporary_format(spec, stated, rows)
        found = _found(spec, name, rows)
    declared = {column.name for column in spec.columns}
    # Names that differ only in case keep it, and so does one that the whole row has taken.
    spellings = Counter(("VALUE", *(_plain(each.name) for each in found)))
    names = (name if spellings[_plain(name)] > 1 else _plain(name) for name, *_ in found)
    columns = (_column(n, each, spec.ignore_case) for n, each in zip(names, found, strict=True))
    inferred = tuple(column for column in columns if column.name not in declared)
    return replace(spec, columns=spec.columns + inferred, infer_schema=False)


def inferred_column(name: str, key: str, type: DataType, any_case: bool) -> ExternalColumn:
    """The files seen so far set no bound on those to come, so it fails rather than round."""
    type = type._replace(size=MAX_PRECISION) if type.base == "NUMBER" else type
    path = member("VALUE", key, any_case)
    expression = read_as(path, type)
    if losses := "|".join((*cut_by(type), *_UNFIT.get(type.base, ()))):
        text = f"{path}::VARCHAR"
        is_unfit = f"REGEXP_LIKE({text}, {string_literal(f'.*({losses}).*')})"
        unfit = f"TO_VARIANT({text} || '{_OUTGROWN}')"
        expression = f"IFF({is_unfit}, {unfit}, {read_as(path, _VARIANT)})::{type}"
    return ExternalColumn(name=Identifier(name), type=type, expression=expression)


def wider(one: DataType, other: DataType) -> DataType:
    """A type for the values of both."""
    if one.base == other.base == "NUMBER":
        digits = max((each.size or 0) - (each.scale or 0) for each in (one, other))
        scale = max(one.scale or 0, other.scale or 0)
        return DataType("NUMBER", min(digits + scale, MAX_PRECISION), scale)
    return one if one == other else _VARIANT


def stage_url(stage: ObjectName, rows: Rows) -> str:
    """Ends in `/`, or is empty for an internal stage."""
    urls = (value for _, name, _, value, *_ in rows(f"DESCRIBE STAGE {stage}") if name == "URL")
    url: str = json.loads(next(urls, "") or '[""]')[0]
    return url and url.rstrip("/") + "/"


def _temporary_format(spec: ExternalTableSpec, stated: dict[str, Any], rows: Rows) -> ObjectName:
    name = spec.name.parent.child(_TEMPORARY_FORMAT)
    rows(create_statement(FileFormatSpec(name=name, **stated), "CREATE OR REPLACE TEMPORARY"))
    return name


def _found(spec: ExternalTableSpec, file_format: ObjectName, rows: Rows) -> list[_Found]:
    found: dict[str, _Found] = {}
    for files in _its_files(spec, rows):
        for name, written, source, index in rows(
            "SELECT COLUMN_NAME, TYPE, EXPRESSION, ORDER_ID FROM TABLE(INFER_SCHEMA("
            f"LOCATION => {string_literal(str(spec.location))}, "
            f"FILE_FORMAT => {string_literal(str(file_format))}, {files}"
            f"IGNORE_CASE => {str(spec.ignore_case).upper()})) ORDER BY ORDER_ID"
        ):
            by_position = source.partition("::")[0][1:].isdigit()
            new = _Found(name, parse_type(written), index + 1 if by_position else None)
            earlier = found.get(name, new)
            found[name] = earlier._replace(type=wider(earlier.type, new.type))
    if not found:
        raise NoColumnsError(f"{spec.location} has no file to infer columns from")
    return [*found.values()]


def _its_files(spec: ExternalTableSpec, rows: Rows) -> Iterator[str]:
    """INFER_SCHEMA takes no pattern, and would stumble over a manifest or a Delta log."""
    pattern = spec.pattern or (spec.table_format and ".*[.]parquet")
    if not pattern:
        yield ""
        return
    start = stage_url(spec.location.stage, rows) + spec.location.path
    listed = rows(f"LIST {spec.location.sql} PATTERN = {string_literal(pattern)}")
    names = [url.removeprefix(start) for url, *_ in listed if "/_delta_log/" not in url]
    if not names:
        raise NoColumnsError(f"{spec.location} has no file that matches {pattern}")
    for first in range(0, len(names), MAX_FILES):
        yield f"FILES => ({', '.join(map(string_literal, names[first : first + MAX_FILES]))}), "


def _require_one_order(
    spec: ExternalTableSpec, found: list[_Found], file_format: ObjectName, rows: Rows
) -> None:
    """An external table reads a CSV field by its position, whatever the file's header calls it."""
    fields = ", ".join(f"${each.position}" for each in found)
    pattern = f", PATTERN => {string_literal(spec.pattern)}" * bool(spec.pattern)
    for file, *header in rows(
        f"SELECT METADATA$FILENAME, {fields} FROM {spec.location.sql}"
        f" (FILE_FORMAT => {string_literal(str(file_format))}{pattern})"
        " WHERE METADATA$FILE_ROW_NUMBER = 1"
    ):
        for name, each in zip(header, found, strict=True):
            if name and name.strip().upper() != each.name.strip().upper():
                cause = f"column {each.position} is {name} in {file}, and {each.name} in another"
                raise BadValueError(cause, "give the files one header, or choose some by `pattern`")


def _plain(name: str) -> str:
    return name.upper() if name.isascii() and name.isidentifier() else name


def _column(stored: str, found: _Found, any_case: bool) -> ExternalColumn:
    name = "value" if stored == "VALUE" else stored
    key = f"c{found.position}" if found.position else found.name
    return inferred_column(name, key, found.type, any_case and not found.position)
