"""The rule registry. Each subpackage lists its rules in `RULES`; their order has no effect on the findings."""

import os
from functools import cache
from operator import attrgetter

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.rules import commands, filters, keys, network, syntax, toolsets, values
from hermes_mcp_lint.rules.rule import Rule

_GENERAL_RULES = (
    *commands.RULES,
    *toolsets.RULES,
    *filters.RULES,
    *keys.RULES,
    *network.RULES,
    *syntax.RULES,
    *values.RULES,
)


@cache
def get_rules() -> dict[str, Rule]:
    """Return every rule by name, sorted."""
    return {rule.name: rule for rule in list_applicable_rules(None)}


def list_applicable_rules(deployment: Deployment | None) -> list[Rule]:
    """Return the rules whose inputs `deployment` has, sorted by name; for None, all rules.

    A subpackage is imported only if it applies, which shortens both start-up and the check of each server.
    """
    rules = list(_GENERAL_RULES)
    if deployment is None or deployment.previous is not None:
        from hermes_mcp_lint.rules import access

        rules += access.RULES
    if deployment is None or deployment.snapshot or deployment.connection_results or deployment.has_evidence:
        from hermes_mcp_lint.rules import connection

        rules += connection.RULES
    if deployment is None or deployment.host.runs_hermes or deployment.host.dotenv or deployment.host.server_files:
        from hermes_mcp_lint.rules import environment

        rules += environment.RULES
    if deployment is None or deployment.connection_results or _needs_evidence_rules(deployment):
        from hermes_mcp_lint.rules import evidence

        rules += evidence.RULES
    if deployment is None or deployment.settings.has_policy:
        from hermes_mcp_lint.rules import policy

        rules += policy.RULES
    if deployment is None or deployment.list_documents() != [deployment.document]:
        from hermes_mcp_lint.rules import side_files

        rules += side_files.RULES
    if deployment is None or deployment.earlier_target:
        from hermes_mcp_lint.rules import upgrade

        rules += upgrade.RULES
    if deployment:
        rules = [rule for rule in rules if rule.requires is None or rule.requires.is_met_by(deployment)]
    return sorted(rules, key=attrgetter("name"))


def _needs_evidence_rules(deployment: Deployment) -> bool:
    if not deployment.has_evidence:
        return False
    host, settings = deployment.host, deployment.settings
    needs_usage = "unused-tool" in (*(settings.select or ()), *settings.extend_select)
    return needs_usage or host.is_directory(os.path.join(str(host.directory), "logs"))
