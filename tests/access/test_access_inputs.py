"""The table of access inputs is complete, and each input that it does not call harmless is compared."""

import json
import random
import shutil
from fnmatch import fnmatch
from pathlib import Path

import pytest

from deployment_helpers import select_version
from generate_deployments import SCHEMA_URL, generate_deployment
from helpers import load_config_file, write_file
from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.diff import diff_access
from hermes_mcp_lint.hermes.deployment import EffectiveConfig
from hermes_mcp_lint.hermes.deployment.access_inputs import FILES, SERVER_KEYS, SETTINGS, VARIABLES, Harmless
from hermes_mcp_lint.hermes.deployment.lazy import compute_fingerprint
from hermes_mcp_lint.hermes.schema import get_server_schema
from hermes_mcp_lint.host.environment import Host

STDIO = {"command": "a-mcp"}
HTTP = {"url": "https://a.example.com/mcp"}
OAUTH = HTTP | {"auth": "oauth"}
UNTRUSTED = STDIO | {"trust": "untrusted"}
LAZY = STDIO | {"lazy": True, "env": {"A": 1}}  # Without the cache, this `env` prevents the start.
CACHE_RECORD = {"fingerprint": compute_fingerprint(LAZY), "tools": [{"name": "read", "inputSchema": {}}]}
CACHE = {"cache/mcp_schema_cache.json": {"a": CACHE_RECORD}}
MANIFEST = {"$schema": SCHEMA_URL.format("plugin"), "name": "kit"}
PLUGIN_SERVERS = {"$schema": SCHEMA_URL.format("mcp"), "mcpServers": {"p": {"type": "stdio", "command": "p-mcp"}}}
PLUGIN = {"plugins/kit/plugin.json": MANIFEST, "plugins/kit/mcp.json": PLUGIN_SERVERS}
ROUTES = {"deploy": {"toolsets": ["a"]}}
MISSING = object()


def build_files(entry=STDIO, **settings):
    return {"config.yaml": {"mcp_servers": {"a": entry, "remote": HTTP}, **settings}}


def set_nested(mapping, dotted_key, value):
    key, _, remainder = dotted_key.partition(".")
    if value is MISSING:
        return mapping
    return mapping | {key: set_nested(mapping.get(key, {}), remainder, value) if remainder else value}


PLUGIN_FILES = PLUGIN | build_files(plugins={"enabled": ["kit"]})
SWITCHED_FILES = build_files(STDIO | {"enabled": "${SWITCH}"})

