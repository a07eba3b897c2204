"""Loads one table. Readers see all of its old rows until they see all of its new ones."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from snowstack.flows.connection import NOT_THERE, Connection
from snowstack.flows.inflow.casts import ALTERED
from snowstack.flows.inflow.columns import Filled, Shape
from snowstack.flows.inflow.destination import Destination
from snowstack.flows.inflow.export import Export
from snowstack.flows.inflow.ledger import Entry
from snowstack.flows.inflow.selection import Choice
from snowstack.model.errors import BadValueError, SqlError
from snowstack.model.names import ObjectName, spell, string_literal

_COLUMN_IN_ERROR = re.compile(r'\[".*":(\d+)\]')
_ALTERED_VALUE = re.compile(f"(?:'|JSON: ?)(.*){ALTERED}", re.DOTALL)
_LONGEST_CAUSE = 300
_REMEDY = "exclude it, list the value in `null_if`, or keep it as text with the type VARCHAR"


class Load:
    def __init__(
        self,
        connection: Connection,
        destination: Destination,
        export: Export,
        choice: Choice,
        filled: list[Filled],
    ) -> None:
        self._connection, self._destination, self._filled = connection, destination, filled
        self._target, self._files = choice.target, choice.source.files
        self._prefix = f"SNOWSTACK_LOADING_{_digest(choice.target.last)[:8].upper()}_"
        values = ",\n    ".join(column.value for column in filled)
        self._rows = (
            f"({', '.join(spell(column.name) for column in filled)})\n"
            f"FROM (\n  SELECT\n    {values}\n  FROM {export.location(choice.source).sql}\n)\n"
            f"FILE_FORMAT = (FORMAT_NAME = {string_literal(str(export.parquet))})\n"
            "PATTERN = '.*[.]parquet' ON_ERROR = ABORT_STATEMENT FORCE = TRUE"
        )
        # It changes with the export, its files and the flow's settings.
        self.resume_key = _digest((export.info, self._files, filled))

    def in_place(self, entry: Entry) -> int:
        """The table stays the same object, so its grants, policies and streams stay too."""
        change = self._connection.change
        self._drop_abandoned()
        change("BEGIN")
        with self._connection.undone_by("ROLLBACK"):
            change(f"TRUNCATE TABLE {self._target}")
            rows = self._copy(self._target)
            self._record(entry, rows)
            change("COMMIT")
        return rows

    def aside(self, entry: Entry, old: Shape, new: Shape) -> int:
        """Fill a second table of the new shape, and put that in the table's place."""
        change, target = self._connection.change, self._target
        self._drop_abandoned()
        work = target.parent.child(self._prefix + uuid4().hex[:8].upper())
        dropping = f"DROP TABLE IF EXISTS {work}"
        with self._unless_overtaken(work, old), self._connection.undone_by(dropping):
            for statement in _reshaping(work, target, old, new) if old else _creating(work, new):
                change(statement)
            rows = self._copy(work)
            self._destination.look_for(work.last)
            entry = entry._replace(created_on=self._destination.created_on(work.last))
            self._claim(entry)
            change(f"ALTER TABLE {work} {'SWAP WITH' if old else 'RENAME TO'} {target}")
        if old:
            change(dropping)
        self._record(entry, rows)
        self._destination.ledger.keep_only(target.last, entry.created_on)
        return rows

    @contextmanager
    def _unless_overtaken(self, work: ObjectName, old: Shape) -> Iterator[None]:
        """A second run may change the table meanwhile, or take `work` for a killed run's."""
        try:
            yield
        except SqlError as error:
            destination, table = self._destination, self._target.last
            destination.look_for(table)
            is_gone = error.code in NOT_THERE and work.last in error.message
            if not is_gone and destination.shape(table) == old:
                raise
            cause = f"another run was loading {self._target} at the same time, so this one gave way"
            raise BadValueError(cause, "run it again when that one has ended") from None

    def _drop_abandoned(self) -> None:
        """A killed run leaves the table that it was filling, or the one that it had swapped out."""
        for name in (name for name in self._destination.tables if name.startswith(self._prefix)):
            self._connection.change(f"DROP TABLE IF EXISTS {self._target.parent.child(name)}")

    def _claim(self, entry: Entry) -> None:
        """Before the swap, so that the next run knows the table on either side of it."""
        ledger, table = self._destination.ledger, self._target.last
        # Under the sandbox's clock, both tables may have one time of creation.
        if twin := ledger.find(table, entry.created_on):
            entry = twin._replace(columns=sorted({*twin.columns, *entry.columns}), resume_key="")
        ledger.record(table, entry)

    def _record(self, entry: Entry, rows: int) -> None:
        done = entry._replace(resume_key=self.resume_key, rows=rows)
        self._destination.ledger.record(self._target.last, done)

    def _copy(self, table: ObjectName) -> int:
        if not self._files:
            return 0
        try:
            files = self._connection.change(f"COPY INTO {table} {self._rows}")
        except SqlError as error:
            raise self._explained(error) from None
        counts = [file["rows_loaded"] for file in files if file["status"] == "LOADED"]
        if len(counts) != len(self._files) and not self._connection.dry_run:
            raise BadValueError(f"{len(counts)} files were loaded, and {len(self._files)} listed")
        return sum(counts)

    def _explained(self, error: SqlError) -> Exception:
        """Snowflake's own advice is to skip the rows that fail."""
        if not (found := _COLUMN_IN_ERROR.search(error.message)):
            return error
        column = self._filled[int(found[1]) - 1]
        cause = error.message.partition("\n  File '")[0]
        if altered := _ALTERED_VALUE.search(cause):
            cause = f"the type would round, cut or null the value '{altered[1]}'"
        if len(cause) > _LONGEST_CAUSE:
            cause = f"{cause[:_LONGEST_CAUSE]}..."
        return BadValueError(f"column {spell(column.name)} ({column.type}): {cause}", _REMEDY)


def _creating(work: ObjectName, shape: Shape) -> Iterator[str]:
    columns = ",\n  ".join(f"{spell(name)} {type}" for name, type in shape.items())
    yield f"CREATE TABLE {work} (\n  {columns}\n) CHANGE_TRACKING = TRUE"


def _reshaping(work: ObjectName, target: ObjectName, old: Shape, new: Shape) -> Iterator[str]:
    """A copy of the old table's definition keeps its grants, and the columns' policies and tags."""
    yield f"CREATE TABLE {work} LIKE {target} COPY GRANTS"
    # Any column may have to go, and a table needs one at all times.
    yield f"ALTER TABLE {work} ADD COLUMN {work.last} BOOLEAN"
    for name in (name for name in old if old[name] != new.get(name)):
        yield f"ALTER TABLE {work} DROP COLUMN {spell(name)}"
    for name in (name for name in new if new[name] != old.get(name)):
        yield f"ALTER TABLE {work} ADD COLUMN {spell(name)} {new[name]}"
    yield f"ALTER TABLE {work} DROP COLUMN {work.last}"
    yield f"ALTER TABLE {work} SET CHANGE_TRACKING = TRUE"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
