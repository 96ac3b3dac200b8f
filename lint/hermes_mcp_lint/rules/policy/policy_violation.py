from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.rules.policy.evaluation import evaluate_policy
from hermes_mcp_lint.rules.rule import Problems, Rule


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    """`version` is never narrowed, so the engine keeps the severity of a version-dependent violation."""
    if deployment.settings.policy:
        yield from evaluate_policy(deployment)


RULE = Rule(
    "policy-violation",
    "The deployment violates the policy in the settings",
    "The `[policy]` table restricts hosts, commands, tools and each platform's servers. It is checked on the "
    "effective config for every target version. What cannot be verified is a violation.",
    bad="mcp_servers:\n  files:\n    command: files-mcp",
    good="mcp_servers:\n  files:\n    command: files-mcp\n    tools:\n      include: [read_file]",
    check_file=check_file,
    security_severity=8.0,
    example_files=((".hermes-mcp-lint.toml", '[policy]\ndenied-tools = ["delete_*"]\n'),),
)
