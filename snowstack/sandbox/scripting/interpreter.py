"""Runs a Scripting block."""

from collections import ChainMap
from collections.abc import Container
from itertools import pairwise

from snowstack.ddl.errors import compilation_error, invalid_identifier
from snowstack.ddl.parse.cursor import Cursor
from snowstack.model.edits import Edit, apply_edits
from snowstack.model.errors import SqlError, UnsupportedError
from snowstack.model.names import DML
from snowstack.model.types import DataType, parse_type
from snowstack.sandbox.relations import placed_at
from snowstack.sandbox.resolver import RunningResolver
from snowstack.sandbox.result import TEXT, Column, Result
from snowstack.sandbox.scripting.syntax import (
    Assign,
    Block,
    DeclareException,
    For,
    If,
    Jump,
    Loop,
    Raise,
    Return,
    Step,
    Text,
)
from snowstack.sandbox.session import Session
from snowstack.sandbox.store import INTERRUPTED
from snowstack.sandbox.transaction import TableLockedError
from snowstack.sandbox.translate import constant, evaluate
from snowstack.sandbox.translate.environment import Constant
from snowstack.sql.tokens import Token, tokenize

MAX_TURNS = 100_000  # Of all the loops in one block.

_NULL = Constant(None, TEXT)
_INTEGER = parse_type("INTEGER")
_BOOLEAN = parse_type("BOOLEAN")


class _Returned(Exception):
    def __init__(self, value: Constant) -> None:
        self.value = value


class _Jumped(Exception):
    def __init__(self, leaves: bool) -> None:
        self.leaves = leaves


class _Raised(SqlError):
    """An exception that the block declared."""

    def __init__(self, declared: DeclareException) -> None:
        message = f"Uncaught exception of type '{declared.name}': {declared.message}"
        super().__init__(message, declared.code, "P0001")
        self.declared = declared


class Interpreter:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.globals = {**session.bindings, **_status_variables(None)}
        self.variables = ChainMap(self.globals)
        self.exceptions: dict[str, DeclareException] = {}
        self.handling: SqlError | None = None
        self.failed_expression: SqlError | None = None
        self.has_run_sql = False
        self.turns = 0

    def run(self, block: Block) -> Result:
        value = _NULL
        try:
            self._block(block)
        except _Returned as returned:
            value = returned.value
        except _Jumped:
            raise compilation_error("BREAK and CONTINUE must be inside a loop.") from None
        return Result([Column("anonymous block", value.type)], [(value.value,)])

    def _block(self, block: Block) -> None:
        outer = self.variables, self.handling
        self.variables = self.variables.new_child()
        try:
            self._steps(block.steps)
        except SqlError as error:
            self._handle(block, error)
        finally:
            self.variables, self.handling = outer

    def _handle(self, block: Block, error: SqlError) -> None:
        declared = error.declared if isinstance(error, _Raised) else None
        built_in = "EXPRESSION_ERROR" if error is self.failed_expression else "STATEMENT_ERROR"
        caught_by = {"OTHER", declared.name if declared else built_in}
        steps = next((steps for names, steps in block.handlers if caught_by & {*names}), None)
        # Inside `sandbox up` an error undoes everything, and no handler can carry on from there.
        is_final = self.session.catalog.in_transaction or error.code == INTERRUPTED
        # Snowflake would have raised neither of these, so a handler must not hide them.
        if steps is None or is_final or isinstance(error, TableLockedError | UnsupportedError):
            raise error
        self.handling = error
        self.variables["SQLCODE"] = constant(error.code)
        self.variables["SQLERRM"] = constant(declared.message if declared else error.message)
        self.variables["SQLSTATE"] = constant(error.state)
        self._steps(steps)

    def _steps(self, steps: list[Step]) -> None:
        for step in steps:
            match step:
                case Text():
                    self._statement(step)
                case Assign(name, value, True, data_type):
                    self.variables[name] = self._value(value, data_type)
                case Assign(name, value):
                    self._set(name, self._value(value))
                case DeclareException(name):
                    self.exceptions[name] = step
                case If():
                    self._steps(self._branch(step))
                case For():
                    self._for(step)
                case Loop():
                    self._loop(step)
                case Jump(leaves):
                    raise _Jumped(leaves)
                case Return(value):
                    raise _Returned(self._value(value))
                case Raise(name):
                    raise self._exception(name)
                case Block():
                    self._block(step)

    def _branch(self, choice: If) -> list[Step]:
        operand = choice.operand and self._value(choice.operand)
        for test, steps in choice.branches:
            if self._equal(operand, self._value(test)) if operand else self._holds(test):
                return steps
        return choice.otherwise

    def _holds(self, condition: Text) -> bool:
        return bool(self._value(condition, _BOOLEAN).value)

    def _equal(self, left: Constant, right: Constant) -> bool:
        return bool(self._computed(":L = :R", L=left, R=right).value)

    def _for(self, loop: For) -> None:
        first, last = (self._value(end, _INTEGER).value for end in (loop.first, loop.last))
        if first is None or last is None:
            raise compilation_error("The bounds of a FOR loop cannot be NULL.")
        numbers = range(int(first), int(last) + 1)
        for number in numbers[::-1] if loop.reverse else numbers:
            if not self._turn(loop.steps, {loop.counter: Constant(number, _INTEGER)}):
                return

    def _loop(self, loop: Loop) -> None:
        while not loop.as_long_as or self._holds(loop.as_long_as):
            if not self._turn(loop.steps, {}) or (loop.until and self._holds(loop.until)):
                return

    def _turn(self, steps: list[Step], own: dict[str, Constant]) -> bool:
        """Run a loop's body once. False if it left the loop."""
        self.turns += 1
        if self.turns > MAX_TURNS:
            raise UnsupportedError(f"more than {MAX_TURNS:,} turns of loops in a block")
        outer, self.variables = self.variables, self.variables.new_child(own)
        try:
            self._steps(steps)
        except _Jumped as jumped:
            return not jumped.leaves
        finally:
            self.variables = outer
        return True

    def _exception(self, name: str | None) -> SqlError:
        if name is None:
            return self.handling or compilation_error("RAISE needs an exception's name here.")
        return (
            _Raised(self.exceptions[name]) if name in self.exceptions else invalid_identifier(name)
        )

    def _statement(self, statement: Text) -> None:
        sql, into = without_into(statement.sql)
        try:
            with placed_at(statement.offset):
                result = self.session.run(sql, self.variables)
        except TableLockedError as error:
            # Only a block that has done nothing yet can safely be run again.
            raise (
                SqlError(error.message, error.code, error.state) if self.has_run_sql else error
            ) from None
        self.has_run_sql = True
        self.globals |= _status_variables(result)
        if into:
            self._select_into(into, result)

    def _select_into(self, names: list[str], result: Result) -> None:
        if len(result.rows) > 1 or len(names) != len(result.columns):
            raise compilation_error("SELECT INTO needs one row, with a value for each variable.")
        row = result.rows[0] if result.rows else (None,) * len(names)
        for name, column, value in zip(names, result.columns, row, strict=True):
            self._set(name, Constant(value, column.type))

    def _set(self, name: str, value: Constant) -> None:
        scope = next((scope for scope in self.variables.maps if name in scope), None)
        if scope is None:
            raise invalid_identifier(name)
        scope[name] = self._cast(value, scope[name].type)

    def _value(self, expression: Text | None, data_type: DataType | None = None) -> Constant:
        if expression is None:
            return Constant(None, data_type or TEXT)
        sql = with_colons(expression.sql, self.variables)
        try:
            with placed_at(expression.offset), self.session.running(sql, self.variables):
                value = evaluate(sql, RunningResolver(self.session))
            return self._cast(value, data_type or _widest(value.type))
        except SqlError as error:
            self.failed_expression = error
            raise

    def _cast(self, value: Constant, data_type: DataType) -> Constant:
        return value if value.type == data_type else self._computed(f":V::{data_type}", V=value)

    def _computed(self, sql: str, **values: Constant) -> Constant:
        with placed_at(None), self.session.running(sql, values):
            return evaluate(sql, RunningResolver(self.session))


