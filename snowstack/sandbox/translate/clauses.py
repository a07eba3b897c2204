"""GROUP BY, DISTINCT, ORDER BY and LIMIT."""

from sqlglot import exp

from snowstack.ddl.errors import compilation_error
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.coercion import match_key, sort_key
from snowstack.sandbox.translate.context import Context, only
from snowstack.sandbox.translate.errors import refuse
from snowstack.sandbox.translate.functions.groups import SortKey
from snowstack.sandbox.translate.storage import storage_type
from snowstack.sandbox.translate.values import (
    BOOLEAN,
    COUNT,
    SEMI_STRUCTURED,
    Value,
    joined,
)
from snowstack.sql.bind import Field

_GROUPINGS: dict[type, str] = {
    exp.Rollup: "ROLLUP",
    exp.Cube: "CUBE",
    exp.GroupingSets: "GROUPING SETS",
    exp.Tuple: "",
}


def _key(cx: Context, node: exp.Expr) -> Value:
    """An item of GROUP BY or ORDER BY, where a number stands for a column."""
    field = cx.bound.field(node.unnest() if isinstance(node, exp.Paren) else node)
    return cx.field(field) if field else cx.value(node)


def hoist_constant_keys(cx: Context, group: exp.Group) -> None:
    """ROLLUP and its kin turn a key into NULL, which DuckDB does only to a column."""
    for node in group.walk(prune=lambda node: isinstance(node, exp.Query)):
        field = cx.bound.field(node.unnest()) if type(node.parent) in _GROUPINGS else None
        if field and (key := cx.field(field)).is_constant:
            cx.fields[field] = cx.hoist(key, cx.block.before_where)


def group_by(cx: Context, group: exp.Group, items: list[Field]) -> tuple[str, list[Value]]:
    """The clause, and its keys."""
    only(group, "expressions", "all")
    keys: list[Value] = []

    def grouping(node: exp.Expr) -> str:
        if type(node) in _GROUPINGS:
            return f"{_GROUPINGS[type(node)]} ({joined(map(grouping, node.expressions))})"
        keys.append(key := _key(cx, node))
        return f"CAST({key} AS {storage_type(key.type)})" if key.is_constant else key.sql

    if group.expressions:
        return f" GROUP BY {joined(map(grouping, group.expressions))}", keys
    plain = {n: cx.field(f) for n, f in enumerate(items, 1) if f not in cx.block.summaries}
    return f" GROUP BY {joined(plain) or '()'}", list(plain.values())


def _split_group(keys: list[Value]) -> str | None:
    """The refusal for keys that DuckDB may split one of Snowflake's groups by."""
    if any(key.base == "TIMESTAMP_TZ" for key in keys):
        return refuse(BOOLEAN, "grouping equal TIMESTAMP_TZ values with different offsets")
    if any(key.base in SEMI_STRUCTURED for key in keys):
        return refuse(
            BOOLEAN, "grouping equal VARIANTs that differ in a number's type or an offset"
        )
    return None


def group_checks(cx: Context, select: exp.Select, keys: list[Value]) -> tuple[list[str], list[str]]:
    """Tests for HAVING and for QUALIFY that fail where a group was split."""
    if not (refusal := _split_group(keys)):
        return [], []
    window = f"OVER (PARTITION BY {joined(match_key(k) for k in keys if not k.is_constant) or 0})"
    if not select.args.get("having") and not select.args["group"].find(*_GROUPINGS):
        # No group is hidden or repeated, so it is enough to look at the groups.
        return [], [f"CASE WHEN count(*) {window} > 1 THEN {refusal} ELSE TRUE END"]
    exact = f"row({joined(keys)})"
    mixed = cx.hoist(
        Value(f"({exact} IS DISTINCT FROM min({exact}) {window})", BOOLEAN), cx.block.after_where
    )
    return [f"CASE WHEN bool_or({mixed}) THEN {refusal} ELSE TRUE END"], []


def distinct(values: list[Value]) -> str:
    keys = [match_key(value) for value in values]
    if keys == values:
        return "DISTINCT "
    return f"DISTINCT ON ({joined(key for key in keys if not key.is_constant)}) "


def order_and_limit(cx: Context, node: exp.Expr, columns: list[Value]) -> str:
    if node.args.get("offset") and not node.args.get("limit"):
        raise compilation_error("OFFSET needs LIMIT or FETCH; LIMIT NULL takes all rows")
    sql = ""
    # Snowflake lets the one row of an aggregate be sorted by any column.
    order = None if cx.block.aggregates and not node.args.get("group") else node.args.get("order")
    if order and (keys := _order_keys(cx, order, columns)):
        sql = f" ORDER BY {joined(keys)}"
    for clause in ("limit", "offset"):
        if part := node.args.get(clause):
            if options := part.args.get("limit_options"):
                only(options, "rows")
            size = part.args.get("count") or part.expression
            count = cx.value(size) if size else Value("1", COUNT, 1)
            if count.constant not in (None, ""):
                sql += f" {clause.upper()} {cx.evaluate(cast(count, COUNT))}"
    return sql


def _order_keys(cx: Context, order: exp.Order, columns: list[Value]) -> list[SortKey]:
    keys = []
    of_distinct = isinstance(order.parent, exp.Select) and order.parent.args.get("distinct")
    for key in order.expressions:
        every = isinstance(key.this, exp.Var) and key.this.name == "ALL"
        for value in columns if every else [_key(cx, key.this)]:
            if value.is_constant or value.sql.isdigit():
                continue
            if of_distinct and value not in columns and value.sql.isidentifier():
                cause = f"[{cx.effects.names.get(value.sql)}] is not a valid order by expression"
                raise compilation_error(cause, 2024, "42601")
            if value in columns and sort_key(value) == value:
                value = Value(str(columns.index(value) + 1), COUNT)
            keys.append(
                SortKey(value, bool(key.args.get("desc")), bool(key.args.get("nulls_first")))
            )
    return keys
