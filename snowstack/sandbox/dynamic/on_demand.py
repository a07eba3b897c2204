"""The refreshes that a statement asks for: REFRESH, and a new table's first."""

import json
from collections import Counter
from typing import Any

from snowstack.analysis.schedule import SHORTEST_PERIOD_SECONDS
from snowstack.ddl.errors import compilation_error
from snowstack.sandbox.catalog import SECOND, Catalog
from snowstack.sandbox.dynamic import history
from snowstack.sandbox.dynamic.pipeline import Pipeline, feeding
from snowstack.sandbox.dynamic.refresh import Round
from snowstack.sandbox.dynamic.state import (
    DynamicTable,
    data_timestamp,
    needs_query,
    next_tick,
    state_of,
)
from snowstack.sandbox.result import Result, listing
from snowstack.sandbox.sandbox import Sandbox
from snowstack.sandbox.session import Session


def refresh_by_hand(session: Session, tables: list[DynamicTable]) -> Result:
    for name, count in Counter(table.name for table in tables).items():
        if count > 1:
            raise compilation_error(f"Duplicate Dynamic Table: {name}", 2008)
    done = refresh(session, tables, history.MANUAL)
    layout = "dt_name statistics refreshed_dt_count:int data_timestamp:time"
    return listing(layout, (_refresh_row(done, table) for table in tables))


def refresh(session: Session, tables: list[DynamicTable], trigger: str) -> Round:
    pipeline = feeding(session.catalog, (table.key for table in tables))
    new = {table.key for table in tables} if trigger == history.CREATION else ()
    for key, table in pipeline.tables.items():
        if key not in new:
            session.rights.require(table, "OPERATE")
    done = _refresh_now(session.sandbox, pipeline, trigger)
    if done.errors:
        raise done.failure()
    return done


def _refresh_row(done: Round, table: DynamicTable) -> dict[str, Any]:
    outcome = done.outcomes[table.key]
    counts = {
        "insertedRows": outcome.inserted,
        "copiedRows": outcome.copied,
        "deletedRows": outcome.deleted,
    }
    changed = any(counts.values())
    return {
        "dt_name": str(table.name),
        "statistics": json.dumps(counts, separators=(",", ":")) if changed else "No new data",
        "refreshed_dt_count": 1 + len(done.graph.upstream(table.key)) if changed else 0,
        "data_timestamp": done.at,
    }


def _refresh_now(sandbox: Sandbox, pipeline: Pipeline, trigger: str) -> Round:
    """Refresh a whole pipeline, outside the schedule."""
    catalog = sandbox.catalog
    tables = pipeline.tables.values()
    logged = (
        t for t in tables if trigger != history.CREATION or needs_query(catalog, t, catalog.now)
    )
    repeats = any(_last_attempt(catalog, table) == catalog.now for table in logged)
    at = _a_moment_later(catalog) if repeats else catalog.now
    return Round(sandbox, pipeline, pipeline.tables, trigger, at).run()


def _last_attempt(catalog: Catalog, table: DynamicTable) -> int:
    return max(data_timestamp(catalog, table) or 0, state_of(table).idle_since)


def _a_moment_later(catalog: Catalog) -> int:
    """A data timestamp names one refresh of a table, so a second one takes a millisecond.

    The clock stops short of a tick, since only the scheduler may take it there.
    """
    tick = next_tick(catalog, SHORTEST_PERIOD_SECONDS * SECOND, catalog.now)
    return min(catalog.now + 1, tick - 1)
