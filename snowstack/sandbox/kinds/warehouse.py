from typing import Any

from snowstack.ddl.actions import Action, SetFields, Verb
from snowstack.ddl.commands import Create
from snowstack.ddl.errors import invalid_property, invalid_value
from snowstack.model.errors import SqlError
from snowstack.model.kinds.warehouse import WarehouseSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import Key, Spec
from snowstack.sandbox.entry import Entry
from snowstack.sandbox.kind import Kind
from snowstack.sandbox.parameters import recorded_parameters
from snowstack.sandbox.relations import yes_no
from snowstack.sandbox.result import Result, listing, status
from snowstack.sandbox.session import Session

Warehouse = Entry[WarehouseSpec]


class Warehouses(Kind[WarehouseSpec]):
    spec = WarehouseSpec
    show_columns = (
        "name state type size min_cluster_count:int max_cluster_count:int started_clusters:int"
        " running:int queued:int is_default is_current auto_suspend:int auto_resume"
        " created_on:time owner comment enable_query_acceleration"
        " query_acceleration_max_scale_factor:int resource_monitor scaling_policy owner_role_type"
        " resource_constraint generation"
    )
    recorded = frozenset(
        {
            "GENERATION",
            "MAX_CONCURRENCY_LEVEL",
            "QUERY_ACCELERATION_MAX_SCALE_FACTOR",
            "RESOURCE_CONSTRAINT",
            "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS",
            "WAIT_FOR_COMPLETION",
        }
    )

    def build(self, session: Session, entry: Warehouse, command: Create) -> Warehouse:
        return entry.with_state(suspended=entry.spec.initially_suspended)

    def created(self, session: Session, entry: Warehouse) -> None:
        session.warehouse = entry.name.last

    def verify(self, session: Session, old: Warehouse | None, new: Warehouse) -> None:
        if new.spec.min_cluster_count > new.spec.max_cluster_count:
            raise invalid_value("MIN_CLUSTER_COUNT", new.spec.min_cluster_count)

    def alter(self, session: Session, entry: Warehouse, action: Action) -> Spec:
        if isinstance(action, SetFields) and "initially_suspended" in action.values:
            raise invalid_property("initially_suspended", self.spec.keyword)
        return super().alter(session, entry, action)

    def privileges_for(self, action: Action) -> tuple[str, ...]:
        return ("MODIFY",) if isinstance(action, SetFields) else super().privileges_for(action)

    def verb(self, session: Session, entry: Warehouse, verb: Verb) -> Result:
        if verb.word == "REFRESH":
            return super().verb(session, entry, verb)
        session.rights.require(entry, "OPERATE")
        if verb.word != "ABORT ALL QUERIES":  # No other query runs while this one does.
            with session.sandbox.atomically():
                session.catalog.put(entry.with_state(suspended=verb.word == "SUSPEND"))
        return status()

    def shown(self, session: Session, entry: Warehouse) -> dict[str, Any]:
        spec, suspended = entry.spec, entry.state["suspended"]
        recorded = recorded_parameters(entry)
        scale_factor = recorded.get("QUERY_ACCELERATION_MAX_SCALE_FACTOR", "8")
        return {
            "state": "SUSPENDED" if suspended else "STARTED",
            "type": spec.warehouse_type,
            "size": spec.warehouse_size.title(),
            "min_cluster_count": spec.min_cluster_count,
            "max_cluster_count": spec.max_cluster_count,
            "started_clusters": 0 if suspended else spec.min_cluster_count,
            "running": 0,
            "queued": 0,
            "is_default": "N",
            "is_current": yes_no(session.warehouse == spec.name.last),
            "auto_suspend": spec.auto_suspend,
            "auto_resume": str(spec.auto_resume).lower(),
            "enable_query_acceleration": str(spec.enable_query_acceleration).lower(),
            "query_acceleration_max_scale_factor": int(scale_factor),
            "resource_monitor": "null",
            "scaling_policy": spec.scaling_policy,
            "resource_constraint": recorded.get("RESOURCE_CONSTRAINT"),
            "generation": recorded.get("GENERATION"),
        }

    def describe(self, session: Session, entry: Warehouse) -> Result:
        row = {"created_on": entry.created_on, "name": entry.name.last, "kind": "WAREHOUSE"}
        return listing("created_on:time name kind", [row])


def warehouse_key(name: str) -> Key:
    return Key(WarehouseSpec.namespace, ObjectName.of(name))


def has_warehouse(session: Session) -> bool:
    """Whether the session's warehouse exists, is its role's to use, and runs or can resume."""
    entry = session.catalog.get(warehouse_key(session.warehouse or ""))
    if entry is None or not session.rights.has(entry, "USAGE"):
        return False
    return bool(entry.spec.auto_resume or not entry.state["suspended"])


def no_warehouse() -> SqlError:
    return SqlError(
        "No active warehouse selected in the current session.  "
        "Select an active warehouse with the 'use warehouse' command.",
        606,
        "57P03",
    )
