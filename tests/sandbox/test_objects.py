import pytest

from snowstack.model.errors import SqlError
from tests.sandbox.helpers import fails, one, refused, shown


def names(box, statement):
    return [row["name"] for row in box.records(statement)]


def test_a_database_comes_with_its_two_schemas_and_becomes_current(box):
    assert names(box, "SHOW SCHEMAS") == ["INFORMATION_SCHEMA", "PUBLIC"]
    current = "SELECT CURRENT_DATABASE(), CURRENT_SCHEMA(), CURRENT_WAREHOUSE()"
    assert box.rows(current) == [("D", "PUBLIC", "WH")]
    box.execute("DROP DATABASE D")
    assert box.rows(current) == [(None, None, "WH")]


def test_rows_follow_their_table_through_renames_swaps_and_undrop(box):
    box.execute("""
        CREATE SCHEMA S; CREATE TABLE A AS SELECT 1 AS X; CREATE TABLE B AS SELECT 2 AS X;
        ALTER TABLE A SWAP WITH B; ALTER TABLE A RENAME TO "a b"; ALTER SCHEMA S RENAME TO R;
        ALTER DATABASE D RENAME TO E; DROP DATABASE E; UNDROP DATABASE E""")
    assert box.rows('SELECT (SELECT X FROM E.R."a b"), (SELECT X FROM E.R.B)') == [(2, 1)]


def test_undrop_brings_back_the_latest_and_needs_the_name_free(box):
    for value in (1, 2, 3):
        box.execute(f"CREATE OR REPLACE TABLE T AS SELECT {value} AS X")
    with fails(2002):
        box.execute("UNDROP TABLE T")
    box.execute("ALTER TABLE T RENAME TO U; UNDROP TABLE T")
    assert one(box, "SELECT X FROM T") == 2


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("CREATE TABLE T (X INT)", 2002),
        ("CREATE VIEW T AS SELECT 1 AS X", 1998),
        ("DROP VIEW T", 2203),
        ("CREATE TABLE U AS SELECT X, X FROM T", 2025),
        ("CREATE TABLE NOPE.U (X INT)", 2003),
        ("CREATE TABLE INFORMATION_SCHEMA.U (X INT)", 3001),
        ("CREATE TABLE U (X INT DEFAULT NOPE)", 904),
        ("CREATE TABLE U (X INT REFERENCES T (X))", 2004),
        ("CREATE OR REPLACE TABLE T AS SELECT 1 / X AS X FROM T", 100051),
        ("CREATE OR REPLACE TABLE T (S VARCHAR(1)) AS SELECT 'long'", 100078),
        ("ALTER TABLE T ADD COLUMN Z INT NOT NULL", 100072),
        ("ALTER TABLE T ALTER COLUMN Y SET NOT NULL", 100072),
        ("ALTER TABLE T ADD COLUMN Z INT, Y INT", 1430),
        ("ALTER TABLE T ALTER COLUMN X SET DATA TYPE VARCHAR", 2108),
        ("CREATE OR ALTER TABLE T (X VARCHAR, Y INT)", 2108),
        ("INSERT INTO T SELECT 1 / X, 1 FROM T", 100051),
        ("TRUNCATE DYNAMIC TABLE T", 2203),
        ("TRUNCATE MATERIALIZED VIEW T", 2203),
        ("ALTER TABLE T CLUSTER BY (NOPE)", 904),
        ("CREATE TABLE U (X INT) CLUSTER BY (TO_DATE(NOPE))", 904),
        ("CREATE TABLE U (X VARCHAR AUTOINCREMENT)", 1003),
        ("CREATE TRANSIENT TABLE U (X INT) DATA_RETENTION_TIME_IN_DAYS = 2", 1008),
        ("ALTER TABLE T SET MAX_DATA_EXTENSION_TIME_IN_DAYS = 91", 1008),
        ("ALTER DATABASE D SET LOG_LEVEL = 'LOUD'", 1008),
        ("ALTER WAREHOUSE WH SET MIN_CLUSTER_COUNT = 2", 1008),
        ("BEGIN LET N := 1; CREATE VIEW V AS SELECT :N AS N; END", 2049),
        ("USE SCHEMA NOPE", 2043),
        ("SHOW TABLES IN SCHEMA NOPE", 2043),
        ("SELEC 1", 1003),
    ],
)
def test_a_failed_statement_changes_nothing(box, statement, code):
    box.execute("CREATE TABLE T (X INT, Y INT); INSERT INTO T VALUES (1, 1), (0, NULL)")
    looks = ("SHOW OBJECTS", "DESCRIBE TABLE T", "SELECT * FROM T")
    before = [box.rows(look) for look in looks]
    with fails(code):
        box.execute(statement)
    assert [box.rows(look) for look in looks] == before


