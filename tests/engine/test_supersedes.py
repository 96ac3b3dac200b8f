"""`Rule.supersedes`, on the real rules and on stand-in rules."""

import pytest

from helpers import STDIO, build_config, load_config_file
from hermes_mcp_lint.engine import runner
from hermes_mcp_lint.engine.overlap import map_superseded_names
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.rule import Problem, Rule


def build_rule(name, *, path=("command",), severity="error", change=None, **fields):
    def check_server(server, deployment):
        if change is None or server.version.resolve_change(change):
            yield Problem(path, cause="a defect", help="", severity=severity)

    return Rule(name, "", "", "", "", check_server=check_server, **fields)


@pytest.fixture
def run_rules(monkeypatch):
    def run_with_rules(*rules):
        monkeypatch.setattr(runner, "list_applicable_rules", lambda _: list(rules))
        findings = runner.run_rules(load_config_file(build_config(STDIO)).deployments[0])
        return sorted((finding.rule, finding.severity) for finding in findings)

    return run_with_rules


def test_superseded_names_exist_and_have_no_cycle():
    assert map_superseded_names(list(get_rules().values())).keys() == get_rules().keys()


def test_one_rule_reports_unused_ignores():
    assert [name for name, rule in get_rules().items() if rule.reports_unused_ignores] == ["unused-ignore"]


def test_relation_is_transitive_through_a_rule_without_a_problem_at_the_path(run_rules):
    rules = [build_rule("a", supersedes=("b",)), build_rule("b", path=(), supersedes=("c",)), build_rule("c")]
    assert run_rules(*rules) == [("a", "error"), ("b", "error")]


@pytest.mark.parametrize(("severity", "expected"), [("info", []), ("warning", [("b", "warning")])])
def test_info_supersedes_only_info(run_rules, severity, expected):
    rules = [build_rule("a", severity="info", supersedes=("b",)), build_rule("b", severity=severity)]
    assert run_rules(*rules) == [("a", "info"), *expected]


def test_server_rule_supersedes_file_rule(run_rules):
    problem = Problem(("mcp_servers", "files", "command"), cause="an effect", help="")
    file_rule = Rule("b", "", "", "", "", check_file=lambda *_: iter([problem]))
    assert run_rules(file_rule) == [("b", "error")]
    assert run_rules(build_rule("a", supersedes=("b",)), file_rule) == [("a", "error")]


def test_problem_remains_on_the_versions_that_do_not_supersede_it(run_rules):
    rules = [build_rule("a", change=changes.GLOBS, supersedes=("b",), keeps_severity=True), build_rule("b")]
    assert run_rules(*rules) == [("a", "error"), ("b", "warning")]
