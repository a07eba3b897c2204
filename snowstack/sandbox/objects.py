"""The life of any object: made, changed, moved, dropped, brought back and purged."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from snowstack.ddl.commands import Copy, Create
from snowstack.ddl.errors import already_exists, invalid_value
from snowstack.model.kinds.database import DatabaseSpec
from snowstack.model.kinds.schema import SchemaSpec
from snowstack.model.names import INFORMATION_SCHEMA, ObjectName
from snowstack.model.spec import RELATION, Key, Spec
from snowstack.sandbox.access import Acl
from snowstack.sandbox.access.rights import insufficient
from snowstack.sandbox.catalog import DAY, Catalog
from snowstack.sandbox.cloning import clone_contents
from snowstack.sandbox.entry import NO_SESSION, AnyEntry, Dropped
from snowstack.sandbox.errors import not_found
from snowstack.sandbox.kind import KINDS, kind_for, kind_of
from snowstack.sandbox.links import relink_others, relinked
from snowstack.sandbox.stamps import after_ddl

if TYPE_CHECKING:
    from snowstack.sandbox.sandbox import Sandbox
    from snowstack.sandbox.session import Session

DEFAULT_RETENTION_DAYS = 1
MAX_TRANSIENT_RETENTION_DAYS = 1


def creation_of(spec: Spec, **options: Any) -> Create:
    """The command that makes exactly this spec."""
    fields = {name: value for name, value in vars(spec).items() if name != "name"}
    return Create(kind=type(spec), name=spec.name, fields=fields, **options)


def create(
    session: "Session", command: Create, replaced: AnyEntry | None = None, **details: Any
) -> AnyEntry:
    kind = kind_for(command.kind)
    if command.name.parent:
        require_editable(session.find_container(command.name.parent))
    spec = kind.define(session, command)
    if command.temporary:
        details["session"] = session.id
    entry = session.catalog.new_entry(spec, _first_acl(session, command, spec, replaced), **details)
    _check_retention(session.catalog, entry, command.fields.get("data_retention_time_in_days"))
    entry = after_ddl(session, kind.build(session, entry, command))
    if replaced:
        drop(session, replaced)
    kind.created(session, session.catalog.put(entry))
    if isinstance(command.source, Copy) and is_container(entry):
        clone_contents(session, command.source.of, entry.name)
    return session.catalog.by_id(entry.id)


def _first_acl(session: "Session", command: Create, spec: Spec, replaced: AnyEntry | None) -> Acl:
    if command.temporary:
        return Acl(session.role)
    acl = session.rights.admit(spec, replaced, command.copy_grants)
    if command.copy_grants and not replaced and isinstance(command.source, Copy):
        original = session.catalog.get(Key(spec.namespace, command.source.of))
        return Acl(session.role, original.acl.grants) if original else acl
    return acl


def change(session: "Session", entry: AnyEntry, spec: Spec) -> AnyEntry:
    """Give an object a new spec under the same name."""
    session.sandbox.require_unlocked(entry)
    new = entry.but(spec=spec)
    if _own_retention(new) != _own_retention(entry):
        _check_retention(session.catalog, new, _own_retention(new))
    return session.catalog.put(after_ddl(session, kind_of(entry).change(session, entry, new)))


def move(session: "Session", moves: Sequence[tuple[AnyEntry, ObjectName]]) -> None:
    """Rename objects at one stroke, with all that is inside them."""
    catalog = session.catalog
    renamed = [
        (each, ObjectName((*name, *each.name[len(name) :])))
        for top, name in moves
        for each in (after_ddl(session, top), *contents(catalog, top), *_dropped_from(catalog, top))
    ]
    # Only objects in schemas are followed, and no other can refer to a temporary one.
    names = {e.key: name for e, name in renamed if len(name) == 3 and e.session == NO_SESSION}
    relink_others(session, [entry for entry, _ in moves], names)
    by_name = {key.name: name for key, name in names.items() if key.namespace == RELATION}
    for entry, name in renamed:
        # What is renamed by hand leaves the project.
        managed = entry.managed and session.deploys
        new = entry.but(spec=relinked(entry.spec, name, names), managed=managed)
        catalog.put(new if name.parent == entry.name.parent else kind_of(new).moved(new, by_name))


def _dropped_from(catalog: Catalog, entry: AnyEntry) -> list[AnyEntry]:
    """What was dropped inside it, and not together with a former holder of its name."""
    depth = len(entry.name)
    dropped = catalog.dropped() if is_container(entry) else []
    return [e for e, drop in dropped if e.name[:depth] == entry.name and drop.depth > depth]


def rename(session: "Session", entry: AnyEntry, name: ObjectName) -> None:
    kind_of(entry).renaming(session, entry, name)
    if name.parent:
        require_editable(session.find_container(name.parent))
    if name.parent != entry.name.parent and entry.session == NO_SESSION:
        session.rights.admit(replace(entry.spec, name=name))
    taken = session.catalog.get(entry.key._replace(name=name), entry.session)
    if taken and taken.session == entry.session:
        raise already_exists(name)
    move(session, [(entry, name)])


def drop(session: "Session", entry: AnyEntry) -> None:
    require_editable(entry)
    kind_of(entry).dropping(session, entry)
    catalog = session.catalog
    days = retention_days(catalog, entry) if kind_of(entry).can_be_undropped else 0
    dropped = Dropped(catalog.new_id(), len(entry.name), catalog.now, catalog.now + days * DAY)
    gone = [entry, *contents(catalog, entry)]
    for each in gone:
        session.sandbox.require_unlocked(each)
        if days and each.session == NO_SESSION:
            catalog.put(each.but(dropped=dropped))
        else:
            purge(session.sandbox, each)
    names = {e.name for e in gone if e.key.namespace == RELATION and e.session == NO_SESSION}
    for kind in KINDS.values() if names else ():
        kind.forget(session, names)


def undrop(session: "Session", kind: type[Spec], name: ObjectName) -> None:
    """Bring back the latest object of this name, with all that its DROP took."""
    catalog = session.catalog
    drops = [
        dropped
        for entry, dropped in catalog.dropped()
        if (entry.kind, entry.name, dropped.depth) == (kind, name, len(name))
        and session.rights.owns(entry)
    ]
    key = Key(kind.namespace, name)
    if session.lookup(key) or catalog.get(key):
        raise already_exists(name)
    if not drops:
        raise not_found(kind.kind(), name)
    for entry, dropped in catalog.dropped():
        if dropped == max(drops):
            if entry.name == name:
                session.rights.admit(entry.spec)
            catalog.put(after_ddl(session, entry.but(dropped=None)))


def purge(sandbox: "Sandbox", entry: AnyEntry) -> None:
    kind_of(entry).purge(sandbox, entry)
    sandbox.catalog.remove(entry)


def purge_expired(sandbox: "Sandbox") -> None:
    for entry, dropped in sandbox.catalog.dropped():
        if dropped.kept_until < sandbox.catalog.now:
            purge(sandbox, entry)


def retention_days(catalog: Catalog, entry: AnyEntry) -> int:
    """Its days of Time Travel, which the objects around it may set."""
    settings = map(_own_retention, with_containers(catalog, entry))
    days = next((days for days in settings if days is not None), DEFAULT_RETENTION_DAYS)
    return days if _may_retain(catalog, entry, days) else MAX_TRANSIENT_RETENTION_DAYS


def _own_retention(entry: AnyEntry) -> int | None:
    return getattr(entry.spec, "data_retention_time_in_days", None)


def _may_retain(catalog: Catalog, entry: AnyEntry, days: int) -> bool:
    return days <= MAX_TRANSIENT_RETENTION_DAYS or not (
        entry.session or is_transient(catalog, entry)
    )


def _check_retention(catalog: Catalog, entry: AnyEntry, days: int | None) -> None:
    if days and not _may_retain(catalog, entry, days):
        raise invalid_value("DATA_RETENTION_TIME_IN_DAYS", days)


def is_transient(catalog: Catalog, entry: AnyEntry) -> bool:
    """All that can be is, in a transient database or schema."""
    around = with_containers(catalog, entry) if hasattr(entry.spec, "is_transient") else ()
    return any(each.spec.is_transient for each in around)


def is_statement(session: "Session") -> bool:
    """Whether SQL asks for a change, and not `sandbox up`, which sees to many at once."""
    return bool(session.text)


def with_containers(catalog: Catalog, entry: AnyEntry) -> list[AnyEntry]:
    """The object, then its schema, then its database."""
    container = catalog.get(entry.spec.container) if entry.spec.container else None
    return [entry, *(with_containers(catalog, container) if container else ())]


def contents(catalog: Catalog, entry: AnyEntry) -> list[AnyEntry]:
    return catalog.inside(entry.name) if is_container(entry) else []


def is_container(entry: AnyEntry) -> bool:
    return entry.kind in (DatabaseSpec, SchemaSpec)


def is_information_schema(entry: AnyEntry) -> bool:
    return entry.name[1:] == (INFORMATION_SCHEMA,)


def require_editable(entry: AnyEntry) -> None:
    if is_information_schema(entry):
        raise insufficient("schema", INFORMATION_SCHEMA)
