"""Objects declared in Python, alone and beside config's."""

import re
from datetime import timedelta
from pathlib import Path

import cdktf
import jsii
import pytest
from cdktf import Aspects, IAspect, TerraformOutput, TerraformVariable
from cdktf_cdktf_provider_snowflake.table import Table as TableResource
from constructs import Construct

from constructs_lib import (
    Database,
    DynamicTable,
    Schema,
    Seed,
    SnowflakeStack,
    Table,
    View,
    Warehouse,
)
from tests.builders import dynamic_table, table
from tests.projects import ProjectCopy

MIXED = {"settings": {"python_constructs": True}}
ORDERS = {"orders": table("id INT")}


def core(stack):
    return stack.find(Schema, "shop.core")


def test_python_and_config_give_the_same_resources(resources):
    def build(stack):
        columns = {"id": {"type": "INT", "nullable": False}, "note": "STRING"}
        orders = Table(core(stack), "orders", columns=columns, primary_key=("id",))
        DynamicTable(
            core(stack),
            "d",
            warehouse=stack.find(Warehouse, "wh"),
            target_lag=timedelta(minutes=5),
            query=f"SELECT id FROM {orders}",
        )

    top = {"settings": {"python_constructs": True, "project_code": "QA"}}
    columns = [{"name": "id", "type": "INT", "nullable": False}, "note STRING"]
    assert resources(build, top=top) == resources(
        top=top,
        tables={"orders": table(columns, primary_key=["id"])},
        dynamic_tables={"d": dynamic_table("SELECT id FROM SHOP.CORE.ORDERS")},
    )


def test_a_construct_of_the_users_own_groups_objects(resources):
    class Feed(Construct):
        def __init__(self, schema, name):
            super().__init__(schema, name)
            Warehouse(self, f"{name}_wh")
            raw = Table(self, f"{name}_raw", columns={"id": "INT"})
            View(Construct(self, "inner"), name, query=f"SELECT id FROM {raw}")

    found = resources(lambda stack: Feed(core(stack), "a"), top=MIXED)
    assert "snowflake_table.SHOP-CORE-A_RAW" in found["snowflake_view.SHOP-CORE-A"]["depends_on"]
    assert "snowflake_warehouse.A_WH" in found


def test_cdktfs_own_test_helpers_synthesize_a_stack(write_project):
    root = write_project(tables=ORDERS)

    def stack():
        return SnowflakeStack(cdktf.Testing.app(), root)

    (written,) = Path(cdktf.Testing.full_synth(stack())).glob("stacks/*/cdk.tf.json")
    for text in (cdktf.Testing.synth(stack()), written.read_text()):
        assert cdktf.Testing.to_have_resource(text, "snowflake_table")


def test_the_three_presets(resources):
    def build(stack):
        shared = {"warehouse": "wh", "query": "SELECT ID FROM ORDERS"}
        DynamicTable.on_schedule(core(stack), "a", target_lag="1 hour", **shared)
        DynamicTable.on_create(core(stack), "b", target_lag="1 hour", **shared)
        DynamicTable.downstream(core(stack), "c", **shared)

    found = resources(build, top=MIXED, tables=ORDERS)
    made = [found[f"snowflake_dynamic_table.SHOP-CORE-{name}"] for name in "ABC"]
    assert [(block["initialize"], block["target_lag"]) for block in made] == [
        ("ON_SCHEDULE", {"maximum_duration": "1 hour"}),
        ("ON_CREATE", {"maximum_duration": "1 hour"}),
        ("ON_CREATE", {"downstream": True}),
    ]


