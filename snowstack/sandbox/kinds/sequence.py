from dataclasses import replace
from typing import Any

from snowstack.ddl.errors import compilation_error
from snowstack.model.kinds.sequence import SequenceSpec
from snowstack.model.spec import Spec
from snowstack.sandbox import storage
from snowstack.sandbox.entry import Entry
from snowstack.sandbox.kind import Kind, Moves
from snowstack.sandbox.parameters import recorded_parameters
from snowstack.sandbox.result import Result
from snowstack.sandbox.sandbox import Sandbox
from snowstack.sandbox.session import Session
from snowstack.sandbox.statements.show import shown_as


class Sequences(Kind[SequenceSpec]):
    spec = SequenceSpec
    show_columns = (
        "name database_name schema_name next_value:int interval:int created_on:time owner comment"
        " owner_role_type ordered"
    )
    recorded = frozenset({"ORDER", "NOORDER"})
    can_be_cloned = True

    def created(self, session: Session, entry: Entry[SequenceSpec]) -> None:
        spec = entry.spec
        storage.create_counter(session.sandbox.store, entry.id, spec.start, spec.increment)

    def cloned(
        self,
        session: Session,
        original: Entry[SequenceSpec],
        copy: Entry[SequenceSpec],
        moves: Moves,
    ) -> Entry[SequenceSpec]:
        store = session.sandbox.store
        start = storage.peek_next_value(store, original.id)
        storage.create_counter(store, copy.id, start, copy.spec.increment)
        return copy

    def change(
        self, session: Session, old: Entry[SequenceSpec], new: Entry[SequenceSpec]
    ) -> Entry[SequenceSpec]:
        if new.spec.increment != old.spec.increment:
            store = session.sandbox.store
            start = storage.peek_next_value(store, old.id)
            storage.drop_counter(store, old.id)
            storage.create_counter(store, old.id, start, new.spec.increment)
        return new

    def verify(
        self, session: Session, old: Entry[SequenceSpec] | None, new: Entry[SequenceSpec]
    ) -> None:
        if old and _is_ordered(new) and not _is_ordered(old):
            raise compilation_error("A sequence that is NOORDER cannot become ORDER.")

    def wanted(self, spec: SequenceSpec, held: Spec | None) -> Spec:
        """Config cannot give a start, and a sequence that is made anew repeats its numbers."""
        return replace(spec, start=held.start) if isinstance(held, SequenceSpec) else spec

    def purge(self, sandbox: Sandbox, entry: Entry[SequenceSpec]) -> None:
        storage.drop_counter(sandbox.store, entry.id)

    def shown(self, session: Session, entry: Entry[SequenceSpec]) -> dict[str, Any]:
        return {
            "next_value": storage.peek_next_value(session.sandbox.store, entry.id),
            "interval": entry.spec.increment,
            "ordered": _is_ordered(entry),
        }

    def describe(self, session: Session, entry: Entry[SequenceSpec]) -> Result:
        return shown_as(session, self.show_columns, [entry])


def _is_ordered(entry: Entry[SequenceSpec]) -> bool:
    return next(reversed(recorded_parameters(entry)), "ORDER") == "ORDER"
