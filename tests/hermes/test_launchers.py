"""`parse_launch` on real command lines, its tables against the installed tools, and its invariants."""

import os
import random
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import require_program
from hermes_mcp_lint.hermes.launchers import (
    COMMAND_INDEX,
    Launcher,
    OpaqueReason,
    OptionRole,
    PackageSource,
    Variable,
    parse_launch,
)
from hermes_mcp_lint.hermes.launchers.commands import COMMANDS
from hermes_mcp_lint.hermes.launchers.options import load_table
from hermes_mcp_lint.hermes.launchers.wrappers import MAX_SCRIPT_LENGTH, WRAPPERS
from launcher_help import PROBES, list_documented_options, probe_options

# These end the program before the probe shows a result. Without a value, `node --run` lists the scripts.
EXITING_OPTIONS = ("--help", "--usage", "--version", "--versions", "--run")
IRREGULAR_OPTIONS = {
    "--browser",
    "-n",
    "--module",
    "--env-file",
    "--report-uncaught-exception",
    "--report-on-process-timeout",
    "--no-experimental-websocket",
    "--experimental-default-config-file",
    "--max-old-space-size",
}
COMMIT = "0123456789" * 4
URL = "https://api.example.com/mcp"


def parse_line(line):
    command, *args = shlex.split(line)
    return parse_launch(command, args)


def get_texts(arguments):
    return [argument.text for argument in arguments]


@pytest.mark.parametrize(
    ("line", "launcher", "name", "index", "server_arguments"),
    [
        ("npx -y @scope/pkg -p 80", Launcher.NPX, "@scope/pkg", 1, ["-p", "80"]),
        ("npx --y --loglevel silent --no-fund -- pkg", Launcher.NPX, "pkg", 5, []),
        ("npx -p pkg bin a", Launcher.NPX, "pkg", 1, ["a"]),
        ("npm -s x pkg --yes a -- --port", Launcher.NPM_EXEC, "pkg", 2, ["a", "--port"]),
        ("npm exec -p pkg", Launcher.NPM_EXEC, "pkg", 2, []),
        ("pnpm --package=pkg dlx bin", Launcher.PNPM_DLX, "pkg", 0, []),
        ("yarn dlx -q pkg", Launcher.YARN_DLX, "pkg", 2, []),
        ("bun x --bun pkg", Launcher.BUNX, "pkg", 2, []),
        ("uvx --env-file .env -p 3.14 My_Pkg -v", Launcher.UVX, "my-pkg", 4, ["-v"]),
        ("uvx -qw dep==1 pkg", Launcher.UVX, "pkg", 2, []),
        ("uv --quiet tool run --from pkg bin", Launcher.UVX, "pkg", 4, []),
        ("pipx run --spec pkg bin a", Launcher.PIPX_RUN, "pkg", 2, ["a"]),
        ("python3.14 -um pipx run pkg", Launcher.PYTHON, "pkg", 3, []),
        ("docker -H h container run -ie A -p80:80 img -t", Launcher.CONTAINER_RUN, "img", 7, ["-t"]),
        ("podman run --pod p --replace img", Launcher.CONTAINER_RUN, "img", 4, []),
        (r"'C:\Windows\CMD.EXE' /d /C npx.cmd -y pkg", Launcher.NPX, "pkg", 4, []),
        ("cmd /c 'npx pkg \"a b\"'", Launcher.NPX, "pkg", 1, ["a b"]),
        ("pwsh -NoProfile -Command npx pkg", Launcher.NPX, "pkg", 3, []),
        ("bash -lc 'A=b exec npx pkg \"a;b\"' zero", Launcher.NPX, "pkg", 1, ["a;b"]),
        ("ssh -p 22 host -T uvx 'pkg a'", Launcher.UVX, "pkg", 5, ["a"]),
        ("wsl -d Ubuntu -e env -i A=b timeout 5 uvx pkg", Launcher.UVX, "pkg", 9, []),
        ("env -S 'npx -y' pkg", Launcher.NPX, "pkg", 2, []),
    ],
)
def test_package_is_found(line, launcher, name, index, server_arguments):
    launch = parse_line(line)
    assert (launch.launcher, launch.package.name, launch.package.index) == (launcher, name, index)
    assert get_texts(launch.server_arguments) == server_arguments
    assert not launch.is_opaque


