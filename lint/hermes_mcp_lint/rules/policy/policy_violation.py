"""Checks each enabled server, including one that fails to start: repairing it must not violate the policy."""

from copy import replace

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.policy.commands import check_commands
from hermes_mcp_lint.rules.policy.hosts import check_hosts
from hermes_mcp_lint.rules.policy.platforms import PlatformScope, check_allowed_servers, list_platform_scopes
from hermes_mcp_lint.rules.policy.problems import update_extent
from hermes_mcp_lint.rules.policy.tools import ToolChecker, iterate_constraints
from hermes_mcp_lint.rules.rule import Problems, Rule
from hermes_mcp_lint.settings.policy import Policy, parse_policies


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    """Check the config that Hermes loads, which is the backup if the file has a YAML error."""
    settings = deployment.settings
    paths = deployment.policy_paths or ([deployment.path] if deployment.path else [])
    for policy in parse_policies(settings.policy):
        pattern = policy.path_pattern
        if pattern is None or any(settings.matches_policy_path(pattern, path) for path in paths):
            yield from _check_policy(policy, deployment, version)


def _check_policy(policy: Policy, deployment: Deployment, version: VersionTracker) -> Problems:
    config = deployment.get_effective_config(version)
    scopes = list_platform_scopes(policy, deployment, version)
    checked_platforms = frozenset(scope.platform for scope in scopes)
    for server in config.list_servers(version):
        if not (server.is_mapping and server.enabled):
            continue
        if deployment.is_partial and server.raw.keys().isdisjoint(("url", "command", "tools")):
            continue
        server_scopes = [scope for scope in scopes if str(server.name) in scope.server_names]
        for problem in (
            *_check_endpoint(server, policy),
            *check_allowed_servers(str(server.name), server_scopes, config),
            *_check_tools(server, deployment, policy, server_scopes),
        ):
            if problem.span is None:
                document, key_path = config.locate(server.path + problem.path)
                problem = replace(problem, document=document, span=document.get_span(key_path, on_key=problem.on_key))
            yield update_extent(problem, checked_platforms=checked_platforms).prefix_paths(server.path)


def _check_endpoint(server: Server, policy: Policy) -> Problems:
    problems = [
        *(() if policy.allowed_hosts is None else check_hosts(server, policy.allowed_hosts)),
        *(() if policy.allowed_commands is None else check_commands(server, policy.allowed_commands)),
    ]
    for problem in problems:
        if problem.extent and not problem.extent.subject:
            # The host or program is unknown, so any edit of these keys can change it.
            endpoint = [server.expanded.get(key) for key in ("url", "command", "args", "env")]
            problem = update_extent(problem, subject=repr(endpoint))
        yield problem


def _check_tools(server: Server, deployment: Deployment, policy: Policy, scopes: list[PlatformScope]) -> Problems:
    # A server that was renamed after the `--since` revision keeps the restrictions of its previous name.
    server_names = {str(server.name)}
    if deployment.previous and (match := deployment.find_previous_server(server)):
        server_names.add(str(match[1].name))
    tables = dict.fromkeys([policy.restrictions, *(scope.restrictions for scope in scopes)])
    constraints = {constraint: table for table in tables for constraint in iterate_constraints(table, server_names)}
    if not constraints:
        return
    checker = ToolChecker(server, deployment, list(constraints))
    for constraint, table in constraints.items():
        platforms = frozenset(scope.platform for scope in scopes if scope.restrictions == table)
        for problem in checker.check_constraint(constraint):
            yield update_extent(problem, platforms=platforms)


RULE = Rule(
    "policy-violation",
    "The deployment violates the policy in the settings",
    "The `[policy]` table restricts hosts, commands, tools and each platform's servers, and each "
    '`[policy.files."PATTERN"]` does so for the matching configs. They are checked on the '
    "effective config for every target version. What cannot be verified is a violation.",
    bad="mcp_servers:\n  files:\n    command: files-mcp",
    good="mcp_servers:\n  files:\n    command: files-mcp\n    tools:\n      include: [read_file]",
    check_file=check_file,
    keeps_severity=True,
    runs_per_policy=True,
    security_severity=8.0,
    example_files=((".hermes-mcp-lint.toml", '[policy]\ndenied-tools = ["delete_*"]\n'),),
)
