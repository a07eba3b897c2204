"""The statements that bring each external table and pipe up to date."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from snowstack.analysis.data_loss import DataLossError, Loss
from snowstack.analysis.project import Project
from snowstack.flows.connection import Connection, Record
from snowstack.flows.dbt.account import Account
from snowstack.flows.dbt.backfill import Backfill
from snowstack.flows.dbt.inferred import InferredTable, refreshing
from snowstack.flows.dbt.selection import Staged
from snowstack.model.errors import SnowstackError
from snowstack.model.kinds.external_table import ExternalTableSpec
from snowstack.model.kinds.pipe import PipeSpec
from snowstack.model.wording import counted

_SPARE = "Leave it out with --select."


class Plan(NamedTuple):
    action: str  # `{files}` stands for those that it has loaded.
    statements: list[str]
    then: Callable[[list[Record]], str] | None = None  # Acts on their results, and says how.

    def run(self, connection: Connection) -> tuple[str, list[str]]:
        """What it did, and a line for each file that `ON_ERROR` let pass with faults."""
        with connection.undone_by("ROLLBACK"):
            results = [row for sql in self.statements for row in connection.change(sql)]
        loaded = sum(row.get("status") in ("LOADED", "PARTIALLY_LOADED") for row in results)
        faulty = (row for row in results if row.get("errors_seen"))
        faults = ["{file}: {status}: {first_error}".format(**file) for file in faulty]
        done = self.action.format(files=counted(loaded, "file")), self.then and self.then(results)
        return "; ".join(filter(None, done)), faults


class Planner:
    """It never replaces what Terraform owns, so the next deploy has nothing to undo."""

    def __init__(self, project: Project, connection: Connection, full_refresh: bool) -> None:
        self._project, self._full_refresh = project, full_refresh
        self._connection, self._account = connection, Account(connection)
        self._backfills = {
            pipe.key: Backfill(pipe, load, self._account)
            for pipe, load in project.loads
            if pipe.backfill
        }

    def require_ready(self, specs: Sequence[Staged], remedy: str) -> None:
        """Stop before any change if something is not deployed, or rows would be lost."""
        deployed = (s for s in specs if isinstance(s, PipeSpec) or not s.infer_schema)
        if absent := [spec for spec in deployed if not self._account.shown(spec)]:
            more = f", nor do {len(absent) - 1} more" if absent[1:] else ""
            first = f"The {absent[0].kind()} {absent[0].name}"
            raise SnowstackError(f"{first} does not exist yet{more}. {remedy}")
        reloaded = (self._backfills.get(spec.key) for spec in specs if self._full_refresh)
        losses = [
            Loss(fill.table, f"a full refresh would discard its {counted(rows, 'row')}", _SPARE)
            for fill in filter(None, reloaded)
            if fill.table not in self._project.allow_data_loss and (rows := fill.count_rows())
        ]
        if losses:
            raise DataLossError(losses)

    def plan(self, spec: Staged) -> Plan:
        return self._for_pipe(spec) if isinstance(spec, PipeSpec) else self._for_table(spec)

    def _for_table(self, table: ExternalTableSpec) -> Plan:
        if not table.infer_schema:
            return Plan("refreshed", [refreshing(table)])
        inferred = InferredTable(self._project, self._connection, table)
        held = self._account.shown(table)
        if held and inferred.is_as_declared(held) and not self._full_refresh:
            return Plan("refreshed", [refreshing(table)], partial(inferred.adapt, held))
        return Plan("replaced" if held else "created", inferred.creating(bool(held)))

    def _for_pipe(self, pipe: PipeSpec) -> Plan:
        fill = self._backfills.get(pipe.key)
        if fill is None:
            if pipe.auto_ingest:
                return Plan("left to its pipe", [])
            return Plan("refreshed", [f"ALTER PIPE {pipe.name} REFRESH"])
        if not self._full_refresh:
            return Plan("loaded {files}", [*fill.copies(fill.missing(), force=False)])
        copies = fill.copies(fill.everything(), force=True)
        return Plan("reloaded {files}", ["BEGIN", f"DELETE FROM {fill.table}", *copies, "COMMIT"])
