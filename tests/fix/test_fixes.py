"""The edits of `--fix`, and the atomic write of the fixed file."""

import os
import random
import re
import resource
import signal
import struct
import sys
from collections import Counter

import pytest
import yaml

from generate import dump_yaml, generate_faulty_servers
from helpers import (
    CASES,
    HTTP,
    LINTER,
    STDIO,
    build_config,
    build_stdio_entry,
    fix_text,
    lint_config,
    run_cli,
    run_command,
    write_file,
)
from hermes_mcp_lint import CannotCheck
from hermes_mcp_lint.core.files import replace_file
from hermes_mcp_lint.hermes.filters import ToolNameIndex
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import parse_target

INVALID_CONFIG = build_config(STDIO + "env: {PORT: 8080}")
FIXED_CONFIG = build_config(STDIO + 'env: {PORT: "8080"}')


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (STDIO + "args: [010, 1.10, no]  # keep", STDIO + 'args: ["010", "1.10", "no"]  # keep'),
        (STDIO + """args: '["a b", 010]'""", STDIO + 'args: ["a b", "010"]'),
        (STDIO + "tools:\ninclude: [a]", STDIO + "tools: {include: [a]}"),
        (STDIO + "timeout: '30'", STDIO + "timeout: 30"),
        (STDIO + "disabled: true", STDIO + "enabled: false"),
        (STDIO + "sampling: false", STDIO + "sampling: {enabled: false}"),
        (STDIO + "allowed_tools:\n  - a  # keep", STDIO + "tools:\n  include:\n    - a  # keep"),
        (STDIO + "tools: {exclude: [mcp__files__drop]}", STDIO + "tools: {exclude: [drop]}"),
        (STDIO + "tools: {exclude: 'a,b'}", STDIO + "tools: {exclude: [a, b]}"),
        (STDIO + "tools.exclude: [a]", STDIO + "tools:\n  exclude: [a]"),
        (STDIO + "tools: {exclude: 'a|b'}", STDIO + "tools: {exclude: [a, b]}"),
    ],
)
def test_safe_fix_is_applied_by_default(before, after):
    assert fix_text(build_config(before)) == build_config(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (build_config("command: npx -y files"), build_config("command: npx\nargs: [-y, files]")),
        (
            build_config(STDIO + "tools: {include: [mcp__files__drop]}"),
            build_config(STDIO + "tools: {include: [drop]}"),
        ),
        (build_config(STDIO + """tools: {include: '["a"]'}"""), build_config(STDIO + "tools: {include: [a]}")),
        (build_config(HTTP + "headers: {A: $TOKEN}"), build_config(HTTP + 'headers: {A: "${TOKEN}"}')),
        (build_config(HTTP + 'headers: {A: "Bearer {TOKEN}"}'), build_config(HTTP + 'headers: {A: "Bearer ${TOKEN}"}')),
        (build_config(HTTP.replace("url", "command")), build_config(HTTP)),
        (build_config(STDIO + "args: [--root /srv, b]"), build_config(STDIO + "args: [--root, /srv, b]")),
        (build_config(STDIO).replace("mcp_servers", "mcpServers"), build_config(STDIO)),
        ("mcp:\n  servers:\n    files:\n      command: files-mcp\n", build_config(STDIO)),
        (build_config(STDIO) + "mcp_servers.files.enabled: false\n", build_config(STDIO + "enabled: false")),
        ("mcp_servers:\n- name: files\n  command: files-mcp\n", build_config(STDIO)),
        ('{"mcpServers": {"a": {"command": "x"}}}', '{"mcp_servers": {"a": {"command": "x"}}}'),
        (
            build_config(STDIO) + "x: 1\n" + build_config(HTTP, "wiki"),
            build_config(STDIO) + f"  wiki:\n    {HTTP}x: 1\n",
        ),
        (build_config('command: "C:\\Users\\x.exe"'), build_config("command: 'C:\\Users\\x.exe'")),
        (build_config(STDIO + "args: [-y, @a/b]"), build_config(STDIO + 'args: [-y, "@a/b"]')),
    ],
)
def test_unsafe_fix_is_applied_only_on_request(before, after):
    assert (fix_text(before), fix_text(before, unsafe=True)) == (before, after)


@pytest.mark.parametrize("pattern", ["drop_{a,b}", "drop_(a|b)", "^a|^b"])
def test_pattern_is_not_split_into_names(pattern):
    text = build_config(STDIO + f"tools: {{exclude: '{pattern}'}}")
    assert fix_text(text, unsafe=True) == text


