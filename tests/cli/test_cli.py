"""The `check` and `explain` commands as a process."""

import importlib.util
import os
import pty
import signal
import subprocess
import sys

import pytest

import hermes_mcp_lint
from helpers import (
    LINTER,
    build_config,
    commit_all,
    get_finding_summary,
    restore_sigint,
    run_cli,
    run_cli_json,
    run_command,
    write_file,
)
from hermes_mcp_lint.rules import get_rules

CLEAN = build_config("command: files-mcp")
ERROR = build_config("url: https://files.example.com/mcp\nssl_verify: false")
WARNING = build_config("command: files-mcp\ntimout: 5")
INFO = build_config("command: files-mcp\nname: Files")
LITELLM = "model_list: []\nmcp_servers:\n  files: {transport: http, access_groups: [a]}\n"
HELM_TEMPLATE = "{{- if .Values.on }}\nmcp_servers:\n  {{- toYaml .Values.servers | nindent 2 }}\n{{- end }}\n"


@pytest.mark.parametrize(
    ("text", "options", "expected_status"),
    [
        (CLEAN, "", 0),
        (INFO, "", 0),
        (WARNING, "", 1),
        ("a: [", "", 1),
        (INFO, "--fail-level info", 1),
        (WARNING, "--fail-level error", 0),
        (ERROR, "--ignore insecure-ssl-verify", 0),
        (ERROR, "--select unknown-key,invalid-value", 0),
        (CLEAN, "--extend-select unfiltered-server", 1),
        (CLEAN, "--hermes-version 0.12.0", 2),
        (CLEAN, "--hermes-version soon", 2),
        (CLEAN, "--format yaml", 2),
        (CLEAN, "--server absent", 2),
    ],
)
def test_exit_status(text, options, expected_status):
    assert run_cli(write_file(text), *options.split()).returncode == expected_status


def test_text_report():
    [finding] = run_cli_json(write_file(ERROR))["findings"]
    assert run_cli("config.yaml").stdout.splitlines()[:3] == [
        f"config.yaml:4:17: error: {finding['message']} [insecure-ssl-verify]",
        "  4 |     ssl_verify: false",
        "    |                 ^^^^^",
    ]
    assert (
        run_cli("config.yaml", "--format", "concise").stdout
        == run_cli("config.yaml").stdout.splitlines(keepends=True)[0]
    )


def test_json_report():
    output = run_cli_json("check", write_file(ERROR))
    expected = {"path": "config.yaml", "line": 4, "column": 17, "end_line": 4, "end_column": 22, "server": "files"}
    assert output["files"] == ["config.yaml"]
    assert output["findings"][0].items() >= expected.items()
    assert output["findings"][0]["fixes"][0]["safe"] is False


OPTIONAL_LIBRARIES = "jsonschema mcp pygls dotenv pathspec difflib shutil sqlite3 ssl tempfile tomllib traceback xml"
OPTIONAL_MODULES = (
    "client diagnosis lsp check.change_reports check.fix_loop check.new_findings check.upgrade host.logs "
    "hermes.deployment.plugins report.sarif report.step_summary rules.connection "
    "rules.environment rules.evidence rules.policy rules.side_files rules.upgrade settings.policy"
)
COMPARISON_MODULES = "check.compared_inputs check.earlier_side git.history rules.access"
PUBLISHING_MODULES = "check.publishing fix"


@pytest.mark.parametrize(
    ("text", "flags", "unused_libraries", "unused_modules"),
    [
        (CLEAN, [], "hashlib subprocess", f"{COMPARISON_MODULES} {PUBLISHING_MODULES} access secrets.masker"),
        (CLEAN + "    tools: {include: []}\n", [], "hashlib subprocess", COMPARISON_MODULES),
        (CLEAN, ["--skip-unrelated", "--pre-commit"], "", PUBLISHING_MODULES),
    ],
    ids=["clean", "findings", "hook"],
)
def test_run_imports_only_the_stages_that_it_needs(text, flags, unused_libraries, unused_modules):
    path = write_file(text)
    commit_all()
    imports = run_command(sys.executable, "-X", "importtime", LINTER, *flags, path).stderr.split()
    assert "hermes_mcp_lint.engine.runner" in imports
    assert ("hermes_mcp_lint.fix" in imports) == (text != CLEAN)
    assert not set(f"{OPTIONAL_LIBRARIES} {unused_libraries}".split()).intersection(imports)
    modules = {f"hermes_mcp_lint.{name}" for name in f"{OPTIONAL_MODULES} {unused_modules}".split()}
    assert all(map(importlib.util.find_spec, modules))
    assert not modules.intersection(imports)


def test_stdin_is_reported_under_its_filename():
    assert run_cli("-", input=ERROR).stdout.startswith("<stdin>:4:17:")
    assert run_cli("-", "--stdin-filename", "a/config.yaml", input=ERROR).stdout.startswith("a/config.yaml:4:17:")


