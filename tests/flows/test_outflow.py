import csv
import json
from datetime import datetime

import duckdb
import pytest

from tests.flows.projects import ids, text

PEOPLE = (
    "CREATE OR REPLACE TABLE DB.CORE.PEOPLE (ID INT, REGION TEXT, EMAIL TEXT)"
    " AS SELECT * FROM VALUES (1, 'EU', 'a'), (2, '../US', 'b'), (3, NULL, 'c')"
)
BY_REGION = {"name": "PEOPLE", "partition_by": ["REGION"]}


def files(flows, folder="people"):
    return sorted(path for path in (flows.bucket / "out" / folder).rglob("*") if path.is_file())


def read(flows, folder="people"):
    paths = [str(path) for path in files(flows, folder) if path.name.startswith("data_")]
    return duckdb.read_parquet(paths, hive_partitioning=False).order("1").fetchall()


def test_filters_choose_tables_and_columns(flows):
    people = {"name": "people", "filter": {"type": "exclude", "items": ["Email"]}}
    flows.outflow(filter={"type": "exclude", "pattern": "tmp_.*"}, tables=[people])
    flows.rows(PEOPLE, "CREATE TABLE DB.CORE.TMP_A (N INT)", "CREATE VIEW DB.CORE.V AS SELECT 1 N")
    assert flows.statuses() == {"PEOPLE": "unloaded", "V": "unloaded"}
    assert read(flows) == [(1, "EU"), (2, "../US"), (3, None)]


def test_a_column_filter_under_a_misspelt_name_lets_nothing_out(flows):
    peple = {"name": "peple", "filter": {"type": "exclude", "items": ["email"]}}
    flows.outflow(schema="RAW.PUBLIC", filter={"type": "exclude"}, tables=[peple])
    flows.rows("CREATE DATABASE RAW", PEOPLE.replace("DB.CORE", "RAW.PUBLIC"))
    assert "did you mean PEOPLE?" in flows.failure()
    assert files(flows) == []


def test_partitions_stay_in_their_folder_and_read_back(flows):
    flows.outflow(tables=[BY_REGION]).rows(PEOPLE)
    flows.run()
    folders = ["region=..%2FUS", "region=EU", "region=__HIVE_DEFAULT_PARTITION__"]
    assert [file.parent.name for file in files(flows)] == folders


def test_no_value_hides_a_partition_from_readers_or_from_the_next_run(flows):
    query = "SELECT $1 AS id, $2 AS k FROM VALUES (1, 'a\\nb'), (2, 'a\\\\b'), (3, 'a=%2F')"
    flows.outflow(tables=[{"name": "q", "query": query, "partition_by": ["k"]}]).run()
    flows.run()
    found = duckdb.read_parquet(f"{flows.bucket}/out/q/*/*", hive_partitioning=True)
    assert found.order("id").fetchall() == [(1, "a\nb"), (2, "a\\b"), (3, "a=%2F")]


def test_an_excluded_column_cannot_name_folders(flows):
    flows.outflow(tables=[{**BY_REGION, "filter": {"type": "exclude", "items": ["REGION"]}}])
    flows.rows(PEOPLE)
    assert "`partition_by` names REGION" in flows.failure()


def test_write_removes_its_old_files_and_no_others(flows):
    flows.outflow(tables=[BY_REGION]).rows(PEOPLE)
    flows.run()
    unload = "COPY INTO @DB.CORE.LAKE/out/people/ FROM (SELECT 9 ID, 'X' REGION, 'z' EMAIL)"
    flows.rows(f"{unload} FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE INCLUDE_QUERY_ID = TRUE")
    (flows.bucket / "out/people/notes.txt").write_text("mine")
    flows.rows("DELETE FROM DB.CORE.PEOPLE WHERE id > 1")
    flows.run()
    assert read(flows) == [(1, "EU", "a"), (9, "X", "z")]
    flows.rows("DELETE FROM DB.CORE.PEOPLE")
    assert flows.run()["PEOPLE"]["rows"] == 0
    assert (read(flows), files(flows)[-1].name) == ([(9, "X", "z")], "notes.txt")


def test_a_failed_unload_leaves_the_old_files(flows):
    flows.write({}).rows(
        PEOPLE, "CREATE VIEW DB.CORE.V AS SELECT 6 / (id - 4) n FROM DB.CORE.PEOPLE"
    )
    flows.outflow(filter={"type": "include", "items": ["v"]}).run()
    before = files(flows, "v")
    flows.rows("UPDATE DB.CORE.PEOPLE SET id = 4")
    assert "Division by zero" in flows.failure()
    assert files(flows, "v") == before != []


def test_another_environment_cannot_replace_the_files(flows):
    flows.outflow().rows(PEOPLE)
    flows.run()
    flows.outflow({"settings": {"project_code": "QA"}, "allow_data_loss": ["DB"]})
    flows.rows(PEOPLE.replace("DB.", "QA_DB."))
    assert "holds the files of DB.CORE.PEOPLE" in flows.failure()


