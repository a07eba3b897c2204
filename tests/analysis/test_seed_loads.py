"""The block that a deploy sends, run on the sandbox."""

import random
from collections import Counter
from contextlib import closing

import pytest

from snowstack.analysis.seeds.block import LEDGER
from snowstack.model.errors import SqlError
from snowstack.model.seed import SeedLoad
from snowstack.project.load import load_project
from snowstack.sandbox.playground import Playground
from tests.builders import table

PLAIN = table("id INT; note VARCHAR(20)")
KEYED = {**PLAIN, "primary_key": ["id"]}


@pytest.fixture
def box():
    with closing(Playground()) as playground:
        yield playground


@pytest.fixture
def deploy(box, write_project):
    """Brings the sandbox up, runs the block once more as a retry would, and gives the rows."""

    def deploy(script, spec=PLAIN, name="t", file="t.sql", top=None, sequences=None, **options):
        seeds = {name: (file, script, options)}
        root = write_project(top, seeds, tables={name: spec}, sequences=sequences or {})
        box.deploy(root)
        for load in load_project(root).of(SeedLoad):
            box.execute(load.statement)
        return box.rows(f"SELECT * FROM SHOP.CORE.{name} ORDER BY 1, 2")

    return deploy


def values(*rows):
    return "INSERT INTO t (id, note) VALUES " + ", ".join(map(repr, rows))


@pytest.mark.parametrize("spec", [PLAIN, KEYED], ids=["no key", "primary key"])
def test_an_edit_replaces_only_the_seeds_own_rows(box, deploy, spec):
    assert deploy(values((1, "a"), (2, "b"), (3, "c")), spec) == [(1, "a"), (2, "b"), (3, "c")]
    box.execute("INSERT INTO SHOP.CORE.T VALUES (9, 'theirs')")
    box.execute("UPDATE SHOP.CORE.T SET note = 'changed' WHERE id = 3")
    rows = deploy(values((1, "a"), (2, "edited"), (4, "new")), spec)
    assert rows == [(1, "a"), (2, "edited"), (3, "changed"), (4, "new"), (9, "theirs")]


def numbered_by(default):
    first = {"name": "N", "type": "VARCHAR(20)", "default": default}
    return {"columns": [first, *PLAIN["columns"]]}


@pytest.mark.parametrize(("default", "prefix"), [("IDS.NEXTVAL", ""), ("'N' || IDS.NEXTVAL", "N")])
def test_a_load_starts_at_a_sequences_first_number(box, deploy, default, prefix):
    spec, rows = numbered_by(default), [(7, "a"), (8, "b")]
    first = deploy(values(*rows), spec, sequences={"ids": {}})
    assert first == [(f"{prefix}1", 7, "a"), (f"{prefix}2", 8, "b")]
    assert box.rows("SELECT SHOP.CORE.IDS.NEXTVAL") == [(3,)]
    assert deploy(values(*rows, (9, "c")), spec, sequences={"ids": {}})[:2] == first


def test_a_script_that_reads_a_sequences_numbers_points_to_rows_that_exist(deploy):
    child = "; INSERT INTO t (id, note) SELECT n, 'child' FROM t WHERE note = 'parent'"
    for others in ([], [(0, "other")]):
        script = values((0, "parent"), *others) + child
        rows = deploy(script, numbered_by("IDS.NEXTVAL"), sequences={"ids": {}})
        by_note = {note: (int(n), parent) for n, parent, note in rows}
        assert by_note["child"][1] == by_note["parent"][0]


def test_a_changed_row_keeps_its_primary_key_to_itself(box, deploy):
    deploy(values((1, "a")), KEYED)
    box.execute("UPDATE SHOP.CORE.T SET note = 'changed'")
    assert deploy(values((1, "b"), (2, "c")), KEYED) == [(1, "changed"), (2, "c")]


def test_others_rows_survive_any_edits_even_when_they_equal_the_seeds(box, deploy):
    rng, theirs = random.Random(3), Counter()
    for _ in range(8):
        seeded = Counter((rng.randint(1, 3), "x") for _ in range(rng.randint(1, 5)))
        found = Counter(deploy(values(*seeded.elements())))
        assert found >= theirs | seeded
        assert found <= theirs + seeded
        added = (rng.randint(1, 4), "x")
        box.execute(f"INSERT INTO SHOP.CORE.T VALUES {added}")
        theirs[added] += 1
    assert Counter(deploy("")) == theirs


