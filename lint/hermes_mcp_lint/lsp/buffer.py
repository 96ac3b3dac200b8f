"""One open file: its analysis, the other files that it depends on, and positions in the client's units."""

import os
from copy import replace

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.deployment_loader import LoadOptions, resolve_managed_directory
from hermes_mcp_lint.check.discovery import is_hermes_path
from hermes_mcp_lint.check.loader import load_file
from hermes_mcp_lint.check.settings_lookup import load_settings
from hermes_mcp_lint.core.errors import CannotCheck, UnrenderedTemplate, collect_errors
from hermes_mcp_lint.core.files import enforce_size_limit
from hermes_mcp_lint.core.findings import Region
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.host.file_tree import FileSignature, get_file_signature
from hermes_mcp_lint.settings.options import Settings
from hermes_mcp_lint.settings.settings_file import iterate_settings_paths


class Buffer:
    """`file` is None if the text has no Hermes config; `error` says why it or another input cannot be checked."""

    def __init__(self, uri: str, codec: PositionCodec) -> None:
        self.uri = uri
        self.path = to_fs_path(uri) if uri.startswith("file:") else None
        self.source = Source(self.path or uri, "")
        self.file: ConfigFile | None = None
        self.error: str | None = None
        self._codec = codec
        self._load_options = LoadOptions(only_hermes=True)
        self._signatures: dict[str, FileSignature] = {}

    def update_text(self, text: str) -> None:
        self.source = Source(self.source.name, text)
        self.file = None
        self.error = None
        settings_paths = iterate_settings_paths(os.path.dirname(self.path)) if self.path else ()
        self._signatures = {path: get_file_signature(path) for path in settings_paths}
        try:
            self.file = self._load_file()
        except UnrenderedTemplate:
            pass
        except CannotCheck as error:
            self.error = f"this file {error}" if "mcp_servers" in text or is_hermes_path(self.source.name) else None
        if self.file:
            self.error = "; ".join(self.file.errors) or None
            self._load_options = self._load_options._replace(cached_snapshot=self.file.saved_snapshot)

    def _load_file(self) -> ConfigFile | None:
        """Load and lint the text. Invalid settings are reported, and replaced by the defaults."""
        settings_errors: list[str] = []
        settings = Settings()
        with collect_errors(settings_errors):
            settings = load_settings(self.path)
        if (remaining_settings := settings.apply_exclusions(self.source.name)) is None:
            return None
        settings = remaining_settings
        if managed_directory := resolve_managed_directory(settings):
            self._signatures[managed_directory] = get_file_signature(managed_directory)
        enforce_size_limit(self.source.text.encode(errors="replace"))
        file = load_file(self.source, settings, self.path, self._load_options)
        file = replace(file, errors=(*settings_errors, *file.errors))
        try:
            list(file.iterate_findings(with_fixes=False))  # Raises now if the findings exceed the limit.
        finally:
            self._signatures |= file.tree.signatures  # Includes the paths that the rules probed.
        return file if file.deployments else None

    def load_edited_file(self, text: str) -> ConfigFile:
        """Load `text` instead of `file`, with the side files that it selects. Raises `CannotCheck`."""
        assert self.file
        return load_file(self.source.replace_text(text), self.file.settings, self.path, self._load_options)

    def have_watched_files_changed(self) -> bool:
        return any(get_file_signature(path) != signature for path, signature in self._signatures.items())

    def find_deployment(self, offset: int) -> Deployment | None:
        for deployment in self.file.deployments if self.file else ():
            if 0 <= offset - deployment.document.base <= len(deployment.document.text):
                return deployment
        return None

    def _get_position(self, source: Source, offset: int) -> types.Position:
        line, column = source.get_position(offset)
        prefix = source.text[offset - column + 1 : offset]
        if line == 1 and source is self.source:  # An editor omits the byte order mark of a file that it opens.
            prefix = source.bom + prefix
        return types.Position(line - 1, len(prefix) if prefix.isascii() else self._codec.client_num_units(prefix))

    def get_range(self, start: int, end: int, source: Source | None = None) -> types.Range:
        """Convert offsets into `source`, which is a side file, or by default this file."""
        source = source or self.source
        return types.Range(self._get_position(source, start), self._get_position(source, end))

    def convert_region(self, region: Region, source: Source) -> types.Range:
        start = source.line_starts[region.line - 1] + region.column - 1
        end = source.line_starts[region.end_line - 1] + region.end_column - 1
        return self.get_range(start, end, source)

    def get_offset(self, position: types.Position) -> int:
        line_starts = self.source.line_starts
        if position.line >= len(line_starts):
            return len(self.source.text)
        offset, line_end = self.source.get_line(line_starts[position.line])
        unit_count = self._get_position(self.source, offset).character
        while offset < line_end and unit_count < position.character:
            unit_count += self._codec.client_num_units(self.source.text[offset])
            offset += 1
        return offset
