"""`--since`, against real git repositories."""

import hashlib
import os
import re
import shutil
from pathlib import Path

import pytest

from helpers import (
    STDIO,
    build_config,
    commit_all,
    get_finding_summary,
    run_cli,
    run_git,
    write_file,
)
from hermes_mcp_lint.git.history import get_baseline

NPX = "command: npx\nargs: "
FILTERED = build_config(STDIO + "tools: {include: [read_file]}")
UNFILTERED = build_config(STDIO)
REMOVED = "error allowlist-removed"
BASE = "base: &base {command: files-mcp, tools: {include: [read_file]}}\n"


def compare_revision(path="config.yaml", revision="HEAD", **options):
    """Return the summary of the `allowlist-removed` findings."""
    arguments = ["--since", revision, "--hermes-version", "latest", "--select", "allowlist-removed"]
    return get_finding_summary(path, *arguments, **options)


def get_comparison_error(path="config.yaml", revision="HEAD", **options):
    result = run_cli(path, "--since", revision, **options)
    assert result.returncode == 2, result.stdout
    return result.stderr


def commit_files(files, **options):
    for path, content in files.items():
        write_file(content, Path(options.get("cwd", "."), path))
    return commit_all(**options)


def configure_filter(clean, smudge):
    run_git("init", "--quiet")
    run_git("config", "filter.codec.clean", clean)
    run_git("config", "filter.codec.smudge", smudge)


def replace_with_symlink(path, target):
    Path(path).unlink(missing_ok=True)
    Path(path).symlink_to(target)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (FILTERED, UNFILTERED, REMOVED),
        (build_config(STDIO + "tools: {include: []}"), UNFILTERED, REMOVED),
        (build_config(STDIO + "tools: {exclude: [delete_file]}"), UNFILTERED, REMOVED),
        (FILTERED, build_config(STDIO, "renamed"), REMOVED),
        (build_config(NPX + "[a@1]\ntools: {include: [a]}"), build_config(NPX + "[a@2, /srv]", "renamed"), REMOVED),
        (build_config(NPX + "[a@1]\ntools: {include: [a]}"), build_config(NPX + "[b@1]", "other"), ""),
        (BASE + build_config("<<: *base"), BASE + build_config("<<: *base\ntools: {prompts: false}"), REMOVED),
        (FILTERED, build_config(STDIO + "tools: {exclude: [a]}"), "warning allowlist-removed"),
        (FILTERED, build_config(STDIO + 'tools: {include: ["*"]}'), ""),
        (FILTERED, UNFILTERED.replace("files:", "files:  # hermes-mcp-lint: ignore[allowlist-removed]"), ""),
        (FILTERED, build_config("command: wiki-mcp", "wiki"), ""),
        (build_config(STDIO + "tools: {include: }"), UNFILTERED, ""),
        ("broken: [", UNFILTERED, ""),
    ],
)
def test_removed_allowlist_is_reported(before, after, expected):
    write_file(before)
    commit_all()
    write_file(after)
    assert compare_revision() == expected


def test_renamed_file_is_followed():
    write_file(FILTERED, "old/hermes.yaml")
    commit_all()
    run_git("mv", "old/hermes.yaml", "config.yaml")
    write_file(UNFILTERED)
    run_git("add", ".")
    assert compare_revision() == REMOVED


def test_hook_passes_without_earlier_file():
    run_git("init", "--quiet")
    assert run_cli(write_file(UNFILTERED), "--pre-commit").returncode == 0
    commit_all()
    assert run_cli(write_file(UNFILTERED, "new.yaml"), "--pre-commit").returncode == 0


def test_missing_revision_exits_2():
    assert run_cli(write_file(FILTERED), "--since", "HEAD").returncode == 2
    first = commit_all()
    write_file(UNFILTERED)
    commit_all()
    run_git("clone", "--quiet", "--depth=1", f"file://{os.getcwd()}", "shallow")
    assert "shallow clone" in run_cli("config.yaml", "--since", first, cwd="shallow").stderr
    hook = os.environ | {"PRE_COMMIT_FROM_REF": first, "PRE_COMMIT_TO_REF": "HEAD"}
    assert run_cli("config.yaml", "--pre-commit", cwd="shallow", env=hook).returncode == 0
    assert get_finding_summary("config.yaml", "--pre-commit", env=hook) == REMOVED


