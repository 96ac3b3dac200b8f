"""The checks of `unset-variable`, which look for the reason why a referenced variable is unset."""

from functools import lru_cache
from typing import NamedTuple

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.text import FuzzyMatcher, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.hermes.variables import REFERENCE
from hermes_mcp_lint.host.environment import OTHER_MACHINE_HELP, Host
from hermes_mcp_lint.host.programs import is_inherited
from hermes_mcp_lint.host.services import find_gateway_service
from hermes_mcp_lint.host.unread_files import describe_unread_dotenv
from hermes_mcp_lint.rules.credentials import list_secret_sources
from hermes_mcp_lint.rules.environment.references import (
    collect_mentioned_names,
    get_unverified_severity,
    iterate_references,
)
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.secrets.patterns import is_credential_name, looks_random

_MIN_NAME_SIMILARITY = 0.85
_MAX_SEARCHED_STATEMENTS = 1000


class _Diagnosis(NamedTuple):
    cause: str
    help: str
    severity: Severity = "warning"
    fixes: tuple[SuggestedFix, ...] = ()
    scope: str = ""
    """A prefix for the consequence, if it applies only to some ways of starting Hermes."""


def check_references(server: Server, deployment: Deployment) -> Problems:
    host = deployment.host
    if host.dotenv and host.dotenv.error:
        return  # `unreadable-dotenv` reports that the variables are unknown.
    for text, names in iterate_references(server):
        unset_names = [name for name in names if _is_unset(name, text, server, deployment)]
        if unset_names:
            diagnosis = _diagnose_unset(unset_names, text, deployment)
        else:
            diagnosis = next(filter(None, (_diagnose_exported(name, host) for name in names)), None)
        if diagnosis is None:
            continue
        if sources := list_secret_sources(deployment, server.version):
            help_text = f"unless {format_list(sources)} supplies it, {diagnosis.help}"
            diagnosis = diagnosis._replace(help=help_text, severity="info")
        yield Problem(
            text.path,
            cause=diagnosis.cause,
            consequence=diagnosis.scope + _describe_consequence(text, server),
            help=diagnosis.help,
            severity=diagnosis.severity,
            fixes=diagnosis.fixes,
        )


def _is_unset(name: str, text: StringValue, server: Server, deployment: Deployment) -> bool:
    if server.lookup(name) is not None:
        return False
    if text.path[0] == "args" and name in server.get_pairs("env"):
        return False  # A shell or a bridge expands the reference from the server's environment.
    service = find_gateway_service(deployment.host)
    if service and name in service.variables:
        return False
    return deployment.get_value(("secrets", "onepassword", "env", name), server.version) is None or (
        "secrets.onepassword" not in list_secret_sources(deployment, server.version)
    )


def _describe_consequence(text: StringValue, server: Server) -> str:
    if text.path == ("enabled",):
        return "the server stays enabled"
    if text.path[0] in ("url", "headers") and server.version.resolve_change(changes.UNSET_VARIABLE_FAILS):
        return "the server fails to start"
    if text.path[0] == "env" and REFERENCE.fullmatch(text.raw):
        return "the server does not receive the value"
    return "the reference is used as literal text"


def _diagnose_unset(names: list[str], text: StringValue, deployment: Deployment) -> _Diagnosis | None:
    host = deployment.host
    if host.bom_variable in names:
        cause = f"`{host.bom_variable}` is unset because a byte-order mark precedes it in `.env`"
        return _Diagnosis(cause, "save `.env` as UTF-8 without a byte-order mark")
    for name in names:
        diagnosis = (
            _find_malformed_assignment(name, host)
            or _find_unread_assignment(name, host)
            or _find_similar_name(name, text, deployment)
        )
        if diagnosis:
            return diagnosis
    return _Diagnosis(
        f"{format_list(names)} {'is' if len(names) == 1 else 'are'} not set in `.env` or the environment",
        f"add `{names[0]}=...` to the `.env` beside the config; {OTHER_MACHINE_HELP}",
        severity=get_unverified_severity(host),
    )


