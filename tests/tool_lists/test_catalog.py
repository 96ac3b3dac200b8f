"""The server catalog: consistency of the data files, and lookups."""

import datetime
import json
import re
import tomllib
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_mcp_lint.tool_lists import catalog
from hermes_mcp_lint.tool_lists.catalog import find_endpoint_entry, find_package_entry, find_program_entry

CATALOG_DIRECTORY = Path(catalog.__file__).parent
PROBES_FILE = Path(__file__).parents[2] / "scripts/catalog_probes.toml"
PACKAGE_RECORDS = {path.stem: json.loads(path.read_text()) for path in CATALOG_DIRECTORY.glob("packages/*.json")}
ENDPOINT_RECORDS = {path.stem: json.loads(path.read_text()) for path in CATALOG_DIRECTORY.glob("endpoints/*.json")}
PACKAGES = [find_package_entry(record["ecosystem"], record["name"]) for record in PACKAGE_RECORDS.values()]
ENDPOINTS = [find_endpoint_entry(record["url"]) for records in ENDPOINT_RECORDS.values() for record in records]
# First-hand reports in other projects' trackers, for facts that have no known page of the vendor.
THIRD_PARTY_REPORTS = {
    "https://github.com/OpenHands/extensions/issues/272",
    "https://github.com/anthropics/claude-code/issues/52348",
    "https://github.com/openai/codex/issues/24103",
}
# The publishers whose name is not a part of the server's URL or package name.
PUBLISHERS = {
    "neondatabase": "neon",
    "getsentry": "sentry",
    "mondaycom": "monday",
    "upstash": "context7",
    "devin": "deepwiki",
}


def collect_sources(entry):
    if isinstance(entry, catalog.EndpointEntry):
        facts = [entry, entry.authentication, entry.tools, entry.deprecation]
        facts.append(entry.authentication and entry.authentication.anonymous_access)
        return [fact.source for fact in facts if fact]
    facts = [entry.tools, entry.optional_credentials, entry.deprecation, *entry.required_variables]
    facts += [entry.required_argument, entry.directory_arguments]
    sources = [fact.source for fact in facts if fact]
    return [*sources, entry.dotenv_source] if entry.dotenv_source else sources


def test_catalog_has_at_least_100_servers():
    assert len(PACKAGES) + len({entry.name for entry in ENDPOINTS}) >= 100


def test_index_matches_data_files():
    index = json.loads((CATALOG_DIRECTORY / "index.json").read_text())
    assert index.pop("host") == sorted(ENDPOINT_RECORDS)
    indexed = [(section, name, stem) for section, stems in index.items() for name, stem in stems.items()]
    expected = []
    for stem, record in PACKAGE_RECORDS.items():
        expected.append((record["ecosystem"], record["name"], stem))
        expected.extend(("program", program, stem) for program in record.get("programs", []))
    assert sorted(indexed) == sorted(expected)


def test_each_endpoint_url_resolves_to_its_own_record():
    for host, records in ENDPOINT_RECORDS.items():
        for record in records:
            assert urlsplit(record["url"])[:2] == ("https", host)
            assert find_endpoint_entry(record["url"]).url == record["url"]


def test_each_fact_has_source_and_date():
    for entry in [*PACKAGES, *ENDPOINTS]:
        sources = collect_sources(entry)
        assert sources, entry.name
        for source in sources:
            assert source.kind in get_args(catalog.SourceKind.__value__), entry.name
            assert source.reference, entry.name
            assert datetime.date.fromisoformat(source.date).isoformat() == source.date
            assert source.version or source.kind != "run", entry.name


def test_documents_are_from_the_vendor_or_upstream_hermes():
    for entry in [*PACKAGES, *ENDPOINTS]:
        identity = entry.url if isinstance(entry, catalog.EndpointEntry) else entry.name
        references = {source.reference for source in collect_sources(entry) if source.kind == "document"}
        for reference in references - THIRD_PARTY_REPORTS:
            assert reference.startswith("https://"), reference
            if not reference.startswith("https://github.com/NousResearch/hermes-agent/"):
                parts = urlsplit(reference)
                publisher = (
                    parts.path.split("/")[1] if parts.hostname == "github.com" else parts.hostname.split(".")[-2]
                )
                assert PUBLISHERS.get(publisher, publisher) in identity, reference


def test_field_values_are_well_formed():
    for entry in [*PACKAGES, *ENDPOINTS]:
        if entry.tools:
            assert entry.tools.read_only_hints, entry.name
            assert set(entry.tools.read_only_hints.values()) <= {True, False, None}
    for package in PACKAGES:
        for variable in package.required_variables:
            assert all(re.fullmatch(r"[A-Z][A-Z0-9_]+", name) for name in (variable.name, *variable.alternatives))
            assert isinstance(variable.unless_arguments, tuple)
    for endpoint in ENDPOINTS:
        assert endpoint.transport in (None, *get_args(catalog.Transport.__value__))
        if endpoint.authentication and endpoint.authentication.requires_client_id:
            assert endpoint.authentication.supports_oauth, endpoint.url


def test_endpoint_successors_are_current_entries():
    successors = [entry.deprecation.successor for entry in ENDPOINTS if entry.deprecation]
    assert successors
    for successor in successors:
        assert find_endpoint_entry(successor).deprecation is None


