"""Binds a tree against the catalog, inlining the views and SQL functions that it uses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from sqlglot import exp

from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.names import ObjectName
from snowstack.model.types import DataType
from snowstack.sandbox.translate.casts import cast
from snowstack.sandbox.translate.context import Context, Rows
from snowstack.sandbox.translate.environment import SqlFunction, StoredTable, View
from snowstack.sandbox.translate.values import Value, wrong_types
from snowstack.sql.bind import Fault, Field, Relation, bind
from snowstack.sql.bind.sources import table_call
from snowstack.sql.parse import parse_expression
from snowstack.sql.tokens import line_and_column

Result = TypeVar("Result")
_DML = (exp.Insert, exp.Update, exp.Delete, exp.Merge)


class RebindError(Exception):
    """The tree was completed from the data, so its names must be resolved again."""


def translated(
    cx: Context,
    tree: exp.Expr,
    translate: Callable[[Context, exp.Expr], Result],
    parameters: Mapping[Field, Value] | None = None,
) -> Result:
    while True:
        cx.fields.update(parameters or {})
        _bind(cx, tree, parameters or ())
        try:
            return translate(cx, tree)
        except RebindError:
            cx.reset()


def _bind(cx: Context, tree: exp.Expr, parameters: Iterable[Field]) -> None:
    bind(
        tree,
        lambda name, node: _relation(cx, name, node),
        table_function=lambda name, node: _table_function(cx, name, node),
        text_of=lambda node: str(cx.evaluate(cx.value(node))),
        parameters=parameters,
        into=cx.bound,
    )
    if cx.bound.not_analysed:
        raise UnsupportedError(*cx.bound.not_analysed[0])
    if any(mark.parent_select is None for mark in cx.bound.join_marks):
        raise UnsupportedError("the outer join operator (+) outside SELECT")
    if cx.bound.faults:
        raise _fault_error(cx.bound.faults[0], tree.meta.get("text", ""))
    cx.effects.used |= cx.bound.used


def _fault_error(fault: Fault, text: str) -> SqlError:
    if fault.kind == "unknown-column":
        line, column = line_and_column(text, fault.offset or 0)
        place = f"SQL compilation error: error line {line} at position {column - 1}"
        return SqlError(f"{place}\n{fault.message}", 904, offset=fault.offset)
    error = compilation_error(
        fault.message, 2028 if fault.kind == "ambiguous-column" else 1003, "42601"
    )
    error.offset = fault.offset
    return error


def _relation(cx: Context, name: ObjectName, node: exp.Expr) -> Relation:
    written = node.parent if isinstance(node.parent, exp.Schema) else node
    statement = written.parent
    if isinstance(statement, _DML) and written.arg_key == "this":
        if statement.args.get("overwrite") or statement.root().meta.get("overwrite"):
            cx.env.target(name, "TRUNCATE")
        target = cx.env.target(name, statement.key.upper())
        for when in statement.args["whens"].expressions if statement.args.get("whens") else ():
            action = when.args["then"]  # Each needs its own privilege.
            cx.env.target(
                name, (action.name if isinstance(action, exp.Var) else action.key).upper()
            )
        return _stored(cx, target, node)
    found = cx.env.relation(name, cx.scope)
    if isinstance(found, View):
        return _view(cx, found, node)
    cx.effects.reads.add(found.name)
    return _stored(cx, found, node)


def _stored(cx: Context, table: StoredTable, node: exp.Expr) -> Relation:
    cx.relations[id(node)] = table
    hidden = [column.name for column in table.columns if column.hidden]
    return Relation(table.name, [column[:2] for column in table.columns], hidden)


def _view(cx: Context, view: View, node: exp.Expr) -> Relation:
    cx.effects.views.add(view.name)
    inner, rows = inline(cx, view.name, view.query, Context.rows, {})
    names = view.columns or [column.name for column in inner.bound.columns]
    if len(names) != len(rows.types):
        raise compilation_error(
            f"View definition for '{view.name}' declared {len(names)} column(s), "
            f"but view query produces {len(rows.types)} column(s).",
            2057,
            "42601",
        )
    cx.relations[id(node)] = rows
    return Relation(view.name, list(zip(names, rows.types, strict=True)))


def inline(
    cx: Context,
    name: ObjectName,
    text: str,
    translate: Callable[[Context, exp.Expr], Result],
    parameters: Mapping[Field, Value],
) -> tuple[Context, Result]:
    """Translate the text of a view, a function or a default in its own schema."""
    if name in cx.effects.inlining:
        raise compilation_error(f"'{name}' is defined in terms of itself.")
    inner = Context(cx.env, name.parent, cx.effects)
    inner.block = cx.block
    cx.effects.inlining.append(name)
    try:
        return inner, translated(inner, parse_expression(text), translate, parameters)
    except SqlError as error:
        error.offset = None  # It is a place in another text.
        raise
    finally:
        cx.effects.inlining.pop()


def overload(functions: Sequence[SqlFunction], arguments: Sequence[Value]) -> SqlFunction:
    """The overload whose parameters fit best."""
    fitting = [each for each in functions if len(each.parameters) == len(arguments)]
    if not fitting:
        raise wrong_types(functions[0].name.last, arguments)
    bases = [argument.base for argument in arguments]
    return max(
        fitting, key=lambda f: sum(p[1].base == b for p, b in zip(f.parameters, bases, strict=True))
    )


def passed(function: SqlFunction, arguments: Sequence[Value]) -> dict[Field, Value]:
    """A function's parameters with their values. Snowflake enforces no length or scale on them."""
    return {
        Field(name): value if value.base == type.base else cast(value, type)
        for (name, type), value in zip(function.parameters, arguments, strict=True)
    }


