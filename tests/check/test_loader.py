"""`load_file` reads the side files of a deployment, on disk and at a git revision."""

import os
from copy import replace
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest

from helpers import (
    STDIO,
    build_config,
    build_stdio_entry,
    commit_all,
    list_registered_tools,
    load_config_file,
    run_cli,
    run_git,
    write_file,
)
from hermes_mcp_lint import Settings
from hermes_mcp_lint.check.loader import LoadOptions, load_file
from hermes_mcp_lint.document.source import Source

CONFIG = "plugins: {enabled: [kit]}\nmcp_servers:\n  alpha: {command: x}\n"
JOBS = '{"jobs": []}'


def load_path(path="config.yaml", since=None, **settings):
    return load_file(Source(path, Path(path).read_text()), Settings(**settings), path, LoadOptions(since=since))


def create_symlink(path, target):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).symlink_to(target)


def test_rule_deployment_is_immutable():
    deployment = load_config_file(CONFIG).deployments[0]
    with pytest.raises(FrozenInstanceError):
        deployment.snapshot = {}
    with pytest.raises(FrozenInstanceError):
        del deployment.target
    assert (replace(deployment, is_partial=True).is_partial, deployment.is_partial) == (True, False)


@pytest.mark.parametrize(
    ("path", "is_example"),
    [("examples/a/config.yaml", True), ("sample-configs/config.yaml", True), ("example.com/config.yaml", False)],
)
def test_example_directory_is_recognized(path, is_example):
    assert load_path(str(write_file(CONFIG, path))).deployments[0].is_example is is_example


def test_example_directory_above_repository_is_ignored():
    path = write_file(CONFIG, "examples/project/config.yaml")
    commit_all(cwd=path.parent)
    assert not load_path(str(path)).deployments[0].is_example


@pytest.mark.parametrize("path", ["cron/jobs.json", "managed/config.yaml", "plugins/kit/plugin.json", ".op.env"])
def test_output_option_refuses_side_file(path):
    write_file(CONFIG)
    write_file("", "managed/config.yaml")
    write_file("{}", path)
    result = run_cli("check", "config.yaml", "--managed-dir", "managed", "--output", path)
    assert (result.returncode, Path(path).read_text()) == (2, "{}")
    assert "would overwrite" in result.stderr


@pytest.mark.parametrize(("link", "target"), [("cron/jobs.json", "jobs.json"), ("cron", ".")])
def test_symlink_out_of_repository_is_followed_only_with_host(link, target, home):
    write_file(CONFIG)
    write_file(JOBS, home / "jobs.json")
    create_symlink(link, home / target)
    commit_all()
    file = load_path()
    assert file.deployments[0].inputs.cron_jobs is None
    assert "outside the repository" in file.errors[0]
    assert load_path(host=True).deployments[0].inputs.cron_jobs.text == JOBS


def test_dotenv_symlink_is_followed_only_inside_repository(home):
    write_file(CONFIG, "hermes/config.yaml")
    create_symlink("hermes/.env", write_file("INSIDE=1\n", "shared.env").resolve())
    create_symlink("hermes/.op.env", write_file("OUTSIDE=1\n", home / "private.env"))
    commit_all()
    host = load_path("hermes/config.yaml").deployments[0].host
    assert (host.get_variable("INSIDE"), host.get_variable("OUTSIDE")) == ("1", None)


def test_no_host_in_home_reads_only_files_beside_config(home):
    path = str(write_file(CONFIG + "a: 1\na: 1\n", home / ".hermes/config.yaml"))
    write_file(JOBS, home / ".hermes/cron/jobs.json")
    write_file(CONFIG, home / ".hermes/backups/config/config.yaml.good.20260101-120000")
    write_file("{}", Path(os.environ["HERMES_MANAGED_DIR"], "config.yaml"))
    assert len(load_path(path).deployments[0].list_documents()) == 4
    names = [document.source.name for document in load_path(path, host=False).deployments[0].list_documents()]
    assert names == [path, str(home / ".hermes/cron/jobs.json")]


