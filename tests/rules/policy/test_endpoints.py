"""`allowed-hosts` and `allowed-commands`."""

import json
import shlex

import pytest

from helpers import build_config, generate_token, lint_config, run_cli, write_file

HOSTS = {"allowed-hosts": ["*.example.com", "10.0.*", "::1", "Docs.Example.ORG"]}
COMMANDS = {
    "allowed-commands": [
        *("@modelcontextprotocol/*", "mcp-server-git", "*-mcp", "awslabs.docs_server", "ghcr.io/acme/*", "mcp/time"),
        *("/opt/mcp/*", "cmd", "https://registry.example.com"),
    ]
}
MEMORY = "@modelcontextprotocol/server-memory"


def build_entry(command_line):
    command, *args = shlex.split(command_line)
    return f"command: {json.dumps(command)}\nargs: {json.dumps(args)}\n"


def assert_violation(entry, policy, expected):
    """Assert one error whose message contains `expected`, or no violation if `expected` is None."""
    findings = lint_config(build_config(entry), policy=policy, select=("policy-violation",))
    assert [finding.severity for finding in findings] == ([] if expected is None else ["error"]), findings
    assert all(expected in finding.message for finding in findings), findings


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://api.example.com/mcp", None),
        ("https://API.example.com.:8443/${TENANT}?key=${KEY}", None),
        ("https://user:password@api.example.com/", None),
        ("https://docs.example.org", None),
        ("http://10.0.3.4/mcp", None),
        ("http://[::1]:8000/mcp", None),
        ("https://example.com/mcp", "host `example.com` is not in"),
        ("https://notexample.com/mcp", "is not in"),
        ("https://api.example.com.example.net/", "is not in"),
        ("https://api.example.com@example.net/", "host `example.net`"),
        ("https://example.net/api.example.com", "host `example.net`"),
        ("https://example.net#.example.com", "host `example.net`"),
        ("http://10.0.example.net/", "is not in"),
        ("https://example.net\\@api.example.com/", "no unambiguous host"),
        ("https://example.net%2f.example.com/", "no unambiguous host"),
        ("api.example.com/mcp", "no unambiguous host"),
        ("${URL}", "variable"),
        ("https://${TENANT}.example.com/", "variable"),
        ("https://api.example.com${SUFFIX}", "variable"),
    ],
)
def test_url_host_is_matched_directly_and_behind_a_bridge(url, expected):
    assert_violation(f"url: {json.dumps(url)}", HOSTS, expected)
    assert_violation(build_entry(f"npx -y mcp-remote {shlex.quote(url)}"), HOSTS, expected)


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("files-mcp", None),
        ("${HOME}/bin/files-mcp", None),
        ("ssh me@build.example.com files-mcp", None),
        ("ssh example.net files-mcp", "is not in"),
        ("ssh -o HostName=example.net build.example.com files-mcp", "another host"),
        ("docker -H tcp://example.net run -i mcp/time", "another host"),
        ("sh -c 'npx mcp-remote https://example.net'", "host `example.net`"),
        ("sh -c 'cd /srv && ./start'", "script"),
        ("npx -y ${PACKAGE} https://example.net", "variable"),
    ],
)
def test_stdio_server_is_checked_against_allowed_hosts(command_line, expected):
    assert_violation(build_entry(command_line), HOSTS, expected)


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        (f"npx -y {MEMORY}@1.2.3", None),
        (f"/usr/bin/env A=b /usr/local/bin/npx {MEMORY}", None),
        (f"cmd /c npx {MEMORY}", None),
        (f"npx --registry https://registry.example.com/ {MEMORY}", None),
        ("uvx --from MCP_Server.Git==1.0 mcp-server-git", None),
        ("uvx awslabs.docs-server@latest", None),
        ("docker run -i --env-file .env ghcr.io/acme/team/files:1", None),
        ("docker run -i docker.io/mcp/time", None),
        ("mcp-server-git", None),
        ("/usr/bin/mcp-server-git", None),
        ("/opt/mcp/bin/server", None),
        ("npx @example/files-mcp", "package `@example/files-mcp` is not in"),
        ("npx @modelcontextprotocol-x/server", "is not in"),
        (f"npx {MEMORY}@npm:other", "package `other`"),
        (f"npx {MEMORY}@https://example.net/a.tgz", "this package"),
        ("npx mcp/time", "this package"),
        ("npx ./files-mcp", "is not in"),
        (f"npx {MEMORY}@${{VERSION}}", "variable"),
        (f"npx -p {MEMORY} other", "program `other`"),
        ("uvx --with other mcp-server-git", "is not in"),
        ("docker run example.net/mcp/time", "image `example.net/mcp/time`"),
        ("docker exec -i files files-mcp", "program `docker`"),
        ("/tmp/mcp-server-git", "program `/tmp/mcp-server-git`"),
        ("./files-mcp", "is not in"),
        ("mcp/time", "is not in"),
        ("/opt/mcp/../../tmp/server", "is not in"),
        (f"/tmp/npx {MEMORY}", "program `/tmp/npx`"),
        (f"env /tmp/nohup npx {MEMORY}", "program `/tmp/nohup`"),
        ("${BIN}/files-mcp", "variable"),
        (f"bash -c 'npx {MEMORY}'", "wrapper `bash`"),
        ("node -e 'run()'", "inline code"),
        (f"npx --unknown-option {MEMORY}", "unknown option"),
        (f"npx --registry=https://example.net {MEMORY}", "`--registry` changes the origin"),
        ("uvx --default-index https://example.net mcp-server-git", "changes the origin"),
        ("env UV_INDEX_URL=https://example.net uvx mcp-server-git", "`UV_INDEX_URL`"),
        ("docker run --entrypoint sh mcp/time", "`--entrypoint`"),
    ],
)
def test_launch_is_checked_against_allowed_commands(command_line, expected):
    assert_violation(build_entry(command_line), COMMANDS, expected)


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        ("LOG_LEVEL: debug", None),
        ("PATH: '/usr/local/bin:${PATH}'", None),
        ("NODE_OPTIONS: --max-old-space-size=4096", None),
        ("npm_config_registry: 'https://registry.example.com'", None),
        ("PATH: '/tmp:/usr/bin'", "`PATH`"),
        ("PATH: '/usr/bin:'", "`PATH`"),
        ("NODE_OPTIONS: --require ./hook.js", "`NODE_OPTIONS`"),
        ("NPM_CONFIG_REGISTRY: 'https://example.net'", "changes the origin"),
    ],
)
def test_env_override_is_unverifiable(variable, expected):
    assert_violation(build_entry(f"npx {MEMORY}") + f"env: {{{variable}}}", COMMANDS, expected)


