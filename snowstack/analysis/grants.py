"""Expands what roles may do into GRANTs, once for deploys, the sandbox and the DDL script."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

from snowstack.analysis.graph import Graph
from snowstack.analysis.intents import INSIDE, INTENTS, USAGE, privileges
from snowstack.analysis.naming import Naming
from snowstack.model.errors import BadValueError
from snowstack.model.kinds import all_kinds
from snowstack.model.kinds.dynamic_table import DynamicTableSpec
from snowstack.model.kinds.role import OWNERSHIP, Grant, RoleSpec
from snowstack.model.kinds.stream import StreamSpec
from snowstack.model.names import ObjectName
from snowstack.model.spec import CONTAINERS, RELATION, Key, Spec


class _Right(NamedTuple):
    """One privilege of one role."""

    on: ObjectName
    type: str
    reach: Literal["ONE", "ALL", "FUTURE"]
    signature: str
    privilege: str


class UndeclaredError(BadValueError):
    def __init__(self, name: ObjectName) -> None:
        super().__init__(f"{name} is not declared", "name a declared object in full")
        self.name = name


def named_object(written: str, specs: Mapping[Key, Spec], naming: Naming) -> Spec:
    """The object that a role's entry means: a full name, after its type if that is needed."""
    kinds, text = list(all_kinds().values()), written.strip()
    typed = [kind for kind in kinds if text.upper().startswith(f"{kind.keyword} ")]
    name = ObjectName.parse(text[len(typed[0].keyword) :] if typed else text)
    keys = {Key(kind.namespace, naming.name(kind.namespace, name)) for kind in typed or kinds}
    found = [specs[key] for key in sorted(keys) if key in specs]
    found = [spec for spec in found if not isinstance(spec, RoleSpec)]
    if len(found) > 1:
        choices = " or ".join(f'"{spec.keyword} {name}"' for spec in found)
        raise BadValueError(f"more than one object is called {name}", f"write {choices}")
    if not found:
        raise UndeclaredError(name)
    return found[0]


def with_grants(specs: Mapping[Key, Spec], needs: Graph, naming: Naming) -> dict[Key, Spec]:
    """The roles, each with its `grants`. A rule reports the entries that name nothing."""
    roles = [spec for spec in specs.values() if isinstance(spec, RoleSpec)]
    if not roles:
        return {}
    expansion = _Expansion(specs, needs, naming, roles)
    rights = {role.key: set(expansion.rights_of(role)) for role in roles}
    hiding = {r for held in rights.values() for r in held if r.reach == "FUTURE" and len(r.on) == 2}
    return {
        role.key: replace(
            role, grants=(*_hierarchy(role), *_grouped(role, _least(rights[role.key], hiding)))
        )
        for role in roles
    }


def owners(specs: Iterable[Spec]) -> dict[Key, str]:
    """The role that owns each object which the deploy does not keep for itself."""
    grants = (grant for spec in specs if isinstance(spec, RoleSpec) for grant in spec.grants)
    return {object_key(grant): grant.grantee for grant in grants if OWNERSHIP in grant.privileges}


def object_key(grant: Grant) -> Key:
    """The object of a grant, or the container of its objects."""
    if grant.reach == "ONE":
        return Key(all_kinds()[grant.type].namespace, grant.on)
    return Key.of_container(grant.on)