def test_a_script_sees_and_clears_only_its_own_rows(box, deploy):
    deploy(values((1, "a")))
    box.execute("INSERT INTO SHOP.CORE.T VALUES (9, 'theirs')")
    script = f"""
        USE SCHEMA shop.core; BEGIN; TRUNCATE TABLE t; {values((1, "a"), (2, "b"))}; -- it's fine
        UPDATE core.t SET note = t.note || '$$;' WHERE t.id > 1; DELETE FROM t WHERE id = 1; COMMIT;
    """
    assert deploy(script) == [(2, "b$$;"), (9, "theirs")]


def test_a_failing_script_loads_nothing(box, deploy):
    deploy(values((1, "a")))
    with pytest.raises(Exception, match="Division by zero"):
        deploy(f"{values((2, 'b'))}; INSERT INTO t SELECT 1 / (id - 2), note FROM t")
    assert box.rows("SELECT * FROM SHOP.CORE.T") == [(1, "a")]


def test_a_failing_block_leaves_no_transaction_open(box, write_project):
    box.deploy(write_project(tables={"t": PLAIN}))
    seeds = {"t": ("t.sql", "INSERT INTO t SELECT 1 / 0, 'a'")}
    [load] = load_project(write_project(tables={"t": PLAIN}, seeds=seeds)).of(SeedLoad)
    with pytest.raises(SqlError, match="Division by zero"):
        box.execute(load.statement)
    assert not box.session.in_transaction


def test_an_edit_is_ignored_without_rerun(deploy):
    deploy(values((1, "a")), rerun_on_script_change=False)
    assert deploy(values((2, "b")), rerun_on_script_change=False) == [(1, "a")]


def test_rows_that_stay_keep_their_generated_values(box, deploy):
    made = {"name": "at", "type": "TIMESTAMP", "default": "CURRENT_TIMESTAMP()"}
    spec = table([{"name": "id", "type": "INT", "autoincrement": True}, "note TEXT", made])
    first = deploy("INSERT INTO t (note) VALUES ('z'), ('a'), ('m')", spec)
    assert [row[:2] for row in first] == [(1, "z"), (2, "a"), (3, "m")]
    box.clock.advance("1 hour")
    *kept, added = deploy("INSERT INTO t (note) VALUES ('z'), ('a'), ('n')", spec)
    assert (kept, added[1]) == (first[:2], "n")


def test_changing_only_a_generated_value_makes_a_row_theirs(box, deploy):
    spec = table([{"name": "id", "type": "INT", "autoincrement": True}, "note TEXT"])
    deploy("INSERT INTO t (note) VALUES ('a'), ('b'), ('c')", spec)
    box.execute("UPDATE SHOP.CORE.T SET id = id + 10 WHERE note <> 'c'")
    assert deploy("INSERT INTO t (note) VALUES ('b')", spec) == [(11, "a"), (12, "b")]
    assert deploy("", spec) == [(11, "a"), (12, "b")]


def test_the_ledger_follows_renames_and_new_columns(deploy):
    deploy(values((1, "a"), (2, "b")))
    renamed = {"name": "label", "type": "VARCHAR(99)", "renamed_from": "note"}
    columns = ["id INT", renamed, "extra DATE", {"name": "n", "type": "INT", "default": 7}]
    spec = table(columns, renamed_from="t")
    assert deploy("INSERT INTO u (id, label) VALUES (2, 'b')", spec, "u") == [(2, "b", None, 7)]


def test_a_csv_seed_loads_json_and_awkward_text(deploy):
    spec = table("id INT; note TEXT; v VARIANT")
    text = 'id,note,v\n1,"$$ \\ \' "" ${x}\n;",[]\n2,,\n'
    assert deploy(text, spec, file="t.csv") == [(1, "$$ \\ ' \" ${x}\n;", "[]"), (2, None, None)]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("INSERT INTO other VALUES (1)", "this statement writes to SHOP.CORE.OTHER"),
        ("DROP TABLE t", "a seed cannot hold DROP"),
        ("SELECT * FROM t\nINSERT INTO t VALUES (1, 'a');", "runs on into the next"),
        ("USE ROLE r\nDELETE FROM t;", "runs on into the next"),
    ],
)
def test_a_seed_may_only_fill_its_own_table(write_project, script, message):
    tables = {"t": PLAIN, "other": table("id INT")}
    root = write_project(tables=tables, seeds={"t": ("t.sql", f"\n{script}")})
    [finding] = load_project(root).findings
    assert (finding.location.line, message in finding.message) == (2, True)


