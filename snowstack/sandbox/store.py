"""The one DuckDB file that holds a sandbox: its rows, its catalog and its history."""

import json
import shutil
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from uuid import uuid4

import duckdb

from snowstack.model.errors import SnowstackError, SqlError
from snowstack.sandbox.translate import CONNECTION_CONFIG, sql_error
from snowstack.sandbox.translate.values import quoted

FORMAT = 1
INTERRUPTED = 604  # The code of a statement that was canceled.

# No statement may reach the network or a file outside one folder, or undo these settings.
# While the file is small, a commit appends to the log without waiting for the disk, which would
# double its time. That is safe if the process is killed: the operating system still writes the log
# out, and checkpoints, which would rewrite the file itself, are off.
_SETTINGS = """
    SET fsync_mode = 'NONE';
    SET checkpoint_threshold = '1TB';
    SET threads = 1;
    SET allowed_configs = ['checkpoint_threshold', 'fsync_mode', 'threads'];
    SET allowed_directories = [{}];
    SET enable_external_access = false;
    SET lock_configuration = true;
"""
_WAIT_FOR_DISK = "RESET fsync_mode; RESET checkpoint_threshold"
_LAYOUT = f"""
    BEGIN;
    CREATE TABLE snowstack_format AS SELECT {FORMAT} AS version;
    CREATE TABLE log (topic VARCHAR, clock BIGINT, records VARCHAR);
    COMMIT;
"""
# Waking other threads slows a small statement. They join at the first sign of large tables.
_LARGE_FILE_BYTES = 4_000_000
_SLOW_SECONDS = 0.05
_RETRY_SECONDS = 0.05
# A new file gets three headers in turn. With fewer, its maker was killed and it holds nothing.
_UNFINISHED_SIZES = (0, 4096, 8192)


class SandboxBusyError(SnowstackError):
    """Another process has the file open."""


class UnreadableSandboxError(SnowstackError):
    def __init__(self, path: Path | None, cause: str) -> None:
        super().__init__(f"{path}: {cause}. `snowstack sandbox reset` starts an empty sandbox.")


