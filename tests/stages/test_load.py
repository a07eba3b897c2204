import csv
import gzip
import io
import json
import random
from datetime import date, datetime
from decimal import Decimal

import pytest

from snowstack.model.errors import SqlError, UnsupportedError

QUOTES = """FIELD_OPTIONALLY_ENCLOSED_BY = '"'"""


@pytest.fixture
def people(lake):
    lake.execute("CREATE TABLE t (id INT, name VARCHAR(5))")
    return lake


def test_each_file_loads_once_until_it_changes_or_is_forced(people):
    people.write("a.csv", "1,Ann\n2,Bo\n")
    people.write("b.csv", "3,Cy")
    assert [row[:4] for row in people.rows("COPY INTO t FROM @lake")] == [
        ("s3://bucket/in/a.csv", "LOADED", 2, 2),
        ("s3://bucket/in/b.csv", "LOADED", 1, 1),
    ]
    people.write("a.csv", "1,Ann\n2,Bo\n")
    assert people.rows("COPY INTO t FROM @lake") == [("Copy executed with 0 files processed.",)]
    people.write("b.csv", "4,Di")
    people.execute("COPY INTO t FROM @lake; COPY INTO t FROM @lake/a FORCE = TRUE")
    assert people.rows("SELECT id FROM t ORDER BY 1") == [(1,), (1,), (2,), (2,), (3,), (4,)]


@pytest.mark.parametrize(
    ("between", "rows"), [("DELETE FROM t", 0), ("TRUNCATE t", 1), ("SELECT 1", 1)]
)
def test_only_truncate_forgets_the_loaded_files(people, between, rows):
    people.write("a.csv", "1,Ann")
    people.execute(f"COPY INTO t FROM @lake; {between}; COPY INTO t FROM @lake")
    assert people.rows("SELECT count(*) FROM t") == [(rows,)]


def test_a_rollback_undoes_the_rows_and_the_history(people):
    people.write("a.csv", "1,Ann")
    people.execute("BEGIN; COPY INTO t FROM @lake; ROLLBACK")
    people.execute("BEGIN; COPY INTO t FROM @lake; COPY INTO t FROM @lake; COMMIT")
    people.execute("COPY INTO t FROM @lake")
    assert people.rows("SELECT * FROM t") == [(1, "Ann")]


def test_files_pattern_and_purge(people):
    for number, name in enumerate(("x/a.csv", "x/b[1]*.csv", "x/c.txt", "y/d.csv")):
        people.write(name, f"{number},n")
    people.execute("COPY INTO t FROM @lake/x/ FILES = ('b[1]*.csv')")
    people.execute("COPY INTO t FROM @lake PATTERN = '.*x/.*[.]csv' PURGE = TRUE")
    assert people.rows("SELECT id FROM t") == [(1,), (0,)]
    assert [row[0][15:] for row in people.rows("LIST @lake/x")] == ["x/b[1]*.csv", "x/c.txt"]
    with pytest.raises(SqlError, match=r"Remote file 's3://bucket/in/z' was not found"):
        people.execute("COPY INTO t FROM @lake FILES = ('z')")


@pytest.mark.parametrize(
    ("row", "code", "words"),
    [
        ("x,Bo", 100038, "Numeric value 'x' is not recognized"),
        ("2,Bernadette", 100074, r"length limit \(5\) exceeded by string 'Bernadette'"),
        ("2,Bo,3", 100080, r"Number of columns in file \(3\)"),
        ("2", 100080, r"Number of columns in file \(1\)"),
        ("\n2,Bo", 100068, "End of record"),
    ],
)
def test_a_bad_row_stops_the_whole_statement_and_is_named(people, row, code, words):
    people.write("a.csv", "1,Ann")
    people.write("b.csv", f"1,Ann\n{row}\n")
    with pytest.raises(SqlError, match=rf"(?s){words}.*File 'in/b.csv', line 2") as caught:
        people.execute("COPY INTO t FROM @lake")
    assert caught.value.code == code
    assert people.rows("SELECT * FROM t") == []