@pytest.mark.parametrize("attributes", ["*.yaml filter=codec\n", ""], ids=["kept", "removed"])
@pytest.mark.parametrize("commands", [("gzip -n", "gzip -d"), ("base64", "base64 -d")])
def test_filtered_blob_is_decoded(commands, attributes):
    configure_filter(*commands)
    commit_files({"config.yaml": FILTERED, ".gitattributes": "*.yaml filter=codec\n"})
    write_file(attributes, ".gitattributes")
    write_file(UNFILTERED)
    assert compare_revision() == REMOVED


def test_filter_in_info_attributes_is_applied():
    configure_filter("base64", "base64 -d")
    write_file("*.yaml filter=codec\n", ".git/info/attributes")
    commit_files({"config.yaml": FILTERED})
    write_file(UNFILTERED)
    assert compare_revision() == REMOVED


def test_filter_added_later_is_not_applied():
    commit_files({"config.yaml": FILTERED})
    configure_filter("base64", "base64 -d")
    commit_files({"config.yaml": UNFILTERED, ".gitattributes": "*.yaml filter=codec\n"})
    assert compare_revision(revision="HEAD~1") == REMOVED


def test_failing_or_undefined_filter_is_error():
    configure_filter("base64", "false")
    commit_files({"config.yaml": FILTERED, ".gitattributes": "*.yaml filter=codec\n"})
    write_file(UNFILTERED)
    assert "filter `codec` failed" in get_comparison_error()
    run_git("config", "--remove-section", "filter.codec")
    assert "filter.codec.smudge" in get_comparison_error()


def test_lfs_object_is_read_locally_and_never_downloaded():
    digest = hashlib.sha256(FILTERED.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(FILTERED)}\n"
    commit_files({"config.yaml": pointer, ".gitattributes": "*.yaml filter=lfs\n"})
    run_git("config", "filter.lfs.smudge", "touch downloaded")
    write_file(UNFILTERED)
    assert "git lfs fetch" in get_comparison_error()
    write_file(FILTERED, f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}")
    assert compare_revision() == REMOVED
    assert not Path("downloaded").exists()


@pytest.mark.parametrize("new_name", ["config.yaml", "renamed.yaml"])
@pytest.mark.parametrize("object_filter", ["blob:none", "tree:0"])
def test_partial_clone_is_not_fetched_and_suggested_command_works(object_filter, new_name):
    commit_files({"origin/config.yaml": FILTERED + "# padding\n" * 20})
    Path("origin/config.yaml").unlink()
    commit_files({f"origin/{new_name}": UNFILTERED + "# padding\n" * 20})
    run_git("config", "uploadpack.allowFilter", "true")
    run_git("clone", "--quiet", f"--filter={object_filter}", Path.cwd().as_uri(), "../clone")
    os.chdir("../clone")
    for _ in range(2 if object_filter == "tree:0" else 1):  # the tree, then the blob
        objects = run_git("count-objects", "--verbose")
        error = get_comparison_error(f"origin/{new_name}", "HEAD~1")
        assert run_git("count-objects", "--verbose") == objects
        run_git(*re.search(r"`git (.*)`", error)[1].split())
    assert compare_revision(f"origin/{new_name}", "HEAD~1") == REMOVED


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_index_flags_do_not_hide_change(flag):
    commit_files({"config.yaml": FILTERED})
    run_git("update-index", flag, "config.yaml")
    write_file(UNFILTERED)
    assert compare_revision() == REMOVED


@pytest.mark.parametrize("is_absolute", [False, True])
def test_symlink_is_resolved_at_revision(is_absolute):
    replace_with_symlink("config.yaml", Path("strict/a.yaml").absolute() if is_absolute else "strict/a.yaml")
    replace_with_symlink("current", "strict")
    commit_files({"strict/a.yaml": FILTERED, "open/a.yaml": UNFILTERED})
    assert compare_revision() == ""
    replace_with_symlink("config.yaml", "open/a.yaml")
    replace_with_symlink("current", "open")
    assert compare_revision() == REMOVED
    assert compare_revision("current/a.yaml") == REMOVED
    Path("config.yaml").unlink()
    assert compare_revision(write_file(UNFILTERED)) == REMOVED


def test_symlink_into_repository_is_compared(home):
    commit_files({"config.yaml": FILTERED})
    write_file(UNFILTERED)
    replace_with_symlink(home / "config.yaml", Path("config.yaml").absolute())
    assert compare_revision(home / "config.yaml") == REMOVED


