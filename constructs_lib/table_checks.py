"""What each plan checks of a database's live tables, in Terraform's own language.

A database's id takes the place of each `@`. table_watch.py gives the locals that come from config.
"""

from typing import Any

from constructs_lib.resource import condition
from snowstack.deploy import GUARD_ADDRESS

# The default timeout, with the plan's time as nanoseconds. A resource keeps the one that it was
# made with, which tells at plan time what the plan makes.
PLAN_MARK = '20m${formatdate("YYMMDDhhmmss", plantimestamp())}ns'
_IS_MADE = f'contains(timeouts[*].read, "{PLAN_MARK}")'

# Terraform is slow with many values, so column names stay JSON text until they are seen to differ.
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
# Names as config needs them.
_SPELLED = "lookup(local.@-spelled, t, t)"
_QUOTED = (
    r"""replace(replace(name, "\"", "\"\""), "/(?s)^([^A-Z_].*|.*[^A-Z0-9_$].*)$/", "\"$1\"")"""
)
_COLUMNS = (
    '${{join("\\n", flatten([for t, names in {} :'
    f' [for name in names : format("  %s.%s", {_SPELLED}, {_QUOTED})]]))}}}}'
)
_CHECKS = {
    _NONE_OURS.format("local.@-undeclared"): f"""\
Stopped before any change, because data would be lost. These columns are in Snowflake but not in \
config, so they would be dropped:
{_COLUMNS.format("local.@-undeclared")}
If one was renamed, set `renamed_from`. To keep one, declare it. To give its data up, add its full \
name to "allow_data_loss" in config.json.""",
    "length(local.@-emptied) == 0": f"""\
Stopped before any change, because the plan would make anew what already exists with rows:
${{join("\\n", [for t in local.@-emptied : format("  %s", {_SPELLED})])}}
If the plan says that it is tainted, as after a deploy that was cut off, run `terraform untaint` \
with its address in the stack's folder. If you undid a rename that had been stopped, set \
`renamed_from` to the name that it was to get. If it was never deployed, set `adopt`. To give its \
rows up, add its name to "allow_data_loss" in config.json.""",
}
_RENAME_CHECK = {
    # Unknown where the judge is to run, so that a plan can be shown before `migrate`.
    f'{_NONE_OURS.format("local.@-unmigrated")} || {GUARD_ADDRESS}.id == ""': f"""\
Stopped before any change, because data would be lost. These columns still have the name in their \
`renamed_from`, so they would be dropped:
{_COLUMNS.format("local.@-unmigrated")}
Run `snowstack migrate --target snowflake`, and then deploy again.""",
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


def derived_locals(prefix: str, has_renames: bool) -> dict[str, str]:
    """Terraform parses each text many times in a plan, so what cannot apply is left out."""
    codes = _LOCALS if has_renames else _LOCALS | {"unmigrated": "{}"}
    return {name: "${" + code.replace("@", prefix) + "}" for name, code in codes.items()}


def checking_block(prefix: str, has_renames: bool) -> dict[str, Any]:
    def check(*texts: str) -> dict[str, str]:
        return condition(*(text.replace("@", prefix) for text in texts))

    checks = _CHECKS | (_RENAME_CHECK if has_renames else {})
    return {
        "input": "${plantimestamp()}",
        "lifecycle": {
            "ignore_changes": ["input"],
            "precondition": [check(*pair) for pair in checks.items()],
            "postcondition": [check(_IS_READ, _UNREAD)],
        },
    }
