"""Primary, unique and foreign keys. Snowflake records them and enforces none."""

from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

from snowstack.ddl.alter import keys_of
from snowstack.ddl.errors import compilation_error
from snowstack.model.kinds.table import ForeignKey, TableSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import RELATION, Key
from snowstack.sandbox.catalog import Catalog
from snowstack.sandbox.entry import Entry
from snowstack.sandbox.session import Session


def check_foreign_key(session: Session, key: ForeignKey) -> None:
    parent = session.find(TableSpec, key.references)
    session.rights.require(parent, "REFERENCES")
    if parent.spec.existing:
        return  # The project need not know the keys of what is managed elsewhere.
    wanted = referenced_columns(session.catalog, key)
    if set(wanted) not in _offered(parent.spec) or len(wanted) != len(key.columns):
        cause = f"Table '{key.references}' has no primary or unique key that matches"
        raise compilation_error(f"{cause} ({', '.join(key.columns)}).", 2004, "42601")


def _offered(table: TableSpec) -> list[set[str]]:
    """The columns of each key that a foreign key may point to."""
    return [set(each.key.columns) for each in keys_of(table) if each.type != "FOREIGN KEY"]


def without_orphans(catalog: Catalog, old: TableSpec, new: TableSpec, restrict: bool) -> TableSpec:
    """Foreign keys go with the key that they point to: other tables', and the table's own."""
    lost = [columns for columns in _offered(old) if columns not in _offered(new)]

    def remaining(table: TableSpec) -> tuple[ForeignKey, ...]:
        keys = tuple(
            key
            for key in table.foreign_keys
            if key.references != old.name or set(referenced_columns(catalog, key)) not in lost
        )
        if restrict and keys != table.foreign_keys:
            raise compilation_error(f"Cannot drop the key: a foreign key of {table.name} needs it.")
        return keys

    for entry in _with_foreign_keys(catalog) if lost else ():
        if entry.name != old.name and (keys := remaining(entry.spec)) != entry.spec.foreign_keys:
            catalog.put(entry.with_fields(foreign_keys=keys))
    return replace(new, foreign_keys=remaining(new))


def referenced_columns(catalog: Catalog, key: ForeignKey) -> tuple[str, ...]:
    parent = catalog.get(Key(RELATION, key.references))
    primary_key = parent.spec.primary_key if parent and isinstance(parent.spec, TableSpec) else None
    return key.referenced_columns or (primary_key.columns if primary_key else ())


def _with_foreign_keys(catalog: Catalog) -> list[Entry[TableSpec]]:
    return [e for e in catalog.of(TableSpec) if e.definition.may_set("foreign_keys")]


def require_unreferenced(catalog: Catalog, name: ObjectName) -> None:
    """For DROP ... RESTRICT: no foreign key from outside may point to, or into, the object."""
    depth = len(name)
    for entry in _with_foreign_keys(catalog):
        targets = (key.references[:depth] for key in entry.spec.foreign_keys)
        if entry.name[:depth] != name and name in targets:
            raise compilation_error(f"Cannot drop {name}: a foreign key of {entry.name} needs it.")


def forget_tables(catalog: Catalog, dropped: Container[ObjectName]) -> None:
    """A foreign key goes with the table that it points to."""
    for entry in _with_foreign_keys(catalog):
        keys = tuple(key for key in entry.spec.foreign_keys if key.references not in dropped)
        if keys != entry.spec.foreign_keys:
            catalog.put(entry.with_fields(foreign_keys=keys))


def follow_columns(catalog: Catalog, table: TableSpec) -> None:
    """Other tables' foreign keys follow this table's renamed columns."""
    names = {column.renamed_from: column.name for column in table.columns if column.renamed_from}
    for entry in _with_foreign_keys(catalog) if names else ():
        keys = tuple(key.following(table.name, names) for key in entry.spec.foreign_keys)
        if keys != entry.spec.foreign_keys:
            catalog.put(entry.with_fields(foreign_keys=keys))


def key_rows(catalog: Catalog, entry: Entry[TableSpec]) -> Iterator[dict[str, Any]]:
    """A row for each column of each key, with the values that SHOW ... KEYS pick from."""
    for number, (key_type, key) in enumerate(keys_of(entry.spec), 1):
        name = key.name or f"SYS_CONSTRAINT_{entry.id}_{number}"
        for index, column in enumerate(key.columns):
            own = _place(entry.name, column)
            row = own | {"type": key_type, "constraint_name": name, "key_sequence": index + 1}
            row["created_on"] = entry.created_on
            if isinstance(key, ForeignKey):
                columns = referenced_columns(catalog, key)
                parent = _place(key.references, columns[index] if index < len(columns) else None)
                row |= {f"fk_{label}": value for label, value in own.items()}
                row |= {f"pk_{label}": value for label, value in parent.items()}
                row |= {"fk_name": name, "update_rule": "NO ACTION", "delete_rule": "NO ACTION"}
            yield row


def _place(table: ObjectName, column: str | None) -> dict[str, Any]:
    labels = ("database_name", "schema_name", "table_name", "column_name")
    return dict(zip(labels, (*table, column), strict=True))
