"""Runs git without network access, and locates repositories."""

import os
import re
import shlex
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import iterate_ancestors

if TYPE_CHECKING:
    from subprocess import CompletedProcess
    from tempfile import TemporaryDirectory

# An empty GIT_ALLOW_PROTOCOL blocks every transport, also in git releases that ignore GIT_NO_LAZY_FETCH.
_OFFLINE_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
GIT_COMMAND = ("git", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
SUBMODULE_MODE = "160000"
_REGULAR_FILE_MODES = ("100644", "100755")


def run_git(
    directory: str, *arguments: str, stdin: bytes = b"", variables: dict[str, str] | None = None
) -> bytes | None:
    """Return the stdout of git in `directory`, or None if git fails or is not installed."""
    result = _start_git(directory, arguments, build_environment(directory) | (variables or {}), stdin)
    return result.stdout if result and result.returncode == 0 else None


def query_git(directory: str, *arguments: str) -> str | None:
    """Return the one-line output of git in `directory`, or None if it fails or prints nothing."""
    return os.fsdecode(run_git(directory, *arguments) or b"").removesuffix("\n") or None


def split_fields(output: bytes | None) -> list[str]:
    """Split the NUL-terminated output of a git command with `-z`."""
    return os.fsdecode(output or b"").split("\0")[:-1]


def create_temporary_directory() -> TemporaryDirectory[str]:
    import tempfile

    return tempfile.TemporaryDirectory()


def _start_git(
    directory: str, arguments: tuple[str, ...], environment: dict[str, str], stdin: bytes = b""
) -> CompletedProcess[bytes] | None:
    import subprocess

    try:
        command = [*GIT_COMMAND, *arguments]
        return subprocess.run(command, cwd=directory, env=environment, input=stdin, capture_output=True)
    except OSError, ValueError:
        return None


def build_environment(directory: str) -> dict[str, str]:
    """Return git's environment. GIT_DIR and the like apply only if `directory` is in their repository."""
    environment = _build_base_environment()
    root = find_root(directory)
    variables = _resolve_location_variables()
    if root and root == variables.get("GIT_WORK_TREE"):
        environment |= variables
    if os.environ.get("GIT_INDEX_FILE") and root == find_root("."):
        environment["GIT_INDEX_FILE"] = os.path.abspath(os.environ["GIT_INDEX_FILE"])
    return environment


def _build_base_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES} | _OFFLINE_VARIABLES


@cache
def _resolve_location_variables() -> dict[str, str]:
    """Return absolute values of GIT_DIR and GIT_WORK_TREE, if these select a repository, as for dotfiles."""
    if not (os.environ.get("GIT_DIR") or os.environ.get("GIT_WORK_TREE")):
        return {}
    arguments = ("rev-parse", "--absolute-git-dir", "--show-toplevel")
    selected = _start_git(".", arguments, dict(os.environ))
    if selected is None or selected.returncode != 0:
        return {}
    git_directory, _, root = os.fsdecode(selected.stdout).removesuffix("\n").partition("\n")
    # A hook receives GIT_DIR alone, which would make any subdirectory the root of the work tree.
    discovered = _start_git(".", arguments, _build_base_environment())
    is_discovered = discovered and os.fsdecode(discovered.stdout).startswith(f"{git_directory}\n")
    if is_discovered and not os.environ.get("GIT_WORK_TREE"):
        return {}
    return {"GIT_DIR": git_directory, "GIT_WORK_TREE": os.path.realpath(root)}


def find_repository_root(path: str) -> str | None:
    """Return the root of the innermost work tree above the absolute `path`."""
    selected_root = _resolve_location_variables().get("GIT_WORK_TREE")
    for parent in islice(iterate_ancestors(path), 1, None):
        if parent == selected_root or os.path.exists(os.path.join(parent, ".git")):
            return parent
    return None


def find_root(directory: str) -> str | None:
    """Return the root of the innermost work tree that is or contains `directory`."""
    return find_repository_root(os.path.join(os.path.realpath(directory), ".git"))