@pytest.mark.parametrize("entry", ["url: https://api.example.com", "command: files-mcp"])
def test_empty_allowlist_allows_only_disabled_servers(entry):
    policy = {"allowed-hosts": [], "allowed-commands": []}
    assert_violation(entry, policy, "is not in")
    assert_violation(entry + "\nenabled: false", policy, None)


def test_host_from_the_environment_is_checked_but_not_printed(monkeypatch):
    host = generate_token().lower()
    monkeypatch.setenv("FILES_URL", f"https://{host.upper()}.example.net/")
    write_file('[policy]\nallowed-hosts = ["*.example.com"]', ".hermes-mcp-lint.toml")
    result = run_cli(write_file(build_config("url: ${FILES_URL}")), "--host")
    assert "this host is not in" in result.stdout
    assert host not in result.stdout.lower()


@pytest.mark.parametrize(
    "command_line",
    [
        "op run -- npx -y mcp-remote URL/x",
        "doppler run --command 'npx -y mcp-remote URL/x'",
        "doppler run -- doppler run -- uvx mcp-proxy URL/x",
        "mise exec npm:mcp-remote -- mcp-remote URL/x",
        "pnpm exec mcp-remote URL/x",
        "deno run -A npm:mcp-remote@1.0.0 URL/x",
        "npx dotenv-cli -- npx supergateway --sse URL/x",
        "wrapper npx -y supergateway --sse URL/x",
        "wrapper mcp-remote --transport http-only URL/x",
        "uvx fastmcp run URL/x",
        "own-proxy --upstream=URL/mcp",
        "op run -- ssh {host} files-mcp",
        "env DOCKER_HOST=ssh://root@{host} docker run -i mcp/time",
        "cross-env CONTAINER_HOST=tcp://{host}:2375 podman run -i mcp/time",
    ],
)
@pytest.mark.parametrize(("host", "expected"), [("a.example.com", None), ("example.net", "` is not in")])
def test_host_behind_an_unknown_wrapper(command_line, host, expected):
    command_line = command_line.replace("URL", f"https://{host}").format(host=host)
    assert_violation(build_entry(command_line), HOSTS, expected)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (build_entry("wiki-mcp --site https://example.net/wiki --shell bash --lang python"), None),
        (build_entry("files-mcp /src/mcp-remote /src/docs"), None),
        (build_entry("op run -- npx mcp-remote ${URL}"), "depends on a variable"),
        (build_entry("op run -- docker -H tcp://example.net run -i mcp/time"), "another host"),
        (build_entry("docker run -i mcp/time") + "env: {DOCKER_HOST: 'tcp://example.net:2376'}", "`example.net`"),
        (build_entry("docker run -i mcp/time") + "env: {DOCKER_HOST: '${ENGINE}'}", "depends on a variable"),
        (build_entry("docker run -i mcp/time") + "env: {DOCKER_HOST: 'unix://${RUN}/docker.sock'}", None),
        (build_entry("docker run -i mcp/time") + "env: {DOCKER_CONTEXT: remote}", "another host"),
        ("url: https://${USER}:${PASSWORD}@a.example.com/mcp", None),
        ("url: https://bot:${PASSWORD}@example.net/mcp", "is not in"),
        ("url: https://bot:${PASSWORD}@${HOST}/mcp", "depends on a variable"),
    ],
)
def test_host_in_arguments_and_variables(entry, expected):
    assert_violation(entry, HOSTS, expected)
