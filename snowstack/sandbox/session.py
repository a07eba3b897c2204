"""One connection's view of a sandbox: its role, current objects, variables and transaction."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from snowstack.ddl.errors import compilation_error, empty_statement
from snowstack.ddl.parse import parse_command
from snowstack.model.errors import BadValueError, SqlError, UnsupportedError
from snowstack.model.kinds.database import DatabaseSpec
from snowstack.model.kinds.schema import SchemaSpec
from snowstack.model.names import DML, ObjectName
from snowstack.model.spec import Key
from snowstack.sandbox.access import ACCOUNTADMIN, LOCAL_USER, Rights
from snowstack.sandbox.catalog import Catalog
from snowstack.sandbox.chains import chained, run_chain
from snowstack.sandbox.entry import AnyEntry, Entry, S
from snowstack.sandbox.errors import not_found
from snowstack.sandbox.objects import purge
from snowstack.sandbox.parameters import account_parameters, checked
from snowstack.sandbox.registry import plain_command, statement
from snowstack.sandbox.resolver import Resolver
from snowstack.sandbox.result import Column, Result, new_query_id, status
from snowstack.sandbox.transaction import Transaction
from snowstack.sandbox.translate import constant, translate
from snowstack.sandbox.translate.environment import Constant
from snowstack.sql.tokens import Token, tokenize

if TYPE_CHECKING:
    from snowstack.sandbox.sandbox import Sandbox

QUERY_KEYWORDS = ("SELECT", "WITH", "(", "VALUES", *DML)
RESULTS_KEPT = 32  # For RESULT_SCAN.

# Snowflake has these statements, and the sandbox refuses those that no file has registered.
_OTHER_STATEMENTS = ("CALL", "COPY", "EXPLAIN", "GET", "LIST", "LS", "PUT", "REMOVE", "RM")


class Session:
    def __init__(
        self,
        sandbox: "Sandbox",
        session_id: int,
        *,
        user: str = LOCAL_USER,
        role: str = ACCOUNTADMIN,
        secondary_roles: bool = False,
        warehouse: str | None = None,
        database: str | None = None,
        schema: str | None = None,
    ) -> None:
        self.sandbox = sandbox
        self.id = session_id
        self.user, self.role, self.secondary_roles = user, role, secondary_roles
        self.warehouse, self.database, self.schema = warehouse, database, schema
        self._own_parameters: dict[str, str] = {}
        self.variables: dict[str, Constant] = {}
        self.results = deque[Result](maxlen=RESULTS_KEPT)
        self.reaches_files = False  # PUT and GET may name this machine's files.
        self.deploys = False  # What it creates belongs to the project.
        self.query_id = ""  # Of the statement that started last.
        # These describe the statement that is running.
        self.depth = 0  # 1, or more for a statement that another one runs.
        self.text = ""
        self.bindings: Mapping[str, Constant] = {}
        self.rights = self._fresh_rights()

    @property
    def catalog(self) -> Catalog:
        return self.sandbox.catalog

    @property
    def parameters(self) -> Mapping[str, str]:
        return account_parameters(self.catalog) | self._own_parameters

    @property
    def scope(self) -> ObjectName:
        """The current database and schema, as far as there are any."""
        return ObjectName(part for part in (self.database, self.schema) if part)

    def execute(self, sql: str, params: Sequence[Any] = ()) -> Result:
        """Run one statement. `params` are the values of its `?` or `:1` marks."""
        return self.run(sql, _numbered(params))

    def run(self, sql: str, bindings: Mapping[str, Constant]) -> Result:
        """Run one statement, in which `:NAME` stands for a value in `bindings`."""
        with self.running(sql, bindings):
            self.query_id = query_id = new_query_id()
            try:
                result = self._dispatch(sql)._replace(query_id=query_id)
            except SqlError as error:
                self.sandbox.history.note(self, error)
                raise
            self.sandbox.history.note(self, result)
            self.results.append(result)
            return result

    def describe(self, sql: str, params: Sequence[Any] = ()) -> list[Column]:
        """The columns that a statement would give. Nothing runs."""
        with self.running(sql, _numbered(params)):
            if _first_token(sql).keyword not in QUERY_KEYWORDS:
                return status().columns
            return [Column(c.name, c.type) for c in translate(sql, Resolver(self)).columns]

    def set_parameter(self, name: str, value: str | None) -> None:
        name = name.upper()
        if value is not None:
            self._own_parameters[name] = checked(name, value)
        else:
            self._own_parameters.pop(name, None)
        if name == "AUTOCOMMIT":
            self.commit()

    def variable(self, name: str) -> Constant:
        """A session variable, or as `:NAME` a bound one."""
        if name.startswith(":"):
            if name[1:] not in self.bindings:
                raise compilation_error(f"Bind variable {name} not set.", 2049, "42601")
            return self.bindings[name[1:]]
        if name not in self.variables:
            raise compilation_error(f"Session variable '${name}' does not exist", 2211, "02000")
        return self.variables[name]

    def lookup(self, key: Key, rights: Rights | None = None) -> AnyEntry | None:
        """The object, if it is there and visible. A missing database or schema is an error."""
        rights = rights or self.rights
        entry = self.catalog.get(key, self.id)
        if entry and rights.sees(entry):
            return entry
        if parent := key.name.parent:
            self.find_container(parent, rights)
        return None

    def find_container(self, name: ObjectName, rights: Rights | None = None) -> AnyEntry:
        return self.find(DatabaseSpec if len(name) == 1 else SchemaSpec, name, rights)

    def find(self, kind: type[S], name: ObjectName, rights: Rights | None = None) -> Entry[S]:
        entry = self.lookup(Key(kind.namespace, name), rights)
        if entry is None:
            raise not_found(kind.kind(), name)
        if entry.kind is not kind:
            found, wanted = (each.keyword.replace(" ", "_") for each in (entry.kind, kind))
            cause = f"Object found is of type '{found}', not specified type '{wanted}'."
            raise compilation_error(cause, 2203, "42601")
        return entry

    @property
    def transaction(self) -> Transaction | None:
        return self.sandbox.transactions.get(self.id)

    @property
    def in_transaction(self) -> bool:
        return self.transaction is not None

    def begin(self) -> Transaction:
        return self.sandbox.transactions.setdefault(self.id, Transaction(self.catalog, self.id))

    def state_of(self, entry: AnyEntry) -> Mapping[str, Any]:
        """An object's state, with what this session has not committed yet."""
        pending = self.transaction.states.get(entry.id, {}) if self.transaction else {}
        return {**self.catalog.by_id(entry.id).state, **pending}

    def set_state(self, entry: AnyEntry, **state: Any) -> None:
        """Change state together with rows, so that a rollback undoes both."""
        if self.transaction:
            self.transaction.states.setdefault(entry.id, {}).update(state)
        else:
            self.catalog.put(self.catalog.by_id(entry.id).with_state(**state))

    def commit(self) -> None:
        with self.sandbox.lock:
            if transaction := self.transaction:
                transaction.commit(list(self.sandbox.transactions.values()))
                del self.sandbox.transactions[self.id]
                for step in transaction.after_commit:
                    step()

    def rollback(self) -> None:
        with self.sandbox.lock:
            if transaction := self.sandbox.transactions.pop(self.id, None):
                transaction.discard()

    @contextmanager
    def defining(self) -> Iterator[None]:
        """DDL commits the open transaction, and is a transaction of its own."""
        self.commit()
        with self.sandbox.atomically():
            yield

    def close(self) -> None:
        """Roll back, and drop its temporary objects."""
        with self.sandbox.lock:
            self.rollback()
            if temporary := self.catalog.temporary(self.id):
                with self.sandbox.atomically():
                    for entry in temporary:
                        purge(self.sandbox, entry)

    def _fresh_rights(self) -> Rights:
        return Rights(self.catalog, self.role, self.user, self.secondary_roles)

    @contextmanager
    def running(self, sql: str, bindings: Mapping[str, Constant]) -> Iterator[None]:
        with self.sandbox.lock:
            outer = self.text, self.bindings, self.depth
            self.depth += 1
            self.text, self.bindings, self.rights = sql, bindings, self._fresh_rights()
            try:
                yield
            except BadValueError as error:
                raise compilation_error(str(error)) from None
            except RecursionError:
                raise compilation_error("The statement is nested too deeply.") from None
            finally:
                self.text, self.bindings, self.depth = outer

    def _dispatch(self, sql: str) -> Result:
        if statements := chained(sql):
            return run_chain(self, statements)
        first = _first_token(sql)
        if run_statement := statement.get(first.keyword):
            return run_statement(self, sql)
        parsed = parse_command(sql, self.scope, lambda name: str(self.variable(name).value))
        if parsed and (run_command := plain_command.get(type(parsed))):
            return run_command(self, parsed)
        if parsed or is_other_statement(first.keyword):
            raise UnsupportedError(f"{first.keyword} statements", first.start)
        raise compilation_error(f"syntax error: unexpected '{first.text}'.", offset=first.start)


def is_other_statement(first_word: str) -> bool:
    """A block may call a system function, such as SYSTEM$LOG, as a statement."""
    return first_word in _OTHER_STATEMENTS or first_word.startswith("SYSTEM$")


def _first_token(sql: str) -> Token:
    for token in tokenize(sql):
        if token.text != ";":
            return token
    raise empty_statement()


def _numbered(params: Sequence[Any]) -> dict[str, Constant]:
    return {
        str(number): value if isinstance(value, Constant) else constant(value)
        for number, value in enumerate(params, 1)
    }