def test_a_resource_keeps_the_users_settings_and_still_gets_what_analysis_finds(resources):
    def build(stack):
        orders = stack.find(Table, "shop.core.orders").resource
        assert isinstance(orders, TableResource)
        orders.comment = "set"
        orders.add_override("lifecycle.prevent_destroy", True)
        reader = stack.find(DynamicTable, "shop.core.d").resource
        reader.warehouse = "OTHER"
        reader.add_override("depends_on", ["snowflake_database.SHOP"])

    found = resources(
        build,
        top={"settings": {"project_code": "QA"}},
        tables=ORDERS,
        dynamic_tables={"d": dynamic_table("SELECT ID FROM ORDERS")},
    )
    orders = found["snowflake_table.SHOP-CORE-ORDERS"]
    assert (orders["comment"], orders["lifecycle"]["prevent_destroy"]) == ("set", True)
    assert (orders["database"], orders["change_tracking"]) == ("QA_SHOP", True)
    reader = found["snowflake_dynamic_table.SHOP-CORE-D"]
    assert (reader["warehouse"], reader["query"]) == ("OTHER", "SELECT ID FROM QA_SHOP.CORE.ORDERS")
    assert {"snowflake_database.SHOP", "snowflake_table.SHOP-CORE-ORDERS"} < {*reader["depends_on"]}


def test_references_and_edges_follow_a_resource_to_the_id_that_the_user_gives_it(
    write_project, synth
):
    def build(stack):
        orders = stack.find(Table, "shop.core.orders").resource
        orders.override_logical_id("legacy")
        TerraformOutput(stack, "name", value=orders.fully_qualified_name)

    write_project(tables=ORDERS, views={"v": {"query": "SELECT ID FROM ORDERS"}})
    found = synth(build)
    assert found["output"]["name"]["value"] == "${snowflake_table.legacy.fully_qualified_name}"
    assert list(found["resource"]["snowflake_table"]) == ["legacy"]
    assert (
        "snowflake_table.legacy" in found["resource"]["snowflake_view"]["SHOP-CORE-V"]["depends_on"]
    )


def test_the_users_aspects_reach_every_typed_resource(resources):
    @jsii.implements(IAspect)
    class Label:
        def visit(self, node):
            if isinstance(node, TableResource):
                node.comment = f"{node.name_input} was visited"

    def build(stack):
        Aspects.of(stack).add(Label())
        Table(core(stack), "more", columns={"id": "INT"})

    found = resources(build, top=MIXED, tables=ORDERS)
    for name in ("ORDERS", "MORE"):
        assert found[f"snowflake_table.SHOP-CORE-{name}"]["comment"] == f"{name} was visited"


def test_a_seed_that_does_not_load_leaves_no_resource(resources):
    def build(stack):
        seed = Seed(stack.find(Table, "shop.core.orders"), "rows.csv", environment="prod")
        seed.resource.add_override("timeouts.create", "2h")

    found = resources(build, top=MIXED, tables=ORDERS, files={"rows.csv": "ID\n1\n"})
    assert "snowflake_execute.SHOP-CORE-ORDERS" not in found


def test_overrides_neither_lose_their_ignore_changes_nor_turn_off_the_guard(resources):
    def build(stack):
        orders = stack.find(Table, "shop.core.orders").resource
        orders.add_override("lifecycle.ignore_changes", "all")
        orders.put_timeouts(create="2h", read="1h")

    block = resources(build, top=MIXED, tables=ORDERS)["snowflake_table.SHOP-CORE-ORDERS"]
    assert block["lifecycle"]["ignore_changes"] == "all"
    assert block["timeouts"]["create"] == "2h"
    assert "plantimestamp()" in block["timeouts"]["read"]