def check_repository(root: str) -> None:
    """Raise CannotCheck with the cause if git cannot open the repository at `root`."""
    result = _start_git(root, ("rev-parse", "--git-dir"), build_environment(root))
    if result is None:
        raise CannotCheck("cannot be compared with --since: git is not installed")
    if result.returncode == 0:
        return
    if b"safe.directory" in result.stderr:
        raise CannotCheck(
            "cannot be compared: git refuses a repository that another user owns; "
            f"if you trust it, run `git config --global --add safe.directory {shlex.quote(root)}`"
        )
    raise CannotCheck(f"cannot be compared: git cannot open the repository {root}; run `git status` there")


def list_unignored_files(directory: str) -> list[str]:
    """List paths relative to `directory`; empty outside a repository. A nested repository ends with `/`."""
    arguments = ("ls-files", "-z", "--stage", "--others", "--exclude-standard")
    output = run_git(directory, *arguments)
    if output is None and (root := find_root(directory)):
        output = _run_without_repository_config(root, directory, arguments)
    index_prefix = re.compile(r"(\d{6}) [0-9a-f]{40,64} \d\t")
    names = []
    for record in split_fields(output):
        match = index_prefix.match(record)
        name = record[match.end() :] if match else record
        if not match or match[1] != SUBMODULE_MODE:
            names.append(name)
        elif os.path.exists(os.path.join(directory, name, ".git")):
            names.append(f"{name}/")
    return list(dict.fromkeys(names))  # a merge conflict has several index entries


def _run_without_repository_config(root: str, directory: str, arguments: tuple[str, ...]) -> bytes | None:
    """Run git on a work tree that another user owns. Its config, which could run commands, is not loaded."""
    index_path = os.path.join(root, ".git", "index")
    if not os.path.isfile(index_path):  # without it, a tracked file that matches .gitignore would be skipped
        return None
    with create_temporary_directory() as git_directory:
        _start_git(git_directory, ("init", "--quiet", "--bare", "--template="), _build_base_environment())
        variables = {"GIT_DIR": git_directory, "GIT_WORK_TREE": root, "GIT_INDEX_FILE": index_path}
        return run_git(directory, *arguments, variables=variables)


def is_ignored(path: str) -> bool:
    """Return whether git ignores the existing `path`. A tracked file is never ignored."""
    directory, name = os.path.split(os.path.abspath(path))
    return run_git(directory, "check-ignore", "--quiet", "--", os.path.join(os.curdir, name)) is not None


def resolve_commit(directory: str, revision: str) -> str | None:
    return query_git(directory, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def get_hook_revision() -> str:
    """Return the merge base of pre-commit's range; HEAD if there is no range or a shallow clone lacks its start."""
    from_ref = os.environ.get("PRE_COMMIT_FROM_REF")
    start = resolve_commit(".", from_ref) if from_ref else None
    if start is None:
        return "HEAD"
    end = resolve_commit(".", os.environ.get("PRE_COMMIT_TO_REF") or "HEAD") or "HEAD"
    return query_git(".", "merge-base", start, end) or start


def list_unpassed_changes(revision: str) -> list[str]:
    """Return the paths that changed since `revision` and are now absent, a symlink or a submodule."""
    arguments = ("diff-index", "--raw", "-z", "--no-renames", "--relative", "--ignore-submodules=dirty")
    fields = split_fields(run_git(os.curdir, *arguments, "--end-of-options", revision, "--"))
    # A record is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, followed by the path.
    records = zip(fields[::2], fields[1::2], strict=True)
    return [path for header, path in records if header.split()[1] not in _REGULAR_FILE_MODES]


def list_symlinks_and_toml_files() -> list[str]:
    """Return those of the index below the working directory."""
    index = os.fsdecode(run_git(os.curdir, "ls-files", "-z", "--stage") or b"")
    return re.findall(r"\0(?:120000[^\t]*+\t|[^\t]*+\t(?=[^\0]*\.toml\0))([^\0]++)", f"\0{index}")


def read_committed_file(path: str, revision: str) -> bytes:
    """Return the content of `path` at `revision`; empty if it did not exist."""
    name = os.path.relpath(path).replace(os.sep, "/")
    return run_git(os.curdir, "cat-file", "blob", "--end-of-options", f"{revision}:./{name}") or b""
