"""The changes to a table that the provider would get wrong: safe ALTERs, and those with none."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from snowstack.analysis.changes import Change, column_pairs, compare, converted
from snowstack.ddl.render import column_definition
from snowstack.deploy.conversions import conversion, hindrance, is_unfinished, needs_conversion
from snowstack.deploy.live import live_tables_sql
from snowstack.model.errors import SnowstackError
from snowstack.model.kinds.table import Column, TableSpec, sequence_in
from snowstack.model.names import Identifier, ObjectName, spell
from snowstack.model.spec import Key, Spec
from snowstack.model.types import DataType, parse_type
from snowstack.sql.tokens import is_constant, tokenize

Fetch = Callable[[str], Iterable[Sequence[Any]]]


def pending_migrations(
    tables: Sequence[TableSpec], allowed: Collection[ObjectName], fetch: Fetch
) -> list[str]:
    """The ALTERs that the account still needs. Empty once they have run, or for new tables."""
    wanted: dict[Key, Spec] = {table.key: table for table in tables if not table.existing}
    databases = {
        table.name[0]
        for table in tables
        for column in table.columns
        if table.key in wanted
        and (column.renamed_from or _default(column) or table.name.child(column.name) in allowed)
    }
    present = {row[1] for row in fetch("SHOW DATABASES")} if databases else set()
    live = {
        table.key: table
        for database in sorted(databases & present)
        for table in _live_tables(ObjectName.of(database), fetch)
    }
    altered = _altered_tables(compare(live, wanted))
    pairs = [(_typed(old, new, allowed, fetch), new) for old, new in altered]
    _require_none(obstacle for pair in pairs for obstacle in _new_column_obstacles(*pair))
    return [sql for pair in pairs for sql in (*_migrations(*pair), *_narrowings(*pair))]


def require_deployable(changes: Iterable[Change]) -> None:
    """Stops, with the steps to take, unless the provider can make every change as it is meant."""
    pairs = list(_altered_tables(changes))
    for find in (_new_column_obstacles, _kept_column_obstacles):
        _require_none(obstacle for pair in pairs for obstacle in find(*pair))
    if statements := [statement for pair in pairs for statement in _migrations(*pair)]:
        raise SnowstackError(
            "Stopped before any change: the provider cannot rename a column, convert one or add one"
            " with a default. Run `snowstack migrate --target snowflake`, and then deploy again."
            " It runs:" + "".join(f"\n  {sql};" for sql in statements)
        )


def _live_tables(database: ObjectName, fetch: Fetch) -> Iterator[TableSpec]:
    for schema, table, names, _ in fetch(live_tables_sql(database)):
        columns = (Column(name=name, type=DataType("VARIANT")) for name in json.loads(names))
        yield TableSpec(name=database.child(schema).child(table), columns=tuple(columns))


def _typed(
    live: TableSpec, wanted: TableSpec, allowed: Collection[ObjectName], fetch: Fetch
) -> TableSpec:
    """The live table with types: the account's for the columns in `allowed`, else config's.

    So only a column whose data is given up can appear to need a conversion.
    """
    kept = [(before, after) for before, after in _kept_pairs(live, wanted) if before]
    types = {before.name: after.type for before, after in kept}
    if free := {before.name for before, after in kept if wanted.name.child(after.name) in allowed}:
        described = fetch(f"DESCRIBE TABLE {live.name}")
        types |= {name: parse_type(text) for name, text, *_ in described if name in free}
    columns = (replace(column, type=types.get(column.name, column.type)) for column in live.columns)
    return replace(live, columns=tuple(columns))


def _kept_pairs(old: TableSpec, new: TableSpec) -> list[tuple[Column | None, Column]]:
    return [(before, after) for before, after in column_pairs(old, new) if after]


def _altered_tables(changes: Iterable[Change]) -> Iterator[tuple[TableSpec, TableSpec]]:
    for action, old, new, _ in changes:
        if action == "alter" and isinstance(old, TableSpec) and isinstance(new, TableSpec):
            yield old, new


def _require_none(obstacles: Iterable[str]) -> None:
    if found := list(obstacles):
        lead = "Stopped before any change, because a deploy cannot do this:"
        raise SnowstackError("\n  ".join((lead, *found)))


def _migrations(old: TableSpec, new: TableSpec) -> Iterator[str]:
    pairs = _kept_pairs(old, new)
    # New columns without a default are added too, so that all keep config's order.
    appends = any(
        needs_conversion(before, after) if before else _default(after) for before, after in pairs
    )
    for before, after in pairs:
        if is_unfinished(old, after) or (before and needs_conversion(before, after)):
            yield from conversion(old, before, after)
        elif before and before.name != after.name:
            former, name = spell(before.name), spell(after.name)
            yield f"ALTER TABLE {old.name} RENAME COLUMN {former} TO {name}"
        elif before is None and appends:
            yield f"ALTER TABLE {old.name} ADD COLUMN {column_definition(after)}"


def _narrowings(old: TableSpec, new: TableSpec) -> Iterator[str]:
    """The provider lowers a NUMBER's precision too, but only if every value fits."""
    for before, after in _kept_pairs(old, new):
        if before and after.type.alters(before.type) and not after.type.widens(before.type):
            name, fitted = spell(after.name), converted(after.name, after.type)
            too_large = f"{name} IS NOT NULL AND {fitted} IS NULL"
            yield f"UPDATE {old.name} SET {name} = NULL WHERE {too_large}"
            yield f"ALTER TABLE {old.name} ALTER COLUMN {name} SET DATA TYPE {after.type}"


