"""Runs flows, inflows first, and goes on past a table that fails."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple, Protocol

from snowstack.account.target import open_target
from snowstack.analysis.flows import physical_flow
from snowstack.analysis.naming import Naming
from snowstack.analysis.project import Project
from snowstack.flows.connection import Connection
from snowstack.flows.inflow.run import InflowRun
from snowstack.flows.outflow.run import OutflowRun
from snowstack.flows.steps import FAILED, LOADED, RESUMED, SKIPPED, UNLOADED, Outcome, Step
from snowstack.model.errors import BadValueError, SqlError
from snowstack.model.flows import SKIP, Flow
from snowstack.model.names import ObjectName, spell


class Report(NamedTuple):
    flow: str
    source: str
    target: str
    status: str
    rows: int | None
    detail: str


class Watcher(Protocol):
    def __call__(self, flow: str, steps: Sequence[Step]) -> Iterable[Step]:
        """Give the steps back one by one, and show how far the flow is."""


class Run:
    def __init__(
        self, project: Project, flows: list[Flow], target: str, show: Callable[[str], None] | None
    ) -> None:
        """With `show` it is a dry run, which passes it each statement that would change things."""
        naming = Naming(replace(project.declared, flows=[*project.declared.flows, *flows]))
        self._project, self._target, self._show = replace(project, naming=naming), target, show
        self._flows = [physical_flow(flow, naming) for flow in flows]
        self._connections: dict[object, Connection] = {}
        self._inflows: list[InflowRun] = []
        self._fresh: set[str] = set()

    def reports(self, watch: Watcher) -> Iterator[Report]:
        inputs_failed = False
        with ExitStack() as self._closing:
            for flow in sorted(self._flows, key=lambda flow: flow.inflow is None):
                if flow.outflow and inputs_failed:  # It could mix new rows with stale ones.
                    yield Report(flow.name, "", "", SKIPPED, None, "an inflow failed")
                    continue
                for report in self._of_flow(flow, watch):
                    inputs_failed |= bool(flow.inflow) and report.status == FAILED
                    yield report
            for inflow in () if inputs_failed else self._inflows:
                inflow.finish()

    def _of_flow(self, flow: Flow, watch: Watcher) -> Iterator[Report]:
        body = flow.inflow or flow.outflow
        if body and body.command == SKIP:
            yield Report(flow.name, "", "", SKIPPED, None, "")
            return
        try:
            with self._start(flow).steps() as steps:
                for step in watch(flow.name, steps):
                    yield Report(flow.name, step.source, step.target, *self._outcome(step))
        except (SqlError, BadValueError) as error:
            yield Report(flow.name, "", "", FAILED, None, f"{flow.origin.at()}: {error}")

    def _start(self, flow: Flow) -> InflowRun | OutflowRun:
        if flow.outflow:
            connection = self._connect({}, None, flow.outflow.warehouse)
            return OutflowRun(connection, self._project, flow.name, flow.outflow, self._fresh)
        assert flow.inflow
        connection = self._connect(flow.inflow.login, flow.inflow.role, flow.inflow.warehouse)
        self._inflows.append(InflowRun(connection, self._project, flow.name, flow.inflow))
        return self._inflows[-1]

    def _outcome(self, step: Step) -> Outcome:
        try:
            outcome = step.run()
        except (SqlError, BadValueError) as error:
            return Outcome(FAILED, detail=str(error))
        if outcome.status in (LOADED, RESUMED, UNLOADED):
            self._fresh.add(step.target)
        is_planned = self._show and outcome.status in (LOADED, UNLOADED)
        return (
            Outcome(f"would be {outcome.status}", None, outcome.detail) if is_planned else outcome
        )

    def _connect(
        self, login: Mapping[str, str], role: str | None, warehouse: ObjectName | None
    ) -> Connection:
        """The sandbox has one session, which needs no role or warehouse."""
        project, is_sandbox = self._project, self._target == "sandbox"
        key = is_sandbox or (*login.items(), role, warehouse)
        if key not in self._connections:
            place = project.root, project.environment, self._target
            opened = self._closing.enter_context(open_target(*place, login))
            for statement in () if is_sandbox else self._session(role, warehouse):
                opened.execute(statement)
            self._connections[key] = Connection(opened.execute, is_sandbox, self._show)
        return self._connections[key]

    def _session(self, role: str | None, warehouse: ObjectName | None) -> Iterator[str]:
        """A deploy's role and warehouse, unless the flow has its own or there is no project."""
        settings = self._project.settings
        if role := role or (settings.roles.data_objects if settings.roles else None):
            yield f"USE ROLE {spell(role)}"
        if warehouse or self._project.specs:
            yield f"USE WAREHOUSE {warehouse or spell(settings.utility_warehouse)}"
