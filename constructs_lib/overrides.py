"""Has the guard run again when the user's own Terraform changes something that holds data.

The guard's digest is of the declarations. Setters, overrides, Aspects and the user's own resources
act later, so they show only in the finished JSON.
"""

import json

from constructs_lib.addresses import digest
from constructs_lib.blueprint import Blueprint
from constructs_lib.resource import Arguments, as_written
from snowstack.deploy import GUARD_ID
from snowstack.deploy.layout import Json
from snowstack.deploy.steps import GUARDED_KINDS

_META_ARGUMENTS = ("//", "depends_on", "lifecycle", "provider", "timeouts")


def undeclared_blocks(stack: Json, blueprint: Blueprint) -> Json:
    """Each guarded resource that is not as declared, and each module, which may hold some."""
    declared = {main.address: main.arguments for main, *_ in blueprint.resources.values()}
    found = {
        f"{kind}.{name}": {key: item for key, item in block.items() if key not in _META_ARGUMENTS}
        for kind in GUARDED_KINDS
        for name, block in stack["resource"].get(kind, {}).items()
    }
    changed = {a: block for a, block in found.items() if not _is_as(declared.get(a, {}), block)}
    return changed | {f"module.{name}": block for name, block in stack.get("module", {}).items()}


def _is_as(arguments: Arguments, block: Json) -> bool:
    given = {name: value for name, value in arguments.items() if value is not None}
    return block == given or block == as_written(given)  # Most need no escaping, which is slow.


def extend_guard(stack: Json, text: str) -> None:
    """Make the guard's digest depend on the text too."""
    steps = stack["resource"]["terraform_data"]
    guard = steps[GUARD_ID]
    steps[GUARD_ID] = with_digest(guard, digest(guard["triggers_replace"], text))


def with_digest(guard: Json, new: str) -> Json:
    """The guard's block with another digest, both as its trigger and in its orders."""
    return dict(json.loads(json.dumps(guard).replace(guard["triggers_replace"], new)))
