import os
import re
from functools import lru_cache, partial
from typing import NamedTuple

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, build_message, join_texts
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.diagnosis.diagnose import Diagnosis, Redact, diagnose_output, find_errors, quote_line
from hermes_mcp_lint.hermes.logs import Failure
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.known_secrets import iterate_stored_values
from hermes_mcp_lint.host.logs import Logs
from hermes_mcp_lint.rules.evidence.attribution import VAGUE_KINDS, Attribution, attribute_errors
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.secrets.masker import SecretMasker
from hermes_mcp_lint.secrets.server_output import Redactor
from hermes_mcp_lint.tool_lists.tool_list import ToolList

_MAX_CANDIDATES = 3
_CONNECT_HELP = "run with --connect to start the server alone and see its output"
_LAUNCH_KINDS = ("connection-closed", "missing-command", "missing-file", "missing-script", "permission-denied")
_AUTHENTICATION_KINDS = ("http-401", "http-403", "oauth-login", "expired-credential")
_TLS_KINDS = ("certificate-untrusted", "certificate-invalid", "client-certificate", "missing-file")
_EXPLAINED_KINDS = {
    "command-not-found": (*_LAUNCH_KINDS, "line-endings", "executable-format"),
    "command-with-arguments": _LAUNCH_KINDS,
    "container-options": ("needs-terminal",),
    "http-mode": ("timeout", "port-in-use"),
    "invalid-certificate": _TLS_KINDS,
    "launcher-arguments": ("connection-closed", "invalid-arguments"),
    "malformed-authorization": _AUTHENTICATION_KINDS,
    "missing-authentication": _AUTHENTICATION_KINDS,
    "missing-certificate": _TLS_KINDS,
    "missing-oauth-login": _AUTHENTICATION_KINDS,
    "non-mcp-url": ("http-404", "not-mcp"),
    "shell-syntax": _LAUNCH_KINDS,
    "sse-transport": ("wrong-transport",),
    "stale-oauth-state": _AUTHENTICATION_KINDS,
    "unset-variable": (*_AUTHENTICATION_KINDS, "authentication", "unexpanded-variable"),
    "unusable-runtime": ("connection-closed", "runtime-version", "npm-cache-not-writable"),
    "wrong-registry": ("package-not-found",),
}
"""The kinds of diagnosis that the findings of each rule explain."""
_VARIABLE_RULES = ("container-variable", "required-variable", "unforwarded-variable", "unset-variable")


class _Explanation(NamedTuple):
    kind: str
    cause: Text
    help: Text
    line: str = ""
    """The logged line that states the error. It is not redacted: never print it."""


def check_server(server: Server, deployment: Deployment) -> Problems:
    name = str(server.name)
    logs = deployment.logs
    history = logs.get_history(name)
    if not (history and history.failure and server.is_mapping and server.enabled):
        return
    if name not in _map_servers(deployment):  # Hermes does not load a misplaced entry.
        return
    failure = history.failure
    explanation = _explain_failure(server, deployment, logs, failure)
    caveat = _find_caveat(server, deployment, logs, failure)
    time = failure.time.strftime("%Y-%m-%d %H:%M:%S")
    cause = build_message(t"Hermes failed to start this server at {time:public}: ", explanation.cause)
    yield Problem(
        (),
        cause=t"{cause} ({caveat:public})" if caveat else cause,
        help=explanation.help,
        severity="info" if caveat else "warning",
        on_key=True,
        is_explained_by=None if caveat else partial(_is_explained_by, explanation),
    )


def _find_caveat(server: Server, deployment: Deployment, logs: Logs, failure: Failure) -> str | None:
    """Return why the server may no longer fail."""
    if isinstance(deployment.connection_results.get(str(server.name)), ToolList):
        return "--connect succeeds, so either it is fixed or Hermes's environment differs"
    if not deployment.is_entry_unchanged_since(server, failure.time):
        return "the config or `.env` has changed since"
    level = str(deployment.get_value(("logging", "level"), server.version)).upper()
    if str(server.name) not in logs.servers or level in ("WARNING", "ERROR", "CRITICAL"):
        return "`agent.log` cannot show whether it has started since"
    return None


def _explain_failure(server: Server, deployment: Deployment, logs: Logs, failure: Failure) -> _Explanation:
    # A secret that `.env` no longer has cannot be redacted.
    may_quote = logs.dotenv_time is None or logs.dotenv_time <= failure.time
    redact = _build_redactor(deployment).mask_error
    diagnoses = [diagnose_output(reason, redact) for reason in failure.reasons]
    diagnosis = min(filter(None, diagnoses), key=_get_vagueness, default=None)
    reason = _explain_reason(diagnosis, failure, redact, may_quote=may_quote)
    attribution = _attribute_errors(deployment).get(str(server.name))
    if not (attribution and attribution.lines and reason.kind in (*VAGUE_KINDS, "timeout")):
        return reason
    output = _explain_output(attribution, redact, _find_interpreter(server, deployment), may_quote=may_quote)
    if reason.kind == "connection-closed":
        return output
    return output._replace(cause=join_texts("; ", [reason.cause, output.cause]))


