"""Variables that Hermes has, but does not pass to the server that needs them."""

import re

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import Launch, Launcher
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.services import find_gateway_service
from hermes_mcp_lint.rules.credentials import find_synonym, list_secret_sources, may_contain_credential
from hermes_mcp_lint.rules.environment.references import collect_mentioned_names
from hermes_mcp_lint.rules.environment.variable_catalog import VariableGroup, list_variable_groups
from hermes_mcp_lint.rules.environment.variable_owners import (
    get_installer_key_name,
    list_named_variables,
)
from hermes_mcp_lint.rules.patches import InsertItems, Patch, SetValue, suggest_manual_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule
from hermes_mcp_lint.secrets.patterns import is_credential_name
from hermes_mcp_lint.tool_lists.catalog import PackageEntry
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry, find_launched_entry

_MAX_REPORTED_NAMES = 20
_SYSTEM_TRUST_STORES = (
    "/etc/ssl/certs",
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/ssl/cert.pem",
    "/etc/pki/tls/certs/ca-bundle.crt",
)


def check_server(server: Server, deployment: Deployment) -> Problems:
    if server.is_http:
        yield from _check_remote_credential(server, deployment)
        return
    launch = server.launch
    if launch is None or ("env",) in server.defects_by_path:
        return
    if launch.has_env_file:
        return
    passed_names = {*map(str, server.get_pairs("env")), *(variable.name for variable in launch.variables)}
    if not launch.ssh_destination:
        yield from _check_server_variables(server, deployment, launch, passed_names)
    yield from _check_machine_variables(server, deployment.host, launch, passed_names)


def _list_unused_variables(server: Server, deployment: Deployment) -> list[str]:
    """Return the variables that are named after `server` and that nothing in the deployment references."""
    names = list_named_variables(server, deployment.host)
    installer_key = get_installer_key_name(server)
    if deployment.host.variables.get(installer_key):
        names = list(dict.fromkeys([installer_key, *names]))
    return [name for name in names[:_MAX_REPORTED_NAMES] if name not in collect_mentioned_names(deployment)]


def _has_credential(server: Server) -> bool:
    """Return whether `server` has a key, a flag or a variable whose name denotes a credential."""
    labels = [str(text.path[-1]) for text in server.strings if text.path[0] in ("env", "headers")]
    labels += [argument.partition("=")[0] for argument in server.arguments if argument.startswith("-")]
    has_header = any(label.lower().endswith(("header", "headers")) for label in labels)
    return has_header or any(map(is_credential_name, labels))


def _check_remote_credential(server: Server, deployment: Deployment) -> Problems:
    url = str(server.raw["url"])
    has_url_credential = "${" in url or may_contain_credential(url)
    if server.uses_oauth or has_url_credential or _has_credential(server) or "client_cert" in server.raw:
        return
    names = list(filter(is_credential_name, _list_unused_variables(server, deployment)))
    if not names:
        return
    name = names[0]
    header_value = f"Bearer ${{{name}}}"
    is_saved = deployment.host.find_defining_file(name) is not None
    is_for_server = is_saved and "MCP" in name.split("_")
    # A local server can have the credential itself, and `missing-authentication` covers the catalog's endpoints.
    is_unknown_service = url.startswith("https://") and find_catalog_entry(server) is None
    # A name prefix is too little evidence to send a credential to a remote host without review.
    suggest = suggest_unsafe_fix if is_for_server else suggest_manual_fix
    yield Problem(
        ("headers",),
        cause=t"`{name:name}` is set, but no header references it",
        consequence="requests carry no credential",
        help=t"add `Authorization: Bearer ${{{name:name}}}` to `headers`, or the header that the server documents",
        severity="warning" if is_for_server or (is_saved and is_unknown_service) else "info",
        fixes=(suggest("Send it as a bearer token", SetValue(("headers", "Authorization"), header_value)),),
        on_key=True,
    )


def _check_server_variables(server: Server, deployment: Deployment, launch: Launch, passed_names: set[str]) -> Problems:
    entry = find_catalog_entry(server)
    package = entry if isinstance(entry, PackageEntry) else None
    blank_names = {text.path[-1] for text in server.strings if text.path[0] == "env" and not text.raw}
    sources = (
        _map_required_variables(server, deployment, launch, package, passed_names - blank_names) if package else {}
    )
    is_certain = bool(sources)
    if not sources:
        names = _list_candidates(server, deployment, package, passed_names)
        sources = {name: name for name in names}
        is_certain = _has_saved_credential(server, deployment.host, launch, package, names)
    if not sources:
        return
    may_be_supplied = launch.is_opaque or (package and package.dotenv_source and "cwd" in server.effective_config)
    if may_be_supplied or list_secret_sources(deployment, server.version):
        is_certain = False
    severity: Severity = "warning" if is_certain else "info"
    consequence = "the server does not receive it" if len(sources) == 1 else "the server does not receive them"
    yield _build_problem(sources, launch, consequence, severity=severity)


def _list_candidates(
    server: Server, deployment: Deployment, package: PackageEntry | None, passed_names: set[str]
) -> list[str]:
    """Return the variables that are set and not passed, and that `package` reads or that are named after `server`."""
    candidates = _list_unused_variables(server, deployment)
    if package and package.optional_credentials:
        candidates += package.optional_credentials.names
    has_credential = _has_credential(server)
    return [
        name
        for name in dict.fromkeys(candidates)
        if name not in passed_names
        and deployment.host.variables.get(name)
        and not (has_credential and is_credential_name(name))
    ]


