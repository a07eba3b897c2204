from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from snowstack.ddl.actions import Action, SetFields, Verb
from snowstack.ddl.commands import Alter, Copy, Create
from snowstack.ddl.errors import compilation_error, invalid_property
from snowstack.model.errors import SqlError
from snowstack.model.kinds.dynamic_table import DynamicTableSpec
from snowstack.model.kinds.table import TableSpec
from snowstack.model.kinds.warehouse import WarehouseSpec
from snowstack.model.lag import DOWNSTREAM
from snowstack.model.spec import Spec
from snowstack.sandbox import relations, storage
from snowstack.sandbox.dynamic import creation, history, on_demand, showing, suspension
from snowstack.sandbox.dynamic.compute import columns_of, date_step
from snowstack.sandbox.dynamic.pipeline import USER_SUSPENDED, Suspension, feeding
from snowstack.sandbox.dynamic.scheduler import Scheduler
from snowstack.sandbox.dynamic.state import (
    DynamicTable,
    changed_inputs,
    data_timestamp,
    inputs_of,
    state_of,
    updated,
    with_inputs_moved,
)
from snowstack.sandbox.kind import Kind, Moves
from snowstack.sandbox.registry import timer
from snowstack.sandbox.resolver import Resolver
from snowstack.sandbox.result import Result, status
from snowstack.sandbox.sandbox import Sandbox
from snowstack.sandbox.session import Session
from snowstack.sandbox.tables import physical
from snowstack.sandbox.translate import translate
from snowstack.sandbox.translate.environment import StoredTable

timer(Scheduler)

# The fields that OPERATE may set, with what the graph's history calls a change to each.
_OPERATED = {"target_lag": "ALTER_TARGET_LAG", "warehouse": "ALTER_WAREHOUSE"}
_FIXED = ("query", "refresh_mode", "initialize")


