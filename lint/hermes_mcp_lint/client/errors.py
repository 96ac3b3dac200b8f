"""The exception for connection failures with a known cause."""

from hermes_mcp_lint.core.message import Text, build_message

MAX_OUTPUT_BYTES = 64 * 1024 * 1024
"""The limit on one connection's total output, after decompression."""


class ListToolsError(Exception):
    """A failure to list tools; `cause` and `help_text` are shown to the user."""

    def __init__(self, cause: Text, help_text: str) -> None:
        self.cause = build_message(cause)
        super().__init__(str(self.cause))
        self.help_text = help_text


class OutputLimitError(ListToolsError):
    def __init__(self, limit: int, unit: str) -> None:
        super().__init__(
            f"server output exceeded {limit:,} {unit}", "check that it is an MCP server, and lower its log level"
        )


class MalformedResponseError(ListToolsError):
    """The SDK rejected a response; `parser_message` is the text of its validation error."""

    def __init__(self, parser_message: str) -> None:
        has_surrogate = "surrogate" in parser_message or "hex escape" in parser_message
        defect = "contains an unpaired UTF-16 surrogate" if has_surrogate else "is not valid JSON-RPC"
        super().__init__(
            f"the response is malformed: it {defect}, so Hermes also rejects it", "report it to the server's authors"
        )
