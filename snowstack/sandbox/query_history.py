"""The statements that a sandbox has run, for ACCOUNT_USAGE.QUERY_HISTORY."""

import json
import re
from typing import TYPE_CHECKING, NamedTuple

from snowstack.model.errors import SqlError
from snowstack.model.names import DML
from snowstack.sandbox.catalog import DAY
from snowstack.sandbox.result import Result, new_query_id
from snowstack.sandbox.store import Store
from snowstack.sql.tokens import COMMENT, QUOTED, STRING

if TYPE_CHECKING:
    from snowstack.sandbox.session import Session

KEPT = 365 * DAY
LONGEST_TEXT = 100_000
HIDDEN = "'***'"

_BATCH = 1000  # A write for each statement would cost as much as a small statement does.
_WITH_ROWS = ("SELECT", *DML)
_TAKES_A_SECRET = re.compile(r"crypt|credentials", re.IGNORECASE)
_FIRST_WORD = re.compile(rf"(?>(?:\s|;|{COMMENT})*)([A-Za-z]*)", re.DOTALL)
_MAYBE_SECRET = re.compile(
    rf"(?P<name>{QUOTED})|(?P<comment>{COMMENT})|{STRING}"
    rf"|(?P<option>(?:password|secret|token)\s*=\s*)(?:{STRING}|{QUOTED}|\S+)",
    re.DOTALL | re.IGNORECASE,
)


class Run(NamedTuple):
    """One statement, under the names of QUERY_HISTORY's columns."""

    query_id: str
    query_text: str
    start_time: int
    user_name: str
    role_name: str
    database_name: str | None
    schema_name: str | None
    warehouse_name: str | None
    execution_status: str
    error_code: int | None
    rows_inserted: int = 0
    rows_updated: int = 0
    rows_deleted: int = 0


class QueryHistory:
    """Written in batches and outside any transaction, so a process that is killed loses some."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unwritten: list[Run] = []

    def note(self, session: "Session", outcome: Result | SqlError) -> None:
        """Record the statement that the session is running."""
        place = session.database, session.schema, session.warehouse
        circumstances = session.catalog.now, session.user, session.role, *place
        if isinstance(outcome, SqlError):  # A typing error may hide a secret from any pattern.
            text = f"{_first_word(session.text)} ..."
            run = Run(new_query_id(), text, *circumstances, "FAIL", outcome.code)
        else:
            text = _without_secrets(session.text, outcome)[:LONGEST_TEXT]
            run = Run(outcome.query_id, text, *circumstances, "SUCCESS", None, *_changes(outcome))
        self._unwritten.append(run)
        if len(self._unwritten) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        runs, self._unwritten = self._unwritten, []
        if runs:
            clock = runs[-1].start_time
            with self._store.aside(keeps_rows=True) as cursor:
                cursor.execute("DELETE FROM log WHERE topic = 'runs' AND clock < ?", [clock - KEPT])
                cursor.execute("INSERT INTO log VALUES ('runs', ?, ?)", [clock, json.dumps(runs)])

    def runs(self, now: int) -> list[Run]:
        """Oldest first."""
        runs = [*map(Run._make, self._store.records("runs")), *self._unwritten]
        return [run for run in runs if run.start_time >= now - KEPT]


def _first_word(text: str) -> str:
    match = _FIRST_WORD.match(text)
    return match[1].upper() if match else ""


def _without_secrets(text: str, result: Result) -> str:
    """Queries, DML and COPY stay whole, as their strings are data. All else loses its strings."""
    holds_data = result.kind in _WITH_ROWS or _first_word(text) == "COPY"
    if holds_data and not _TAKES_A_SECRET.search(text):
        return text
    return _MAYBE_SECRET.sub(_hide, text)


def _hide(match: re.Match[str]) -> str:
    return " " if match["comment"] else match["name"] or f"{match['option'] or ''}{HIDDEN}"


def _changes(result: Result) -> list[int]:
    """The rows that were inserted, updated and deleted."""
    if result.kind == "SELECT":
        return []
    counts = dict.fromkeys(("inserted", "updated", "deleted"), 0)
    for index, name in enumerate(result.names):
        change = "inserted" if name == "rows_loaded" else name.removeprefix("number of rows ")
        if change in counts:
            counts[change] += sum(row[index] for row in result.rows)
    return list(counts.values())
