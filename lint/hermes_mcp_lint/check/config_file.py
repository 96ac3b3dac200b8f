"""`ConfigFile`: a loaded file, and the masked findings of the configs in it."""

from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from hermes_mcp_lint.check.discovery import select_documents
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.findings import Finding
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.embedded import find_documents
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.engine.merging import UnmaskedFinding
from hermes_mcp_lint.engine.runner import run_rules
from hermes_mcp_lint.host.file_tree import FileTree
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.tool_lists.snapshot import SavedSnapshot

if TYPE_CHECKING:
    from hermes_mcp_lint.secrets.masker import SecretMasker


class Analysis:
    """Runs the rules on `deployment` once. Fixes are resolved separately, since not every output shows them."""

    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment

    @cached_property
    def findings(self) -> list[UnmaskedFinding]:
        return run_rules(self.deployment)

    @cached_property
    def findings_with_fixes(self) -> list[UnmaskedFinding]:
        if not any(finding.suggested_fixes for finding in self.findings):
            return self.findings
        from hermes_mcp_lint.fix.safety import resolve_fixes

        return resolve_fixes(self.deployment, self.findings)


def parse_documents(source: Source, *, only_hermes: bool) -> list[Document]:
    return select_documents(source) if only_hermes else find_documents(source)


@dataclass(frozen=True, kw_only=True, eq=False)
class ConfigFile:
    """The result of `load_file`.

    - `deployments`: one for each config in `source`.
    - `errors`: why a side file, the snapshot, the history or the tool lists could not be loaded.
    - `snapshot_content`: the bytes of the snapshot file, or None if there is none.
    - `tree`: the source of the side files, which records their paths.
    - `previous`: the file at the `--since` revision or in `--since-file`, if it existed.
    - `mask`: False prints secrets (`--no-mask`). Snapshots are masked regardless.
    """

    source: Source
    deployments: tuple[Deployment, ...]
    only_hermes: bool
    errors: tuple[str, ...]
    snapshot_content: bytes | None
    tree: FileTree
    previous: ConfigFile | None = None
    mask: bool = True
    _maskers: dict[Source, SecretMasker] = field(default_factory=dict, init=False, repr=False)

    @property
    def path(self) -> str | None:
        return self.deployments[0].path

    @property
    def settings(self) -> Settings:
        return self.deployments[0].settings

    @property
    def saved_snapshot(self) -> SavedSnapshot:
        return SavedSnapshot(dict(self.deployments[0].snapshot), self.snapshot_content)

    def require_complete(self) -> None:
        """Raise `CannotCheck` unless the file has a config and all of its inputs were loaded."""
        if not self.deployments:
            raise CannotCheck("contains no Hermes config")
        if self.errors:
            raise CannotCheck(self.errors[0])

    def replace_text(self, text: str) -> ConfigFile | None:
        """Return this file with `text` as its content and the same other inputs; None if the config count differs."""
        source = self.source.replace_text(text)
        documents = parse_documents(source, only_hermes=self.only_hermes)
        if len(documents) != len(self.deployments):
            return None
        deployments = tuple(
            replace(deployment, inputs=deployment.inputs._replace(config=document))
            for deployment, document in zip(self.deployments, documents, strict=True)
        )
        return replace(self, source=source, deployments=deployments)

    @cached_property
    def analyses(self) -> list[Analysis]:
        return [Analysis(deployment) for deployment in self.deployments]

    @property
    def masker(self) -> SecretMasker:
        return self.get_masker(self.source)

    def get_masker(self, source: Source) -> SecretMasker:
        """Return the masker for the text of `source`, which is this file or one of its side files."""
        if source not in self._maskers:
            from hermes_mcp_lint.secrets.masker import SecretMasker

            documents = [document for deployment in self.deployments for document in deployment.list_documents()]
            # The configs of one file share one environment.
            lookups = [deployment.host.get_variable for deployment in self.deployments[:1]]
            self._maskers[source] = SecretMasker(source, documents, lookups, is_enabled=self.mask)
        return self._maskers[source]

    def iterate_findings(self, *, with_fixes: bool) -> Iterator[UnmaskedFinding]:
        for analysis in self.analyses:
            yield from analysis.findings_with_fixes if with_fixes else analysis.findings

    def publish_finding(self, finding: UnmaskedFinding, *, with_replacements: bool = True) -> Finding:
        from hermes_mcp_lint.check.publishing import publish_finding

        source_masker = self.get_masker(finding.document.source)
        published = publish_finding(finding, source_masker, with_replacements=with_replacements)
        if self.previous is None:
            return published
        # A finding can quote the earlier side, and the current text can repeat a secret that only that side names.
        masker = self.previous.masker
        prefix, text, suffix = map(masker.mask_named_secrets, published.excerpt)
        return published._replace(message=masker.mask_known_secrets(published.message), excerpt=(prefix, text, suffix))

    def list_findings(self, *, with_fixes: bool = True) -> list[Finding]:
        """Return the masked findings. Without `with_fixes`, their `fixes` are not computed."""
        return [self.publish_finding(finding) for finding in self.iterate_findings(with_fixes=with_fixes)]
