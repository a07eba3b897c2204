"""Delimited text, split by Snowflake's rules.

DuckDB's own reader knows no escapes outside quotes, and hides blank lines and short rows. So each
file is one string, in which the delimiters that count become marks that no text contains.
"""

import re
from collections.abc import Sequence

from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.types import DataType
from snowstack.sandbox.resolver import Resolver
from snowstack.sandbox.staging import scratch
from snowstack.sandbox.staging.folders import StagedFile
from snowstack.sandbox.staging.formats import Options, character
from snowstack.sandbox.staging.inference import text_types
from snowstack.sandbox.staging.scan import VALUE, Scan
from snowstack.sandbox.store import Store
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.errors import fail
from snowstack.sandbox.translate.values import BOOLEAN, TEXT, VARIANT, Value, joined, quoted

MAX_BYTES = 2**30
_MEMBER = re.compile(r"c([1-9][0-9]{0,5})")

# Unicode noncharacters: a field's end, a row's end, a quote that is only text, and stand-ins.
_FIELD, _ROW, _QUOTE, *_HELD = map(chr, range(0xFDE0, 0xFDE7))


class CsvScan(Scan):
    row_names = (VALUE,)
    field_pattern = r"fields\[\d+\]"

    def __init__(self, store: Store, files: Sequence[StagedFile], options: Options) -> None:
        super().__init__(files)
        self._options = options
        self._quote = character(options, "field_optionally_enclosed_by")
        self._delimiter = character(options, "field_delimiter")
        ending = character(options, "record_delimiter")
        self._by_lines = ending in ("\n", "\r\n")
        self._endings = ["\r\n", "\n"] if self._by_lines else [ending] * bool(ending)
        self._skipped = 1 if options["parse_header"] else options["skip_header"]
        paths = [scratch.as_utf8(store, file, options) for file in files]
        if any(path.stat().st_size > MAX_BYTES for path in paths):
            raise UnsupportedError("a CSV file of more than 1 GiB")
        listed = joined(quoted(str(path)) for path in paths)
        self.sql = self._rows(f"read_text([{listed}])")

    def _rows(self, texts: str) -> str:
        content = "content"
        if self._by_lines:  # Excel on the Mac ends its lines with CR alone.
            turned = _replaced(content, ("\r", "\n"))
            content = f"CASE WHEN contains(content, chr(10)) THEN content ELSE {turned} END"
        whole = f"SELECT file_index::INT AS file, {content} AS whole FROM {texts}"
        marked = f"SELECT file, {self._marked('whole')} AS text FROM ({whole})"
        split = f"SELECT file, string_split(text, '{_ROW}') AS lines FROM ({marked})"
        header = f"string_split(lines[1], '{_FIELD}')" if self._options["parse_header"] else "NULL"
        lines = f"""
            SELECT file, {header} AS header, len(lines) AS last,
                unnest(lines) AS record, unnest(range(1, len(lines) + 1)) AS line
            FROM ({split})"""
        blank = "FALSE" if self._options["skip_blank_lines"] else "line < last"
        return f"""(
            SELECT file, header, line, line - {self._skipped} AS nth, record,
                string_split(record, '{_FIELD}') AS fields
            FROM ({lines}) WHERE line > {self._skipped} AND (record <> '' OR {blank}))"""

    def _marked(self, text: str) -> str:
        if not self._quote:
            return self._outside_quotes(text)
        quote, escape = self._quote, character(self._options, "escape")
        if escaping := escape not in ("", quote):
            text = _replaced(text, (escape * 2, _HELD[3]), (escape + quote, _QUOTE))
        # Every second piece between quotes lies outside them.
        pieces = f"string_split({self._with_strays_marked(text)}, {quoted(quote)})"
        each = f"CASE WHEN i % 2 = 1 THEN {self._outside_quotes('piece')} ELSE piece END"
        text = (
            f"array_to_string(list_transform({pieces}, lambda piece, i: {each}), {quoted(quote)})"
        )
        return _replaced(text, (_HELD[3], escape)) if escaping else text

    def _with_strays_marked(self, text: str) -> str:
        """A quote opens only at a field's start. Marking the others is slow, and rarely needed."""
        quote = re.escape(self._quote)
        ends = "|".join(map(re.escape, filter(None, (self._delimiter, *self._endings))))
        gap = " *" if self._options["trim_space"] else ""
        enclosed = f"(?:^|{ends}){gap}(?:{quote}[^{quote}]*{quote})+"
        is_clean = f"regexp_full_match({text}, {quoted(f'(?:{enclosed}|[^{quote}])*')})"
        marked = f"regexp_replace({text}, {quoted(f'({enclosed})|{quote}')}, '\\1{_QUOTE}', 'g')"
        kept = _replaced(marked, (self._quote + _QUOTE, self._quote))
        return f"CASE WHEN {is_clean} THEN {text} ELSE {kept} END"

    def _outside_quotes(self, text: str) -> str:
        marks = [(self._delimiter, _FIELD), *((ending, _ROW) for ending in self._endings)]
        plain = _replaced(text, *marks)
        escape = character(self._options, "escape") or character(
            self._options, "escape_unenclosed_field"
        )
        if escape in ("", self._quote):
            return plain
        ending = "\n" if self._by_lines else "".join(self._endings)
        held = [
            pair for pair in zip((escape, self._delimiter, ending), _HELD, strict=False) if pair[0]
        ]
        hiding = ((escape + literal, mark) for literal, mark in held)
        escaped = _replaced(text, *hiding, *marks, *((mark, literal) for literal, mark in held))
        return f"CASE WHEN contains({text}, {quoted(escape)}) THEN {escaped} ELSE {plain} END"

    def _text(self, raw: str) -> str:
        options, quote = self._options, self._quote
        raw = f"trim({raw}, ' \t')" if options["trim_space"] else raw
        text = f"nullif({raw}, '')" if options["empty_field_as_null"] else raw
        if quote:
            inner = _replaced(f"{raw}[2:-2]", (quote * 2, quote))
            text = f"CASE WHEN starts_with({raw}, {quoted(quote)}) THEN {inner} ELSE {text} END"
            text = _replaced(text, (_QUOTE, quote))
        for null in options["null_if"]:
            text = f"nullif({text}, {quoted(null)})"
        return text

    def column(self, position: int) -> Value:
        return Value(self._text(f"fields[{position}]"), TEXT)

    def row(self) -> Value:
        entry = f"struct_pack(k := 'c' || i, v := {self._text('raw')})"
        entries = f"list_transform(fields, lambda raw, i: {entry})"
        present = f"list_sort(list_filter({entries}, lambda e: e.v IS NOT NULL))"
        return Value(f"to_json(map_from_entries({present}))", VARIANT)

    def member(self, name: str) -> Value | None:
        position = _MEMBER.fullmatch(name)
        return cast(self.column(int(position[1])), VARIANT) if position else None

    def named(self, name: str, any_case: bool) -> Value:
        fold = "upper" if any_case else ""
        names = f"list_transform(header, lambda raw: {fold}({self._text('raw')}))"
        return Value(self._text(f"fields[list_position({names}, {fold}({quoted(name)}))]"), TEXT)

    def line(self) -> str:
        return "line"

    def fault(self, width: int | None) -> str:
        faults = []
        if quote := self._quote and quoted(self._quote):
            raw = "trim(raw, ' \t')" if self._options["trim_space"] else "raw"
            unclosed = f"starts_with({raw}, {quote}) AND NOT ends_with({raw}, {quote})"
            broken = (
                f"list_filter(fields, lambda raw: ({unclosed}) OR starts_with(raw, '{_QUOTE}'))"
            )
            cause = f"A field that opens with {self._quote} does not close with it"
            faults.append((f"len({broken}) > 0", fail(BOOLEAN, 100065, "22000", cause)))
        if width is not None and self._options["error_on_column_count_mismatch"]:
            wanted = "len(header)" if self._options["parse_header"] else str(width)
            blank = "End of record reached while expected to parse column 2"
            mismatch = fail(
                BOOLEAN,
                100080,
                "22000",
                *("Number of columns in file (", Value("len(fields)", TEXT)),
                *(") does not match that of the corresponding table (", Value(wanted, TEXT)),
                "), use file format option error_on_column_count_mismatch=false",
                " to ignore this error",
            )
            faults.append((f"record = '' AND {wanted} > 1", fail(BOOLEAN, 100068, "22000", blank)))
            faults.append((f"len(fields) <> {wanted}", mismatch))
        cases = joined((f"WHEN {test} THEN {error}" for test, error in faults), " ")
        return f"CASE {cases} END" if faults else "NULL"

    def inferred(self, resolver: Resolver) -> list[tuple[str, DataType]]:
        name = "'c' || i"
        if self._options["parse_header"]:
            name = self._text("header[i]")
            names = f"list_transform(header, lambda raw: {self._text('raw')})"
            for file, header in resolver.fetch(
                f"SELECT file, {names} FROM {self.sql} WHERE nth = 1"
            ):
                _require_named(self.files[file], header)
        cells = f"""
            SELECT {name} AS name, i AS place, {self._text("fields[i]")} AS text
            FROM (SELECT header, fields, unnest(range(1, len(fields) + 1)) AS i FROM {self.sql})"""
        return text_types(resolver, f"SELECT *, NULL AS kind FROM ({cells})")


def _require_named(file: StagedFile, header: list[str | None]) -> None:
    """A column that is passed over would shift those after it, which empty last ones do not."""
    for index, name in enumerate(header):
        if name in header[:index] if name else any(header[index:]):
            fault = f"is a second {name}" if name else "has no name"
            cause = f"Error with CSV header: column {index + 1} of '{file.key}' {fault}."
            raise SqlError(cause, 100069, "22000")


def _replaced(sql: str, *pairs: tuple[str, str]) -> str:
    for old, new in pairs:
        sql = f"replace({sql}, {quoted(old)}, {quoted(new)})" if old else sql
    return sql
