"""Statements and functions that change or read the session."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from snowstack.ddl.commands import AlterSession, Show, Use
from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.kinds import all_kinds
from snowstack.model.kinds.database import DatabaseSpec
from snowstack.model.kinds.schema import SchemaSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import Key
from snowstack.sandbox import parameters
from snowstack.sandbox.access.system import PUBLIC
from snowstack.sandbox.kinds.warehouse import warehouse_key
from snowstack.sandbox.registry import (
    context_function,
    plain_command,
    show,
    table_function,
)
from snowstack.sandbox.result import Result, listing, status
from snowstack.sandbox.session import RESULTS_KEPT, Session
from snowstack.sandbox.statements.show import matching, no_such_object

_ACCOUNT = {
    "CURRENT_ACCOUNT": "SANDBOX",
    "CURRENT_ACCOUNT_NAME": "SANDBOX",
    "CURRENT_ORGANIZATION_NAME": "SNOWSTACK",
    "CURRENT_REGION": "LOCAL",
    "CURRENT_ROLE_TYPE": "ROLE",
}


@plain_command(Use)
def use(session: Session, parsed: Use) -> Result:
    name = parsed.name
    if parsed.what == "SECONDARY ROLES":
        if name not in (("ALL",), ("NONE",)):
            raise UnsupportedError("a list of secondary roles")
        session.secondary_roles = name == ("ALL",)
    elif parsed.what == "ROLE":
        if not session.rights.may_use_role(name.last):
            raise no_such_object()
        session.role = name.last
    elif not _sees(session, Key(all_kinds()[parsed.what].namespace, name)):
        raise no_such_object()
    elif parsed.what == "WAREHOUSE":
        session.warehouse = name.last
    else:
        schema = name if len(name) == 2 else name.child(PUBLIC)
        has_schema = _sees(session, Key(SchemaSpec.namespace, schema))
        session.database, session.schema = name[0], schema.last if has_schema else None
    return status()


def _sees(session: Session, key: Key) -> bool:
    entry = session.catalog.get(key)
    return entry is not None and session.rights.sees(entry)


@plain_command(AlterSession)
def alter_session(session: Session, parsed: AlterSession) -> Result:
    for name, value in parsed.parameters.items():
        if value is None:
            parameters.require_known(name)
        else:
            parameters.checked(name, value)  # All of them, before any takes effect.
    for name, value in parsed.parameters.items():
        session.set_parameter(name, value)
    return status()


@show("VARIABLES")
def show_variables(session: Session, parsed: Show) -> Result:
    rows = [
        {"name": name, "value": None if value is None else str(value), "type": str(data_type)}
        for name, (value, data_type) in sorted(session.variables.items())
    ]
    return listing("name value type", matching(parsed, rows, lambda row: str(row["name"])))


for _function, _value in _ACCOUNT.items():
    context_function(_function)(lambda session, *, value=_value: value)

context_function("CURRENT_ROLE")(lambda session: session.role)
context_function("CURRENT_USER")(lambda session: session.user)
context_function("CURRENT_SESSION")(lambda session: str(session.id))
context_function("IS_ROLE_IN_SESSION")(lambda session, role: role in session.rights.roles)


@context_function("CURRENT_VERSION")
def current_version(session: Session) -> str:
    """snowstack's own. Tools ask for it to try a connection."""
    return version("snowstack")


@context_function("CURRENT_TRANSACTION")
def current_transaction(session: Session) -> str | None:
    return str(session.id) if session.in_transaction else None


@context_function("CURRENT_DATABASE")
def current_database(session: Session) -> str | None:
    key = Key(DatabaseSpec.namespace, ObjectName(session.scope[:1]))
    return session.database if _sees(session, key) else None


@context_function("CURRENT_SCHEMA")
def current_schema(session: Session) -> str | None:
    return session.schema if _sees(session, Key(SchemaSpec.namespace, session.scope)) else None


@context_function("CURRENT_WAREHOUSE")
def current_warehouse(session: Session) -> str | None:
    return session.warehouse if _sees(session, warehouse_key(session.warehouse or "")) else None


@context_function("LAST_QUERY_ID")
def last_query_id(session: Session, position: Any = -1) -> str | None:
    if not isinstance(position, int) or not -RESULTS_KEPT <= position < 0:
        raise UnsupportedError(f"LAST_QUERY_ID beyond the last {RESULTS_KEPT} statements")
    return session.results[position].query_id if -position <= len(session.results) else None


@table_function("RESULT_SCAN")
def result_scan(session: Session, args: Sequence[Any], named: Mapping[str, Any]) -> Result:
    if len(args) > 1 or named:
        raise compilation_error("RESULT_SCAN takes one query id", 939, "22023")
    wanted = args[0] if args else -1
    query_id = last_query_id(session, wanted) if isinstance(wanted, int) else wanted
    for result in session.results:
        if result.query_id == query_id:
            return result
    raise SqlError(f"Statement {query_id} not found", 709, "02000")
