"""Text that a cast would accept and yet round or cut, as regular expressions for Snowflake."""

from collections.abc import Iterator

from snowstack.model.types import DataType


def cut_by(to: DataType) -> Iterator[str]:
    """For exact numbers, dates and times."""
    if to.base == "NUMBER":
        yield from (_digit_after(to.scale or 0), "[0-9.][eE]")
    elif to.base == "DATE" or to.base.startswith("TIME"):
        yield "^ *-?[0-9]+ *$"  # It would count as seconds since 1970.
        yield "[0-9][ T][0-9:.]*[1-9]" if to.base == "DATE" else _digit_after(to.size or 0)
        if to.base == "TIME":
            yield "^ *[0-9]+[-/]"
        if to.base not in ("TIMESTAMP_TZ", "TIMESTAMP_LTZ"):
            yield ":[0-9.]+ ?[+-][0-9:]*[1-9]"


def _digit_after(decimals: int) -> str:
    return f"[.][0-9]{{{decimals},}}[1-9]"
