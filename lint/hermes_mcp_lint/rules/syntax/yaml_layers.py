"""The YAML files whose syntax the rules in this package check."""

from collections.abc import Iterator
from typing import NamedTuple

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import VersionTracker


class YamlLayer(NamedTuple):
    document: Document
    discard_message: str
    """What Hermes does if it cannot parse `document`."""


def iterate_layers(deployment: Deployment, version: VersionTracker) -> Iterator[YamlLayer]:
    yield YamlLayer(deployment.document, "the whole file is discarded")
    if deployment.inputs.overlay and version.resolve_change(changes.MANAGED_OVERLAY):
        yield YamlLayer(deployment.inputs.overlay, "the whole managed overlay is discarded")