def _new_column_obstacles(old: TableSpec, new: TableSpec) -> Iterator[str]:
    pairs = _kept_pairs(old, new)
    remade = [after for before, after in pairs if before and needs_conversion(before, after)]
    positions = {column.name: index for index, column in enumerate(old.columns)}
    places = {b.name: positions[a.name] for a, b in pairs if a and b not in remade}
    possible = sorted(new.columns, key=lambda column: places.get(column.name, len(positions)))
    if possible != list(new.columns):
        why = " A column whose type it cannot alter is made anew." * bool(remade)
        yield (
            f"{new.name}: Snowflake cannot reorder columns, and adds new ones at the end.{why}"
            f" List them as: {', '.join(spell(column.name) for column in possible)}."
        )
    for column in remade:
        if cause := hindrance(new, column):
            yield (
                f"{new.name.child(column.name)}: its type changes only by way of a new column,"
                f" which {cause} prevents. Deploy it without that first, and then change the type."
            )
    for before, after in pairs:
        if before is None and after.default and not is_constant(after.default):
            yield (
                f"{new.name.child(after.name)}: Snowflake adds a column only with a constant"
                f" default, not {after.default}. Use a constant or none, or declare a new table"
                " and copy the rows to it."
            )


def _kept_column_obstacles(old: TableSpec, new: TableSpec) -> Iterator[str]:
    for before, after in column_pairs(old, new):
        if before and after and _sets_default(before, after):
            yield (
                f"{new.name.child(after.name)}: Snowflake can drop a default but not set one (it is"
                f" {_described(before)}). Write it as it is, or {_new_default(old, before, after)}"
            )


def _new_default(table: TableSpec, old: Column, new: Column) -> str:
    """The steps that give a column another default."""
    alter, column = f"\n    ALTER TABLE {table.name}", spell(old.name)
    if all(sequence_in(each.default, table.name.parent) for each in (old, new)):
        return f"run:{alter} ALTER COLUMN {column} SET DEFAULT {new.default};"
    if not (new.default and is_constant(new.default)):
        return "declare a new table and copy the rows to it."
    spare = Identifier(f"{old.name}_NEW")
    return (
        "move the column to the end of its list in config and run:"
        f"{alter} ADD COLUMN {column_definition(replace(new, name=spare, nullable=True))};"
        f"\n    UPDATE {table.name} SET {spell(spare)} = {column};"
        f"{alter} DROP COLUMN {column};"
        f"{alter} RENAME COLUMN {spell(spare)} TO {column};"
    )


def _sets_default(old: Column, new: Column) -> bool:
    return _default(new) not in ((), _default(old)) and not needs_conversion(old, new)


def _default(column: Column) -> tuple[object, ...]:
    """What fills a missing value, in a form that ignores case and spacing. Empty for nothing."""
    if column.autoincrement:
        return column.autoincrement_start, column.autoincrement_step
    values = tuple(token.value for token in tokenize(column.default or ""))
    return () if (column.default or "").strip().upper() == "NULL" else values


def _described(column: Column) -> str:
    return "an autoincrement" if column.autoincrement else column.default or "not set"
