"""Runs tasks as their owners, each graph in order, as the clock reaches them."""

from contextlib import closing

from snowstack.model.errors import SnowstackError, SqlError, UnsupportedError
from snowstack.model.kinds.task import TaskSpec
from snowstack.model.spec import Key
from snowstack.sandbox.access import Rights
from snowstack.sandbox.kinds.warehouse import has_warehouse, no_warehouse
from snowstack.sandbox.parameters import session_parameters
from snowstack.sandbox.resolver import RunningResolver
from snowstack.sandbox.sandbox import Sandbox
from snowstack.sandbox.session import Session
from snowstack.sandbox.store import INTERRUPTED
from snowstack.sandbox.tasks import history
from snowstack.sandbox.tasks.graphs import task_graph, tasks_at
from snowstack.sandbox.tasks.history import FAILED, NOT_NEEDED, SUCCEEDED, Outcome, Task
from snowstack.sandbox.translate import translate

FAILURES_BEFORE_SUSPENSION = 10

_PASSED_OVER = Outcome(SUCCEEDED)  # Unlike a run, it has no query id.


class TaskScheduler:
    """It does not stop the clock for a task whose WHEN is false and stays so until rows change."""

    def due(self, sandbox: Sandbox) -> int | None:
        now = sandbox.catalog.now
        ticks = [(at, root) for root in _roots(sandbox) if (at := history.next_tick(root, now))]
        # A WHEN takes a query, so it is asked only where it decides the answer.
        ticks.sort(key=lambda tick: (tick[0], bool(tick[1].spec.when)))
        return next((at for at, root in ticks if not _is_idle(sandbox, root)), None)

    def fire(self, sandbox: Sandbox, at: int) -> None:
        catalog = sandbox.catalog
        due = [root.key for root in _roots(sandbox) if history.next_tick(root, at - 1) == at]
        # An earlier one may have dropped or suspended a later one.
        for root in (task for task in map(catalog.get, due) if task and task.spec.started):
            with sandbox.atomically():
                catalog.now = at
                catalog.put(history.settle(catalog, root, at - 1).with_state(settled=at))
            run_graph(
                sandbox, root, history.BY_SCHEDULE if root.spec.schedule else history.BY_TRIGGER
            )


def run_graph(sandbox: Sandbox, root: Task, trigger: str) -> None:
    if root.id in sandbox.running_roots:
        raise UnsupportedError(f"EXECUTE TASK from inside a run of {root.name}")
    sandbox.running_roots.add(root.id)
    try:
        outcomes = _run_in_order(sandbox, root, trigger)
    finally:
        sandbox.running_roots.remove(root.id)
    if trigger != history.BY_HAND and outcomes[root.key] != NOT_NEEDED:
        failed = any(outcome.state == FAILED for outcome in outcomes.values())
        _count_failures(sandbox, root.key, failed)


def _run_in_order(sandbox: Sandbox, root: Task, trigger: str) -> dict[Key, Outcome]:
    """A suspended task counts as a success, but one of several predecessors must really run."""
    catalog = sandbox.catalog
    graph = task_graph(catalog)
    outcomes = {root.key: _run_on_record(sandbox, root, root, trigger)}
    for task in tasks_at(catalog, graph.downstream(root.key)):
        before = [outcomes.get(key) for key in graph.sources[task.key]]
        is_ready = all(outcome and outcome.state == SUCCEEDED for outcome in before)
        if is_ready and (len(before) == 1 or set(before) != {_PASSED_OVER}):
            runs = task.spec.started
            outcomes[task.key] = (
                _run_on_record(sandbox, task, root, trigger) if runs else _PASSED_OVER
            )
    return outcomes


def _run_on_record(sandbox: Sandbox, task: Task, root: Task, trigger: str) -> Outcome:
    outcome = _run(sandbox, task)
    if (task, trigger, outcome) != (root, history.BY_TRIGGER, NOT_NEEDED):
        with sandbox.atomically():
            history.record(sandbox.catalog, task, root, trigger, outcome)
    return outcome


def require_may_run(rights: Rights, spec: TaskSpec) -> None:
    """`rights` are those of the task's owner."""
    for privilege in ("EXECUTE TASK", *["EXECUTE MANAGED TASK"] * (spec.warehouse is None)):
        if not rights.has_on_account(privilege):
            cause = f"Cannot execute task, {privilege} privilege must be granted to owner role"
            raise SqlError(cause, 91089, "23001")


def _roots(sandbox: Sandbox) -> list[Task]:
    tasks = sandbox.catalog.of(TaskSpec)
    return sorted((t for t in tasks if t.spec.started and not t.spec.after), key=lambda t: t.id)


def _session_of(sandbox: Sandbox, task: Task) -> Session:
    session = sandbox.owner_session(task)
    for name, value in session_parameters(task):
        session.set_parameter(name, value)
    return session


def _condition(session: Session, task: Task) -> tuple[bool, bool]:
    """Whether its WHEN holds, and whether that depends on the time."""
    if not task.spec.when:
        return True, False
    query = translate(f"SELECT ({task.spec.when}\n)::BOOLEAN", RunningResolver(session))
    return bool(query.execute(session.sandbox.store.connection)[0][0]), query.uses_clock


def _is_idle(sandbox: Sandbox, task: Task) -> bool:
    try:
        return not any(_condition(_session_of(sandbox, task), task))
    except SnowstackError:
        return False  # Its run fails, and says why.


def _run(sandbox: Sandbox, task: Task) -> Outcome:
    # Closing the session rolls back a transaction that the task left open.
    with closing(_session_of(sandbox, task)) as session:
        try:
            if not _condition(session, task)[0]:
                return NOT_NEEDED
            require_may_run(session.rights, task.spec)
            if task.spec.warehouse and not has_warehouse(session):
                raise no_warehouse()
            return Outcome(query_id=session.execute(task.spec.statement).query_id)
        except SqlError as error:
            if error.code == INTERRUPTED:
                raise
            return Outcome(FAILED, f"{error.code:06}", error.message)
        except SnowstackError as error:
            return Outcome(FAILED, error_message=str(error))


def _count_failures(sandbox: Sandbox, key: Key, failed: bool) -> None:
    root = sandbox.catalog.get(key)
    if root is None or not (failed or root.state["failures"]):
        return
    failures = root.state["failures"] + 1 if failed else 0
    limit = root.spec.suspend_task_after_num_failures
    if failed and failures == (FAILURES_BEFORE_SUSPENSION if limit is None else limit):
        root = root.with_fields(started=False).with_state(
            suspended=sandbox.catalog.now, reason="SUSPENDED_DUE_TO_ERRORS"
        )
    with sandbox.atomically():
        sandbox.catalog.put(root.with_state(failures=failures))
