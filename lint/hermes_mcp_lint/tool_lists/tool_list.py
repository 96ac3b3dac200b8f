"""The result of requesting one server's tool list."""

import json
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from hermes_mcp_lint.core.message import Message
from hermes_mcp_lint.core.text import FuzzyMatcher
from hermes_mcp_lint.hermes.filters import ToolNameIndex
from hermes_mcp_lint.tool_lists.identity import Identity, LegacyIdentity
from hermes_mcp_lint.tool_lists.incompatibility import Incompatibility

MAX_TOOLS = 20_000
_NO_IDENTITY = Identity()


class Tool(NamedTuple):
    name: str
    description: str = ""
    destructive: bool | None = None
    """The server's `destructiveHint`: False for a read-only tool, None if absent."""
    input_digest: str = ""
    read_only: bool | None = None
    """The server's `readOnlyHint`: None if absent or read from a version 1 snapshot."""
    definition_size: int | None = None
    """Characters in the name, description and input schema as compact JSON; None from a version 1 snapshot."""

    @property
    def may_be_destructive(self) -> bool:
        """Apply the MCP default: a tool that is not read-only is destructive unless its hint is false."""
        return self.destructive is not False


def measure_definition(name: str, description: str, input_schema: object) -> int:
    """Return the value of `Tool.definition_size`."""
    model_input = {"name": name, "description": description, "inputSchema": input_schema}
    return len(json.dumps(model_input, ensure_ascii=False, separators=(",", ":")))


class HandshakeRejection(Enum):
    """Whether Hermes identifies a stateless-only server by the error that it returns for `initialize`."""

    RECOGNIZED = auto()
    UNRECOGNIZED = auto()


class ToolList:
    """A server's tools. `capabilities` contains "resources" and "prompts" if the server declares them.

    `identity` has the digests of the entry that was listed; see `snapshot.matches_server`.
    """

    def __init__(
        self, tools: list[Tool], capabilities: tuple[str, ...], identity: Identity | LegacyIdentity = _NO_IDENTITY
    ) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.capabilities = capabilities
        self.identity = identity
        self.start_seconds: float | None = None
        """The measured time from the start of the connection to the tool list. Snapshots do not store it."""
        self.incompatibilities: list[Incompatibility] = []
        self.lacks_oauth_challenge = False
        """The entry has `auth: oauth`, and the server listed its tools without a token."""
        self.needed_sse_fallback = False
        self.handshake_rejection: HandshakeRejection | None = None

    @cached_property
    def names(self) -> ToolNameIndex:
        return ToolNameIndex(self.tools)

    @cached_property
    def fuzzy_matcher(self) -> FuzzyMatcher:
        return FuzzyMatcher(self.tools)


class ConnectionFailure(NamedTuple):
    """The reason why a server returned no tool list."""

    cause: str | Message
    help: str
    was_not_tried: bool = False
    is_inconclusive: bool = False
    """The linter cannot connect as Hermes does, so the server may work in Hermes."""


ConnectionResult = ToolList | ConnectionFailure