def test_no_path_selects_all_profiles(home):
    assert run_cli().returncode == 2
    paths = [
        write_file(CLEAN, home / ".hermes/config.yaml"),
        write_file(ERROR, home / ".hermes/profiles/work/config.yaml"),
    ]
    assert run_cli_json("check")["files"] == list(map(str, paths))


def test_unreadable_file_does_not_stop_other_files():
    os.symlink("loop.yaml", "loop.yaml")
    os.mkfifo("pipe.yaml")
    result = run_cli("absent.yaml", "loop.yaml", "pipe.yaml", "/dev/zero", write_file(ERROR))
    assert (result.returncode, result.stderr.count("\n")) == (2, 4)
    assert "[insecure-ssl-verify]" in result.stdout


def test_directory_walk_selects_only_hermes_configs():
    configs = {
        ".hermes/config.yaml": "model: [broken",
        "backup/config.yaml.example": CLEAN,
        "misspelt.yml": CLEAN.replace("mcp_servers", "mcpServers"),
        "templates/config/production.yaml": CLEAN + "broken: [",
    }
    unrelated_files = {
        "litellm/config.yaml": LITELLM,
        "chart/config.yaml": HELM_TEMPLATE,
        "ci.yaml": "a: [",
        "ignored/config.yaml": ERROR,
    }
    for path, text in (
        configs | unrelated_files | {".gitignore": "ignored/\n", "README.md": f"```yaml\n{ERROR}```"}
    ).items():
        write_file(text, path)
    os.symlink(".", "loop")
    commit_all()
    assert run_cli_json("check", ".")["files"] == list(configs)
    assert run_cli_json("check", "--skip-unrelated", *configs, "litellm/config.yaml", "ci.yaml")["files"] == list(
        configs
    )


def test_no_selected_file_exits_2_unless_skip_unrelated():
    write_file(LITELLM)
    assert run_cli(".").returncode == 2
    assert run_cli("config.yaml").returncode == 1
    result = run_cli("--skip-unrelated", "config.yaml")
    assert (result.returncode, result.stdout) == (0, "")


def test_parallel_run_preserves_file_order():
    names = [str(write_file(ERROR, f"config-{number}.yaml")) for number in range(100)]
    assert [finding["path"] for finding in run_cli_json("check", *names)["findings"]] == names


def test_explain_lists_and_describes_rules():
    assert [line.split()[0] for line in run_cli("explain").stdout.splitlines()] == sorted(get_rules())
    assert "include: []" in run_cli("explain", "ambiguous-include").stdout
    assert "did you mean `sanitized-name`?" in run_cli("explain", "sanitised-name").stderr


def run_on_terminal(**variables):
    controller_fd, terminal_fd = pty.openpty()
    subprocess.run([LINTER, write_file(ERROR)], stdout=terminal_fd, env=os.environ | {"TERM": "xterm"} | variables)
    os.close(terminal_fd)
    with open(controller_fd, "rb", buffering=0) as terminal:
        return terminal.read(4096)


def test_color_is_used_only_on_terminal():
    assert b"\x1b[1;31merror" in run_on_terminal()
    assert b"\x1b" not in run_on_terminal(NO_COLOR="1")
    assert "\x1b" not in run_cli("config.yaml").stdout


def test_ascii_stdout_escapes_other_characters():
    result = run_cli(write_file(build_config("command: x\n日本: 1")), env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 1
    assert "\\u65e5" in result.stdout


def test_closed_pipe_preserves_exit_status():
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    result = subprocess.run([LINTER, write_file(ERROR)], stdout=write_fd, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, b"")


def test_sigint_exits_130_without_traceback():
    with subprocess.Popen(
        [LINTER, "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=restore_sigint
    ) as process:
        process.stdin.write(b"#" * 500_000)  # Exceeds the pipe buffer, so the write returns once the linter reads.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1].strip(), process.returncode) == (b"", 130)


@pytest.mark.parametrize(
    ("arguments", "package", "extra"), [("config.yaml --connect", "mcp", "connect"), ("lsp", "pygls", "lsp")]
)
def test_missing_extra_prints_install_command(arguments, package, extra):
    write_file(CLEAN)
    write_file("raise ImportError", f"without/{package}.py")
    result = run_cli(*arguments.split(), env=os.environ | {"PYTHONPATH": "without"})
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f'pip install ".[{extra}]"' in result.stderr


def test_api_matches_command_line():
    [finding] = hermes_mcp_lint.lint_path(write_file(ERROR))
    assert hermes_mcp_lint.lint_text(ERROR, "config.yaml") == [finding]
    assert get_finding_summary("config.yaml") == f"{finding.severity} {finding.rule}"
    with pytest.raises(hermes_mcp_lint.CannotCheck, match="No such file"):
        hermes_mcp_lint.lint_path("absent.yaml")
