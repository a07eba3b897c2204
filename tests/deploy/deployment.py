"""A project with its sandbox served, and the real tools pointed at it."""

import json
import shutil
from contextlib import contextmanager

from snowstack.account.target import open_sandbox
from snowstack.config.project import CONFIG_FILE, SEED_FILE
from tests.projects import ProjectCopy
from tests.serving import serving

_LISTINGS = (
    "SCHEMAS",
    "TABLES",
    "VIEWS",
    "DYNAMIC TABLES",
    "PRIMARY KEYS",
    "UNIQUE KEYS",
    "IMPORTED KEYS",
)
_INCIDENTAL = {
    *("created_on", "updated_on", "resumed_on", "data_timestamp", "state", "owner", "text"),
    *("is_current", "is_default", "constraint_name", "pk_name", "fk_name"),
}


class Deployment(ProjectCopy):
    @classmethod
    def blank(cls, root):
        """A project with no seeds, for `write_config`."""
        project = cls.hrms(root)
        (root / SEED_FILE).write_text("{}")
        return project

    def write_config(self, config):
        (self.root / CONFIG_FILE).write_text(json.dumps(config, indent=1))

    @contextmanager
    def served(self, tool, cli_config):
        """The account starts with only what `bootstrap` makes."""
        self.tool = tool
        self.variables |= {"TF_CLI_CONFIG_FILE": str(cli_config), "TERRAFORM_BINARY_NAME": tool}
        with (
            (self.root / "server.log").open("w") as log,
            serving(self.root, log=log, env=self.variables) as (self.server, _, printed),
        ):
            self.variables |= printed
            yield self

    def cdktf(self, *arguments, **options):
        # Its lock step goes to the registry, even where a mirror has the provider.
        return self.run("cdktf", *arguments, "--no-color", "--skip-provider-lock", **options)

    def terraform(self, command, *arguments, **options):
        (stack,) = self.stacks()
        if not (stack / ".terraform").exists():
            self.run(self.tool, "init", "-no-color", cwd=stack)
        return self.run(self.tool, command, "-no-color", *arguments, cwd=stack, **options)

    def deploy(self, **options):
        """The steps of `cdktf deploy --auto-approve`, without its own slow start."""
        self.synth()
        return self.terraform("apply", "-auto-approve", **options)

    def planned(self):
        """What a deploy of the last synth would do: each address's action, such as `update`."""
        events = map(json.loads, self.terraform("plan", "-json").stdout.splitlines())
        changes = (event["change"] for event in events if event["type"] == "planned_change")
        return {change["resource"]["addr"]: change["action"] for change in changes}

    def deploy_cleanly(self):
        """Deploys, requires an empty plan afterwards, and gives the addresses that were made."""
        self.synth()
        events = self.terraform("apply", "-auto-approve", "-json").stdout.splitlines()
        assert self.planned() == {}
        hooks = (e["hook"] for e in map(json.loads, events) if e["type"] == "apply_complete")
        return {hook["resource"]["addr"] for hook in hooks if hook["action"] == "create"}

    def records(self, sql):
        return json.loads(self.snowstack("sql", "--format", "json", sql).stdout)

    def rows(self, sql):
        return [tuple(record.values()) for record in self.records(sql)]

    def contents(self):
        """The catalog and the rows, less what tells who made them and when."""
        with open_sandbox(self.root, "dev") as sandbox:

            def listed(sql):
                result = sandbox.execute(sql)
                names = [column.name for column in result.columns]
                records = (zip(names, row, strict=True) for row in result.rows)
                return [{k: v for k, v in pairs if k not in _INCIDENTAL} for pairs in records]

            found = {what: listed(f"SHOW {what} IN ACCOUNT") for what in _LISTINGS}
            found["WAREHOUSES"] = [w for w in listed("SHOW WAREHOUSES") if w["name"] != "UTIL_WH"]
            for relation in (*found["TABLES"], *found["DYNAMIC TABLES"], *found["VIEWS"]):
                name = "{database_name}.{schema_name}.{name}".format(**relation)
                found[name] = listed(f"DESCRIBE TABLE {name}")
                if "ON_SCHEDULE" not in name:
                    found[f"rows of {name}"] = listed(f"SELECT * FROM {name}")
        return {what: sorted(records, key=repr) for what, records in found.items()}

    def deployed_specs(self):
        """The sandbox's catalog, once its server has stopped."""
        with open_sandbox(self.root, "dev") as local:
            return [entry.spec for entry in local.sandbox.catalog.entries()]

    def twin(self, root):
        """A copy of the project whose sandbox was made by `sandbox up`."""
        outputs = shutil.ignore_patterns("cdktf.out", ".snowstack")
        twin = Deployment(shutil.copytree(self.root, root, ignore=outputs))
        twin.snowstack("sandbox", "up")
        return twin
