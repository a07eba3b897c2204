"""INFORMATION_SCHEMA's table functions about tasks."""

from collections.abc import Mapping, Sequence
from typing import Any

from snowstack.model.kinds.task import TaskSpec
from snowstack.sandbox.arguments import Arguments, full_name
from snowstack.sandbox.registry import table_function
from snowstack.sandbox.result import Result, listing
from snowstack.sandbox.session import Session
from snowstack.sandbox.statements.show import shown_as
from snowstack.sandbox.tasks import graphs, history

_HISTORY_ARGUMENTS = (
    "SCHEDULED_TIME_RANGE_START SCHEDULED_TIME_RANGE_END RESULT_LIMIT TASK_NAME DATABASE_NAME"
    " SCHEMA_NAME ERROR_ONLY ROOT_TASK_ID"
)
_HISTORY_COLUMNS = (
    "QUERY_ID NAME DATABASE_NAME SCHEMA_NAME QUERY_TEXT CONDITION_TEXT STATE ERROR_CODE"
    " ERROR_MESSAGE SCHEDULED_TIME:time QUERY_START_TIME:time NEXT_SCHEDULED_TIME:time"
    " COMPLETED_TIME:time ROOT_TASK_ID RUN_ID:int RETURN_VALUE SCHEDULED_FROM ATTEMPT_NUMBER:int"
    " CONFIG"
)
_DEPENDENT_COLUMNS = (
    "CREATED_ON:time NAME DATABASE_NAME SCHEMA_NAME OWNER COMMENT WAREHOUSE SCHEDULE PREDECESSORS"
    " STATE DEFINITION CONDITION"
)


@table_function("TASK_DEPENDENTS")
def task_dependents(session: Session, args: Sequence[Any], named: Mapping[str, Any]) -> Result:
    given = Arguments(session, "TASK_NAME RECURSIVE", args, named)
    root = session.find(TaskSpec, full_name(session, given.text("TASK_NAME") or ""))
    below = graphs.task_graph(session.catalog).downstream(root.key)
    tasks = [
        task
        for task in graphs.tasks_at(session.catalog, {root.key, *below})
        if (given.flag("RECURSIVE", default=True) or root.name in (task.name, *task.spec.after))
        and session.rights.has(task, "MONITOR", "OPERATE")
    ]
    return shown_as(session, _DEPENDENT_COLUMNS, tasks)


@table_function("TASK_HISTORY")
def task_history(session: Session, args: Sequence[Any], named: Mapping[str, Any]) -> Result:
    given, rights = Arguments(session, _HISTORY_ARGUMENTS, args, named), session.rights
    start, end = (given.time(f"SCHEDULED_TIME_RANGE_{side}") for side in ("START", "END"))
    name, root = (given.text("TASK_NAME") or "").upper(), given.text("ROOT_TASK_ID")
    place = given.name("DATABASE_NAME") + given.name("SCHEMA_NAME")
    sees_all = rights.has_on_account("MONITOR EXECUTION")
    seen = {t.id for t in session.catalog.of(TaskSpec) if rights.has(t, "MONITOR", "OPERATE")}
    rows = [
        row | {"attempt_number": 1}
        for row in history.runs(session.catalog)
        if (sees_all or row["id"] in seen)
        and name in ("", row["name"].upper())
        and (row["database_name"], row["schema_name"])[: len(place)] == place
        and root in (None, row["root_task_id"])
        and (start or 0) <= row["scheduled_time"] <= (end or row["scheduled_time"])
        and (row["state"] == history.FAILED or not given.flag("ERROR_ONLY"))
    ]
    rows.sort(key=lambda row: row["scheduled_time"])
    return listing(_HISTORY_COLUMNS, rows[::-1][: given.limit()])
