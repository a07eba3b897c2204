"""An external table whose columns come from its files, and whose types grow with them."""

import re
from dataclasses import replace
from hashlib import sha256

from snowstack.analysis.project import Project
from snowstack.ddl.inference import NoColumnsError, inferred_column, wider, with_inferred_columns
from snowstack.ddl.render import create_statement
from snowstack.flows.connection import Connection, Record
from snowstack.model.errors import BadValueError
from snowstack.model.file_formats import FILE_FORMAT, FormatOptions
from snowstack.model.kinds.external_table import ExternalColumn, ExternalTableSpec
from snowstack.model.names import spell, string_literal
from snowstack.model.spec import Key
from snowstack.model.types import DataType, parse_type
from snowstack.sql.tokens import tokenize

_ByKey = dict[str, ExternalColumn]

_ONE_LAYOUT = "give all files one layout, and run --full-refresh if that is a new one"
_ARRIVED = ("REGISTERED_NEW", "REGISTERED_UPDATE")
_MOST_IN_A_PATTERN = 200
_ATTACHED = re.compile(r"\bWITH (?:[A-Z ]+ POLICY|TAG \()")


class InferredTable:
    def __init__(self, project: Project, connection: Connection, spec: ExternalTableSpec) -> None:
        self._connection, name = connection, spec.file_format.format_name
        options = project.specs.get(Key(FILE_FORMAT, name)) if name else spec.file_format
        self._options = options if isinstance(options, FormatOptions) else None
        # Its comment ends in a digest of its declaration, so that an edit is noticed, and says
        # whether its columns are known to fit the files that have been looked at.
        digest = sha256(f"{create_statement(spec)}{spec.ignore_case}".encode()).hexdigest()[:8]
        self._in_doubt = f"{spec.comment} [snowstack {digest}]".lstrip()
        self._spec = replace(spec, comment=f"{self._in_doubt[:-1]} exact]")

    def is_as_declared(self, shown: Record) -> bool:
        return shown["comment"] in (self._spec.comment, self._in_doubt)

    def creating(self, exists: bool) -> list[str]:
        return _creating(self._inferred(self._spec.pattern), exists)

    def adapt(self, shown: Record, refreshed: list[Record]) -> str:
        """Widen the types that the files of this refresh have outgrown, and say which."""
        arrived = [file["file"] for file in refreshed if file.get("status") in _ARRIVED]
        in_doubt, pattern = shown["comment"] == self._in_doubt, self._spec.pattern
        if not (arrived or in_doubt):
            return ""
        if not in_doubt and len(arrived) <= _MOST_IN_A_PATTERN:
            pattern = f"(.*/)?({'|'.join(map(re.escape, arrived))})"
        # The next refresh will not name these files again.
        doubting = f"COMMENT ON TABLE {self._spec.name} IS {string_literal(self._in_doubt)}"
        with self._connection.undone_by(doubting):
            try:
                return self._widen(self._inferred(pattern), in_doubt)
            except NoColumnsError:
                return ""

    def _inferred(self, pattern: str) -> ExternalTableSpec:
        among = replace(self._spec, pattern=pattern)
        inferred = with_inferred_columns(among, self._options, self._connection.rows)
        return replace(inferred, pattern=self._spec.pattern)

    def _widen(self, found: ExternalTableSpec, in_doubt: bool) -> str:
        declared, held = self._spec.columns, self._held()
        by_key = {_key(column.expression): column for column in found.columns[len(declared) :]}
        _require_unmoved(held, by_key)
        grown = [_grown(key, column, by_key.get(key, column).type) for key, column in held.items()]
        changes = [
            f"{spell(new.name)} is now {new.type}"
            for old, new in zip(held.values(), grown, strict=True)
            if new.type != old.type
        ]
        if not (changes or in_doubt):
            return ""
        if self._has_attachments():
            if all(wider(c.type, by_key.get(key, c).type) == c.type for key, c in held.items()):
                return ""  # It stays in doubt, so each run looks at all of its files.
            cause = "it must be replaced to fit its files, and would lose streams, policies or tags"
            raise BadValueError(cause, "run --full-refresh, and then set those up again")
        for statement in _creating(replace(found, columns=(*declared, *grown)), exists=True):
            self._connection.change(statement)
        return ", ".join(changes)

    def _held(self) -> _ByKey:
        """The inferred columns that it has, by what the files call them."""
        others = {"VALUE", *(column.name for column in self._spec.columns)}
        return {
            _key(row["expression"]): ExternalColumn(
                name=row["name"], type=parse_type(row["type"]), expression=row["expression"]
            )
            for row in self._connection.records(f"DESCRIBE EXTERNAL TABLE {self._spec.name}")
            if row["name"] not in others and "VALUE" in row["expression"]
        }

    def _has_attachments(self) -> bool:
        name, connection = str(self._spec.name), self._connection
        ((ddl,),) = connection.rows(f"SELECT GET_DDL('TABLE', {string_literal(name)})")
        streams = connection.records("SHOW STREAMS IN ACCOUNT")
        return bool(_ATTACHED.search(ddl)) or any(s["table_name"] == name for s in streams)


def refreshing(table: ExternalTableSpec) -> str:
    return f"ALTER EXTERNAL TABLE {table.name} REFRESH"


def _creating(table: ExternalTableSpec, exists: bool) -> list[str]:
    create = create_statement(table, "CREATE OR REPLACE") + "\n    COPY GRANTS" * exists
    return [create] if table.refresh_on_create else [create, refreshing(table)]


def _require_unmoved(held: _ByKey, found: _ByKey) -> None:
    keys = {column.name: key for key, column in held.items()}
    for key, column in found.items():
        # Only a CSV header can give another name to a key, which is a position there.
        if key in held and held[key].name.upper() != column.name.upper():
            cause = f"{key} is {spell(held[key].name)}, and {spell(column.name)} in a new file"
            raise BadValueError(cause, _ONE_LAYOUT)
        if key not in held and column.name in keys:
            cause = f"{spell(column.name)} is {keys[column.name]}, and {key} in a new file"
            raise BadValueError(cause, _ONE_LAYOUT)


def _grown(key: str, held: ExternalColumn, found: DataType) -> ExternalColumn:
    """Only numbers grow. As text, for one stray value, all others would compare differently."""
    type = held.type
    if type.base == "NUMBER" and found.base in ("NUMBER", "FLOAT"):
        type = wider(type, found) if found.base == "NUMBER" else found
    return inferred_column(held.name, key, type, "GET_IGNORE_CASE" in held.expression)


def _key(expression: str) -> str:
    """It follows `VALUE:`, or `VALUE,` where a function gets the member."""
    tokens = list(tokenize(expression))
    key = tokens[[token.value for token in tokens].index("VALUE") + 2]
    return key.text if key.kind == "word" else key.value
