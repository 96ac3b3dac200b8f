"""Probes of the machine on which the linter runs."""

import glob
import json
import os
import stat
from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from typing import Any

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE, read_bytes
from hermes_mcp_lint.host.file_tree import FileTree
from hermes_mcp_lint.host.home import is_same_file

_MAX_LINE_BYTES = 256


def cache_probe[MachineType: Machine, *Arguments, Result](
    probe: Callable[[MachineType, *Arguments], Result],
) -> Callable[[MachineType, *Arguments], Result]:
    """Cache the results of `probe` in the machine that is its first argument, so that all versions get the same."""

    @wraps(probe)
    def get_result(machine: MachineType, /, *arguments: *Arguments) -> Result:
        key = probe, arguments
        if key not in machine.probe_results:
            machine.probe_results[key] = probe(machine, *arguments)
        result: Result = machine.probe_results[key]
        return result

    return get_result


class Machine:
    """Cached probes, which accept any string as a path and record it in `tree.signatures`.

    They always inspect the disk. A file that belongs to the deployment, and therefore has a git history, is read
    with `tree.read_file`.
    """

    def __init__(self, tree: FileTree) -> None:
        self.tree = tree
        self.now = datetime.now(UTC)
        self.probe_results: dict[object, Any] = {}

    @cache_probe
    def _get_mode(self, path: str) -> int:
        """Return the `st_mode` of `path`, following symlinks, or 0 if it does not exist."""
        self.tree.watch_path(path)
        try:
            return os.stat(path).st_mode
        except OSError, ValueError:
            return 0

    def exists(self, path: str) -> bool:
        return bool(self._get_mode(path))

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._get_mode(path))

    def is_directory(self, path: str) -> bool:
        return stat.S_ISDIR(self._get_mode(path))

    @cache_probe
    def is_readable(self, path: str) -> bool:
        return self.exists(path) and os.access(path, os.R_OK)

    @cache_probe
    def read_bytes(self, path: str, limit: int) -> bytes:
        """Raises `CannotCheck` unless `path` is a readable regular file of at most `limit` bytes."""
        self.tree.watch_path(path)
        return read_bytes(path, limit)

    @cache_probe
    def read_text(self, path: str) -> str:
        """Return the text of `path`, or "" if it is missing, unreadable or too large."""
        try:
            return self.read_bytes(path, MEGABYTE).decode(errors="replace")
        except CannotCheck:
            return ""

    @cache_probe
    def read_json(self, path: str) -> dict[str, Any]:
        """Return the JSON object in `path`; empty if the file is missing or invalid."""
        try:
            value = json.loads(self.read_bytes(path, MEGABYTE))
        except CannotCheck, ValueError, RecursionError:
            return {}
        return value if isinstance(value, dict) else {}

    @cache_probe
    def read_first_line(self, path: str) -> str | None:
        """Return the start of the first line of a file of any size, or None if it is unreadable."""
        if not self.is_file(path):
            return None
        try:
            with open(path, "rb") as file:
                return os.fsdecode(file.readline(_MAX_LINE_BYTES))
        except OSError:
            return None

    def read_tail(self, path: str, limit: int) -> bytes | None:
        """Return the last `limit` bytes of a file of any size, or None if it is unreadable. It is not cached."""
        if not self.is_file(path):
            return None
        try:
            with open(path, "rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - limit, 0))
                return file.read(limit)
        except OSError:
            return None

    @cache_probe
    def get_modified_time(self, path: str) -> datetime | None:
        self.tree.watch_path(path)
        try:
            return datetime.fromtimestamp(os.stat(path).st_mtime, UTC)
        except OSError, ValueError, OverflowError:
            return None

    @cache_probe
    def list_directory(self, directory: str) -> list[str]:
        """Return the sorted names in `directory`; empty if it cannot be listed."""
        self.tree.watch_path(directory)
        try:
            return sorted(os.listdir(directory))
        except OSError, ValueError:
            return []

    def find_paths(self, directory: str, pattern: str) -> list[str]:
        """Return the paths below `directory` that match the glob `pattern`."""
        paths = [directory]
        for part in pattern.split("/"):
            paths = [path for parent in paths for path in self._match_names(parent, part)]
        return paths

    @cache_probe
    def _match_names(self, directory: str, pattern: str) -> list[str]:
        names = glob.glob(pattern, root_dir=directory) if self.is_directory(directory) else []
        return [os.path.join(directory, name) for name in sorted(names)]

    @cache_probe
    def find_executable(self, command: str, search_path: str) -> str | None:
        """Look up `command` in the PATH value `search_path`, unless it has a directory part."""
        import shutil

        if "\0" in command:
            return None
        for directory in [""] if os.path.dirname(command) else search_path.split(os.pathsep):
            self.tree.watch_path(os.path.join(directory, command))
        return shutil.which(command, path=search_path)

    @cache_probe
    def is_same_file(self, first_path: str, second_path: str) -> bool:
        self.tree.watch_path(first_path)
        self.tree.watch_path(second_path)
        return is_same_file(first_path, second_path)

    def expand_user(self, path: str) -> str:
        return expand_user(path)


def expand_user(path: str) -> str:
    """Expand a leading `~` or `~user`. The user database rejects a name with a NUL character."""
    return path if "\0" in path else os.path.expanduser(path)
