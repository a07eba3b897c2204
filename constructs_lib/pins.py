"""Stops any plan that would rebuild what holds data because the account differs from config.

That needs no edit, so the judge does not run. Each kind pins the settings that the provider reads
back and rebuilds for.
"""

from constructs_lib.blueprint import Blueprint
from constructs_lib.resource import Resource
from snowstack.analysis.data_loss import DataLossError, Loss
from snowstack.model.spec import Spec


def pin_unless_given_up(
    spec: Spec, main: Resource, blueprint: Blueprint, setting: str, or_else: str = ""
) -> None:
    """`or_else` is as in `Resource.pin`."""
    if spec.holds_data and spec.name not in blueprint.project.allow_data_loss:
        cause = f"a change of {setting} would replace the {spec.kind()}, with all that it holds"
        loss = Loss(spec.name, cause, "Config differs from what is deployed: make them agree.")
        main.pin(setting, str(DataLossError([loss])), or_else)
