"""The base of every spec: a frozen description of one Snowflake object."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import field
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from snowstack.model.findings import NOWHERE, FieldPath, Origin
from snowstack.model.frozen import frozen
from snowstack.model.marks import DIRECTIVE, EXPRESSION, REBUILDS, Between, Doc, Refers
from snowstack.model.names import Identifier, ObjectName
from snowstack.model.records import record_of
from snowstack.model.tags import NO_TAGS, Tagged
from snowstack.model.types import DataType

# Tables, views and dynamic tables share their names, as in Snowflake.
RELATION = "relation"
CONTAINERS = ("database", "schema")  # The namespaces that hold other objects, outermost first.

Provisioner = Literal["databases", "warehouses", "data_objects"]

RetentionDays = Annotated[
    int | None, Doc("Days of Time Travel. Inherited where it is not set."), Between(0, 90)
]
RenamedFrom = Annotated[
    Identifier | None, Doc("The name it had before, so that it keeps its data."), DIRECTIVE
]


class Key(NamedTuple):
    """What makes an object unique in an account."""

    namespace: str
    name: ObjectName

    @staticmethod
    def of_container(name: tuple[str, ...]) -> "Key":
        """A database's key for a name of one part, and a schema's for one of two."""
        return Key("database" if len(name) == 1 else "schema", ObjectName(name))

    @property
    def outermost(self) -> "Key":
        """Its database, or itself if it is in none: the object that the project code prefixes."""
        return self if len(self.name) == 1 else Key.of_container(self.name[:1])


@frozen
class Spec:
    """One object. Each kind is a subclass that sets these class variables and adds its fields."""

    keyword: ClassVar[str]  # As in CREATE <keyword>.
    collection: ClassVar[str] = ""  # Its key in config.json; empty if only SQL can make one.
    namespace: ClassVar[str]
    parts: ClassVar[int] = 3  # In its full name.
    provisioner: ClassVar[Provisioner] = "data_objects"  # The role that creates and owns it.
    prefixed: ClassVar[bool] = False  # Its name takes the project code.
    feeds_dynamic_tables: ClassVar[bool] = True  # A dynamic table may read it.
    account_privileges: ClassVar[tuple[str, ...]] = ()  # What a deploy needs to manage one.
    # For a kind that holds data: the provider's resource, if it is not named after the keyword,
    # and the advice to give when a deploy would drop one, if the usual advice does not apply.
    resource: ClassVar[str] = ""
    how_to_keep: ClassVar[str] = ""
    # Where DDL does not follow from the names of the fields:
    sql_defaults: ClassVar[Mapping[str, Any]] = {}  # Snowflake's default, where config's differs.
    sql_aliases: ClassVar[Mapping[str, str]] = {}  # Another name of a property, and its field.
    sql_phrases: ClassVar[Mapping[str, str]] = {}  # The words before a value, in place of `NAME =`.
    sql_alterable: ClassVar[tuple[str, ...]] = ()  # ALTER sets these, though a deploy rebuilds.
    sql_irregular: ClassVar[tuple[str, ...]] = ()  # Fields with code of their own in `ddl`.

    name: ObjectName
    origin: Origin = field(default=NOWHERE, compare=False, repr=False)

    comment: Annotated[str, Doc("Shown in Snowflake beside the object.")] = ""
    tagged: Tagged = NO_TAGS
    existing: Annotated[
        bool, Doc("Managed elsewhere: checked against and sandboxed, never deployed."), DIRECTIVE
    ] = False
    adopt: Annotated[
        bool,
        Doc("Already in the account: a deploy takes it over and does not create it."),
        DIRECTIVE,
    ] = False
    silence: Annotated[
        tuple[str, ...], Doc("Rules whose warnings are not shown for this object."), DIRECTIVE
    ] = ()

    @classmethod
    def kind(cls) -> str:
        """Such as `dynamic table`."""
        return cls.keyword.lower()

    @classmethod
    def granted_as(cls) -> str:
        """Its type in GRANT, and in the privilege to create it."""
        return cls.keyword

    @classmethod
    def from_fields(
        cls, name: ObjectName, fields: Mapping[str, Any], origin: Origin = NOWHERE
    ) -> Self:
        """Build a spec from JSON values that fit its schema. Raises FieldErrors."""
        spec: Self = record_of(cls).decode(fields, name.parent, name=name, origin=origin)
        return spec

    def to_fields(self) -> dict[str, Any]:
        """The JSON values that `from_fields` takes, without those at their default."""
        fields: dict[str, Any] = record_of(type(self)).encode(self, self.name.parent)
        return fields

    @property
    def key(self) -> Key:
        return Key(self.namespace, self.name)

    @property
    def holds_data(self) -> bool:
        """Dropping it loses what no deploy can bring back. A kind may just set this to True."""
        return False

    @classmethod
    def may_hold_data(cls) -> bool:
        return cls.holds_data is not Spec.holds_data

    @property
    def is_deployed(self) -> bool:
        """Whether Terraform creates it."""
        return not self.existing

    @property
    def container(self) -> Key | None:
        """The database or schema that holds it."""
        return Key.of_container(self.name[:-1]) if len(self.name) > 1 else None

    @property
    def former_name(self) -> ObjectName | None:
        """Its full name before `renamed_from`, for the kinds that have that field."""
        former = getattr(self, "renamed_from", None)
        return self.name.parent.child(former) if former else None

    @property
    def signature(self) -> tuple[str, ...] | None:
        """The argument types that tell it from others of its name, where Snowflake overloads."""
        return None

    def has_signature(self, written: Iterable[DataType] | None) -> bool:
        """A statement that writes none means whichever has the name."""
        return written is None or self.signature == tuple(each.base for each in written)

    def references(self) -> Iterator[tuple[FieldPath, ObjectName, Refers]]:
        """The other objects that its fields name. Those in its query come from analysis."""
        return record_of(type(self)).references(self)

    def with_sql(self, rewrite: Callable[[str], str]) -> Self:
        """The spec with each piece of SQL in it rewritten. Kinds that hold any override this."""
        return self


@frozen
class QuerySpec(Spec):
    """An object that a SELECT defines."""

    namespace = RELATION

    query: Annotated[
        str, Doc("The SELECT. Unqualified names mean the object's own schema."), REBUILDS
    ] = ""
    template: Annotated[
        str, Doc("A file that holds the SELECT, in place of `query`."), DIRECTIVE
    ] = ""
    variables: Annotated[
        Mapping[str, str],
        Doc("Values for `${name}` in the query, beside `${database}` and `${schema}`."),
        EXPRESSION,
        DIRECTIVE,
    ] = field(default_factory=dict)
    depends_on: Annotated[
        tuple[ObjectName, ...],
        Doc("What the query reads. Needed only where `check` says that it cannot tell."),
        Refers(RELATION),
        DIRECTIVE,
    ] = ()
