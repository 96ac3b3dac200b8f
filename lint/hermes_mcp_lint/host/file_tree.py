"""Read access to the files of a deployment on disk."""

import os
from typing import NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE, describe_error, iterate_ancestors, read_bytes
from hermes_mcp_lint.git.command import find_root
from hermes_mcp_lint.host.home import find_home

type FileSignature = tuple[int, ...] | None


def get_file_signature(path: str) -> FileSignature:
    """Return a value that changes whenever the file or directory at `path` does; None if it does not exist."""
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_inside_directory(path: str, directory: str) -> bool:
    """Return whether the normalized absolute `path` is `directory` or below it."""
    return os.path.join(path, "").startswith(os.path.join(directory, ""))


class RepositoryBoundary(NamedTuple):
    """Keeps the side files of the config at `config_path` inside its repository. `host` is the setting."""

    config_path: str
    managed_directory: str | None
    host: bool | None

    def is_crossed_by(self, path: str) -> bool:
        """Return whether `path` is in the repository, and a symlink resolves it to a path outside."""
        real_path = os.path.realpath(path)
        config_directory = os.path.dirname(os.path.abspath(self.config_path))
        named_directories = filter(None, [config_directory, self.managed_directory])
        if self.host or any(is_inside_directory(real_path, os.path.realpath(name)) for name in named_directories):
            return False
        if self.host is None and find_home(self.config_path):
            return False

        root = find_root(config_directory)
        if root is None or is_inside_directory(real_path, root):
            return False
        ancestors = iterate_ancestors(os.path.dirname(os.path.abspath(path)))
        return any(is_inside_directory(os.path.realpath(ancestor), root) for ancestor in ancestors)


class FileTree:
    """The files on disk, with a record of each request.

    - `signatures`: for each requested or probed path, existing or not, its signature before the first access.
    - `accessed_paths`: the arguments of `read_file` and `list_directory`, which are the deployment's inputs.
    - `contents`, `directory_entries`: the results of `read_file` and `list_directory`, except failures.
    """

    def __init__(self, boundary: RepositoryBoundary | None = None) -> None:
        self._boundary = boundary
        self.signatures: dict[str, FileSignature] = {}
        self._accessed_paths: dict[str, None] = {}
        self.contents: dict[str, bytes | None] = {}
        self.directory_entries: dict[str, list[str]] = {}

    @property
    def accessed_paths(self) -> list[str]:
        return list(self._accessed_paths)

    def watch_path(self, path: str) -> None:
        if path not in self.signatures:
            self.signatures[path] = get_file_signature(path)

    def read_file(self, path: str, limit: int = MEGABYTE) -> bytes | None:
        """Return the content of `path`, or None if it does not exist."""
        self.watch_path(path)
        self._accessed_paths[path] = None
        content = None
        if _entry_exists(path):
            self._enforce_boundary(path)
            content = read_bytes(path, limit)
        self.contents[path] = content
        return content

    def list_directory(self, directory: str) -> list[str]:
        """Return the sorted names in `directory`; empty if it is not a directory."""
        self.watch_path(directory)
        self._accessed_paths[directory] = None
        names = []
        if os.path.isdir(directory):
            self._enforce_boundary(directory)
            try:
                names = sorted(os.listdir(directory))
            except OSError as error:
                raise CannotCheck(f"cannot be read: {describe_error(error)}") from None
        self.directory_entries[directory] = names
        return names

    def _enforce_boundary(self, path: str) -> None:
        if self._boundary and self._boundary.is_crossed_by(path):
            raise CannotCheck("resolves to a path outside the repository; pass --host to follow the symlink")


def _entry_exists(path: str) -> bool:
    """Return whether `path` exists, even as a broken symlink, or may exist in an inaccessible directory."""
    try:
        os.lstat(path)
    except PermissionError:
        return True
    except OSError, ValueError:
        return False
    return True
