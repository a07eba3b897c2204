"""Reads COPY INTO, which loads files into a table or unloads rows into files."""

import re
from dataclasses import fields, replace
from typing import Annotated, Any, Literal, NamedTuple

from snowstack.ddl.errors import compilation_error
from snowstack.ddl.parse.cursor import Cursor, Variables
from snowstack.ddl.parse.options import read_property
from snowstack.ddl.render import value_sql
from snowstack.model.errors import BadValueError, UnsupportedError
from snowstack.model.file_formats import Format
from snowstack.model.frozen import frozen
from snowstack.model.marks import Doc
from snowstack.model.names import Identifier, ObjectName
from snowstack.model.records import record_of
from snowstack.model.stage_path import OF_TABLE, OF_USER, StagePath

MAX_FILES = 1000  # In FILES.

_AFTER_THE_FILES = ("WHERE", "JOIN", "GROUP", "ORDER", "LIMIT", "QUALIFY", "UNION", "LATERAL", ",")
_NOT_IN_PIPES = ("files", "force", "purge", "return_failed_only", "validation_mode")
_OF_TABLE = re.compile(r'(@(?:(?:[^/".%]*|(?:"[^"]*")+)\.)*)%(.*)', re.DOTALL)


@frozen
class LoadOptions:
    files: Annotated[tuple[str, ...], Doc("Names that complete the location.")] = ()
    pattern: Annotated[str, Doc("A regular expression for whole paths.")] = ""
    file_format: Annotated[Format | None, Doc("The stage's if not set.")] = None
    on_error: Annotated[str, Doc("ABORT_STATEMENT, CONTINUE or SKIP_FILE[_n[%]].")] = ""
    force: Annotated[bool, Doc("Loads files again.")] = False
    purge: Annotated[bool, Doc("Removes each file that was loaded.")] = False
    return_failed_only: Annotated[bool, Doc("Lists only the files with errors.")] = False
    validation_mode: Annotated[str, Doc("RETURN_[ALL_]ERRORS or RETURN_n_ROWS.")] = ""
    truncatecolumns: Annotated[bool, Doc("Cuts text that is too long.")] = False
    enforce_length: Annotated[bool, Doc("The opposite of `truncatecolumns`.")] = True
    match_by_column_name: Annotated[
        Literal["NONE", "CASE_SENSITIVE", "CASE_INSENSITIVE"], Doc("Not by position.")
    ] = "NONE"


@frozen
class UnloadOptions:
    file_format: Annotated[Format | None, Doc("The stage's if not set.")] = None
    header: Annotated[bool, Doc("Keeps the columns' names.")] = False
    overwrite: Annotated[bool, Doc("Replaces files of the same name.")] = False
    single: Annotated[bool, Doc("Writes one file, named by the location.")] = False
    max_file_size: Annotated[int, Doc("In bytes.")] = 16 * 2**20
    include_query_id: Annotated[bool, Doc("Makes the files' names unique.")] = False
    detailed_output: Annotated[bool, Doc("Lists each file.")] = False


class Load(NamedTuple):
    table: ObjectName
    columns: tuple[Identifier, ...]
    select: str  # `SELECT ...` without its FROM clause, if the rows are transformed.
    location: StagePath
    options: LoadOptions
    other_options: tuple[str, ...]  # The names of those that `options` has no field for.
    included: dict[str, str]  # INCLUDE_METADATA: the METADATA$ column for each column.

    def refused_in_pipes(self) -> list[str]:
        refused = [name.upper() for name in _NOT_IN_PIPES if getattr(self.options, name)]
        refused += (option for option in self.other_options if option == "SIZE_LIMIT")
        refused += ["stage of a user or a table"] * bool(self.location.sign)
        aborts = self.options.on_error.upper() == "ABORT_STATEMENT"
        return refused + ["ON_ERROR = ABORT_STATEMENT"] * aborts


class Unload(NamedTuple):
    location: StagePath
    query: str
    partition_by: str
    options: UnloadOptions
    other_options: tuple[str, ...]


def parse_copy(text: str, scope: ObjectName, variable: Variables | None = None) -> Load | Unload:
    """Raises SqlError. Short names are completed from `scope`."""
    cursor = Cursor(text, scope, variable)
    if cursor.accept("COPY FILES"):
        raise UnsupportedError("COPY FILES")
    cursor.expect("COPY INTO")
    return _read_unload(cursor) if _at_location(cursor) else _read_load(cursor)


def parse_format(text: str, scope: ObjectName) -> Format:
    """What follows `FILE_FORMAT =`: a name, or options in brackets."""
    cursor = Cursor(f"FILE_FORMAT = {text}", scope)
    chosen: Format = read_property(cursor, record_of(LoadOptions), scope)["file_format"]
    cursor.expect_end()
    for clause in cursor.unmodelled:
        raise BadValueError(f"snowstack knows no format option {clause.name}", "use a named format")
    return chosen


