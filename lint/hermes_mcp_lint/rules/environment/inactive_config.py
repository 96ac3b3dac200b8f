"""Configs that Hermes does not use because another home or profile is selected."""

from hermes_mcp_lint.core.message import Text, format_list
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.home import DEFAULT_PROFILE, get_profile_name, get_root_directory
from hermes_mcp_lint.host.selection import SelectedHome, Selector, find_other_selected_home, read_server_names
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_file(deployment: Deployment, _version: VersionTracker) -> Problems:
    host = deployment.host
    directory = host.directory
    if directory is None or deployment.is_partial or deployment.document.root is None:
        return
    if deployment.document.find_node((SECTION,)) is None:
        yield from _check_inheritance(directory, host)
        return
    selected_home = find_other_selected_home(host)
    if selected_home is None:
        return
    selected_names = set(read_server_names(selected_home.directory, host))
    missing_names = [name for name in map(str, deployment.loaded_entries) if name not in selected_names]
    if not missing_names:
        return
    is_same_root = host.is_same_file(get_root_directory(selected_home.directory), get_root_directory(directory))
    cause, help_text = _describe_selection(selected_home, host)
    yield Problem(
        (SECTION,),
        cause=cause,
        consequence=t"Hermes does not load {format_list(missing_names)}",
        help=help_text,
        severity="info" if is_same_root and selected_names else "warning",
        on_key=True,
        affects_all_servers=True,
    )


def _describe_selection(selected_home: SelectedHome, host: Host) -> tuple[Text, Text]:
    """Return the cause and the help text for `selected_home`."""
    match selected_home.selector:
        case Selector.VARIABLE:
            return (
                "HERMES_HOME selects another config",
                "add the entries to $HERMES_HOME/config.yaml, or unset HERMES_HOME",
            )
        case Selector.SERVICE:
            return (
                "HERMES_HOME in the gateway service selects another config",
                "add the entries to that config, or run `hermes gateway install --force`",
            )
        case Selector.ACTIVE_PROFILE if not host.is_directory(selected_home.directory):
            return "`active_profile` names a profile that does not exist", "run `hermes profile use default`"
        case Selector.ACTIVE_PROFILE:
            profile = get_profile_name(selected_home.directory)
            return (
                t"`active_profile` selects the profile `{profile:name}`",
                t"add the entries to profiles/{profile:name}/config.yaml, or run `hermes profile use default`",
            )


def _check_inheritance(directory: str, host: Host) -> Problems:
    if get_profile_name(directory) == DEFAULT_PROFILE:
        return
    if root_names := read_server_names(get_root_directory(directory), host):
        yield Problem(
            (),
            cause="this profile has no `mcp_servers` and does not inherit those of the default profile",
            consequence=t"Hermes does not load {format_list(root_names)}",
            help="copy the entries to this file, or write `mcp_servers: {}` if the profile needs none",
            severity="info",
        )


RULE = Rule(
    "inactive-config",
    "Hermes uses another config, which lacks these servers",
    "HERMES_HOME, the `active_profile` file or the gateway service can select another home, and a profile does not "
    "inherit the servers of the default profile. The finding is a warning if the selected home is unrelated or has "
    "no server, and otherwise info. A profile with `mcp_servers: {}` is not reported.",
    bad="mcp_servers:\n  documents:\n    command: files-mcp",
    good="mcp_servers:\n  files:\n    command: files-mcp",
    check_file=check_file,
    requires=Requirement.HOST,
    example_files=(
        ("active_profile", "work\n"),
        ("profiles/work/config.yaml", "mcp_servers:\n  files:\n    command: files-mcp\n"),
    ),
)
