"""Snowflake's types of object, so that one without a kind here is refused by its name."""

from functools import cache

from snowstack.ddl.commands import Target
from snowstack.ddl.parse.cursor import Cursor
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds import all_kinds
from snowstack.model.names import ObjectName
from snowstack.model.spec import Spec
from snowstack.model.types import DataType

_TYPES_BY_PARTS = {
    0: "ACCOUNT, SESSION",
    1: """API INTEGRATION, APPLICATION, APPLICATION PACKAGE, CATALOG INTEGRATION, COMPUTE POOL,
        CONNECTION, EXTERNAL ACCESS INTEGRATION, EXTERNAL VOLUME, FAILOVER GROUP, INTEGRATION,
        LISTING, MANAGED ACCOUNT, NETWORK POLICY, NOTIFICATION INTEGRATION, REPLICATION GROUP,
        RESOURCE MONITOR, ROLE, SECURITY INTEGRATION, SHARE, STORAGE INTEGRATION, USER""",
    2: "APPLICATION ROLE, DATABASE ROLE",
    3: """AGENT, AGGREGATION POLICY, ALERT, AUTHENTICATION POLICY, CONTACT, CORTEX SEARCH SERVICE,
        DATA METRIC FUNCTION, DATASET, DBT PROJECT, DYNAMIC ICEBERG TABLE, EVENT TABLE,
        EXTERNAL FUNCTION, EXTERNAL TABLE, FILE FORMAT, FUNCTION, GIT REPOSITORY, HYBRID TABLE,
        ICEBERG TABLE, IMAGE REPOSITORY, INDEX, INTERACTIVE TABLE, JOIN POLICY, MASKING POLICY,
        MATERIALIZED VIEW, MCP SERVER, MODEL, NETWORK RULE, NOTEBOOK, PASSWORD POLICY, PIPE,
        PROCEDURE, PROJECTION POLICY, RESULT, ROW ACCESS POLICY, SECRET, SEMANTIC VIEW, SEQUENCE,
        SERVICE, SESSION POLICY, SNAPSHOT, STAGE, STREAM, STREAMLIT, TAG, TASK""",
}


@cache
def object_types() -> dict[str, int]:
    """The number of parts in a full name, by the type's keyword."""
    listed = {
        keyword.strip(): parts
        for parts, keywords in _TYPES_BY_PARTS.items()
        for keyword in keywords.split(",")
    }
    return listed | {keyword: kind.parts for keyword, kind in all_kinds().items()}


@cache
def singulars() -> dict[str, str]:
    """Each type by its plural."""
    return {plural(keyword): keyword for keyword in object_types()}


def plural(keyword: str) -> str:
    return keyword[:-1] + "IES" if keyword.endswith("Y") else keyword + "S"


def read_kind(cursor: Cursor, verb: str) -> type[Spec]:
    start = cursor.token.start
    keyword = cursor.choose(object_types())
    if not keyword and cursor.at("SNOWFLAKE ."):
        keyword = str(cursor.written_name())  # An instance of a built-in class.
    if not keyword:
        raise cursor.unexpected("a type of object, such as TABLE")
    if keyword == "INTEGRATION" and verb != "CREATE":  # The only kind of integration here.
        keyword = "STORAGE INTEGRATION"
    if keyword not in all_kinds():
        raise UnsupportedError(f"{verb} {keyword}", start)
    return all_kinds()[keyword]


def read_signature(cursor: Cursor, keyword: str) -> tuple[DataType, ...] | None:
    overloaded = keyword.endswith(("FUNCTION", "PROCEDURE"))
    return cursor.bracketed(cursor.data_type) if overloaded else None


def read_target(cursor: Cursor, keyword: str) -> Target:
    """The object that follows its type's keyword."""
    parts = object_types()[keyword]
    name = cursor.name(parts) if parts else ObjectName()
    return Target(keyword, name, read_signature(cursor, keyword))
