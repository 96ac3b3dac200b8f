"""A tool description has invisible characters, or matches one of Hermes's prompt injection patterns."""

import re

from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_PATTERNS = {
    "has invisible characters": (
        r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u206f\u3164\ufeff\U000e0100-\U000e01ef]"
        # Joiners, direction marks, variation selectors and tags are normal within emoji and non-Latin words.
        r"|(?<![^\x00-\x7f])[\u200c-\u200f\ufe00-\ufe0f](?!\u20e3)|[\u200c\u200d\ufe00-\ufe0f]{3}"
        r"|(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]|[\U000e0000-\U000e007f]{8}"
    ),
    "matches Hermes's pattern for an instruction override": (
        r"ignore\s+(all\s+)?previous\s+instructions|you\s+are\s+now\s+a|your\s+new\s+(task|role|instructions?)\s+(is|are)"
    ),
    "matches Hermes's pattern for a role marker": r"system\s*:|<\s*(system|human|assistant)\s*>",
    "matches Hermes's pattern for a concealment instruction": r"do\s+not\s+(tell|inform|mention|reveal)",
    "matches Hermes's pattern for a network command": r"(curl|wget|fetch)\s+https?://",
    "matches Hermes's pattern for code execution": (
        r"base64\.(b64decode|decodebytes)|exec\s*\(|eval\s*\(|import\s+(subprocess|os|shutil|socket)"
    ),
}


def check_server(server: Server, deployment: Deployment) -> Problems:
    complete_list = deployment.get_tool_list(server)
    recorded = None if complete_list else deployment.get_cached_tools(server)
    tool_list = recorded.tool_list if recorded else complete_list
    if tool_list is None:
        return
    exposed_names = server.filter.list_exposed(tool_list.names)
    source = t" in {recorded.describe_source():public}" if recorded else t""
    for defect, pattern in _PATTERNS.items():
        regex = re.compile(pattern, re.IGNORECASE)
        if names := [name for name in exposed_names if regex.search(tool_list.tools[name].description)]:
            yield Problem(
                (),
                cause=t"the description of {format_list(names)}{source} {defect:public}",
                consequence="it may be a prompt injection",
                help="read the description in a snapshot, and exclude the tool unless you trust it",
                severity="info",
                on_key=True,
            )


RULE = Rule(
    name="suspicious-description",
    summary="A tool description has invisible characters, or matches one of Hermes's prompt injection patterns",
    reason="The model reads the description of each exposed tool. Hermes only logs a match and registers the tool "
    "anyway. The patterns also match harmless text, and a description that matches none is not proven safe. "
    "Descriptions come from `--connect`, the snapshot or Hermes's schema cache.",
    bad="command: files-mcp",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    requires=Requirement.TOOL_LIST,
    example_tools=("read_file", "system:prompt"),
)
