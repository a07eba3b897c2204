from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Self

from snowstack.model.frozen import frozen
from snowstack.model.marks import REBUILDS, Doc
from snowstack.model.names import Identifier
from snowstack.model.spec import Spec
from snowstack.model.types import DataType


@frozen
class Parameter:
    """An argument of a function, or a column of the table that it returns."""

    name: Annotated[Identifier, Doc("How the body names it.")]
    type: Annotated[DataType, Doc("Any Snowflake type.")]


@frozen
class FunctionSpec(Spec):
    """A function written in SQL."""

    keyword = "FUNCTION"
    collection = "functions"
    namespace = "function"

    parameters: Annotated[tuple[Parameter, ...], Doc("Its arguments, in order."), REBUILDS] = ()
    returns: Annotated[DataType | None, Doc("The type of a scalar function."), REBUILDS] = None
    returns_table: Annotated[
        tuple[Parameter, ...], Doc("The columns of a table function."), REBUILDS
    ] = ()
    body: Annotated[str, Doc("An expression or a query."), REBUILDS]
    is_secure: Annotated[bool, Doc("Hides the body from roles that only call it.")] = False

    @property
    def signature(self) -> tuple[str, ...]:
        return tuple(parameter.type.base for parameter in self.parameters)

    def with_sql(self, rewrite: Callable[[str], str]) -> Self:
        return replace(self, body=rewrite(self.body))
