"""References to variables that are not set, and the reason for each."""

from functools import lru_cache
from string.templatelib import Template
from typing import NamedTuple

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, build_message, format_list
from hermes_mcp_lint.core.text import FuzzyMatcher
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.gateway_variables import is_global_variable
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.hermes.variables import REFERENCE
from hermes_mcp_lint.host.dotenv_file import DotenvFile
from hermes_mcp_lint.host.environment import OTHER_MACHINE_HELP, Host
from hermes_mcp_lint.host.gateway import find_serving_service, is_secondary_profile, read_root_variables
from hermes_mcp_lint.host.home import get_default_home
from hermes_mcp_lint.host.machine import cache_probe
from hermes_mcp_lint.host.profile_index import find_defining_profile
from hermes_mcp_lint.host.programs import is_inherited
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
_UNREAD_DOTENV_NAMES = (".env.local", ".env.txt", ".env.production", "env", "secrets.env", "hermes.env")


class _Diagnosis(NamedTuple):
    cause: Text
    help: Text
    severity: Severity = "warning"
    fixes: tuple[SuggestedFix, ...] = ()
    scope: str = ""
    """A prefix for the consequence, if it applies only to some ways of starting Hermes."""


def check_server(server: Server, deployment: Deployment) -> Problems:
    host = deployment.host
    if host.dotenv and host.dotenv.error:
        return  # The variables are unknown.
    for text, names in iterate_references(server):
        unset_names = [name for name in names if _is_unset(name, text, server, deployment)]
        if unset_names:
            diagnosis = _diagnose_unset(unset_names, text, deployment)
        else:
            diagnosis = next(filter(None, (_diagnose_exported(name, text, server, host) for name in names)), None)
        if diagnosis is None:
            continue
        if sources := list_secret_sources(deployment, server.version):
            help_text = t"unless {format_list(sources)} supplies it, {build_message(diagnosis.help)}"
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
    service = find_serving_service(deployment.host, server.version)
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
        cause = t"`{host.bom_variable:name}` is unset because a byte-order mark precedes it in `.env`"
        return _Diagnosis(cause, "save `.env` as UTF-8 without a byte-order mark")
    for name in names:
        diagnosis = (
            _find_malformed_assignment(host, name)
            or _find_unread_assignment(name, host)
            or _find_similar_name(name, text, deployment)
        )
        if diagnosis:
            return diagnosis
    return _Diagnosis(
        t"{format_list(names)} {'is' if len(names) == 1 else 'are':public} not set in `.env` or the environment",
        t"add `{names[0]:name}=...` to the `.env` beside the config; {OTHER_MACHINE_HELP:public}",
        severity=get_unverified_severity(host),
    )


@cache_probe
def _find_malformed_assignment(host: Host, name: str) -> _Diagnosis | None:
    for statement in host.dotenv.statements[:_MAX_SEARCHED_STATEMENTS] if host.dotenv else ():
        location = t"line {statement.line} of `.env`"
        if statement.text.startswith("#"):
            if statement.text.lstrip("# ").removeprefix("export ").startswith(f"{name}="):
                severity = get_unverified_severity(host)
                return _Diagnosis(t"`{name:name}` is commented out on {location}", "remove the `#`", severity=severity)
        elif not statement.name.isidentifier() and name in statement.text:
            help_text = t"write `{name:name}=value` on a line of its own, and close any open quote"
            return _Diagnosis(t"`{name:name}` is in a malformed assignment on {location}", help_text)
        elif f"{name}=" in statement.value:
            help_text = t"start a new line before `{name:name}=`, and close any open quote"
            return _Diagnosis(t"`{name:name}` is part of another variable's value on {location}", help_text)
    return None


def _find_unread_assignment(name: str, host: Host) -> _Diagnosis | None:
    descriptions = [description for description, file in _list_unread_dotenvs(host) if file.values.get(name)]
    if profile := find_defining_profile(name, host):
        descriptions = [t"the `.env` of the profile `{profile:name}`"]
    if not descriptions:
        return None
    cause = t"`{name:name}` is set only in {descriptions[0]}, which Hermes does not load for this config"
    return _Diagnosis(cause, "copy the assignment to the `.env` beside the config")


@cache_probe
def _list_unread_dotenvs(host: Host) -> list[tuple[Template, DotenvFile]]:
    """Return a description and the content of each dotenv file near the config that Hermes does not load."""
    files = [(t"`{name:public}`", host.load_dotenv(host.directory, name)) for name in _UNREAD_DOTENV_NAMES]
    if host.home:
        files.append((t"`~/.env`", host.load_dotenv(host.expand_user("~"), ".env")))
        files.append((t"the `.env` of the default Hermes home", host.load_dotenv(get_default_home(), ".env")))
    return [(description, file) for description, file in files if file]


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
        t"`{name:name}` is not set, but `.env` sets `{similar_name:name}`",
        t"write `${{{similar_name:name}}}`, or rename the variable in `.env`",
        fixes=(suggest_unsafe_fix(t"Reference `{similar_name:name}`", SetValue(text.path, corrected_text)),),
    )


def _diagnose_exported(name: str, text: StringValue, server: Server, host: Host) -> _Diagnosis | None:
    """Diagnose a variable of the process environment that the gateway does not have or does not pass to the profile."""
    if host.find_defining_file(name):
        return None
    service = find_serving_service(host, server.version)
    help_text = t"add `{name:name}=...` to the `.env` beside the config"
    is_exported = host.get_process_variable(name) is not None
    is_in_process = is_exported or (service is not None and name in service.variables)
    is_expanded_by_child = text.path[0] == "args" and (is_inherited(name) or name in server.get_pairs("env"))
    if is_in_process and is_secondary_profile(host, server.version) and not is_global_variable(name):
        cause = t"`{name:name}` is set only in the process environment, which the gateway hides from a named profile"
        return None if is_expanded_by_child else _Diagnosis(cause, help_text, scope="in the gateway ")
    if not is_exported or is_inherited(name) or name == "HERMES_HOME":
        return None
    if is_secondary_profile(host, server.version) and name in read_root_variables(host):
        return None
    if service and name not in service.variables:
        cause = t"`{name:name}` is set in this shell but not in `.env` or `{service.file_name:name}`"
        return _Diagnosis(cause, help_text, scope="in the gateway ")
    if service is None and host.home and not host.is_forced and is_credential_name(name):
        cause = t"`{name:name}` is set in this shell but not in `.env`"
        return _Diagnosis(cause, help_text, severity="info", scope="if a service starts Hermes, ")
    return None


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