def test_altering_columns_keeps_rows(box):
    box.execute("""
        CREATE TABLE T (A NUMBER(3), B VARCHAR(2), C INT); INSERT INTO T VALUES (1, 'x', 3);
        ALTER TABLE T RENAME COLUMN A TO ID; ALTER TABLE T DROP COLUMN C;
        ALTER TABLE T ALTER COLUMN ID SET DATA TYPE NUMBER(30);
        ALTER TABLE T ADD COLUMN D VARCHAR DEFAULT 'new'; ALTER TABLE T ADD N INT AUTOINCREMENT;
        INSERT INTO T (ID) VALUES (100000000000000000000)""")
    assert box.rows("SELECT * FROM T ORDER BY N") == [(1, "x", "new", 1), (10**20, None, "new", 2)]


def test_create_or_alter_keeps_the_rows_of_the_columns_that_stay(box):
    box.execute("CREATE OR ALTER TABLE T (A INT, B INT); INSERT INTO T VALUES (1, 2)")
    box.execute("CREATE OR ALTER TABLE T (A INT, C INT)")
    assert box.records("SELECT * FROM T") == [{"A": 1, "C": None}]


def test_a_clone_has_its_own_rows_and_like_has_none(box):
    box.execute("""
        CREATE TABLE T (N INT IDENTITY ORDER, X INT); INSERT INTO T (X) VALUES (7);
        CREATE TABLE C CLONE T; CREATE TABLE L LIKE T;
        INSERT INTO C (X) VALUES (8); INSERT INTO L (X) VALUES (9)""")
    contents = [box.rows(f"TABLE {name} ORDER BY N") for name in "TCL"]
    assert contents == [[(1, 7)], [(1, 7), (2, 8)], [(1, 9)]]


def test_foreign_keys_follow_their_table(box):
    box.execute("""
        CREATE TABLE P (ID INT PRIMARY KEY); CREATE TABLE C (P_ID INT REFERENCES P (ID));
        ALTER TABLE P RENAME TO Q; ALTER TABLE Q RENAME COLUMN ID TO K""")
    (key,) = box.records("SHOW IMPORTED KEYS IN TABLE C")
    assert (key["pk_table_name"], key["pk_column_name"]) == ("Q", "K")
    with fails(1003, "a foreign key of D.PUBLIC.C"):
        box.execute("DROP TABLE Q RESTRICT")
    box.execute("DROP TABLE Q")
    assert box.rows("SHOW IMPORTED KEYS") == []


def test_sequences_and_functions(box):
    box.execute("""
        CREATE SEQUENCE S START 5 INCREMENT 2; CREATE TABLE T (N INT DEFAULT S.NEXTVAL, X INT);
        CREATE FUNCTION TWICE(X INT) RETURNS INT AS 'X * 2';
        INSERT INTO T (X) VALUES (1); ALTER SEQUENCE S SET INCREMENT = 10""")
    assert box.rows("SELECT N, TWICE(X) FROM T") == [(5, 2)]
    assert [one(box, "SELECT S.NEXTVAL") for _ in range(2)] == [7, 17]
    assert shown(box, "S", "SEQUENCES")["next_value"] == 27
    with refused("overloading"):
        box.execute("CREATE OR REPLACE FUNCTION TWICE(X VARCHAR) RETURNS VARCHAR AS 'X || X'")
    with fails(904):
        box.execute("CREATE FUNCTION BAD() RETURNS INT AS 'NOPE'")
    box.execute("DROP FUNCTION TWICE(NUMBER)")
    assert box.rows("SHOW USER FUNCTIONS") == []


def test_a_view_keeps_its_text_and_cannot_read_itself(box):
    statement = "create view V comment = 'c' as select 1 as X /* kept */"
    box.execute(statement)
    assert shown(box, "V", "VIEWS")["text"] == statement
    with fails(2094):
        box.execute("CREATE OR REPLACE VIEW V AS SELECT * FROM V")


def test_describe_gives_normalised_types(box):
    box.execute("CREATE TABLE T (A INT NOT NULL PRIMARY KEY, B TEXT DEFAULT 'x' COMMENT 'b')")
    picked = ("name", "type", "null?", "default", "primary key", "comment")
    assert [[row[key] for key in picked] for row in box.records("DESC TABLE T TYPE = COLUMNS")] == [
        ["A", "NUMBER(38,0)", "N", None, "Y", None],
        ["B", "VARCHAR(16777216)", "Y", "'x'", "N", "b"],
    ]


