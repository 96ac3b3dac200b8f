"""The Python API. Neither function starts a server or opens a socket."""

import os

from hermes_mcp_lint.core.files import enforce_size_limit, read_bytes
from hermes_mcp_lint.core.findings import Finding
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.settings.options import Settings


def lint_path(path: str | os.PathLike[str], settings: Settings | None = None) -> list[Finding]:
    """Return the findings of the file at `path`. Without `settings`, the nearest settings file applies."""
    return _lint_content(read_bytes(os.fspath(path)), os.fspath(path), settings)


def lint_text(text: str, path: str | os.PathLike[str] | None = None, settings: Settings | None = None) -> list[Finding]:
    """Return the findings of `text`, as if it were saved at `path` if that is given."""
    content = enforce_size_limit(text.encode(errors="surrogatepass"))
    return _lint_content(content, None if path is None else os.fspath(path), settings)


def _lint_content(content: bytes, path: str | None, settings: Settings | None) -> list[Finding]:
    # The package imports this module, so an import at the top would precede every command.
    from hermes_mcp_lint.check.deployment_loader import LoadOptions
    from hermes_mcp_lint.check.loader import load_file
    from hermes_mcp_lint.check.settings_lookup import load_settings
    from hermes_mcp_lint.settings.validation import validate_settings

    if settings is None:
        settings = load_settings(path)
    validate_settings(settings)
    file = load_file(Source.decode(path or "<text>", content), settings, path, LoadOptions())
    file.require_complete()
    return file.list_findings()