@pytest.mark.parametrize("text", ["mcp_servers:\n  enabled: true\n", build_config(STDIO + "timeout_ms: 6000")])
def test_no_fix_changes_the_semantics_of_a_value(text):
    assert fix_text(text, unsafe=True) == text


def test_manual_fix_is_reported_but_never_applied():
    text = build_config(STDIO + "tools: {include: []}")
    assert [(fix.title, fix.safe) for fix in lint_config(text)[0].fixes] == [
        ("Block every tool", False),
        ("Allow every tool", False),
    ]
    assert fix_text(text, unsafe=True) == text


@pytest.mark.parametrize(
    "text",
    [
        "port: &port 8080\n" + build_config(STDIO + "env: {PORT: *port}"),
        build_config(STDIO + "env: {PORT: &port 8080}") + "port: *port\n",
        "shared: &env {PORT: 8080}\n" + build_config(STDIO + "env: *env"),
    ],
)
def test_anchored_value_is_unchanged_outside_the_section(text):
    before = yaml.safe_load(text)
    after = yaml.safe_load(fix_text(text, unsafe=True))
    assert before | {"mcp_servers": None} == after | {"mcp_servers": None}


def count_errors(text):
    return Counter((finding.server, finding.rule) for finding in lint_config(text) if finding.severity == "error")


def assert_no_tool_is_gained(before, after):
    tools = ToolNameIndex(["read_file", "write_file", "delete_file", "list_files"])
    assert before.keys() == after.keys()
    for version in ("0.19.0", "0.20.6", "0.22.2"):
        for name in before:
            old, new = (
                Server(name, side[name], parse_target(version, "").track_newest(), {}.get) for side in (before, after)
            )
            assert set(new.filter.list_exposed(tools)) <= set(old.filter.list_exposed(tools))
            assert old.enabled or not new.enabled
            assert new.expanded["command"] == old.expanded["command"]


@pytest.mark.parametrize("unsafe", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_fixes_converge_and_preserve_unrelated_text(seed, unsafe):
    rng = random.Random(seed)
    for _ in range(20):
        data = {"model": "ünchanged", "mcp_servers": generate_faulty_servers(rng), "last": [1, "twö"]}
        before = dump_yaml(rng, data)
        after = fix_text(before, unsafe=unsafe)
        remaining_fixes = [
            fix for finding in lint_config(after) for fix in finding.fixes if fix.automatic and (unsafe or fix.safe)
        ]
        assert remaining_fixes == [], before
        assert count_errors(after) <= count_errors(before), before
        assert fix_text(after, unsafe=unsafe) == after, before
        assert after.startswith(before[: before.index("server0")]) and after.endswith(before[before.index("last") :])
        assert sorted(re.findall(r"# nöte \d+", after)) == sorted(re.findall(r"# nöte \d+", before)), before
        if "\n" in before:
            assert after.count("\r\n") == (after.count("\n") if "\r\n" in before else 0)
        if not unsafe:
            assert_no_tool_is_gained(data["mcp_servers"], yaml.safe_load(after)["mcp_servers"])


def test_fixes_resolve_at_least_half_of_the_reported_faults():
    texts = [path.read_text() for path in (CASES / "faults").glob("*.yaml")]
    failing = [text for text in texts if any(finding.severity != "info" for finding in lint_config(text))]
    assert sum(lint_config(fix_text(text, unsafe=True)) == [] for text in failing) >= len(failing) / 2


def test_diff_changes_nothing_and_applies_as_a_patch():
    text = "".join(f"key{n}: {n}\n" for n in range(9)) + INVALID_CONFIG + "a: 1\n" * 9 + build_config(HTTP, "wiki")
    path = write_file(text)
    result = run_cli(path, "--diff", "--unsafe-fixes")
    assert (result.returncode, path.read_text()) == (1, text)
    assert run_command("git", "apply", "-p0", input=result.stdout).returncode == 0
    assert path.read_text() == fix_text(text, unsafe=True)


def test_write_keeps_mode_owner_and_symlink():
    path = write_file(INVALID_CONFIG, "dotfiles/config.yaml")
    path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    before = path.stat()
    os.symlink(path, "link.yaml")
    assert run_cli("link.yaml", "--fix").returncode == 0
    assert (os.path.islink("link.yaml"), path.read_text(), os.listdir("dotfiles")) == (
        True,
        FIXED_CONFIG,
        ["config.yaml"],
    )
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def build_acl(user_id):
    """Serialize a POSIX ACL that gives `user_id` read access, in Linux's extended attribute format."""
    no_id = 0xFFFFFFFF
    entries = [(0x01, 6, no_id), (0x02, 4, user_id), (0x04, 0, no_id), (0x10, 4, no_id), (0x20, 0, no_id)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *acl_entry) for acl_entry in entries)


