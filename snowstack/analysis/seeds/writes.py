"""What a table's seeds write, and what a load that can run again must refuse."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from snowstack.analysis.queries import Query
from snowstack.analysis.seeds.block import is_made_up
from snowstack.analysis.seeds.scripts import SeedScript, seed_error
from snowstack.model.findings import Finding
from snowstack.model.kinds.table import Column, TableSpec
from snowstack.model.names import spell
from snowstack.sql.parse import identifier

_WRITES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)


class _Filling(NamedTuple):
    """How one statement treats one column."""

    query: Query
    gives_values: bool
    leaves_to_table: bool


def target_of(tree: exp.Expr | None) -> exp.Expr | None:
    """The table that a statement writes to."""
    target: exp.Expr | None = tree.this if isinstance(tree, _WRITES) else None
    return target.this if isinstance(target, exp.Schema) else target


def loaded_columns(table: TableSpec, queries: Sequence[Query]) -> list[Column]:
    """Leaves out the numbers and times that the table makes up, unless a script uses them."""
    loaded = [
        column
        for column in table.columns
        if not is_made_up(column)
        or any(filling.gives_values for filling in _fillings(column, table, queries))
        or (not column.autoincrement and any(_reads(query, table, column) for query in queries))
    ]
    return loaded or list(table.columns)


def _reads(query: Query, table: TableSpec, column: Column) -> bool:
    """Then other cells may point to this load's values, so the rows must all come from it."""
    if query.tree is None or not _uses_own_rows(query, table):
        return False
    return column.name in map(identifier, query.tree.find_all(exp.Identifier))


def _uses_own_rows(query: Query, table: TableSpec) -> bool:
    only_adds = isinstance(query.tree, exp.Insert) and not query.tree.args.get("overwrite")
    return sum(use.key == table.key for use in query.tables) > int(only_adds)


def refusals(table: TableSpec, scripts: Sequence[SeedScript]) -> Iterator[Finding]:
    queries = [query for script in scripts for query in script.statements]
    for query in queries:
        yield from _other_targets(query, table)
    for column in table.columns:
        if column.autoincrement:
            yield from _mixed_numbering(column, table, queries)
    for index, script in enumerate(scripts):
        if index and not all(each.seed.rerun_on_script_change for each in scripts[: index + 1]):
            yield from _uses_of_earlier_rows(script, table)


def _other_targets(query: Query, table: TableSpec) -> Iterator[Finding]:
    if query.tree is None:
        return
    use = next((use for use in query.tables if use.node is target_of(query.tree)), None)
    if use is None:
        cause = f"this statement is not an INSERT, UPDATE, DELETE or MERGE on {table.name} alone"
        yield seed_error(table.name, query.source.locate(0), cause, "remove or split it")
    elif use.key != table.key:
        cause = f"the seed is for {table.name}, but this statement writes to {use.key.name}"
        fix = "correct the name, or give that table a seed of its own"
        yield seed_error(table.name, query.source.locate(use.offset), cause, fix)


def _mixed_numbering(
    column: Column, table: TableSpec, queries: Sequence[Query]
) -> Iterator[Finding]:
    """The scratch table would number the rest, so the real one would give those numbers again."""
    fillings = list(_fillings(column, table, queries))
    given = next((each.query for each in fillings if each.gives_values), None)
    left = next((each.query for each in fillings if each.leaves_to_table), None)
    if given and left:
        cause = (
            f"this statement leaves the autoincrement column {spell(column.name)} to the table,"
            f" but {given.source.locate(0)} gives it values, and the numbers could collide"
        )
        fix = "give it a value in all of the table's seed rows, or in none"
        yield seed_error(table.name, left.source.locate(0), cause, fix)


def _uses_of_earlier_rows(script: SeedScript, table: TableSpec) -> Iterator[Finding]:
    """Seeds that load at different times cannot see each other's rows."""
    for query in script.statements:
        if _uses_own_rows(query, table):
            cause = (
                "this statement reads or changes an earlier seed's rows, but with"
                " `rerun_on_script_change` off the two do not always load together"
            )
            fix = "put them in one file, or turn that on for all of the table's seeds"
            yield seed_error(table.name, query.source.locate(0), cause, fix)


def _fillings(column: Column, table: TableSpec, queries: Sequence[Query]) -> Iterator[_Filling]:
    for query in queries:
        tree = query.tree
        for write in tree.find_all(*_WRITES) if isinstance(tree, exp.Merge) else (tree,):
            if isinstance(write, exp.Insert):
                defaults = set(_takes_default(write, column, table))
                yield _Filling(query, False in defaults, True in defaults)
            elif isinstance(write, exp.Update):
                names = (identifier(change.this.this) for change in write.expressions)
                yield _Filling(query, column.name in names, leaves_to_table=False)


def _takes_default(insert: exp.Insert, column: Column, table: TableSpec) -> list[bool]:
    """For each row of its VALUES, or once for all rows."""
    listed = insert.this.expressions if insert.this else ()
    names = [identifier(name.find(exp.Identifier) or name) for name in listed]
    names = names or [each.name for each in table.columns]
    source = insert.expression  # In a MERGE it is one row.
    if column.name not in names or not isinstance(source, exp.Values | exp.Tuple):
        return [column.name not in names]
    rows = source.expressions if isinstance(source, exp.Values) else [source]
    index = names.index(column.name)
    values = (value for row in rows for value in row.expressions[index : index + 1])
    return [isinstance(value, exp.Var) and value.name == "DEFAULT" for value in values]