def _get_vagueness(diagnosis: Diagnosis) -> int:
    return {"unknown": 2, "connection-closed": 1}.get(diagnosis.kind, 0)


def _explain_reason(diagnosis: Diagnosis | None, failure: Failure, redact: Redact, *, may_quote: bool) -> _Explanation:
    if diagnosis:
        return _describe_diagnosis(diagnosis, may_quote=may_quote)
    cause = quote_line(failure.reasons[0], redact) if may_quote else ""
    return _Explanation("unknown", cause or "the reason is in `logs/errors.log`", _CONNECT_HELP)


def _explain_output(attribution: Attribution, redact: Redact, program: str, *, may_quote: bool) -> _Explanation:
    diagnoses = {item.line: item for item in find_errors(attribution.output, redact, program=program)}
    candidates = []
    for line in attribution.lines[:_MAX_CANDIDATES]:
        if diagnosis := diagnoses.get(line) or diagnose_output(line, redact, program=program):
            candidates.append(_describe_diagnosis(diagnosis, may_quote=may_quote))
        else:
            cause = t"it exited after printing: {quote_line(line, redact)}" if may_quote else "it exited"
            candidates.append(_Explanation("unknown", cause, _CONNECT_HELP))
    if len(candidates) > 1:
        causes = join_texts("; or ", [candidate.cause for candidate in candidates])
        return _Explanation("unknown", t"several servers failed at once, and probably {causes}", _CONNECT_HELP)
    prefix = "" if attribution.is_certain else "probably "
    return candidates[0]._replace(cause=build_message(prefix, candidates[0].cause))


def _describe_diagnosis(diagnosis: Diagnosis, *, may_quote: bool) -> _Explanation:
    if may_quote:
        return _Explanation(diagnosis.kind, diagnosis.cause, diagnosis.help, diagnosis.line)
    return _Explanation(diagnosis.kind, diagnosis.summary, diagnosis.generic_help)


def _find_interpreter(server: Server, deployment: Deployment) -> str:
    """Return the interpreter that `command` is, or that its shebang names by path; "" if it is unknown."""
    command = str(server.expanded.get("command", ""))
    if re.fullmatch(r"python[\d.]*|node", os.path.basename(command)):
        return command
    path = deployment.host.find_executable(command, deployment.host.get_variable("PATH") or "")
    match = re.match(r"#! ?(\S*/python[\d.]*)\s", (path and deployment.host.read_first_line(path)) or "")
    return match[1] if match else ""


def _is_explained_by(explanation: _Explanation, rule: str, severity: Severity, subjects: frozenset[str]) -> bool:
    """Info about a command or a variable is common on working servers, so the log must name its subject."""
    if rule == "connection-failed":
        return True
    if rule in _VARIABLE_RULES and subjects.intersection(re.findall(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+", explanation.line)):
        return True
    if explanation.kind not in _EXPLAINED_KINDS.get(rule, ()):
        return False
    if severity != "info" or explanation.kind in _AUTHENTICATION_KINDS:
        return True
    return not subjects.isdisjoint(re.findall(r"'([^']+)'", explanation.line))


@lru_cache(maxsize=1)
def _map_servers(deployment: Deployment) -> dict[str, Server]:
    servers = deployment.list_servers(deployment.target.track_newest())
    return {str(server.name): server for server in servers if server.is_mapping}


@lru_cache(maxsize=1)
def _attribute_errors(deployment: Deployment) -> dict[str, Attribution]:
    logs = deployment.logs
    servers = list(_map_servers(deployment).values())
    histories = {str(server.name): logs.get_history(str(server.name)) for server in servers}
    failures = {name: history.failure for name, history in histories.items() if history and history.failure}
    return attribute_errors(servers, failures, logs.stderr)


@lru_cache(maxsize=1)
def _build_redactor(deployment: Deployment) -> Redactor:
    """Include the values of every server, since a line can be attributed to the wrong one."""
    masker = SecretMasker(deployment.document.source, deployment.list_documents(), [deployment.host.get_variable])
    servers = list(_map_servers(deployment).values())
    stored_values = {value for server in servers for value in iterate_stored_values(deployment.host, server.name)}
    return Redactor(servers, masker, stored_values)


RULE = Rule(
    name="logged-failure",
    summary="Hermes logged that the server's last start failed",
    reason="The message has the time and the cause, from `logs/agent.log` and `logs/mcp-stderr.log`. It is info if "
    "the config or `.env` has changed since, and disappears once Hermes has started the server.",
    bad="command: files-mcp",
    good="command: files-mcp\nenv:\n  FILES_ROOT: /srv/files",
    check_server=check_server,
    requires=Requirement.LOGS,
    example_files=(
        (
            "logs/agent.log",
            "2026-11-02 09:30:01,000 WARNING tools.mcp_tool: "
            "Failed to connect to MCP server 'files' (command=files-mcp): Connection closed\n",
        ),
        (
            "logs/mcp-stderr.log",
            "===== [2026-11-02 09:30:00] starting MCP server 'files' =====\nError: FILES_ROOT is not set\n",
        ),
    ),
)