def test_a_parameters_level_is_the_object_that_sets_it(box):
    def retention(place):
        (row,) = box.records(f"SHOW PARAMETERS LIKE 'DATA_RETENTION%' IN {place}")
        return row["value"], row["level"]

    assert retention("SCHEMA D.PUBLIC") == ("1", "")
    box.execute("ALTER DATABASE D SET DATA_RETENTION_TIME_IN_DAYS = 5; CREATE TABLE T (X INT)")
    assert retention("SCHEMA D.PUBLIC") == retention("DATABASE D") == ("5", "DATABASE")
    assert shown(box, "T", "TABLES")["retention_time"] == "5"
    box.execute("ALTER WAREHOUSE WH SET MAX_CONCURRENCY_LEVEL = 2")
    assert [row[:4] for row in box.rows("SHOW PARAMETERS IN WAREHOUSE WH")] == [
        ("MAX_CONCURRENCY_LEVEL", "2", "8", "WAREHOUSE"),
        ("STATEMENT_QUEUED_TIMEOUT_IN_SECONDS", "0", "0", ""),
        ("STATEMENT_TIMEOUT_IN_SECONDS", "172800", "172800", ""),
    ]


def test_show_filters(box):
    box.execute(";".join(f'CREATE TABLE "{name}" (X INT)' for name in ("A_B", "AXB", "a*", "B")))
    assert names(box, "SHOW TABLES LIKE 'a_b'") == ["AXB", "A_B"]
    assert names(box, r"SHOW TABLES LIKE 'a\\_b'") == ["A_B"]
    assert names(box, "SHOW TABLES LIKE 'A*'") == ["a*"]
    assert names(box, "SHOW TERSE TABLES STARTS WITH 'A' LIMIT 1 FROM 'AXB'") == ["A_B"]


def test_information_schema(box):
    box.execute("CREATE TABLE T (A NUMBER(5,2) UNIQUE); CREATE VIEW V AS SELECT A FROM T")
    assert box.rows("SELECT TABLE_NAME, TABLE_TYPE, ROW_COUNT FROM INFORMATION_SCHEMA.TABLES") == [
        ("T", "BASE TABLE", 0),
        ("V", "VIEW", None),
    ]
    assert box.rows(
        "SELECT TABLE_SCHEMA, COLUMN_NAME, DATA_TYPE, NUMERIC_SCALE"
        " FROM D.INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 'V'"
    ) == [("PUBLIC", "A", "NUMBER", 2)]
    assert one(box, "SELECT CONSTRAINT_TYPE FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS") == "UNIQUE"
    for view, count in {"DATABASES": 1, "SCHEMATA": 2, "VIEWS": 1, "SEQUENCES": 0}.items():
        assert one(box, f"SELECT COUNT(*) FROM INFORMATION_SCHEMA.{view}") == count


@pytest.mark.parametrize(
    ("statement", "feature"),
    [
        ("CREATE PROCEDURE P() RETURNS INT AS 'x'", "PROCEDURE"),
        ("CALL P()", "CALL"),
        ("CREATE TABLE T (X INT CHECK (X > 0))", "CHECK"),
        ("ALTER SESSION SET WEEK_START = 7", "WEEK_START"),
        ("SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.TABLES", "SNOWFLAKE"),
        ("SELECT * FROM INFORMATION_SCHEMA.PROCEDURES", "PROCEDURES"),
        ("SHOW LOCKS", "LOCKS"),
        ("SELECT BYTES_SCANNED FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY", "BYTES_SCANNED"),
        ("SELECT QUERY_HASH FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY())", "QUERY_HASH"),
        ("ALTER SESSION SET NO_SUCH_THING = ''", "NO_SUCH_THING"),
    ],
)
def test_the_rest_is_refused_by_name(box, statement, feature):
    with refused(feature):
        box.execute(statement)


def test_what_the_provider_asks_about_things_that_a_sandbox_never_has(box):
    box.execute("CREATE VIEW V AS SELECT 1 AS X")
    assert box.rows('SHOW REPLICATION DATABASES WITH PRIMARY "ORG"."ACCOUNT"."D"') == []
    for function in ("POLICY_REFERENCES", "DATA_METRIC_FUNCTION_REFERENCES"):
        arguments = """REF_ENTITY_NAME => '"D"."PUBLIC"."V"', REF_ENTITY_DOMAIN => 'VIEW'"""
        call = f"SNOWFLAKE.INFORMATION_SCHEMA.{function}({arguments})"
        assert (
            box.rows(f"SELECT * FROM TABLE({call}) --terraform_provider_usage_tracking {{}}") == []
        )


