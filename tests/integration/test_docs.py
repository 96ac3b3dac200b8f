"""Checks the manual against the product."""

import re
import runpy

import pytest

from helpers import ROOT, lint_config, run_cli, run_cli_json, write_file
from hermes_mcp_lint import __version__
from hermes_mcp_lint.check.settings_lookup import load_settings
from hermes_mcp_lint.hermes.versions import NEWEST, OLDEST
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.settings.options import Settings

UPDATER = runpy.run_path(str(ROOT / "scripts/update_docs.py"))
regenerate_page = UPDATER["regenerate_page"]
parametrize_pages = pytest.mark.parametrize(
    "page", [*UPDATER["PAGES"], ROOT / "CHANGELOG.md"], ids=lambda page: page.name
)


def read_page(path):
    return (ROOT / path).read_text(encoding="utf-8")


def get_code_block(path, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", read_page(path))[1]


def list_anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", read_page(path))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@parametrize_pages
def test_generated_sections_and_transcripts_are_current(page):
    assert read_page(page) == regenerate_page(read_page(page)), "run scripts/update_docs.py"


def test_transcripts_do_not_depend_on_the_environment(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    monkeypatch.setenv("HERMES_SAFE_MODE", "1")
    text = '```console\n$ echo "proxy=$HTTPS_PROXY safe_mode=$HERMES_SAFE_MODE"\n```\n'
    assert "\nproxy= safe_mode=\n" in regenerate_page(text)


def test_transcript_with_a_usage_error_raises():
    with pytest.raises(RuntimeError, match="status 2"):
        regenerate_page("```console\n$ hermes-mcp-lint examples/missing.yaml\n```\n")


@parametrize_pages
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


def test_readme_lists_every_page_and_the_version_range():
    readme = read_page("README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
    assert f"{OLDEST} to {NEWEST}" in readme


def test_changelog_and_extension_have_the_package_version():
    assert f"\n## {__version__}" in read_page("CHANGELOG.md")
    assert f'"version": "{__version__}"' in read_page("editors/vscode/package.json")


def test_rule_reference_has_every_rule_and_example_file():
    assert set(get_rules()) <= set(list_anchors("docs/rules.md"))
    reference = read_page("docs/rules.md")
    for rule in get_rules().values():
        assert all(text.rstrip() in reference for _, text in rule.example_files), rule.name


def test_manual_lists_every_action_input():
    input_names = re.findall(r"(?m)^  ([\w-]+):\n    description:", read_page("action.yml"))
    assert re.findall(r"(?m)^\| `([\w-]+)` \|", read_page("docs/automate.md")) == input_names


@pytest.mark.parametrize("command", ["check", "tools", "snapshot", "install-plugin"])
def test_manual_names_every_option(command):
    manual = "".join(map(read_page, UPDATER["PAGES"]))
    options = set(re.findall(r"--[a-z-]+", run_cli(command, "--help").stdout))
    assert "--help" in options
    assert options - set(re.findall(r"--[a-z-]+", manual)) == set()


def test_manual_names_every_json_field_of_findings_and_servers():
    check_report = run_cli_json(ROOT / "examples/config.yaml")
    [finding, *_] = check_report["findings"]
    tools_report = run_cli_json("tools", ROOT / "examples/time.yaml")
    [server] = tools_report["servers"]
    [row, *_] = tools_report["matrix"]
    objects = [check_report, finding, finding["fixes"][0], tools_report, server, server["tools"][0], row, row["total"]]
    assert {field for item in objects for field in item if f"`{field}`" not in read_page("docs/usage.md")} == set()


def test_settings_example_sets_every_key():
    write_file(get_code_block("docs/usage.md", "toml"), ".hermes-mcp-lint.toml")
    settings = load_settings("config.yaml")
    assert [name for name in Settings._fields if getattr(settings, name) == getattr(Settings(), name)] == ["enclosing"]


def test_ignore_example_suppresses_its_finding():
    example = get_code_block("docs/usage.md", "yaml")
    assert lint_config(example) == []
    assert [finding.rule for finding in lint_config(example.partition("#")[0])] == ["insecure-ssl-verify"]


def test_api_example_runs():
    namespace = {}
    exec(get_code_block("docs/api.md", "python"), namespace)
    assert namespace["finding"].server == "files"


@pytest.mark.parametrize(("name", "expected_status"), [("clean", 0), ("time", 0), ("review/config", 0), ("config", 1)])
def test_example_exit_status(name, expected_status):
    assert run_cli(ROOT / f"examples/{name}.yaml").returncode == expected_status
