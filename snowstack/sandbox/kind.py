"""What the sandbox needs to know of a kind of object. Each file in kinds/ has one subclass."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from snowstack.ddl.actions import Action, Verb
from snowstack.ddl.alter import altered
from snowstack.ddl.commands import Alter, Create
from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds.role import OWNERSHIP
from snowstack.model.kinds.table import Column
from snowstack.model.names import ObjectName
from snowstack.model.spec import QuerySpec, Spec
from snowstack.sandbox.entry import AnyEntry, Entry, S
from snowstack.sandbox.relations import described
from snowstack.sandbox.result import Result
from snowstack.sandbox.translate.environment import StoredTable, View

if TYPE_CHECKING:
    from snowstack.sandbox.resolver import Resolver
    from snowstack.sandbox.sandbox import Sandbox
    from snowstack.sandbox.session import Session

Moves = Mapping[ObjectName, ObjectName]

KINDS: dict[type[Spec], "Kind[Any]"] = {}


class Kind(Generic[S]):
    """CREATE, ALTER, DROP, UNDROP, SHOW and `sandbox up` work with these defaults.

    Every method but `before_alter` and `verb` runs inside its statement's transaction, so raising
    undoes it all.
    """

    spec: ClassVar[type[Spec]]
    show_columns: ClassVar[str]  # A layout for `listing`.
    also_is: ClassVar[type[Spec] | None] = None  # A kind whose SHOW, ALTER and DROP take it too.
    show_depth: ClassVar[int] = 2  # A SHOW without IN covers the database (1) or schema (2).
    # Properties that no spec holds and no answer depends on. They are kept, and otherwise idle.
    recorded: ClassVar[frozenset[str]] = frozenset()
    if_unwanted = "give its query to have it in the sandbox"  # Where `wanted` gives None.
    is_tabular: ClassVar[bool] = True  # False for a relation that is no table or view.
    can_be_temporary: ClassVar[bool] = False
    can_be_undropped: ClassVar[bool] = False
    can_be_cloned: ClassVar[bool] = False  # With the database or schema that it is in.
    can_be_swapped: ClassVar[bool] = False
    follows_renames: ClassVar[bool] = False  # Of the objects that its fields name.

    def __init_subclass__(cls) -> None:
        if "spec" in vars(cls):
            KINDS[cls.spec] = cls()

    def define(self, session: "Session", command: Create) -> Spec:
        """The spec that a CREATE means."""
        if command.source is not None:
            raise UnsupportedError(f"CREATE {self.spec.keyword} from another object")
        return command.spec()

    def build(self, session: "Session", entry: Entry[S], command: Create) -> Entry[S]:
        """Make a new object's rows and state. The object that it replaces is still there."""
        return entry

    def created(self, session: "Session", entry: Entry[S]) -> None:
        """It is in the catalog now."""

    def start(self, session: "Session", entries: Sequence[Entry[S]]) -> None:
        """Set new objects going. `sandbox up` does so for many at once."""

    def cloned(
        self, session: "Session", original: Entry[S], copy: Entry[S], moves: Moves
    ) -> Entry[S]:
        """Give a copy its own rows and state. `moves` has the new name of each object."""
        return copy

    def creation_note(self, entry: Entry[S]) -> str:
        """What CREATE says after "successfully created."."""
        return ""

    def before_alter(self, session: "Session", command: Alter) -> None:
        """An ALTER is about to commit the open transaction."""

    def alter(self, session: "Session", entry: Entry[S], action: Action) -> Spec:
        """The spec after one action of an ALTER."""
        return altered(entry.spec, action)

    def privileges_for(self, action: Action) -> tuple[str, ...]:
        """Any one of these allows the action."""
        return (OWNERSHIP,)

    def require_grantable(self, entry: Entry[S], privileges: Sequence[str]) -> None:
        """A GRANT names this object and these privileges, which its kind has."""

    def change(self, session: "Session", old: Entry[S], new: Entry[S]) -> Entry[S]:
        """Bring rows and state in line with a new spec."""
        return new

    def verify(self, session: "Session", old: Entry[S] | None, new: Entry[S]) -> None:
        """Check a new or changed object against others, once a whole change is in place."""

    def verb(self, session: "Session", entry: Entry[S], verb: Verb) -> Result:
        """Carry out an order such as SUSPEND."""
        raise UnsupportedError(f"ALTER {self.spec.keyword} ... {verb.word}")

    def renaming(self, session: "Session", entry: Entry[S], name: ObjectName) -> None:
        """It is about to take this name."""

    def dropping(self, session: "Session", entry: Entry[S]) -> None:
        """It is about to be dropped or replaced."""

    def moved(self, entry: Entry[S], moves: Moves) -> Entry[S]:
        """It has come to another schema. `moves` has the new name of each object that did."""
        return entry

    def forget(self, session: "Session", dropped: Container[ObjectName]) -> None:
        """These relations are gone. Mend what points to them."""

    def rows_written(self, session: "Session", entry: Entry[S], added: str) -> None:
        """A statement wrote to the table that it observes. `added` is a query for the new rows."""

    def columns_changed(
        self, session: "Session", entry: Entry[S], table: AnyEntry, before: Sequence[Column | None]
    ) -> None:
        """The table that it observes has other columns. `before` has what each of them was."""

    def purge(self, sandbox: "Sandbox", entry: Entry[S]) -> None:
        """Free what it holds, now that no UNDROP can bring it back."""

    def wanted(self, spec: S, held: Spec | None) -> Spec | None:
        """The spec that `sandbox up` should apply, given the one held now. None skips it."""
        return as_held(held) if isinstance(spec, QuerySpec) and not spec.query else spec

    def tracked_tables(self, entry: Entry[S]) -> Iterable[int]:
        """The ids of the tables whose change tracking it depends on."""
        return ()

    def is_redirected(self, held: S, wanted: S) -> bool:
        """Whether a directive differs that the sandbox itself follows."""
        return False

    def is_outdated(self, session: "Session", entry: Entry[S]) -> bool:
        """Whether `sandbox up` must rebuild it, though its spec is the same."""
        return False

    def finish(self, session: "Session", specs: Sequence[Spec]) -> Iterable[tuple[str, Spec, str]]:
        """The last step of `sandbox up`, with every object in place. Gives what it did, and why."""
        return ()

    def shown(self, session: "Session", entry: Entry[S]) -> dict[str, Any]:
        """Its values for SHOW, beyond the names, owner, comment and time that all kinds have."""
        return {}

    def describe(self, session: "Session", entry: Entry[S]) -> Result:
        if columns := self.columns(entry):
            return described(columns)
        raise UnsupportedError(f"DESCRIBE {self.spec.keyword}")

    def shows_sql(self, session: "Session", entry: Entry[S]) -> bool:
        """Whether the session may see the SQL that defines it."""
        return not getattr(entry.spec, "is_secure", False) or session.rights.owns(entry)

    def columns(self, entry: Entry[S]) -> list[dict[str, Any]]:
        """A relation's columns, as rows for DESCRIBE."""
        return []

    def relation(self, resolver: "Resolver", entry: Entry[S]) -> StoredTable | View:
        """What a query reads under its name."""
        raise UnsupportedError(f"reading a {self.spec.kind()}")

    def target(self, entry: Entry[S], operation: str) -> StoredTable:
        """What INSERT, UPDATE, DELETE, MERGE or TRUNCATE writes under its name."""
        cause = f"{operation} statement's target must be a table"
        raise compilation_error(cause, 2038, "42601")


def as_held(held: Spec | None) -> Spec | None:
    """For an `existing` object of which the project knows no more than the name."""
    return held and replace(held, existing=True)


def kind_of(entry: AnyEntry) -> Kind[Any]:
    return kind_for(entry.kind)


def kind_for(spec: type[Spec]) -> Kind[Any]:
    if spec not in KINDS:
        raise UnsupportedError(f"{spec.kind()}s")
    return KINDS[spec]