def test_each_package_that_was_run_has_a_probe():
    probes = tomllib.loads(PROBES_FILE.read_text())
    for entry in PACKAGES:
        if any(source.kind == "run" for source in collect_sources(entry)):
            assert entry.name in probes[entry.ecosystem]


def test_package_has_tools_with_read_only_hints():
    hints = find_package_entry("npm", "@modelcontextprotocol/server-filesystem").tools.read_only_hints
    assert hints["read_text_file"] is True
    assert hints["write_file"] is False
    assert find_program_entry("mcp-server-github").tools.read_only_hints["create_issue"] is None


@pytest.mark.parametrize(
    ("ecosystem", "name", "expected_variables"),
    [
        ("npm", "@modelcontextprotocol/server-github", ["GITHUB_PERSONAL_ACCESS_TOKEN"]),
        ("pypi", "alpaca-mcp-server", ["ALPACA_API_KEY", "ALPACA_SECRET_KEY"]),
        ("pypi", "Alpaca_MCP.server", ["ALPACA_API_KEY", "ALPACA_SECRET_KEY"]),
        ("image", "docker.io/mcp/slack", ["SLACK_BOT_TOKEN", "SLACK_TEAM_ID"]),
        ("npm", "tavily-mcp", []),
    ],
)
def test_required_variables(ecosystem, name, expected_variables):
    assert [variable.name for variable in find_package_entry(ecosystem, name).required_variables] == expected_variables


@pytest.mark.parametrize(
    ("program", "variable_names", "arguments", "expected"),
    [
        ("brave-search-mcp-server", ["BRAVE_API_KEY"], [], True),
        ("brave-search-mcp-server", ["BRAVE_API_KEY_FILE"], [], True),
        ("brave-search-mcp-server", [], ["--brave-api-key", "value"], True),
        ("brave-search-mcp-server", [], ["--brave-api-key=value"], True),
        ("brave-search-mcp-server", ["BRAVE_KEY"], ["--transport", "stdio"], False),
        ("airtable-mcp-server", [], ["value"], True),
        ("airtable-mcp-server", [], [], False),
    ],
)
def test_requirement_accepts_alternatives_and_arguments(program, variable_names, arguments, expected):
    [requirement] = find_program_entry(program).required_variables
    assert requirement.is_satisfied(variable_names, arguments) is expected


def test_recorded_or_newer_version_keeps_all_facts():
    entry = find_package_entry("pypi", "alpaca-mcp-server")
    recorded = entry.tools.source.version
    for version in [recorded, f"v{recorded}", f"=={recorded}", f"{recorded}.0", "1000", "latest"]:
        assert find_package_entry("pypi", "alpaca-mcp-server", version) == entry


@pytest.mark.parametrize("version", ["0.0.1", "1", "^1.0.0", "<2", "next", "9999.0.0-rc.1", "${VERSION}", "9" * 5000])
def test_older_or_inexact_version_excludes_version_dependent_facts(version):
    entry = find_package_entry("npm", "@modelcontextprotocol/server-github", version)
    assert entry.tools is None
    assert entry.required_variables == ()
    assert entry.deprecation.successor == "ghcr.io/github/github-mcp-server"


def test_pinned_image_has_no_required_variables():
    assert find_package_entry("image", "mcp/slack", "latest").required_variables
    assert find_package_entry("image", "mcp/slack", "1.0").required_variables == ()


def test_unknown_names_have_no_entry():
    assert find_package_entry("pypi", "@playwright/mcp") is None
    assert find_package_entry("npm", "../index") is None
    assert find_program_entry("mcp") is None


@pytest.mark.parametrize(
    "url",
    [
        "https://mcp.atlassian.com/v1/sse",
        "https://MCP.Atlassian.com:443/v1/sse/",
        "https://mcp.atlassian.com/v1/sse?site=1#top",
    ],
)
def test_retired_endpoint_has_successor(url):
    deprecation = find_endpoint_entry(url).deprecation
    assert deprecation.is_retired
    assert deprecation.successor == "https://mcp.atlassian.com/v2/mcp"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://drivemcp.googleapis.com/mcp/v1", True),
        ("https://api.githubcopilot.com/mcp/x/issues/readonly", True),
        ("https://mcp.linear.app/mcp", False),
    ],
)
def test_client_id_requirement(url, expected):
    assert find_endpoint_entry(url).authentication.requires_client_id is expected


@pytest.mark.parametrize(
    "url",
    [
        "https://mcp.atlassian.com/v1/sse/other",
        "https://mcp.atlassian.com:8443/v1/sse",
        "https://mcp.atlassian.com:port/v1/sse",
        "https://mcp.atlassian.com.example.com/v1/sse",
        "https://mcp.atlassian.com@example.com/v1/sse",
        "https://api.githubcopilot.com/mcpx",
        "mcp.atlassian.com/v1/sse",
        "https://[",
        "",
    ],
)
def test_other_urls_have_no_entry(url):
    assert find_endpoint_entry(url) is None


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_arbitrary_text_raises_no_error(text):
    assert find_endpoint_entry(f"https://example.com{text}") is None
    assert find_package_entry("pypi", "mcp-server-git", text).name == "mcp-server-git"
