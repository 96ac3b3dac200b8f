from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, build_message, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList

_MAX_NAMES_SHOWN = 10


def check_server(server: Server, deployment: Deployment) -> Problems:
    live_list = deployment.connection_results.get(str(server.name))
    if not isinstance(live_list, ToolList) or (saved_list := deployment.get_saved_tool_list(server)) is None:
        return
    exposed_names = set(server.filter.list_exposed(live_list.names))
    added_names = [name for name in live_list.tools if name not in saved_list.tools]
    added_exposed = [name for name in added_names if name in exposed_names]
    added_filtered = [name for name in added_names if name not in exposed_names]
    removed_names = [name for name in saved_list.tools if name not in live_list.tools]
    exposed_pairs = [
        (saved_list.tools[name], tool)
        for name, tool in live_list.tools.items()
        if name in saved_list.tools and name in exposed_names
    ]
    exposure = "not matched by `exclude`" if server.filter.mode == "exclude" else "exposed to the model"
    yield from _report_tools(added_exposed, t"added since the snapshot and {exposure:public}:", "warning")
    yield from _compare_definitions(exposed_pairs)
    yield from _report_tools(added_filtered, "added since the snapshot, but filtered out:", "info")
    yield from _report_tools(removed_names, "removed since the snapshot:", "info")


def _compare_definitions(pairs: list[tuple[Tool, Tool]]) -> Problems:
    """Report each category of difference between the saved and the live definitions in `pairs`."""
    changed_description = [new.name for old, new in pairs if old.description != new.description]
    changed_schema = [new.name for old, new in pairs if old.input_digest != new.input_digest]
    destructive = [new.name for old, new in pairs if new.may_be_destructive and not old.may_be_destructive]
    writable = [new.name for old, new in pairs if old.read_only and not new.read_only and not new.may_be_destructive]
    yield from _report_tools(changed_description, "the description changed for the exposed", "warning")
    yield from _report_tools(destructive, "no longer marked read-only or non-destructive:", "warning")
    yield from _report_tools(writable, "no longer marked read-only:", "warning")
    yield from _report_tools(changed_schema, "the parameters changed for the exposed", "info")


def _report_tools(names: list[str], summary: Text, severity: Severity) -> Problems:
    if names:
        yield Problem(
            (),
            cause=build_message(summary, " ", format_list(names, max_count=_MAX_NAMES_SHOWN)),
            help="run `hermes-mcp-lint snapshot` and review the change to the lock file",
            severity=severity,
            on_key=True,
        )


RULE = Rule(
    name="tool-drift",
    summary="A server's tools changed since the snapshot",
    reason="An update can add a tool that an `exclude` list does not name, or change a description, which the "
    "model reads as instructions.",
    bad="command: files-mcp\ntools:\n  exclude: [delete_file]",
    good="command: files-mcp\ntools:\n  include: [read_file]",
    check_server=check_server,
    requires=Requirement.CONNECTION,
    security_severity=6.5,
    example_tools=("read_file", "delete_file"),
    example_new_tools=("purge_directory",),
)
