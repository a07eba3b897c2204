"""Follows a page of the manual from top to bottom, in one folder, as a reader would.

| Block | What is done with it |
|---|---|
| After a sentence that ends with "`a/file.ext`:" | It is saved as that file |
| `json` | It is merged into config.json or its first schema, and `check` must find nothing |
| `sh`, `console` | Each command runs. It must succeed, unless it ends with `# fails` |
| `sql`, `python` | It runs, in the sandbox or as a script |
| `text` | It must be a part of what the block before it printed |

In output, `...` stands for anything. At the end of the page, `check` must find nothing.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import yaml
from click.testing import CliRunner

from snowstack.cli.main import main
from snowstack.config.project import CONFIG_FILE
from snowstack.config.schema import config_schema
from snowstack.project.load import is_project
from snowstack.project.scaffold import write_project
from tests.docs.blocks import PAGES, blocks
from tests.projects import REPO, ProjectCopy, clean_environment
from tests.serving import serving

# Commands that cannot run offline, by how they start.
SKIPPED = {
    "npm ci": "needs a package index",
    "make test": "runs this very suite",
    "terraform -chdir=cdktf.out/stacks/snowflake-dev providers mirror": "downloads the provider",
    "datahub ingest": "needs a DataHub server; tests/datahub runs the recipe's source",
}
# Whole blocks, by a text that they hold.
SKIPPED_BLOCKS = {
    "SNOWFLAKE_ORGANIZATION_NAME=": "needs an account",
    "─> specs ─>": "is a diagram",
}
STAND_INS = {
    "make demo": shlex.join([sys.executable, str(REPO / "examples/tutorial.py")]),
    # Nobody is there to approve, and the lock step would go to the registry.
    "npx cdktf deploy": "cdktf deploy --auto-approve=true --skip-provider-lock=true",
}

# Most commands need no shell, and are much quicker without a process of their own.
_PLAIN_SNOWSTACK = re.compile(r"""snowstack (?:[\w ./:=-]|"[^"$`\\]*"|'[^']*')*(?:#.*)?""")
_RUNS_TERRAFORM = re.compile(r"\b(?:cdktf|terraform|tofu|restack)(?: |$)")
_PARSERS = {"json": json.loads, "yaml": yaml.safe_load}


def _shop(folder):
    (folder / CONFIG_FILE).parent.mkdir(parents=True)
    (folder / CONFIG_FILE).write_text(next(b.text for b in blocks("config.md") if b.file))


# What a page's folder holds at first. The others add to the example of config.md.
STARTS = {
    **dict.fromkeys(
        ("README.md", "tutorial.md", "config.md", "python.md", "import.md"), Path.mkdir
    ),
    **dict.fromkeys(("deploying.md", "server.md", "sandbox.md"), write_project),
    "flows.md": lambda folder: ProjectCopy.example(folder, "ingestion"),
}


def pages_that_deploy():
    return [p for p in PAGES if any(_RUNS_TERRAFORM.search(block.text) for block in blocks(p))]


def follow(page, folder, **deploy_variables):
    """Without the variables that Terraform needs, the commands that run it are passed over."""
    STARTS.get(page, _shop)(folder)
    variables = clean_environment(XDG_CONFIG_HOME=str(folder), **deploy_variables)
    with chdir(folder), patch.dict(os.environ, variables, clear=True), ExitStack() as servers:
        reader = Reader(servers, deploys=bool(deploy_variables))
        for block in blocks(page):
            if not any(text in block.text for text in SKIPPED_BLOCKS):
                with _noting(block.place):
                    reader.read(block)
        if is_project(Path.cwd()):
            reader.check()


class Reader:
    def __init__(self, servers, deploys):
        self._servers, self._deploys, self._printed = servers, deploys, ""

    def read(self, block):
        if block.file:
            _PARSERS.get(block.language, str)(block.text)
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(block.text, encoding="utf-8")
            return
        match block.language:
            case "json":
                self._add_to_config(json.loads(block.text))
                self.check()
            case "sh" | "console":
                self._printed = "".join(self.run(*command) for command in block.commands())
            case "sql":
                self._printed = self.run(shlex.join(["snowstack", "sql", block.text]))
            case "python":
                self._printed = self.run(shlex.join([sys.executable, "-c", block.text]))
            case "text":
                _assert_shows(f"...{block.text}...", self._printed)
            case _:
                raise AssertionError("nothing runs this block: name its file, or skip it")

    def check(self):
        self.run("snowstack check --format json", "[]")

    def run(self, command, shown=""):
        runs_terraform = _RUNS_TERRAFORM.search(command)
        if command.startswith(tuple(SKIPPED)) or (runs_terraform and not self._deploys):
            return ""
        if runs_terraform or "--target snowflake" in command:
            assert os.environ.get("SNOWFLAKE_HOST") == "127.0.0.1", "it would reach an account"
        for written, stand_in in STAND_INS.items():
            command = command.replace(written, stand_in)
        if command == "snowstack sandbox serve &":
            self._servers.enter_context(serving(Path.cwd()))
            return ""
        status, printed = (_snowstack if _PLAIN_SNOWSTACK.fullmatch(command) else _shell)(command)
        assert status == command.endswith("# fails"), f"{command}\n{printed}"
        if shown:
            _assert_shows(shown, printed)
        return printed

    def _add_to_config(self, addition):
        project = ProjectCopy(Path.cwd())
        at_the_top = addition.keys() <= config_schema()["properties"].keys()
        with project.config() if at_the_top else project.schema() as place:
            _merge(place, addition)


def _merge(base, addition):
    for key, value in addition.items():
        if isinstance(value, dict) and key in base:
            _merge(base[key], value)
        else:
            base[key] = value


def _snowstack(command):
    result = CliRunner().invoke(
        main, shlex.split(command, comments=True)[1:], catch_exceptions=False
    )
    return result.exit_code, result.output


def _shell(command):
    """The folder and the variables that it leaves hold for the commands after it."""
    script = f"set -o pipefail; {{ {command}\n}} >&2; status=$?; env -0; exit $status"
    done = subprocess.run(
        ["bash", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    os.environ.clear()
    os.environ.update(pair.split("=", 1) for pair in done.stdout.split("\0")[:-1])
    os.chdir(os.environ["PWD"])
    return done.returncode, done.stderr


def _assert_shows(shown, printed):
    parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
    matches = re.fullmatch(".*".join(parts), " ".join(printed.split()))
    assert matches, f"The page shows:\n{shown}\nbut it printed:\n{printed}"


@contextmanager
def _noting(place):
    try:
        yield
    except Exception as error:
        error.add_note(f"in the block at {place}")
        raise
