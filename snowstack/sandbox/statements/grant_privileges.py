"""GRANT and REVOKE of privileges: on the account, on one object, on all and on future ones."""

from snowstack.ddl.commands import Bulk, GrantPrivileges
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.kinds.role import OWNERSHIP
from snowstack.sandbox.access.acl import ITSELF, ON_ACCOUNT, Acl, Grant
from snowstack.sandbox.access.privileges import privileges_on
from snowstack.sandbox.access.rights import Rights, has_managed_access, insufficient
from snowstack.sandbox.access.securables import find_securable, not_granted
from snowstack.sandbox.entry import NO_SESSION, AnyEntry
from snowstack.sandbox.kind import kind_of
from snowstack.sandbox.objects import is_information_schema
from snowstack.sandbox.registry import command
from snowstack.sandbox.result import Result, status
from snowstack.sandbox.session import Session


@command(GrantPrivileges)
def grant_privileges(session: Session, order: GrantPrivileges) -> Result:
    if order.grantee.type != "ROLE":
        raise UnsupportedError(f"granting privileges to a {order.grantee.type.lower()}")
    role, on = find_securable(session, order.grantee), order.on
    if isinstance(on, Bulk) and on.which == "FUTURE":
        _on_future_objects(session, order, on)
    elif isinstance(on, Bulk):
        entries = _all_objects(session, on)
        privileges_on(on.type, order.privileges)
        for entry in entries:
            _on_object(session, order, entry)
        return status(f"Statement executed successfully. {len(entries)} objects affected.")
    elif on.type == ON_ACCOUNT:
        _on_account(session, order, role)
    else:
        entry = find_securable(session, on)
        _on_object(session, order, entry)
        if not order.revoke:
            kind_of(entry).require_grantable(entry, order.privileges)
    return status()


def _all_objects(session: Session, bulk: Bulk) -> list[AnyEntry]:
    return [
        entry
        for entry in session.catalog.inside(find_securable(session, bulk.within).name)
        if entry.spec.granted_as() == bulk.type
        and entry.session == NO_SESSION
        and session.rights.lists(entry)
        and not is_information_schema(entry)
    ]


def _on_account(session: Session, order: GrantPrivileges, role: AnyEntry) -> None:
    rights, privileges = session.rights, privileges_on(ON_ACCOUNT, order.privileges)
    if not (rights.manages_grants or all(rights.has_on_account(p, True) for p in privileges)):
        raise not_granted()
    grants = [Grant(privilege, on=ON_ACCOUNT, grantor=session.role) for privilege in privileges]
    _apply(session, order, role, grants)


def _on_future_objects(session: Session, order: GrantPrivileges, bulk: Bulk) -> None:
    container = find_securable(session, bulk.within)
    rights, grantee = session.rights, order.grantee.name.last
    if not (rights.manages_grants or (has_managed_access(container) and rights.owns(container))):
        raise insufficient(container.kind.kind(), container.name.last)
    owners = {
        grant.grantee for grant in container.acl.on(bulk.type) if grant.privilege == OWNERSHIP
    }
    if OWNERSHIP in order.privileges and not order.revoke and owners - {grantee}:
        cause = f"A future grant with privilege OWNERSHIP on object type {bulk.type} already exists"
        raise SqlError(f"SQL execution error: {cause} in {container.name}.", 3504, "42601")
    privileges = privileges_on(bulk.type, order.privileges)
    _apply(
        session, order, container, [Grant(p, grantee, bulk.type, session.role) for p in privileges]
    )


def _on_object(session: Session, order: GrantPrivileges, entry: AnyEntry) -> None:
    rights, grantee = session.rights, order.grantee.name.last
    privileges = privileges_on(entry.kind.granted_as(), order.privileges)
    passed_on = not rights.controls_grants(entry)
    if passed_on and not (privileges and all(_may_pass_on(rights, entry, p) for p in privileges)):
        raise not_granted()
    if OWNERSHIP in privileges:
        session.catalog.put(entry.but(acl=_transferred(rights, order, entry)))
    else:
        grantor = session.role if passed_on else entry.acl.owner or session.role
        _apply(session, order, entry, [Grant(p, grantee, ITSELF, grantor) for p in privileges])


def _transferred(rights: Rights, order: GrantPrivileges, entry: AnyEntry) -> Acl:
    owner, current = order.grantee.name.last, entry.acl.on(ITSELF)
    if order.revoke:
        raise SqlError("SQL execution error: OWNERSHIP can only be transferred.", 3036, "23001")
    if not entry.acl.owner or not (rights.manages_grants or owner in rights.roles):
        raise not_granted()
    if current and not order.current_grants:
        raise SqlError(
            f"SQL execution error: Dependent grant of privilege '{current[0].privilege}' on "
            f"securable '{entry.name}' to role '{current[0].grantee}' exists. Revoke it first, "
            "or add COPY CURRENT GRANTS or REVOKE CURRENT GRANTS.",
            3036,
            "23001",
        )
    kept = [grant._replace(grantor=owner) for grant in current if order.current_grants == "COPY"]
    return Acl(owner, (*entry.acl.without(current.__contains__).grants, *kept))


def _apply(session: Session, order: GrantPrivileges, entry: AnyEntry, grants: list[Grant]) -> None:
    acl = entry.acl
    for grant in grants:
        if not order.revoke:
            acl = acl.adding(grant._replace(grantable=order.grant_option))
        elif held := acl.held(grant):
            acl = _without_dependents(acl.revoking(held), held, order.cascade)
            if order.grant_option:
                acl = acl.adding(held._replace(grantable=False))
    session.catalog.put(entry.but(acl=acl))


def _without_dependents(acl: Acl, revoked: Grant, cascade: bool) -> Acl:
    """What a grantee has passed on goes with its own grant, if CASCADE allows."""
    for grant in acl.on(ITSELF) if revoked.grantable and revoked.grantee != acl.owner else ():
        if (grant.privilege, grant.grantor) == (revoked.privilege, revoked.grantee):
            if not cascade:
                cause = f"{grant.grantor} has granted {grant.privilege} to {grant.grantee}"
                raise SqlError(f"SQL execution error: {cause}. Use CASCADE.", 3037, "23001")
            acl = _without_dependents(acl.revoking(grant), grant, cascade)
    return acl


def _may_pass_on(rights: Rights, entry: AnyEntry, privilege: str) -> bool:
    return not rights.managed_schema(entry) and any(
        grant.grantable and grant.privilege == privilege and grant.grantee in rights.roles
        for grant in entry.acl.on(ITSELF)
    )