def test_a_seed_loads_only_in_its_environment(write_project):
    seeds = {"t": ("t.sql", values((1, "a")), {"environment": "dev"})}
    root = write_project(tables={"t": PLAIN}, seeds=seeds)
    assert [len(load_project(root, name).of(SeedLoad)) for name in ("dev", "prod")] == [1, 0]


def test_an_edit_that_starts_to_number_the_rows_replaces_those_that_the_table_numbered(box, deploy):
    spec = table([{"name": "id", "type": "INT", "autoincrement": True}, "note TEXT"])
    deploy("INSERT INTO t (note) VALUES ('a'), ('b')", spec)
    box.execute("INSERT INTO SHOP.CORE.T (note) VALUES ('b')")
    assert deploy(values((1, "a"), (7, "c")), spec) == [(1, "a"), (3, "b"), (7, "c")]


def test_a_seed_made_from_another_follows_its_edits(box, write_project):
    for note in ("old", "new"):
        seeds = {"u": ("u.sql", "INSERT INTO u SELECT * FROM v"), "t": ("t.sql", values((1, note)))}
        views = {"v": {"query": "SELECT * FROM t"}}
        box.deploy(write_project(seeds=seeds, tables={"t": PLAIN, "u": PLAIN}, views=views))
        assert box.rows("SELECT * FROM SHOP.CORE.U") == [(1, note)]


def test_all_seeds_come_before_the_views(write_project):
    seeds = {name: (f"{name}.csv", "id\n1") for name in "tu"}
    views = {"v": {"query": "SELECT * FROM t"}}
    project = load_project(write_project(seeds=seeds, tables={"t": PLAIN, "u": PLAIN}, views=views))
    assert [spec.kind() for spec in project.specs.values()][-3:] == ["seed", "seed", "view"]


def test_a_file_listed_twice_for_a_table_is_refused(write_project):
    seeds = {"t": ("t.csv", "id\n1"), "again": ("t.csv", "id\n1", {"table": "t"})}
    (finding,) = load_project(write_project(seeds=seeds, tables={"t": PLAIN})).findings
    assert "loads this file already" in finding.message


def test_rows_with_default_take_the_tables_own_numbers(box, deploy):
    spec = table([{"name": "id", "type": "INT", "autoincrement": True}, "note TEXT"])
    script = "INSERT INTO t VALUES (default, 'a')"
    deploy(script, spec)
    box.execute("INSERT INTO SHOP.CORE.T (note) VALUES ('theirs')")
    assert deploy(f"{script}, (DEFAULT, 'b')", spec) == [(1, "a"), (2, "theirs"), (3, "b")]


def test_no_break_spaces_stay_only_inside_values(write_project):
    script = "INSERT INTO t VALUES (1, 'a b')".replace(" ", "\u00a0")
    root = write_project(seeds={"t": ("t.sql", script)}, tables={"t": PLAIN})
    assert " VALUES (1, 'a\u00a0b')" in load_project(root).of(SeedLoad)[0].statement


@pytest.mark.parametrize("row", ["(2, 'b',)", "(2,, 'b')", "(2 'b')", "(2, 'b') (3, 'c')"])
def test_a_slip_among_sound_rows_is_found_on_its_line(write_project, row):
    script = f"INSERT INTO t VALUES (0, 'x'),\n(1, 'a'),\n{row},\n(4, 'd')"
    project = load_project(write_project(tables={"t": PLAIN}, seeds={"t": ("t.sql", script)}))
    assert [(f.rule, f.location.line) for f in project.findings] == [("syntax", 3)]


def test_a_row_with_a_call_among_sound_rows_is_no_mistake(write_project):
    script = "INSERT INTO t VALUES (0, 'x'), (1, UPPER('a')), (2, 'b')"
    root = write_project(tables={"t": PLAIN}, seeds={"t": ("t.sql", script)})
    assert load_project(root).findings == []


ONCE = {"table": "t", "rerun_on_script_change": False}
NUMBERED = table([{"name": "id", "type": "INT", "autoincrement": True}, "note TEXT"])