@pytest.mark.parametrize(
    ("line", "program", "target", "server_arguments"),
    [
        ("files-mcp --root /srv", "files-mcp", None, ["--root", "/srv"]),
        ("env A=b /opt/server -i", "/opt/server", None, ["-i"]),
        ("python -X utf8 -m server -m a", "python", "server", ["-m", "a"]),
        ("node --max-old-space-size=512 -r dotenv/config index.js -e", "node", "index.js", ["-e"]),
        ("uv run --package member python -m server a", "uv", "server", ["a"]),
        ("uvx python@3.14 server.py", "uvx", "server.py", []),
        ("docker exec -i box server", "docker", "box", ["server"]),
        ("docker compose -f a.yaml run --rm -T service", "docker", "service", []),
        ("docker mcp gateway run", "docker", None, ["mcp", "gateway", "run"]),
        ("npx -y", "npx", None, []),
    ],
)
def test_command_without_package(line, program, target, server_arguments):
    launch = parse_line(line)
    assert (launch.program.text, launch.target and launch.target.text) == (program, target)
    assert get_texts(launch.server_arguments) == server_arguments
    assert launch.package is None
    assert not launch.is_opaque


@pytest.mark.parametrize(
    ("prefix", "specifier", "name", "version", "is_pinned"),
    [
        ("npx", "pkg", "pkg", "", False),
        ("npx", "pkg@1.2", "pkg", "1.2", False),
        ("npx", "pkg@^1.2.3", "pkg", "^1.2.3", False),
        ("npx", "@scope/pkg@1.2.3-beta-1", "@scope/pkg", "1.2.3-beta-1", True),
        ("npx", f"github:o/r#{COMMIT}", "github:o/r", COMMIT, True),
        ("npx", "o/r#main", "o/r", "main", False),
        ("npx", "git+ssh://git@example.com/r.git", "git+ssh://git@example.com/r.git", "", False),
        ("npx", "@trusted/pkg@npm:other@1.0.0", "other", "1.0.0", True),
        ("npx", "@trusted/pkg@github:o/r", "github:o/r", "", False),
        ("uvx", "pkg@1.2", "pkg", "1.2", True),
        ("uvx", "pkg@latest", "pkg", "latest", False),
        ("uvx", "pkg[a,b] == 1.2rc1 ; os_name == 'nt'", "pkg", "1.2rc1", True),
        ("uvx", "pkg==1.*", "pkg", "1.*", False),
        ("uvx", "pkg~=1.2", "pkg", "~=1.2", False),
        ("uvx", f"pkg @ git+ssh://git@example.com/r@{COMMIT}#egg=a", "git+ssh://git@example.com/r", COMMIT, True),
        ("uvx", "git+https://example.com/r@a/b", "git+https://example.com/r", "a/b", False),
        ("uv run", "https://example.com/a.py", "https://example.com/a.py", "", False),
        ("docker run", "localhost:5000/img", "localhost:5000/img", "", False),
        ("docker run", "img:latest", "img", "latest", False),
        ("docker run", "img:v1.2.3-slim", "img", "v1.2.3-slim", True),
        ("docker run", f"img:latest@sha256:{COMMIT}", "img", f"sha256:{COMMIT}", True),
    ],
)
def test_specifier_is_parsed(prefix, specifier, name, version, is_pinned):
    package = parse_line(f"{prefix} {shlex.quote(specifier)}").package
    assert (package.name, package.version, package.is_pinned) == (name, version, is_pinned)
    assert package.source is not PackageSource.LOCAL


