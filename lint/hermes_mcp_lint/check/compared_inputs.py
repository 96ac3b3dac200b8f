"""Selects the inputs of a `--since` run: every config that the revision or the working tree selects."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from hermes_mcp_lint.check.config_file import parse_documents
from hermes_mcp_lint.check.deployment_loader import InputHistory, resolve_managed_directory
from hermes_mcp_lint.check.pipeline import Input, Pipeline
from hermes_mcp_lint.check.settings_lookup import SettingsResolver
from hermes_mcp_lint.core.errors import CannotCheck, UnrenderedTemplate
from hermes_mcp_lint.core.files import MEGABYTE, read_bytes
from hermes_mcp_lint.deployment import has_example_name, is_in_example_directory
from hermes_mcp_lint.document.embedded import MARKDOWN
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.git.history import Baseline, get_baseline
from hermes_mcp_lint.host.home import get_config_path
from hermes_mcp_lint.host.revision_tree import is_unversioned
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.settings.settings_file import iterate_settings_paths, parse_loading_settings

_EMPTY_CONFIG = b"{}\n"
_YAML_SUFFIXES = (".yaml", ".yml")


def add_compared_inputs(inputs_by_argument: dict[str, list[Input]], pipeline: Pipeline) -> dict[str, list[Input]]:
    """Return the inputs with their `history`, and with the configs that only the `--since` revision selects."""
    selector = _InputSelector(str(pipeline.load_options.since), pipeline.settings_resolver)
    compared = {argument: list(map(selector.add_history, items)) for argument, items in inputs_by_argument.items()}
    known_paths = {os.path.abspath(item.name) for items in compared.values() for item in items}
    for directory in filter(os.path.isdir, compared):
        compared[directory] = list(map(selector.require_changed_template, compared[directory]))
        compared[directory] += selector.iterate_removed_inputs(directory, known_paths)
    overlays = selector.find_read_overlays([item for items in compared.values() for item in items])
    return {argument: [_mark_overlay(item, overlays) for item in items] for argument, items in compared.items()}


class _InputSelector:
    def __init__(self, revision: str, settings_resolver: SettingsResolver) -> None:
        self._revision = revision
        self._settings_resolver = settings_resolver
        self._renamed_paths: set[str] = set()

    def add_history(self, item: Input, *, is_listed: bool = True) -> Input:
        """Return `item` with its history. Unless `is_listed`, the directory walk did not find it."""
        if item.path is None:
            return item
        try:
            baseline = get_baseline(item.path, self._revision)
            settings = self._settings_resolver.resolve_settings(item.path)
            renamed_path = baseline.find_earlier_path(item.path)
        except CannotCheck:  # The loader reports it if `item` is a config.
            return item
        earlier_path = renamed_path or item.path
        try:
            earlier = self._settings_resolver.resolve_earlier_settings(
                lambda: _find_earlier_settings(baseline, os.path.abspath(os.path.dirname(earlier_path)), settings)
            )
        except CannotCheck as error:
            return item._replace(history=InputHistory(error=str(error)))
        if renamed_path and not _was_deployed(renamed_path, earlier, item.path, settings):
            return item._replace(history=InputHistory(is_new=True))
        if renamed_path:
            self._renamed_paths.add(renamed_path)
        is_selectable = is_listed and not settings.is_excluded(item.path)
        may_be_skipped = item.only_hermes and not item.path.lower().endswith(MARKDOWN)
        was_selectable = may_be_skipped and not earlier.is_excluded(earlier_path)
        is_deselected = was_selectable and _is_deselected(item, baseline, earlier_path, is_selectable=is_selectable)
        item = item._replace(history=InputHistory(earlier))
        return _require_comparison(item) if is_deselected else item

    def require_changed_template(self, item: Input) -> Input:
        """Return `item` as a named file if it is a changed template, so that it is an error and is not skipped."""
        path, earlier = str(item.path), item.history.settings
        if not item.only_hermes or earlier is None:
            return item
        try:
            content = _read_input(item)
            if (b"{{" not in content and b"{%" not in content) or (
                earlier.is_excluded(path) and self._settings_resolver.resolve_settings(path).is_excluded(path)
            ):
                return item
            if not get_baseline(path, self._revision).matches_content(path, content):
                _has_config(path, content)
        except UnrenderedTemplate:
            return item._replace(only_hermes=False)
        except CannotCheck:  # The loader reports it.
            pass
        return item

    def iterate_removed_inputs(self, directory: str, known_paths: set[str]) -> Iterator[Input]:
        """Yield the configs that `directory` had, and that are now deleted or ignored by git."""
        try:
            names = get_baseline(get_config_path(directory), self._revision).list_files(directory)
        except CannotCheck:  # The comparison of the current files reports an unreadable revision.
            return
        for path in (os.path.normpath(os.path.join(directory, name)) for name in names):
            is_known = os.path.abspath(path) in known_paths or os.path.realpath(path) in self._renamed_paths
            if path.lower().endswith(_YAML_SUFFIXES) and not is_known:
                item = self.add_history(Input(path, path, only_hermes=True), is_listed=False)
                if item.history.is_deselected:
                    yield item

    def find_read_overlays(self, items: list[Input]) -> set[str]:
        """Return the overlays of those of `items` that are compared with an earlier config."""
        read_overlays: set[str] = set()
        for item in items:
            if item.path is None or item.history.settings is None:
                continue
            settings = self._settings_resolver.resolve_settings(item.path)
            directories = filter(None, map(resolve_managed_directory, (settings, item.history.settings)))
            overlays = {os.path.realpath(get_config_path(directory)) for directory in directories}
            if overlays <= read_overlays or os.path.realpath(item.path) in overlays:
                continue
            with suppress(CannotCheck):
                if self._reads_overlay(item, item.path, settings):
                    read_overlays |= overlays
        return read_overlays

    def _reads_overlay(self, item: Input, path: str, settings: Settings) -> bool:
        if _is_example(path) or (item.only_hermes and settings.is_excluded(path)):
            return False
        if not get_baseline(path, self._revision).read_file(path, MEGABYTE):
            return False
        documents = parse_documents(Source.decode(path, _read_input(item)), only_hermes=item.only_hermes)
        return any(document.kind != "snippet" for document in documents)


def _mark_overlay(item: Input, overlays: set[str]) -> Input:
    if overlays and item.path and os.path.realpath(item.path) in overlays:
        return item._replace(history=item.history._replace(is_side_file=True))
    return item


def _find_earlier_settings(baseline: Baseline, directory: str, current: Settings) -> Settings:
    """Return the nearest settings of `directory` at `baseline`; `current` if invalid, so that they can be repaired."""
    for path in iterate_settings_paths(directory):
        try:
            settings = _read_earlier_settings(baseline, path)
        except ValueError:
            _require_same_layers(path, baseline.read_file(path, MEGABYTE) or b"", current)
            return current
        if settings:
            return settings
    return Settings()


def _require_same_layers(path: str, invalid_content: bytes, current: Settings) -> None:
    """Raise `CannotCheck` if `invalid_content` may declare an overlay or a partial config that `current` lacks."""
    text = invalid_content.decode(errors="replace")
    has_overlay = current.managed_dir is not None and current.managed_dir in text
    for key, is_kept in (("managed-dir", has_overlay), ("partial-configs", bool(current.partial_configs))):
        if key in text and not is_kept:
            raise CannotCheck(
                f"cannot be compared: the earlier {os.path.relpath(path)} is invalid, and its `{key}` is changed; "
                "repair the file in one commit and change the setting in the next"
            )


@cache
def _read_earlier_settings(baseline: Baseline, path: str) -> Settings | None:
    """Raises `ValueError` if the settings in `path` are invalid, and `CannotCheck` if they are unavailable."""
    if os.path.isfile(path) and (baseline.matches_content(path, read_bytes(path)) or is_unversioned(baseline, path)):
        content: bytes | None = read_bytes(path)
    else:
        content = baseline.read_file(path, MEGABYTE) if baseline.has_file(path) else None
    try:
        return None if content is None else parse_loading_settings(content, path)
    except (CannotCheck, RecursionError) as error:
        raise ValueError(path) from error


def _is_example(path: str) -> bool:
    return has_example_name(path) or is_in_example_directory(path)


def _was_deployed(earlier_path: str, earlier: Settings, path: str, settings: Settings) -> bool:
    """Return False if the rename of `earlier_path` to `path` activates an example, a backup or an excluded file."""

    def is_inactive(candidate: str, candidate_settings: Settings) -> bool:
        is_yaml = candidate.lower().endswith((*_YAML_SUFFIXES, ".json"))
        return not is_yaml or _is_example(candidate) or candidate_settings.is_excluded(candidate)

    return not is_inactive(earlier_path, earlier) or is_inactive(path, settings)


def _is_deselected(item: Input, baseline: Baseline, earlier_path: str, *, is_selectable: bool) -> bool:
    """Return whether the run would skip `item`, although it was a config, or is one that the change excludes."""
    path = str(item.path)
    with suppress(CannotCheck):
        content = _read_input(item)
        if is_selectable and baseline.matches_content(path, content):
            return False
        if _has_config(path, content):
            return not is_selectable
    try:
        return _has_config(earlier_path, baseline.read_file(path, MEGABYTE) or b"")
    except CannotCheck:  # Not a readable config at the revision.
        return False


def _require_comparison(item: Input) -> Input:
    """Return `item` as a named file, which is never skipped. If it has no config, it gets an empty one."""
    item = item._replace(only_hermes=False, history=item.history._replace(is_deselected=True))
    with suppress(CannotCheck):  # The loader reports it.
        if not _has_config(str(item.path), _read_input(item), only_hermes=False):
            return item._replace(content=_EMPTY_CONFIG)
    return item


def _read_input(item: Input) -> bytes:
    if item.content is not None:
        return item.content
    return read_bytes(str(item.path)) if os.path.lexists(str(item.path)) else b""


def _has_config(path: str, content: bytes, *, only_hermes: bool = True) -> bool:
    return bool(content.strip() and parse_documents(Source.decode(path, content), only_hermes=only_hermes))
