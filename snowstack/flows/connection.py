"""The session in which a flow runs, be it the sandbox's or an account's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from snowstack.ddl.inference import stage_url
from snowstack.model.errors import SqlError
from snowstack.model.names import ObjectName
from snowstack.model.stage_path import StagePath
from snowstack.sandbox.result import Column, Result

Record = dict[str, Any]

NOT_THERE = (2003, 2043)
_FORMATS = {
    "JSON": "TYPE = JSON",
    "PARQUET": "TYPE = PARQUET USE_LOGICAL_TYPE = TRUE BINARY_AS_TEXT = FALSE",
}


class File(NamedTuple):
    path: str  # Below the folder that was listed.
    size: int
    md5: str


class Connection:
    """With `show`, it is a dry run: changes are shown and not made."""

    def __init__(
        self,
        execute: Callable[[str], Result],
        is_sandbox: bool,
        show: Callable[[str], None] | None = None,
    ) -> None:
        self.execute, self.is_sandbox, self._show = execute, is_sandbox, show

    @property
    def dry_run(self) -> bool:
        return self._show is not None

    def change(self, sql: str) -> list[Record]:
        if self._show is None:
            return self.records(sql)
        self._show(sql)
        return []

    @contextmanager
    def undone_by(self, statement: str) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(SqlError):  # The first error is the one to tell.
                self.change(statement)
            raise

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.execute(sql).rows

    def records(self, sql: str) -> list[Record]:
        return self.execute(sql).records()

    def shown(self, sql: str) -> dict[str, Record] | None:
        """What a SHOW lists, by name. None if the database or schema is not there."""
        try:
            return {record["name"]: record for record in self.records(sql)}
        except SqlError as error:
            if error.code not in NOT_THERE:
                raise
            return None

    def columns(self, relation: str) -> list[Column]:
        return self.execute(f"SELECT * FROM {relation} LIMIT 0").columns

    def url(self, stage: ObjectName) -> str:
        return stage_url(stage, self.rows)

    def files(self, folder: StagePath, pattern: str = "") -> list[File]:
        start = len((self.url(folder.stage) or f"{folder.stage.last}/") + folder.path)
        listed = self.records(f"LIST {folder.sql}" + f" PATTERN = '{pattern}'" * bool(pattern))
        return [File(file["name"][start:], file["size"], file["md5"]) for file in listed]

    def file_format(self, schema: ObjectName, file_type: str) -> ObjectName:
        """Queries of files take only named formats. This one ends with the session."""
        name = schema.child(f"SNOWSTACK_FLOW_{file_type}")
        self.execute(f"CREATE OR REPLACE TEMPORARY FILE FORMAT {name} {_FORMATS[file_type]}")
        return name


def below(location: StagePath, path: str = "") -> StagePath:
    """A place in the folder `location`, whether or not that was written with its last `/`."""
    folder = location.path.strip("/")
    return StagePath(location.stage, f"{folder}/{path}" if folder else path)