@pytest.mark.parametrize("line", ["npx ./a", "npx a.tgz", r"npx 'C:\a'", "uvx --from . a", "uvx --from 'a @ ../b' a"])
def test_path_is_a_local_package(line):
    assert parse_line(line).package.source is PackageSource.LOCAL


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("uvx --with 'a[x,y]>=1,<2,b' -wc pkg", ["a", "b", "c"]),
        ("uv run --with a server.py", ["a"]),
        ("npx -p pkg --package=a bin", ["a"]),
        ("npm exec bin --package pkg --package a", ["a"]),
        ("npx pnpm@10 dlx a", ["a"]),
        ("npx -p pkg npx a", ["a"]),
    ],
)
def test_additional_packages_are_listed(line, expected):
    assert [package.name for package in parse_line(line).additional_packages] == expected


@pytest.mark.parametrize(
    ("line", "role", "expected"),
    [
        ("npx --reg r --@scope:registry=s pkg", OptionRole.PACKAGE_SOURCE, [("r", 1), ("s", 2)]),
        ("uvx -i r --with-requirements=s pkg", OptionRole.PACKAGE_SOURCE, [("r", 1), ("s", 2)]),
        ("docker run --entrypoint sh img", OptionRole.ENTRYPOINT, [("sh", 2)]),
        ("docker run --env-file .env img --env-file b", OptionRole.ENV_FILE, [(".env", 2)]),
    ],
)
def test_option_has_role(line, role, expected):
    assert [option.value for option in parse_line(line).get_options(role)] == expected


def test_working_directory_is_outside_the_container():
    assert parse_line("uv --directory /srv run main.py").working_directory == ("/srv", 1)
    assert parse_line("docker run -w /srv img").working_directory is None


def test_variables_are_listed():
    assert parse_line("env A=1 docker run -e B --env=C=2 -eD= img -e E").variables == (
        Variable("A", "1", 0),
        Variable("B", None, 4, is_for_container=True),
        Variable("C", "2", 5, is_for_container=True),
        Variable("D", "", 6, is_for_container=True),
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("docker run --rm img -i", (False, False, False)),
        ("docker run -dit img", (True, True, True)),
        ("docker run -i --interactive=false img", (False, False, False)),
        ("docker run -it=false img", (True, False, False)),
        ("docker run --name -i img", (False, False, False)),
        ("podman exec -ti box server", (True, True, False)),
        ("docker compose run service", (True, False, False)),
        ("docker-compose exec -d service server", (True, False, True)),
    ],
)
def test_container_flags(line, expected):
    container = parse_line(line).container
    assert (container.is_interactive, container.has_tty, container.is_detached) == expected


@pytest.mark.parametrize(
    "line",
    [
        f"npx -y mcp-remote@0.1.0 {URL} 3334 --resource https://example.org --new-option",
        f"mcp-remote --header 'A: b' {URL}",
        f"node /srv/node_modules/mcp-remote/dist/proxy.js {URL}",
        f"uvx mcp-proxy==1.0 -H Origin https://example.org --transport sse {URL}",
        f"python -m mcp_proxy {URL}",
        f"npx supergateway --streamableHttp={URL}",
        f"docker run -i ghcr.io/o/mcp-proxy:v1 {URL}",
        f"docker run -i node npx mcp-remote {URL}",
    ],
)
def test_bridged_url_is_found(line):
    launch = parse_line(line)
    assert launch.bridged_url.text == URL
    assert URL in shlex.split(line)[launch.bridged_url.index + 1]
    assert not launch.is_opaque


def test_url_of_another_server_is_not_bridged():
    assert parse_line(f"npx pkg mcp-remote {URL}").bridged_url is None


