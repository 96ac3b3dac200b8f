"""Read access to the side files of a deployment at a git revision."""

import os
from functools import cache, partial

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.git.command import is_ignored
from hermes_mcp_lint.git.history import Baseline
from hermes_mcp_lint.host.file_tree import FileTree, RepositoryBoundary, is_inside_directory


class RevisionTree(FileTree):
    """The files at the commit of `baseline`. A file that git ignores or cannot track is read from disk.

    `errors` holds a message for each file that cannot be read at the commit.
    """

    def __init__(self, baseline: Baseline, boundary: RepositoryBoundary) -> None:
        super().__init__(boundary)
        self._baseline = baseline
        self._directory = os.path.dirname(os.path.abspath(boundary.config_path))
        self._earlier_directory = baseline.find_earlier_directory(boundary.config_path)
        self._managed_directory = boundary.managed_directory and os.path.abspath(boundary.managed_directory)
        self._is_unversioned = cache(partial(is_unversioned, baseline))
        self.errors: list[str] = []

    def matches_tree(self, current: FileTree) -> bool:
        """Return True only if all that was read from `current` is the same at the commit. Reads no blob."""
        if self._earlier_directory:
            return False
        return all(self._matches_content(path, content) for path, content in current.contents.items()) and all(
            self._list_committed_names(directory).issubset(names)
            for directory, names in current.directory_entries.items()
        )

    def _matches_content(self, path: str, content: bytes | None) -> bool:
        try:
            if content is None:
                return not self._baseline.has_file(path)
            return self._baseline.matches_content(path, content) or self._is_unversioned(path)
        except CannotCheck:  # `read_file` reports it.
            return False

    def read_file(self, path: str, limit: int = MEGABYTE) -> bytes | None:
        try:
            if not self._is_unversioned(path):
                return self._read_committed_file(path, limit)
        except CannotCheck as error:
            self.errors.append(str(error))
            return None
        return super().read_file(path, limit)

    def _read_committed_file(self, path: str, limit: int) -> bytes | None:
        for candidate in self._list_earlier_paths(path):
            if self._baseline.has_file(candidate):
                return self._baseline.read_file(candidate, limit)
        # Hermes finds a side file by its path, so it did not read one that had another path. A snapshot follows the
        # name of its config, and --managed-dir names the overlay's current directory for both revisions.
        if not os.path.lexists(path):
            return None
        if path.endswith(".mcp-lock.json"):
            return self._baseline.read_file(path, limit)
        earlier_path = self._baseline.find_earlier_path(path) if self._is_managed(path) else None
        is_moved = earlier_path and os.path.basename(earlier_path) == os.path.basename(path)
        return self._baseline.read_file(path, limit) if is_moved else None

    def _is_managed(self, path: str) -> bool:
        return os.path.dirname(os.path.abspath(path)) == self._managed_directory

    def list_directory(self, directory: str) -> list[str]:
        """Also list the names on disk, which git may ignore. `read_file` returns None for those that are new."""
        return sorted(self._list_committed_names(directory).union(super().list_directory(directory)))

    def _list_committed_names(self, directory: str) -> set[str]:
        directories = filter(self._baseline.contains_path, self._list_earlier_paths(directory))
        return {path.partition("/")[0] for candidate in directories for path in self._baseline.list_files(candidate)}

    def _list_earlier_paths(self, path: str) -> list[str]:
        """Return `path`, or its counterpart in the config's earlier directory if the config has moved."""
        absolute_path = os.path.abspath(path)
        if not (self._earlier_directory and is_inside_directory(absolute_path, self._directory)):
            return [path]
        earlier_path = os.path.join(self._earlier_directory, os.path.relpath(absolute_path, self._directory))
        return [path, earlier_path] if self._is_managed(path) else [earlier_path]


def is_unversioned(baseline: Baseline, path: str) -> bool:
    """Return whether git ignores or cannot track `path`, which therefore counts as unchanged."""
    if not baseline.contains_path(path) or baseline.has_external_symlink(path):
        return True
    return os.path.lexists(path) and not baseline.has_file(path) and is_ignored(path)
