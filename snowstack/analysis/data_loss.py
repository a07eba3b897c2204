"""The rule that no change loses data unless `allow_data_loss` names that data."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from snowstack.analysis.changes import Change, column_pairs
from snowstack.model.errors import SnowstackError
from snowstack.model.kinds.table import TableSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import Spec

_SHOWN = 20


class Loss(NamedTuple):
    name: ObjectName
    cause: str
    remedy: str


class DataLossError(SnowstackError):
    def __init__(self, losses: list[Loss]) -> None:
        self.losses = losses
        lines = _some([f"{loss.name}: {loss.cause}. {loss.remedy}" for loss in losses])
        names = json.dumps(list({str(loss.name): None for loss in losses}), ensure_ascii=False)
        super().__init__(
            "\n".join(
                (
                    "Stopped before any change, because data would be lost:",
                    *(f"  {line}" for line in lines),
                    f'To give that data up, add to config.json: "allow_data_loss": {names}',
                )
            )
        )


def require_safe(changes: Iterable[Change], allowed: Collection[ObjectName]) -> None:
    """Naming a database, schema or table covers what is inside it only when it goes as a whole."""
    losses = [loss for change in changes for loss in _losses(change)]
    lost = {loss.name for loss in losses}
    groups = defaultdict[ObjectName, list[Loss]](list)
    for loss in losses:
        containers = (ObjectName(loss.name[:length]) for length in (1, 2))
        groups[next((name for name in containers if name in lost), loss.name)].append(loss)
    if refused := sorted(name for name in groups if name not in allowed):
        raise DataLossError([loss for name in refused for loss in _told(name, groups[name])])


def _told(name: ObjectName, group: list[Loss]) -> Iterator[Loss]:
    """Each loss of that name, which a stage and a table may share, with what goes with it."""
    inside = sorted({str(loss.name) for loss in group if loss.name != name})
    contents = f", with {', '.join(_some(inside))}" if inside else ""
    return (loss._replace(cause=loss.cause + contents) for loss in group if loss.name == name)


def _some(items: list[str]) -> list[str]:
    return items[:_SHOWN] + [f"and {len(items) - _SHOWN} more"] * (len(items) > _SHOWN)


def _losses(change: Change) -> Iterator[Loss]:
    old, new = change.old, change.new
    if old is None or not old.holds_data:
        return
    kind = old.kind()
    if new is None or ("name" in change.reasons and change.action == "rebuild"):
        yield Loss(old.name, f"the {kind} would be dropped", _how_to_keep(old))
    elif type(new) is not type(old):
        cause = f"the {kind} would be dropped to make a {new.kind()}"
        yield Loss(old.name, cause, f"Give the {new.kind()} another name.")
    elif change.action == "rebuild" or not new.holds_data:
        cause = (
            f"a change of {' and '.join(change.reasons) or 'definition'} would replace the {kind}"
        )
        yield Loss(old.name, cause, "Undo that change.")
    elif isinstance(old, TableSpec) and isinstance(new, TableSpec):
        yield from _column_losses(old, new)


def _how_to_keep(spec: Spec) -> str:
    if isinstance(spec, TableSpec):
        return "If it was renamed, set `renamed_from`. To stop managing it, set `existing`."
    if spec.how_to_keep:
        return spec.how_to_keep
    code = ", and `project_code`," if spec.prefixed else ""
    # Terraform imports nothing to an address that its state has, and the code is no part of one.
    twice = " After a new code, the first deploy fails and the second adopts." * spec.prefixed
    return (
        f"Put its name{code} back. To rename it, run ALTER {spec.keyword} {spec.name} RENAME TO"
        f" <the new name>, and set `adopt` on it and on all that is in it.{twice}"
    )


def _column_losses(old_table: TableSpec, new_table: TableSpec) -> Iterator[Loss]:
    for old, new in column_pairs(old_table, new_table):
        if old is None:
            continue
        name = new_table.name.child((new or old).name)
        if new is None:
            yield Loss(
                name, "the column would be dropped", "If it was renamed, set `renamed_from`."
            )
        elif not new.type.widens(old.type):
            cause = f"{new.type} is not a longer {old.type}, so values may be lost"
            yield Loss(name, cause, "Keep the type, or add a new column and copy the values to it.")
