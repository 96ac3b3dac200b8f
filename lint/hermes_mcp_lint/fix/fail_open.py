"""Detects fixes that would start a server whose intended restrictions are not in effect."""

from functools import cached_property
from typing import Any

from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.rules import list_applicable_rules
from hermes_mcp_lint.rules.keys.unknown_key import PROTECTION_KEYS
from hermes_mcp_lint.rules.rule import Problem, Rule


def may_start_server(old: Server, new: Server) -> bool:
    """Return whether changing `old` to `new` may turn a server that fails into one that works."""
    if not new.enabled:
        return False
    return len(new.defects) < len(old.defects) or _serialize_connection(old) != _serialize_connection(new)


def _serialize_connection(server: Server) -> str:
    return repr({key: value for key, value in server.effective_config.items() if key not in PROTECTION_KEYS})


class FailOpenDetector:
    """Finds entries with a finding that fails open, even if its rule is deselected or suppressed."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._results_by_name: dict[Any, bool] = {}

    def fails_open(self, name: Any) -> bool:
        """Return whether the entry `name` has such a finding on any target version."""
        if name not in self._results_by_name:
            deployment = self._deployment
            entry = deployment.loaded_entries[name]
            results = deployment.target.evaluate_versions(
                lambda version: self._check_server(deployment.build_server(entry, version))
            )
            self._results_by_name[name] = name in self._overridden_names or any(result for _, result in results)
        return self._results_by_name[name]

    @cached_property
    def _overridden_names(self) -> set[Any]:
        """The servers in which a duplicate key replaces a protection, or the whole entry, with another value."""
        names = set()
        for path, _, (_, earlier), (_, later) in self._deployment.document.find_duplicates():
            match path:
                case (section, name, *keys) if section == SECTION and earlier.to_value() != later.to_value():
                    if not keys or keys[0] in PROTECTION_KEYS:
                        names.add(name)
        return names

    @cached_property
    def _rules(self) -> list[Rule]:
        return list_applicable_rules(self._deployment)

    def _check_server(self, server: Server | None) -> bool:
        return server is not None and any(
            _is_fail_open(server, rule, problem)
            for rule in self._rules
            if rule.check_server and rule.is_default
            for problem in rule.check_server(server, self._deployment)
        )


def _is_fail_open(server: Server, rule: Rule, problem: Problem) -> bool:
    if problem.severity == "info":
        return False
    if rule.fails_open_from and SEVERITY_RANKS[problem.severity] >= SEVERITY_RANKS[rule.fails_open_from]:
        return True
    if problem.path in server.defects_by_path:  # this value stops the server
        return False
    if problem.path[:2] == ("tools", "include") and server.filter.mode == "include":  # a wrong entry allows less
        return False
    return bool(problem.path) and problem.path[0] in PROTECTION_KEYS
