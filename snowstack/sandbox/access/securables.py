"""Finds the objects that a GRANT, REVOKE or SHOW GRANTS names."""

from typing import TYPE_CHECKING

from snowstack.ddl.commands import Target
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.kinds import all_kinds
from snowstack.model.kinds.other_tables import HybridTableSpec
from snowstack.model.kinds.view import ViewSpec
from snowstack.model.spec import Key
from snowstack.sandbox.entry import AnyEntry
from snowstack.sandbox.errors import not_found

if TYPE_CHECKING:
    from snowstack.sandbox.session import Session

_GRANTED_AS_TABLES = (ViewSpec, HybridTableSpec)


def find_securable(session: "Session", target: Target) -> AnyEntry:
    """Whoever manages grants may name any object here, even one that it cannot use."""
    granted_so = (kind for kind in all_kinds().values() if kind.granted_as() == target.type)
    kind = all_kinds().get(target.type) or next(granted_so, None)
    if kind is None:
        raise UnsupportedError(f"grants on or to the object type {target.type}")
    entry = session.catalog.get(Key(kind.namespace, target.name), session.id)
    if entry is None or not entry.spec.has_signature(target.signature):
        if target.name.parent and not session.rights.manages_grants:
            session.find_container(target.name.parent)
        raise not_found(kind.kind(), target.name)
    fits = entry.kind is kind or (target.type == "TABLE" and entry.kind in _GRANTED_AS_TABLES)
    # A role's owner may grant it to any user.
    if fits and (target.type == "USER" or session.rights.lists(entry)):
        return entry
    return session.find(kind, target.name)


def not_granted() -> SqlError:
    return SqlError("Grant not executed: Insufficient privileges.", 3102, "42501")