def test_unchanged_deployment_is_not_loaded_again(home):
    write_file(CONFIG)
    write_file("{}", "plugins/kit/plugin.json")
    write_file(".env\ncron/\n", ".gitignore")
    commit_all()
    write_file("NAME=1\n", ".env")
    write_file(JOBS, "cron/jobs.json")
    deployment = load_path(since="HEAD").deployments[0]
    assert deployment.is_unchanged
    assert deployment.previous[0].document is deployment.document


def test_ignored_side_files_are_the_same_on_both_sides():
    write_file(CONFIG)
    write_file(".env\n*.json\n", ".gitignore")
    commit_all()
    write_file(CONFIG + "a: 1\n")
    write_file("NAME=1\n", ".env")
    write_file(JOBS, "cron/jobs.json")
    write_file("{}", "plugins/kit/plugin.json")
    [previous] = load_path(since="HEAD").deployments[0].previous
    assert (previous.document.text, previous.host.get_variable("NAME")) == (CONFIG, "1")
    assert (previous.inputs.cron_jobs.text, len(previous.inputs.plugins)) == (JOBS, 1)


@pytest.mark.parametrize("path", ["cron/jobs.json", "managed/config.yaml", "plugins/kit/plugin.json"])
@pytest.mark.parametrize(("before", "after"), [(None, "{}"), ("{}", None), ("{}", "{ }")])
def test_side_file_change_is_detected(path, before, after):
    write_file(CONFIG)
    write_file("", "managed/.keep")
    if before:
        write_file(before, path)
    commit_all()
    Path(path).unlink(missing_ok=True)
    if after:
        write_file(after, path)
    deployment = load_path(since="HEAD", managed_dir="managed").deployments[0]
    assert not deployment.is_unchanged
    assert [document.text for document in deployment.previous[0].list_documents()[1:]] == ([before] if before else [])


def test_dotenv_change_is_detected():
    write_file(CONFIG)
    write_file("NAME=old\n", ".env")
    commit_all()
    write_file("NAME=new\n", ".env")
    assert load_path(since="HEAD").deployments[0].previous[0].host.get_variable("NAME") == "old"


def test_moved_config_is_compared_with_its_earlier_side_files():
    write_file(CONFIG, "old/config.yaml")
    write_file(JOBS, "old/cron/jobs.json")
    commit_all()
    run_git("mv", "old", "new")
    run_git("rm", "--force", "new/cron/jobs.json")
    assert load_path("new/config.yaml", since="HEAD").deployments[0].previous[0].inputs.cron_jobs.text == JOBS


@pytest.mark.parametrize(
    ("path", "content"), [("cron/jobs.json", b"\0"), (".env", b"#" * 1_100_000)], ids=["binary", "oversized"]
)
def test_unreadable_earlier_side_file_is_an_error(path, content):
    write_file(CONFIG)
    write_file(content, path)
    commit_all()
    Path(path).unlink()
    [error] = load_path(since="HEAD").errors
    assert "cannot be compared" in error
    assert path in error


@pytest.mark.parametrize(
    ("version", "expected"),
    [("0.19.0", ["mcp__files__drop", "mcp__files__read"]), ("0.22.2", ["mcp__files__read"])],
)
def test_byte_order_mark_hides_the_first_variable_from_older_versions(version, expected):
    write_file("\ufeffBLOCKED=drop\n", ".env")
    text = build_config(build_stdio_entry("read", "drop", tools={"exclude": ["${BLOCKED}"]}))
    assert list_registered_tools(text, "--hermes-version", version) == {"files": expected}


def test_corrupt_earlier_snapshot_does_not_hide_or_block_the_comparison():
    write_file(build_config(STDIO + "tools: {include: [read]}"))
    snapshot_path = write_file("<<<<<<< HEAD", "config.mcp-lock.json")
    commit_all()
    snapshot_path.unlink()
    assert run_cli("config.yaml", "--pre-commit").returncode == 0
    result = run_cli(write_file(build_config(STDIO)), "--pre-commit")
    assert (result.returncode, "allowlist-removed" in result.stdout) == (1, True)
