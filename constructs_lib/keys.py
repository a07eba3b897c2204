"""A table's primary, unique and foreign keys, which are resources of their own."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cdktf_cdktf_provider_snowflake.table_constraint import TableConstraint

from constructs_lib.addresses import logical_id
from constructs_lib.blueprint import Blueprint
from constructs_lib.resource import Arguments, Resource, attribute, type_name
from snowstack.model.kinds.table import ForeignKey, TableSpec, UniqueKey
from snowstack.model.names import MAX_IDENTIFIER_LENGTH, spell
from snowstack.model.spec import RELATION, Key


class _Constraint(NamedTuple):
    type: str
    part: str  # Of its address.
    name: str
    key: UniqueKey


def key_resources(table: TableSpec, main: Resource, blueprint: Blueprint) -> Iterator[Resource]:
    constraints = list(_constraints(table))
    if not constraints:
        return
    # The provider ignores a key's new name, and may add a new key before it drops the one in its
    # way. So any edit drops all of the table's keys, and then adds them. No rows are touched.
    definitions = sorted(_definition(constraint) for constraint in constraints)
    yield (edited := main.trigger("keys", *definitions))
    for constraint in constraints:
        arguments: Arguments = {
            "name": spell(constraint.name),
            "type": constraint.type,
            # Unknown when the table is made again, so that the key is too.
            "table_id": attribute(main.address, "fully_qualified_name"),
            "columns": constraint.key.columns,
            "rely": False,  # Snowflake does not enforce keys, so queries must not trust them.
        }
        resource = main.beside(TableConstraint, constraint.part, arguments)
        resource.replace_triggered_by.append(edited.address)
        if table.adopt:
            resource.import_id = "❄️".join((arguments["name"], constraint.type, table.name.quoted))
        if isinstance(constraint.key, ForeignKey):
            _point(resource, constraint.key, blueprint)
        yield resource


def _constraints(table: TableSpec) -> Iterator[_Constraint]:
    """Those that the stack makes. An adopted table's unnamed keys have names it cannot know."""
    return (c for c in _declared(table) if c.key.name or not table.adopt)


def _declared(table: TableSpec) -> Iterator[_Constraint]:
    if key := table.primary_key:
        yield _Constraint("PRIMARY KEY", "primary", key.name or _name(table, "PK"), key)
    for word, keys in (("unique", table.unique_keys), ("foreign", table.foreign_keys)):
        seen = Counter[tuple[str, ...]]()
        for key in keys:
            seen[key.columns] += 1
            again = str(seen[key.columns]) if seen[key.columns] > 1 else ""
            name = key.name or _name(table, *key.columns, f"{word[0].upper()}K{again}")
            kind = "UNIQUE" if word == "unique" else "FOREIGN KEY"
            yield _Constraint(kind, f"{word}{again}-{logical_id(key.columns)}", name, key)


def _name(table: TableSpec, *words: str) -> str:
    return "_".join((table.name.last, *words))[-MAX_IDENTIFIER_LENGTH:]


def _definition(constraint: _Constraint) -> str:
    key = constraint.key
    target = (*key.references, *key.referenced_columns) if isinstance(key, ForeignKey) else ()
    return "\0".join((constraint.type, constraint.name, *key.columns, "", *target))


def _point(resource: Resource, key: ForeignKey, blueprint: Blueprint) -> None:
    references: Arguments = {"table_id": key.references.quoted, "columns": key.referenced_columns}
    resource.arguments["foreign_key_properties"] = {"references": references}
    target = Key(RELATION, key.references)
    table, main = blueprint.project.specs.get(target), blueprint.main(target)
    if not (main and isinstance(table, TableSpec)):
        return
    references["table_id"] = attribute(main.address, "fully_qualified_name")
    # Snowflake adds a foreign key only after the key that it points to, and drops it before.
    for constraint in _constraints(table):
        is_target = set(constraint.key.columns) == set(key.referenced_columns)
        if is_target and not isinstance(constraint.key, ForeignKey):
            resource.replace_triggered_by += (
                f"{type_name(TableConstraint)}.{main.id}-{constraint.part}",
                # A key that turns from unique to primary is new, and that triggers nothing.
                f"{type_name(None)}.{main.id}-keys",
            )
