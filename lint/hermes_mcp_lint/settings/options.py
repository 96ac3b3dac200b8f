"""The `Settings` value and the queries that the linter makes on it."""

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.findings import Severity

if TYPE_CHECKING:
    from pathspec import PathSpec


class Settings(NamedTuple):
    """Each field except `folder` and `enclosing` is a key of the settings file, with `-` for `_`."""

    hermes_version: str | None = None
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fail_level: Severity = "warning"
    host: bool | None = None
    exclude: tuple[str, ...] = ()
    allowed_keys: tuple[str, ...] = ()
    severity: Mapping[str, Severity] = {}
    per_file_ignores: Mapping[str, Iterable[str]] = {}
    per_server_ignores: Mapping[str, Iterable[str]] = {}
    folder: str = "."
    """The base directory of path patterns and of a relative `managed_dir`."""
    managed_dir: str | None = None
    partial_configs: tuple[str, ...] = ()
    policy: Mapping[str, Any] | None = None
    """The `[policy]` table, with the keys of the settings file."""
    enclosing: "tuple[Settings, ...]" = ()  # noqa: UP037 (NamedTuple evaluates annotations)
    """The other settings files whose policies must hold. Only its own settings can relax each of these policies."""

    @property
    def has_policy(self) -> bool:
        return bool(self.policy or self.enclosing)

    def list_sources(self) -> tuple[Settings, ...]:
        return (self, *self.enclosing)

    def list_divergent_settings(self, path: str) -> list[Settings]:
        """Return the `enclosing` settings that may load the config at `path` with other inputs or target versions."""
        return [other for other in self.enclosing if other._get_load_key(path) != self._get_load_key(path)]

    def _get_load_key(self, path: str) -> object:
        overlay = None if self.managed_dir is None else os.path.join(self.folder, self.managed_dir)
        return self.hermes_version, self.host, overlay, self.matches_path(self.partial_configs, path)

    def apply_exclusions(self, path: str) -> Settings | None:
        """Return the settings for a discovered `path`, or None to skip it. `exclude` disables no other policy."""
        enclosing = tuple(other for other in self.enclosing if not other.is_excluded(path))
        if not self.is_excluded(path):
            return self._replace(enclosing=enclosing)
        return self._replace(select=(), extend_select=(), policy=None, enclosing=enclosing) if enclosing else None

    def matches_path(self, patterns: Iterable[str], path: str) -> bool:
        return any(matches_path_pattern(pattern, path, base_directory=self.folder) for pattern in patterns)

    def matches_policy_path(self, pattern: str, path: str) -> bool:
        """Match `path` as given and with symlinks resolved. Outside `folder`, `pattern` matches at any depth."""
        is_inside = False
        for resolve_path in (os.path.abspath, os.path.realpath):
            config_path, base_directory = resolve_path(path), resolve_path(self.folder)
            if config_path.startswith(os.path.join(base_directory, "")):
                is_inside = True
                if matches_path_pattern(pattern, config_path, base_directory=base_directory):
                    return True
        unanchored_pattern = "**/" + pattern.removeprefix("./").removeprefix("/")
        return not is_inside and self.matches_path([unanchored_pattern], path)

    def is_excluded(self, path: str) -> bool:
        return self.matches_path(self.exclude, path)

    def list_ignored_rules(self, path: str) -> set[str]:
        """Return the rules that `per_file_ignores` disables for `path`."""
        ignores = self.per_file_ignores
        return {name for pattern in ignores if self.matches_path([pattern], path) for name in ignores[pattern]}

    def is_ignored_on_server(self, rule_name: str, server_name: str | None) -> bool:
        return server_name is not None and any(
            rule_name in rule_names and fnmatchcase(server_name, pattern)
            for pattern, rule_names in self.per_server_ignores.items()
        )

    def apply_overrides(self, overrides: dict[str, Any]) -> Settings:
        """Return these settings with command-line `overrides` applied. A rule that they select is not ignored."""
        selected_rules = {*overrides.get("select", ()), *overrides.get("extend_select", ())}
        inherited_ignores = [name for name in self.ignore if name not in selected_rules]
        inherited_extensions = () if "select" in overrides else self.extend_select
        return self._replace(**overrides)._replace(
            ignore=(*inherited_ignores, *overrides.get("ignore", ())),
            extend_select=(*inherited_extensions, *overrides.get("extend_select", ())),
            enclosing=tuple(other.apply_overrides(overrides) for other in self.enclosing),
        )


def matches_path_pattern(pattern: str, path: str, *, base_directory: str) -> bool:
    """Return whether `pattern` matches `path` or one of its parent directories below `base_directory`."""
    base_prefix = os.path.join(os.path.abspath(base_directory), "")
    parts = os.path.abspath(path).removeprefix(base_prefix).split(os.sep)
    spec = compile_path_pattern(pattern)
    return any(spec.match_file("/".join(parts[:depth])) for depth in range(1, len(parts) + 1))


@cache
def compile_path_pattern(pattern: str) -> PathSpec[Any]:
    from pathspec import PathSpec

    line = pattern.rstrip("/")
    if line.startswith("./"):
        line = line.removeprefix(".")
    elif line.startswith(("#", "!")):  # Each pattern stands alone, so there are no comments or negations.
        line = "\\" + line
    try:
        return PathSpec.from_lines("gitignore", [line])
    except ValueError:
        raise CannotCheck(f"`{pattern}` is not a valid path pattern") from None
