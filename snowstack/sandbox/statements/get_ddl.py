"""GET_DDL."""

from dataclasses import replace
from typing import Any

from snowstack.ddl.closing import tag_statements
from snowstack.ddl.errors import compilation_error
from snowstack.ddl.render import create_statement
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds import all_kinds
from snowstack.model.names import ObjectName
from snowstack.model.spec import RELATION, Key, Spec
from snowstack.sandbox import objects
from snowstack.sandbox.entry import AnyEntry
from snowstack.sandbox.kind import kind_of
from snowstack.sandbox.parameters import session_parameters
from snowstack.sandbox.registry import context_function
from snowstack.sandbox.session import Session


@context_function("GET_DDL")
def get_ddl(session: Session, kind_name: Any, written: Any, qualified: Any = False) -> str:
    entry = _named(session, str(kind_name), str(written))
    inside = (e for e in objects.contents(session.catalog, entry) if not e.session)
    statements: list[str] = []
    tags: list[str] = []  # They come last, since a schema may have a tag that is inside it.
    for each in (entry, *sorted(inside, key=lambda e: (e.name[:2], e.id))):
        if session.rights.lists(each) and not objects.is_information_schema(each):
            if not kind_of(each).shows_sql(session, each):
                raise compilation_error(f"The definition of {each.name} is hidden from this role.")
            shown = each.name if qualified else ObjectName(each.name[-1:])
            spec, parameters = _commented(each), session_parameters(each)
            statements.append(
                create_statement(spec, "create or replace", name=shown, parameters=parameters)
            )
            tags += tag_statements(replace(each.spec, name=shown))
    return "\n\n".join(f"{statement};" for statement in (*statements, *tags))


def _named(session: Session, kind_name: str, written: str) -> AnyEntry:
    kind = all_kinds().get(kind_name.upper().replace("_", " "))
    if kind is None:
        raise UnsupportedError(f"GET_DDL for the type {kind_name!r}")
    without_arguments = written.rsplit("(", 1)[0] if written.endswith(")") else written
    name = ObjectName.parse(without_arguments).within(session.scope, kind.parts)
    is_relation = kind.namespace == RELATION
    return (is_relation and session.lookup(Key(RELATION, name))) or session.find(kind, name)


def _commented(entry: AnyEntry) -> Spec:
    """The spec, with the comments that its query's columns were given later."""
    if entry.state.get("comments"):
        columns = kind_of(entry).columns(entry)
        entry = entry.with_fields(
            column_names=tuple(column["name"] for column in columns),
            column_comments=tuple(column["comment"] or "" for column in columns),
        )
    spec: Spec = entry.spec
    return spec
