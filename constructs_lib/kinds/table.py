from collections.abc import Iterable
from typing import Any

from cdktf_cdktf_provider_snowflake import table

from constructs_lib.base import SnowflakeObject, located
from constructs_lib.blueprint import Blueprint
from constructs_lib.columns import column_block
from constructs_lib.keys import key_resources
from constructs_lib.keywords import as_columns
from constructs_lib.resource import Arguments, Resource
from snowstack.model.kinds.table import TableSpec


class Table(SnowflakeObject[TableSpec, table.Table]):
    """`Table(schema, "ORDERS", columns={"ID": "NUMBER(9)"}, primary_key=["ID"])`"""

    spec_type = TableSpec
    resource_type = table.Table
    previews = ("table", "table_constraint")
    has_piped_id = True

    @classmethod
    def shorthand(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return as_columns(fields, "columns")

    @classmethod
    def arguments(cls, spec: TableSpec) -> Arguments:
        return {
            **located(spec),
            "column": [column_block(column, spec.name.parent) for column in spec.columns],
            "cluster_by": spec.cluster_by or None,
            "change_tracking": spec.change_tracking or None,
            "data_retention_time_in_days": spec.data_retention_time_in_days,
        }

    @classmethod
    def complete(cls, spec: TableSpec, main: Resource, blueprint: Blueprint) -> Iterable[Resource]:
        if not spec.change_tracking:  # Turning it off would empty a stream that someone else made.
            main.ignore_changes.append("change_tracking")
        return key_resources(spec, main, blueprint)
