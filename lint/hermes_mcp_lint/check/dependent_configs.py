"""Maps a changed or deleted file to the YAML files that read it if they are Hermes configs."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from hermes_mcp_lint.check.deployment_loader import resolve_managed_directory
from hermes_mcp_lint.check.discovery import find_yaml_files, is_yaml_name
from hermes_mcp_lint.check.settings_lookup import SettingsResolver
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import iterate_ancestors, read_bytes
from hermes_mcp_lint.git import command
from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.file_tree import is_inside_directory
from hermes_mcp_lint.settings.settings_file import PYPROJECT_FILE_NAME, SETTINGS_FILE_NAME, has_settings_table

_SIDE_FILE_PATTERNS = (
    r"(?P<stem>[^/]+)\.mcp-(?:lock|accepted)\.json",
    r"\.env|\.op\.env|hermes-agent/\.env",
    r"cron(?:/jobs\.json)?",
    r"webhook_subscriptions\.json",
    r"cache/mcp_schema_cache\.json",
    r"backups/config(?:/config\.yaml\.good\.[^/]*)?",
    r"plugins(?:/[^/]+){1,2}/(?:plugin\.(?:json|ya?ml)|mcp\.json)",
    r"plugins/[^/]+/.+\.py",
    r"plugins(?:/[^/.]+){0,2}",
)
"""Paths relative to the directory of the configs that read them. `stem` selects the config of that name.

A directory is listed because it can be a symlink or a submodule. Keep `files` in .pre-commit-hooks.yaml in step.
"""
_OVERLAY_FILE_NAMES = ("config.yaml", ".env")
_DATA_FILE_NAME = r"(?i)\.(?:json|toml|env|py)$|(?:^|[/\\])config\.yaml\.good\.[^/\\]*$"


def is_data_file(path: str) -> bool:
    """Return whether `path` has the format of a side file or settings file, and so is not itself a config."""
    return bool(re.search(_DATA_FILE_NAME, path))


class DependentConfigFinder:
    """`settings_path` is the value of `--config`, and `revision` the one that the files are compared with."""

    def __init__(self, settings_resolver: SettingsResolver, settings_path: str | None, revision: str | None) -> None:
        self._settings_resolver = settings_resolver
        self._settings_path = settings_path and os.path.abspath(settings_path)
        self._revision = revision
        self._yaml_files: dict[str, list[str]] = {}

    def find_configs(self, changed_paths: Sequence[str]) -> list[str]:
        """Return the candidates for all of `changed_paths`, relative to the working directory."""
        configs = []
        for path in map(os.path.abspath, changed_paths):
            for name in (path, *self._iterate_aliases(path)):
                if os.path.islink(name) and is_yaml_name(name) and os.path.isfile(name):
                    configs.append(name)
                configs += self._iterate_side_file_readers(name)
                configs += self._iterate_overlay_readers(name)
                configs += self._list_settings_readers(name)
        return sorted(map(os.path.relpath, set(configs)))

    @cached_property
    def _tracked_paths(self) -> list[str]:
        return list(map(os.path.abspath, command.list_symlinks_and_toml_files()))

    @cached_property
    def _symlinks_by_target(self) -> dict[str, list[str]]:
        symlinks: dict[str, list[str]] = {}
        for path in filter(os.path.islink, self._tracked_paths):
            symlinks.setdefault(os.path.realpath(path), []).append(path)
        return symlinks

    def _iterate_aliases(self, path: str) -> Iterator[str]:
        """Yield the other paths at which tracked symlinks make `path` appear."""
        for target in iterate_ancestors(path):
            for symlink in self._symlinks_by_target.get(target, ()):
                if not is_inside_directory(symlink, target):  # A cycle only repeats the same files.
                    yield symlink + path.removeprefix(target)

    def _list_yaml_files(self, directory: str) -> list[str]:
        if directory not in self._yaml_files:
            self._yaml_files[directory] = list(find_yaml_files(directory))
        return self._yaml_files[directory]

    def _iterate_side_file_readers(self, path: str) -> Iterator[str]:
        for directory in iterate_ancestors(os.path.dirname(path)):
            relative_path = path.removeprefix(os.path.join(directory, "")).replace(os.sep, "/")
            for match in filter(None, (re.fullmatch(pattern, relative_path) for pattern in _SIDE_FILE_PATTERNS)):
                stem = match.groupdict().get("stem")
                for config in self._list_yaml_files(directory) if _has_yaml_file(directory) else ():
                    config_directory, name = os.path.split(config)
                    if config_directory == directory and stem in (None, os.path.splitext(name)[0]):
                        yield config

    def _iterate_overlay_readers(self, path: str) -> Iterator[str]:
        directory, name = os.path.split(path)
        if os.path.isdir(path):  # A symlink or a submodule.
            directory = path
        elif name not in _OVERLAY_FILE_NAMES:
            return
        real_directory = os.path.realpath(directory)
        for settings_directory in self._settings_directories_by_overlay.get(real_directory, ()):
            for config in self._list_yaml_files(settings_directory):
                if self._resolve_overlay_directory(config) == real_directory:
                    yield config
        if home.is_same_file(directory, home.get_managed_directory()):
            local_configs = map(os.path.abspath, home.list_local_configs())
            yield from (config for config in local_configs if is_inside_directory(config, os.getcwd()))

    @cached_property
    def _settings_directories_by_overlay(self) -> dict[str | None, list[str]]:
        """For each managed directory, the directories whose settings name it."""
        directories: dict[str | None, list[str]] = {}
        for path in {os.path.abspath(SETTINGS_FILE_NAME), *self._tracked_paths}:
            if os.path.basename(path) in (SETTINGS_FILE_NAME, PYPROJECT_FILE_NAME):
                directories.setdefault(self._resolve_overlay_directory(path), []).append(os.path.dirname(path))
        return directories

    def _resolve_overlay_directory(self, path: str) -> str | None:
        with suppress(CannotCheck):  # Invalid settings are reported when they, or one of their configs, change.
            if directory := resolve_managed_directory(self._settings_resolver.resolve_settings(path)):
                return os.path.realpath(directory)
        return None

    def _list_settings_readers(self, path: str) -> list[str]:
        directory, name = os.path.split(path)
        if path == self._settings_path:
            return self._list_yaml_files(os.getcwd())
        if name == SETTINGS_FILE_NAME or (name == PYPROJECT_FILE_NAME and self._has_or_had_table(path)):
            return self._list_yaml_files(directory)
        return []

    def _has_or_had_table(self, path: str) -> bool:
        with suppress(CannotCheck):
            if has_settings_table(read_bytes(path), path):
                return True
        return has_settings_table(command.read_committed_file(path, self._revision or "HEAD"), path)


def _has_yaml_file(directory: str) -> bool:
    try:
        return any(map(is_yaml_name, os.listdir(directory)))
    except OSError:
        return False
