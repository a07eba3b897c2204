"""No deploy loses data unasked: the guard, inside the real Terraform with the real provider."""

import json
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.builders import table
from tests.deploy.shop import ID, NOTE, ORDERS, filled
from tests.projects import THREE_ROLES

pytestmark = pytest.mark.deploy

FAILING_VIEW = {"broken": {"query": "SELECT * FROM NOWHERE.PUBLIC.MISSING"}}


def test_each_loss_stops_and_names_the_data_and_the_remedy(new_shop, tool):
    shop = filled(new_shop(tool))
    edits = [
        ({"columns": [ID]}, f"{ORDERS}.NOTE"),
        ({"columns": [ID, "label VARCHAR(9)"]}, f"{ORDERS}.NOTE"),
        ({"columns": [ID, "note VARCHAR(4)"]}, f"{ORDERS}.NOTE"),
        ({"tables": {}}, ORDERS),
        ({"tables": {"sales": table([ID, NOTE])}}, ORDERS),
        ({"tables": {}, "views": {"orders": {"query": "SELECT 1 AS id"}}}, ORDERS),
        ({"name": "OTHER"}, ORDERS),
        ({"is_transient": True}, "SHOP.CORE"),
        ({"database": "STORE"}, ORDERS),
        ({"top": {"settings": {"project_code": "QA"}}}, ORDERS),
        ({"columns": [ID], "top": {"allow_data_loss": [f"{ORDERS}.ID", ORDERS]}}, f"{ORDERS}.NOTE"),
    ]
    for edit, at_risk in edits:
        shop.declare(**edit)
        message = shop.refusal()
        assert at_risk in message, edit
        assert "allow_data_loss" in message, edit
    assert "allow_data_loss" in shop.refusal()  # A retry stops too.
    shop.declare()
    shop.deploy_cleanly()


def test_what_is_allowed_goes_and_teardown_needs_nothing(new_shop, tool):
    shop = filled(new_shop(tool, roles=THREE_ROLES))
    shop.declare([ID], {"allow_data_loss": [f"{ORDERS}.NOTE"]})
    shop.deploy_cleanly()
    assert shop.records(f"SELECT * FROM {ORDERS}") == [{"ID": 1}]
    shop.declare([ID], {"allow_data_loss": ["SHOP"], "settings": {"project_code": "QA"}})
    shop.deploy_cleanly()
    assert shop.rows(f"SELECT * FROM QA_{ORDERS}") == []
    shop.cdktf("destroy", "--auto-approve")
    assert shop.rows("SHOW DATABASES LIKE '%SHOP'") == []


def test_cdktf_deploy_stops_right_after_a_failed_first_deploy(new_shop):
    shop = new_shop()
    shop.declare(views=FAILING_VIEW)
    assert "does not exist" in shop.deploy(check=False).stderr
    shop.rows(f"INSERT INTO {ORDERS} VALUES (1, 'kept')")
    shutil.rmtree(shop.root / "cdktf.out")  # All that is left is the state.
    shop.declare(tables={})
    refused = shop.cdktf("deploy", "--auto-approve", check=False)
    assert (refused.returncode, ORDERS in refused.stdout + refused.stderr) == (1, True)
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [(1, "kept")]


def test_a_state_file_that_is_being_rewritten_is_not_taken_for_an_empty_one(new_shop, tool):
    """Terraform empties a local state each time that a resource is done, also beside the guard."""
    shop = filled(new_shop(tool))
    busy = {"terraform_data": {"busy": {"count": 150, "input": "x" * 3000}}}
    (shop.stacks()[0] / "busy.tf.json").write_text(json.dumps({"resource": busy}))
    shop.declare(tables={})
    assert ORDERS in shop.refusal()


def test_the_guard_reads_the_state_of_a_workspace(new_shop):
    shop = new_shop()
    shop.synth()
    shop.terraform("init")
    shop.run("terraform", "workspace", "new", "other", cwd=shop.stacks()[0])
    filled(shop).declare(tables={})
    assert ORDERS in shop.refusal()


def test_going_back_after_a_failed_deploy_does_not_drop_what_it_made(new_shop):
    shop = filled(new_shop())
    both = {"orders": table([ID, NOTE]), "added": table([ID])}
    shop.declare(tables=both, views=FAILING_VIEW)
    assert shop.deploy(check=False).returncode
    shop.declare()
    assert "SHOP.CORE.ADDED" in shop.refusal()


