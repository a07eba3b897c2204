"""Stops any plan that would drop a column or empty a table, though config has not changed.

The judge runs only after an edit, and the state has not seen what was done by hand.
"""

import json
from collections import defaultdict
from typing import Any

from constructs_lib.blueprint import Blueprint
from constructs_lib.resource import NOTHING, Resource, condition, escape, hcl_string, type_name
from snowstack.deploy import GUARD_ADDRESS
from snowstack.deploy.live import live_tables_json_sql
from snowstack.model.kinds.schema import SchemaSpec
from snowstack.model.kinds.table import TableSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import Key

# The default timeout, with the plan's time as nanoseconds. A resource keeps the one that it was
# made with, which tells at plan time what the plan makes.
_PLAN_MARK = '20m${formatdate("YYMMDDhhmmss", plantimestamp())}ns'
_IS_MADE = f'contains(timeouts[*].read, "{_PLAN_MARK}")'

# A database's locals. Its id takes the place of each `@`, here and in the checks. Terraform is slow
# with many values, so column names stay JSON text until they are seen to differ.
_LOCALS = {
    "live": """{
  for row in jsondecode(try(snowflake_execute.@-live.query_results[0].LISTED, "[]")) :
  join(".", [local.@-name, row[0], row[1]]) => { names = row[2], has_rows = row[3] == "YES" }...
}""",
    # The account's tables that config has too, by name.
    "found": """{
  for table in setintersection(keys(local.@-live), keys(local.@-tables)) :
  table => local.@-live[table][0]
}""",
    "missing": """{
  for table, names in {
    for t, live in local.@-found :
    t => jsondecode(live.names) if live.names != local.@-tables[t].names
  } : table => setsubtract(names, jsondecode(local.@-tables[table].names))
}""",
    "unmigrated": """{
  for table, columns in {
    for t, names in local.@-missing : t => [
      for new, old in try(local.@-renamed[t], {}) :
      old if contains(names, old) && !contains(jsondecode(local.@-found[t].names), new)
    ]
  } : table => columns if length(columns) > 0
}""",
    "undeclared": """{
  for table, columns in {
    for t, names in local.@-missing : t => [
      for name in setsubtract(names, lookup(local.@-unmigrated, t, [])) :
      name if !contains(local.@-allowed, [t, name])
    ]
  } : table => columns if length(columns) > 0
}""",
    "emptied": f"""concat(
  [
    for container in [for name, timeouts in local.@-containers : name if {_IS_MADE}] : container
    if anytrue([for t, live in local.@-live : live[0].has_rows if startswith(t, "${{container}}.")])
  ],
  [
    for table, timeouts in {{
      for t, live in local.@-found : t => local.@-tables[t].timeouts if live.has_rows
    }} : table if {_IS_MADE} && !contains(local.@-allowed, [table])
  ]
)""",
}
# The id holds the name that a table has now. What else has one of its names is not ours.
_NONE_OURS = '!contains([for t, _ in {} : local.@-tables[t].id == replace(t, ".", "|")], true)'
_COLUMNS = '${{join("\\n", flatten([for t, names in {} : formatlist("  %s.%s", t, names)]))}}'
_CHECKS = {
    _NONE_OURS.format("local.@-undeclared"): f"""\
Stopped before any change, because data would be lost. These columns are in Snowflake but not in \
config, so they would be dropped:
{_COLUMNS.format("local.@-undeclared")}
If one was renamed, set `renamed_from`. To keep one, declare it. To give its data up, add its full \
name to "allow_data_loss" in config.json.""",
    # Unknown where the judge is to run, so that a plan can be shown before `migrate`.
    f'{_NONE_OURS.format("local.@-unmigrated")} || {GUARD_ADDRESS}.id == ""': f"""\
Stopped before any change, because data would be lost. These columns still have the name in their \
`renamed_from`, so they would be dropped:
{_COLUMNS.format("local.@-unmigrated")}
Run `snowstack migrate --target snowflake`, and then deploy again.""",
    "length(local.@-emptied) == 0": """\
Stopped before any change, because the plan would make anew what already exists with rows:
${join("\\n", [for t in local.@-emptied : format("  %s", t)])}
If the plan says that it is tainted, as after a deploy that was cut off, run `terraform untaint` \
with its address in the stack's folder. If you undid a rename that had been stopped, set \
`renamed_from` to the name that it was to get. If it was never deployed, set `adopt`. To give its \
rows up, add its name to "allow_data_loss" in config.json.""",
}
# The provider answers a failed query with no rows. That is right only in a plan that makes the
# database. Such a plan makes the checking resource too, whose `input` is the time of that plan.
_IS_READ = (
    "length(coalesce(snowflake_execute.@-live.query_results, [])) > 0"
    " || self.input == plantimestamp()"
)
_UNREAD = """\
Stopped before any change: the query for this database's columns failed (see the warning), so the \
plan cannot be checked for dropped columns. Remove the cause, or check the plan yourself and apply \
it with -replace=terraform_data.@-columns."""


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
            stack["resource"][type_name(main.kind)][main.id] = {
                "timeouts": {"read": _PLAN_MARK},
                "lifecycle": {"ignore_changes": ["timeouts"]},
            }
        own = {name: "${" + code.replace("@", prefix) + "}" for name, code in _LOCALS.items()}
        own |= {"name": escape(database.last), **_declared(tables, blueprint)}
        own["containers"] = f"${{{_by_name(containers, '.timeouts')}}}"
        stack["locals"] |= {f"{prefix}-{name}": value for name, value in own.items()}
        made = blueprint.main(Key.of_container(database))
        checks = _checks(prefix) | (_made_again_with(made.address) if made else {})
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


def _declared(tables: list[TableSpec], blueprint: Blueprint) -> dict[str, str]:
    """What the plan makes of each table, and what config says of its names."""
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
    return {
        "tables": f"${{{{ for name, t in {mains} : name => {planned} }}}}",
        "renamed": _literal(renamed),
        "allowed": _literal(allowed),
    }


def _by_name(mains: dict[ObjectName, Resource], attribute: str = "") -> str:
    pairs = (f"{hcl_string('.'.join(n))} = {main.address}{attribute}" for n, main in mains.items())
    return "{" + ", ".join(pairs) + "}"


def _literal(value: object) -> str:
    return f"${{jsondecode({hcl_string(json.dumps(value))})}}"


def _checks(prefix: str) -> dict[str, Any]:
    def check(*texts: str) -> dict[str, str]:
        return condition(*(text.replace("@", prefix) for text in texts))

    return {
        "input": "${plantimestamp()}",
        "lifecycle": {
            "ignore_changes": ["input"],
            "precondition": [check(*pair) for pair in _CHECKS.items()],
            "postcondition": [check(_IS_READ, _UNREAD)],
        },
    }


def _made_again_with(address: str) -> dict[str, str]:
    """The trigger is null, or unknown while that resource is yet to be made."""
    return {"triggers_replace": f'${{[null, null][{address}.id == "" ? 1 : 0]}}'}


def renamed_columns(table: TableSpec) -> dict[str, str]:
    return {c.name: c.renamed_from for c in table.columns if c.renamed_from}
