"""SHOW COLUMNS, SHOW ... KEYS and SHOW PARAMETERS."""

import json
from typing import Any

from snowstack.ddl.commands import Show
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds import all_kinds
from snowstack.model.kinds.table import TableSpec
from snowstack.model.names import ObjectName
from snowstack.model.types import INTERNAL_NAMES, parse_type
from snowstack.sandbox import parameters
from snowstack.sandbox.entry import AnyEntry
from snowstack.sandbox.kind import kind_of
from snowstack.sandbox.objects import DEFAULT_RETENTION_DAYS, with_containers
from snowstack.sandbox.registry import show
from snowstack.sandbox.result import Result, listing
from snowstack.sandbox.session import Session
from snowstack.sandbox.statements.show import chosen, matching, tabular_kinds
from snowstack.sandbox.tables.keys import key_rows

_PLACE = "database_name schema_name table_name column_name"
_KEY_COLUMNS = f"created_on:time {_PLACE} key_sequence:int constraint_name"
_FOREIGN_KEY_COLUMNS = " ".join(
    (
        "created_on:time",
        *(f"{side}_{label}" for side in ("pk", "fk") for label in _PLACE.split()),
        "key_sequence:int update_rule delete_rule fk_name",
    )
)
_KEYS = {
    "PRIMARY KEYS": ("PRIMARY KEY", _KEY_COLUMNS),
    "UNIQUE KEYS": ("UNIQUE", _KEY_COLUMNS),
    "IMPORTED KEYS": ("FOREIGN KEY", _FOREIGN_KEY_COLUMNS),
}
_OBJECT_PARAMETERS = {
    "DATA_RETENTION_TIME_IN_DAYS": str(DEFAULT_RETENTION_DAYS),
    "LOG_LEVEL": "OFF",
    "MAX_CONCURRENCY_LEVEL": "8",
    "MAX_DATA_EXTENSION_TIME_IN_DAYS": "14",
    "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS": "0",
    "STATEMENT_TIMEOUT_IN_SECONDS": "172800",
    "SUSPEND_TASK_AFTER_NUM_FAILURES": "10",
    "TRACE_LEVEL": "OFF",
}


@show(*_KEYS)
def show_keys(session: Session, parsed: Show) -> Result:
    key_type, layout = _KEYS[parsed.what]
    tables = chosen(session, parsed, [TableSpec])
    rows = (row for table in tables for row in key_rows(session.catalog, table))
    return listing(layout, (row for row in rows if row["type"] == key_type))


@show("COLUMNS")
def show_columns(session: Session, parsed: Show) -> Result:
    place_only = Show(what=parsed.what, within=parsed.within)  # LIKE is for the columns.
    rows = [
        _column_row(entry, column)
        for entry in chosen(session, place_only, tabular_kinds())
        for column in kind_of(entry).columns(entry)
    ]
    return listing(
        "table_name schema_name column_name data_type null? default kind expression comment"
        " database_name autoincrement",
        matching(parsed, rows, lambda row: row["column_name"]),
    )


def _column_row(entry: AnyEntry, column: dict[str, Any]) -> dict[str, Any]:
    data_type, nullable = parse_type(column["type"]), column["null?"] == "Y"
    details: dict[str, Any] = {"type": INTERNAL_NAMES.get(data_type.base, data_type.base)}
    if data_type.scale is not None:
        details |= {"precision": data_type.size, "scale": data_type.scale}
    elif data_type.base.startswith("TIME"):
        details |= {"precision": 0, "scale": data_type.size}
    elif data_type.size is not None:
        details["length"] = data_type.size
    default = column.get("default") or ""
    is_identity = default.startswith("IDENTITY ")
    return {
        **dict(zip(_PLACE.split(), (*entry.name, column["name"]), strict=True)),
        "data_type": json.dumps({**details, "nullable": nullable}, separators=(",", ":")),
        "null?": "true" if nullable else "NOT_NULL",
        "default": "" if is_identity else default,
        "autoincrement": default if is_identity else "",
        "kind": "COLUMN",
        "expression": "",
        "comment": column.get("comment") or "",
    }


@show("PARAMETERS")
def show_parameters(session: Session, parsed: Show) -> Result:
    place = parsed.within.type if parsed.within else "SESSION"
    if place in ("SESSION", "ACCOUNT"):
        account = parameters.account_parameters(session.catalog)
        values, rows = session.parameters if place == "SESSION" else account, []
        for key, default in sorted(parameters.DEFAULTS.items()):
            levels = {account[key]: "ACCOUNT", default: ""}
            rows.append(_parameter(key, default, values[key], levels.get(values[key], "SESSION")))
    elif parsed.within and place in all_kinds():
        kind = all_kinds()[place]
        name = parsed.within.name or ObjectName(session.scope[: kind.parts])
        rows = _object_parameters(session, session.find(kind, name))
    else:
        raise UnsupportedError(f"SHOW PARAMETERS IN {place}")
    return listing(
        "key value default level description type", matching(parsed, rows, lambda row: row["key"])
    )


def _object_parameters(session: Session, entry: AnyEntry) -> list[dict[str, str]]:
    """`level` names the kind of the innermost object that sets the parameter."""
    rows = []
    own = {key: parameters.DEFAULTS[key] for key, _ in parameters.session_parameters(entry)}
    for key, default in sorted((_OBJECT_PARAMETERS | own).items()):
        if hasattr(entry.spec, key.lower()) or key in kind_of(entry).recorded:
            settings = (
                (str(value), each.kind.keyword)
                for each in with_containers(session.catalog, entry)
                for recorded in [each.state.get("parameters", {}).get(key)]
                if (value := getattr(each.spec, key.lower(), recorded)) is not None
            )
            rows.append(_parameter(key, default, *next(settings, (default, ""))))
    return rows


def _parameter(key: str, default: str, value: str, level: str) -> dict[str, str]:
    data_type = "NUMBER" if default.isdigit() else "BOOLEAN" if default in ("true", "false") else ""
    row = {"key": key, "value": value, "default": default, "level": level}
    return {**row, "description": "", "type": data_type or "STRING"}