@pytest.mark.parametrize(
    ("on_error", "status", "loaded"),
    [
        ("CONTINUE", "PARTIALLY_LOADED", 2),
        ("SKIP_FILE", "LOAD_FAILED", 0),
        ("SKIP_FILE_2", "LOAD_FAILED", 0),
        ("SKIP_FILE_3", "PARTIALLY_LOADED", 2),
        ("'SKIP_FILE_75%'", "PARTIALLY_LOADED", 2),
    ],
)
def test_on_error(people, on_error, status, loaded):
    people.write("bad.csv", "1,Ann\nx,Bo\n3\n4,Di\n")
    people.write("good.csv", "5,Ed")
    bad, good = people.records(f"COPY INTO t FROM @lake ON_ERROR = {on_error}")
    assert (bad["status"], bad["rows_loaded"], bad["errors_seen"]) == (status, loaded, 2)
    assert (bad["first_error_line"], bad["first_error_column_name"]) == (2, '"T"["ID":1]')
    assert good["status"] == "LOADED"
    assert people.rows("SELECT count(*) FROM t") == [(loaded + 1,)]


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("\ufeffa,b\r\n1,2\r\n", "", [("a", "b"), ("1", "2")]),
        ("h\ra,b\r1,2", "SKIP_HEADER = 1", [("a", "b"), ("1", "2")]),
        ("a\rb,c\n", "", [("a\rb", "c")]),
        (gzip.compress(b"a,b", mtime=0), "", [("a", "b")]),
        (",\\N", "", [(None, None)]),
        (",-", "EMPTY_FIELD_AS_NULL = FALSE NULL_IF = ('-')", [("", None)]),
        ('"a",b\\,c\\d\\\\', "", [('"a"', "b,c\\d\\")]),
        ("a\\,b", "ESCAPE_UNENCLOSED_FIELD = NONE", [("a\\", "b")]),
        ('"a,\n""b""",""\n,x', QUOTES, [('a,\n"b"', ""), (None, "x")]),
        ('5" pipe,"x"\n6",y', QUOTES, [('5" pipe', "x"), ('6"', "y")]),
        ('"a\\"b","c\\\\"', f"{QUOTES} ESCAPE = '\\\\'", [('a"b', "c\\")]),
        (' "a, " , b ', f"{QUOTES} TRIM_SPACE = TRUE", [("a, ", "b")]),
        ("a||b;c||d;", "FIELD_DELIMITER = '||' RECORD_DELIMITER = ';'", [("a", "b"), ("c", "d")]),
        ("a\tb\n\n", "FIELD_DELIMITER = '\\t' SKIP_BLANK_LINES = TRUE", [("a", "b")]),
        ("a\nb,c,d", "ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE", [("a", None), ("b", "c")]),
        ("é,€".encode("cp1252"), "ENCODING = 'WINDOWS1252'", [("é", "€")]),
        ("é,€".encode("utf-16"), "ENCODING = 'UTF-16'", [("é", "€")]),
        (b"\xff,b", "REPLACE_INVALID_CHARACTERS = TRUE", [("\ufffd", "b")]),
    ],
)
def test_csv_options(lake, content, options, rows):
    lake.write("a.csv", content)
    lake.execute("CREATE TABLE t (a TEXT, b TEXT)")
    lake.execute(f"COPY INTO t FROM @lake FILE_FORMAT = (TYPE = CSV {options})")
    assert lake.rows("SELECT * FROM t") == rows


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (b"\xe9,b", "", "Invalid UTF8"),
        ('1,"Ann\n2,Bo', QUOTES, "does not close"),
        ('1,"A"n', QUOTES, "does not close"),
        ('{"a": ', "TYPE = JSON", "Error parsing JSON"),
        ('{"a": 1, "a": 2}', "TYPE = JSON", "duplicate object attribute"),
        ('{"a": [{"b": 1, "b": null}]}', "TYPE = JSON", "duplicate object attribute"),
        ("not parquet at all", "TYPE = PARQUET", "Error parsing"),
    ],
)
def test_a_malformed_file_is_an_error_that_names_it(lake, content, options, words):
    lake.write("broken", content)
    lake.execute("CREATE TABLE t (a TEXT)")
    with pytest.raises(SqlError, match=rf"(?s){words}.*File 'in/broken'"):
        lake.execute(f"COPY INTO t FROM (SELECT $1 FROM @lake) FILE_FORMAT = ({options})")