def test_file_replaced_by_symlink_into_another_repository(home):
    commit_files({"config.yaml": FILTERED})
    commit_files({"config.yaml": UNFILTERED}, cwd=home)
    replace_with_symlink("config.yaml", home / "config.yaml")
    assert compare_revision() == REMOVED


@pytest.mark.parametrize("target", ["../outside.yaml", "untracked.yaml", "config.yaml"])
def test_symlink_without_committed_content_is_error(target):
    replace_with_symlink("config.yaml", target)
    commit_all()
    Path("config.yaml").unlink()
    assert "is a symlink to" in get_comparison_error(write_file(UNFILTERED))


@pytest.mark.parametrize(
    ("content", "cause"), [("#" * (2**20 + 1), "too large"), (b"\0GITCRYPT\0", "binary")], ids=["large", "binary"]
)
def test_unreadable_earlier_file_is_error(content, cause):
    commit_files({"config.yaml": content})
    assert re.search(f"at commit .*{cause}", get_comparison_error(write_file(UNFILTERED)))


def test_submodule_is_compared_with_commit_of_superproject():
    first_commit = commit_files({"config.yaml": FILTERED}, cwd="agent")
    superproject_commit = commit_all()
    commit_files({"config.yaml": UNFILTERED}, cwd="agent")
    assert compare_revision("agent/config.yaml") == REMOVED
    assert compare_revision(".", superproject_commit) == REMOVED
    assert compare_revision("agent/config.yaml", first_commit) == REMOVED
    assert compare_revision(revision=superproject_commit, cwd="agent") == REMOVED
    assert compare_revision(cwd="agent") == ""
    Path("agent/.git/objects", first_commit[:2], first_commit[2:]).unlink()
    assert f"git fetch origin {first_commit}" in get_comparison_error("agent/config.yaml")


def test_repository_of_another_owner_needs_safe_directory():
    write_file(UNFILTERED, "tracked/config.yaml")
    commit_files({"config.yaml": FILTERED})
    write_file("ignored/\ntracked/\n", ".gitignore")
    write_file("mcp_servers: [", "ignored/config.yaml")
    write_file(UNFILTERED)
    environment = os.environ | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "No findings in 2 files" in run_cli(".", env=environment).stdout
    run_git(*re.search(r"`git (.*)`", get_comparison_error(env=environment))[1].split())
    assert compare_revision(env=environment) == REMOVED


def test_git_dir_and_work_tree_variables_are_used():
    commit_files({"agent/config.yaml": FILTERED})
    os.rename(".git", "../dotfiles")
    write_file(UNFILTERED, "agent/config.yaml")
    environment = os.environ | {"GIT_DIR": "../../dotfiles", "GIT_WORK_TREE": ".."}
    assert compare_revision(cwd="agent", env=environment) == REMOVED


def test_git_dir_of_hook_does_not_move_work_tree():
    commit_files({"agent/config.yaml": FILTERED})
    write_file(UNFILTERED, "agent/config.yaml")
    assert compare_revision(cwd="agent", env=os.environ | {"GIT_DIR": os.path.abspath(".git")}) == REMOVED


def test_list_files_at_revision():
    commit_files({"plugin.json": "{}"}, cwd="agent/plugins/vendored")
    replace_with_symlink("link", "agent")
    revision = commit_files(
        {"agent/config.yaml": UNFILTERED, "agent/cron/jobs.json": "[]", "agent-2/config.yaml": UNFILTERED}
    )
    shutil.rmtree("agent/cron")
    write_file("", "agent/new.txt")
    baseline = get_baseline("agent/config.yaml", revision)
    expected = ["config.yaml", "cron/jobs.json", "plugins/vendored/plugin.json"]
    assert baseline.list_files("agent") == baseline.list_files("link") == expected
    assert baseline.list_files("agent/plugins/vendored") == ["plugin.json"]
    assert baseline.list_files("absent") == []
    assert baseline.read_file("agent/cron/jobs.json", 100) == b"[]"
    assert baseline.read_file("agent/new.txt", 100) is None


def test_many_changed_files_need_few_git_processes(tmp_path):
    paths = [f"agent{index}/config.yaml" for index in range(300)]
    commit_files({path: f"# {path}\n{FILTERED}" for path in paths})
    for path in paths:
        write_file(UNFILTERED, path)
    trace_path = tmp_path / "trace"
    findings = compare_revision(".", env=os.environ | {"GIT_TRACE": str(trace_path)})
    assert findings.split(", ") == [REMOVED] * len(paths)
    assert trace_path.read_text().count("built-in: git") < 20