class DynamicTables(Kind[DynamicTableSpec]):
    spec = DynamicTableSpec
    also_is = TableSpec
    show_depth = 1
    show_columns = (
        "created_on:time name database_name schema_name cluster_by rows:int bytes:int owner"
        " target_lag refresh_mode refresh_mode_reason warehouse comment text automatic_clustering"
        " scheduling_state last_suspended_on:time is_clone:bool is_replica:bool is_iceberg:bool"
        " data_timestamp:time owner_role_type execute_as_user secondary_role_names"
        " insert_only_inputs immutable_where initialization_warehouse backfill_from scheduler"
        " frozen_where configured_refresh_mode"
    )
    recorded = frozenset(
        {"MAX_DATA_EXTENSION_TIME_IN_DAYS", "INITIALIZATION_WAREHOUSE", "LOG_LEVEL"}
    )
    can_be_undropped = True
    can_be_cloned = True
    can_be_swapped = True

    def define(self, session: Session, command: Create) -> Spec:
        if isinstance(command.source, Copy) and command.source.how == "CLONE":
            if fixed := command.fields.keys() & _FIXED:
                raise invalid_property(min(fixed), self.spec.keyword)
            return command.copy_of(session.find(DynamicTableSpec, command.source.of).spec)
        return super().define(session, command)

    def build(self, session: Session, entry: DynamicTable, command: Create) -> DynamicTable:
        creation.check_settings(session, entry.spec)
        if isinstance(command.source, Copy):
            original = session.find(DynamicTableSpec, command.source.of)
            return self.cloned(session, original, entry.but(state=original.state), {})
        return creation.build(session, entry, command)

    def start(self, session: Session, entries: Sequence[DynamicTable]) -> None:
        entries = [entry for entry in entries if not state_of(entry).suspended]  # Not clones.
        pipeline = feeding(session.catalog, (entry.key for entry in entries))
        for cycle in pipeline.graph.cycles:
            relations.require_acyclic(cycle[0], cycle)
        if at_once := [entry for entry in entries if entry.spec.initialize == "ON_CREATE"]:
            on_demand.refresh(session, at_once, history.CREATION)
        for entry in entries:
            suspended = pipeline.suspensions.get(entry.key)
            history.record_graph(session.catalog, entry, suspended, ["CREATE_DYNAMIC_TABLE"])

    def cloned(
        self, session: Session, original: DynamicTable, copy: DynamicTable, moves: Moves
    ) -> DynamicTable:
        """As on Snowflake, a clone starts suspended."""
        catalog = session.catalog
        session.rights.require(original, "SELECT")
        storage.fill_table(catalog.store, copy, f"FROM {storage.table_of(original)}")
        copy = updated(
            with_inputs_moved(copy, moves),
            filled_at=data_timestamp(catalog, original),
            period=None,
            suspended=USER_SUSPENDED,
            suspended_on=catalog.now,
        )
        suspended = Suspension(copy, USER_SUSPENDED, catalog.now)
        history.record_graph(catalog, copy, suspended, ["CREATE_DYNAMIC_TABLE"])
        return copy.with_state(is_clone=True)

    def is_outdated(self, session: Session, entry: DynamicTable) -> bool:
        """Whether `*` has come to mean other columns, which new readers may name at once."""
        if not changed_inputs(session.catalog, entry):
            return False
        try:
            query = translate(entry.spec.query, Resolver(session), entry.name.parent)
            return columns_of(entry.spec, query) != relations.derived_columns(entry)
        except SqlError:
            return False  # Its next refresh fails, and says why.

    def finish(self, session: Session, specs: Sequence[Spec]) -> Iterable[tuple[str, Spec, str]]:
        """In another time zone, the date that a query reads changes at other times."""
        step = date_step(session.parameters["TIMEZONE"])
        for table in session.catalog.of(DynamicTableSpec):
            if state_of(table).clock_step > step:
                session.catalog.put(updated(table, clock_step=step))
        return ()

    def tracked_tables(self, entry: DynamicTable) -> Iterable[int]:
        return [] if state_of(entry).mode == "FULL" else [used.id for used in inputs_of(entry)]

    def creation_note(self, entry: DynamicTable) -> str:
        reason = state_of(entry).reason
        return f" FULL refresh mode was selected because: {reason}" if reason else ""

    def before_alter(self, session: Session, command: Alter) -> None:
        is_begun = session.in_transaction and session.parameters["AUTOCOMMIT"] == "true"
        if is_begun and any(isinstance(a, Verb) and a.word == "REFRESH" for a in command.actions):
            cause = "Manual refresh of a dynamic table is not supported inside a multi-statement"
            raise SqlError(f"{cause} transaction.", 2743, "0A000")

    def alter(self, session: Session, entry: DynamicTable, action: Action) -> Spec:
        for name in _FIXED:
            if isinstance(action, SetFields) and name in action.values:
                raise invalid_property(name, self.spec.keyword)
        if isinstance(action, SetFields) and action.values.get("scheduler") == "DISABLE":
            action = SetFields({"target_lag": DOWNSTREAM, **action.values})
        return super().alter(session, entry, action)

    def privileges_for(self, action: Action) -> tuple[str, ...]:
        operates = isinstance(action, SetFields) and action.values.keys() <= _OPERATED.keys()
        return ("OPERATE",) if operates else super().privileges_for(action)

    def change(self, session: Session, old: DynamicTable, new: DynamicTable) -> DynamicTable:
        changed = [name for name in _OPERATED if getattr(old.spec, name) != getattr(new.spec, name)]
        if not changed:
            return new
        creation.check_settings(session, new.spec)
        suspended = feeding(session.catalog, [new.key]).suspensions.get(new.key)
        history.record_graph(session.catalog, new, suspended, [_OPERATED[name] for name in changed])
        # The refreshes so far belong to the old lag.
        return new.but(state=history.settle(session.catalog, old, session.catalog.now).state)

    def verify(self, session: Session, old: DynamicTable | None, new: DynamicTable) -> None:
        physical.check_clustering(session, old, new)
        name = showing.initialization_warehouse(new)
        if name and name != (old and showing.initialization_warehouse(old)):
            session.find(WarehouseSpec, name)
        timing = attrgetter("target_lag", "scheduler")
        if not old or timing(old.spec) != timing(new.spec):
            creation.check_lag_order(session, new.key)

    def verb(self, session: Session, entry: DynamicTable, verb: Verb) -> Result:
        session.rights.require(entry, "OPERATE")
        if verb.only_if or verb.rest:
            raise compilation_error(f"syntax error: unexpected '{verb.rest or 'IF'}'.")
        if verb.word == "REFRESH":
            others = (session.find(DynamicTableSpec, name) for name in verb.others)
            return on_demand.refresh_by_hand(session, [entry, *others])
        with session.sandbox.atomically():
            if verb.word == "SUSPEND":
                suspension.suspend(session.catalog, entry, USER_SUSPENDED)
            elif verb.word == "RESUME":
                suspension.resume(session.catalog, entry)
            else:
                return super().verb(session, entry, verb)
        return status()

    def moved(self, entry: DynamicTable, moves: Moves) -> DynamicTable:
        return with_inputs_moved(entry, moves)

    def purge(self, sandbox: Sandbox, entry: DynamicTable) -> None:
        storage.drop_table(sandbox.store, entry)

    def relation(self, resolver: Resolver, entry: DynamicTable) -> StoredTable:
        if resolver.runs and state_of(entry).filled_at is None:
            raise SqlError(
                f"SQL compilation error: Dynamic Table '{entry.name}' is not initialized. Please "
                "run a manual refresh or wait for a scheduled refresh before querying.",
                2741,
                "55000",
            )
        return StoredTable(entry.name, storage.table_of(entry), relations.derived_columns(entry))

    def target(self, entry: DynamicTable, operation: str) -> StoredTable:
        cause = f"Invalid Operation {operation} on Dynamic Table"
        raise SqlError(f"SQL Compilation error: {cause}", 2706, "23001")

    def columns(self, entry: DynamicTable) -> list[dict[str, Any]]:
        return relations.derived_column_rows(entry)

    def shows_sql(self, session: Session, entry: DynamicTable) -> bool:
        return session.rights.has(entry, "MONITOR")

    def shown(self, session: Session, entry: DynamicTable) -> dict[str, Any]:
        return showing.shown(session, entry, with_text=self.shows_sql(session, entry))