def test_stripping_a_null_inside_an_array_is_refused(lake):
    lake.write("a.json", '{"null": "null", "a": [{"b": null}]}')
    lake.execute("CREATE FILE FORMAT f TYPE = JSON STRIP_NULL_VALUES = TRUE")
    with pytest.raises(SqlError, match="does not support STRIP_NULL_VALUES"):
        lake.execute("SELECT $1 FROM @lake (FILE_FORMAT => f)")


def test_any_text_survives_pythons_csv_writer(lake):
    rng = random.Random(7)
    pieces = ["a", "é", ",", '"', '""', "\n", "\r\n", " ", "\\", "'", ";"]
    rows = [
        tuple("".join(rng.choices(pieces, k=rng.randrange(6))) for _ in "ab") for _ in range(300)
    ]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    lake.write("a.csv", text.getvalue())
    lake.execute(
        f"CREATE TABLE t (a TEXT, b TEXT); COPY INTO t FROM @lake FILE_FORMAT = ({QUOTES})"
    )
    assert lake.rows("SELECT * FROM t") == rows


def test_text_becomes_dates_json_and_binary_and_left_out_columns_get_defaults(lake):
    lake.write("a.csv", '31/01/2024;{"b":1,"a":2};aGk=')
    lake.execute("""
        CREATE TABLE t (n INT AUTOINCREMENT, d DATE, v VARIANT, b BINARY, s TEXT DEFAULT 'new');
        CREATE FILE FORMAT f FIELD_DELIMITER = ';' FIELD_OPTIONALLY_ENCLOSED_BY = NONE
            DATE_FORMAT = 'DD/MM/YYYY' BINARY_FORMAT = BASE64;
        COPY INTO t (d, v, b) FROM @lake FILE_FORMAT = f""")
    assert lake.rows("SELECT n, d, v:a::INT, b, s FROM t") == [
        (1, date(2024, 1, 31), 2, b"hi", "new")
    ]


def test_a_transformation_reads_positions_and_metadata(lake):
    lake.write("d/a.csv", "h\n1,ann,extra\n2,bo")
    lake.execute("""
        CREATE TABLE t (name TEXT, id INT, file TEXT, n INT);
        COPY INTO t FROM (
            SELECT upper(s.$2), $1 + 1, METADATA$FILENAME, METADATA$FILE_ROW_NUMBER FROM @lake/d s
        ) FILE_FORMAT = (SKIP_HEADER = 1)""")
    assert lake.rows("SELECT * FROM t") == [("ANN", 2, "in/d/a.csv", 1), ("BO", 3, "in/d/a.csv", 2)]


def test_json_values_follow_each_other_and_arrays_are_stripped_on_request(lake):
    lake.write("a.json", '{"n": 1}\n{\n"n": 2}[{"n": 3}, {"n": 4, "x": null}]')
    lake.execute("CREATE TABLE t (v VARIANT); COPY INTO t FROM @lake FILE_FORMAT = (TYPE = JSON)")
    assert lake.rows("SELECT typeof(v) FROM t") == [("OBJECT",), ("OBJECT",), ("ARRAY",)]
    lake.execute(
        "CREATE FILE FORMAT f TYPE = JSON STRIP_OUTER_ARRAY = TRUE STRIP_NULL_VALUES = TRUE"
    )
    rows = lake.rows("SELECT METADATA$FILE_ROW_NUMBER, $1 FROM @lake (FILE_FORMAT => f) ORDER BY 1")
    assert [(n, json.loads(value)) for n, value in rows] == [(n, {"n": n}) for n in (1, 2, 3, 4)]


def test_json_keeps_every_digit(lake):
    lake.write("a.json", '{"n": 12345678901234567890.123456789, "i": 123456789012345678901234567}')
    lake.execute("""CREATE TABLE t (n NUMBER(38, 9), i INT); COPY INTO t FROM @lake
        FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE""")
    assert lake.rows("SELECT * FROM t") == [
        (Decimal("12345678901234567890.123456789"), 123456789012345678901234567)
    ]


