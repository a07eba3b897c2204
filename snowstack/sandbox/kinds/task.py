import json
from dataclasses import replace
from typing import Any

from snowstack.ddl.actions import Action, SetFields
from snowstack.ddl.commands import Create
from snowstack.ddl.errors import compilation_error
from snowstack.ddl.parse.cursor import Cursor
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.kinds.task import TaskSpec
from snowstack.model.kinds.warehouse import WarehouseSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import Spec
from snowstack.sandbox.arguments import full_name
from snowstack.sandbox.kind import Kind, Moves, as_held
from snowstack.sandbox.objects import is_statement
from snowstack.sandbox.parameters import DEFAULTS, recorded_parameters
from snowstack.sandbox.registry import context_function, statement, timer
from snowstack.sandbox.result import Result, status
from snowstack.sandbox.session import Session
from snowstack.sandbox.statements.show import shown_as
from snowstack.sandbox.tagging import is_tagging
from snowstack.sandbox.tasks import graphs, history, runs
from snowstack.sandbox.tasks.history import Task
from snowstack.sandbox.tasks.syntax import check_syntax

timer(runs.TaskScheduler)

_FIRST_SIZE = "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE"
_SUSPEND, _RESUME = SetFields({"started": False}), SetFields({"started": True})


class Tasks(Kind[TaskSpec]):
    """`sandbox up` changes a whole graph at once, so only statements must suspend its root."""

    spec = TaskSpec
    show_columns = (
        "created_on:time name id database_name schema_name owner comment warehouse schedule"
        " predecessors state definition condition allow_overlapping_execution error_integration"
        " last_committed_on:time last_suspended_on:time owner_role_type config task_relations"
        " last_suspended_reason"
    )
    # A run takes no time on the virtual clock. Its session takes the session parameters.
    recorded = frozenset(
        {
            *DEFAULTS.keys() - {"AUTOCOMMIT"},
            "ALLOW_OVERLAPPING_EXECUTION",
            "LOG_LEVEL",
            "OVERLAP_POLICY",
            _FIRST_SIZE,
            "USER_TASK_TIMEOUT_MS",
        }
    )
    can_be_cloned = True

    def define(self, session: Session, command: Create) -> Spec:
        spec = super().define(session, command)
        old = session.catalog.get(spec.key)
        if not (command.or_alter and old):
            return spec
        assert isinstance(spec, TaskSpec)
        spec = replace(spec, started=old.spec.started)
        if replace(spec, tagged=old.spec.tagged) != old.spec:
            graphs.require_stopped(session.catalog, old.spec)
        return spec

    def cloned(self, session: Session, original: Task, copy: Task, moves: Moves) -> Task:
        """As on Snowflake, a clone starts suspended."""
        return _restarted(session, copy.with_fields(started=False))

    def build(self, session: Session, entry: Task, command: Create) -> Task:
        if is_statement(session) and entry.spec.after:
            graphs.require_stopped(session.catalog, entry.spec)
        if entry.spec.warehouse and any(each.name == _FIRST_SIZE for each in command.unmodelled):
            raise compilation_error(f"A task with a WAREHOUSE cannot have a {_FIRST_SIZE}.")
        return _restarted(session, entry)

    def alter(self, session: Session, entry: Task, action: Action) -> Spec:
        is_switch = action == _SUSPEND or (action == _RESUME and not entry.spec.after)
        if not is_switch and not is_tagging(action):
            graphs.require_stopped(session.catalog, entry.spec)
        if action == _RESUME:
            owner = session.rights.of_owner(entry)
            runs.require_may_run(owner, entry.spec)
            if entry.spec.warehouse:
                owner.require(session.find(WarehouseSpec, entry.spec.warehouse, owner), "USAGE")
        spec = super().alter(session, entry, action)
        assert isinstance(spec, TaskSpec)
        is_orphaned = entry.spec.after and not spec.after
        return replace(spec, started=False) if is_orphaned else spec

    def privileges_for(self, action: Action) -> tuple[str, ...]:
        return ("OPERATE",) if action in (_SUSPEND, _RESUME) else super().privileges_for(action)

    def change(self, session: Session, old: Task, new: Task) -> Task:
        now = session.catalog.now
        new = new.but(state=history.settle(session.catalog, old, now).state)
        if old.spec.started and not new.spec.started:
            return new.with_state(suspended=now, reason="USER_SUSPENDED")
        keeps_pace = old.spec.started and old.spec.schedule == new.spec.schedule
        return new if keeps_pace else _restarted(session, new)

    def verify(self, session: Session, old: Task | None, new: Task) -> None:
        graphs.require_sound(session, new)
        if new.spec.statement and (old is None or old.spec.statement != new.spec.statement):
            check_syntax(new.spec.statement, new.name.parent)
        if new.spec.warehouse and (old is None or old.spec.warehouse != new.spec.warehouse):
            session.find(WarehouseSpec, new.spec.warehouse)

    def renaming(self, session: Session, entry: Task, name: ObjectName) -> None:
        raise UnsupportedError("renaming a task")

    def dropping(self, session: Session, entry: Task) -> None:
        if is_statement(session) and entry.spec.after:
            graphs.require_stopped(session.catalog, entry.spec)
        history.settle(session.catalog, entry, session.catalog.now)
        graphs.unlink(session.catalog, entry.name)

    def wanted(self, spec: TaskSpec, held: Spec | None) -> Spec | None:
        """An `existing` task may come without its statement, and then it cannot run here."""
        return spec if spec.statement else as_held(held) or replace(spec, started=False)

    def describe(self, session: Session, entry: Task) -> Result:
        return shown_as(session, self.show_columns, [entry])

    def shown(self, session: Session, entry: Task) -> dict[str, Any]:
        spec, state = entry.spec, entry.state
        predecessors = [str(name) for name in spec.after]
        overlaps = recorded_parameters(entry).get("ALLOW_OVERLAPPING_EXECUTION", "false")
        return {
            "id": str(entry.id),
            "warehouse": spec.warehouse and spec.warehouse.last,
            "schedule": spec.schedule or None,
            "predecessors": json.dumps(predecessors, indent=2),
            "task_relations": json.dumps({"Predecessors": predecessors}),
            "state": "started" if spec.started else "suspended",
            "definition": spec.statement,
            "condition": spec.when or None,
            "allow_overlapping_execution": "null" if spec.after else overlaps.lower(),
            "error_integration": "null",
            "last_committed_on": state["resumed"] if spec.started else None,
            "last_suspended_on": state.get("suspended"),
            "last_suspended_reason": state.get("reason"),
        }