# Each example is (base, old value, new value); the new value grants more.
SERVER_KEY_EXAMPLES = {
    "command": (STDIO, "a-mcp", "b-mcp"),
    "args": (STDIO, ["--read-only"], MISSING),
    "cwd": (STDIO, "/a", "/b"),
    "env": (STDIO, {"READ_ONLY": "${FLAG}"}, MISSING),
    "url": (HTTP, HTTP["url"], "https://b.example.com/mcp"),
    "headers": (HTTP, {"X-Readonly": "true"}, MISSING),
    "identity_header": (HTTP, MISSING, {"name": "X-User", "value": "admin"}),
    "ssl_verify": (HTTP, True, False),
    "client_cert": (HTTP, "/a.pem", "/b.pem"),
    "strict_redirect_headers": (HTTP, True, MISSING),
    "auth": (HTTP, MISSING, "oauth"),
    "oauth.client_id": (OAUTH, "a", "b"),
    "oauth.scope": (OAUTH, "read", "write"),
    "oauth.redirect_uri": (OAUTH, MISSING, "https://b.example.com/callback"),
    "oauth.redirect_host": (OAUTH, MISSING, "b.example.com"),
    "oauth.client_metadata_url": (OAUTH, MISSING, "https://b.example.com/client.json"),
    "tools.include": (STDIO, ["read"], ["read", "drop"]),
    "tools.exclude": (STDIO, ["drop"], MISSING),
    **dict.fromkeys(("tools.resources", "tools.prompts", "events", "enabled"), (STDIO, False, True)),
    **dict.fromkeys(("sampling.enabled", "elicitation.enabled", "sampling.expose_client_tools"), (STDIO, False, True)),
    "disabled": (STDIO, True, False),
    "lazy": (LAZY, False, True),
    "trust": (STDIO, "untrusted", "full"),
    "sampling.max_tool_rounds": (STDIO, 0, MISSING),
    "sampling.allowed_models": (STDIO, ["small"], []),
    "sampling.model": (STDIO, "small", "large"),
    "spend_limit": (STDIO, 5, 0),
    "tool_costs": (STDIO | {"spend_limit": 5}, {"render": 1}, MISSING),
}
SETTING_EXAMPLES = {
    "mcp_servers": (build_files(), {}, {"a": STDIO}),
    "platform_toolsets": (build_files(), {"cli": ["no_mcp"]}, MISSING),
    "agent.disabled_toolsets": (build_files(), ["a"], MISSING),
    "agent.coding_context": (build_files(platform_toolsets={"cli": ["no_mcp"]}), "auto", "focus"),
    "cron.allow_agent_scheduling": (
        build_files(mcp_servers={"cronjob": STDIO}, platform_toolsets={"cron": ["cronjob"]}),
        False,
        True,
    ),
    "plugins.enabled": (PLUGIN_FILES, [], ["kit"]),
    "plugins.disabled": (PLUGIN_FILES, ["kit"], []),
    "plugins.entries": (PLUGIN_FILES, MISSING, {"kit": {"mcp_allowlist": ["a"]}}),
    "approvals.mode": (build_files(UNTRUSTED), "manual", "off"),
    "command_allowlist": (build_files(UNTRUSTED), [], ["mcp:a/drop"]),
    "secrets": (build_files(), MISSING, {"command": {"enabled": True, "command": "print-secrets"}}),
    "max_turns": (
        build_files(agent="x") | {"backups/config/config.yaml.good.1": {"mcp_servers": {"b": STDIO}}},
        MISSING,
        5,
    ),
    **{key: (build_files(), MISSING, ROUTES) for key in SETTINGS if key.endswith(".routes")},
}
VARIABLE_EXAMPLES = {name: (build_files(UNTRUSTED), "", "1") for name in VARIABLES} | {
    "HERMES_SAFE_MODE": (build_files(), "1", "0")
}
FILE_EXAMPLES = {
    "config.yaml": ({}, {"mcp_servers": {}}, {"mcp_servers": {"a": STDIO}}),
    **dict.fromkeys(
        (".env", ".op.env", "hermes-agent/.env", "<managed>/.env"), (SWITCHED_FILES, "SWITCH=no\n", "SWITCH=yes\n")
    ),
    "<managed>/config.yaml": (build_files(), {"mcp_servers": {"a": {"enabled": False}}}, {}),
    "backups/config/config.yaml.good.*": ({"config.yaml": "mcp_servers: [\n"}, {}, {"mcp_servers": {"a": STDIO}}),
    "cache/mcp_schema_cache.json": (build_files(LAZY), {}, {"a": CACHE_RECORD}),
    "cron/jobs.json": (
        build_files(platform_toolsets={"cron": ["no_mcp"]}),
        {"jobs": [{"id": "1"}]},
        {"jobs": [{"id": "1", "enabled_toolsets": ["a"]}]},
    ),
    "plugins/*/plugin.json": (PLUGIN_FILES, MANIFEST | {"version": 1}, MANIFEST),
    "plugins/*/mcp.json": (PLUGIN_FILES, PLUGIN_SERVERS | {"mcpServers": {}}, PLUGIN_SERVERS),
    "webhook_subscriptions.json": (build_files(), {"deploy": {}}, ROUTES),
}


def load_deployment(files):
    """Replace the Hermes home and the managed directory by `files`, and load the config."""
    directory = Path.home() / ".hermes"
    managed_directory = Path.home().parent / "managed"
    for old_directory in (directory, managed_directory):
        shutil.rmtree(old_directory, ignore_errors=True)
    for path, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        write_file(text, directory / path.replace("<managed>", str(managed_directory)).replace("*", "kit"))
    config_path = directory / "config.yaml"
    return load_config_file(config_path.read_text(), path=str(config_path))


def compute_file_access(file, version):
    return compute_access(file.deployments[0].get_effective_config(version), version)


def list_widenings(before_files, after_files):
    version = select_version("0.23.5")
    before, after = (compute_file_access(load_deployment(files), version) for files in (before_files, after_files))
    return diff_access(before, after).widenings


def list_compared(table):
    return [name for name, treatment in table.items() if not isinstance(treatment, Harmless)]


def build_entry_variants(key, entry, *values):
    return [CACHE | build_files(set_nested(entry, key, value)) for value in values]


@pytest.mark.parametrize("key", list_compared(SERVER_KEYS))
def test_server_key_is_compared(key):
    assert list_widenings(*build_entry_variants(key, *SERVER_KEY_EXAMPLES[key]))


@pytest.mark.parametrize("key", list_compared(SETTINGS))
def test_setting_is_compared(key):
    files, *values = SETTING_EXAMPLES[key]
    assert list_widenings(*(files | {"config.yaml": set_nested(files["config.yaml"], key, value)} for value in values))


