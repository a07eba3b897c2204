"""Answers a driver's query request."""

import asyncio
import re
import sys
import uuid
from functools import partial
from typing import Any, NamedTuple, Self

from snowstack.ddl.errors import empty_statement, wrong_statement_count
from snowstack.model.errors import SqlError
from snowstack.model.names import DML
from snowstack.sandbox.result import Result, new_query_id, status
from snowstack.sandbox.session import Session
from snowstack.server import replies
from snowstack.server.bindings import Row, as_one_insert, bound_rows
from snowstack.server.clients import Client, Clients
from snowstack.server.log import as_sql_error, log_advice, log_failure
from snowstack.server.login import recheck
from snowstack.server.recent import RecentReplies
from snowstack.sql.script import split_statements
from snowstack.sql.tokens import tokenize

_PROVIDERS_MARK = "--terraform_provider_usage_tracking"
# Statements that touch no rows, so that their time does not grow with the data.
_BRIEF = re.compile(
    r"(?is)(?!.*->>)(?:SHOW|DESC|DESCRIBE|CREATE\s+TABLE(?!.*\b(?:AS|CLONE|SELECT|USING)\b))\s"
)
# Only reads have larger replies. They are safe to run again, and would evict the replies to writes.
_LARGEST_REMEMBERED = 2**16


class Query(NamedTuple):
    sql: str
    bindings: dict[str, Any]
    describe_only: bool
    statement_count: int  # 0 for any.
    timeout_seconds: int  # 0 for none.

    @classmethod
    def of(cls, body: dict[str, Any], session: Session) -> Self:
        """Raises ValueError where the body is not a query request."""
        sql, bindings = body.get("sqlText"), body.get("bindings") or {}
        own = body.get("parameters") or {}
        if not (isinstance(sql, str) and isinstance(bindings, dict) and isinstance(own, dict)):
            raise ValueError("it needs `sqlText`, and `bindings` and `parameters` must be objects")
        sql.encode()  # JSON can spell half a character, which is no text.
        count, timeout = (
            min(int(str(own.get(name, session.parameters[name]))), sys.maxsize)
            for name in ("MULTI_STATEMENT_COUNT", "STATEMENT_TIMEOUT_IN_SECONDS")
        )
        return cls(sql, bindings, bool(body.get("describeOnly")), count, timeout)


class Queries:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._running: dict[tuple[int, str], asyncio.Task[bytes]] = {}
        self._by_request = RecentReplies()
        self.by_query_id = RecentReplies()

    async def answer(self, client: Client, request_id: str, query: Query) -> bytes:
        """A driver that hears nothing sends its request again. That must not run it again."""
        key = (client.session.id, request_id or str(uuid.uuid4()))
        if reply := self._by_request.get(*key):
            return reply
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._answer_once(client, key, query))
        return await asyncio.shield(self._running[key])

    async def _answer_once(self, client: Client, key: tuple[int, str], query: Query) -> bytes:
        seconds = query.timeout_seconds or sys.maxsize
        timeout = asyncio.get_running_loop().call_later(seconds, self._clients.cancel, client)
        try:
            reply = await self._run(client, query)
        except Exception as error:
            log_failure(client.session.role, query.sql.partition(_PROVIDERS_MARK)[0], error)
            if _PROVIDERS_MARK in query.sql:
                log_advice(error)
            reply = replies.failure(as_sql_error(error))
        timeout.cancel()
        if len(reply) <= _LARGEST_REMEMBERED:
            self._by_request.keep(*key, reply)
        del self._running[key]
        return reply

    async def _run(self, client: Client, query: Query) -> bytes:
        session = client.session
        statements = [statement.text for statement in split_statements(query.sql)]
        _require_count(len(statements), query.statement_count)
        if query.describe_only:
            return await self._clients.run(client, partial(_describe, session, query))
        if len(statements) == 1:
            return (await self._run_statement(client, statements[0], query))[1]
        if query.bindings:
            message = "Bind variables are not supported in a request with multiple statements."
            raise SqlError(message, 2, "0A000")
        results = [(await self._run_statement(client, sql, query))[0] for sql in statements]
        summary = status("Multiple statements executed successfully.")
        return replies.answer(
            session,
            summary._replace(kind="MULTIPLE", query_id=new_query_id()),
            resultIds=",".join(result.query_id for result in results),
            resultTypes=",".join(str(replies.statement_type(result)) for result in results),
        )

    async def _run_statement(self, client: Client, sql: str, query: Query) -> tuple[Result, bytes]:
        session = client.session

        def work() -> tuple[Result, bytes]:
            recheck(session)
            session.deploys = _PROVIDERS_MARK in query.sql
            result = _execute(session, sql, bound_rows(query.bindings))
            return result, replies.answer(session, result)

        result, reply = await self._clients.run(client, work, brief=bool(_BRIEF.match(sql)))
        self.by_query_id.keep(session.id, result.query_id, reply)
        return result, reply


def _require_count(actual: int, wanted: int) -> None:
    if not actual:
        raise empty_statement()
    if wanted and actual != wanted:
        raise wrong_statement_count(actual, wanted)


def _describe(session: Session, query: Query) -> bytes:
    recheck(session)
    # Drivers describe a statement before they have values for it.
    words = [token.keyword for token in tokenize(query.sql)]
    marks = words.count("?") + words.count(":")
    columns = session.describe(query.sql, (*bound_rows(query.bindings)[0], *[None] * marks))
    return replies.answer(session, Result(columns, []), arrayBindSupported=words[0] == "INSERT")


def _execute(session: Session, sql: str, rows: list[Row]) -> Result:
    if len(rows) == 1:
        return session.execute(sql, rows[0])
    if insert := as_one_insert(sql, rows):
        return session.execute(*insert)
    if session.in_transaction or session.parameters["AUTOCOMMIT"] == "false":
        return _execute_each(session, sql, rows)
    session.execute("BEGIN")
    try:
        result = _execute_each(session, sql, rows)
    except BaseException:
        session.execute("ROLLBACK")
        raise
    session.execute("COMMIT")
    return result


def _execute_each(session: Session, sql: str, rows: list[Row]) -> Result:
    results = []
    for row in rows:
        results.append(session.execute(sql, row))
        if results[-1].kind not in DML:
            raise SqlError("Array binding is supported only for DML statements.", 2, "0A000")
    counts = zip(*(result.rows[0] for result in results), strict=True)
    return results[-1]._replace(rows=[tuple(map(sum, counts))])