def set_attribute_or_skip(path, name, value):
    try:
        os.setxattr(path, name, value)
    except AttributeError, OSError:
        pytest.skip(f"the file system does not support {name}")


@pytest.mark.parametrize(("name", "value"), [("user.origin", b"team"), ("system.posix_acl_access", build_acl(0))])
def test_write_keeps_extended_attributes_and_acl(name, value):
    path = write_file(INVALID_CONFIG)
    set_attribute_or_skip(path, name, value)
    mode = path.stat().st_mode
    assert run_cli(path, "--fix").returncode == 0
    assert (path.read_text(), os.getxattr(path, name), path.stat().st_mode) == (FIXED_CONFIG, value, mode)


def test_write_does_not_inherit_the_default_acl():
    path = write_file(INVALID_CONFIG, "home/config.yaml")
    set_attribute_or_skip("home", "system.posix_acl_default", build_acl(0))
    assert run_cli(path, "--fix").returncode == 0
    assert path.read_text() == FIXED_CONFIG
    assert "system.posix_acl_access" not in os.listxattr(path)


def test_write_to_a_hard_linked_file_is_refused():
    path = write_file(INVALID_CONFIG)
    os.link(path, "copy.yaml")
    result = run_cli(path, "--fix")
    assert (result.returncode, path.read_text(), path.stat().st_nlink) == (2, INVALID_CONFIG, 2)
    assert "2 hard links" in result.stderr


def test_write_to_a_read_only_file_is_refused():
    path = write_file(INVALID_CONFIG)
    path.chmod(0o444)
    result = run_cli(path, "--fix")
    assert (result.returncode, "read-only" in result.stderr, path.read_text()) == (2, True, INVALID_CONFIG)


def test_failed_write_preserves_the_original():
    path = write_file(INVALID_CONFIG)
    result = run_cli(path, "--fix", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)))
    assert (result.returncode, path.read_text(), os.listdir()) == (2, INVALID_CONFIG, ["config.yaml"])


def test_sigkill_during_the_write_preserves_the_original():
    path = write_file(INVALID_CONFIG)
    script = (
        f"import os, runpy; os.fsync = lambda _: os.kill(os.getpid(), 9); runpy.run_path({LINTER!r}, None, '__main__')"
    )
    assert run_command(sys.executable, "-c", script, path, "--fix").returncode == -signal.SIGKILL
    assert path.read_text() == INVALID_CONFIG


def run_with_signal(signal_name, function_name, *arguments, **options):
    """Run the linter, which has a second thread and receives `signal_name` when it calls `os.<function_name>`."""
    script = f"""
import os, runpy, signal, threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
original = os.{function_name}
def send_signal(*arguments):
    os.kill(os.getpid(), signal.{signal_name})
    return original(*arguments)
os.{function_name} = send_signal
runpy.run_path({LINTER!r}, None, "__main__")
"""
    return run_command(sys.executable, "-c", script, *arguments, **options)


@pytest.mark.parametrize(("signal_name", "function_name"), [("SIGTERM", "fsync"), ("SIGHUP", "replace")])
def test_signal_during_the_write_leaves_no_temporary_file(signal_name, function_name):
    path = write_file(INVALID_CONFIG)
    result = run_with_signal(signal_name, function_name, path, "--fix")
    assert result.returncode == -signal.Signals[signal_name]
    assert (path.read_text(), os.listdir()) == (FIXED_CONFIG, ["config.yaml"])


def test_signal_while_fixing_many_files_leaves_no_temporary_file():
    names = [write_file(INVALID_CONFIG, f"config{index:02}.yaml").name for index in range(60)]
    assert run_with_signal("SIGTERM", "fsync", *names, "--fix").returncode == -signal.SIGTERM
    assert sorted(os.listdir()) == names


def test_signal_during_the_snapshot_write_leaves_no_temporary_file():
    path = write_file(build_config(build_stdio_entry("read")))
    assert run_with_signal("SIGTERM", "fsync", "snapshot", path).returncode == -signal.SIGTERM
    assert sorted(os.listdir()) == ["config.mcp-lock.json", "config.yaml"]


def test_ignored_signal_stays_ignored_during_the_write():
    path = write_file(INVALID_CONFIG)
    result = run_with_signal(
        "SIGHUP", "fsync", path, "--fix", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    )
    assert (result.returncode, path.read_text()) == (0, FIXED_CONFIG)


def test_write_is_refused_if_the_file_changed_after_reading():
    path = write_file("newer")
    with pytest.raises(CannotCheck, match="changed after it was read"):
        replace_file(str(path), b"fixed", previous=b"older")
    assert path.read_text() == "newer"
