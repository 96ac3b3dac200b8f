"""One MCP session, which requests the tool list as the target version of Hermes does, and calls no tool."""

import time
from contextlib import suppress
from typing import Literal

import anyio
import mcp
import pydantic
from mcp import types

from hermes_mcp_lint.client import compatibility
from hermes_mcp_lint.client.dispatcher import Dispatcher, RequestStream
from hermes_mcp_lint.client.errors import ListToolsError
from hermes_mcp_lint.client.http import HttpTransport
from hermes_mcp_lint.client.stdio import StdioTransport
from hermes_mcp_lint.core.version import __version__
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.naming import UTILITIES
from hermes_mcp_lint.hermes.server import parse_bool_like
from hermes_mcp_lint.secrets.server_output import Redactor
from hermes_mcp_lint.tool_lists.identity import compute_digest, compute_identity
from hermes_mcp_lint.tool_lists.incompatibility import Incompatibility
from hermes_mcp_lint.tool_lists.tool_list import MAX_TOOLS, Tool, ToolList, measure_definition

_PROBE_TIMEOUT_SECONDS = 2

type Negotiation = Literal["auto", "legacy", "stateless"]
"""The meanings of the `protocol` key."""


class Session:
    """Results are attributes, so that they remain available after a timeout or an error during shutdown.

    The session accepts every response that some Hermes version accepts, and records it in `incompatibilities`.
    """

    def __init__(self, transport: StdioTransport | HttpTransport, redactor: Redactor) -> None:
        self.transport = transport
        self.redactor = redactor
        self.sends_empty_meta = transport.server.version.resolve_change(changes.MCP_SDK_2)
        self.is_established = False
        self.is_stateless = False
        self.tool_list: ToolList | None = None
        self.incompatibilities: list[Incompatibility] = []
        self.error: Exception | None = None
        self.parse_error: pydantic.ValidationError | None = None
        """The validation error of the last SSE event that the SDK discarded."""

    async def list_tools(self, negotiation: Negotiation) -> None:
        """Connect, and set `tool_list` or `error`."""
        start_time = time.monotonic()
        try:
            async with self.transport.open_streams() as (responses, output_stream):
                requests = RequestStream(output_stream, adds_empty_meta=self.sends_empty_meta)
                dispatcher = Dispatcher(responses, requests)
                async with self._create_client(dispatcher) as client:
                    await self._negotiate_protocol(client, dispatcher, negotiation)
                    self.is_established = True
                    self.is_stateless = client.initialize_result is None
                    self.tool_list = await self._fetch_tool_list(client, dispatcher)
                    self.tool_list.start_seconds = time.monotonic() - start_time
                    with anyio.move_on_after(_PROBE_TIMEOUT_SECONDS):
                        await self._probe_other_versions(client, requests)
        except Exception as error:
            self.error = error

    def _create_client(self, dispatcher: Dispatcher) -> mcp.ClientSession:
        """Declare the same capabilities as Hermes, because a server's tool list can depend on them."""
        server = self.transport.server
        declares_tools = not server.version.resolve_change(changes.SAMPLING_TOOLS_OPTIONAL) or parse_bool_like(
            server.get_section("sampling").get("expose_client_tools"), server.version
        )
        sampling_tools = types.SamplingToolsCapability() if declares_tools else None
        return mcp.ClientSession(
            dispatcher=dispatcher,
            client_info=types.Implementation(name="hermes-mcp-lint", version=__version__),
            sampling_callback=_decline_request if server.declares_capability("sampling") else None,
            sampling_capabilities=types.SamplingCapability(tools=sampling_tools),
            elicitation_callback=_decline_request if server.declares_capability("elicitation") else None,
            message_handler=self._record_parse_error,
        )

    async def _record_parse_error(self, message: object) -> None:
        if isinstance(message, pydantic.ValidationError):
            self.parse_error = message

    async def _negotiate_protocol(
        self, client: mcp.ClientSession, dispatcher: Dispatcher, negotiation: Negotiation
    ) -> None:
        if negotiation == "stateless" and await _try_discovery(client):
            return
        try:
            await client.initialize()
        except RuntimeError as error:
            if negotiation != "auto" or "Unsupported protocol version" not in str(error):
                raise
            if await _try_discovery(client):
                self.incompatibilities.append(compatibility.DISCOVERY_REQUIRED)
                return
            self.incompatibilities.append(compatibility.UNKNOWN_PROTOCOL)
            dispatcher.accepts_any_protocol = True
            await client.initialize()

    async def _fetch_tool_list(self, client: mcp.ClientSession, dispatcher: Dispatcher) -> ToolList:
        server = self.transport.server
        is_skipped = not _declares_tools(client) and server.version.resolve_change(changes.TOOLS_NEED_CAPABILITY)
        definitions = [] if is_skipped else await self._fetch_pages(client, dispatcher)
        return ToolList(
            [_convert_tool(definition, self.redactor) for definition in definitions],
            tuple(kind for kind in UTILITIES if getattr(client.server_capabilities, kind, None) is not None),
            identity=compute_identity(server),
        )

    async def _fetch_pages(self, client: mcp.ClientSession, dispatcher: Dispatcher) -> list[types.Tool]:
        """Return the first definition of each name. As in Hermes, an empty cursor ends the list."""
        is_paginated = self.transport.server.version.resolve_change(changes.PAGINATION)
        definitions: dict[str, types.Tool] = {}
        cursor = None
        for page_index in range(compatibility.MAX_PAGES if is_paginated else 1):
            previous_count = len(definitions)
            page = await self._fetch_page(client, dispatcher, cursor)
            for definition in page.tools:
                definitions.setdefault(definition.name, definition)
            if len(definitions) > MAX_TOOLS:
                cause = f"the tool list exceeds the limit of {MAX_TOOLS:,} tools"
                raise ListToolsError(cause, "configure the server to return fewer tools")
            has_new_tools = len(definitions) > previous_count
            if page_index == 1 and has_new_tools:
                self.incompatibilities.append(compatibility.SECOND_PAGE)
            if not (cursor := page.next_cursor):
                break
        if cursor and has_new_tools:
            self.incompatibilities.append(compatibility.TOO_MANY_PAGES if is_paginated else compatibility.SECOND_PAGE)
        return list(definitions.values())

    async def _fetch_page(
        self, client: mcp.ClientSession, dispatcher: Dispatcher, cursor: str | None
    ) -> types.ListToolsResult:
        try:
            return await client.list_tools(params=types.PaginatedRequestParams(cursor=cursor) if cursor else None)
        except pydantic.ValidationError as error:
            # SDK 1 applies only this model. SDK 2 also applies the schema of the negotiated protocol version.
            fields = {key: value for key, value in dispatcher.last_result.items() if key in ("tools", "nextCursor")}
            page = types.ListToolsResult.model_validate(fields, by_name=False)
            location = ".".join(map(str, error.errors()[0]["loc"]))
            self.incompatibilities.append(compatibility.describe_invalid_tool(location))
            return page

    async def _probe_other_versions(self, client: mcp.ClientSession, requests: RequestStream) -> None:
        """Send the `tools/list` requests that only other Hermes versions send. `tool_list` is already complete."""
        if not _declares_tools(client):
            with suppress(mcp.MCPError):
                if (await client.list_tools()).tools:
                    self.incompatibilities.append(compatibility.UNDECLARED_TOOLS)
        elif not (self.sends_empty_meta or self.is_stateless):
            requests.adds_empty_meta = True
            try:
                await client.list_tools()
            except mcp.MCPError as error:
                if may_reject_meta(error):
                    self.incompatibilities.append(compatibility.EMPTY_META)


