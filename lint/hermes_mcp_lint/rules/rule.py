"""The types that a rule is written with."""

from collections.abc import Callable, Iterator
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath, Node
from hermes_mcp_lint.document.source import Span
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.patches import SuggestedFix


class Problem:
    """A defect at one key path on one Hermes version. The engine merges the versions' problems into findings.

    `path` and the paths in `fixes` and `related` are relative to the entry in a server rule, and to the root in a
    file rule. The message is "`cause`, so `consequence`". Quote keys and names, never a value that may be secret.

    - `on_key`: underline the key instead of its value.
    - `span`: the range to underline where `path` cannot address it.
    - `document`: the file of `path` or `span`. By default, the file that decides `path`, or the config for `span`.
    - `is_independent`: the problem neither supersedes nor yields to another rule's problem at `path`.
    - `affects_all_servers`: the problem is also reported when `--server` selects another server.
    """

    def __init__(  # noqa: PLR0913
        self,
        path: KeyPath,
        *,
        cause: str,
        consequence: str = "",
        help: str,
        severity: Severity = "error",
        fixes: tuple[SuggestedFix, ...] = (),
        on_key: bool = False,
        span: Span | None = None,
        document: Document | None = None,
        related: tuple[tuple[KeyPath | Span, str], ...] = (),
        is_independent: bool = False,
        affects_all_servers: bool = False,
    ) -> None:
        self.path = path
        self.cause = cause
        self.consequence = consequence
        self.help = help
        self.severity = severity
        self.fixes = fixes
        self.on_key = on_key
        self.span = span
        self.document = document
        self.related = related
        self.is_independent = is_independent
        self.affects_all_servers = affects_all_servers

    @property
    def message(self) -> str:
        return f"{self.cause}, so {self.consequence}" if self.consequence else self.cause


type Problems = Iterator[Problem]


class Precedence(IntEnum):
    """Of the server rules that report one key path, only those with the earliest precedence are shown.

    An earlier member names a root cause of what a later one would report.
    """

    ENTRY = auto()
    """The entry is dropped, or has lost a protection."""
    TRANSPORT = auto()
    SETTING = auto()
    """The rule is dedicated to one key and knows its values."""
    IGNORED_KEY = auto()
    UNEXPANDED_VARIABLE = auto()
    PLACEHOLDER = auto()
    STRAY_CHARACTERS = auto()
    INVALID_URL = auto()
    INVALID_VALUE = auto()
    SANITIZED_NAME = auto()
    FILTER_SYNTAX = auto()
    USAGE = auto()
    """The value is well-formed, but does not fit the server, the launcher or the file that it names."""
    HOST = auto()
    GENERAL = auto()


class Requirement(StrEnum):
    """An input that not every run has. The value completes the sentence "Needs ..." in the documentation."""

    HOST = "the host"
    TOOL_LIST = "a tool list"
    CONNECTION = "a connection"
    HISTORY = "git history"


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
    precedence: Precedence = Precedence.GENERAL
    requirement: Requirement | None = None
    is_default: bool = True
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