class _Expansion:
    def __init__(
        self, specs: Mapping[Key, Spec], needs: Graph, naming: Naming, roles: list[RoleSpec]
    ) -> None:
        self._specs, self._needs, self._naming = specs, needs, naming
        claims = [(spec, role) for role in roles for spec in self._named(role, "owns")]
        # The claim on the innermost object wins.
        self._owners = {
            each.key: role.key
            for spec, role in sorted(claims, key=lambda claim: claim[0].parts)
            for each in self._with_contents(spec)
            if privileges("owns", each) and each.is_deployed
        }

    def rights_of(self, role: RoleSpec) -> Iterator[_Right]:
        for intent in INTENTS[:-1]:
            for spec in self._named(role, intent):
                yield from _on_object(intent, spec)
                if spec.namespace in CONTAINERS:
                    yield from self._inside(intent, spec)
                else:
                    yield from self._also_needed(intent, spec)
        for key in (key for key, owner in self._owners.items() if owner == role.key):
            yield from _on_object("owns", self._specs[key])
            # Views and refreshes run with their owner's rights.
            for source in self._sources(key):
                yield from _on_object("read", source)
            yield from self._also_needed("write", self._specs[key])

    def _named(self, role: RoleSpec, intent: str) -> Iterator[Spec]:
        for written in getattr(role, intent):
            with suppress(BadValueError):
                yield named_object(written, self._specs, self._naming)

    def _with_contents(self, spec: Spec) -> list[Spec]:
        if spec.namespace not in CONTAINERS:
            return [spec]
        inside = (s for s in self._specs.values() if s.parts > spec.parts)
        return [spec, *(s for s in inside if s.name[: spec.parts] == spec.name)]

    def _sources(self, key: Key) -> list[Spec]:
        return [self._specs[source] for source in self._needs.sources[key]]

    def _inside(self, intent: str, container: Spec) -> Iterator[_Right]:
        schemas = {"SCHEMA": USAGE} if container.parts == 1 else {}
        for keyword, held in (INSIDE[intent] | schemas).items():
            yield from (_Right(container.name, keyword, "FUTURE", "", p) for p in held)
            if keyword != "PIPE":  # Snowflake has no grant on all pipes.
                yield from (_Right(container.name, keyword, "ALL", "", p) for p in held)
        for spec in self._with_contents(container):
            if spec.granted_as() in INSIDE[intent]:
                yield from _on_object(intent, spec)
                yield from self._also_needed(intent, spec)

    def _also_needed(self, intent: str, spec: Spec) -> Iterator[_Right]:
        """What Snowflake checks on other objects when the role uses this one."""
        others: list[Spec] = []
        if isinstance(spec, DynamicTableSpec) and intent == "operate":
            above = (self._specs[key] for key in self._needs.upstream(spec.key))
            others = [other for other in above if isinstance(other, DynamicTableSpec)]
        elif isinstance(spec, StreamSpec):
            intent, others = "read", [s for s in self._sources(spec.key) if s.namespace == RELATION]
        elif intent != "operate" and privileges("write", spec):
            helpers = ("SEQUENCE", "FILE FORMAT")
            others = [other for other in self._sources(spec.key) if other.keyword in helpers]
        for other in others:
            yield from _on_object(intent, other)


def signature_of(spec: Spec) -> str:
    """What follows its name in a grant."""
    return "" if spec.signature is None else f"({', '.join(spec.signature)})"


def _on_object(intent: str, spec: Spec) -> Iterator[_Right]:
    """With USAGE on the database and the schema around it."""
    held, signature = privileges(intent, spec), signature_of(spec)
    yield from (_Right(spec.name, spec.granted_as(), "ONE", signature, p) for p in held)
    for depth in range(1, spec.parts if held else 0):
        keyword = CONTAINERS[depth - 1].upper()
        yield _Right(ObjectName(spec.name[:depth]), keyword, "ONE", "", *USAGE)


def _least(rights: set[_Right], hiding: set[_Right]) -> set[_Right]:
    """Without any right that another covers: revoking it would take from the other too.

    A schema's future grants on a kind, to any role, hide those of its database. So there the
    database's are repeated.
    """

    def is_covered(right: _Right) -> bool:
        outer = (ObjectName(right.on[:depth]) for depth in range(1, len(right.on)))
        covering = [_Right(name, right.type, "ALL", "", right.privilege) for name in outer]
        covering += [right._replace(privilege=OWNERSHIP)] * (right.privilege != OWNERSHIP)
        return right.reach != "FUTURE" and not rights.isdisjoint(covering)

    repeated = {
        right._replace(on=other.on)
        for right in rights
        if right.reach == "FUTURE" and len(right.on) == 1
        for other in hiding
        if (other.on.parent, other.type) == (right.on, right.type)
    }
    return {right for right in rights if not is_covered(right)} | repeated


def _hierarchy(role: RoleSpec) -> Iterator[Grant]:
    pairs = [(other, role.name) for other in role.inherits]
    pairs += [(role.name, other) for other in role.granted_to]
    for granted, grantee in pairs:
        yield Grant(privileges=(), type="ROLE", parts=tuple(granted), grantee=grantee.last)


def _grouped(role: RoleSpec, rights: set[_Right]) -> Iterator[Grant]:
    held = defaultdict[_Right, list[str]](list)
    for right in sorted(rights):
        held[right._replace(privilege="")].append(right.privilege)
    for (on, keyword, reach, signature, _), names in held.items():
        yield Grant(
            privileges=tuple(names),
            type=keyword,
            parts=tuple(on),
            reach=reach,
            signature=signature,
            grantee=role.name.last,
        )
