import json
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from snowstack.ddl.actions import Action
from snowstack.ddl.commands import Create
from snowstack.ddl.errors import compilation_error
from snowstack.model.errors import UnsupportedError
from snowstack.model.file_formats import Format
from snowstack.model.kinds.stage import StageSpec
from snowstack.model.kinds.storage_integration import StorageIntegrationSpec
from snowstack.model.spec import Spec
from snowstack.sandbox.kind import Kind
from snowstack.sandbox.kinds.file_format import PROPERTIES, format_properties, property_row
from snowstack.sandbox.relations import yes_no
from snowstack.sandbox.result import Result, listing
from snowstack.sandbox.session import Session
from snowstack.sandbox.staging.folders import Stage
from snowstack.sandbox.staging.formats import declared_options

_CLOUDS = {"s3": "AWS", "gc": "GCP", "az": "AZURE"}


class Stages(Kind[StageSpec]):
    spec = StageSpec
    show_columns = (
        "created_on:time name database_name schema_name url has_credentials has_encryption_key"
        " owner comment region type cloud notification_channel storage_integration endpoint"
        " owner_role_type directory_enabled"
    )
    recorded = frozenset({"ENCRYPTION", "SANDBOX_PATH"})
    can_be_temporary = True

    def build(self, session: Session, entry: Stage, command: Create) -> Stage:
        if any("MASTER_KEY" in (clause.value or "").upper() for clause in command.unmodelled):
            raise UnsupportedError("a stage with a MASTER_KEY")
        # The sandbox's own clause, for commands that bring a folder for a URL.
        for clause in (each for each in command.unmodelled if each.name == "SANDBOX_PATH"):
            if not session.reaches_files:
                raise UnsupportedError("SANDBOX_PATH on a stage", clause.offset)
            entry = entry.with_fields(sandbox_path=clause.value)
        return entry.with_state(folder=uuid4().hex)

    def alter(self, session: Session, entry: Stage, action: Action) -> Spec:
        spec = super().alter(session, entry, action)
        if spec.holds_data != entry.spec.holds_data:
            raise compilation_error("An internal stage cannot become external, nor the reverse.")
        return spec

    def require_grantable(self, entry: Stage, privileges: Sequence[str]) -> None:
        if "USAGE" in privileges and not entry.spec.url:
            raise compilation_error("USAGE is for external stages. Grant READ, or READ and WRITE.")

    def change(self, session: Session, old: Stage, new: Stage) -> Stage:
        return new.with_state(folder=uuid4().hex) if new.spec.url else new

    def verify(self, session: Session, old: Stage | None, new: Stage) -> None:
        spec = new.spec
        declared_options(session, spec.file_format)
        if spec.storage_integration:
            integration = session.find(StorageIntegrationSpec, spec.storage_integration)
            session.rights.require(integration, "USAGE")
            if not integration.spec.allows(spec.url):
                cause = f"Location '{spec.url}' is not allowed by integration {integration.name}."
                raise compilation_error(cause, 3127, "42501")

    def is_redirected(self, held: StageSpec, wanted: StageSpec) -> bool:
        return held.sandbox_path != wanted.sandbox_path

    def shown(self, session: Session, entry: Stage) -> dict[str, Any]:
        spec = entry.spec
        return {
            "url": spec.url,
            "has_credentials": "N",
            "has_encryption_key": "N",
            "type": ("EXTERNAL" if spec.url else "INTERNAL") + " TEMPORARY" * bool(entry.session),
            "cloud": _CLOUDS.get(spec.url[:2].lower()),
            "storage_integration": spec.storage_integration and spec.storage_integration.last,
            "directory_enabled": yes_no(spec.has_directory),
        }

    def describe(self, session: Session, entry: Stage) -> Result:
        spec = entry.spec
        chosen = spec.file_format or Format()
        named = [property_row("format_name", str(chosen.format_name), "")]
        groups = {
            "STAGE_FILE_FORMAT": named if chosen.format_name else format_properties(chosen),
            "STAGE_LOCATION": [
                property_row("url", spec.url and json.dumps([spec.url], ensure_ascii=False), "")
            ],
            "DIRECTORY": [property_row("enable", spec.has_directory, False)],
        }
        rows = ({"parent_property": name, **row} for name, group in groups.items() for row in group)
        return listing(f"parent_property {PROPERTIES}", rows)
