"""Turns an outflow into steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

from snowstack.analysis.filters import outflow_tables, require_effective, resolved, spellings
from snowstack.analysis.project import Project
from snowstack.flows.connection import Connection
from snowstack.flows.outflow.folder import Folder, folder_of
from snowstack.flows.outflow.statement import Unloading
from snowstack.flows.steps import KEPT, SKIPPED, UNLOADED, Outcome, Step
from snowstack.model.errors import BadValueError, did_you_mean
from snowstack.model.flows import SKIP, WRITENX, Command, Outflow, OutflowTable, inherited
from snowstack.model.kinds.dynamic_table import DynamicTableSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import RELATION, Key
from snowstack.model.wording import counted


class OutflowRun:
    def __init__(
        self, connection: Connection, project: Project, name: str, outflow: Outflow, fresh: set[str]
    ) -> None:
        """`fresh` names the tables that this run has loaded, and the folders it has written."""
        self._connection, self._project, self._name = connection, project, name
        self._outflow, self._fresh = outflow, fresh

    @contextmanager
    def steps(self) -> Iterator[list[Step]]:
        reader = self._connection.file_format(self._outflow.location.stage.parent, "JSON")
        yield [self._step(table, reader) for table in self._tables()]

    def _tables(self) -> list[OutflowTable]:
        outflow = self._outflow
        present = self._present() if outflow.filter or not outflow.tables else []
        for table in outflow.tables if present else ():
            # Under a misspelt name, its filter would not keep the real table's columns in.
            if table.filter and not (table.is_query or table.name in present):
                cause = f"there is no table or view {table.name}"
                raise BadValueError(cause, did_you_mean(table.name, present))
        if outflow.filter:
            require_effective(resolved(outflow.filter, present), chain(*map(spellings, present)))
        return outflow_tables(outflow, present)

    def _present(self) -> list[str]:
        shown = self._connection.records(f"SHOW OBJECTS IN SCHEMA {self._outflow.schema}")
        return [row["name"] for row in shown if not row["name"].startswith("SNOWSTACK_")]

    def _step(self, table: OutflowTable, reader: ObjectName) -> Step:
        name = self._outflow.schema.child(table.name)
        command = inherited(self._outflow.command, table.command)
        if command == SKIP:
            return Step.settled(str(name), SKIPPED)
        target = str(folder_of(self._outflow.location, table.name))
        return Step(str(name), target, partial(self._unload, table, command, reader))

    def _unload(self, table: OutflowTable, command: Command, reader: ObjectName) -> Outcome:
        connection, outflow = self._connection, self._outflow
        name = outflow.schema.child(table.name)
        folder = Folder(connection, outflow.location, name, reader)
        if command == WRITENX and folder.is_written():
            return Outcome(KEPT)
        if str(folder_of(outflow.location, table.name)) in self._fresh:
            cause = "another flow of this run has written the folder, and would lose its files"
            raise BadValueError(cause, "use another `location` or `name`")
        source, reads = str(name), [Key(RELATION, name)]
        if query := self._project.unloads.get((self._name, table.name)):
            source = f"({self._project.resolver.deployed_text(query)}\n)"
            reads = [use.key for use in query.tables]
        self._refresh(reads)
        if connection.dry_run and any(self._is_yet_to_come(key.name) for key in reads):
            return Outcome(UNLOADED, detail="its columns are known once the inflow has run")
        unloading = Unloading(source, connection.columns(source), table, outflow)
        detail = self._formulas(unloading)
        return Outcome(UNLOADED, folder.replace(unloading.sql, bool(table.partition_by)), detail)

    def _formulas(self, unloading: Unloading) -> str:
        """No value changes without a word."""
        query = None if self._connection.dry_run else unloading.counting_formulas()
        if cells := query and self._connection.rows(query)[0][0]:
            return f"put ' before {counted(cells, 'formula')}; see `escape_formulas`"
        return ""

    def _is_yet_to_come(self, table: ObjectName) -> bool:
        showing = f"SHOW TABLES IN SCHEMA {table.parent}"
        return str(table) in self._fresh and table.last not in (
            self._connection.shown(showing) or ()
        )

    def _refresh(self, reads: list[Key]) -> None:
        """Within their lag, dynamic tables would still show what was there before this run."""
        project = self._project
        declared = [key for key in reads if key in project.specs]
        read = {*declared, *project.reads.upstream(*declared)}
        for table in project.of(DynamicTableSpec):
            sources = project.reads.upstream(table.key) if table.key in read else ()
            if any(str(source.name) in self._fresh for source in sources):
                self._connection.change(f"ALTER DYNAMIC TABLE {table.name} REFRESH")
