"""The arguments of functions that read the catalog, checked."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from snowstack.ddl.errors import compilation_error, invalid_value
from snowstack.model.names import ObjectName
from snowstack.sandbox.catalog import SECOND
from snowstack.sandbox.session import Session

DEFAULT_LIMIT, MAX_LIMIT = 100, 10_000


def full_name(session: Session, text: str, parts: int = 3) -> ObjectName:
    """The object that a function's argument names."""
    name = ObjectName.parse(text).within(session.scope, parts)
    if len(name) != parts:
        raise compilation_error(
            f"'{text}' does not name one object here; give its full name.", 2003
        )
    return name


class Arguments:
    def __init__(
        self, session: Session, known: str, args: Sequence[Any], named: Mapping[str, Any]
    ) -> None:
        """`known` has the names of the arguments in order, with spaces between."""
        names = known.split()
        self._zone = ZoneInfo(session.parameters["TIMEZONE"])
        self._values = dict(zip(names, args, strict=False))
        self._values |= {name.upper(): value for name, value in named.items()}
        if len(args) > len(names) or not self._values.keys() <= set(names):
            raise compilation_error(f"invalid argument: the function takes {', '.join(names)}", 939)

    def text(self, name: str) -> str | None:
        text: str | None = self._typed(name, str)
        return text

    def flag(self, name: str, default: bool = False) -> bool:
        flag: bool | None = self._typed(name, bool)
        return default if flag is None else flag

    def name(self, name: str) -> ObjectName:
        text = self.text(name)
        return ObjectName.parse(text) if text else ObjectName()

    def limit(self) -> int:
        limit: int | None = self._typed("RESULT_LIMIT", int)
        if limit is not None and not 1 <= limit <= MAX_LIMIT:
            raise invalid_value("RESULT_LIMIT", limit)
        return limit or DEFAULT_LIMIT

    def time(self, name: str) -> int | None:
        """As a reading of the clock."""
        value = self._values.get(name)
        if value is None:
            return None
        try:
            when = datetime.fromisoformat(str(value))
        except ValueError:
            raise invalid_value(name, value) from None
        return round(when.replace(tzinfo=when.tzinfo or self._zone).timestamp() * SECOND)

    def _typed(self, name: str, wanted: type) -> Any:
        value = self._values.get(name)
        if value is not None and not isinstance(value, wanted):
            raise invalid_value(name, value)
        return value
