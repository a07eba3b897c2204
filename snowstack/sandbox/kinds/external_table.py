"""An external table's state has the paths of its `files`, as its last refresh found them.

Its `versions` tell a file from a later one of the same path.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from snowstack.ddl.actions import Action, Edit, SetFields, Verb
from snowstack.ddl.commands import Create
from snowstack.ddl.errors import compilation_error, duplicate_column, invalid_identifier
from snowstack.ddl.inference import inferred_column, with_inferred_columns
from snowstack.ddl.parse.cursor import Cursor
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.kinds.external_table import ExternalColumn, ExternalTableSpec, read_as
from snowstack.model.kinds.stage import StageSpec
from snowstack.model.kinds.table import TableSpec
from snowstack.model.spec import Spec
from snowstack.sandbox import relations
from snowstack.sandbox.entry import Entry
from snowstack.sandbox.kind import Kind
from snowstack.sandbox.resolver import Resolver
from snowstack.sandbox.result import Result, listing
from snowstack.sandbox.sandbox import Sandbox
from snowstack.sandbox.session import Session
from snowstack.sandbox.staging import delta
from snowstack.sandbox.staging.arrivals import LISTENERS
from snowstack.sandbox.staging.expressions import evaluate
from snowstack.sandbox.staging.folders import Folder, NoFolderError, folder_name, matching
from snowstack.sandbox.staging.formats import declared_options, options_of
from snowstack.sandbox.staging.places import Place
from snowstack.sandbox.staging.reading import METADATA_COLUMNS, scans, table_of_files
from snowstack.sandbox.staging.scan import VALUE, Scan
from snowstack.sandbox.translate import StoredColumn, StoredTable
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.translation import in_session
from snowstack.sandbox.translate.values import VARIANT, Value
from snowstack.sql.parse import parse_expression

External = Entry[ExternalTableSpec]

_PSEUDO_COLUMNS = METADATA_COLUMNS[:2]
_MEMBER = re.compile(r'VALUE:"(\w+)"')


class ExternalTables(Kind[ExternalTableSpec]):
    spec = ExternalTableSpec
    show_columns = (
        "created_on:time name database_name schema_name invalid:bool invalid_reason owner comment"
        " stage location file_format_name file_format_type cloud region notification_channel"
        " last_refreshed_on:time table_format last_refresh_details owner_role_type"
    )
    also_is = TableSpec
    if_unwanted = "`snowstack sources stage` creates it"

    def wanted(self, spec: ExternalTableSpec, held: Spec | None) -> Spec | None:
        """An inferred table belongs to `sources stage`, unless the project needs it sooner."""
        if not spec.infer_schema:
            return spec
        kept = replace(held, existing=True) if isinstance(held, ExternalTableSpec) else spec
        return kept if spec.existing else None

    def define(self, session: Session, command: Create) -> Spec:
        spec = super().define(session, command)
        assert isinstance(spec, ExternalTableSpec)
        if not spec.infer_schema:
            return spec
        options = declared_options(session, spec.file_format)
        return with_inferred_columns(spec, options, lambda sql: session.execute(sql).rows)

    def build(self, session: Session, entry: External, command: Create) -> External:
        spec, stage = entry.spec, session.find(StageSpec, entry.spec.location.stage)
        session.rights.require(stage, "USAGE")
        if not stage.spec.url:
            cause = (
                f"Cannot use internal stage {stage.name.last} as the location of an external table."
            )
            raise compilation_error(cause, 91093, "55000")
        declared_options(session, spec.file_format)
        for name, count in Counter(column.name for column in _columns(spec)).items():
            if count > 1:
                raise duplicate_column(name)
        for name in spec.unknown_partitions():
            raise invalid_identifier(name)
        with relations.placed_at(None):
            _values(Resolver(session), [c for c in spec.columns if not _is_plain(c)], Scan([]))
        entry = entry.with_state(files=[], refreshed_on=None)
        with suppress(NoFolderError):  # It can be made without one, but not read.
            return _refreshed(session, entry) if spec.refresh_on_create else entry
        return entry

    def alter(self, session: Session, entry: External, action: Action) -> Spec:
        if not isinstance(action, SetFields | Edit):
            raise UnsupportedError("changing the columns of an external table")
        return super().alter(session, entry, action)

    def verb(self, session: Session, entry: External, verb: Verb) -> Result:
        if verb.word != "REFRESH":
            return super().verb(session, entry, verb)
        session.rights.require(entry, "OWNERSHIP")
        below = Cursor(verb.rest).string() if verb.rest else ""
        new = _refreshed(session, entry, below)
        if new.state != entry.state:
            with session.sandbox.atomically():
                session.catalog.put(new)
        before, after = _versions(entry), _versions(new)
        statuses = dict.fromkeys(before.keys() - after, "UNREGISTERED") | {
            path: "REGISTERED_UPDATE" if path in before else "REGISTERED_NEW"
            for path, version in after.items()
            if before.get(path) != version
        }
        changes = ({"file": path, "status": statuses[path]} for path in sorted(statuses))
        return listing("file status description", changes)

    def relation(self, resolver: Resolver, entry: External) -> StoredTable:
        session, spec, found = resolver.session, entry.spec, []
        resolver.untracked = f"the external table {entry.name}"
        if resolver.runs:
            folder = _folder(session, entry)
            options = options_of(session, spec.file_format, session.rights.of_owner(entry))
            files = [folder.required(path) for path in entry.state["files"]]
            found = scans(session.sandbox.store, files, options)
        columns = [*_columns(spec), *_PSEUDO_COLUMNS]
        with relations.placed_at(None):
            values = partial(_values, resolver, spec.columns)
            return table_of_files(entry.name, columns, found, values)

    def columns(self, entry: External) -> list[dict[str, Any]]:
        value, *others = map(relations.column_row, _columns(entry.spec))
        pairs = zip(others, entry.spec.columns, strict=True)
        return [value, *(row | {"kind": "VIRTUAL", "expression": c.expression} for row, c in pairs)]

    def shown(self, session: Session, entry: External) -> dict[str, Any]:
        spec = entry.spec
        return {
            "kind": "TABLE",
            "is_external": "Y",
            "invalid": False,
            "stage": f"@{spec.location.stage}",
            "location": str(spec.location),
            "file_format_name": str(spec.file_format.format_name or ""),
            "file_format_type": spec.file_format.type,
            "cloud": "",
            "region": "",
            "last_refreshed_on": entry.state["refreshed_on"],
            "table_format": spec.table_format or "UNSPECIFIED",
        }


def _columns(spec: ExternalTableSpec) -> list[StoredColumn]:
    return [StoredColumn(VALUE, VARIANT), *(StoredColumn(c.name, c.type) for c in spec.columns)]


def _is_plain(column: ExternalColumn) -> bool:
    """Whether it only reads a member, as snowstack writes that, and so is sure to compile."""
    path = _MEMBER.search(column.expression)
    return path is not None and column.expression in (
        read_as(path[0], column.type),
        inferred_column(column.name, path[1], column.type, any_case=False).expression,
    )


def _values(resolver: Resolver, columns: Sequence[ExternalColumn], scan: Scan) -> list[Value]:
    def computed() -> list[Value]:
        trees = ((parse_expression(column.expression), column.type) for column in columns)
        return [scan.row(), *(cast(evaluate(scan, resolver, tree, to), to) for tree, to in trees)]

    pseudo = [scan.metadata(column.name, resolver) for column in _PSEUDO_COLUMNS]
    return in_session(resolver, computed) + pseudo


def _folder(session: Session, entry: External) -> Folder:
    rights = session.rights.of_owner(entry)
    stage = session.find(StageSpec, entry.spec.location.stage, rights)
    return Place(stage.spec, folder_name(stage)).folder(session.sandbox)


def _refreshed(session: Session, entry: External, below: str = "") -> External:
    spec, folder = entry.spec, _folder(session, entry)
    start = "/".join(filter(None, (spec.location.path.rstrip("/"), below))) if below else ""
    if spec.table_format:
        found, start = delta.current_files(folder, spec.location.path), ""
    else:
        found = matching(folder.files(start or spec.location.path), spec.pattern)
    versions = {path: v for path, v in _versions(entry).items() if not path.startswith(start)}
    versions |= {file.path: f"{file.size} {file.modified}" for file in found}
    now = session.catalog.now
    return entry.with_state(files=sorted(versions), versions=versions, refreshed_on=now)


def _versions(entry: External) -> dict[str, str]:
    """Sandboxes of snowstack 0.2 have none."""
    known = entry.state.get("versions", {})
    return {path: known.get(path, "") for path in entry.state["files"]}


def _notified(sandbox: Sandbox, entry: External) -> None:
    """What stops a refresh here is reported when someone reads or refreshes the table."""
    if entry.spec.auto_refresh:
        with closing(sandbox.session()) as session, suppress(SqlError):
            new = _refreshed(session, entry)
            if new.state["files"] != entry.state["files"]:
                with sandbox.atomically():
                    sandbox.catalog.put(new)


LISTENERS[ExternalTableSpec] = _notified
