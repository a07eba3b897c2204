"""CREATE, ALTER, DROP, UNDROP and DESCRIBE, for every kind."""

from dataclasses import replace

from snowstack.analysis.changes import compare
from snowstack.analysis.data_loss import DataLossError, require_safe
from snowstack.ddl.actions import Action, AlterColumn, Rename, SetFields, Swap, Verb
from snowstack.ddl.commands import Alter, Create, Describe, Drop, ObjectCommand, Undrop
from snowstack.ddl.errors import already_exists, compilation_error, invalid_property
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds.role import OWNERSHIP
from snowstack.model.kinds.table import TableSpec
from snowstack.model.spec import RELATION, Key, QuerySpec
from snowstack.sandbox import objects
from snowstack.sandbox.entry import AnyEntry
from snowstack.sandbox.errors import not_found
from snowstack.sandbox.kind import kind_for, kind_of
from snowstack.sandbox.parameters import with_parameters
from snowstack.sandbox.properties import is_property
from snowstack.sandbox.registry import command, plain_command
from snowstack.sandbox.relations import counted_from_start, with_column_comment
from snowstack.sandbox.result import Result, status
from snowstack.sandbox.session import Session
from snowstack.sandbox.stamps import after_ddl
from snowstack.sandbox.tables import keys
from snowstack.sandbox.tagging import is_tagging, require_may_tag


@command(Create)
def create(session: Session, parsed: Create) -> Result:
    kind = kind_for(parsed.kind)
    _refuse_unknown_clauses(parsed)
    if parsed.temporary and not kind.can_be_temporary:
        raise UnsupportedError(f"a temporary {parsed.kind.kind()}")
    old = _holder_of_name(session, parsed)
    if old and parsed.if_not_exists:
        return status(f"{parsed.name.last} already exists, statement succeeded.")
    if old and not (parsed.or_replace or parsed.or_alter or old.state.get("gives_way")):
        raise already_exists(parsed.name)
    if old and parsed.or_alter and (new := _altered_in_place(session, old, parsed)):
        require_may_tag(session, old, new)
        kind.verify(session, old, new)
        return status()
    # What a deploy's blocks create, such as the ledger of seeds, is no object of the project.
    managed = session.deploys and session.depth == 1
    with counted_from_start(session.text):
        made = objects.create(session, parsed, old, managed=managed)
    kind.start(session, [made])
    new = _record(session, session.catalog.by_id(made.id), parsed)
    require_may_tag(session, None, new)
    kind.verify(session, None, new)
    label = f"{parsed.kind.kind().capitalize()} {parsed.name.last}"
    return status(f"{label} successfully created.{kind.creation_note(new)}")


def _holder_of_name(session: Session, parsed: Create) -> AnyEntry | None:
    """A temporary object and a lasting one may share a name."""
    owner = session.id if parsed.temporary else 0
    old = session.catalog.get(parsed.key, owner)
    if old is None or old.session != owner:
        return None
    if old.kind is not parsed.kind:
        cause = (
            f"Object '{parsed.name.last}' already exists as {old.kind.keyword.replace(' ', '_')}"
        )
        raise compilation_error(cause, 1998, "42710")
    if old.spec.signature is not None and old.spec.signature != parsed.spec().signature:
        raise UnsupportedError(f"overloading the {old.kind.kind()} {old.name}")
    return old


def _altered_in_place(session: Session, old: AnyEntry, parsed: Create) -> AnyEntry | None:
    """CREATE OR ALTER. None where the object holds no data of its own and must be made anew."""
    session.rights.require(old, OWNERSHIP)
    spec = kind_of(old).define(session, parsed)
    spec = replace(spec, tagged=spec.tagged or old.spec.tagged)  # It takes no tag off.
    if parsed.source is not None:
        raise UnsupportedError(f"CREATE OR ALTER {old.kind.keyword} from another object")
    changes = compare({old.key: old.spec}, {old.key: spec})
    if not old.spec.holds_data and any(change.action == "rebuild" for change in changes):
        return None
    # As on Snowflake, a column that is left out is dropped, and nothing else may be lost.
    before, after = ([c["name"] for c in kind_of(e).columns(e)] for e in (old, old.but(spec=spec)))
    kept = [name for name in before if name in after]
    if after[: len(kept)] != kept:
        raise compilation_error(
            "CREATE OR ALTER moves no column, and adds columns only at the end."
        )
    try:
        require_safe(changes, [old.name.child(name) for name in before if name not in after])
    except DataLossError as error:
        loss = error.losses[0]
        raise compilation_error(f"cannot alter {loss.name}: {loss.cause}", 2108, "22000") from None
    return _record(session, objects.change(session, old.with_state(parameters={}), spec), parsed)


