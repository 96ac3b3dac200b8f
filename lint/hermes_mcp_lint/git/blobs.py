"""Reads blobs from the local object database and applies their smudge filters."""

import os
import re
import subprocess
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE, enforce_size_limit, read_bytes
from hermes_mcp_lint.git.command import (
    GIT_COMMAND,
    build_environment,
    create_temporary_directory,
    query_git,
    run_git,
    split_fields,
)

_LFS_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\n"
_CHECK_FILTER_ARGUMENTS = ("check-attr", "--cached", "-z", "--stdin", "filter")
_NO_FILTER = ("unspecified", "unset", "set")


class BlobReader:
    """Reads the files `names` of `commit` as a checkout would write them. Errors are predicates of the file."""

    def __init__(self, root: str, commit: str, names: Collection[str]) -> None:
        self._root = root
        self._commit = commit
        self._names = names
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # by PID: forked workers must not share a pipe

    def read_file(self, name: str, object_id: str, limit: int) -> bytes:
        content = self.read_blob(object_id, limit)
        if pointer := re.match(_LFS_POINTER, content):
            return self._read_lfs_object(pointer[1].decode(), limit)
        driver = self._filter_drivers.get(name)
        if driver is None or driver == "lfs":
            return content
        if self._has_smudge_command(driver):
            return enforce_size_limit(self._apply_filter(driver, name, object_id), limit)
        return content

    def read_blob(self, object_id: str, limit: int = MEGABYTE) -> bytes:
        """Return the stored bytes of `object_id`. One `git cat-file` process serves all requests."""
        process = self._processes.get(os.getpid()) or self._start_process()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), f"{object_id}\n".encode())
        header = re.fullmatch(rb"\w+ blob (\d+)\n", process.stdout.readline())
        if header:
            size = int(header[1])
            content = process.stdout.read(min(size, limit) + 1)
            if len(content) == size + 1 and size <= limit:
                return content[:-1]
        with self._processes.pop(os.getpid()):  # it has exited, or its output is only partly read
            process.kill()
        if header:
            enforce_size_limit(content, limit)
        raise CannotCheck(f"is missing from this partial clone; fetch it with `git cat-file -s {object_id}`")

    def _start_process(self) -> subprocess.Popen[bytes]:
        """Start `git cat-file --batch`, which exits at the end of its stdin, and so with this process."""
        process = subprocess.Popen(
            [*GIT_COMMAND, "cat-file", "--batch"],
            cwd=self._root,
            env=build_environment(self._root),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._processes[os.getpid()] = process
        return process

    def _read_lfs_object(self, digest: str, limit: int) -> bytes:
        """Read the local object directly, because the smudge filter of Git LFS downloads a missing one."""
        git_directory = query_git(self._root, "rev-parse", "--git-common-dir") or ".git"
        storage = query_git(self._root, "config", "lfs.storage") or "lfs"
        path = os.path.join(self._root, git_directory, storage, "objects", digest[:2], digest[2:4], digest)
        if not os.path.exists(path):
            raise CannotCheck(f"is a Git LFS object that is not downloaded; run `git lfs fetch origin {self._commit}`")
        return read_bytes(path, limit)

    @cached_property
    def _filter_drivers(self) -> dict[str, str]:
        """Map file names to their `filter` attribute, according to the .gitattributes files of the commit."""
        names = b"".join(os.fsencode(name) + b"\0" for name in self._names)
        if b".gitattributes\0" in names.lower():
            output = self._check_attributes_at_commit(names)
        else:  # Only attributes from outside the commit apply, so an empty index, which "" selects, is enough.
            output = run_git(self._root, *_CHECK_FILTER_ARGUMENTS, stdin=names, variables={"GIT_INDEX_FILE": ""})
        if output is None:
            command = f"git grep -c filter {self._commit} -- '*.gitattributes'"
            raise CannotCheck(f"has attributes that git cannot read; in a partial clone, fetch them with `{command}`")
        fields = split_fields(output)
        return {name: value for name, value in zip(fields[::3], fields[2::3], strict=True) if value not in _NO_FILTER}

    def _check_attributes_at_commit(self, names: bytes) -> bytes | None:
        """Return the output of `git check-attr` for `names`, with the commit in a temporary index."""
        with create_temporary_directory() as directory:
            variables = {"GIT_INDEX_FILE": os.path.join(directory, "index")}
            options = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
            if run_git(self._root, *options, "read-tree", self._commit, variables=variables) is None:
                return None
            return run_git(self._root, *options, *_CHECK_FILTER_ARGUMENTS, stdin=names, variables=variables)

    def _has_smudge_command(self, driver: str) -> bool:
        """Return False for a driver with only a clean command; raise CannotCheck for an undefined one."""
        if any(query_git(self._root, "config", f"filter.{driver}.{key}") for key in ("smudge", "process")):
            return True
        if query_git(self._root, "config", f"filter.{driver}.clean"):
            return False
        raise CannotCheck(
            f"is stored through the git filter `{driver}`, which is not configured; unlock the repository, "
            f"or set `filter.{driver}.smudge` (to `cat` if the stored text is the real content)"
        )

    def _apply_filter(self, driver: str, name: str, object_id: str) -> bytes:

        with create_temporary_directory() as directory:
            # git takes attributes from the work tree. This default covers a `name` that has none there any more.
            attributes_path = os.path.join(directory, "attributes")
            with open(attributes_path, "wb") as file:
                file.write(os.fsencode(f"* filter={driver}\n"))
            options = ("-c", f"core.attributesFile={attributes_path}", "-c", f"filter.{driver}.required=true")
            if split_fields(run_git(self._root, *options, "check-attr", "-z", "filter", "--", name))[2:] != [driver]:
                raise CannotCheck(
                    f"is stored through the git filter `{driver}`, which .gitattributes now overrides; "
                    "restore that attribute, or compare with a revision after the change"
                )
            content = run_git(self._root, *options, "cat-file", "--filters", f"--path={name}", object_id)
        if content is None:
            raise CannotCheck(f"cannot be decoded: the git filter `{driver}` failed; unlock or repair that filter")
        return content
