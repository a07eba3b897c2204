"""Edits that the provider would ignore or fail on either arrive, or stop with the steps."""

import pytest

from tests.builders import dynamic_table, table
from tests.deploy.shop import ID, NOTE, ORDERS, filled

pytestmark = pytest.mark.deploy

QUERY = "SELECT ID FROM ORDERS"
S3 = {
    "storage_provider": "S3",
    "storage_aws_role_arn": "arn:aws:iam::1:role/r",
    "storage_allowed_locations": ["s3://shop/"],
}


def test_views_and_dynamic_tables_become_tables_in_one_deploy(new_shop):
    """Several at once, since one alone would often win its race with the drop."""
    views = {f"view_{number}": {"query": "SELECT 1 AS one"} for number in range(6)}
    dynamic = {f"dynamic_{number}": dynamic_table(QUERY) for number in range(6)}
    shop, top = new_shop(), {"warehouses": {"wh": {}}}
    shop.declare(top=top, views=views, dynamic_tables=dynamic)
    filled(shop).rows("ALTER DYNAMIC TABLE SHOP.CORE.DYNAMIC_0 REFRESH")
    flag = {"name": "flag", "type": "INT", "default": "1"}
    tables = {name: table([flag]) for name in views | dynamic}
    shop.declare(top=top, tables={"orders": table([ID, NOTE]), **tables})
    assert shop.snowstack("migrate", "--target", "snowflake").stdout == ""
    shop.deploy_cleanly()
    assert shop.rows("SELECT flag FROM SHOP.CORE.VIEW_0, SHOP.CORE.ORDERS") == []


def test_the_case_of_a_tasks_condition_and_a_secure_view_with_its_comment_arrive(new_shop):
    shop = new_shop()
    for letter, is_secure, comment in (("a", False, ""), ("A", True, "new"), ("a", False, "")):
        shop.declare(
            tasks={"job": {"statement": "SELECT 1", "started": False, "when": f"'a' = '{letter}'"}},
            materialized_views={"m": {"query": QUERY, "is_secure": is_secure, "comment": comment}},
        )
        shop.deploy_cleanly()
        assert shop.records("SHOW TASKS IN ACCOUNT")[0]["condition"].endswith(f"= '{letter}'")
        (view,) = shop.records("SHOW MATERIALIZED VIEWS IN ACCOUNT")
        assert (view["is_secure"], view["comment"]) == (is_secure, comment)


def test_unsetting_a_tables_retention_with_its_comment_stops_with_the_steps(new_shop):
    shop = new_shop()
    shop.declare(tables={"orders": table([ID, NOTE], comment="x", data_retention_time_in_days=0)})
    filled(shop).declare()
    statement = f"ALTER TABLE {ORDERS} UNSET COMMENT"
    assert statement in shop.refusal()
    shop.rows(statement)
    shop.deploy_cleanly()


def test_taking_a_stages_integration_away_stops_with_the_steps(new_shop):
    shop, top = new_shop(), {"storage_integrations": {"s3": S3}}
    shop.rows("GRANT CREATE INTEGRATION ON ACCOUNT TO ROLE PUBLIC")
    stage = {"url": "s3://shop/in/"}
    shop.declare(top=top, stages={"lake": stage | {"storage_integration": "S3"}})
    filled(shop).declare(top=top, stages={"lake": stage})
    assert "DROP STAGE SHOP.CORE.LAKE" in shop.refusal()
    shop.rows("DROP STAGE SHOP.CORE.LAKE")
    shop.deploy_cleanly()


def test_an_integration_with_a_private_link_is_not_adopted(new_shop):
    shop = new_shop()
    shop.rows("GRANT CREATE INTEGRATION ON ACCOUNT TO ROLE PUBLIC")
    shop.as_deployer(
        "CREATE STORAGE INTEGRATION s3 TYPE = EXTERNAL_STAGE ENABLED = TRUE STORAGE_PROVIDER = 'S3'"
        " STORAGE_AWS_ROLE_ARN = 'arn:aws:iam::1:role/r' USE_PRIVATELINK_ENDPOINT = TRUE"
        " STORAGE_ALLOWED_LOCATIONS = ('s3://shop/')"
    )
    shop.declare(top={"storage_integrations": {"s3": S3 | {"adopt": True}}})
    assert "private link" in " ".join(shop.deploy(check=False).stderr.split())
    shop.declare(top={"storage_integrations": {"s3": S3 | {"existing": True}}})
    shop.deploy_cleanly()
    described = {row[0]: row[2] for row in shop.rows("DESCRIBE STORAGE INTEGRATION s3")}
    assert described["USE_PRIVATELINK_ENDPOINT"] == "true"
    shop.rows("ALTER STORAGE INTEGRATION s3 SET USE_PRIVATELINK_ENDPOINT = FALSE")
    shop.declare(top={"storage_integrations": {"s3": S3 | {"adopt": True}}})
    shop.deploy_cleanly()


def test_a_foreign_key_stays_when_its_target_turns_from_unique_to_primary(new_shop):
    shop = new_shop()
    pointing = {"columns": ["oid"], "references": "ORDERS", "referenced_columns": ["id"]}
    lines = table("oid NUMBER(9)", foreign_keys=[pointing])
    for keys in ({"unique_keys": [["id"]]}, {"primary_key": ["id"]}, {"unique_keys": [["id"]]}):
        shop.declare(tables={"orders": table([ID, NOTE], **keys), "lines": lines})
        shop.deploy_cleanly()
        (key,) = shop.records("SHOW IMPORTED KEYS IN ACCOUNT")
        assert (key["fk_table_name"], key["pk_table_name"]) == ("LINES", "ORDERS")


@pytest.mark.parametrize(("default", "value"), [("LATER.NEXTVAL", 1), ("5", 5), ("1 + 1", None)])
def test_the_steps_for_another_default_can_be_followed(new_shop, default, value):
    def declare(default):
        number = {"name": "n", "type": "INT", "default": default}
        shop.declare([ID, NOTE, number], sequences={"first": {}, "later": {}})

    shop = new_shop()
    declare("FIRST.NEXTVAL")
    shop.deploy()
    shop.rows(f"INSERT INTO {ORDERS} (id, note) VALUES (1, 'kept')")
    declare(default)
    refusal = shop.refusal()
    if value is None:
        assert "declare a new table" in refusal
        assert "ALTER TABLE" not in refusal
        return
    shop.as_deployer(refusal[refusal.index("ALTER TABLE") : refusal.rindex(";")])
    shop.deploy_cleanly()
    shop.rows(f"INSERT INTO {ORDERS} (id) VALUES (2)")
    assert shop.rows(f"SELECT n FROM {ORDERS} ORDER BY id") == [(1,), (value,)]
