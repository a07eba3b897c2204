"""No data goes where the state, the account and config disagree in ways that no edit shows."""

import json

import pytest

from tests.builders import table
from tests.deploy.shop import ID, NOTE, ORDERS, filled

pytestmark = pytest.mark.deploy

CHANGES = "SHOP.CORE.CHANGES"


def test_a_rename_onto_a_table_that_is_given_up_does_not_drop_the_renamed_one(new_shop):
    """Terraform moves no resource to an address that is taken: it destroys it."""
    shop = new_shop()
    shop.declare(tables={"orders": table([ID, NOTE]), "sales": table([ID, NOTE])})
    allowed = {"allow_data_loss": ["SHOP.CORE.SALES"]}
    filled(shop).declare(top=allowed, tables={"sales": table([ID, NOTE], renamed_from="orders")})
    assert "in a deploy of its own" in shop.refusal()
    shop.declare(top=allowed)
    shop.deploy()
    shop.declare(tables={"sales": table([ID, NOTE], renamed_from="orders")})
    shop.deploy_cleanly()
    assert shop.rows("SELECT * FROM SHOP.CORE.SALES") == [(1, "kept")]


def test_a_directory_that_was_enabled_by_hand_does_not_cost_a_stage_its_files(new_shop):
    shop = new_shop()
    shop.declare(stages={"uploads": {}})
    filled(shop).as_deployer(
        "CREATE OR REPLACE STAGE SHOP.CORE.UPLOADS DIRECTORY = (ENABLE = TRUE);"
        f" COPY INTO @SHOP.CORE.UPLOADS FROM {ORDERS}"
    )
    assert "SHOP.CORE.UPLOADS" in shop.refusal()
    shop.declare(stages={"uploads": {"url": "s3://bucket/", "directory": True}})
    assert "SHOP.CORE.UPLOADS" in shop.refusal()
    shop.declare(stages={"uploads": {"directory": True}})
    shop.deploy_cleanly()
    assert len(shop.rows("LIST @SHOP.CORE.UPLOADS")) == 1


@pytest.mark.parametrize("container", ["SCHEMA SHOP.CORE", "DATABASE SHOP"])
def test_a_container_that_was_made_transient_by_hand_stays_until_it_is_allowed(new_shop, container):
    shop, name = new_shop(), container.split()[1]
    shop.deploy()
    shop.as_deployer(
        f"CREATE OR REPLACE TRANSIENT {container}; CREATE SCHEMA IF NOT EXISTS SHOP.CORE;"
        f" CREATE TABLE {ORDERS} ({ID}, {NOTE}); INSERT INTO {ORDERS} VALUES (1, 'kept')"
    )
    assert f'"allow_data_loss": ["{name}"]' in shop.refusal()
    shop.declare(top={"allow_data_loss": [name]})
    shop.deploy()
    shop.deploy_cleanly()
    assert shop.rows(f"SELECT * FROM {ORDERS}") == []


def test_a_stream_whose_table_was_swapped_by_hand_keeps_its_rows(new_shop, tool):
    shop = new_shop(tool)
    shop.declare(streams={"changes": {"table": "ORDERS"}})
    shop.deploy()
    shop.as_deployer(
        f"INSERT INTO {ORDERS} VALUES (1, 'kept'); ALTER TABLE {ORDERS} RENAME TO {ORDERS}_OLD;"
        f" CREATE TABLE {ORDERS} CLONE {ORDERS}_OLD"
    )
    assert CHANGES in shop.refusal()
    assert shop.rows(f"SELECT id FROM {CHANGES}") == [(1,)]
    shop.terraform("destroy", "-auto-approve")


def test_a_stream_with_initial_rows_keeps_them_when_adopt_is_removed(new_shop):
    shop = filled(new_shop())
    shop.rows(f"INSERT INTO {ORDERS} VALUES (2, 'gone')")
    shop.as_deployer(f"CREATE STREAM {CHANGES} ON TABLE {ORDERS}")
    stream = {"table": "ORDERS", "show_initial_rows": True}
    shop.declare(streams={"changes": stream | {"adopt": True}})
    shop.deploy_cleanly()
    shop.rows(f"DELETE FROM {ORDERS} WHERE id = 2")
    shop.declare(streams={"changes": stream})
    message = shop.refusal()
    assert (CHANGES in message, "show_initial_rows" in message) == (True, True)
    assert shop.rows(f"SELECT id, METADATA$ACTION FROM {CHANGES}") == [(2, "DELETE")]


def test_an_adopted_stream_keeps_its_rows_through_edits_of_its_comment(new_shop):
    shop = new_shop()
    shop.deploy()
    shop.as_deployer(f"CREATE STREAM {CHANGES} ON TABLE {ORDERS} COMMENT = 'theirs'")
    shop.rows(f"INSERT INTO {ORDERS} VALUES (1, 'kept')")
    for edit in ({"adopt": True, "comment": "it's ours"}, {"comment": ""}):
        shop.declare(streams={"changes": {"table": "ORDERS", **edit}})
        shop.deploy_cleanly()
        assert shop.rows(f"SELECT id FROM {CHANGES}") == [(1,)]
        assert (shop.records("SHOW STREAMS IN ACCOUNT")[0]["comment"] or "") == edit["comment"]


