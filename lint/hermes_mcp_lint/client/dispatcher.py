"""A JSON-RPC dispatcher that can reproduce the requests of Hermes's SDK versions, and that keeps raw results."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from anyio.abc import ObjectSendStream
from mcp import types
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.message import SessionMessage


class RequestStream(ObjectSendStream[SessionMessage]):
    """Adds `params._meta: {}` to requests while `adds_empty_meta` is set. SDK 2.2 sends it, and SDK 2.4 omits it."""

    def __init__(self, stream: ObjectSendStream[SessionMessage], *, adds_empty_meta: bool) -> None:
        self._stream = stream
        self.adds_empty_meta = adds_empty_meta

    async def send(self, item: SessionMessage) -> None:
        if self.adds_empty_meta and isinstance(item.message, types.JSONRPCRequest):
            params: dict[str, Any] = {"_meta": {}, **(item.message.params or {})}
            item = replace(item, message=item.message.model_copy(update={"params": params}))
        await self._stream.send(item)

    async def aclose(self) -> None:
        await self._stream.aclose()


class Dispatcher(JSONRPCDispatcher[Any]):
    last_result: Mapping[str, Any] = {}
    """The latest result, before the SDK validates it."""
    accepts_any_protocol = False
    """Replace the protocol version in an `initialize` result with the offered one."""

    async def send_raw_request(
        self, method: str, params: Mapping[str, Any] | None, *arguments: Any, **options: Any
    ) -> dict[str, Any]:
        self.last_result = result = await super().send_raw_request(method, params, *arguments, **options)
        if method == "initialize" and params and self.accepts_any_protocol:
            return result | {"protocolVersion": params["protocolVersion"]}
        return result
