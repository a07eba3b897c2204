"""Snowflake parses a task's statement when it is given. Its names are looked up only in a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from snowstack.ddl.copy import parse_copy
from snowstack.ddl.parse import parse_command
from snowstack.ddl.parse.cursor import Cursor
from snowstack.model.errors import SqlError
from snowstack.model.names import ObjectName
from snowstack.sandbox.chains import chained
from snowstack.sandbox.registry import statement
from snowstack.sandbox.scripting.interpreter import without_into
from snowstack.sandbox.scripting.syntax import Text, opens_block, parse_block
from snowstack.sandbox.session import QUERY_KEYWORDS, is_other_statement
from snowstack.sql.parse import parse, parse_expression
from snowstack.sql.tokens import tokenize


def check_syntax(sql: str, scope: ObjectName) -> None:
    cursor = Cursor(sql)
    word = cursor.word()
    with _only_syntax_errors():
        if links := chained(sql):
            check_syntax(links[0], scope)  # The others may read `$1`.
        elif opens_block(cursor):
            _check_parts(parse_block(cursor), scope)
            cursor.expect_end()
        elif word in QUERY_KEYWORDS:
            parse(sql)
        elif any(token.text == ":" for token in tokenize(sql)):
            return  # A variable may stand where the readers of options want a value.
        elif word == "COPY":
            parse_copy(sql, scope)
        elif not (statement.get(word) or is_other_statement(word) or parse_command(sql, scope)):
            raise cursor.unexpected()


def _check_parts(part: object, scope: ObjectName) -> None:
    """In a parsed block, statements stand in lists, and expressions in the fields of a step."""
    for inner in part if isinstance(part, list | tuple) else ():
        if not isinstance(inner, Text):
            _check_parts(inner, scope)
        elif isinstance(part, list):
            check_syntax(without_into(inner.sql)[0], scope)
        else:
            with _only_syntax_errors():
                parse_expression(inner.sql)


@contextmanager
def _only_syntax_errors() -> Iterator[None]:
    """Any other fault, and what the sandbox does not support, fails the run."""
    try:
        yield
    except SqlError as error:
        if "syntax error" in error.message:
            error.offset = None
            raise
