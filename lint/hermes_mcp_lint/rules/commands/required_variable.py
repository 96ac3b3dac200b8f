"""Variables that the catalog records as required by a package or image."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import Launch
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch
from hermes_mcp_lint.rules.credentials import find_synonym, list_secret_sources
from hermes_mcp_lint.rules.patches import RenameKey, SetValue, suggest_manual_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import is_credential_name
from hermes_mcp_lint.tool_lists.catalog import PackageEntry, RequiredVariable
from hermes_mcp_lint.tool_lists.catalog_lookup import find_launched_entry


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    entry = find_launched_entry(server)
    if launch is None or entry is None or _has_hidden_inputs(server, deployment, launch):
        return
    if entry.dotenv_source and (server.raw.get("cwd") or launch.working_directory):
        return
    defined_names = {name for name, value in server.get_pairs("env").items() if value != ""}
    defined_names.update(variable.name for variable in launch.variables)
    yield from _check_optional_credentials(server, entry)
    for variable in entry.required_variables:
        if variable.is_satisfied(defined_names, launch.argument_texts):
            continue
        if deployment.host.runs_hermes and variable.name in deployment.host.variables:
            continue  # The variable is not missing: it is set for Hermes, but not forwarded.
        yield _build_problem(server, entry, variable)


def _has_hidden_inputs(server: Server, deployment: Deployment, launch: Launch) -> bool:
    """Return whether the server may receive variables that the entry does not show, or is known to start."""
    if launch.is_opaque or not launch.inherits_entry_environment or launch.has_env_file:
        return True
    if launch.container and launch.container.inherits_environment:
        return True
    if server.raw.get("env") is not None and not server.get_pairs("env") and server.raw["env"] != {}:
        return True
    return bool(list_secret_sources(deployment, server.version)) or deployment.get_tool_list(server) is not None


def _check_optional_credentials(server: Server, entry: PackageEntry) -> Problems:
    """Report a key of `env` that is another spelling of a credential variable, if the entry sets none of those."""
    credentials = entry.optional_credentials
    keys = [key for key in server.get_section("env") if isinstance(key, str) and key.isidentifier()]
    if credentials is None or any(name in keys or name in str(server.raw.get("args")) for name in credentials.names):
        return
    for name in credentials.names:
        if (key := find_synonym(name, keys)) and key not in str(server.raw.get("args")):
            yield Problem(
                ("env", key),
                cause=t"{entry.name:public} reads `{name:public}`, not `{key:name}` "
                t"(recorded on {credentials.source.date:public})",
                consequence="the server runs without the credential",
                help=t"rename `{key:name}` to `{name:public}`",
                severity="warning",
                expected_in=Illustration.EXAMPLE,
                fixes=(suggest_manual_fix(t"Rename it to `{name:public}`", RenameKey(("env", key), name)),),
                on_key=True,
            )
            return


def _find_misnamed_key(server: Server, entry: PackageEntry, name: str) -> str | None:
    """Return a key of `env` that the package is not known to read and that resembles `name`."""
    for key in map(str, server.get_section("env")):
        if key in entry.variable_names or not key.isidentifier():
            continue
        if key.upper() == name or (is_credential_name(key) and is_credential_name(name)):
            return key
    return None


def _build_problem(server: Server, entry: PackageEntry, variable: RequiredVariable) -> Problem:
    name = variable.name
    misnamed_key = _find_misnamed_key(server, entry, name)
    is_partly_configured = not (entry.variable_names - {name}).isdisjoint(server.get_section("env"))
    has_evidence = variable.prevents_startup or is_partly_configured or misnamed_key is not None
    help_text = t"add `{name:public}` to `env`, with its value in the .env beside the config"
    fix = suggest_manual_fix(t"Add `{name:public}` to `env`", SetValue(("env", name), f"${{{name}}}"))
    path = ("env",) if "env" in server.raw else ("command",)
    if misnamed_key and name not in server.get_section("env"):
        help_text = t"rename `{misnamed_key:name}` to `{name:public}`, or add `{name:public}` to `env`"
        fix = suggest_manual_fix(t"Rename it to `{name:public}`", RenameKey(("env", misnamed_key), name))
    return Problem(
        path,
        cause=t"{entry.name:public} requires `{name:public}` "
        t"(recorded on {variable.source.date:public}), but `env` does not set it",
        consequence="the server exits at start-up" if variable.prevents_startup else "tool calls may fail",
        help=help_text,
        severity="warning" if has_evidence else "info",
        expected_in=Illustration.EXAMPLE,
        fixes=(fix,),
        on_key=path == ("env",),
    )


RULE = Rule(
    "required-variable",
    "A well-known server lacks a variable that it requires",
    "A stdio server receives only `env` and a few basic variables. The catalog records the variables that each package "
    "requires; it is not consulted for an older pinned version or a server with a tool list.",
    bad="command: uvx\nargs: [alpaca-mcp-server]\nenv:\n  ALPACA_SECRET_KEY: ${FILES_TOKEN}",
    good="command: uvx\nargs: [alpaca-mcp-server]\nenv:\n  ALPACA_API_KEY: ${FILES_TOKEN}\n"
    "  ALPACA_SECRET_KEY: ${FILES_TOKEN}",
    check_server=check_server,
)
