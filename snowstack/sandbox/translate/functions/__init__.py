"""Snowflake's built-in functions, one topic a file. Importing a file registers its functions."""

from snowstack.sandbox.translate.functions import (  # noqa: F401
    aggregates,
    arrays,
    conditional,
    conversion,
    dates,
    encoding,
    numeric,
    objects,
    patterns,
    strings,
    urls,
    variance,
    windows,
)
from snowstack.sandbox.translate.registry import apply

__all__ = ["apply"]