def test_all_faults_are_reported_at_their_lines(resources):
    def build(stack):
        Table(core(stack), "a", columns={"id": "NUMBR"})
        Warehouse(stack, "b", auto_suspnd=1)
        View(core(stack), "c", query="SELECT NOPE FROM ORDERS")
        View(core(stack), "d", query="SELECT ID FROM A")

    with pytest.raises(SystemExit) as stop:
        resources(build, top=MIXED, tables=ORDERS)
    first = build.__code__.co_firstlineno
    lines = re.findall(r"test_constructs\.py:(\d+)", str(stop.value))
    assert [int(line) - first for line in lines] == [1, 2, 3]
    assert "did you mean auto_suspend?" in str(stop.value)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda stack: Table(core(stack), "t", columns={"id": "INT"}),
            "settings.python_constructs",
        ),
        (lambda stack: Table(stack, "t"), "a table belongs in a schema"),
        (lambda stack: Table(Construct(stack, "own"), "t"), "a table belongs in a schema"),
        (lambda stack: Table("SHOP.CORE", "t"), "first argument is its parent"),
        (lambda stack: Database(stack, "no spaces"), "not a valid name"),
        (lambda stack: Database(stack, "shop"), "duplicate-name"),
        (lambda stack: stack.find(Table, "shop.core.order_"), "did you mean SHOP.CORE.ORDERS?"),
        (
            lambda stack: Database(stack, "d", comment=TerraformVariable(stack, "v").string_value),
            "only Terraform knows",
        ),
    ],
)
def test_a_mistake_in_python_is_named(resources, build, message):
    with pytest.raises(SystemExit, match=re.escape(message)):
        resources(build, tables=ORDERS)


def test_an_empty_folder_is_not_a_stack_that_destroys_everything(synth):
    with pytest.raises(SystemExit, match="Python declares nothing"):
        synth()


def test_a_failed_synth_shows_the_findings_and_leaves_nothing_to_deploy(tmp_path):
    project = ProjectCopy.hrms(tmp_path)
    project.synth(SNOWSTACK_ENV="prod")
    project.replace("templates/dynamic-tables/dyt_emp_dept.tpl", "emp.email", "emp.emial")
    failed = project.synth(check=False)
    assert failed.returncode == 1
    assert "dyt_emp_dept.tpl:" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert project.stacks() == []


def test_an_app_that_fails_before_its_stack_leaves_nothing_to_deploy(tmp_path):
    project = ProjectCopy.hrms(tmp_path)
    project.synth()
    project.replace("stacks/pipeline.py", "class ", "clas ")
    assert "SyntaxError" in project.synth(check=False).stderr
    assert project.stacks() == []


def test_the_cli_sees_python_objects_without_touching_the_output(tmp_path):
    project = ProjectCopy.example(tmp_path / "workshop", "workshop")
    project.synth()
    before = project.terraform_json()
    assert "ANALYTICS_DB.PUBLIC.FCT_CUSTOMERS_ORDERS_DT" in project.snowstack("ddl").stdout
    assert project.terraform_json() == before


def test_the_tutorials_own_project_synthesizes(outside_data, tmp_path, synth):
    for folder in ("input-jsons", "seed-data"):
        (tmp_path / folder).symlink_to(outside_data / "tutorial" / folder)
    assert len(synth()["resource"]["snowflake_table"]) == 7


def test_the_workshops_one_lag_drives_its_whole_pipeline(tmp_path):
    project = ProjectCopy.example(tmp_path / "workshop", "workshop")
    project.snowstack("sandbox", "up")
    facts = "SELECT COUNT(*) FROM ANALYTICS_DB.PUBLIC.FCT_CUSTOMERS_ORDERS_DT"
    stale = project.snowstack("sql", "--format", "csv", f"TRUNCATE RAW_DB.PUBLIC.ORDERS; {facts}")
    assert stale.stdout.split()[-1] == "10000"
    project.snowstack("sandbox", "advance", "30m")
    assert project.snowstack("sql", "--format", "csv", facts).stdout.split()[-1] == "0"


def test_the_guard_runs_again_when_python_changes_what_holds_data(resources):
    def guard(build):
        return resources(build, tables=ORDERS)["terraform_data.data_loss_guard"]["triggers_replace"]

    def orders(stack):
        return stack.find(Table, "shop.core.orders").resource

    def own_table(stack):
        column = [{"name": "ID", "type": "INT"}]
        TableResource(stack, "own", database="A", schema="B", name="C", column=column)

    def moved(stack):
        orders(stack).schema = "OTHER"

    assert guard(lambda s: orders(s).add_override("lifecycle.prevent_destroy", True)) == guard(None)

    def module(stack):
        cdktf.TerraformHclModule(stack, "tables", source="example/tables/snowflake")

    assert len({guard(None), guard(own_table), guard(moved), guard(module)}) == 4
