"""`snowstack sandbox serve` in a process of its own."""

import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple


class Served(NamedTuple):
    process: subprocess.Popen[str]
    printed: str
    variables: dict[str, str]


@contextmanager
def serving(
    root: Path, *options: str, log: IO[str] | None = None, env: Mapping[str, str] | None = None
) -> Iterator[Served]:
    """Waits until it has printed its variables, and stops it at the end."""
    command = [sys.executable, "-m", "snowstack", "-C", root, "sandbox", "serve", *options]
    errors = log or subprocess.DEVNULL
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=errors, text=True, env=env
    ) as run:
        try:
            assert run.stdout
            printed, variables = "", {}
            while "SNOWFLAKE_PORT" not in variables:
                line = run.stdout.readline()
                assert line, Path(log.name).read_text() if log else "the server did not start"
                printed += line
                if line.startswith("export "):
                    name, _, variables[name] = shlex.split(line)[1].partition("=")
            yield Served(run, printed, variables)
        finally:
            run.terminate()
