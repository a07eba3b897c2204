"""DDL that Snowflake refuses, beside its nearest valid form."""

import pytest

from snowstack.model.errors import SqlError
from tests.sandbox.helpers import dynamic, fails, one, shown

OBJECTS = {
    "DATABASE D": "",
    "SCHEMA PUBLIC": "",
    "WAREHOUSE WH": "",
    "TABLE T": "",
    "VIEW V": "CREATE VIEW V AS SELECT * FROM T",
    "MATERIALIZED VIEW M": "CREATE MATERIALIZED VIEW M AS SELECT * FROM T",
    "DYNAMIC TABLE DT": dynamic("DT", "SELECT * FROM T"),
    "STREAM S": "CREATE STREAM S ON TABLE T",
    "TASK K": "CREATE TASK K AS SELECT 1",
    "STAGE ST": "CREATE STAGE ST",
    "SEQUENCE Q": "CREATE SEQUENCE Q",
    "FUNCTION F()": "CREATE FUNCTION F() RETURNS INT AS '1'",
    "TAG G": "CREATE TAG G",
    "ROLE R": "CREATE ROLE R",
    "USER U": "CREATE USER U",
}


@pytest.fixture
def box(box):
    box.execute("CREATE TABLE T (ID INT, V VARCHAR); INSERT INTO T VALUES (1, 'a')")
    return box


def test_no_kind_unsets_a_property_that_it_lacks(box):
    for named, creation in OBJECTS.items():
        box.execute(f"{creation}; ALTER {named} UNSET COMMENT")
        for name in ("MADE_UP", "PIPE_EXECUTION_PAUSE"):
            with fails(1420, f"invalid property '{name}'"):
                box.execute(f"ALTER {named} UNSET COMMENT, {name}")
    with fails(1420, "RESOURCE_MONITOR"):
        box.execute("ALTER TABLE T UNSET RESOURCE_MONITOR")
    with fails(1006, "invalid parameter 'MADE_UP'"):
        box.execute("ALTER SESSION UNSET MADE_UP")
    box.execute("""
        ALTER WAREHOUSE WH UNSET RESOURCE_MONITOR; ALTER TASK K UNSET CONFIG, WEEK_START;
        ALTER USER U UNSET PASSWORD, CLIENT_MEMORY_LIMIT; ALTER SESSION UNSET JSON_INDENT
    """)


def test_a_stages_directory_is_switched_in_place(box):
    box.execute("CREATE STAGE ST; COPY INTO @ST FROM T")
    for value, flag in (("TRUE", "Y"), ("FALSE", "N")):
        box.execute(f"ALTER STAGE ST SET DIRECTORY = (ENABLE = {value})")
        assert shown(box, "ST", "STAGES")["directory_enabled"] == flag
    assert len(box.rows("LIST @ST")) == 1


@pytest.mark.parametrize(
    ("returns", "wrong", "right"),
    [
        ("INT", "'abc'", "1.5"),
        ("FLOAT", "X / 2", "X / 2::FLOAT"),
        ("VARCHAR", "SELECT MAX(ID) FROM T", "SELECT MAX(V) FROM T"),
        ("DATE", "'2025-01-01'", "NULL"),
        ("TABLE (A INT)", "SELECT V FROM T", "SELECT ID FROM T"),
    ],
)
def test_a_functions_body_has_the_declared_type(box, returns, wrong, right):
    with fails(90207, "Declared return type .* is incompatible with actual return type"):
        box.execute(f"CREATE FUNCTION F(X INT) RETURNS {returns} AS $${wrong}$$")
    box.execute(f"CREATE FUNCTION F(X INT) RETURNS {returns} AS $${right}$$")


def test_a_tasks_statement_must_parse(box):
    box.execute("CREATE TASK K AS SELECT 1")
    for body in (
        "SELEC 1",
        "INSERT INTO T VALUES (1,",
        "DELETE FROM T WHERE",
        "CREATE TABEL X (A INT)",
        "COPY T FROM @ST",
        "BEGIN SELECT 1; UPDATE T SET ID = ; END",
        "BEGIN IF (1 +) THEN SELECT 1; END IF; END",
        "BEGIN SELECT 1; EXCEPTION WHEN OTHER THEN ROLBACK; END",
    ):
        for opening in ("CREATE TASK NEW AS", "ALTER TASK K MODIFY AS"):
            with fails(1003, "syntax error"):
                box.session.execute(f"{opening} {body}")
    assert [row["definition"] for row in box.records("SHOW TASKS")] == ["SELECT 1"]


