from collections.abc import Container
from dataclasses import replace
from typing import Any

from snowstack.ddl.actions import Action, AddColumn, AlterColumn, DropColumn, DropKey, RenameColumn
from snowstack.ddl.commands import AsSelect, Copy, Create
from snowstack.ddl.errors import compilation_error
from snowstack.model.kinds.table import Column, TableSpec, sequence_in
from snowstack.model.names import Identifier, ObjectName
from snowstack.model.spec import RELATION, Key, Spec
from snowstack.model.types import parse_type
from snowstack.sandbox import relations, storage
from snowstack.sandbox.entry import AnyEntry
from snowstack.sandbox.errors import not_found
from snowstack.sandbox.kind import Kind, Moves, as_held, kind_of
from snowstack.sandbox.objects import is_transient
from snowstack.sandbox.resolver import Resolver, RunningResolver
from snowstack.sandbox.sandbox import Sandbox
from snowstack.sandbox.session import Session
from snowstack.sandbox.tables import keys, physical
from snowstack.sandbox.tables.columns import (
    Table,
    backfilled,
    check_defaults,
    invalid_default,
    new_counter,
    require_default_may_change,
    require_fit,
    reshape,
    stored_table,
    without_renames,
)
from snowstack.sandbox.translate import column_sql, translate
from snowstack.sandbox.translate.environment import StoredColumn, StoredTable
from snowstack.sql.tokens import is_constant


class Tables(Kind[TableSpec]):
    spec = TableSpec
    show_columns = (
        "created_on:time name database_name schema_name kind comment cluster_by rows:int bytes:int"
        " owner retention_time automatic_clustering change_tracking search_optimization"
        " is_external owner_role_type is_event is_hybrid is_iceberg is_dynamic"
    )
    recorded = frozenset(
        {"MAX_DATA_EXTENSION_TIME_IN_DAYS", "ORDER", "NOORDER", "RELY", "ON DELETE", "ON UPDATE"}
    )
    if_unwanted = "list its columns to have it in the sandbox"
    can_be_temporary = True
    can_be_undropped = True
    can_be_cloned = True
    can_be_swapped = True
    follows_renames = True

    def define(self, session: Session, command: Create) -> Spec:
        source = command.source
        if isinstance(source, AsSelect):
            declared = [column.name for column in command.fields.get("columns", ())]
            with relations.placed_at(command.query_offset):
                query = translate(source.query, Resolver(session))
                derived = relations.output_columns(query, declared or source.column_names)
            return command.spec(columns=_as_columns(derived))
        if isinstance(source, Copy):
            original = _original(session, source)
            if isinstance(original.spec, TableSpec):
                lasting = replace(original.spec, existing=False, is_transient=False)
                return command.copy_of(lasting)
            described = kind_of(original).columns(original)
            derived = [StoredColumn(row["name"], parse_type(row["type"])) for row in described]
            return command.spec(columns=_as_columns(derived))
        return command.spec()

    def build(self, session: Session, entry: Table, command: Create) -> Table:
        store, source = session.sandbox.store, command.source
        original = None
        if isinstance(source, Copy) and source.how == "CLONE":
            original = _original(session, source)
            _require_no_longer_lived(session, entry, original)
            entry = entry.with_state(backfilled=backfilled(original))
        entry = without_renames(entry.with_state(counters=_counters(session, entry, original)))
        check_defaults(session, entry)
        table = stored_table(entry)
        if rows := _first_rows(source):
            resolver = RunningResolver(session)
            with relations.placed_at(command.query_offset):
                assigned = translate(rows, resolver).assigned(table)
            storage.fill_table(store, entry, storage.named(assigned, table.columns))
            resolver.finish_write()
        else:
            storage.create_table(store, entry, table.columns)
        return entry

    def cloned(self, session: Session, original: Table, copy: Table, moves: Moves) -> Table:
        session.rights.require(original, "SELECT")
        columns = tuple(_with_moved_sequence(c, original, moves) for c in copy.spec.columns)
        names = ", ".join(column_sql(column.name) for column in columns)
        rows = f"SELECT {names} FROM {storage.table_of(original)}"
        storage.fill_table(session.sandbox.store, copy, rows)
        state = {"counters": _counters(session, copy, original), "backfilled": backfilled(original)}
        return copy.with_fields(columns=columns).but(state=state)

    def alter(self, session: Session, entry: Table, action: Action) -> Spec:
        spec = super().alter(session, entry, action)
        assert isinstance(spec, TableSpec)
        match action:
            case AddColumn(Column(default=str(default))) if not is_constant(default):
                raise invalid_default(default)
            case AlterColumn(name, {"default": default}):
                require_default_may_change(entry, name, default)
            case AlterColumn(name, {"type": wanted}):
                require_fit(session, entry, name, wanted)
            case DropKey(restrict=restrict) | DropColumn(restrict=restrict):
                return keys.without_orphans(session.catalog, entry.spec, spec, restrict)
            case RenameColumn(name, to):
                marked = (
                    replace(c, renamed_from=name) if c.name == to else c for c in spec.columns
                )
                return replace(spec, columns=tuple(marked))
        return spec

    def verify(self, session: Session, old: Table | None, new: Table) -> None:
        physical.check_clustering(session, old, new)
        known = old.spec.foreign_keys if old else ()
        for key in new.spec.foreign_keys:
            if key not in known:
                keys.check_foreign_key(session, key)

    def change(self, session: Session, old: Table, new: Table) -> Table:
        if old.spec.change_tracking and not new.spec.change_tracking:
            new = new.with_state(tracking_gaps=old.state.get("tracking_gaps", 0) + 1)
        if old.spec.columns == new.spec.columns:
            return new
        keys.follow_columns(session.catalog, new.spec)
        return without_renames(reshape(session, old, new))

    def forget(self, session: Session, dropped: Container[ObjectName]) -> None:
        keys.forget_tables(session.catalog, dropped)

    def purge(self, sandbox: Sandbox, entry: Table) -> None:
        storage.drop_table(sandbox.store, entry)
        for counter in entry.state["counters"].values():
            storage.drop_counter(sandbox.store, counter)

    def wanted(self, spec: TableSpec, held: Spec | None) -> Spec | None:
        if not spec.columns:
            return as_held(held)
        if spec.existing and isinstance(held, TableSpec) and held.change_tracking:
            return replace(spec, change_tracking=True)
        return spec

    def relation(self, resolver: Resolver, entry: Table) -> StoredTable:
        table, transaction = stored_table(entry), resolver.session.transaction
        return table._replace(sql=transaction.readable(entry)) if transaction else table

    def target(self, entry: Table, operation: str) -> StoredTable:
        return stored_table(entry)

    def columns(self, entry: Table) -> list[dict[str, Any]]:
        spec = entry.spec
        primary = spec.primary_key.columns if spec.primary_key else ()
        unique = {name for key in spec.unique_keys for name in key.columns}
        return [
            relations.column_row(stored)
            | {
                "default": _shown_default(column, entry.name.parent),
                "primary key": relations.yes_no(column.name in primary),
                "unique key": relations.yes_no(column.name in unique),
                "comment": column.comment or None,
            }
            for column, stored in zip(spec.columns, stored_table(entry).columns, strict=True)
        ]

    def shown(self, session: Session, entry: Table) -> dict[str, Any]:
        return physical.stored_values(session, entry, len(entry.spec.columns)) | {
            "change_tracking": relations.on_off(entry.spec.change_tracking),
        }


