"""Asks git for the files that pre-commit does not pass to a hook, and for the tracked files that affect others."""

import os
import re

from hermes_mcp_lint.host.git import run_git, split_fields

_REGULAR_FILE_MODES = ("100644", "100755")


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
