"""The real provider against the sandbox: a first deploy, its apply alone, and an empty plan.

Each is timed beside the same stack without its data-loss guard. The server's share is its CPU time.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.estate import Estate, generate
from benchmarks.harness import REPO, ROUNDS, Command, Measurement, Row, run_once
from tests.deploy.deployment import Deployment
from tests.deploy.tools import missing, offline_config

_SIZES = os.environ.get("SNOWSTACK_BENCH_TABLES", "10,100,1000")
_DEPLOY, _APPLY, _PLAN = "cdktf deploy", "its apply alone", "empty plan"
_JOBS = {
    _DEPLOY: ("cdktf", "deploy", "--auto-approve", "--skip-provider-lock"),
    _APPLY: ("terraform", "apply", "-auto-approve"),
    _PLAN: ("terraform", "plan", "-detailed-exitcode"),
}
_WITHOUT_GUARD = """
from constructs_lib import resource, stack
stack.guard = resource.Resource.pin = lambda *_: {}
"""
_APPS = {"guarded": "", "unguarded": _WITHOUT_GUARD}  # What comes first in main.py.


class _Run(NamedTuple):
    whole: Measurement
    server_seconds: float


def rows(folder: Path) -> Iterator[Row]:
    if reason := missing("terraform"):
        print(f"Skipped the deploy benchmark: {reason}", file=sys.stderr)
        return
    config = offline_config(folder / "mirror")
    for tables in map(int, _SIZES.split(",")):
        estate = generate(tables, tables * 3 // 10)
        runs = {(job, app): list[_Run]() for job in _JOBS for app in _APPS}
        # The largest deploy takes minutes, so it runs once, and its plan as often as the others.
        deploys, plans = (ROUNDS, 1) if tables < 1000 else (1, ROUNDS)
        for jobs in [(_DEPLOY,), (_APPLY, *[_PLAN] * plans)] * deploys:
            with ExitStack() as servers:
                projects = {
                    app: servers.enter_context(_served(estate, folder / app, config, preamble))
                    for app, preamble in _APPS.items()
                }
                for job in jobs:
                    # They take turns to go first, as a machine's speed drifts.
                    for app in sorted(_APPS, reverse=len(runs[job, "guarded"]) % 2 == 1):
                        runs[job, app].append(_timed(projects[app], job))
        for job in _JOBS:
            ours, bare = (_median(runs[job, app]) for app in _APPS)
            yield Row(job, estate.label, ours.whole, "no guard", bare.whole, goal=1 / 1.1)
            server = Measurement(ours.server_seconds)
            yield Row(f"{job}: server", estate.label, server, "all of it", ours.whole, goal=4)


@contextmanager
def _served(estate: Estate, root: Path, config: Path, preamble: str) -> Iterator[Deployment]:
    shutil.rmtree(root, ignore_errors=True)
    project = Deployment(estate.write(root))
    (root / "main.py").write_text(preamble + (REPO / "main.py").read_text())
    shutil.copy(REPO / "cdktf.json", root)
    shutil.copytree(REPO / "stacks", root / "stacks")
    with project.served("terraform", config):
        project.synth()
        project.terraform("init")
        yield project


def _timed(project: Deployment, job: str) -> _Run:
    folder = project.root if job == _DEPLOY else project.stacks()[0]
    server = psutil.Process(project.server.pid)
    before = sum(server.cpu_times()[:2])
    whole = run_once(Command(_JOBS[job], folder, project.variables))
    return _Run(whole, sum(server.cpu_times()[:2]) - before)


def _median(runs: list[_Run]) -> _Run:
    seconds = median(run.whole.seconds for run in runs)
    whole = Measurement(seconds, max(run.whole.peak_bytes for run in runs))
    return _Run(whole, median(run.server_seconds for run in runs))