@pytest.mark.parametrize("file_type", ["CSV PARSE_HEADER = TRUE", "JSON", "PARQUET"])
@pytest.mark.parametrize(("case", "name"), [("CASE_INSENSITIVE", "Ann"), ("CASE_SENSITIVE", None)])
def test_match_by_column_name(lake, file_type, case, name):
    lake.write("CSV", "Name,other,ID\nAnn,x,1")
    lake.write("JSON", '{"Name": "Ann", "other": "x", "ID": 1}')
    lake.parquet("PARQUET", """SELECT 'Ann' AS "Name", 'x' AS other, 1 AS "ID" """)
    path = file_type.split()[0]
    lake.execute(f"""CREATE TABLE t (id INT, name TEXT, missing INT, file TEXT);
        COPY INTO t FROM @lake/{path} FILE_FORMAT = (TYPE = {file_type})
        MATCH_BY_COLUMN_NAME = {case} INCLUDE_METADATA = (file = METADATA$FILENAME)""")
    assert lake.rows("SELECT * FROM t") == [(1, name, None, f"in/{path}")]


@pytest.mark.parametrize("row", ["$1", "to_variant($1)"])
def test_parquet_values_stay_exact_read_directly_or_through_a_variant(lake, row):
    exact = "12345678901234567890123456789.123456789"
    lake.parquet(
        "a.parquet",
        f"""SELECT {exact}::DECIMAL(38, 9) AS d, '\\xFF\\x00'::BLOB AS b, 0.1::DOUBLE AS f,
            TIMESTAMP '2024-02-29 01:02:03.456789' AS "at", 18446744073709551615::UBIGINT AS u,
            {{'z': [1, 2], 'a': NULL}} AS s""",
    )
    lake.execute(f"""
        CREATE TABLE t (d NUMBER(38, 9), b BINARY, f FLOAT, at TIMESTAMP, u INT, s VARIANT, x INT);
        COPY INTO t FROM (SELECT {row}:d::NUMBER(38, 9), {row}:b::BINARY, {row}:f,
            {row}:"at"::TIMESTAMP, {row}:u::INT, {row}:s, {row}:D::INT FROM @lake)
        FILE_FORMAT = (TYPE = PARQUET BINARY_AS_TEXT = FALSE)""")
    moment = datetime(2024, 2, 29, 1, 2, 3, 456789)
    assert lake.rows("SELECT d, b, f, at, u, to_json(s), x FROM t") == [
        (Decimal(exact), b"\xff\x00", 0.1, moment, 2**64 - 1, '{"z":[1,2]}', None)
    ]


def test_parquet_files_of_different_schemas_keep_their_own_types(lake):
    lake.parquet("a", "SELECT 9007199254740993 AS n")
    lake.parquet("b", "SELECT 'x' AS other, 0.5::DOUBLE AS n")
    lake.execute("""CREATE TABLE t (n NUMBER(20, 1));
        COPY INTO t FROM (SELECT $1:n FROM @lake) FILE_FORMAT = (TYPE = PARQUET)""")
    assert lake.rows("SELECT * FROM t") == [(9007199254740993,), (Decimal("0.5"),)]


def test_a_query_reads_a_stage(lake):
    lake.write("a.csv", "1,Ann\n2")
    assert lake.rows("SELECT $1, s.$2, $3 FROM @lake s") == [("1", "Ann", None), ("2", None, None)]


def test_infer_schema(lake):
    lake.write("c/a.csv", "id,price,day,note\n1,2.50,2024-01-31,x\n20,,2024-02-01,3")
    lake.parquet("p/a", "SELECT 1 AS id, 'x' AS name")
    lake.execute("CREATE FILE FORMAT c PARSE_HEADER = TRUE; CREATE FILE FORMAT p TYPE = PARQUET")
    query = """SELECT column_name, type
        FROM TABLE(INFER_SCHEMA(LOCATION => '@lake/{0}', FILE_FORMAT => '{0}'))"""
    assert dict(lake.rows(query.format("c"))) == {
        "id": "NUMBER(2, 0)",
        "price": "NUMBER(3, 2)",
        "day": "DATE",
        "note": "TEXT",
    }
    assert lake.rows(query.format("p")) == [("id", "NUMBER(38, 0)"), ("name", "TEXT")]


@pytest.mark.parametrize(
    ("tail", "named"),
    [
        ("@lake SIZE_LIMIT = 5", "SIZE_LIMIT"),
        ("@lake FILE_FORMAT = (TYPE = AVRO)", "AVRO"),
        ("@lake FILE_FORMAT = (MULTI_LINE = FALSE)", "MULTI_LINE"),
        ("'s3://bucket/in/'", "a URL"),
    ],
)
def test_the_rest_is_refused_by_name(people, tail, named):
    with pytest.raises(UnsupportedError, match=named):
        people.execute(f"COPY INTO t FROM {tail}")