def test_a_column_that_has_its_former_name_again_is_not_dropped(new_shop):
    """As when a table is restored from before its migration."""
    shop = new_shop()
    label = {"name": "label", "type": "VARCHAR(9)", "renamed_from": "note"}
    shop.declare([ID, label])
    filled(shop).rows(f"ALTER TABLE {ORDERS} RENAME COLUMN label TO note")
    assert "snowstack migrate" in shop.refusal()
    shop.declare([ID, label, "more INT"])
    assert "snowstack migrate" in shop.refusal()
    shop.snowstack("migrate", "--target", "snowflake")
    shop.deploy_cleanly()
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [(1, "kept", None)]


def test_a_plan_names_columns_as_allow_data_loss_needs_them(new_shop, tool):
    shop = filled(new_shop(tool))
    shop.as_deployer(f'ALTER TABLE {ORDERS} ADD COLUMN "by hand" INT, "2ND" INT, PLAIN INT')
    tables = {'"Sales"': table([ID, NOTE], renamed_from="ORDERS")}
    shop.declare(tables=tables)
    names = [f'SHOP.CORE."Sales".{column}' for column in ('"2ND"', "PLAIN", '"by hand"')]
    assert f"dropped: {' '.join(names)} If" in shop.refusal()
    shop.declare(tables=tables, top={"allow_data_loss": names})
    shop.deploy_cleanly()
    assert shop.rows('SELECT * FROM SHOP.CORE."Sales"') == [(1, "kept")]


def cut_off_after_create(shop):
    """Leaves the state of a first deploy that could not read the table it had just made."""
    file = shop.root / ".snowstack/dev.tfstate"
    state = json.loads(file.read_text())
    address = "snowflake_table.SHOP-CORE-ORDERS"
    for resource in list(state["resources"]):
        for instance in resource["instances"]:
            if f"{resource['type']}.{resource['name']}" == address:
                instance["status"] = "tainted"
            elif address in instance.get("dependencies", ()):
                state["resources"].remove(resource)
    file.write_text(json.dumps(state))
    return address


def test_a_tainted_table_is_made_again_only_while_it_is_empty(new_shop, tool):
    shop = new_shop(tool)
    shop.deploy()
    address = cut_off_after_create(shop)
    assert address in shop.deploy_cleanly()
    cut_off_after_create(shop)
    shop.rows(f"INSERT INTO {ORDERS} VALUES (1, 'kept')")
    assert f"with rows: {ORDERS} If the plan says that it is tainted" in shop.refusal()
    shop.terraform("untaint", address)
    shop.deploy_cleanly()
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [(1, "kept")]
    cut_off_after_create(shop)
    shop.terraform("destroy", "-auto-approve")


@pytest.mark.parametrize("kind", ["schema", "database"])
def test_a_tainted_container_stays_while_any_table_in_it_has_rows(new_shop, tool, kind):
    name = "SHOP.CORE" if kind == "schema" else "SHOP"
    address = f"snowflake_{kind}.{name.replace('.', '-')}"
    shop = filled(new_shop(tool))
    shop.terraform("taint", address)
    assert f"with rows: {name} If the plan says that it is tainted" in shop.refusal()
    shop.as_deployer(f"CREATE TABLE SHOP.CORE.THEIRS AS SELECT 1 AS N; TRUNCATE {ORDERS}")
    assert "already exists with rows" in " ".join(shop.deploy(check=False).stderr.split())
    shop.terraform("untaint", address)
    shop.deploy_cleanly()
    assert shop.rows("SELECT N FROM SHOP.CORE.THEIRS") == [(1,)]
    shop.declare(top={"allow_data_loss": [name]})
    shop.terraform("taint", address)
    assert f"{address}: Creation complete" in shop.deploy().stdout
    shop.deploy_cleanly()
    assert [table["name"] for table in shop.records("SHOW TABLES IN DATABASE SHOP")] == ["ORDERS"]


def test_declaring_a_public_schema_that_has_rows_stops_nothing(new_shop):
    shop = filled(new_shop())
    shop.as_deployer("CREATE TABLE SHOP.PUBLIC.THEIRS AS SELECT 1 AS N")
    with shop.config() as config:
        config["databases"]["SHOP"]["schemas"].append({"name": "PUBLIC"})
    shop.deploy_cleanly()
    assert shop.rows("SELECT N FROM SHOP.PUBLIC.THEIRS") == [(1,)]


def test_a_stream_that_was_made_by_hand_keeps_its_rows(new_shop):
    shop = filled(new_shop())
    shop.rows(f"CREATE STREAM SHOP.CORE.THEIRS ON TABLE {ORDERS}")
    shop.rows(f"INSERT INTO {ORDERS} VALUES (2, 'unread')")
    shop.declare([ID, NOTE, "more INT"])
    shop.deploy_cleanly()
    assert shop.rows("SELECT note FROM SHOP.CORE.THEIRS") == [("unread",)]
