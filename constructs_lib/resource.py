"""A Terraform resource as plain data, before CDKTF has it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from cdktf import TerraformResource
from cdktf_cdktf_provider_snowflake.execute import Execute

from constructs_lib.addresses import digest
from snowstack.model.spec import Key, Provisioner

Arguments = dict[str, Any]  # As in Terraform's JSON. None leaves an argument out.

# The `revert` of a snowflake_execute. The provider runs it before every new `execute` too.
NOTHING = "SELECT 1"

# A lone CR ends Terraform's reading of escapes, and `{TfToken[` starts a reference in CDKTF.
_SPECIAL = re.compile(r"[$%]*+(?:\{TfToken\[|\r(?!\n))|[$%]++\{")


class Expression(str):
    """Terraform's own syntax. Every other string is text, and is escaped."""

    __slots__ = ()


def escape(text: str) -> str:
    """Write text so that neither CDKTF nor Terraform reads anything into it."""
    if "{" not in text or isinstance(text, Expression):
        return text
    return _SPECIAL.sub(_escaped, text)


def _escaped(match: re.Match[str]) -> str:
    if match[0] in ("${", "%{"):
        return match[0][0] + match[0]
    # Doubling fails for the rest, so each character becomes a string of its own.
    return "".join(f"${{{json.dumps(character)}}}" for character in match[0])


@cache
def type_name(resource_type: type[TerraformResource] | None) -> str:
    if resource_type is None:
        return "terraform_data"
    name: str = resource_type.TF_RESOURCE_TYPE  # type: ignore[attr-defined]
    return name


@dataclass
class Resource:
    # None for a trigger. CDKTF's class for it runs Terraform during synth, once for each.
    kind: type[TerraformResource] | None
    id: str
    arguments: Arguments
    provisioner: Provisioner
    depends_on: list[str] = field(default_factory=list)
    ignore_changes: list[str] = field(default_factory=list)
    replace_triggered_by: list[str] = field(default_factory=list)
    postconditions: list[dict[str, str]] = field(default_factory=list)
    import_id: str = ""  # Set where it takes over something that the account has.
    awaited: bool = False  # Whatever needs the object waits for this resource too.
    subject: Key | None = None  # A grant's object, a tagging's tag, or a step's database.

    @property
    def address(self) -> str:
        return f"{type_name(self.kind)}.{self.id}"

    def beside(
        self, resource_type: type[TerraformResource] | None, part: str, arguments: Arguments
    ) -> "Resource":
        """Another resource of the same object."""
        return Resource(resource_type, f"{self.id}-{part}", arguments, self.provisioner)

    def trigger(self, part: str, *texts: str, **expressions: Expression) -> "Resource":
        """A resource that is replaced when the texts change.

        Replaced, not updated: Terraform then destroys what it triggers first, so a deploy that
        fails in between cannot forget the change.
        """
        values = {"digest": digest(*texts), **expressions}
        return self.beside(None, part, {"triggers_replace": values})

    def replaced_on(self, part: str, *texts: str, **expressions: Expression) -> "Resource":
        """Have this resource replaced when the texts change, and give the trigger for that."""
        trigger = self.trigger(part, *texts, **expressions)
        self.replace_triggered_by.append(trigger.address)
        return trigger

    def pin(self, argument: str, refusal: str, or_else: str = "") -> None:
        """Never change the argument, and stop any plan in which it differs, unless `or_else`."""
        wanted = self.arguments[argument] or "false"  # The provider has false, "" or null for that.
        text = "true" if wanted is True else wanted
        test = f'coalesce(tostring(self.{argument}), "false") == {hcl_string(text)}'
        self.ignore_changes.append(argument)
        self.postconditions.append(
            condition(f"{test} || {or_else}" if or_else else test, escape(refusal))
        )

    def followed_by(self, part: str, execute: str = NOTHING, revert: str = NOTHING) -> "Resource":
        """Statements for what the provider cannot set. `revert` runs when they leave the stack."""
        step = self.beside(Execute, part, {"execute": execute, "revert": revert})
        step.depends_on.append(self.address)
        step.awaited = True
        return step

    def untyped_json(self) -> Arguments:
        """What its typed construct is not given."""
        if self.kind is None:
            return self.arguments
        lifecycle = _filled(
            ignore_changes=self.ignore_changes,
            replace_triggered_by=list(dict.fromkeys(self.replace_triggered_by)),
            postcondition=self.postconditions,
        )
        return _filled(depends_on=sorted(set(self.depends_on)), lifecycle=lifecycle)


def condition(test: str, message: str) -> dict[str, str]:
    return {"condition": f"${{{test}}}", "error_message": message}


def attribute(address: str, name: str) -> Expression:
    return Expression(f"${{{address}.{name}}}")


def as_written(value: Any, spelling: Callable[[str], str] = str) -> Any:
    """Arguments with their text escaped, and without those that are None."""
    if isinstance(value, str):
        return str(escape(value))
    if isinstance(value, dict):
        return {spelling(k): as_written(v, spelling) for k, v in value.items() if v is not None}
    if isinstance(value, list | tuple):
        return [as_written(item, spelling) for item in value]
    return value


def hcl_string(text: str) -> str:
    """Text as a string inside an expression."""
    return escape(json.dumps(text, ensure_ascii=False))


def _filled(**values: Any) -> Arguments:
    return {name: value for name, value in values.items() if value}