@pytest.fixture
def deploy_all(box, write_project):
    """Like `deploy`, for several seeds of one table. Those named `once...` load once."""

    def deploy_all(spec=PLAIN, **scripts):
        seeds = {
            name: (f"{name}.sql", script, ONCE if name.startswith("once") else {"table": "t"})
            for name, script in scripts.items()
        }
        root = write_project(seeds=seeds, tables={"t": spec})
        box.deploy(root)
        box.execute(load_project(root).of(SeedLoad)[0].statement)
        return box.rows("SELECT * FROM SHOP.CORE.T ORDER BY 1, 2")

    return deploy_all


@pytest.mark.parametrize("spec", [PLAIN, KEYED], ids=["no key", "primary key"])
def test_a_seed_that_loads_once_stays_out_of_its_neighbours_reloads(box, deploy_all, spec):
    deploy_all(spec, b=values((3, "b")), once=values((1, "first"), (2, "deleted")))
    box.execute("DELETE FROM SHOP.CORE.T WHERE id = 2")
    edited = values((1, "edited"), (2, "deleted"))
    assert deploy_all(spec, b=values((4, "b")), once=edited) == [(1, "first"), (4, "b")]
    assert deploy_all(spec, once=edited, once_more=values((5, "c"))) == [(1, "first"), (5, "c")]
    assert deploy_all(spec, now_reruns=edited) == [(1, "edited"), (2, "deleted")]


def test_a_seed_that_loads_once_fills_an_emptied_table_again(box, deploy_all):
    deploy_all(once=values((1, "a")))
    box.execute("TRUNCATE TABLE SHOP.CORE.T")
    assert deploy_all(once=values((1, "b")), more=values((2, "c"))) == [(1, "b"), (2, "c")]


def test_rows_of_an_unmarked_load_pass_to_the_seed_that_loads_once(deploy_all):
    a, b, c = (f"INSERT INTO t (note) VALUES ('{note}')" for note in "abc")
    deploy_all(NUMBERED, a=a, b=b)
    assert deploy_all(NUMBERED, once=a, b=b) == [(1, "a"), (2, "b")]
    assert deploy_all(NUMBERED, once=b, b=c) == [(1, "a"), (3, "c")]


def test_the_version_of_a_seed_that_loads_once_never_changes(write_project):
    seeds = {"t": ("t.sql", values((1, "a")), ONCE), "u": ("u.sql", "", {"table": "t"})}
    [load] = load_project(write_project(seeds=seeds, tables={"t": PLAIN})).of(SeedLoad)
    assert load.fingerprint == "dee1b0b36fa91f1c5ea434de0149f65a"


@pytest.mark.parametrize("script", ["UPDATE t SET note = 'b'", "INSERT INTO t SELECT * FROM t"])
def test_a_seed_cannot_build_on_one_that_loads_once(write_project, script):
    seeds = {"a": ("a.sql", f"TRUNCATE t; {values((1, 'a'))}", ONCE), "t": ("t.sql", script)}
    [finding] = load_project(write_project(seeds=seeds, tables={"t": PLAIN})).findings
    assert finding.location.file == "seed-data/t.sql"
    assert "do not always load together" in finding.cause


@pytest.mark.parametrize(
    ("file", "script"),
    [
        ("t.sql", f"{values((1, 'a'))};\n\nINSERT INTO t (note) VALUES ('b')"),
        ("t.sql", "\n\nINSERT INTO t VALUES (1, 'a'), (DEFAULT, 'b')"),
        ("t.csv", "id,note\n1,a\n,b"),
    ],
)
def test_numbering_only_some_rows_is_refused(write_project, file, script):
    root = write_project(seeds={"t": (file, script)}, tables={"t": NUMBERED})
    [finding] = load_project(root).findings
    assert (finding.severity, finding.location.line) == ("error", 3)
    assert "autoincrement" in finding.cause


def test_the_shorter_block_leaves_an_empty_table_as_the_whole_one_does(box, write_project):
    seeds = {"t": ("t.sql", values((1, "a"), (1, "a"), (2, "b")))}
    [load] = load_project(write_project(tables={"t": PLAIN}, seeds=seeds)).of(SeedLoad)
    results = []
    for block in (load.statement, load.for_empty_table):
        box.execute("CREATE OR REPLACE DATABASE shop; CREATE SCHEMA core")
        box.execute(f"CREATE TABLE t (id INT, note VARCHAR(20)); {block}")
        results.append([sorted(box.rows(f"SELECT * FROM {name}")) for name in ("t", LEDGER)])
    assert results[0] == results[1]
    assert len(results[0][1]) == 3