@pytest.mark.parametrize(
    "line",
    [
        "sh -c 'cd /srv && npx pkg'",
        "sh -c 'npx pkg\nother'",
        "sh -c 'npx pkg \"$(other)\"'",
        "sh -c 'exec \"$@\"' sh npx pkg",
        "sh -c 'npx \"pkg'",
        "bash start.sh",
        "cmd /c npx pkg & other",
        "pwsh -File a.ps1 -c npx pkg",
        "ssh host npx pkg ';' other",
        "wsl npx pkg '|' other",
        "npx -p pkg -c other",
        "pnpm -c dlx pkg",
        "python -c pass",
        "node -p 1",
        "npx supergateway --stdio other",
        "uvx mcp-proxy other",
    ],
)
def test_script_is_opaque(line):
    assert parse_line(line).opaque_reason is OpaqueReason.SCRIPT


@pytest.mark.parametrize(
    "line", ["uvx --new a pkg", "docker run -iZ a img", "uv --new a tool run pkg", "npx --regi=r pkg"]
)
def test_unknown_option_is_opaque(line):
    assert parse_line(line).opaque_reason is OpaqueReason.UNKNOWN_OPTION


def test_limits_are_opaque():
    assert parse_launch("env", ["env"] * 1000).opaque_reason is OpaqueReason.LIMIT_EXCEEDED
    assert parse_launch("sh", ["-c", "a" * (MAX_SCRIPT_LENGTH + 1)]).opaque_reason is OpaqueReason.LIMIT_EXCEEDED


def load_command_table(line):
    program, *subcommands = line.split()
    command = COMMANDS[program]
    for name in subcommands:
        command = command.subcommands[name]
    return load_table(command.syntax.tables)


@pytest.mark.parametrize("line", [line for line in PROBES if line != "python"])
def test_table_has_every_documented_option(line):
    documented = list_documented_options(line)
    assert len(documented) > 5
    assert documented - load_command_table(line).keys() == set()


@pytest.mark.parametrize("line", PROBES)
def test_option_consumes_the_next_argument_as_the_table_says(line):
    """Runs a seeded sample of the options, or all of them with `ALL_LAUNCHER_OPTIONS=1`."""
    table = load_command_table(line)
    spellings = sorted(spelling for spelling, spec in table.items() if spec.name not in EXITING_OPTIONS)
    if not os.environ.get("ALL_LAUNCHER_OPTIONS"):
        spellings = [*random.Random(0).sample(spellings, 4), *(table.keys() & IRREGULAR_OPTIONS)]
    if line == "npx":  # After these flags, npx keeps the package as an operand but still reads its own `--version`.
        spellings = [spelling for spelling in spellings if spelling not in ("--no", "--local", "--browser")]
    results = probe_options(line, spellings)
    assert results
    assert [spelling for spelling in results if results[spelling] != bool(table[spelling].value_count)] == []


TOKENS = [*COMMANDS, *WRAPPERS, *"run exec x dlx tool -c /c -m -p -e -it -- - --with --from -S mcp-remote A=b".split()]
words = st.sampled_from(TOKENS) | st.text("-=@:/#[],;'\"\\$ {}\nab1.", max_size=8) | st.text(max_size=4)


@settings(derandomize=True, database=None, deadline=None, max_examples=1000)
@given(st.sampled_from([*COMMANDS, *WRAPPERS]), st.lists(words, max_size=8))
def test_any_input_gives_valid_indices(command, args):
    launch = parse_launch(command, args)
    items = [launch.program, launch.target, launch.package, launch.bridged_url, launch.script]
    items += [*launch.server_arguments, *launch.additional_packages, *launch.options, *launch.variables]
    assert all(COMMAND_INDEX <= item.index < len(args) for item in items if item)
    if launch.script is None:
        assert all(args[argument.index] == argument.text for argument in launch.server_arguments)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.text("ab  '\"\\#;=", max_size=8))
def test_simple_command_is_split_as_sh_splits_it(text):
    script = f"printf '%s\\0' first {text}"
    launch = parse_launch("sh", ["-c", script])
    if not launch.is_opaque:
        result = subprocess.run([require_program("sh"), "-c", script], capture_output=True, text=True, check=True)
        assert get_texts(launch.server_arguments[1:]) == result.stdout.split("\0")[:-1]