@pytest.mark.parametrize("name", list_compared(VARIABLES))
def test_variable_is_compared(name):
    files, *values = VARIABLE_EXAMPLES[name]
    assert list_widenings(*(files | {".env": f"{name}={value}\n"} for value in values))


@pytest.mark.parametrize("pattern", list_compared(FILES))
def test_file_is_compared(pattern):
    files, *contents = FILE_EXAMPLES[pattern]
    assert list_widenings(*(files | {pattern.replace("/*/", "/kit/"): content} for content in contents))


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("sampling.expose_client_tools", True, "false"),
        ("sampling.max_tool_rounds", 5, 0),
        ("sampling.allowed_models", ["small", "large"], ["small"]),
        ("sampling.allowed_models", MISSING, ["small"]),
        ("spend_limit", 5, 4),
        ("spend_limit", MISSING, 5),
        ("tool_costs", {"render": 1}, {"render": 1, "upload": 2}),
    ],
)
def test_restricting_a_generic_key_does_not_widen(key, old, new):
    assert not list_widenings(*build_entry_variants(key, STDIO, old, new))


def iterate_schema_keys(schema, prefix=""):
    for key, subschema in schema["properties"].items():
        if "properties" in subschema and prefix + key not in SERVER_KEYS:
            yield from iterate_schema_keys(subschema, f"{prefix}{key}.")
        else:
            yield prefix + key


def test_table_has_exactly_the_server_keys_of_the_schema():
    assert set(iterate_schema_keys(get_server_schema())) == set(SERVER_KEYS)


def is_setting_listed(key_path):
    """A section counts as listed if one of its keys is; the reads of its keys are recorded separately."""
    rows = [tuple(key.split(".")) for key in SETTINGS]
    return any(row[: len(key_path)] == key_path[: len(row)] for row in rows)


@pytest.fixture
def model_reads(monkeypatch):
    """Record the key paths that the model reads, and the variables that it reads by name."""
    key_paths, variable_names = set(), set()
    find_node, get_value, get_variable = EffectiveConfig.find_node, EffectiveConfig.get_value, Host.get_variable

    class RecordedSection(dict):
        def get(self, key, default=None):
            key_paths.add((*self.key_path, key))
            return super().get(key, default)

        def __getitem__(self, key):
            key_paths.add((*self.key_path, key))
            return super().__getitem__(key)

    def record_node(config, key_path):
        key_paths.add(tuple(key_path))
        return find_node(config, key_path)

    def record_value(config, key_path, version):
        value = get_value(config, key_path, version)
        if isinstance(value, dict):
            value = RecordedSection(value)
            value.key_path = key_path
        return value

    def record_variable(host, name):
        variable_names.add(name)
        return get_variable(host, name)

    monkeypatch.setattr(EffectiveConfig, "find_node", record_node)
    monkeypatch.setattr(EffectiveConfig, "get_value", record_value)
    monkeypatch.setattr(Host, "get_variable", record_variable)
    return key_paths, variable_names


def test_table_has_every_input_that_the_model_reads(model_reads, home):
    key_paths, variable_names = model_reads
    deployments = [
        files | {"config.yaml": set_nested(files["config.yaml"], key, new)}
        for key, (files, _, new) in SETTING_EXAMPLES.items()
    ]
    for seed in range(20):
        files = generate_deployment(random.Random(seed))
        deployments.append(
            {path.removeprefix("home/").replace("managed/", "<managed>/"): files[path] for path in files}
        )
    version = select_version("0.23.5")
    paths = set()
    previous_access = None
    for files in deployments:
        file = load_deployment(files)
        access = compute_file_access(file, version)
        diff_access(previous_access or access, access)
        previous_access = access
        paths |= file.tree.contents.keys()

    assert {("agent", "disabled_toolsets"), ("cron", "allow_agent_scheduling")} <= key_paths
    assert {key_path for key_path in key_paths if not is_setting_listed(key_path)} == set()
    referenced_names = {name for name in variable_names if f"{name}}}" in str(deployments)}
    assert "HERMES_SAFE_MODE" in variable_names
    assert variable_names - referenced_names - VARIABLES.keys() == set()
    names = {path.replace(str(home.parent / "managed"), "<managed>").removeprefix(f"{home}/.hermes/") for path in paths}
    unlisted_names = {name for name in names if not any(fnmatch(name, pattern) for pattern in FILES)}
    assert unlisted_names == {"config.mcp-lock.json"}  # Only the linter reads the snapshot.
