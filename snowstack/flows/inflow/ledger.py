"""A schema's record of the tables that inflows have loaded.

It tells a flow's own tables from other people's, and a run that was cut short from one that ended.
"""

import json
from typing import NamedTuple

from snowstack.flows.connection import Connection
from snowstack.model.errors import BadValueError
from snowstack.model.names import ObjectName, string_literal

LEDGER = "SNOWSTACK_FLOW_LEDGER"

_VERSION = 1
_COLUMNS = (
    "VERSION NUMBER, TABLE_NAME VARCHAR, SOURCE VARCHAR, CREATED_ON VARCHAR, COLUMN_NAMES VARCHAR,"
    " RESUME_KEY VARCHAR, ROW_COUNT NUMBER"
)


class Entry(NamedTuple):
    source: str  # The flow and the table in the export.
    created_on: str  # Tells the table from a later one of the same name.
    columns: list[str]
    resume_key: str = ""  # Stands for what was loaded, until the whole run has succeeded.
    rows: int = 0


class Ledger:
    def __init__(self, connection: Connection, schema: ObjectName, exists: bool) -> None:
        self._connection, self._name, self._exists = connection, schema.child(LEDGER), exists
        self._touched: list[str] = []
        self._entries: dict[tuple[str, str], Entry] = {}
        # Under the sandbox's clock, a run that gave way leaves a twin entry, which has no rows.
        reading = f"SELECT * FROM {self._name} ORDER BY ROW_COUNT"
        for row in connection.records(reading) if exists else ():
            if row["version"] > _VERSION:
                raise BadValueError(f"{self._name} has a newer format", "upgrade snowstack")
            table = row["source"], row["created_on"], json.loads(row["column_names"])
            entry = Entry(*table, row["resume_key"], row["row_count"])
            self._entries[row["table_name"], entry.created_on] = entry

    def find(self, table: str, created_on: str) -> Entry | None:
        """While one table is to take another's place, each has its entry."""
        return self._entries.get((table, created_on))

    def create(self) -> None:
        if not self._exists:
            self._connection.change(f"CREATE TABLE IF NOT EXISTS {self._name} ({_COLUMNS})")
        self._exists = True

    def record(self, table: str, entry: Entry) -> None:
        """It is bookkeeping, so a dry run does not show it."""
        if self._connection.dry_run:
            return
        texts = table, entry.source, entry.created_on, json.dumps(entry.columns), entry.resume_key
        name, source, created, columns, key = map(string_literal, texts)
        self._connection.execute(
            f"UPDATE {self._name} SET SOURCE = {source}, COLUMN_NAMES = {columns},"
            f" RESUME_KEY = {key}, ROW_COUNT = {entry.rows}"
            f" WHERE TABLE_NAME = {name} AND CREATED_ON = {created}"
            if self.find(table, entry.created_on)
            else f"INSERT INTO {self._name}"
            f" VALUES ({_VERSION}, {name}, {source}, {created}, {columns}, {key}, {entry.rows})"
        )
        self._entries[table, entry.created_on] = entry

    def keep_only(self, table: str, created_on: str) -> None:
        """Forget the earlier tables of this name."""
        earlier = [time for name, time in self._entries if name == table and time != created_on]
        if earlier and not self._connection.dry_run:
            self._connection.execute(
                f"DELETE FROM {self._name} WHERE TABLE_NAME = {string_literal(table)}"
                f" AND CREATED_ON IN ({', '.join(map(string_literal, earlier))})"
            )

    def done_with(self, table: str) -> None:
        self._touched.append(string_literal(table))

    def finish(self) -> None:
        """The run has succeeded, so the next one writes these tables anew."""
        if self._touched and not self._connection.dry_run:
            tables = ", ".join(self._touched)
            self._connection.execute(
                f"UPDATE {self._name} SET RESUME_KEY = '' WHERE TABLE_NAME IN ({tables})"
            )
