"""Reads files as they were at a git revision. None means absent; content that is unavailable is an error."""

import hashlib
import os
import posixpath
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.git.blobs import BlobReader
from hermes_mcp_lint.git.command import (
    SUBMODULE_MODE,
    check_repository,
    find_repository_root,
    find_root,
    query_git,
    resolve_commit,
    run_git,
    split_fields,
)

_SYMLINK_MODE = "120000"
_MAX_SYMLINKS = 40


class _TreeEntry(NamedTuple):
    mode: str
    object_id: str

    def matches_content(self, content: bytes) -> bool:

        blob = b"blob %d\0%b" % (len(content), content)
        return any(digest(blob).hexdigest() == self.object_id for digest in (hashlib.sha1, hashlib.sha256))


class _Location(NamedTuple):
    """A symlink-free `name`, relative to the root of `repository`. It need not exist."""

    repository: Baseline
    name: str


class _Removals(NamedTuple):
    """The files that are gone since the commit. `renames` maps each current name to its earlier one."""

    renames: dict[str, str]
    deleted: list[str]
    has_rename_detection: bool


class Baseline:
    """The repository at `root` as of `commit`, which is None before the first commit."""

    def __init__(self, root: str, commit: str | None) -> None:
        self._root = root
        self._commit = commit or ""
        self._entries = _read_tree(root, commit) if commit else {}
        self._blobs = BlobReader(root, self._commit, self._entries)

    def has_file(self, path: str) -> bool:
        """Return whether the commit has a file at `path`, following symlinks but no rename."""
        return self._find_committed_file(path) is not None

    def matches_content(self, path: str, content: bytes) -> bool:
        """Return whether the commit stores exactly `content` at `path`. Compares hashes, so it reads no blob."""
        location = self._find_committed_file(path)
        return location is not None and location.repository._entries[location.name].matches_content(content)

    def has_external_symlink(self, path: str) -> bool:
        """Return whether `path` is a symlink to a path outside the repository, and the same at the commit."""
        if not os.path.islink(path) or self.contains_path(os.path.realpath(path)):
            return False
        target = os.fsencode(os.readlink(path))
        entries = filter(None, map(self._entries.get, self._get_relative_names(path)))
        return any(entry.mode == _SYMLINK_MODE and entry.matches_content(target) for entry in entries)

    def find_earlier_path(self, path: str) -> str | None:
        """Return the path from which the file `path` was renamed since the commit, or None."""
        location = None if self.has_file(path) else self._locate_file(path)
        return location and os.path.normpath(os.path.join(location.repository._root, location.name))

    def find_earlier_directory(self, path: str) -> str | None:
        """Return the directory from which the file `path` was moved since the commit, or None."""
        earlier_path = self.find_earlier_path(path)
        if earlier_path is None:
            return None
        directory = os.path.dirname(earlier_path)
        return None if directory == os.path.dirname(os.path.realpath(path)) else directory

    def read_file(self, path: str, limit: int) -> bytes | None:
        """Return what `path` held, following symlinks and a rename; None if absent. Over `limit` bytes is an error."""
        location = self._locate_file(path)
        if location is None:
            return None
        repository, name = location
        with repository.describe_errors(name):
            return repository._blobs.read_file(name, repository._entries[name].object_id, limit)

    def contains_path(self, path: str) -> bool:
        """Return whether `path` is inside the repository's working tree."""
        return bool(self._get_relative_names(path))

    def has_regular_file(self, path: str) -> bool:
        entries = [self._entries.get(name) for name in self._get_relative_names(path)]
        return any(entry and entry.mode not in (_SYMLINK_MODE, SUBMODULE_MODE) for entry in entries)

    def list_files(self, directory: str) -> list[str]:
        """List the files and symlinks that were below `directory`, as sorted relative paths with `/`."""
        for name in self._get_relative_names(directory):
            repository, resolved_name = self._resolve_name(name)
            if names := sorted(repository._walk_tree(resolved_name)):
                return names
        return []

    @contextmanager
    def describe_errors(self, path: str) -> Iterator[None]:
        """Attribute a CannotCheck to the earlier version of `path`, instead of the current one."""
        try:
            yield
        except CannotCheck as error:
            raise CannotCheck(f"cannot be compared: {path} at commit {self._commit[:12]} {error}") from None

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(self._entries)

    def _walk_tree(self, directory: str) -> Iterator[str]:
        prefix = f"{directory}/" if directory else ""
        for index in range(bisect_left(self._sorted_names, prefix), len(self._sorted_names)):
            name = self._sorted_names[index]
            if not name.startswith(prefix):
                break
            relative_name = name.removeprefix(prefix)
            if self._entries[name].mode == SUBMODULE_MODE:
                yield from (f"{relative_name}/{child}" for child in self._open_submodule(name)._walk_tree(""))
            else:
                yield relative_name

    def _get_relative_names(self, path: str) -> list[str]:
        """Return `path` relative to the root: first with the repository's own symlinks kept, then resolved."""
        parts = os.path.join(os.getcwd(), path).split(os.sep)
        prefix = os.path.join(self._root, "")
        names = []
        for index in range(1, len(parts) + 1):
            ancestor = os.path.join(os.path.realpath(os.sep.join(parts[:index]) + os.sep), "")
            if ancestor.startswith(prefix):
                name = os.path.normpath(os.path.join(ancestor.removeprefix(prefix), *parts[index:]))
                names.append(name.replace(os.sep, "/"))
        return [name for name in dict.fromkeys(names) if name.partition("/")[0] != ".."]

    def _find_committed_file(self, path: str) -> _Location | None:
        for name in self._get_relative_names(path):
            location = self._resolve_name(name)
            if location.name in location.repository._entries:
                return location
            earlier_path = os.path.normpath(os.path.join(location.repository._root, location.name))
            if name in self._entries and earlier_path != os.path.realpath(path):
                raise self._build_symlink_error(name, "a file that the commit does not contain")
        return None

    def _locate_file(self, path: str) -> _Location | None:
        """Return the location of `path` at the commit, following a rename."""
        if committed_location := self._find_committed_file(path):
            return committed_location
        for repository, name in map(self._resolve_name, reversed(self._get_relative_names(path))):
            if earlier_name := repository._find_earlier_name(name):
                location = repository._resolve_name(earlier_name)
                if location.name in location.repository._entries:
                    return location
        return None

    def _resolve_name(self, name: str, symlink_count: int = 0) -> _Location:
        """Follow the symlinks and submodules that the commit has in `name`."""
        parts = [] if name == "." else name.split("/")
        for index in range(1, len(parts) + 1):
            prefix = "/".join(parts[:index])
            entry = self._entries.get(prefix)
            if entry and entry.mode == SUBMODULE_MODE:
                return self._open_submodule(prefix)._resolve_name("/".join(parts[index:]) or ".")
            if entry and entry.mode == _SYMLINK_MODE:
                if symlink_count == _MAX_SYMLINKS:
                    raise self._build_symlink_error(prefix, "itself")
                target = posixpath.normpath(posixpath.join(self._read_symlink(prefix), *parts[index:]))
                return self._resolve_name(target, symlink_count + 1)
        return _Location(self, "/".join(parts))

    def _read_symlink(self, name: str) -> str:
        with self.describe_errors(name):
            target = os.fsdecode(self._blobs.read_blob(self._entries[name].object_id))
        path = os.path.normpath(os.path.join(self._root, os.path.dirname(name), target))
        if names := self._get_relative_names(path):
            return names[0]
        raise self._build_symlink_error(name, "a path outside the repository")

    def _build_symlink_error(self, name: str, target_description: str) -> CannotCheck:
        return CannotCheck(
            f"cannot be compared: {name} at commit {self._commit[:12]} is a symlink to {target_description}; "
            "commit the content, and compare with that revision"
        )

    def _open_submodule(self, name: str) -> Baseline:
        return _open_submodule(os.path.join(self._root, name), self._entries[name].object_id)

    def _find_earlier_name(self, name: str) -> str | None:
        """Return the name before a rename that git detects, else the only deleted file with the same base name."""
        renames, deleted, has_rename_detection = self._removals
        ancestor = name
        while ancestor:  # a renamed ancestor is a submodule or a symlink
            if ancestor in renames:
                return renames[ancestor] + name.removeprefix(ancestor)
            ancestor = posixpath.dirname(ancestor)
        candidates = [old for old in deleted if posixpath.basename(old) == posixpath.basename(name)]
        if len(candidates) == 1:
            return candidates[0]
        extension = posixpath.splitext(name)[1].replace(".yml", ".yaml")
        if not has_rename_detection and any(extension in old.replace(".yml", ".yaml") for old in deleted):
            raise CannotCheck(
                "cannot be compared: it may be a renamed file, and this partial clone lacks the deleted files; "
                f"fetch them with `git diff --stat {self._commit[:12]}`"
            )
        return None

    @cached_property
    def _removals(self) -> _Removals:
        arguments = ("--name-status", "-z", "--diff-filter=DR", "-l0", self._commit, "--")
        output = run_git(self._root, "diff", "-M30%", *arguments) if self._commit else b""
        removals = _Removals(renames={}, deleted=[], has_rename_detection=output is not None)
        if output is None:
            output = run_git(self._root, "diff-index", "--no-renames", *arguments)
        if output is None:
            raise CannotCheck(f"cannot be compared: `git diff {self._commit[:12]}` failed in {self._root}")
        fields = iter(split_fields(output))
        for status in fields:
            earlier_name = next(fields)
            if status == "D":
                removals.deleted.append(earlier_name)
            else:
                removals.renames[next(fields)] = earlier_name
        return removals


