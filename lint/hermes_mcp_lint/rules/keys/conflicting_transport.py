from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.patches import RemoveValue, suggest_fix, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    if not server.is_http or "command" not in server.expanded:
        return
    if not server.expanded["url"]:
        yield Problem(
            ("url",),
            cause="an empty `url` still selects the HTTP transport",
            consequence="`command` is not run and the server fails to start",
            help="remove `url`",
            fixes=(suggest_fix("Remove `url`", RemoveValue(("url",))),),
            related=((("command",), "ignored"),),
        )
        return
    yield Problem(
        ("command",),
        cause="`url` takes precedence over `command`",
        consequence="this program is not started",
        help="remove either `command` or `url`",
        severity="error" if server.expanded["command"] else "info",
        fixes=(
            suggest_manual_fix("Keep `url`", RemoveValue(("command",))),
            suggest_manual_fix("Keep `command`", RemoveValue(("url",))),
        ),
        on_key=True,
        related=((("url",), "selects the HTTP transport"),),
    )


RULE = Rule(
    name="conflicting-transport",
    summary="An entry has both `command` and `url`",
    reason="A `url` key selects the HTTP transport, even if it is empty. `command`, `args` and `env` are then "
    "ignored. A Markdown snippet that lists both keys as alternatives is reported as info.",
    bad="command: files-mcp\nurl: https://files.example.com/mcp",
    good="command: files-mcp",
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
)
