"""An intent is enough for its purpose, and gives no more."""

import pytest

from snowstack.model.errors import SqlError
from snowstack.project.ddl_script import ddl_script
from snowstack.project.load import load_project
from tests.builders import dynamic_table, table
from tests.command_line import run_cli
from tests.projects import THREE_ROLES
from tests.sandbox.helpers import shown

READS = {f"SELECT * FROM SHOP.CORE.{name}" for name in ("T", "V", "M", "D", "E", "H", "I")}
WRITES = {"INSERT INTO SHOP.CORE.T VALUES (1)", "DELETE FROM SHOP.CORE.T", "TRUNCATE SHOP.CORE.T"}
STREAM = {"SELECT * FROM SHOP.CORE.S"}
REFRESH = {"ALTER DYNAMIC TABLE SHOP.CORE.E REFRESH", "ALTER DYNAMIC TABLE SHOP.CORE.D REFRESH"}
TASK = {"EXECUTE TASK SHOP.CORE.K"}
WAREHOUSE, RESIZE = {"USE WAREHOUSE WH"}, {"ALTER WAREHOUSE WH SET WAREHOUSE_SIZE = LARGE"}
RESUME = {"ALTER WAREHOUSE WH RESUME IF SUSPENDED"}
ALTER, CREATE = {"ALTER TABLE SHOP.CORE.T SET COMMENT = 'x'"}, {"CREATE TABLE SHOP.CORE.N (X INT)"}
EVERYTHING = READS | WRITES | STREAM | REFRESH | TASK | WAREHOUSE | RESIZE | RESUME | ALTER | CREATE


def read(*names):
    return {f"SELECT * FROM SHOP.CORE.{name}" for name in names}


@pytest.fixture
def project(write_project):
    def write(roles, where="", **top):
        return write_project(
            top={"roles": roles, **top},
            tables={"t": table("ID INT")},
            hybrid_tables={"h": table("ID INT")},
            iceberg_tables={"i": table("ID INT")},
            views={"v": {"query": f"SELECT ID FROM T {where}"}},
            materialized_views={"m": {"query": f"SELECT ID FROM T {where}"}},
            dynamic_tables={
                "d": dynamic_table(f"SELECT ID FROM T {where}"),
                "e": dynamic_table("SELECT ID FROM D"),
            },
            streams={"s": {"table": "t"}},
            tasks={"k": {"schedule": "1 hour", "statement": "SELECT 1"}},
        )

    return write


def allowed(box, role, statements=EVERYTHING):
    def succeeds(statement):
        try:
            return bool(box.execute(statement))
        except SqlError as error:
            assert error.code in (2003, 2043, 3001), str(error)  # noqa: PT017
            return False

    box.execute(f"USE ROLE {role}")
    done = set(filter(succeeds, sorted(statements)))
    box.execute("USE ROLE ACCOUNTADMIN")
    return done


