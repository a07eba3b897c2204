"""The parameters of sessions and of objects that the sandbox knows."""

from collections.abc import Mapping

from snowstack.ddl.errors import compilation_error, invalid_value
from snowstack.model.errors import UnsupportedError
from snowstack.model.kinds.role import RoleSpec
from snowstack.model.names import ObjectName
from snowstack.model.settings import Settings, is_zone
from snowstack.model.spec import Key
from snowstack.sandbox.access import ACCOUNTADMIN
from snowstack.sandbox.catalog import Catalog
from snowstack.sandbox.entry import AnyEntry
from snowstack.sandbox.properties import FOR_DRIVERS, is_property

# These may take any value: the sandbox honours them, or they change no answer.
FREE = {
    "AUTOCOMMIT": "true",
    "TIMEZONE": Settings.account_timezone,
    "LOCK_TIMEOUT": "43200",
    "MULTI_STATEMENT_COUNT": "1",
    "QUERY_TAG": "",
    "STATEMENT_TIMEOUT_IN_SECONDS": "172800",
    "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS": "0",
    "ABORT_DETACHED_QUERY": "false",
    "USE_CACHED_RESULT": "true",
}
# The sandbox always behaves as these say, so they may be set to nothing else.
FIXED = {
    "DATE_INPUT_FORMAT": "AUTO",
    "DATE_OUTPUT_FORMAT": "YYYY-MM-DD",
    "DEFAULT_NULL_ORDERING": "LAST",
    "ERROR_ON_NONDETERMINISTIC_MERGE": "true",
    "QUOTED_IDENTIFIERS_IGNORE_CASE": "false",
    "TIME_INPUT_FORMAT": "AUTO",
    "TIMESTAMP_INPUT_FORMAT": "AUTO",
    "TIMESTAMP_TYPE_MAPPING": "TIMESTAMP_NTZ",
    "TRANSACTION_ABORT_ON_ERROR": "false",
    "WEEK_OF_YEAR_POLICY": "0",
    "WEEK_START": "0",
}
DEFAULTS = FREE | FIXED

# What Snowflake allows for the parameters that objects only keep.
_LIMITS = {
    "MAX_CONCURRENCY_LEVEL": range(1, 2**31),
    "MAX_DATA_EXTENSION_TIME_IN_DAYS": range(91),
    "QUERY_ACCELERATION_MAX_SCALE_FACTOR": range(101),
    "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS": range(2**31),
    "USER_TASK_TIMEOUT_MS": range(604_800_001),
}
_CHOICES = {
    "ALLOW_OVERLAPPING_EXECUTION": "TRUE FALSE",
    "GENERATION": "1 2",
    "LOG_LEVEL": "TRACE DEBUG INFO WARN ERROR FATAL OFF",
    "OVERLAP_POLICY": "NO_OVERLAP ALLOW_CHILD_OVERLAP ALLOW_ALL_OVERLAP",
    "TRACE_LEVEL": "ALWAYS ON_EVENT PROPAGATE OFF",
    "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE": """XSMALL X-SMALL SMALL MEDIUM LARGE XLARGE X-LARGE
        XXLARGE X2LARGE 2X-LARGE""",
    "USE_PRIVATELINK_ENDPOINT": "TRUE FALSE",
    "WAIT_FOR_COMPLETION": "TRUE FALSE",
}
_BOOLEANS = ("true", "false")
# The account has no entry, so its parameters are kept with this role, which cannot be dropped.
_ACCOUNT = Key(RoleSpec.namespace, ObjectName.of(ACCOUNTADMIN))


def account_parameters(catalog: Catalog) -> dict[str, str]:
    """What each session, refresh and task starts from."""
    account = catalog.get(_ACCOUNT)
    return DEFAULTS | recorded_parameters(account) if account else DEFAULTS


def set_account_timezone(catalog: Catalog, zone: str) -> None:
    if (account := catalog.get(_ACCOUNT)) and zone != account_parameters(catalog)["TIMEZONE"]:
        catalog.put(with_parameters(account, {"TIMEZONE": checked("TIMEZONE", zone)}))


def checked(name: str, value: str) -> str:
    """The value as SHOW PARAMETERS spells it, if the sandbox can keep to it."""
    if name.startswith(FOR_DRIVERS):
        return value
    if name not in FREE and (name not in FIXED or value.upper() != FIXED[name].upper()):
        raise UnsupportedError(f"the session parameter {name} = {value!r}")
    default = DEFAULTS.get(name, "")
    if default in _BOOLEANS:
        value = value.lower()
    if (
        (default in _BOOLEANS and value not in _BOOLEANS)
        or (default.isdigit() and not value.isdecimal())
        or (name == "TIMEZONE" and not is_zone(value))
    ):
        raise invalid_value(name, value)
    return value


def require_known(name: str) -> None:
    if not is_property(name, "SESSION"):
        raise compilation_error(f"invalid parameter '{name}'", 1006, "22023")


def recorded_parameters(entry: AnyEntry) -> dict[str, str]:
    """What DDL set that no spec holds, the latest last."""
    return dict(entry.state.get("parameters", {}))


def session_parameters(entry: AnyEntry) -> list[tuple[str, str]]:
    """Those that it sets for the statements that it runs."""
    return [item for item in recorded_parameters(entry).items() if item[0] in DEFAULTS]


def with_parameters(entry: AnyEntry, given: Mapping[str, str | None]) -> AnyEntry:
    """None unsets one."""
    kept = {name: value for name, value in recorded_parameters(entry).items() if name not in given}
    for name, value in given.items():
        if value is not None:
            if not _is_allowed(name, value):
                raise invalid_value(name, value)
            kept[name] = checked(name, value) if name in DEFAULTS else value
    return entry.with_state(parameters=kept)


def _is_allowed(name: str, value: str) -> bool:
    if name in _LIMITS:
        return value.isdecimal() and int(value) in _LIMITS[name]
    return name not in _CHOICES or value.upper() in _CHOICES[name].split()