def _read_tree(root: str, commit: str) -> dict[str, _TreeEntry]:
    output = run_git(root, "ls-tree", "-r", "-z", "--full-tree", commit)
    if output is None:
        raise CannotCheck(
            f"cannot be compared: this partial clone lacks a tree; fetch it with `git ls-tree -r {commit[:12]}`"
        )
    entries = {}
    for record in split_fields(output):
        metadata, _, name = record.partition("\t")
        mode, _, object_id = metadata.split(" ")
        entries[name] = _TreeEntry(mode, object_id)
    return entries


@cache
def _open_submodule(root: str, commit: str) -> Baseline:
    if os.path.exists(os.path.join(root, ".git")):
        check_repository(root)
        if resolve_commit(root, commit):
            return Baseline(os.path.realpath(root), commit)
    raise CannotCheck(
        f"cannot be compared: the submodule {root} lacks commit {commit[:12]}; "
        f"initialize the submodule and run `git fetch origin {commit}` in it"
    )


def get_baseline(path: str, revision: str) -> Baseline:
    """Return the repository of the file `path` at `revision`, which may be a revision of a superproject."""
    link_root = find_root(os.path.dirname(path))
    root = find_repository_root(os.path.realpath(path)) or link_root
    if link_root and link_root != root and resolve_commit(link_root, revision):
        repository = _open_repository(link_root, revision)
        if repository.has_regular_file(path):  # since replaced by a symlink into another repository
            return repository
    if root is None:
        raise CannotCheck("cannot be compared with --since: it is not in a git repository")
    return _open_repository(root, revision)


@cache
def _open_repository(root: str, revision: str) -> Baseline:
    """Resolve `revision` in the working directory's repository first, if `root` is one of its submodules."""
    roots = [root, *_find_superprojects(root)]
    working_root = find_root(".")
    for candidate in sorted(roots, key=lambda candidate: candidate != working_root):
        if commit := resolve_commit(candidate, revision):
            return Baseline(candidate, commit)
        check_repository(candidate)
    is_unborn = query_git(root, "symbolic-ref", "HEAD") and not query_git(root, "rev-parse", "--verify", "HEAD")
    if revision == "HEAD" and is_unborn:
        return Baseline(root, None)
    raise CannotCheck(f"cannot be compared: git knows no commit `{revision}` (in a shallow clone, fetch it)")


def _find_superprojects(root: str) -> Iterator[str]:
    while find_repository_root(root) and (parent := query_git(root, "rev-parse", "--show-superproject-working-tree")):
        root = os.path.realpath(parent)
        yield root
