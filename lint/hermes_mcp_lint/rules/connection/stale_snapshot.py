from hermes_mcp_lint.core.message import join_texts
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.identity import Identity, normalize_entry
from hermes_mcp_lint.tool_lists.snapshot import list_changed_keys


def check_server(server: Server, deployment: Deployment) -> Problems:
    saved_list = deployment.snapshot.get(str(server.name))
    if saved_list is None or deployment.get_saved_tool_list(server) is not None:
        return
    changed_keys = list_changed_keys(saved_list, server) or _list_keys_changed_since_revision(server, deployment)
    present_keys = [key for key in changed_keys if key in server.raw]
    key = present_keys[0] if present_keys else "url" if server.is_http else "command"
    key_list = join_texts(" or ", (t"`{name:name}`" for name in changed_keys))
    yield Problem(
        (key,),
        cause=t"{key_list} changed after the snapshot",
        consequence="the saved tool list is not used",
        help="run `hermes-mcp-lint snapshot`",
        severity="warning",
        on_key=key in ("args", "env", "headers"),
    )


def _list_keys_changed_since_revision(server: Server, deployment: Deployment) -> list[str]:
    match = deployment.find_previous_server(server)
    entry, previous_entry = normalize_entry(server), normalize_entry(match[1]) if match else {}
    return [key for key in Identity._fields if entry.get(key) != previous_entry.get(key)]


RULE = Rule(
    name="stale-snapshot",
    summary="The server entry changed after the snapshot",
    reason="The entry's `url`, `command`, `args`, `env` or `headers` changed after the snapshot, so its filter is "
    "no longer verified. A changed secret or filter does not invalidate the snapshot.",
    bad="command: files-mcp\nargs: [--admin]",
    good="command: files-mcp",
    check_server=check_server,
    requires=Requirement.TOOL_LIST,
    example_tools=("read_file",),
    example_before="command: files-mcp",
)