@plain_command(Alter)
def alter(session: Session, parsed: Alter) -> Result:
    kind_for(parsed.kind).before_alter(session, parsed)
    session.commit()
    _refuse_unknown_clauses(parsed)
    if parsed.if_exists:
        parsed = _without_missing_others(session, parsed)
        if not _exists(session, parsed):
            return status()
    old = _find(session, parsed)
    objects.require_editable(old)
    kind = kind_of(old)
    if parsed.actions and isinstance(parsed.actions[0], Verb):
        return kind.verb(session, old, parsed.actions[0])
    with session.sandbox.atomically():
        for action in parsed.actions or [SetFields({})]:
            if not is_tagging(action):
                session.rights.require(old, *kind.privileges_for(action))
            _act(session, session.catalog.by_id(old.id), action)
        require_may_tag(session, old, session.catalog.by_id(old.id))
        kind.verify(session, old, _record(session, session.catalog.by_id(old.id), parsed))
    return status()


def _without_missing_others(session: Session, parsed: Alter) -> Alter:
    """IF EXISTS holds for each name in ALTER DYNAMIC TABLE a, b REFRESH."""
    match parsed.actions:
        case [Verb(others=others) as verb] if others:
            names = [n for n in (parsed.name, *others) if session.lookup(Key(RELATION, n))]
            first, *rest = names or [parsed.name]
            return replace(parsed, name=first, actions=(verb._replace(others=tuple(rest)),))
    return parsed


def _act(session: Session, entry: AnyEntry, action: Action) -> None:
    match action:
        case Rename(to):
            objects.rename(session, entry, to)
            if session.scope[: len(to)] == entry.name and objects.is_container(entry):
                session.database, session.schema = (*to, session.schema)[:2]
        case AlterColumn(column, {"comment": comment}) if isinstance(entry.spec, QuerySpec):
            session.catalog.put(after_ddl(session, with_column_comment(entry, column, comment)))
        case Swap(name):
            if not kind_of(entry).can_be_swapped:
                raise compilation_error("syntax error: unexpected 'SWAP'.")
            other = session.find(entry.kind, name)
            session.rights.require(other, OWNERSHIP)
            objects.require_editable(other)
            if other.session != entry.session:
                raise compilation_error("A temporary table cannot swap with a lasting one.")
            objects.move(session, [(entry, other.name), (other, entry.name)])
        case _:
            objects.change(session, entry, kind_of(entry).alter(session, entry, action))


@command(Drop)
def drop(session: Session, parsed: Drop) -> Result:
    _refuse_unknown_clauses(parsed)
    name = parsed.name.last
    if parsed.if_exists and not _exists(session, parsed):
        return status(f"Drop statement executed successfully ({name} already dropped).")
    entry = _find(session, parsed)
    session.rights.require(entry, OWNERSHIP)
    if parsed.restrict:
        keys.require_unreferenced(session.catalog, entry.name)
    objects.drop(session, entry)
    return status(f"{name} successfully dropped.")


@command(Undrop)
def undrop(session: Session, parsed: Undrop) -> Result:
    objects.undrop(session, parsed.kind, parsed.name)
    return status(f"{parsed.kind.kind().capitalize()} {parsed.name.last} successfully restored.")


@plain_command(Describe)
def describe(session: Session, parsed: Describe) -> Result:
    _refuse_unknown_clauses(parsed)
    # DESCRIBE TABLE and DESCRIBE VIEW each take any relation.
    any_relation = parsed.key.namespace == RELATION and " " not in parsed.kind.keyword
    entry = (any_relation and session.lookup(parsed.key)) or _find(session, parsed)
    return kind_of(entry).describe(session, entry)


def _exists(session: Session, parsed: ObjectCommand) -> bool:
    entry = session.lookup(parsed.key)
    return entry is not None and entry.spec.has_signature(parsed.signature)


def _find(session: Session, parsed: ObjectCommand) -> AnyEntry:
    entry = session.lookup(parsed.key)
    if entry is None or not (_takes_any_relation(parsed) or kind_of(entry).also_is is parsed.kind):
        entry = session.find(parsed.kind, parsed.name)
    if not _exists(session, parsed):
        raise not_found(parsed.kind.kind(), parsed.name)
    return entry


def _takes_any_relation(parsed: ObjectCommand) -> bool:
    """COMMENT ON COLUMN names no kind, and ALTER TABLE tags or renames a view too."""
    return isinstance(parsed, Alter) and any(
        isinstance(action, AlterColumn)
        or is_tagging(action)
        or (isinstance(action, Rename) and parsed.kind is TableSpec)
        for action in parsed.actions
    )


def _refuse_unknown_clauses(parsed: ObjectCommand) -> None:
    for name, value, offset in parsed.unmodelled:
        if name in kind_for(parsed.kind).recorded:
            continue
        if value is not None:
            raise UnsupportedError(f"{name} on a {parsed.kind.kind()}", offset)
        if not is_property(name, parsed.kind.keyword):
            raise invalid_property(name, parsed.kind.keyword, offset)


def _record(session: Session, entry: AnyEntry, parsed: ObjectCommand) -> AnyEntry:
    if not parsed.unmodelled:
        return entry
    given = {clause.name: clause.value for clause in parsed.unmodelled}
    return session.catalog.put(with_parameters(entry, given))