def test_columns_that_convert_alike_keep_their_own_values(lake):
    lake.execute("CREATE TABLE t (a INT, d DATE, b INT, e DATE, c INT, s VARCHAR, u VARCHAR)")
    lake.write("j/a.json", '{"a": 1, "d": "2024-01-02", "b": "", "e": "2024-03-04", "c": 3}')
    lake.write("c/a.csv", "4,2024-05-06,5,2024-07-08,")
    members = ", ".join(f"NULLIF($1:{name}, '')" for name in "adbec")
    # Text that looks like the SQL for a field stays text.
    texts = "IFF($2::DATE > '2024-01-01', 'fields[2]', ''), IFF($4::DATE > '2024-01-01', 'x', '')"
    lake.execute(f"""
        COPY INTO t (a, d, b, e, c) FROM (SELECT {members} FROM @lake/j)
            FILE_FORMAT = (TYPE = JSON);
        COPY INTO t FROM (SELECT $1, $2, $3, $4, $5, {texts} FROM @lake/c)""")
    assert lake.rows("SELECT * FROM t ORDER BY a") == [
        (1, date(2024, 1, 2), None, date(2024, 3, 4), 3, None, None),
        (4, date(2024, 5, 6), 5, date(2024, 7, 8), None, "fields[2]", "x"),
    ]


def test_an_outer_array_keeps_every_digit_and_counts_its_rows(lake):
    digits = "1.12345678901234567891"
    lake.write("a.json", f'[{{"n": {digits}}}, {{"n": 2}},]')
    lake.write("b.json", '{"n": 3} []')
    lake.execute(
        "CREATE TABLE t (n NUMBER(38,20));CREATE FILE FORMAT f TYPE = JSON STRIP_OUTER_ARRAY = TRUE"
    )
    files = lake.rows("COPY INTO t FROM (SELECT $1:n FROM @lake) FILE_FORMAT = f")
    assert [file[3] for file in files] == [2, 1]
    assert lake.rows("SELECT n FROM t ORDER BY 1") == [(Decimal(digits),), (2,), (3,)]
    inferring = "SELECT type FROM TABLE(INFER_SCHEMA(LOCATION => '@lake', FILE_FORMAT => 'f'))"
    assert lake.rows(inferring) == [("NUMBER(21, 20)",)]


def test_nanoseconds_are_cut_only_for_a_column_that_asks_for_it(lake):
    times = "['2024-01-01 00:00:00.123456789', '1969-12-31 23:59:59.999999999']"
    lake.parquet("a.parquet", f"SELECT unnest({times})::TIMESTAMP_NS AS t")
    copy = "FROM (SELECT $1:t FROM @lake) FILE_FORMAT = (TYPE = PARQUET) ON_ERROR = CONTINUE"
    lake.execute("CREATE TABLE fine (t TIMESTAMP); CREATE TABLE cut (t TIMESTAMP(6))")
    with pytest.raises(SqlError, match="finer than a microsecond"):
        lake.execute(f"COPY INTO fine {copy}")
    assert lake.rows(f"COPY INTO cut {copy}; SELECT t FROM cut ORDER BY 1") == [
        (datetime(1969, 12, 31, 23, 59, 59, 999999),),
        (datetime(2024, 1, 1, 0, 0, 0, 123456),),
    ]


@pytest.mark.parametrize("value", ["t", "{'inner': t}", "[t]"])
def test_nanoseconds_are_not_cut_inside_a_variant(lake, value):
    for name, decimals in (("fine", 123456789), ("coarse", 123456)):
        time = f"'2024-01-01 00:00:00.{decimals}'::TIMESTAMP_NS AS t"
        lake.parquet(f"{name}.parquet", f"SELECT {value} AS v FROM (SELECT {time})")
    lake.execute("CREATE FILE FORMAT p TYPE = PARQUET")
    assert len(lake.rows("SELECT $1 FROM @lake/coarse (FILE_FORMAT => p)")) == 1
    with pytest.raises(SqlError, match="finer than a microsecond"):
        lake.rows("SELECT $1 FROM @lake/fine (FILE_FORMAT => p)")
