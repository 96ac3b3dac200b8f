"""The types that a rule is written with."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Message, Text, join_texts
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Node
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.patches import SuggestedFix


class Illustration(Enum):
    """A kind of config that shows the syntax and is not meant to be loaded as it is."""

    EXAMPLE = auto()
    """An example or template file, or a snippet."""
    SNIPPET = auto()
    """A Markdown code block, which may show only a part of an entry."""


type ExplanationPredicate = Callable[[str, Severity, frozenset[str]], bool]
"""Receives the rule name, the severity and the subjects of a finding."""


@dataclass(frozen=True, slots=True)
class Problem:
    """A defect at one key path on one Hermes version. The engine merges the versions' problems into findings.

    `path` and the paths in `fixes` and `related` are relative to the entry in a server rule, and to the root in a
    file rule. The message is "`cause`, so `consequence`"; `core/message.py` shows how to write its parts.

    - `on_key`: underline the key instead of its value.
    - `span`: the range to underline where `path` cannot address it.
    - `document`: the file of `path` or `span`. By default, the file that decides `path`, or the config for `span`.
    - `expected_in`: in such a config the defect is normal, so the engine reports it as info.
    - `affects_all_servers`: the problem is also reported when `--server` selects another server.
    - `extent`: what `--new-only` compares instead of the location and `subjects`.
    - `is_explained_by`: for an observed failure, whether another finding of the server states the cause. That
      finding then cites this problem and replaces it.
    """

    path: KeyPath
    _: KW_ONLY
    cause: Text
    consequence: Text = ""
    help: Text
    severity: Severity = "error"
    fixes: tuple[SuggestedFix, ...] = ()
    on_key: bool = False
    span: Span | None = None
    document: Document | None = None
    related: tuple[tuple[KeyPath | Span, Text], ...] = ()
    expected_in: Illustration | None = None
    affects_all_servers: bool = False
    extent: Extent | None = None
    is_explained_by: ExplanationPredicate | None = None

    @property
    def message(self) -> Message:
        return join_texts(", so ", filter(None, [self.cause, self.consequence]))

    @property
    def subjects(self) -> frozenset[str]:
        """The names and values that the problem is about. `--new-only` compares them."""
        return self.message.subjects

    def prefix_paths(self, base: KeyPath) -> Problem:
        """Return a copy in which every key path is prefixed with `base`."""
        related = [(path if isinstance(path, Span) else base + path, label) for path, label in self.related]
        fixes = [fix.prefix_paths(base) for fix in self.fixes]
        return replace(self, path=base + self.path, related=tuple(related), fixes=tuple(fixes))


type Problems = Iterator[Problem]


class Requirement(StrEnum):
    """An input that not every run has. The value completes the sentence "Needs ..." in the documentation."""

    HOST = "the host"
    FILES = "this machine's files"
    TOOL_LIST = "a tool list"
    CONNECTION = "a connection"
    HISTORY = "git history"
    UPGRADE = "`--upgrade-to`"
    LOGS = "Hermes's logs"
    START_TIME = "Hermes's logs or a connection"
    USAGE = "a tool list and Hermes's `state.db`"

    def is_met_by(self, deployment: Deployment) -> bool:
        match self:
            case Requirement.HOST:
                return deployment.host.runs_hermes
            case Requirement.FILES:
                return not deployment.host.is_off
            case Requirement.TOOL_LIST:
                return True  # The catalog can supply one for any server.
            case Requirement.CONNECTION:
                return bool(deployment.connection_results)
            case Requirement.HISTORY:
                return deployment.previous is not None
            case Requirement.UPGRADE:
                return deployment.earlier_target is not None and deployment.previous is None
            case Requirement.LOGS:
                return deployment.has_evidence
            case Requirement.START_TIME:
                return deployment.has_evidence or bool(deployment.connection_results)
            case Requirement.USAGE:
                return deployment.has_evidence and deployment.document.kind == "file" and not deployment.is_partial


class Rule(NamedTuple):
    """A check of each server or of the whole file, with its documentation.

    The examples of a server rule are the body of an entry; those of a file rule are whole configs.
    """

    name: str
    summary: str
    reason: str
    bad: str
    good: str
    check_server: Callable[[Server, Deployment], Problems] | None = None
    check_file: Callable[[Deployment, VersionTracker], Problems] | None = None
    requires: Requirement | None = None
    """The engine runs the rule only if the deployment has this input."""
    supersedes: tuple[str, ...] = ()
    """The rules that would report an effect of this rule's problem at the same key path. The relation is transitive."""
    supersedes_all: bool = False
    """Every other rule's finding on the same range is an effect of this rule's, and is dropped."""
    is_default: bool = True
    keeps_severity: bool = False
    """An error that holds on only some target versions stays an error, where other rules' become warnings."""
    runs_per_policy: bool = False
    """`check_file` runs once for each settings file that has a policy, with those settings."""
    fails_open_from: Severity | None = None
    """From this severity, a problem at any key path means that a restriction is off: no safe fix starts the server."""
    ignore_expires: bool = False
    """An ignore comment covers only the change that adds it."""
    reports_unused_ignores: bool = False
    """The rule has no check: the engine reports each ignore comment that suppresses nothing under its name."""
    even_if_disabled: bool = False
    """Keep the severity on a disabled server, where other rules' findings become info."""
    security_severity: float | None = None
    """From 0.1 to 10, for a rule whose findings mean that a protection is off."""
    example_tools: tuple[str, ...] = ()
    """The tools of the examples' server."""
    example_new_tools: tuple[str, ...] = ()
    """The tools that the examples' server has gained since the snapshot."""
    example_before: str = ""
    """The entry at the last commit and snapshot."""
    example_files: tuple[tuple[str, str], ...] = ()
    """The path, relative to the config, and the text of each other file that both examples have."""

    def build_example(self, text: str) -> str:
        """Return the example `text` as a whole config."""
        if not self.check_server:
            return text + "\n"
        return "mcp_servers:\n  files:\n" + "".join(f"    {line}\n" for line in text.splitlines())


def find_node(server: Server, deployment: Deployment, path: KeyPath) -> Node | None:
    """Return the node that decides the value at `path` in the entry of `server`."""
    document, key_path = deployment.locate_value(server.path + path, server.version)
    location = document.find_node(key_path)
    return location.node if location else None