def _has_saved_credential(
    server: Server, host: Host, launch: Launch, package: PackageEntry | None, names: list[str]
) -> bool:
    """Return whether a `.env` file sets a credential in `names` that `server` cannot obtain in another way."""
    saved_names = {name for name in names if is_credential_name(name) and host.find_defining_file(name)}
    if package is None:
        return bool(saved_names) and not _may_load_own_settings(server, launch)
    if server.get_pairs("env") or launch.wrappers:
        return False  # The variables may select an instance or a login method that needs no credential.
    # The catalog's facts for the newest version also confirm a name for an older one.
    newest = find_launched_entry(server, ignore_version=True) or package
    return not saved_names.isdisjoint(newest.variable_names)


def _map_required_variables(
    server: Server, deployment: Deployment, launch: Launch, package: PackageEntry, passed_names: set[str]
) -> dict[str, str]:
    """Map each variable that `package` requires and does not receive to the host variable that can supply it."""
    host = deployment.host
    arguments = [argument.text for argument in launch.server_arguments]
    saved_names = [name for name, value in host.dotenv.values.items() if value] if host.dotenv else []
    sources = {}
    for requirement in package.required_variables:
        if requirement.is_satisfied(passed_names, arguments):
            continue
        name = next((name for name in (requirement.name, *requirement.alternatives) if name in host.variables), None)
        if name:
            sources[name] = name
        elif not _has_credential(server) and (synonym := find_synonym(requirement.name, saved_names)):
            sources[requirement.name] = synonym
    return sources


def _may_load_own_settings(server: Server, launch: Launch) -> bool:
    """Return whether `server` is a local script, a wrapper or a bridge, which can obtain a credential itself."""
    if launch.bridged_url or launch.wrappers or "cwd" in server.effective_config:
        return True
    return launch.package is None and (launch.launcher is not None or "/" in launch.program.text)


def _check_machine_variables(server: Server, host: Host, launch: Launch, passed_names: set[str]) -> Problems:
    """Report each group of machine or toolchain variables that `server` depends on and does not receive."""
    service = find_gateway_service(host)
    variables = (service.variables if service else {}) | host.variables
    command_line = " ".join([str(server.effective_config["command"]), *server.arguments]).lower()
    for group in list_variable_groups():
        names = [name for name in group.names if _is_customized(name, variables.get(name), host)]
        if names and passed_names.isdisjoint(group.names) and _is_applicable(group, launch, command_line):
            names += [name for name in group.companion_names if variables.get(name) and name not in passed_names]
            sources = {name: name for name in names}
            yield _build_problem(sources, launch, group.consequence, severity="info", is_for_client=group.is_for_client)


def _is_applicable(group: VariableGroup, launch: Launch, command_line: str) -> bool:
    if launch.launcher is Launcher.CONTAINER_RUN and not launch.ssh_destination and group.applies_to_containers:
        return True
    if (launch.container or launch.ssh_destination) and not group.is_for_client:
        return False  # The paths of this machine are invalid where the server runs.
    if group.exemption_pattern and re.search(group.exemption_pattern, command_line):
        return False
    return bool(re.search(group.command_pattern, command_line))


def _is_customized(name: str, value: str | None, host: Host) -> bool:
    """Return whether `name` is set, other than by a system image that exports its own trust store."""
    return bool(value) and (value not in _SYSTEM_TRUST_STORES or host.find_defining_file(name) is not None)


def _build_problem(
    sources: dict[str, str], launch: Launch, consequence: str, *, severity: Severity, is_for_client: bool = False
) -> Problem:
    """`sources` maps each key to add to `env` to the variable that supplies its value."""
    patches: list[Patch] = [SetValue(("env", key), f"${{{name}}}") for key, name in sources.items()]
    names = list(sources.values())
    first_key = next(iter(sources))
    help_text = t"add `{first_key:name}: ${{{names[0]:name}}}` to `env`"
    if launch.container and not is_for_client:
        help_text += t" and `-e {first_key:name}` to `args`"
        options = [argument for key in sources for argument in ("-e", key)]
        patches.append(InsertItems(("args", launch.container.subcommand_index + 1), options))
    if len(names) > 1:
        help_text += t", and likewise for each other variable"
    return Problem(
        ("env",),
        cause=t"{format_list(names)} {'is' if len(names) == 1 else 'are':public} set for Hermes but missing from `env`",
        consequence=consequence,
        help=help_text,
        severity=severity,
        fixes=() if launch.script else (suggest_unsafe_fix("Forward the variables", *patches),),
        on_key=True,
    )


RULE = Rule(
    "unforwarded-variable",
    "A variable that is meant for a server never reaches it",
    "A stdio server inherits only PATH, HOME and a few other variables, and a remote server receives only `headers`. "
    "The rule reports a variable in `.env` or the environment that the catalog lists for the server or that is named "
    "after it, and proxy, CA and toolchain variables. A required variable, or a credential in `.env` for an entry "
    "that passes none, is a warning; the rest is info.",
    bad="command: files-mcp",
    good="command: files-mcp\nenv:\n  FILES_TOKEN: ${MCP_FILES_API_KEY}",
    check_server=check_server,
    requires=Requirement.HOST,
    example_files=((".env", "MCP_FILES_API_KEY=abc\n"),),
)