@lru_cache(maxsize=1024)
def _find_malformed_assignment(name: str, host: Host) -> _Diagnosis | None:
    for statement in host.dotenv.statements[:_MAX_SEARCHED_STATEMENTS] if host.dotenv else ():
        location = f"line {statement.line} of `.env`"
        if statement.text.startswith("#"):
            if statement.text.lstrip("# ").removeprefix("export ").startswith(f"{name}="):
                severity = get_unverified_severity(host)
                return _Diagnosis(f"`{name}` is commented out on {location}", "remove the `#`", severity=severity)
        elif not statement.name.isidentifier() and name in statement.text:
            help_text = f"write `{name}=value` on a line of its own, and close any open quote"
            return _Diagnosis(f"`{name}` is in a malformed assignment on {location}", help_text)
        elif f"{name}=" in statement.value:
            help_text = f"start a new line before `{name}=`, and close any open quote"
            return _Diagnosis(f"`{name}` is part of another variable's value on {location}", help_text)
    return None


def _find_unread_assignment(name: str, host: Host) -> _Diagnosis | None:
    if description := describe_unread_dotenv(name, host):
        cause = f"`{name}` is set only in {description}, which Hermes does not load for this config"
        return _Diagnosis(cause, "copy the assignment to the `.env` beside the config")
    return None


@lru_cache(maxsize=1)
def _build_name_matcher(deployment: Deployment) -> FuzzyMatcher:
    """Return a matcher for the names in `.env` that the config does not use."""
    dotenv = deployment.host.dotenv
    unused_names = (dotenv.values.keys() if dotenv else set()) - collect_mentioned_names(deployment)
    names = [name for name in sorted(unused_names) if name.replace("-", "_").isidentifier() and not looks_random(name)]
    return FuzzyMatcher(names, cutoff=_MIN_NAME_SIMILARITY)


@lru_cache(maxsize=1024)
def _match_name(name: str, matcher: FuzzyMatcher) -> str | None:
    """Cache the result, which would otherwise differ between versions once `matcher` reaches its limit."""
    return matcher.find_nearest(name)


def _find_similar_name(name: str, text: StringValue, deployment: Deployment) -> _Diagnosis | None:
    similar_name = _match_name(name, _build_name_matcher(deployment))
    if similar_name is None:
        return None
    corrected_text = REFERENCE.sub(
        lambda match: f"${{{similar_name}}}" if match[1].strip().removeprefix("env:") == name else match[0], text.raw
    )
    return _Diagnosis(
        f"`{name}` is not set, but `.env` sets `{similar_name}`",
        f"write `${{{similar_name}}}`, or rename the variable in `.env`",
        fixes=(suggest_unsafe_fix(f"Reference `{similar_name}`", SetValue(text.path, corrected_text)),),
    )


def _diagnose_exported(name: str, host: Host) -> _Diagnosis | None:
    """Diagnose a variable that the linter can read, but that the gateway service cannot."""
    if host.find_defining_file(name):
        return None
    service = find_gateway_service(host)
    if host.get_process_variable(name) is None or is_inherited(name) or name == "HERMES_HOME":
        return None
    help_text = f"add `{name}=...` to the `.env` beside the config"
    if service and name not in service.variables:
        cause = f"`{name}` is set in this shell but not in `.env` or `{service.file_name}`"
        return _Diagnosis(cause, help_text, scope="in the gateway ")
    if service is None and host.home and not host.is_forced and is_credential_name(name):
        cause = f"`{name}` is set in this shell but not in `.env`"
        return _Diagnosis(cause, help_text, severity="info", scope="if a service starts Hermes, ")
    return None


def check_server(server: Server, deployment: Deployment) -> Problems:
    if deployment.host.runs_hermes:
        yield from check_references(server, deployment)


RULE = Rule(
    "unset-variable",
    "A variable is not set on this machine",
    "Hermes sends an unset `${NAME}` as literal text. The finding is a warning if the files show the cause: the "
    "variable is misspelled in `.env`, is on a malformed line, follows a byte-order mark, is in another profile's "
    "`.env`, or is exported in the shell but not in the gateway service. Otherwise Hermes may get it elsewhere, so it "
    "is info, or a warning with `--host`. It is always info if a source in `secrets` is enabled.",
    bad="command: files-mcp\nenv:\n  FILES_TOKEN: ${FILES_TOKNE}",
    good="command: files-mcp\nenv:\n  FILES_TOKEN: ${FILES_TOKEN}",
    check_server=check_server,
    supersedes=("container-variable", "missing-authentication", "non-mcp-url", "oauth-scope", "relative-path"),
    requires=Requirement.HOST,
)
