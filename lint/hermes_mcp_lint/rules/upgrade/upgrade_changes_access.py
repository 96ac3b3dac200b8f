"""Reports the servers that stop, the tools that are lost and the access that widens on the `--upgrade-to` version."""

from copy import replace

from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.diff import find_widenings
from hermes_mcp_lint.access.model import Access, AccessKind, ServerAccess, Widening, format_platforms
from hermes_mcp_lint.core.message import Text, build_message, format_key_path, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.deployment import StatusReason, resolve_deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import REFERENCE, is_unresolved
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.environment import unset_variable
from hermes_mcp_lint.rules.environment.references import iterate_references
from hermes_mcp_lint.rules.extent import Extent
from hermes_mcp_lint.rules.network import sse_transport
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

STOP = "stop"
"""The `Extent.setting` of a problem that stops a server."""
ENTRY_DEPTH = 2
"""The length of the key path of a server entry."""
_HELP = (
    "write a value that both versions read alike; "
    "if the change is intended, add `# hermes-mcp-lint: ignore[upgrade-changes-access]` to this line"
)
_REQUEST_KEYS = ("url", "headers")


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    assert deployment.earlier_target

    def compute_side(side: VersionTracker) -> Access:
        config = resolve_deployment(deployment.inputs, side)
        return compute_access(config, side, deployment.get_tool_list, assume_started=deployment.is_partial)

    def compare_sides(earlier: VersionTracker) -> list[Problem]:
        before, after = compute_side(earlier), compute_side(version)
        finders = (_find_stops, _find_access_changes, _find_sse_fallbacks)
        return [problem for find_problems in finders for problem in find_problems(before, after, deployment)]

    results = deployment.earlier_target.evaluate_versions(compare_sides)
    yield from {(item.path, item.message): item for _, problems in results for item in problems}.values()


def _describe_cause(key_path: KeyPath, deployment: Deployment) -> Text:
    assert deployment.earlier_target
    subject: Text = format_key_path(key_path)
    if key_path == (SECTION,):
        subject = t"this config"
    elif key_path[:1] == (SECTION,):
        subject = format_key_path(key_path[ENTRY_DEPTH:]) if key_path[ENTRY_DEPTH:] else t"this entry"
    later, earlier = deployment.target.label, deployment.earlier_target.label
    return t"Hermes {later:public} handles {subject} differently from {earlier:public}"


def _find_stops(before: Access, after: Access, deployment: Deployment) -> Problems:
    running = [access for access in before.servers.values() if access.is_running]
    if running and after.config.is_config_discarded and not before.config.is_config_discarded:
        yield _build_stop((SECTION,), "it discards the whole file", deployment)
        return
    for old in running:
        new = after.servers.get(old.name)
        if new and new.is_running:
            yield from _find_fatal_references(old.server, new.server, deployment)
        else:
            path = (*old.server.path, *(_get_stop_path(new) if new else ()))
            yield _build_stop(path, t"`{old.name:name}` no longer starts", deployment)


def _get_stop_path(access: ServerAccess) -> KeyPath:
    """Return the key path, relative to the entry, of the value that stops the server; empty if no value does."""
    server = access.server
    if access.status.reason is StatusReason.DISABLED:
        return ("disabled",) if server.raw.get("disabled") else ("enabled",)
    return server.fatal_defect.path if server.fatal_defect else ()


def _build_stop(path: KeyPath, consequence: Text, deployment: Deployment) -> Problem:
    return Problem(
        path,
        cause=_describe_cause(path, deployment),
        consequence=consequence,
        help=_HELP,
        severity="warning",
        on_key=len(path) <= ENTRY_DEPTH,
        extent=Extent(STOP),
    )


