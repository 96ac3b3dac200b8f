"""One MCP session, which requests the tool list and nothing else."""

import json
from typing import Literal

import mcp
import pydantic
from mcp import types

from hermes_mcp_lint.client.errors import ListToolsError
from hermes_mcp_lint.client.http import HttpTransport
from hermes_mcp_lint.client.stdio import StdioTransport
from hermes_mcp_lint.core.version import __version__
from hermes_mcp_lint.hermes.naming import UTILITIES
from hermes_mcp_lint.secrets.server_output import Redactor
from hermes_mcp_lint.tool_lists.identity import compute_digest, compute_identity
from hermes_mcp_lint.tool_lists.tool_list import MAX_TOOLS, Tool, ToolList

MAX_PAGES = 1000


class Session:
    """Results are attributes, so that they remain available after a timeout or an error during shutdown."""

    def __init__(self, transport: StdioTransport | HttpTransport, redactor: Redactor) -> None:
        self.transport = transport
        self.redactor = redactor
        self.is_established = False
        self.is_stateless = False
        self.tool_list: ToolList | None = None
        self.error: Exception | None = None
        self.parse_error: pydantic.ValidationError | None = None
        """The validation error of the last SSE event that the SDK discarded."""

    async def list_tools(self, mode: Literal["auto", "legacy"]) -> None:
        """Connect with the SDK's negotiation `mode`, and set `tool_list` or `error`."""
        try:
            async with self._create_client(mode) as client:
                self.is_established = True
                self.is_stateless = client.session.initialize_result is None
                self.tool_list = await self._fetch_tool_list(client)
        except Exception as error:
            self.error = error

    def _create_client(self, mode: Literal["auto", "legacy"]) -> mcp.Client:
        """Declare the same capabilities as Hermes, because a server's tool list can depend on them."""
        server = self.transport.server
        return mcp.Client(
            self.transport.open_streams(),
            mode=mode,
            cache=None,
            client_info=types.Implementation(name="hermes-mcp-lint", version=__version__),
            sampling_callback=_decline_request if server.declares_capability("sampling") else None,
            sampling_capabilities=types.SamplingCapability(tools=types.SamplingToolsCapability()),
            elicitation_callback=_decline_request if server.declares_capability("elicitation") else None,
            message_handler=self._record_parse_error,
        )

    async def _record_parse_error(self, message: object) -> None:
        if isinstance(message, pydantic.ValidationError):
            self.parse_error = message

    async def _fetch_tool_list(self, client: mcp.Client) -> ToolList:
        capabilities = client.server_capabilities
        try:
            definitions = await _fetch_all_pages(client)
        except mcp.MCPError as error:
            if capabilities.tools is not None or error.code != types.METHOD_NOT_FOUND:
                raise
            definitions = []
        return ToolList(
            [_convert_tool(definition, self.redactor) for definition in definitions],
            tuple(kind for kind in UTILITIES if getattr(capabilities, kind) is not None),
            identity=compute_identity(self.transport.server),
        )


async def _decline_request(context: object, params: object) -> types.ErrorData:
    return types.ErrorData(code=types.INVALID_REQUEST, message="hermes-mcp-lint only lists tools")


async def _fetch_all_pages(client: mcp.Client) -> list[types.Tool]:
    definitions: list[types.Tool] = []
    cursor = None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        definitions += page.tools
        if len(definitions) > MAX_TOOLS:
            raise ListToolsError(
                f"the tool list exceeds the limit of {MAX_TOOLS:,} tools", "configure the server to return fewer tools"
            )
        cursor = page.next_cursor
        if cursor is None:
            return definitions
    raise ListToolsError(
        f"the tool list exceeds the limit of {MAX_PAGES:,} pages", "report the unbounded pagination to its authors"
    )


def _convert_tool(definition: types.Tool, redactor: Redactor) -> Tool:
    annotations = definition.annotations or types.ToolAnnotations()
    name = redactor.mask_tool_text(definition.name)
    description = redactor.mask_tool_text(definition.description or "")
    model_input = {"name": name, "description": description, "inputSchema": definition.input_schema}
    return Tool(
        name,
        description=description,
        destructive=False if annotations.read_only_hint else annotations.destructive_hint,
        input_digest=compute_digest(definition.input_schema),
        read_only=annotations.read_only_hint,
        definition_size=len(json.dumps(model_input, ensure_ascii=False, separators=(",", ":"))),
    )
