"""Loads the settings for each config, with the overrides of the command line."""

import os
from collections.abc import Callable
from typing import Any

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.settings.settings_file import find_settings, read_settings
from hermes_mcp_lint.settings.validation import validate_settings


def load_settings(path: str | None) -> Settings:
    """Return the settings that apply to a config at `path`; the defaults for None."""
    return Settings() if path is None else find_settings(os.path.dirname(path))


class SettingsResolver:
    """Applies the command-line `options` that are named like a setting to each directory's settings.

    With `settings_path`, that file applies to every config, and only the policies of other files hold beside it.
    Without `with_policies`, the result has no `enclosing` settings.
    """

    def __init__(
        self, options: dict[str, Any], *, settings_path: str | None = None, with_policies: bool = True
    ) -> None:
        overrides = {name: value for name, value in options.items() if name in Settings._fields and value is not None}
        validate_settings(Settings().apply_overrides(overrides))
        if overrides.get("managed_dir"):  # Relative to the working directory, not to a settings file.
            overrides["managed_dir"] = os.path.abspath(overrides["managed_dir"])
        self._overrides = overrides
        self._with_policies = with_policies
        self._explicit_settings = None if settings_path is None else _read_explicit_settings(settings_path)
        self._settings_by_directory: dict[str, Settings] = {}

    def resolve_settings(self, path: str | None) -> Settings:
        """Return the settings for a config at `path`; for None, those of the working directory."""
        directory = os.path.dirname(path or "")
        if directory not in self._settings_by_directory:
            if self._with_policies:
                settings = find_settings(directory, explicit=self._explicit_settings)
            else:
                settings = self._explicit_settings or find_settings(directory)._replace(enclosing=())
            self._settings_by_directory[directory] = settings.apply_overrides(self._overrides)
        return self._settings_by_directory[directory]

    def resolve_earlier_settings(self, find_earlier: Callable[[], Settings]) -> Settings:
        """Return the settings at a revision, which `find_earlier` reads unless --config replaces them."""
        return (self._explicit_settings or find_earlier()).apply_overrides(self._overrides)


def _read_explicit_settings(path: str) -> Settings:
    """Read the `--config` file. It may be outside the checkout, so its paths start at the working directory."""
    if not path:
        raise CannotCheck("--config needs the path of a settings file")
    settings = read_settings(path)
    if settings is None:
        raise CannotCheck(f"settings in {path}: the table `tool.hermes-mcp-lint` is missing")
    return settings._replace(folder=os.getcwd())
