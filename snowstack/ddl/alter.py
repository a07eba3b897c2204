"""Applies an ALTER to a spec. Rows, state and other objects are the caller's."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from snowstack.ddl.actions import (
    Action,
    AddColumn,
    AddKey,
    AlterColumn,
    DropColumn,
    DropKey,
    Edit,
    Rename,
    RenameColumn,
    RenameKey,
    SetFields,
    Swap,
    Verb,
)
from snowstack.ddl.errors import (
    already_exists,
    compilation_error,
    duplicate_column,
    invalid_identifier,
    invalid_property,
)
from snowstack.ddl.syntax import KEY_FIELDS
from snowstack.model.edits import apply_edits
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds.table import Column, ForeignKey, TableSpec, UniqueKey
from snowstack.model.names import Identifier, spell
from snowstack.model.spec import Spec
from snowstack.sql.tokens import Token, tokenize

_Spec = TypeVar("_Spec", bound=Spec)


def altered(spec: _Spec, action: Action) -> _Spec:
    """Raises SqlError where Snowflake would refuse."""
    match action:
        case Swap() | Verb():
            return spec
        case Rename(to):
            return replace(spec, name=to)
        case Edit(apply=apply):
            return cast(_Spec, apply(spec))
        case SetFields(values):
            for name in values:
                if not hasattr(spec, name):
                    raise invalid_property(name, spec.keyword)
            return replace(spec, **values)
    if not isinstance(spec, TableSpec):
        is_comment = isinstance(action, AlterColumn) and "comment" in action.values
        what = "comments on the columns" if is_comment else "changes to the columns or keys"
        raise UnsupportedError(f"{what} of {spec.kind()}s")
    return replace(spec, **_table_changes(spec, action))


def keys_of(table: TableSpec) -> Iterator[AddKey]:
    """Every key, as the action that adds it."""
    if table.primary_key:
        yield AddKey("PRIMARY KEY", table.primary_key)
    yield from (AddKey("UNIQUE", key) for key in table.unique_keys)
    yield from (AddKey("FOREIGN KEY", key) for key in table.foreign_keys)


def _table_changes(table: TableSpec, action: Action) -> dict[str, Any]:
    names = [column.name for column in table.columns]
    match action:
        case AddColumn(column, if_not_exists):
            if column.name in names and if_not_exists:
                return {}
            _require_free(column.name, names)
            return {"columns": (*table.columns, column)}
        case DropColumn(name, if_exists):
            return {} if if_exists and name not in names else _without_column(table, name)
        case RenameColumn(name, to):
            _require_free(to, names)
            return _with_column_renamed(table, name, to)
        case AlterColumn(name, values):
            return _with_column(table, name, _changed(_column(table, name), values))
        case AddKey():
            _require_addable(table, action)
            return _key_fields([*keys_of(table), action])
        case DropKey():
            dropped = _key(table, action)
            return _key_fields(entry for entry in keys_of(table) if entry != dropped)
    assert isinstance(action, RenameKey)
    renamed = _key(table, DropKey(action.name)).key
    return _with_keys(table, lambda key: replace(key, name=action.to) if key == renamed else key)


def _require_free(name: Identifier, names: list[Identifier]) -> None:
    if name in names:
        raise compilation_error(f"column '{name}' already exists", 1430, "42601")


def _column(table: TableSpec, name: Identifier) -> Column:
    for column in table.columns:
        if column.name == name:
            return column
    raise invalid_identifier(name)


def _with_column(table: TableSpec, name: Identifier, new: Column) -> dict[str, Any]:
    return {"columns": tuple(new if old.name == name else old for old in table.columns)}


def _changed(column: Column, values: Mapping[str, Any]) -> Column:
    new = replace(column, **values)
    if not new.type.alters(column.type):
        cause = f"cannot change column {column.name} from type {column.type} to {new.type}"
        raise compilation_error(cause, 2108, "22000")
    if "default" in values and column.autoincrement:
        return replace(new, autoincrement=False, autoincrement_start=1, autoincrement_step=1)
    return new


def _without_column(table: TableSpec, name: Identifier) -> dict[str, Any]:
    dropped = _column(table, name)
    if len(table.columns) == 1:
        raise compilation_error(f"cannot drop '{name}', the only column of {table.name}")
    if any(_mentions(expression, name) for expression in table.cluster_by):
        raise compilation_error(f"Cannot drop column '{name}' which belongs to a clustering key.")
    return {
        "columns": tuple(column for column in table.columns if column is not dropped),
        **_key_fields(entry for entry in keys_of(table) if name not in entry.key.columns),
    }


def _with_column_renamed(table: TableSpec, name: Identifier, to: Identifier) -> dict[str, Any]:
    def follow_in_key(key: UniqueKey) -> UniqueKey:
        if isinstance(key, ForeignKey):
            key = key.following(table.name, {name: to})
        return replace(key, columns=tuple(to if old == name else old for old in key.columns))

    def follow_in_sql(expression: str) -> str:
        edits = ((token.start, token.end, spell(to)) for token in _mentions(expression, name))
        return apply_edits(expression, edits)

    return {
        **_with_column(table, name, replace(_column(table, name), name=to)),
        **_with_keys(table, follow_in_key),
        "cluster_by": tuple(map(follow_in_sql, table.cluster_by)),
    }


def _mentions(expression: str, column: Identifier) -> list[Token]:
    return [
        token
        for token in tokenize(expression)
        if token.is_identifier
        and token.value == column
        and not expression[token.end :].lstrip().startswith("(")
    ]


def _require_addable(table: TableSpec, new: AddKey) -> None:
    for index, name in enumerate(new.key.columns):
        _column(table, name)
        if name in new.key.columns[:index]:
            raise duplicate_column(name)
    if new.type == "PRIMARY KEY" and table.primary_key:
        cause = f"primary key already exists for table '{table.name.last}'"
        raise compilation_error(cause, 2002, "42710")
    if new.key.name and any(old.key.name == new.key.name for old in keys_of(table)):
        raise already_exists(new.key.name)


def _key(table: TableSpec, wanted: DropKey) -> AddKey:
    for entry in keys_of(table):
        alike = entry.type == wanted.type and wanted.columns in ((), entry.key.columns)
        if entry.key.name == wanted.name if wanted.name else alike:
            return entry
    raise compilation_error(f"constraint '{wanted.name or wanted.type}' does not exist", 2003)


def _with_keys(table: TableSpec, change: Callable[[UniqueKey], UniqueKey]) -> dict[str, Any]:
    return _key_fields(AddKey(entry.type, change(entry.key)) for entry in keys_of(table))


def _key_fields(entries: Iterable[AddKey]) -> dict[str, Any]:
    listed = list(entries)
    fields = {
        field: tuple(entry.key for entry in listed if entry.type == key_type)
        for key_type, field in KEY_FIELDS.items()
    }
    return {**fields, "primary_key": next(iter(fields["primary_key"]), None)}