def _original(session: Session, source: Copy) -> AnyEntry:
    entry = session.lookup(Key(RELATION, source.of))
    if entry is None or not kind_of(entry).is_tabular:
        raise not_found("table", source.of)
    return entry


def _require_no_longer_lived(session: Session, clone: Table, original: AnyEntry) -> None:
    is_brief = [bool(e.session) or is_transient(session.catalog, e) for e in (original, clone)]
    if is_brief == [True, False]:
        what = "Temp table" if original.session else "Transient object"
        raise compilation_error(f"{what} cannot be cloned to a permanent object.", 2120, "0A000")


def _counters(session: Session, table: Table, original: AnyEntry | None) -> dict[str, int]:
    """For its autoincrement columns. Those of a clone go on from where the original's are."""
    store, cloned = session.sandbox.store, original.state.get("counters", {}) if original else {}
    starts = {name: storage.peek_next_value(store, counter) for name, counter in cloned.items()}
    numbered = (column for column in table.spec.columns if column.autoincrement)
    return {c.name: new_counter(session, c, starts.get(c.name)) for c in numbered}


def _with_moved_sequence(column: Column, table: Table, moves: Moves) -> Column:
    if sequence := sequence_in(column.default, table.name.parent):
        return replace(column, default=f"{moves.get(sequence, sequence)}.NEXTVAL")
    return column


def _first_rows(source: AsSelect | Copy | None) -> str | None:
    if isinstance(source, Copy):
        return f"SELECT * FROM {source.of.quoted}" if source.how == "CLONE" else None
    return source.query if source else None


def _as_columns(columns: list[StoredColumn]) -> tuple[Column, ...]:
    return tuple(Column(name=Identifier(column.name), type=column.type) for column in columns)


def _shown_default(column: Column, schema: ObjectName) -> str | None:
    if column.autoincrement:
        start, step = column.autoincrement_start, column.autoincrement_step
        return f"IDENTITY START {start} INCREMENT {step} ORDER"
    if sequence := sequence_in(column.default, schema):
        return f"{sequence}.NEXTVAL"
    return column.default