def call_arguments(node: exp.Expr) -> tuple[list[exp.Expr], dict[str, exp.Expr]]:
    """The positional and the named arguments of a call in FROM."""
    call = table_call(node)
    given = (call.expression if isinstance(call, exp.Dot) else call).expressions
    named = {each.name.upper(): each.expression for each in given if isinstance(each, exp.Kwarg)}
    return [each for each in given if not isinstance(each, exp.Kwarg)], named


def _table_function(cx: Context, name: ObjectName, node: exp.Expr) -> Relation:
    if isinstance(clause := table_call(node), exp.SemanticView):
        return _view(cx, cx.env.semantic_view(name, cx.scope, clause), node)
    if not isinstance(clause, exp.Anonymous | exp.Dot):
        given = (("FILE_FORMAT", node.args.get("format")), ("PATTERN", node.args.get("pattern")))
        options = {key: v.name if v.is_string else v.sql("snowflake") for key, v in given if v}
        cx.effects.volatile = True
        places = (each.name for each in node.root().find_all(exp.Parameter))
        width = max((int(place) for place in places if place.isdigit()), default=0)
        return _stored(cx, cx.env.stage(name.last, options, width), node)
    positional, named = call_arguments(node)
    count = len(positional) + len(named)
    for function in cx.env.functions(name, cx.scope):
        if not isinstance(function.returns, DataType) and len(function.parameters) == count:
            cx.table_functions[id(node)] = function
            return Relation(function.name, function.returns)
    if any(cx.bound.field(column) for column in table_call(node).find_all(exp.Column)):
        raise UnsupportedError(f"the table function {name} with a column as an argument")
    table = cx.env.table_function(
        name,
        [_constant(cx, argument) for argument in positional],
        {key: _constant(cx, argument) for key, argument in named.items()},
    )
    if table is None:
        raise UnsupportedError(f"the table function {name}")
    cx.effects.volatile = True
    return _stored(cx, table, node)


def _constant(cx: Context, argument: exp.Expr) -> object:
    if isinstance(argument, exp.Tuple):  # As in FILES => ('a', 'b').
        return [_constant(cx, each) for each in argument.expressions]
    return cx.evaluate(cx.value(argument))


def table_function_rows(cx: Context, node: exp.Expr) -> Rows:
    """The body of a SQL table function, with its arguments in place."""
    function = cx.table_functions[id(node)]
    arguments = [cx.value(each) for each in in_order(function, *call_arguments(node))]
    rows = inline(cx, function.name, function.body, Context.rows, passed(function, arguments))[1]
    types = [] if isinstance(function.returns, DataType) else [t for _, t in function.returns]
    if len(types) != len(rows.types):
        raise compilation_error(
            f"The query of '{function.name}' does not give the declared columns."
        )
    pairs = zip(rows.columns(), types, strict=True)
    return rows.select([returned(function, *pair) for pair in pairs])


def returned(function: SqlFunction, result: Value, declared: DataType) -> Value:
    if result.base == declared.base:
        return result
    if function.is_new and result.base != "NULL":
        actual = f"actual return type '{result.type}'"
        raise SqlError(
            f"Declared return type '{declared}' is incompatible with {actual}", 90207, "42601"
        )
    return cast(result, declared)


def in_order(
    function: SqlFunction, positional: list[exp.Expr], named: dict[str, exp.Expr]
) -> list[exp.Expr]:
    rest = [name for name, _ in function.parameters[len(positional) :]]
    if set(rest) != set(named):
        raise compilation_error(
            f"named arguments do not match the parameters of {function.name.last}"
        )
    return positional + [named[name] for name in rest]
