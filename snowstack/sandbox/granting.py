"""Gives roles the grants that a project declares, and takes back those that it no longer does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from snowstack.analysis.grants import object_key, signature_of
from snowstack.ddl.closing import grant_statement, project_grants, revoke_statement
from snowstack.model.kinds.role import OWNERSHIP, Grant, RoleSpec, role_key
from snowstack.model.names import ObjectName
from snowstack.model.records import record_of
from snowstack.model.spec import Spec
from snowstack.sandbox.access import ACCOUNTADMIN
from snowstack.sandbox.session import Session

_GRANT = record_of(Grant)


def apply_grants(session: Session, specs: Sequence[Spec]) -> Iterator[tuple[str, Spec, str]]:
    """Every grant is made every time, which restores those that a rebuild lost."""
    catalog = session.catalog
    wanted = {spec.key: spec.grants for spec in specs if isinstance(spec, RoleSpec)}
    for role in catalog.of(RoleSpec):
        held = {_GRANT.decode(grant, ObjectName()) for grant in role.state.get("granted", ())}
        grants = set(wanted.get(role.key, ()))
        if held == grants:
            continue
        for grant in held - grants:
            _take_back(session, grant)
        dumped = [_GRANT.encode(grant, ObjectName()) for grant in wanted.get(role.key, ())]
        catalog.put(catalog.by_id(role.id).with_state(granted=dumped))
        yield "grant", role.spec, f"{len(grants - held)} added, {len(held - grants)} revoked"
    for grant in project_grants(specs):
        if catalog.get(object_key(grant)):  # Or else `sandbox up` has left it out, and said so.
            session.execute(grant_statement(grant))


def _take_back(session: Session, grant: Grant) -> None:
    keys = (object_key(grant), role_key(grant.grantee))
    entry, grantee = map(session.catalog.get, keys)
    held = entry and (entry.spec.granted_as(), signature_of(entry.spec))
    if not (held and grantee) or (grant.reach == "ONE" and held != (grant.type, grant.signature)):
        return  # It went with its object.
    if OWNERSHIP in grant.privileges:
        session.execute(grant_statement(replace(grant, grantee=ACCOUNTADMIN)))
    else:
        session.execute(revoke_statement(grant))
