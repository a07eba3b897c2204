"""Files that come after an external table's columns were inferred."""

import duckdb
import pytest

from snowstack.sandbox.facade import LocalSandbox
from tests.stages.conftest import LAKE
from tests.stages.projects import Cli

FORMATS = {"csv": {"type": "CSV", "skip_header": 1}, "json": {"type": "JSON"}}
FORMATS["parquet"] = {"type": "PARQUET"}
VALUES = "SELECT v::VARCHAR FROM t ORDER BY id"


class Lake(Cli):
    def __init__(self, write_project, kind, **fields):
        table = {"location": "@LAKE/t/", "file_format": FORMATS[kind], "infer_schema": True}
        super().__init__(write_project(stages=LAKE, external_tables={"t": table | fields}))
        self.kind, self.folder = kind, self.root / "lake/t"
        self.folder.mkdir(parents=True)
        self.run("sandbox", "up")

    def add(self, number, value, select="{number} AS id, {value} AS v"):
        query = select.format(number=number, value=value)
        file = self.folder / f"part (v1)+{number}.{self.kind}"
        duckdb.sql(f"COPY (SELECT {query}) TO '{file}' (FORMAT {self.kind})")
        return self

    def stage(self, *options, status=0):
        return self.run("sources", "stage", *options, status=status).output


@pytest.fixture
def lake(write_project):
    return lambda kind, **fields: Lake(write_project, kind, **fields)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        ("1", "1.5", ["1.0", "1.5"]),
        ("0.5", "-0.125", ["0.500", "-0.125"]),
        ("1", "1e-30", ["1", "1e-30"]),
    ],
)
def test_a_later_value_is_never_rounded(lake, kind, first, later, expected):
    files = lake(kind).add(1, first)
    files.stage()
    assert "refreshed; V is now" in files.add(2, later).stage()
    assert files.rows(VALUES) == [(value,) for value in expected]
    assert files.stage() == "CORE.T: refreshed\n"


@pytest.mark.parametrize(
    ("kind", "first", "later"),
    [
        *((kind, "1", "1.5") for kind in FORMATS),
        *((kind, "DATE '2027-01-01'", "TIMESTAMP '2027-01-02 03:04:05'") for kind in FORMATS),
        ("csv", "'2027-01-01'", "20270102"),
        ("csv", "'2027-01-01 10:00:00'", "'2027-01-01 10:00:00+02:00'"),
        ("json", "1", "true"),
        ("json", "true", "2"),
    ],
)
def test_a_file_that_arrives_by_itself_fails_rather_than_be_altered(lake, kind, first, later):
    files = lake(kind).add(1, first)
    files.stage()
    files.add(2, later).run("sandbox", "advance", "1m")
    assert "--full-refresh" in files.run("sql", VALUES, status=1).stderr
    files.stage("--full-refresh")
    assert len(files.rows(VALUES)) == 2


@pytest.mark.parametrize("kind", FORMATS)
def test_a_long_integer_is_not_rounded_for_the_sake_of_a_float(lake, kind):
    files = lake(kind).add(1, 2**53 + 1)
    files.stage()
    files.add(2, "1e-30").stage()
    assert "declare the columns" in files.run("sql", VALUES, status=1).stderr


def test_a_file_that_is_overwritten_is_looked_at_again(lake):
    files = lake("json", ignore_case=True).add(1, "1").add(2, "2", "2 AS id, 7 AS gone")
    files.stage()
    files.add(1, "1.25", '1 AS id, {value} AS "V"').stage()
    assert files.rows("SELECT v::VARCHAR, gone FROM t ORDER BY id") == [("1.25", None), (None, 7)]


@pytest.mark.parametrize("later", ["NULL", "'null'", "3", "3.0::TEXT"])
def test_files_that_need_no_more_keep_a_column_a_number(lake, later):
    files = lake("csv").add(1, "1.5")
    files.stage()
    assert files.add(2, later).stage() == "CORE.T: refreshed\n"
    (files.folder / "empty.csv").write_text("id,v\n")
    assert files.stage() == "CORE.T: refreshed\n"
    assert files.rows("SELECT COUNT(*), MIN(v)::VARCHAR FROM t WHERE v < 2") == [(1, "1.5")]


@pytest.mark.parametrize(
    ("kind", "moved"),
    [("csv", "5 AS v, 2 AS id"), ("csv", "2 AS id, 5 AS other"), ("json", '2 AS id, 5 AS "V"')],
)
def test_a_column_that_moves_fails_each_run_until_it_is_mended(lake, kind, moved):
    files = lake(kind).add(1, "1")
    files.stage()
    assert "in a new file" in files.add(2, None, moved).stage(status=1)
    files.stage(status=1)
    files.add(2, "5").stage()
    assert files.rows(VALUES) == [("1",), ("5",)]


@pytest.mark.parametrize(
    ("header", "fault"),
    [(",id,", "column 1 of"), ("id,,v", "has no name"), ("v,v,id", "a second v")],
)
def test_a_header_with_a_gap_does_not_shift_the_columns(lake, header, fault):
    files = lake("csv")
    (files.folder / "a.csv").write_text(f"{header}\n1,2,3\n")
    assert fault in files.stage(status=1)
    (files.folder / "a.csv").write_text("id,v,\n1,2,\n")
    files.stage()
    assert files.rows(VALUES) == [("2",)]


def as_made_by_an_earlier_version(files):
    comment = files.stage("--dry-run").rpartition("[")[2].partition(" exact")[0]
    files.run(
        "sql",
        'CREATE EXTERNAL TABLE t (id INT AS (VALUE:"id"::INT), v INT AS (VALUE:"v"::INT))'
        f" LOCATION = @lake/t/ FILE_FORMAT = (TYPE = JSON) COMMENT = '[{comment}]'",
    )
    return files


def test_a_table_of_an_earlier_version_stops_rounding(lake):
    files = as_made_by_an_earlier_version(lake("json").add(1, "1").add(2, "1.5"))
    assert "V is now NUMBER(38,1)" in files.stage()
    assert files.rows(VALUES) == [("1.0",), ("1.5",)]


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("SELECT GET_DDL", "SELECT 'create ... WITH ROW ACCESS POLICY P ON (VALUE)'"),
        ("SHOW STREAMS", """SELECT 'SHOP.CORE.T' AS "table_name" """),
    ],
)
@pytest.mark.parametrize("is_old", [False, True])
def test_new_files_do_not_cost_a_table_its_policy_or_stream(
    lake, monkeypatch, asked, answer, is_old
):
    """The sandbox has neither for external tables, so an account's answers are put in."""
    files, execute = lake("json").add(1, "1"), LocalSandbox.execute
    (as_made_by_an_earlier_version if is_old else Lake.stage)(files)
    monkeypatch.setattr(
        LocalSandbox,
        "execute",
        lambda self, sql: execute(self, answer if sql.startswith(asked) else sql),
    )
    assert files.add(2, "2").stage() == "CORE.T: refreshed\n"
    assert "would lose streams, policies or tags" in files.add(3, "1.5").stage(status=1)
    if not is_old:
        files.run("sql", VALUES, status=1)