def _find_fatal_references(old: Server, new: Server, deployment: Deployment) -> Problems:
    """Report the references in `url` and `headers` that stay unresolved, if only `new` fails on those."""
    texts = [text for text in new.strings if text.path[0] in _REQUEST_KEYS and REFERENCE.search(text.raw)]
    change = changes.UNSET_VARIABLE_FAILS
    if not texts or old.version.resolve_change(change) or not new.version.resolve_change(change):
        return
    url = split_url(old.effective_config.get("url"))
    if url is None or not url.hostname or is_unresolved(url.netloc):
        return  # `old` cannot connect either.
    variable_counts = {text.path: len(names) for text, names in iterate_references(new)}
    unset_problems = unset_variable.check_server(new, deployment) if deployment.host.runs_hermes else ()
    diagnoses = {problem.path: problem for problem in unset_problems}
    for text in texts:
        stop = _build_stop((*new.path, *text.path), t"`{new.name:name}` no longer starts", deployment)
        unresolved_count = len(set(REFERENCE.findall(text.value)))
        diagnosis = diagnoses.get(text.path)
        if diagnosis and (unresolved_count or diagnosis.severity != "info"):
            cause = t"{build_message(diagnosis.cause)}, which is fatal on Hermes {deployment.target.label:public}"
            yield replace(stop, cause=cause, help=diagnosis.help)
        elif unresolved_count > variable_counts.get(text.path, 0):
            yield stop  # One of the references names no variable, so it is unresolved on every host.


def _find_access_changes(before: Access, after: Access, deployment: Deployment) -> Problems:
    for widening in find_widenings(before, after):
        yield _build_change(widening, widening.scoped_consequence, deployment)
    for loss in find_widenings(after, before):
        server = after.servers.get(loss.server)
        if server is None or not server.is_running:
            continue
        if loss.kind is AccessKind.APPROVAL:
            consequence = t"calls to `{loss.server:name}` need approval, and fail where nobody can give it"
            yield _build_change(loss, consequence, deployment)
        elif loss.kind is AccessKind.TOOLS:
            verb = "loses" if loss.is_certain else "may lose"
            tools = format_list(loss.gained_tools) or t"tools"
            consequence = t"`{loss.server:name}` {verb:public} {tools} on {format_platforms(loss.platforms)}"
            yield _build_change(loss, consequence, deployment)


def _find_sse_fallbacks(before: Access, after: Access, deployment: Deployment) -> Problems:
    """Report the servers that appear to need SSE, if only `after` falls back to it."""
    for name, old in before.servers.items():
        new = after.servers.get(name)
        if not (new and new.is_running and old.is_running and old.server.transport == "http"):
            continue
        if not after.list_platforms(name) or old.server.version.resolve_change(changes.SSE_FALLBACK):
            continue
        for problem in sse_transport.check_server(old.server, deployment):
            if new.server.version.resolve_change(changes.SSE_FALLBACK):
                yield Problem(
                    (*new.server.path, *problem.path),
                    cause=t"Hermes {deployment.target.label:public} falls back to SSE",
                    consequence=t"`{name:name}` starts to expose its tools if it supports only SSE",
                    help=_HELP,
                    severity="warning",
                )


def _build_change(widening: Widening, consequence: Text, deployment: Deployment) -> Problem:
    path = widening.key_path
    if path[ENTRY_DEPTH:] == ("tools",):  # One of the versions ignores the filter list.
        list_paths = [(*path, key) for key in ("include", "exclude")]
        path = next(filter(widening.document.find_node, list_paths), path)
    elif path[:1] == ("platform_toolsets",) and not widening.document.find_node(path):
        path = (SECTION, widening.server)
    return Problem(
        path,
        cause=_describe_cause(path, deployment),
        consequence=consequence,
        help=_HELP,
        severity="warning",
        on_key=True,
        document=widening.document,
    )


RULE = Rule(
    "upgrade-changes-access",
    "Another Hermes version grants different access",
    "With `--upgrade-to X`, this rule compares the deployment on the target and on X. It reports each server that "
    "stops, each gain or loss of tools on a platform, and each other widening, unless a new finding of another rule "
    "already states it.",
    bad='mcp_servers:\n  files:\n    command: files-mcp\n    tools:\n      include: ["read_*"]',
    good="mcp_servers:\n  files:\n    command: files-mcp\n    tools:\n      include: [read_file]",
    check_file=check_file,
    requires=Requirement.UPGRADE,
)