def test_undoing_a_refused_rename_does_not_drop_the_table(new_shop):
    """Terraform has moved the table's address by the time that the guard stops it."""
    shop = filled(new_shop())
    shop.declare(tables={"sales": table([NOTE, ID], renamed_from="orders")})
    assert "cannot reorder" in shop.refusal()
    shop.declare()
    assert "If you undid a rename" in shop.refusal()
    shop.declare(tables={"orders": table([ID, NOTE], renamed_from="sales")})
    shop.deploy_cleanly()
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [(1, "kept")]


def test_a_view_under_a_tables_former_name_stops_nothing(new_shop):
    shop = filled(new_shop())
    shop.declare(tables={"sales": table([ID, NOTE], renamed_from="orders")})
    shop.rows(f"ALTER TABLE {ORDERS} ADD COLUMN theirs INT")
    assert "SHOP.CORE.SALES.THEIRS" in shop.refusal()  # As `allow_data_loss` needs it.
    shop.rows(f"ALTER TABLE {ORDERS} DROP COLUMN theirs")
    shop.deploy()
    shop.rows(f"CREATE VIEW {ORDERS} AS SELECT id, 1 AS legacy FROM SHOP.CORE.SALES")
    shop.rows(f"GRANT SELECT ON VIEW {ORDERS} TO ROLE PUBLIC")
    assert shop.planned() == {}


def test_a_saved_plan_is_judged_whatever_was_synthesized_since(new_shop):
    shop = filled(new_shop())
    shop.declare(tables={})
    shop.synth()
    shop.terraform("plan", "-out=saved")
    shop.declare()
    shop.synth()
    assert "Plan again" in " ".join(shop.terraform("apply", "saved", check=False).stderr.split())
    shop.declare([ID, NOTE, "more INT"])
    shop.synth()
    shop.terraform("plan", "-out=saved")
    shop.terraform("apply", "saved")
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [(1, "kept", None)]


def test_an_allowed_type_deploys_after_migrate(new_shop):
    shop = filled(new_shop())
    text_id = {"name": "id", "type": "VARCHAR(3)", "nullable": False}
    allowed = {"allow_data_loss": [f"{ORDERS}.ID"]}
    shop.declare([text_id, NOTE], allowed)
    assert "List them as: NOTE, ID." in shop.refusal()
    shop.declare([NOTE, text_id], allowed)
    assert "snowstack migrate" in shop.refusal()
    shop.snowstack("migrate", "--target", "snowflake")
    shop.deploy_cleanly()
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [("kept", "1")]


def test_defaults_arrive_as_written_and_are_not_taken_for_edits(new_shop):
    values = {"'a' || 'b'": "ab", "'c'::varchar": "c", "'a (b)'": "a (b)", r"'\\'": "\\", "5": "5"}
    columns = [{"name": f"c{i}", "type": "TEXT", "default": sql} for i, sql in enumerate(values)]
    shop = new_shop()
    shop.declare([ID, *columns])
    shop.deploy()
    shop.declare([ID, *columns, NOTE])
    shop.deploy_cleanly()
    shop.rows(f"INSERT INTO {ORDERS} (id) VALUES (1)")
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [(1, *values.values(), None)]


def test_an_adopted_table_keeps_its_sequence(new_shop):
    shop = new_shop()
    sequences = {"numbers": {}}
    shop.declare(tables={}, sequences=sequences)
    shop.deploy()
    shop.as_deployer("USE SCHEMA SHOP.CORE; CREATE TABLE orders (id INT DEFAULT numbers.nextval)")
    counted = {"name": "id", "type": "INT", "default": "numbers.nextval"}
    shop.declare(tables={"orders": table([counted], adopt=True)}, sequences=sequences)
    shop.deploy_cleanly()


def test_migrate_names_a_warehouse_that_is_missing(new_shop):
    shop = new_shop()
    shop.rows("DROP WAREHOUSE UTIL_WH")
    message = shop.snowstack("migrate", "--target", "snowflake", check=False).stderr
    assert "UTIL_WH" in message
    assert "snowstack bootstrap" in message


def test_a_deploy_after_sandbox_up_is_told_what_to_do(new_shop):
    shop = new_shop()
    shop.snowstack("sandbox", "up")
    assert "already exists" in shop.deploy(check=False).stderr
    assert "snowstack sandbox reset" in (shop.root / "server.log").read_text()


def test_what_was_never_deployed_is_never_stopped(new_shop):
    shop = filled(new_shop())
    shop.rows("CREATE TABLE SHOP.CORE.TAKEN (theirs INT)")
    shop.rows("GRANT SELECT ON TABLE SHOP.CORE.TAKEN TO ROLE PUBLIC")
    shop.declare(tables={"orders": table([ID, NOTE]), "taken": table([ID, NOTE])})
    assert "already exists" in shop.deploy(check=False).stderr
    shop.declare()
    shop.deploy_cleanly()


