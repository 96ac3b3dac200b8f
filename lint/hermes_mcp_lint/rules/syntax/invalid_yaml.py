from copy import replace

from hermes_mcp_lint.core.message import build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.diagnostics import ALL_LOADERS
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.deployment.layers import select_loader
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.rule import Problems, Rule
from hermes_mcp_lint.rules.syntax.yaml_causes import describe_diagnostic
from hermes_mcp_lint.rules.syntax.yaml_layers import iterate_layers

_BACKUP_NOTE = "; until then, Hermes 0.21.3 and later may load a backup, whose filters can allow more tools"


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    for layer in iterate_layers(deployment, version):
        for diagnostic in layer.document.diagnostics:
            if set(diagnostic.loaders) != set(ALL_LOADERS) and select_loader(version) not in diagnostic.loaders:
                continue

            problem = describe_diagnostic(diagnostic, layer.document)
            problem = replace(problem, document=layer.document)
            if diagnostic.kind == "lookalike-space":
                problem = replace(problem, cause=build_message("Hermes misreads or discards the file: ", problem.cause))
            else:
                problem = replace(problem, cause=build_message(layer.discard_message, ": ", problem.cause))
                if layer.document is deployment.document and version.resolve_change(changes.BACKUP_FALLBACK):
                    problem = replace(problem, help=build_message(problem.help, _BACKUP_NOTE))
            yield problem


RULE = Rule(
    "invalid-yaml",
    "Hermes cannot read the file",
    "One YAML error anywhere makes Hermes discard every setting and load no server. From 0.21.3 it falls back "
    "to its last good backup instead, so an old and looser filter can stay in force.",
    bad="mcp_servers:\n  files:\n    command: npx\n    args: [-y, @example/files-mcp]",
    good='mcp_servers:\n  files:\n    command: npx\n    args: [-y, "@example/files-mcp"]',
    check_file=check_file,
    supersedes_all=True,
)