def format_sql(chosen: Format) -> str:
    """Its name or its options, in brackets."""
    return value_sql(chosen if chosen.stated() else Format(type="CSV"), record_of(Format))


def read_location(cursor: Cursor) -> StagePath:
    if not _at_location(cursor):
        raise cursor.unexpected("a stage, such as @LANDING")
    token = cursor.take()
    try:
        path = stage_path(token.value, ())
    except BadValueError as error:
        raise compilation_error(str(error), offset=token.start) from None
    return replace(path, stage=path.stage and cursor.qualified(path.stage, 3, token.start))


def stage_path(text: str, scope: tuple[str, ...]) -> StagePath:
    """Like `StagePath.parse`, but it knows the stages of users and tables too."""
    if "://" in text.partition("@")[0]:
        raise UnsupportedError("a URL in place of a named stage")
    if text.partition("/")[0] == f"@{OF_USER}":
        return StagePath(ObjectName(), text.partition("/")[2], OF_USER)
    if match := _OF_TABLE.fullmatch(text):
        return replace(StagePath.parse(match[1] + match[2], scope), sign=OF_TABLE)
    return StagePath.parse(text, scope)


def _at_location(cursor: Cursor) -> bool:
    return cursor.token.kind in ("location", "string")


def _read_load(cursor: Cursor) -> Load:
    table = cursor.name(3)
    columns = cursor.bracketed(cursor.identifier) if cursor.at("(") else ()
    select, values = "", dict[str, Any]()
    if not cursor.accept("FROM"):
        location = StagePath(table, sign=OF_TABLE)
    elif cursor.accept("("):
        select = _read_select_list(cursor)
        location = read_location(cursor)
        _close_select(cursor, values)
    else:
        location = read_location(cursor)
    included: dict[str, str] = {}
    while not cursor.done:
        if cursor.accept("INCLUDE_METADATA ="):
            included.update(cursor.bracketed(lambda: _read_included(cursor)))
        else:
            values |= read_property(cursor, record_of(LoadOptions), table)
    others = tuple(clause.name for clause in cursor.unmodelled)
    return Load(table, columns, select, location, LoadOptions(**values), others, included)


def _read_included(cursor: Cursor) -> tuple[Identifier, str]:
    column = cursor.identifier()
    cursor.expect("=")
    return column, cursor.identifier()


def _read_select_list(cursor: Cursor) -> str:
    start = cursor.token.start
    cursor.expect("SELECT")
    cursor.separated(lambda: cursor.expression(stops=("FROM",)))
    select = cursor.since(start)
    cursor.expect("FROM")
    return select


def _close_select(cursor: Cursor, values: dict[str, Any]) -> None:
    if cursor.at("("):
        values |= _read_arguments(cursor)
    cursor.accept("AS")
    if cursor.token.is_identifier and cursor.word() not in _AFTER_THE_FILES:
        cursor.identifier()  # An alias adds nothing, since there is one source.
    if cursor.word() in _AFTER_THE_FILES:
        cause = "COPY statement only supports simple SELECT from stage statements for import."
        raise compilation_error(cause, 2098, "0A000", cursor.token.start)
    cursor.expect(")")


def _read_arguments(cursor: Cursor) -> dict[str, Any]:
    """(FILE_FORMAT => name, PATTERN => '...'), as a query writes them after its stage."""

    def read_one() -> tuple[str, Any]:
        if cursor.expect("PATTERN =>", "FILE_FORMAT =>") == "PATTERN =>":
            return "pattern", cursor.string()
        start, written = cursor.token.start, cursor.name_or_string()
        return "file_format", Format(format_name=cursor.qualified(written, 3, start))

    return dict(cursor.bracketed(read_one))


def _read_unload(cursor: Cursor) -> Unload:
    location = read_location(cursor)
    cursor.expect("FROM")
    query = cursor.brackets()[1:-1] if cursor.at("(") else f"SELECT * FROM {cursor.name(3).quoted}"
    partition_by, values = "", dict[str, Any]()
    stops = {field.name.upper() for field in fields(UnloadOptions)}
    while not cursor.done:
        if cursor.accept("PARTITION BY"):
            partition_by = cursor.expression(stops)
        elif cursor.word(1) != "=" and cursor.accept("HEADER"):
            values["header"] = True
        else:
            values |= read_property(cursor, record_of(UnloadOptions), location.stage)
    others = tuple(clause.name for clause in cursor.unmodelled)
    return Unload(location, query, partition_by, UnloadOptions(**values), others)