def test_a_column_that_was_added_by_hand_stops_the_plan(new_shop, tool):
    shop = filled(new_shop(tool))
    shop.rows(f"ALTER TABLE {ORDERS} ADD COLUMN theirs INT")
    assert f"{ORDERS}.THEIRS" in shop.terraform("plan", check=False).stderr
    shop.declare([ID, NOTE, "theirs INT"])
    shop.deploy_cleanly()


def test_a_plan_stops_where_the_live_columns_cannot_be_read(new_shop, tool):
    shop = filled(new_shop(tool))
    shop.rows(f"ALTER TABLE {ORDERS} ADD COLUMN theirs INT")
    shop.rows("ALTER WAREHOUSE UTIL_WH SET AUTO_RESUME = FALSE")
    shop.rows("ALTER WAREHOUSE UTIL_WH SUSPEND")
    assert "cannot be checked for dropped columns" in shop.refusal()
    assert shop.rows(f"SELECT theirs FROM {ORDERS}") == [(None,)]
    shop.terraform("destroy", "-auto-approve")


def test_what_was_dropped_by_hand_is_made_again(new_shop, tool):
    shop = filled(new_shop(tool))
    for dropped in (f"TABLE {ORDERS}", "DATABASE SHOP"):
        shop.rows(f"DROP {dropped}")
        shop.deploy_cleanly()
        assert shop.rows(f"SELECT * FROM {ORDERS}") == []


def test_a_rename_and_a_default_deploy_after_migrate_and_not_before(new_shop, tool):
    shop = filled(new_shop(tool, roles=THREE_ROLES))
    label = {"name": "label", "type": "VARCHAR(9)", "renamed_from": "note"}
    status = {"name": "status", "type": "VARCHAR(9)", "default": "'it''s new'"}
    shop.declare([ID, label, "extra INT", status])
    assert "snowstack migrate" in shop.refusal()
    shop.snowstack("migrate", "--target", "snowflake")
    shop.deploy_cleanly()
    rows = [{"ID": 1, "LABEL": "kept", "EXTRA": None, "STATUS": "it's new"}]
    assert shop.records(f"SELECT * FROM {ORDERS}") == rows


def test_a_default_that_migrate_added_goes_only_with_its_column(new_shop):
    shop = filled(new_shop())
    shop.declare([ID, NOTE, {"name": "rank", "type": "INT", "default": "7"}])
    shop.snowstack("migrate", "--target", "snowflake")
    shop.deploy_cleanly()
    shop.declare([ID, NOTE, "rank INT"])
    assert "copy the values to a new column" in shop.refusal()
    shop.as_deployer(
        f"ALTER TABLE {ORDERS} ADD COLUMN spare INT; UPDATE {ORDERS} SET spare = rank;"
        f" ALTER TABLE {ORDERS} DROP COLUMN rank; ALTER TABLE {ORDERS} RENAME COLUMN spare TO rank"
    )
    shop.deploy_cleanly()
    assert shop.rows(f"SELECT * FROM {ORDERS}") == [(1, "kept", 7)]


def test_the_steps_for_renaming_a_schema_keep_its_rows(new_shop):
    shop = filled(new_shop())
    shop.declare(name="MAIN")
    assert "ALTER SCHEMA SHOP.CORE RENAME TO" in shop.refusal()
    shop.rows("ALTER SCHEMA SHOP.CORE RENAME TO SHOP.MAIN")
    shop.declare(name="MAIN", adopt=True, tables={"orders": table([ID], adopt=True)})
    assert "SHOP.MAIN.ORDERS.NOTE" in shop.deploy(check=False).stderr
    shop.declare(name="MAIN", adopt=True, tables={"orders": table([ID, NOTE], adopt=True)})
    shop.deploy_cleanly()
    assert shop.rows("SELECT * FROM SHOP.MAIN.ORDERS") == [(1, "kept")]


@pytest.fixture
def remote_state():
    """Terraform's HTTP backend, as a block of its JSON."""
    saved = [b""]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if saved[-1] else 404)
            self.end_headers()
            self.wfile.write(saved[-1])

        def do_POST(self):
            saved.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield {"terraform": {"backend": {"http": {"address": address}}}}
        server.shutdown()


def test_the_guard_holds_in_a_fresh_clone_with_remote_state(new_shop, remote_state):
    def clone():
        shutil.rmtree(shop.root / "cdktf.out", ignore_errors=True)
        shop.synth()
        (shop.stacks()[0] / "override.tf.json").write_text(json.dumps(remote_state))

    shop = new_shop()
    clone()
    filled(shop).declare(tables={})
    clone()
    assert ORDERS in shop.refusal()
    assert not list(shop.root.glob(".snowstack/*.tfstate"))
