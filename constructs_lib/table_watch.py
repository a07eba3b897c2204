"""Stops any plan that would drop a column or empty a table, though config has not changed.

The judge runs only after an edit, and the state has not seen what was done by hand.
"""

import json
from collections import defaultdict
from typing import Any

from constructs_lib.blueprint import Blueprint
from constructs_lib.resource import NOTHING, Resource, escape, hcl_string, type_name
from constructs_lib.table_checks import PLAN_MARK, checking_block, derived_locals
from snowstack.deploy.live import live_tables_json_sql
from snowstack.model.kinds.schema import SchemaSpec
from snowstack.model.kinds.table import TableSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import Key


def watch_tables(stack: dict[str, Any], blueprint: Blueprint) -> None:
    by_database = defaultdict[ObjectName, list[TableSpec]](list)
    for table in sorted(blueprint.project.of(TableSpec), key=lambda table: table.name):
        if not table.existing:
            by_database[ObjectName(table.name[:1])].append(table)
    for database, tables in by_database.items():
        prefix = blueprint.logical_id("database", database)
        stack["resource"]["snowflake_execute"][f"{prefix}-live"] = {
            "execute": NOTHING,
            "revert": NOTHING,
            "query": escape(live_tables_json_sql(database)),
            "depends_on": blueprint.addresses([Key.of_container(database)]),
        }
        mains = [blueprint.resources[table.key][0] for table in tables]
        for main in mains:  # So no deploy, wherever it is cut off, leaves a table unwatched.
            main.depends_on.append(f"snowflake_execute.{prefix}-live")
        containers = _containers(database, blueprint)
        for main in (*mains, *containers.values()):
            # The mark goes over what the user sets, and `ignore_changes` under it.
            stack["resource"][type_name(main.kind)][main.id] = {"timeouts": {"read": PLAN_MARK}}
            main.ignore_changes.append("timeouts")
        has_renames = any(map(renamed_columns, tables))
        own = derived_locals(prefix, has_renames) | _declared(tables, containers, blueprint)
        own["name"] = escape(database.last)
        stack["locals"] |= {f"{prefix}-{name}": value for name, value in own.items()}
        made = blueprint.main(Key.of_container(database))
        checks = checking_block(prefix, has_renames)
        checks |= _made_again_with(made.address) if made else {}
        stack["resource"]["terraform_data"][f"{prefix}-columns"] = checks


def _containers(database: ObjectName, blueprint: Blueprint) -> dict[ObjectName, Resource]:
    """The database and its schemas, but for those that are given up.

    The provider makes PUBLIC by taking over the one that is there, so that tells nothing.
    """
    schemas = (s.name for s in blueprint.project.of(SchemaSpec) if s.name.parent == database)
    return {
        name: main
        for name in sorted((database, *schemas))
        if (main := blueprint.main(Key.of_container(name)))
        and name != database.child("PUBLIC")
        and not {name, database} & blueprint.project.allow_data_loss
    }


def _declared(
    tables: list[TableSpec], containers: dict[ObjectName, Resource], blueprint: Blueprint
) -> dict[str, str]:
    """What the plan makes of each object, and what config says of its names."""
    # A table that is being renamed is still in the account under its former name.
    named = {name: table for table in tables for name in (table.name, table.former_name) if name}
    mains = _by_name({name: blueprint.resources[table.key][0] for name, table in named.items()})
    planned = "{ id = t.id, timeouts = t.timeouts, names = jsonencode(t.column[*].name) }"
    renamed = {".".join(n): old for n, table in named.items() if (old := renamed_columns(table))}
    allowed = [
        (".".join(name), *given_up[3:])
        for given_up in sorted(blueprint.project.allow_data_loss)
        for name, table in named.items()
        if given_up[:3] == table.name
    ]
    current = {name: name for name in containers} | {n: table.name for n, table in named.items()}
    spelled = {".".join(n): str(now) for n, now in current.items() if ".".join(n) != str(now)}
    return {
        "containers": f"${{{_by_name(containers, '.timeouts')}}}",
        "spelled": _literal(spelled),
        "tables": f"${{{{ for name, t in {mains} : name => {planned} }}}}",
        "renamed": _literal(renamed),
        "allowed": _literal(allowed),
    }


def _by_name(mains: dict[ObjectName, Resource], attribute: str = "") -> str:
    pairs = (f"{hcl_string('.'.join(n))} = {main.address}{attribute}" for n, main in mains.items())
    return "{" + ", ".join(pairs) + "}"


def _literal(value: object) -> str:
    return f"${{jsondecode({hcl_string(json.dumps(value))})}}"


def _made_again_with(address: str) -> dict[str, str]:
    """The trigger is null, or unknown while that resource is yet to be made."""
    return {"triggers_replace": f'${{[null, null][{address}.id == "" ? 1 : 0]}}'}


def renamed_columns(table: TableSpec) -> dict[str, str]:
    return {c.name: c.renamed_from for c in table.columns if c.renamed_from}