def may_reject_meta(error: mcp.MCPError) -> bool:
    """Return whether `error` is a possible response to an empty `params._meta`."""
    return error.code in (types.INVALID_PARAMS, types.INVALID_REQUEST) or "_meta" in str(error)


def _declares_tools(client: mcp.ClientSession) -> bool:
    return client.server_capabilities is None or client.server_capabilities.tools is not None


async def _try_discovery(client: mcp.ClientSession) -> bool:
    """Return whether `server/discover` established the stateless protocol."""
    try:
        await client.discover()
    except mcp.MCPError, pydantic.ValidationError, RuntimeError:
        return False
    return True


async def _decline_request(context: object, params: object) -> types.ErrorData:
    return types.ErrorData(code=types.INVALID_REQUEST, message="hermes-mcp-lint only lists tools")


def _convert_tool(definition: types.Tool, redactor: Redactor) -> Tool:
    annotations = definition.annotations or types.ToolAnnotations()
    name = redactor.mask_tool_text(definition.name)
    description = redactor.mask_tool_text(definition.description or "")
    return Tool(
        name,
        description=description,
        destructive=False if annotations.read_only_hint else annotations.destructive_hint,
        input_digest=compute_digest(definition.input_schema),
        read_only=annotations.read_only_hint,
        definition_size=measure_definition(name, description, definition.input_schema),
    )