def _restarted(session: Session, task: Task) -> Task:
    return task.with_state(resumed=session.catalog.now, settled=session.catalog.now, failures=0)


@statement("EXECUTE TASK")
def execute_task(session: Session, text: str) -> Result:
    """Snowflake returns before the run. Here it is over, and a failure is in TASK_HISTORY."""
    cursor = Cursor(text, session.scope)
    cursor.expect("EXECUTE TASK")
    task = session.find(TaskSpec, cursor.name(TaskSpec.parts))
    if not cursor.done:
        raise UnsupportedError(f"EXECUTE TASK ... {cursor.word()}", cursor.token.start)
    session.rights.require(task, "OPERATE")
    runs.require_may_run(session.rights.of_owner(task), task.spec)
    if task.spec.after:
        raise SqlError(f"EXECUTE TASK needs a root task, and {task.name} is none.", 91455, "22000")
    session.commit()
    runs.run_graph(session.sandbox, task, history.BY_HAND)
    return status(f"Task {task.name.last} is scheduled to run immediately.")


@context_function("SYSTEM$TASK_DEPENDENTS_ENABLE")
def enable_dependents(session: Session, name: object) -> str:
    root = session.find(TaskSpec, full_name(session, str(name)))
    below = graphs.task_graph(session.catalog).downstream(root.key)
    with session.defining():
        for task in reversed(graphs.tasks_at(session.catalog, {root.key, *below})):
            if not task.spec.started:
                session.execute(f"ALTER TASK {task.name} RESUME")
    return "Task dependents enabled."
