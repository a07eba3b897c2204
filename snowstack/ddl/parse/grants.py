"""GRANT and REVOKE."""

from typing import Literal

from snowstack.ddl.commands import Bulk, GrantPrivileges, GrantRole, Target
from snowstack.ddl.parse.cursor import Cursor
from snowstack.ddl.parse.objects import object_types, read_target, singulars

_ROLES = ("ROLE", "DATABASE ROLE", "APPLICATION ROLE")
_GRANTEES = (*_ROLES, "USER", "SHARE", "APPLICATION")


def read_grant(cursor: Cursor, revoke: bool) -> GrantPrivileges | GrantRole:
    if keyword := cursor.choose(_ROLES):
        roles = cursor.separated(lambda: read_target(cursor, keyword))
        return GrantRole(revoke=revoke, roles=roles, grantee=_read_grantee(cursor, revoke))
    grant_option = revoke and cursor.accept("GRANT OPTION FOR")
    privileges = cursor.separated(lambda: _read_privilege(cursor))
    cursor.expect("ON")
    on = _read_objects(cursor)
    grantee = _read_grantee(cursor, revoke)
    current_grants: Literal["COPY", "REVOKE"] | None = None
    if cursor.accept("COPY CURRENT GRANTS"):
        current_grants = "COPY"
    elif cursor.accept("REVOKE CURRENT GRANTS"):
        current_grants = "REVOKE"
    return GrantPrivileges(
        revoke=revoke,
        privileges=privileges,
        on=on,
        grantee=grantee,
        grant_option=grant_option or (not revoke and cursor.accept("WITH GRANT OPTION")),
        current_grants=current_grants,
        cascade=revoke and cursor.choose(("CASCADE", "RESTRICT")) == "CASCADE",
    )


def _read_privilege(cursor: Cursor) -> str:
    words = []
    while (cursor.token.kind == "word" or cursor.at(".")) and not cursor.at("ON"):
        words.append(cursor.take().keyword)
    if not words:
        raise cursor.unexpected("a privilege")
    return "ALL" if words == ["ALL", "PRIVILEGES"] else " ".join(words).replace(" . ", ".")


def _read_objects(cursor: Cursor) -> Target | Bulk:
    if which := cursor.choose(("ALL", "FUTURE")):
        objects = cursor.choose(singulars())
        if not objects:
            raise cursor.unexpected("a type of object, such as TABLES")
        cursor.expect("IN")
        places = ("DATABASE",) if objects == "SCHEMAS" else ("DATABASE", "SCHEMA")
        within = read_target(cursor, cursor.expect(*places))
        return Bulk("ALL" if which == "ALL" else "FUTURE", singulars()[objects], within)
    keyword = "" if cursor.word(1) == "." else cursor.choose(object_types())
    return read_target(cursor, keyword or "TABLE")


def _read_grantee(cursor: Cursor, revoke: bool) -> Target:
    cursor.expect("FROM" if revoke else "TO")
    return read_target(cursor, cursor.choose(_GRANTEES) or "ROLE")