@contextmanager
def _stopped_by_ctrl_c(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """DuckDB notices Ctrl-C, but then waits for its threads unless they are told to stop."""

    def stop(*_: object) -> None:
        connection.interrupt()
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


class Store:
    """Tables of rows, and a log of JSON records under topics. Both commit together."""

    def __init__(self, path: Path | None, patience: float) -> None:
        self.connection = _connect(path, patience)
        # For what internal stages hold. Neither folder is made before it is needed.
        beside = path or Path(gettempdir(), f"snowstack-{uuid4().hex}")
        self.folder = beside.resolve().with_suffix(".files")
        self.scratch = self.folder / "open"  # The only files that DuckDB can read or write.
        self._throwaway = self.scratch if path else self.folder
        self.broken = False  # DuckDB accepts nothing but a rollback after an error.
        self._is_parallel = False
        self._small_files: list[Path] = []
        self._deferred: list[str] = []
        self._row_counts: dict[str, int] = {}  # By table, until any rows may have changed.
        self._unwritten = defaultdict[str, list[Any]](list)
        try:
            if self.run("SELECT current_setting('enable_external_access')") == [(True,)]:
                self.run(_SETTINGS.format(quoted(f"{self.scratch}/")))
            self._check_format(path)
            self._small_files = [path, Path(f"{path}.wal")] if path else []
            self.notice_growth()
        except BaseException:
            self.connection.close()
            raise

    def close(self) -> None:
        with suppress(duckdb.Error):  # It is closed already, or can take no more statements.
            self.connection.execute(_WAIT_FOR_DISK)
        self.connection.close()
        shutil.rmtree(self._throwaway, ignore_errors=True)

    def notice_growth(self, coming_bytes: int = 0) -> None:
        """Told of a large load beforehand, DuckDB writes it once, and not to its log first."""
        sizes = (file.stat().st_size for file in self._small_files if file.exists())
        if self._small_files and sum(sizes) + coming_bytes > _LARGE_FILE_BYTES:
            self._small_files = []
            self._use_every_core()
            with self.connection.cursor() as cursor:
                cursor.execute(_WAIT_FOR_DISK)

    def _use_every_core(self) -> None:
        if not self._is_parallel:
            self._is_parallel = True
            with self.connection.cursor() as cursor:
                cursor.execute("RESET threads")

    def _check_format(self, path: Path | None) -> None:
        try:
            ((version,),) = self.connection.execute("FROM snowstack_format").fetchall()
        except duckdb.CatalogException:
            if self.run("SHOW TABLES"):
                raise UnreadableSandboxError(path, "this is not a sandbox") from None
            self.run(_LAYOUT)
            return
        if version != FORMAT:
            cause = f"another release of snowstack wrote format {version}; this one reads {FORMAT}"
            raise UnreadableSandboxError(path, cause)

    def run(self, sql: str, *parameters: object, keeps_rows: bool = False) -> list[tuple[Any, ...]]:
        with self.running(keeps_rows):
            return self.connection.execute(sql, parameters).fetchall()

    def create_empty(self, table: str, sql: str) -> None:
        """In a transaction. It runs with the next statement, as many at once take half the time."""
        self._deferred.append(sql)
        self._row_counts[table] = 0

    @contextmanager
    def running(self, keeps_rows: bool = False) -> Iterator[None]:
        """Around any use of the connection, so that its errors become Snowflake's."""
        try:
            with _stopped_by_ctrl_c(self.connection):
                if deferred := self._deferred:
                    self._deferred = []
                    self.connection.execute(";".join(deferred)).fetchall()
                started = time.monotonic()  # Many deferred statements are no sign of large tables.
                yield
        except SqlError:
            self.broken = True
            raise
        except RuntimeError as error:
            if str(error) != "Query interrupted":
                raise
            self.connection.interrupt()  # The program may have a signal handler of its own.
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            self.broken = True
            if isinstance(error, duckdb.InterruptException):
                raise SqlError("SQL execution canceled", INTERRUPTED, "57014") from None
            raise sql_error(error) from None
        finally:
            if not keeps_rows:
                self._row_counts.clear()
        if not keeps_rows:
            self.notice_growth()
        if time.monotonic() - started > _SLOW_SECONDS:
            self._use_every_core()

    @contextmanager
    def aside(self, keeps_rows: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection for reading files, whose errors leave an open transaction whole."""
        broken = self.broken
        try:
            with self.running(keeps_rows), self.connection.cursor() as cursor:
                yield cursor
        finally:
            self.broken = broken

    def count(self, source: str, keeps_rows: bool = False) -> int:
        return int(self.run(f"SELECT count(*) FROM {source}", keeps_rows=keeps_rows)[0][0])

    def rows_in(self, table: str) -> int:
        if table not in self._row_counts:
            self._row_counts[table] = self.count(table, keeps_rows=True)
        return self._row_counts[table]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._deferred.append("BEGIN")
        self.broken = False
        try:
            yield
            self.run("COMMIT", keeps_rows=True)
        except BaseException:
            self._unwritten.clear()
            self._deferred.clear()
            self._row_counts.clear()
            self._roll_back()
            raise
        self.notice_growth()

    def _roll_back(self) -> None:
        try:
            self.connection.execute("ROLLBACK")
        except duckdb.TransactionException:
            self.broken = False  # It never began, or a COMMIT that failed has ended it.

    def append(self, topic: str, record: Any) -> None:
        """Add a record, which `flush` writes."""
        self._unwritten[topic].append(record)

    def flush(self, clock: int) -> None:
        rows = [(topic, clock, json.dumps(records)) for topic, records in self._unwritten.items()]
        self._unwritten.clear()
        if rows:
            marks = ", ".join(["(?, ?, ?)"] * len(rows))
            self.run(f"INSERT INTO log VALUES {marks}", *chain(*rows), keeps_rows=True)

    def records(self, topic: str) -> list[Any]:
        """Oldest first."""
        rows = self.run("SELECT records FROM log WHERE topic = ? ORDER BY rowid", topic)
        return [record for (records,) in rows for record in json.loads(records)]

    def forget(self, topic: str, until: int) -> None:
        """Delete the records that were written up to this reading of the clock."""
        self.run("DELETE FROM log WHERE topic = ? AND clock <= ?", topic, until)


def _connect(path: Path | None, patience: float) -> duckdb.DuckDBPyConnection:
    deadline = time.monotonic() + patience
    while True:
        try:
            return duckdb.connect(path or ":memory:", config=CONNECTION_CONFIG)
        except duckdb.Error as error:
            if "Cannot open file" in str(error):  # The file may be whole, so no reset is advised.
                raise SnowstackError(str(error)) from None
            if "Could not set lock" not in str(error):
                if path and path.is_file() and path.stat().st_size in _UNFINISHED_SIZES:
                    path.unlink()
                    continue
                raise UnreadableSandboxError(path, str(error).rstrip(".")) from None
            if time.monotonic() >= deadline:
                raise SandboxBusyError(
                    f"Another process is using the sandbox in {path}. Try again when it has "
                    "ended, or share the sandbox through `snowstack sandbox serve`."
                ) from None
            time.sleep(_RETRY_SECONDS)
