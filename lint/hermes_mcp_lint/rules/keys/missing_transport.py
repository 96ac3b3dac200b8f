from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.keys.key_spellings import TRANSPORT_PATHS, find_intended_path
from hermes_mcp_lint.rules.patches import RenameKey, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule


def check_server(server: Server, deployment: Deployment) -> Problems:
    for defect in server.defects:
        if defect.topic != "transport" or (deployment.is_partial and not defect.path):
            continue
        if not _has_misspelled_transport_key(server):
            yield Problem(
                defect.path,
                cause="`command` is empty" if defect.path else "the entry has neither `command` nor `url`",
                consequence=defect.consequence,
                help="set `command` for a local program, or `url` for a remote server",
                on_key=True,
                expected_in=Illustration.EXAMPLE if defect.path else Illustration.SNIPPET,
            )
    command = server.raw.get("command")
    if not server.is_http and isinstance(command, str) and command.startswith(("http://", "https://")):
        yield Problem(
            ("command",),
            cause="`command` is a URL, which Hermes treats as a program name",
            consequence="the server fails to start",
            help="rename `command` to `url`",
            fixes=(suggest_unsafe_fix("Rename to `url`", RenameKey(("command",), "url")),),
        )


def _has_misspelled_transport_key(server: Server) -> bool:
    return any(find_intended_path((key,)) in TRANSPORT_PATHS for key in server.expanded if key != "command")


RULE = Rule(
    name="missing-transport",
    summary="An entry has neither `command` nor `url`",
    reason="Hermes does not derive the transport from the server name, and does not accept a URL in `command`. "
    "A partial config needs neither key, and a Markdown snippet without them is reported as info.",
    bad="args: [--read-only]",
    good="command: files-mcp\nargs: [--read-only]",
    check_server=check_server,
    supersedes=("invalid-variable", "unsupported-variable"),
)
