"""A schema that an inflow loads into, as the account has it."""

from snowstack.analysis.project import Project
from snowstack.flows.connection import Connection
from snowstack.flows.inflow.columns import Shape
from snowstack.flows.inflow.ledger import LEDGER, Entry, Ledger
from snowstack.model.errors import BadValueError
from snowstack.model.names import ObjectName, string_literal
from snowstack.model.spec import Key
from snowstack.model.types import parse_type


class Destination:
    def __init__(self, connection: Connection, project: Project, name: ObjectName) -> None:
        self._connection, self._project, self._name = connection, project, name
        tables = connection.shown(f"SHOW TABLES IN SCHEMA {name}")
        self._exists, self.tables = tables is not None, tables or {}
        self.ledger = Ledger(connection, name, LEDGER in self.tables)

    def shape(self, table: str) -> Shape:
        """Empty if there is no such table."""
        if table not in self.tables:
            return {}
        described = self._connection.records(f"DESCRIBE TABLE {self._name.child(table)}")
        return {row["name"]: parse_type(row["type"].split(" COLLATE ")[0]) for row in described}

    def last_load(self, table: str) -> Entry | None:
        """None too if someone has replaced the table since."""
        return self.ledger.find(table, self.created_on(table))

    def created_on(self, table: str) -> str:
        return str(self.tables[table]["created_on"]) if table in self.tables else ""

    def look_for(self, table: str) -> None:
        """Learn of one that was made after this run began."""
        showing = f"SHOW TABLES LIKE {string_literal(table)} IN SCHEMA {self._name}"
        self.tables |= self._connection.shown(showing) or {}

    def create(self) -> None:
        database = self._name.parent
        if not self._exists:
            self.require_undeployed(Key("schema", self._name))
            if self._connection.shown(f"SHOW SCHEMAS IN DATABASE {database}") is None:
                self.require_undeployed(Key("database", database))
                self._connection.change(f"CREATE DATABASE IF NOT EXISTS {database}")
            self._connection.change(f"CREATE SCHEMA IF NOT EXISTS {self._name}")
        self._exists = True
        self.ledger.create()

    def require_undeployed(self, key: Key) -> None:
        """Were a flow to create or change what the project deploys, the next deploy would fail."""
        spec = self._project.specs.get(key)
        if spec and spec.is_deployed:
            fix = "run `snowstack sandbox up`" if self._connection.is_sandbox else "deploy it"
            cause = f"the {spec.kind()} {spec.name} is not yet as the project declares it"
            raise BadValueError(cause, f"{fix} first")
