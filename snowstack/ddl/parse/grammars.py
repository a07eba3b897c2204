"""The parts of some kinds' DDL that do not follow from the names of their fields."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from snowstack.ddl.actions import Action, Edit, SetFields
from snowstack.ddl.errors import compilation_error
from snowstack.ddl.parse.cursor import Cursor
from snowstack.ddl.parse.options import read_option
from snowstack.ddl.parse.semantic_view import read_semantic_model
from snowstack.ddl.parse.tags import read_tag_actions, read_tag_clause
from snowstack.ddl.syntax import syntax_of
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds.sequence import SequenceSpec
from snowstack.model.kinds.stage import StageSpec, credential_faults
from snowstack.model.names import ObjectName
from snowstack.model.spec import Spec
from snowstack.sql.script import split_statements

_OTHER_STREAMS = (
    "ON DIRECTORY",
    "ON VIEW",
    "ON DYNAMIC TABLE",
    "ON EXTERNAL TABLE",
    "ON EVENT TABLE",
    "ON STAGE",
)


def read_irregular_part(cursor: Cursor, kind: type[Spec], name: ObjectName) -> dict[str, Any]:
    """The fields that one such part of a CREATE sets, if one stands here."""
    reader = _PARTS.get(kind.keyword)
    return read_tag_clause(cursor, name) or (reader(cursor, name) if reader else {})


def read_irregular_actions(cursor: Cursor, kind: type[Spec], name: ObjectName) -> list[Action]:
    """What an ALTER does, if it is one of those."""
    reader = _ACTIONS.get(kind.keyword)
    action = reader and reader(cursor, name)
    return [action] if action else read_tag_actions(cursor, name)


def _stream_part(cursor: Cursor, name: ObjectName) -> dict[str, Any]:
    start = cursor.token.start
    if source := cursor.choose(_OTHER_STREAMS):
        raise UnsupportedError(f"CREATE STREAM {source}", start)
    return {}


def _streamlit_part(cursor: Cursor, name: ObjectName) -> dict[str, Any]:
    if cursor.at("FROM"):
        raise UnsupportedError("CREATE STREAMLIT ... FROM", cursor.token.start)
    return {}


def _task_part(cursor: Cursor, name: ObjectName) -> dict[str, Any]:
    return {"statement": _read_statement(cursor)} if cursor.accept("AS") else {}


def _task_action(cursor: Cursor, name: ObjectName) -> Action | None:
    if verb := cursor.choose(("RESUME", "SUSPEND")):
        return SetFields({"started": verb == "RESUME"})
    if cursor.word() in ("SET", "UNSET") and cursor.word(1) in ("AFTER", "WHEN"):
        cursor.take()
        raise cursor.unexpected()
    if cursor.accept("MODIFY AS"):
        return SetFields({"statement": _read_statement(cursor)})
    if verb := cursor.choose(("MODIFY WHEN", "REMOVE WHEN")):
        return SetFields({"when": cursor.expression() if verb == "MODIFY WHEN" else ""})
    if verb := cursor.choose(("ADD AFTER", "REMOVE AFTER")):
        tasks = cursor.separated(lambda: cursor.name(3, beside=name))
        return _list_edit("after", tasks, adds=verb == "ADD AFTER")
    return None


def _sequence_action(cursor: Cursor, name: ObjectName) -> Action | None:
    """SET may be left out."""
    is_bare = cursor.at("INCREMENT")
    return SetFields(read_option(cursor, syntax_of(SequenceSpec), name)) if is_bare else None


def _stage_action(cursor: Cursor, name: ObjectName) -> Action | None:
    """The provider replaces a stage for this, but Snowflake need not."""
    is_switch = cursor.at("SET DIRECTORY") and cursor.accept("SET")
    return SetFields(read_option(cursor, syntax_of(StageSpec), name)) if is_switch else None


def _tag_action(cursor: Cursor, name: ObjectName) -> Action | None:
    if verb := cursor.choose(("ADD ALLOWED_VALUES", "DROP ALLOWED_VALUES")):
        values = cursor.separated(cursor.string)
        return _list_edit("allowed_values", values, adds=verb.startswith("ADD"))
    return None


def _read_statement(cursor: Cursor) -> str:
    """Semicolons may stand inside a block, and nowhere else."""
    is_one = len(list(split_statements(cursor.text[cursor.token.start :]))) == 1
    return read_kept_sql(cursor, cursor.rest if is_one else cursor.query)


def read_kept_sql(cursor: Cursor, read: Callable[[], str]) -> str:
    """SQL that an object keeps and shows, and that may therefore hold no credentials."""
    start, text = cursor.token.start, read()
    for fault in credential_faults(text):
        raise compilation_error(str(fault), offset=start)
    return text


def _list_edit(field: str, items: tuple[Any, ...], adds: bool) -> Edit:
    def apply(spec: Spec) -> Spec:
        others = tuple(item for item in getattr(spec, field) if item not in items)
        changes: dict[str, Any] = {field: others + items if adds else others}
        return replace(spec, **changes)

    return Edit(field, apply)


_PARTS: dict[str, Callable[[Cursor, ObjectName], dict[str, Any]]] = {
    "SEMANTIC VIEW": read_semantic_model,
    "STREAM": _stream_part,
    "STREAMLIT": _streamlit_part,
    "TASK": _task_part,
}
_ACTIONS = {
    "SEQUENCE": _sequence_action,
    "STAGE": _stage_action,
    "TAG": _tag_action,
    "TASK": _task_action,
}