def test_a_tasks_names_and_features_matter_only_in_a_run(box):
    for body in (
        "INSERT INTO MISSING SELECT NOPE FROM T",
        "CALL P(1)",
        "BEGIN SYSTEM$LOG_INFO('start'); SELECT 1; END",
        "BEGIN LET p VARCHAR := '.*'; COPY INTO T FROM @ST PATTERN = :p; END",
        "COPY FILES INTO @A FROM @B",
        "CREATE MASKING POLICY P AS (V INT) RETURNS INT -> 1",
        "COPY INTO T FROM @LATER",
        "SHOW TABLES ->> SELECT * FROM $1",
        "EXECUTE IMMEDIATE 'anything'",
        "DECLARE C CURSOR FOR SELECT 1; BEGIN OPEN C; END",
        """DECLARE N INT; NAME VARCHAR := 'T'; BEGIN
            BEGIN TRANSACTION; SELECT COUNT(*) INTO :N FROM IDENTIFIER(:NAME); COMMIT;
            CREATE TABLE IDENTIFIER(:NAME) (A INT);
            FOR I IN 1 TO N DO INSERT INTO T (ID) VALUES (:I); END FOR;
            IF (EXISTS (SELECT 1 FROM T) AND SQLROWCOUNT > 0) THEN RETURN :N; END IF;
        END""",
    ):
        box.session.execute(f"CREATE OR REPLACE TASK K AS {body}")
        assert shown(box, "K", "TASKS")["definition"] == body


def test_a_task_runs_with_its_session_parameters(box):
    insert = "INSERT INTO T SELECT 2, TO_VARCHAR(CURRENT_TIMESTAMP(), 'TZH')"
    box.execute(f"CREATE TASK K TIMEZONE = 'Asia/Tokyo' AS {insert}")
    box.execute(one(box, "SELECT GET_DDL('TASK', 'K')"))
    assert box.records("SHOW PARAMETERS LIKE 'TIMEZONE' IN TASK K")[0]["value"] == "Asia/Tokyo"
    box.execute(f"EXECUTE TASK K; CREATE OR ALTER TASK K AS {insert}; EXECUTE TASK K")
    assert box.rows("SELECT V FROM T WHERE ID = 2") == [("+09",), ("Z",)]


def test_task_dependents_lists_the_root_first(box):
    box.execute("""
        CREATE TASK Z AS SELECT 1; CREATE TASK B AFTER Z AS SELECT 1;
        CREATE TASK A AFTER B AS SELECT 1
    """)
    query = "SELECT NAME FROM TABLE(INFORMATION_SCHEMA.TASK_DEPENDENTS(TASK_NAME => 'z'{}))"
    assert box.rows(query.format("")) == [("Z",), ("B",), ("A",)]
    assert box.rows(query.format(", RECURSIVE => FALSE")) == [("Z",), ("B",)]


