"""Runs that are killed, or that overlap."""

import json
import re
from contextlib import contextmanager

import pytest

from snowstack.sandbox.facade import LocalSandbox
from tests.flows.projects import ids, text
from tests.flows.test_outflow import BY_REGION, PEOPLE, files, read

LAYOUTS = pytest.mark.parametrize("table", [{"name": "PEOPLE"}, BY_REGION], ids=["flat", "parts"])
UNLOAD = "COPY INTO @DB.CORE.LAKE/out/people/"
STRANGER = (
    f"{UNLOAD} FROM (SELECT 9 ID, 'X' REGION, 'z' EMAIL) PARTITION BY ('region=' || region)"
    " FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE"
)


@pytest.fixture
def before(monkeypatch):
    """Calls a function ahead of the first statement that matches."""
    execute = LocalSandbox.execute

    @contextmanager
    def patched(pattern, act):
        waiting = [act]

        def watched(self, sql):
            if waiting and re.match(pattern, sql):
                waiting.pop()(self)
            return execute(self, sql)

        with monkeypatch.context() as patch:
            patch.setattr(LocalSandbox, "execute", watched)
            yield patch
        assert not waiting

    return patched


@pytest.fixture
def kill(flows, before):
    """A run that sends no statement from this one on, not even to clean up."""

    def dead(*_):
        raise KeyboardInterrupt

    def run(pattern):
        with before(
            pattern, lambda _: patch.setattr(LocalSandbox, "execute", dead) or dead()
        ) as patch:
            assert flows.cli("flow", "run").exit_code != 0

    return run


@pytest.fixture
def overtaken(flows, before):
    """A run that waits at this statement while a second one runs from start to end."""

    def run(pattern, first=(), second=()):
        def second_run(sandbox):
            patch.setattr(LocalSandbox, "open", lambda *_, **__: sandbox)
            with pytest.MonkeyPatch.context() as inner:
                inner.setattr(LocalSandbox, "close", lambda _: None)
                flows.run(*second)

        with before(pattern, second_run) as patch:
            return flows.cli("flow", "run", "--format", "json", *first)

    return run


def kept(flows):
    return [row[0] for row in read(flows)]


@pytest.mark.parametrize("wait", ["1s", None])
@pytest.mark.parametrize("moment", [".* SWAP WITH", "DROP TABLE"])
def test_a_load_that_is_killed_at_its_swap_resumes(flows, kill, moment, wait):
    flows.export(t=[ids(1), text("secret", "x")]).inflow().run()
    if wait:
        flows.cli("sandbox", "advance", wait)
    flows.export(t=[ids(2), text("new", "y")])
    kill(moment)
    assert flows.statuses() == {"t": "loaded"}
    assert (flows.table("T"), flows.tables()) == ([(2, "y")], {"T"})


@LAYOUTS
@pytest.mark.parametrize("moment", [UNLOAD, 'COPY.*"queries"', "REMOVE"])
def test_a_killed_unload_leaves_no_doubles_and_costs_no_other_files(flows, kill, table, moment):
    flows.outflow(tables=[table]).rows(PEOPLE)
    flows.run()
    kill(moment)
    assert flows.outflow(tables=[table], command="writenx").statuses() == {"PEOPLE": "unloaded"}
    assert flows.statuses() == {"PEOPLE": "kept"}
    flows.rows(STRANGER)
    flows.outflow(tables=[table]).run()
    assert kept(flows) == [1, 2, 3, 9]


def test_files_that_come_after_a_killed_run_are_not_taken_for_its_remains(flows, kill):
    flows.outflow().rows(PEOPLE)
    kill(UNLOAD)
    flows.rows(STRANGER)
    flows.run()
    assert kept(flows) == [1, 2, 3, 9]


@pytest.mark.parametrize(("choice", "expected"), [(0, [1, 2, 3]), (1, [1, 2, 3, 9])])
def test_partitions_of_unknown_origin_are_left_to_the_user(flows, kill, choice, expected):
    flows.outflow(tables=[BY_REGION]).rows(PEOPLE)
    kill(UNLOAD)
    flows.rows(STRANGER)
    remedies = re.findall("`(REMOVE .*?)`", flows.failure())
    assert kept(flows) == [9]
    flows.rows(remedies[choice])
    flows.run()
    assert kept(flows) == expected


@LAYOUTS
@pytest.mark.parametrize("moment", [UNLOAD, 'COPY.*"queries"', "REMOVE"])
def test_two_unloads_at_once_leave_one_copy(flows, overtaken, table, moment):
    flows.outflow(tables=[table]).rows(PEOPLE)
    flows.run()
    overtaken(moment)
    assert kept(flows) == [1, 2, 3]
    flows.run()
    assert kept(flows) == [1, 2, 3]


def test_the_first_format_of_record_still_says_which_files_to_replace(flows):
    flows.outflow().rows(PEOPLE, STRANGER)
    record = {"version": 1, "source": "DB.CORE.PEOPLE", "queries": [files(flows)[0].name[5:41]]}
    folder = flows.bucket / "out/_snowstack"
    folder.mkdir()
    (folder / "people.json").write_text(json.dumps(record))
    flows.run()
    assert (kept(flows), len([*folder.iterdir()])) == ([1, 2, 3], 1)


@pytest.mark.parametrize("is_new", [True, False], ids=["new", "reshaped"])
@pytest.mark.parametrize(
    "moment",
    ["CREATE TABLE", "COPY", "SHOW TABLES LIKE", ".*(RENAME|SWAP)"],
)
def test_of_two_loads_at_once_each_succeeds_or_says_why(flows, overtaken, moment, is_new):
    flows.export(t=[ids(1)]).inflow()
    if not is_new:
        flows.run()
    flows.export(t=[ids(2), text("new", "y")])
    (report,) = json.loads(overtaken(moment).stdout)
    assert report["status"] == "loaded" or "another run" in report["detail"]
    assert flows.table("T") == [(2, "y")]
    assert flows.statuses() == {"t": "loaded"}
    assert (flows.table("T"), flows.tables()) == ([(2, "y")], {"T"})


@pytest.mark.parametrize("moment", ["CREATE TABLE IF", r"CREATE TABLE \S+LOADING", "INSERT"])
def test_a_flow_that_loses_the_race_for_a_table_does_not_own_it(flows, overtaken, moment):
    place = {"location": "@DB.CORE.LAKE/task", "database": "DB", "schema": "CORE", "type": "mysql"}
    flows.export(t=[ids(1)]).write({"slow": {"inflow": place}, "quick": {"inflow": place}})
    assert "another run" in overtaken(moment, ["slow"], ["quick"]).stdout
    assert "that this flow did not load" in flows.failure("slow")
    assert flows.statuses("quick") == {"t": "loaded"}