def test_public_can_be_adopted_as_the_provider_and_ddl_scripts_do(box):
    box.execute("CREATE TRANSIENT DATABASE E; CREATE OR ALTER SCHEMA E.PUBLIC COMMENT = 'mine'")
    box.execute("ALTER SCHEMA E.PUBLIC UNSET DATA_RETENTION_TIME_IN_DAYS, EXTERNAL_VOLUME")
    public = shown(box, "PUBLIC", "SCHEMAS")
    assert (public["options"], public["comment"]) == ("TRANSIENT", "mine")


def test_a_numbers_precision_falls_only_if_every_value_fits(box):
    box.execute("CREATE TABLE T (X NUMBER(9)); INSERT INTO T VALUES (999), (NULL)")
    box.execute("ALTER TABLE T ALTER COLUMN X SET DATA TYPE NUMBER(3)")
    with pytest.raises(SqlError, match="some values do not fit"):
        box.execute("ALTER TABLE T ALTER COLUMN X SET DATA TYPE NUMBER(2)")
    assert box.execute("SELECT X FROM T ORDER BY X").rows == [(999,), (None,)]


def test_all_in_a_transient_schema_is_transient_and_keeps_a_day_at_most(box):
    box.execute("""
        ALTER DATABASE D SET DATA_RETENTION_TIME_IN_DAYS = 7;
        CREATE TRANSIENT SCHEMA S; CREATE TABLE T (X INT)""")
    row = shown(box, "T", "TABLES")
    assert (row["kind"], row["retention_time"]) == ("TRANSIENT", "1")
    assert one(box, "SELECT IS_TRANSIENT FROM INFORMATION_SCHEMA.TABLES") == "YES"


def test_a_views_column_takes_a_comment(box):
    box.execute("CREATE VIEW V AS SELECT 1 AS X, 2 AS Y; COMMENT ON COLUMN V.Y IS 'why'")
    box.execute(one(box, "SELECT GET_DDL('VIEW', 'V')"))
    box.execute("ALTER VIEW V ALTER COLUMN X COMMENT 'ex'; ALTER TABLE V RENAME TO W")
    assert [row["comment"] for row in box.records("DESCRIBE VIEW W")] == ["ex", "why"]
    with fails(904):
        box.execute("COMMENT ON COLUMN W.Z IS 'zed'")


def test_a_sequence_shows_the_order_that_was_last_set(box):
    box.execute("CREATE SEQUENCE S ORDER")
    assert shown(box, "S", "SEQUENCES")["ordered"] == "Y"
    box.execute("ALTER SEQUENCE S SET NOORDER")
    assert one(box, "SELECT ORDERED FROM INFORMATION_SCHEMA.SEQUENCES") == "NO"


def test_last_altered_follows_committed_dml_and_last_ddl_only_ddl(box):
    def ages():
        (row,) = box.rows("SELECT LAST_ALTERED, LAST_DDL FROM INFORMATION_SCHEMA.TABLES")
        return [(box.clock.now - time).seconds // 60 for time in row]

    box.execute("CREATE TABLE T (X INT)")
    for statement, expected in [
        ("INSERT INTO T VALUES (1)", [0, 1]),
        ("BEGIN; DELETE FROM T; ROLLBACK", [1, 2]),
        ("BEGIN; DELETE FROM T; COMMIT", [0, 3]),
        ("TRUNCATE TABLE T", [0, 4]),
        ("ALTER TABLE T RENAME TO U", [0, 0]),
        ("SELECT * FROM U", [1, 1]),
        ("COMMENT ON TABLE U IS 'x'", [0, 0]),
    ]:
        box.clock.advance("1m")
        box.execute(statement)
        assert ages() == expected, statement


def test_the_columns_view_describes_an_identity_and_a_length(box):
    box.execute("CREATE TABLE T (ID INT IDENTITY (5, 2), NOTE VARCHAR(10) DEFAULT 'a b')")
    assert box.rows(
        "SELECT COLUMN_DEFAULT, IS_IDENTITY, IDENTITY_START, IDENTITY_INCREMENT,"
        " CHARACTER_OCTET_LENGTH, NUMERIC_PRECISION_RADIX, COLLATION_NAME"
        " FROM INFORMATION_SCHEMA.COLUMNS ORDER BY ORDINAL_POSITION"
    ) == [(None, "YES", "5", "2", None, 10, None), ("'a b'", "NO", None, None, 40, None, None)]


def test_a_dropped_table_comes_back_in_its_renamed_schema(box):
    box.execute("""
        CREATE SCHEMA S; CREATE TABLE T AS SELECT 1 AS X; DROP TABLE T;
        ALTER SCHEMA S RENAME TO R; UNDROP TABLE R.T""")
    assert one(box, "SELECT X FROM R.T") == 1
