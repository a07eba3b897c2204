from collections.abc import Iterable
from typing import Any

from snowstack.ddl.commands import Create
from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds.function import FunctionSpec, Parameter
from snowstack.sandbox.entry import Entry
from snowstack.sandbox.kind import Kind
from snowstack.sandbox.relations import placed_at, yes_no
from snowstack.sandbox.resolver import Resolver
from snowstack.sandbox.result import Result, listing
from snowstack.sandbox.session import Session
from snowstack.sandbox.translate import translate


class Functions(Kind[FunctionSpec]):
    spec = FunctionSpec
    show_columns = (
        "created_on:time name schema_name is_builtin is_aggregate min_num_arguments:int"
        " max_num_arguments:int arguments description catalog_name is_table_function is_secure"
        " language"
    )
    recorded = frozenset({"IMMUTABLE", "VOLATILE", "MEMOIZABLE", "CALLED ON NULL INPUT"})
    can_be_temporary = True
    can_be_cloned = True

    def build(
        self, session: Session, entry: Entry[FunctionSpec], command: Create
    ) -> Entry[FunctionSpec]:
        if entry.spec.returns is None and not entry.spec.returns_table:
            if "returns_table" not in command.fields:
                raise compilation_error("syntax error: a function needs RETURNS.")
            raise UnsupportedError("a table function with no declared columns")
        return entry

    def created(self, session: Session, entry: Entry[FunctionSpec]) -> None:
        """Compile one call, so that a bad body fails now as it does on Snowflake."""
        spec = entry.spec
        call = f"{spec.name.quoted}({', '.join(f'NULL::{p.type}' for p in spec.parameters)})"
        resolver = Resolver(session)
        resolver.created = entry.key
        with placed_at(None):
            translate(
                f"SELECT {call}" if spec.returns else f"SELECT * FROM TABLE({call})", resolver
            )

    def shown(self, session: Session, entry: Entry[FunctionSpec]) -> dict[str, Any]:
        spec = entry.spec
        returned = spec.returns.base if spec.returns else f"TABLE {_listed(spec.returns_table)}"
        return {
            "is_builtin": "N",
            "is_aggregate": "N",
            "min_num_arguments": len(spec.parameters),
            "max_num_arguments": len(spec.parameters),
            "arguments": f"{spec.name.last}({', '.join(spec.signature)}) RETURN {returned}",
            "description": spec.comment or "user-defined function",
            "catalog_name": spec.name[0],
            "is_table_function": yes_no(bool(spec.returns_table)),
            "is_secure": yes_no(spec.is_secure),
            "language": "SQL",
        }

    def describe(self, session: Session, entry: Entry[FunctionSpec]) -> Result:
        spec = entry.spec
        properties = {
            "signature": _listed(spec.parameters),
            "returns": str(spec.returns or f"TABLE {_listed(spec.returns_table)}"),
            "language": "SQL",
            "body": spec.body if self.shows_sql(session, entry) else None,
        }
        rows = ({"property": name, "value": value} for name, value in properties.items())
        return listing("property value", rows)


def _listed(parameters: Iterable[Parameter]) -> str:
    return f"({', '.join(f'{each.name} {each.type.base}' for each in parameters)})"