AS_R = """
    CREATE ROLE R; CREATE SCHEMA OTHER; USE SCHEMA PUBLIC; GRANT USAGE ON DATABASE D TO R;
    GRANT USAGE ON ALL SCHEMAS IN DATABASE D TO R; GRANT OWNERSHIP ON TABLE T TO R;
    GRANT CREATE TASK ON SCHEMA PUBLIC TO R; GRANT EXECUTE TASK ON ACCOUNT TO R;
    GRANT MONITOR ON WAREHOUSE WH TO R; USE ROLE R;
"""
ADDED = "ALTER TABLE T ADD COLUMN N INT DEFAULT 1;"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE X (A INT DEFAULT 'abc')", "'abc' is not recognized"),
        ("CREATE TABLE X (A INT DEFAULT (SELECT 1))", "Invalid column default"),
        ("CREATE TABLE X (A INT DEFAULT 1 AUTOINCREMENT)", "with no default"),
        ("CREATE TABLE X (A INT, PRIMARY KEY (A, A))", "duplicate column"),
        ("CREATE SEQUENCE Q; ALTER TABLE T ALTER ID SET DEFAULT Q.NEXTVAL", "Set Default"),
        (f"{ADDED} ALTER TABLE T RENAME N TO M; ALTER TABLE T ALTER M DROP DEFAULT", "cannot drop"),
        (f"{ADDED} CREATE TABLE X CLONE T; ALTER TABLE X ALTER N DROP DEFAULT", "cannot drop"),
        ("CREATE TRANSIENT TABLE X CLONE T; CREATE TABLE Y CLONE X", "permanent"),
        ("CREATE TEMPORARY TABLE X CLONE T; CREATE TABLE Y CLONE X", "permanent"),
        ("CREATE OR ALTER TABLE T (N INT, ID INT, V VARCHAR)", "only at the end"),
        ("CREATE SEQUENCE Q NOORDER; ALTER SEQUENCE Q SET ORDER", "cannot become ORDER"),
        ("ALTER WAREHOUSE WH SET INITIALLY_SUSPENDED = TRUE", "invalid property"),
        ("CREATE TASK K AS SELECT 1; ALTER TASK K SET WHEN TRUE", "unexpected 'WHEN'"),
        ("CREATE TASK K TIMEZONE = 'Mars' AS SELECT 1", "invalid value"),
        (
            "CREATE TASK K WAREHOUSE = WH USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE = SMALL"
            " AS COMMIT",
            "cannot have",
        ),
        ("CREATE FUNCTION F() AS '1'", "needs RETURNS"),
        (f"{OBJECTS['FUNCTION F()']}; DROP FUNCTION F", "syntax error"),
        (f"{OBJECTS['FUNCTION F()']}; GRANT USAGE ON FUNCTION F(INT) TO PUBLIC", "does not exist"),
        ("CREATE STAGE ST; GRANT USAGE ON STAGE ST TO PUBLIC", "for external stages"),
        ("GRANT USAGE ON FUTURE SCHEMAS IN SCHEMA PUBLIC TO PUBLIC", "syntax error"),
        (f"{AS_R} ALTER TABLE T RENAME TO U; ALTER TABLE U RENAME TO OTHER.U", "schema 'OTHER'"),
        (f"{AS_R} DROP TABLE T; UNDROP TABLE T", "schema 'PUBLIC'"),
        (
            f"{AS_R} CREATE TASK K WAREHOUSE = WH SCHEDULE = '1 m' AS COMMIT; ALTER TASK K RESUME",
            "warehouse 'WH'",
        ),
    ],
)
def test_the_last_statement_is_refused(box, script, message):
    before, _, last = script.rpartition(";")
    box.execute(before)
    with pytest.raises(SqlError, match=message):
        box.execute(last)


def test_like_makes_a_permanent_table_of_a_transient_one(box):
    box.execute("CREATE TRANSIENT TABLE X (A INT); CREATE TABLE Y LIKE X")
    assert shown(box, "Y", "TABLES")["kind"] == "TABLE"


def test_a_sequences_increment_needs_no_set(box):
    box.execute("CREATE SEQUENCE Q; ALTER SEQUENCE Q INCREMENT BY 5")
    assert shown(box, "Q", "SEQUENCES")["interval"] == 5


@pytest.mark.parametrize("dropped", ["PRIMARY KEY", "COLUMN ID"])
def test_foreign_keys_go_with_the_key_that_they_point_to(box, dropped):
    box.execute("""
        CREATE TABLE P (ID INT PRIMARY KEY, CODE INT UNIQUE, BOSS INT REFERENCES P);
        CREATE TABLE C (ID INT REFERENCES P, CODE INT REFERENCES P (CODE))
    """)
    with fails(1003, "a foreign key of D.PUBLIC.C needs it"):
        box.execute(f"ALTER TABLE P DROP {dropped} RESTRICT")
    box.execute(f"ALTER TABLE P DROP {dropped}")
    assert [row["fk_column_name"] for row in box.records("SHOW IMPORTED KEYS")] == ["CODE"]


def test_a_refresh_neither_runs_in_a_transaction_nor_commits_it(box):
    box.execute(f"{OBJECTS['DYNAMIC TABLE DT']} BEGIN; DELETE FROM T")
    with fails(2743):
        box.execute("ALTER DYNAMIC TABLE DT REFRESH")
    assert one(box, "ROLLBACK; SELECT COUNT(*) FROM T") == 1


def test_a_list_to_refresh_may_have_missing_names_but_no_repeated_ones(box):
    box.execute(f"{OBJECTS['DYNAMIC TABLE DT']} DELETE FROM T")
    with fails(2008, "Duplicate Dynamic Table"):
        box.execute("ALTER DYNAMIC TABLE DT, D.PUBLIC.DT REFRESH")
    box.execute("ALTER DYNAMIC TABLE IF EXISTS GONE, DT, LOST REFRESH")
    assert box.rows("SELECT * FROM DT") == []