VALUES = """SELECT '' AS e, NULL::TEXT AS n, 'a,"b"\\n\\\\N' AS t, 0.1::FLOAT + 0.2::FLOAT AS f,
    '2024-01-01 00:00:00.000001'::TIMESTAMP_NTZ AS ts,
    '2024-01-01 00:00:00.000001+05:30'::TIMESTAMP_TZ AS tz"""


def test_csv_keeps_every_digit_and_tells_null_from_empty(flows):
    flows.outflow(format="csv", tables=[{"name": "q", "query": VALUES}]).run()
    (file,) = files(flows, "q")
    assert file.read_text().splitlines()[1].startswith('"",,')
    (row,) = csv.DictReader(file.read_text().splitlines(keepends=True))
    assert (row["T"], float(row["F"])) == ('a,"b"\n\\N', 0.1 + 0.2)
    assert row["TS"] == "2024-01-01 00:00:00.000001000"
    assert row["TZ"] == "2024-01-01 00:00:00.000001000+05:30"


@pytest.mark.parametrize("escapes", [True, False])
def test_csv_holds_no_formula_unless_asked_to(flows, escapes):
    formulas = ["=1+1", " =A1\nx", "+1+1", "-2+3", "@SUM(A1)", "-cmd|x!A0"]
    harmless = ["-5", "+49 (0) 30-12", "@ann", "-", "=", "- item", "-838:59:59", "a=b"]
    values = ", ".join(f"('{each}')" for each in formulas + harmless)
    table = {"name": "q", "query": f'SELECT $1 AS "=B1", -1 AS n FROM VALUES {values}'}
    setting = {} if escapes else {"escape_formulas": False}
    detail = flows.outflow(format="csv", tables=[table], **setting).run()["Q"]["detail"]
    cells = [row[0] for row in csv.reader(files(flows, "q")[0].read_text().splitlines(True))]
    assert cells == ["'" * escapes + each for each in ("=B1", *formulas)] + harmless
    assert ("6 formulas" in detail) == escapes


def test_csv_keeps_odd_floats(flows):
    query = "SELECT $1::FLOAT AS f FROM VALUES ('inf'), ('NaN'), ('0'), ('-1e-300')"
    flows.outflow(format="csv", tables=[{"name": "q", "query": query}]).run()
    rows = csv.DictReader(files(flows, "q")[0].read_text().splitlines())
    assert [str(float(row["F"])) for row in rows] == ["inf", "nan", "0.0", "-1e-300"]


def test_parquet_keeps_a_time_zone_as_text(flows):
    flows.outflow(tables=[{"name": "q", "query": VALUES}]).run()
    moment = datetime(2024, 1, 1, microsecond=1)
    assert read(flows, "q")[0][4:] == (moment, "2024-01-01 00:00:00.000001000+05:30")


def test_outflows_wait_for_inflows_that_succeed(flows):
    inflow = {"location": "@DB.CORE.LAKE/task", "database": "RAW", "type": "mysql"}
    outflow = {"location": "@DB.CORE.LAKE/out", "schema": "RAW.SHOP", "tables": [{"name": "T"}]}
    flows.write({"out": {"outflow": outflow}, "in": {"inflow": inflow}})
    flows.export(t=[text("day", "never", original="date")])
    assert flows.statuses(status=1) == {"t": "failed", "": "skipped"}
    flows.export(t=[ids(1)])
    assert flows.statuses("--dry-run") == {"t": "would be loaded", "T": "would be unloaded"}
    assert not (flows.bucket / "out").exists()
    flows.run()
    assert read(flows, "t") == [(1,)]


@pytest.mark.parametrize(
    ("table", "rule"),
    [
        ({"name": "nowhere"}, "unknown-table"),
        ({"name": "q", "query": "SELECT * FROM nowhere"}, "unknown-table"),
        ({"name": "q", "query": "SELECT b FROM (SELECT 1 AS a)"}, "unknown-column"),
        ({"name": "q", "query": "SELECT (1"}, "syntax"),
        ({"name": "q", "template": "missing.sql"}, "template"),
    ],
)
def test_check_reads_what_an_outflow_names(flows, table, rule):
    found = flows.outflow(tables=[table], up=False).cli("check", "--format", "json").stdout
    assert [finding["rule"] for finding in json.loads(found)] == [rule]


def test_a_second_flow_does_not_replace_what_the_first_has_just_written(flows):
    def flow(number):
        table = {"name": "PEOPLE", "query": f"SELECT {number} AS id"}
        return {
            "outflow": {"schema": "DB.CORE", "location": "@DB.CORE.LAKE/out", "tables": [table]}
        }

    assert "another flow of this run" in flows.write({"a": flow(1), "b": flow(2)}).failure()
    assert read(flows) == [(1,)]
