"""A table's columns as the translator sees them, and moving its rows into new ones."""

from collections import Counter
from dataclasses import replace

from sqlglot import exp

from snowstack.analysis.changes import column_pairs, converted
from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import SqlError
from snowstack.model.kinds.table import Column, TableSpec, sequence_in
from snowstack.model.names import Identifier, quote
from snowstack.model.types import DataType
from snowstack.sandbox import storage
from snowstack.sandbox.entry import AnyEntry, Entry
from snowstack.sandbox.kind import kind_of
from snowstack.sandbox.observers import observers_of, with_row_numbers
from snowstack.sandbox.relations import placed_at
from snowstack.sandbox.resolver import Resolver
from snowstack.sandbox.session import Session
from snowstack.sandbox.translate import column_sql, default_sql, translate
from snowstack.sandbox.translate.environment import StoredColumn, StoredTable
from snowstack.sql.parse import parse_expression
from snowstack.sql.tokens import is_constant

Table = Entry[TableSpec]

_OVER_ROWS = (exp.Select, exp.Window)


def stored_table(entry: Table) -> StoredTable:
    counters = entry.state.get("counters", {})
    columns = [
        StoredColumn(
            column.name,
            column.type,
            column.nullable,
            column.default,
            storage.next_value_sql(counters[column.name]) if column.name in counters else None,
        )
        for column in entry.spec.columns
    ]
    return StoredTable(entry.name, storage.table_of(entry), columns)


def new_counter(session: Session, column: Column, start: int | None = None) -> int:
    """The sequence behind an autoincrement column."""
    counter = session.catalog.new_id()
    start = column.autoincrement_start if start is None else start
    storage.create_counter(session.sandbox.store, counter, start, column.autoincrement_step)
    return counter


def check_defaults(session: Session, entry: Table) -> None:
    if not any(column.autoincrement or column.default for column in entry.spec.columns):
        return
    table = stored_table(entry)
    for column in table.columns:
        if column.identity and (column.default or column.type.base not in ("NUMBER", "FLOAT")):
            raise compilation_error(
                f"AUTOINCREMENT needs {column.name} to be a number with no default."
            )
        if column.default is not None:
            with placed_at(None):
                if "(" in column.default and parse_expression(column.default).find(*_OVER_ROWS):
                    raise invalid_default(column.default)
                value = default_sql(table, column, Resolver(session))
                if column.type.base != "VARCHAR" and _is_text(column.default):
                    session.sandbox.store.run(f"SELECT {value}")  # It must convert.


def invalid_default(default: str) -> SqlError:
    return compilation_error(f"Invalid column default expression [{default}]", 2263, "22000")


def _is_text(default: str) -> bool:
    return default.startswith("'") and is_constant(default)


def backfilled(entry: AnyEntry) -> list[str]:
    """The columns that ALTER added with a default."""
    return list(entry.state.get("backfilled", ()))


def require_default_may_change(entry: Table, name: Identifier, default: str | None) -> None:
    held = next(column.default for column in entry.spec.columns if column.name == name)
    if default and not sequence_in(held, entry.name.parent):
        raise compilation_error("Unsupported feature 'Alter Column Set Default'.", 2, "0A000")
    if name in backfilled(entry):
        cause = f"cannot drop the default of '{name}', which ALTER TABLE added."
        raise compilation_error(f"{cause} Keep it, or copy the values to a new column.")


def require_fit(session: Session, entry: Table, name: Identifier, wanted: DataType) -> None:
    """Before ALTER COLUMN gives a NUMBER fewer digits."""
    held = next(column.type for column in entry.spec.columns if column.name == name)
    if wanted.widens(held):
        return
    sql = (
        f"SELECT 1 FROM {entry.name.quoted}"
        f" WHERE {quote(name)} IS NOT NULL AND {converted(name, wanted)} IS NULL"
    )
    if session.sandbox.store.count(f"({translate(sql, Resolver(session)).sql})"):
        cause = f"cannot change column {name} from type {held} to {wanted}: some values do not fit"
        raise compilation_error(cause, 2108, "22000")


def without_renames(entry: Table) -> Table:
    if not any(column.renamed_from for column in entry.spec.columns):
        return entry
    columns = tuple(replace(column, renamed_from=None) for column in entry.spec.columns)
    return entry.with_fields(columns=columns)


def reshape(session: Session, old: Table, new: Table) -> Table:
    """Carry the rows over to the new spec's columns."""
    pairs = list(column_pairs(old.spec, new.spec))
    kept = [(before, after) for before, after in pairs if after]
    added = [c.name for was, c in kept if c.default and (not was or was.name in backfilled(old))]
    new = new.with_state(counters=_counters(session, old, kept), backfilled=added)
    check_defaults(session, new)
    if [_layout(column) for column in old.spec.columns] == [_layout(after) for _, after in kept]:
        return new
    _rewrite(session, new, kept)
    for observer in observers_of(session.catalog, new):
        kind_of(observer).columns_changed(session, observer, new, [was for was, _ in kept])
    # Counted so that a dynamic table can tell a column from a later one of the same name.
    gone = [was.name for was, now in pairs if was and (not now or now.name != was.name)]
    drops = Counter(old.state.get("drops", {})) + Counter(gone)
    return new.with_state(drops=dict(drops)).next_version()


def _layout(column: Column) -> object:
    return column.name, column.type, column.nullable


def _counters(
    session: Session, old: Table, kept: list[tuple[Column | None, Column]]
) -> dict[str, int]:
    unused, counters = dict(old.state.get("counters", {})), dict[str, int]()
    for before, after in (pair for pair in kept if pair[1].autoincrement):
        if before and _numbering(before) == _numbering(after):
            counters[after.name] = unused.pop(before.name)
        else:
            start = _first_free_number(session, old, before, after) if before else None
            counters[after.name] = new_counter(session, after, start)
    for counter in unused.values():
        storage.drop_counter(session.sandbox.store, counter)
    return counters


def _numbering(column: Column) -> object:
    return column.autoincrement, column.autoincrement_start, column.autoincrement_step


def _first_free_number(session: Session, old: Table, before: Column, after: Column) -> int:
    """A column that is numbered anew goes on past the numbers that it holds."""
    start, step = after.autoincrement_start, after.autoincrement_step
    furthest = max if step > 0 else min
    numbers = f"{furthest.__name__}(TRY_CAST({column_sql(before.name)} AS BIGINT))"
    ((held,),) = session.sandbox.store.run(f"SELECT {numbers} FROM {storage.table_of(old)}")
    return start if held is None else int(furthest(start, held + step))


def _rewrite(session: Session, new: Table, kept: list[tuple[Column | None, Column]]) -> None:
    table = stored_table(new)
    values = ", ".join(_value(before, after) for before, after in kept)
    with placed_at(None):
        query = translate(
            f"SELECT {values} FROM {new.name.quoted}", Resolver(session), new.name.parent
        )
    rows = storage.named(query.assigned(table), table.columns)
    for (before, _), column in zip(kept, table.columns, strict=True):
        if column.identity and not before:
            name = column_sql(column.name)
            rows = f"SELECT * REPLACE ({name} + {column.identity} AS {name}) FROM ({rows})"
    storage.fill_table(session.sandbox.store, new, with_row_numbers(new, rows))


def _value(before: Column | None, after: Column) -> str:
    if before is None:
        return "0" if after.autoincrement else f"({after.default or 'NULL'}\n)"
    if after.type.widens(before.type):
        return quote(before.name)
    return converted(before.name, after.type)  # Only `allow_data_loss` gives values up.