@pytest.mark.parametrize(
    ("role", "expected"),
    [
        ({}, set()),
        ({"read": ["SHOP"]}, READS),
        ({"read": ["SHOP.CORE", "WH"]}, READS | WAREHOUSE),
        ({"read": ["SHOP.CORE.V", "SHOP.CORE.E", "SHOP.CORE.H"]}, read("V", "E", "H")),
        ({"read": ["SHOP.CORE.S"]}, STREAM | read("T")),
        ({"write": ["SHOP.CORE.T"]}, WRITES | read("T")),
        ({"write": ["SCHEMA SHOP.CORE"]}, READS | WRITES | STREAM),
        ({"operate": ["SHOP.CORE.E"]}, REFRESH),
        ({"operate": ["SHOP"]}, REFRESH | TASK),
        ({"operate": ["WH"]}, WAREHOUSE | RESUME),
        ({"owns": ["SHOP.CORE.T"]}, WRITES | ALTER | read("T")),
        ({"owns": ["SHOP"]}, EVERYTHING - TASK - RESIZE - RESUME - read("H", "I")),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_an_intent_allows_exactly_this(empty, project, role, expected):
    empty.deploy(project({"r": role}))
    assert allowed(empty, "R") == expected


def test_the_ddl_script_gives_the_same_rights(empty, write_project):
    roles = {"r": {"read": ["SHOP.CORE.V"]}, "w": {"write": ["SHOP"], "inherits": ["r"]}}
    root = write_project(
        top={"roles": roles},
        tables={"t": table("ID INT")},
        views={"v": {"query": "SELECT * FROM T"}},
    )
    empty.execute(ddl_script(load_project(root, "dev").require_valid()))
    assert allowed(empty, "R") == read("V")
    assert allowed(empty, "W") == read("T", "V") | WRITES


def test_rights_pass_up_the_hierarchy_and_not_down(empty, project):
    low = {"read": ["SHOP.CORE.V"], "granted_to": ["SYSADMIN"]}
    empty.deploy(project({"low": low, "high": {"inherits": ["low"], "read": ["SHOP.CORE.D"]}}))
    assert allowed(empty, "HIGH") == read("V", "D")
    assert allowed(empty, "LOW") == allowed(empty, "SYSADMIN") == read("V")


def test_a_grant_on_a_schema_does_not_hide_one_on_its_database(empty, project):
    empty.deploy(project({"wide": {"read": ["SHOP"]}, "narrow": {"write": ["SHOP.CORE"]}}))
    empty.execute(
        "CREATE TABLE SHOP.CORE.LATER (X INT); CREATE SCHEMA SHOP.NEW; CREATE TABLE X (X INT)"
    )
    later = read("LATER") | {"SELECT * FROM SHOP.NEW.X"}
    assert allowed(empty, "WIDE", later) == later
    assert allowed(empty, "NARROW", later) == read("LATER")


def test_grants_and_owners_outlast_a_rebuild(empty, project):
    roles = {"r": {"read": ["SHOP.CORE.D", "SHOP.CORE.M"]}, "o": {"owns": ["SHOP.CORE.D"]}}
    empty.deploy(project(roles))
    empty.deploy(project(roles, where="WHERE ID > 0"))
    assert allowed(empty, "R") == read("D", "M")
    assert shown(empty, "D")["owner"] == "O"
    empty.execute("INSERT INTO SHOP.CORE.T VALUES (1)")
    empty.clock.advance("5m")
    assert empty.rows("SELECT * FROM SHOP.CORE.E") == [(1,)]


def test_narrowing_a_role_takes_back_the_rest_and_spares_grants_made_by_hand(empty, project):
    empty.deploy(project({"r": {"write": ["SHOP"], "owns": ["SHOP.CORE.T"]}}))
    empty.execute("GRANT USAGE ON WAREHOUSE WH TO ROLE R")
    root = project({"r": {"read": ["SHOP.CORE.V"]}})
    empty.deploy(root)
    assert allowed(empty, "R") == read("V") | WAREHOUSE
    assert empty.deploy(root).rows == []


def test_a_grant_follows_a_function_whose_parameters_change(empty, write_project):
    for types in (["INT"], ["INT", "INT"], ["VARCHAR"]):
        parameters = [{"name": f"p{place}", "type": type} for place, type in enumerate(types)]
        function = {"parameters": parameters, "returns": "INT", "body": "7"}
        roles = {"r": {"read": ["SHOP.CORE.F"]}}
        empty.deploy(write_project(top={"roles": roles}, functions={"f": function}))
        granted = {row["granted_on"] for row in empty.records("SHOW GRANTS TO ROLE R")}
        assert "FUNCTION" in granted


def test_each_environment_has_roles_of_its_own(project):
    roles = {"r": {"read": ["SHOP", "WH"], "inherits": ["bi"]}, "bi": {"existing": True}}
    script = ddl_script(load_project(project(roles, settings={"project_code": "QA"}), "dev"))
    grants = [line for line in script.splitlines() if line.startswith("GRANT")]
    assert "GRANT ROLE BI TO ROLE QA_R;" in grants
    assert all(line.endswith("TO ROLE QA_R;") for line in grants)
    assert all(" QA_SHOP" in line or " QA_WH " in line for line in grants if " ON " in line)


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"r": {"read": ["SHOP.CORE.X"]}}, "SHOP.CORE.X is not declared"),
        ({"r": {"write": ["SHOP.CORE.V"]}}, "use `read`"),
        ({"r": {"owns": ["SHOP.CORE.K"]}}, "`owns` does not apply to the task"),
        ({"r": {"owns": ["SHOP.CORE.H"]}}, "managed elsewhere"),
        ({"r": {"owns": ["WH"]}, "s": {"owns": ["WH"]}}, "keep one owner"),
        ({"r": {"granted_to": ["SYSADMN"]}}, "did you mean SYSADMIN?"),
        ({"r": {"inherits": ["s"], "granted_to": ["s"]}, "s": {}}, "cycle"),
        ({"sysadmin": {}}, "existing"),
    ],
)
def test_check_names_a_bad_grant(project, roles, words):
    (finding,) = load_project(project(roles), "dev").findings
    assert finding.rule == "bad-grant"
    assert words in finding.message


def test_a_name_that_two_objects_share_needs_its_type(project):
    def findings(name):
        return load_project(
            project({"r": {"read": [name]}}, warehouses={"wh": {}, "shop": {}}), "dev"
        ).findings

    assert '"DATABASE SHOP" or "WAREHOUSE SHOP"' in findings("SHOP")[0].message
    assert findings("warehouse shop") == []


@pytest.mark.parametrize(
    ("roles", "count"), [({}, 0), ({"r": {}}, 1), ({"r": {"owns": ["WH"]}}, 3)]
)
def test_bootstrap_gives_manage_grants_only_where_it_is_needed(project, roles, count):
    root = project(roles, settings={"roles": THREE_ROLES})
    assert run_cli(root, "bootstrap").stdout.count("GRANT MANAGE GRANTS") == count