def _status_variables(result: Result | None) -> dict[str, Constant]:
    """What a block knows of the last statement. All but two are NULL unless that was DML."""
    changed = None
    if result and result.kind in DML:
        counts = zip(result.names, result.rows[0], strict=True)
        changed = sum(count for name, count in counts if "multi" not in name)
    activity = len(result.rows) if result and changed is None else changed
    return {
        "SQLID": Constant(result and result.query_id, TEXT),
        "ACTIVITY_COUNT": Constant(activity, _INTEGER),
        "SQLROWCOUNT": Constant(changed, _INTEGER),
        "SQLFOUND": Constant(None if changed is None else changed > 0, _BOOLEAN),
        "SQLNOTFOUND": Constant(None if changed is None else changed == 0, _BOOLEAN),
    }


def _widest(data_type: DataType) -> DataType:
    """A variable's type comes from its first value, and its size does not."""
    if data_type.base == "NUMBER":
        return data_type._replace(size=38)
    return TEXT if data_type.base in ("VARCHAR", "NULL") else data_type


def with_colons(expression: str, variables: Container[str]) -> str:
    """Outside its subqueries, a Scripting expression names variables without the colon."""
    tokens = [Token("symbol", "", 0), *tokenize(expression), Token("symbol", "", 0)]
    in_query, starts = [False], []
    for (before, token), after in zip(pairwise(tokens), tokens[2:], strict=False):
        if token.text == "(":
            in_query.append(in_query[-1] or after.keyword in ("SELECT", "WITH"))
        elif token.text == ")" and len(in_query) > 1:
            in_query.pop()
        elif token.is_identifier and token.value in variables and not in_query[-1]:
            is_bare = before.text not in (":", ".", "::", "$") and after.text != "("
            starts += [token.start] * is_bare
    return apply_edits(expression, (Edit(start, start, " :") for start in starts))


def without_into(sql: str) -> tuple[str, list[str]]:
    """Blank out the INTO of a SELECT, and give the variables that it names."""
    if next(tokenize(sql)).keyword not in ("SELECT", "WITH"):
        return sql, []
    cursor = Cursor(sql)
    while not cursor.done:
        token = cursor.take()
        if token.keyword == "INTO":
            names = cursor.separated(lambda: (cursor.accept(":"), cursor.identifier())[1])
            length = len(cursor.since(token.start))
            return sql[: token.start] + " " * length + sql[token.start + length :], list(names)
    return sql, []
