"""Select Hermes configs among other YAML files by path and raw text, so that invalid YAML is still selected."""

import os
import re
from collections.abc import Iterator

from hermes_mcp_lint.core.errors import CannotCheck, UnrenderedTemplate
from hermes_mcp_lint.core.files import MEGABYTE, read_bytes
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.embedded import (
    MARKDOWN,
    ROOT_KEY,
    SECTION_KEY,
    TEMPLATE_SUFFIXES,
    find_documents,
    get_foreign_format,
    is_manifest,
    resembles_config,
)
from hermes_mcp_lint.document.nodes import Mapping
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.git.command import list_unignored_files
from hermes_mcp_lint.hermes import server_entries
from hermes_mcp_lint.host import home

_YAML_FILE_NAME = r"(?i)\.ya?ml(?:[.-](?:example|sample|template|redacted|sanitized|dist|default))?$"
_HERMES_WORD = r"(?i)(?:^|[._-])hermes(?:$|[._-])"
_HOME_DIRECTORY_NAME = r"(?i)(?:\.|dot_|private_dot_)hermes(?:[._-].*)?|hermes(?:[._-](?:home|data))?"
SKIPPED_DIRECTORIES = {".git", "node_modules", "__pycache__", "site-packages"}

_LITELLM_KEYS = {"model_list", "litellm_settings", "general_settings", "router_settings"}
_CAMEL_CASE_CLIENT_KEYS = {"endpoints", "schema"}
"""Top-level keys of LibreChat and Continue, which both spell the section `mcpServers`."""
_HERMES_ONLY_KEYS = {"_config_version", "platform_toolsets", "toolsets", "mcp_discovery_timeout", "command_allowlist"}
_HERMES_SHARED_KEYS = set(
    "agent approvals auxiliary browser checkpoints code_execution compression cron custom_providers delegation "
    "discord display fallback_providers gateway logging memory model personalities platforms plugins privacy "
    "providers security skills slack stt telegram terminal timezone tts voice web".split()
)
"""Top-level keys of Hermes that other programs may also use."""


def select_documents(source: Source) -> list[Document]:
    """Return the Hermes configs in `source`, which a hook, a directory walk or an editor supplied.

    Raises `UnrenderedTemplate` for a template outside a Hermes home, and `CannotCheck` for an unreadable config.
    """
    if is_home_config(source.name) and (not is_manifest(source.text) or "\nmcp_servers:" in f"\n{source.text}"):
        return find_documents(source, is_home_config=True)
    if not source.text.strip() or get_foreign_format(source.name):
        return []
    has_hermes_path = is_hermes_path(source.name)
    has_hermes_word = "mcp" in source.text.lower() or "_config_version" in source.text
    if not (has_hermes_path or has_hermes_word or resembles_config(source.text)):
        return []

    text = source.text.replace("\r", "\n")
    is_config = not source.name.lower().endswith(MARKDOWN) and _is_hermes_text(text, has_hermes_path=has_hermes_path)
    has_section = _has_section_at_any_depth(text)
    keys = _find_top_level_keys(text)
    is_section_over_indented = has_section and len(keys & _HERMES_SHARED_KEYS) * 2 > len(keys)
    try:
        documents = find_documents(
            source,
            is_selected=_is_hermes_text,
            allow_nested=has_section and not is_config and not is_section_over_indented,
        )
    except UnrenderedTemplate:
        if is_config or has_section or _is_embedded_template(text):
            raise
        return []
    return [
        document
        for document in documents
        if document.kind != "file" or is_config or (has_section and _may_hide_servers(document))
    ]


def is_home_config(path: str) -> bool:
    """Return whether `path` is the `config.yaml` of a Hermes home or of one of its profiles."""
    directory, file_name = os.path.split(os.path.abspath(path))
    if file_name != "config.yaml" or os.path.exists(os.path.join(directory, "Chart.yaml")):
        return False
    root_name = os.path.basename(home.get_root_directory(directory))
    return bool(re.fullmatch(_HOME_DIRECTORY_NAME, root_name) or home.find_home(path))


def is_hermes_path(path: str) -> bool:
    """Return whether the file name or the directory of `path` suggests a Hermes config."""
    directory, file_name = os.path.split(os.path.abspath(path))
    if "config" not in file_name.lower() or file_name.startswith("."):
        return False
    if re.search(_HERMES_WORD, file_name) or (file_name == "config.yaml" and _is_distribution(directory)):
        return True
    root_name = os.path.basename(home.get_root_directory(directory))
    return file_name.startswith("config") and bool(re.search(_HERMES_WORD, root_name))


def _is_distribution(directory: str) -> bool:
    """Return whether `directory` has the manifest of a profile distribution. Other programs use its file name too."""
    manifest = _read_text(os.path.join(directory, "distribution.yaml"))
    return bool(manifest and _find_top_level_keys(manifest) & {"name", "hermes_requires"}) and not is_manifest(manifest)


def _read_text(path: str) -> str:
    """Return the text of the regular file at `path`, or an empty string if it cannot be read."""
    try:
        return read_bytes(path).decode("utf-8-sig", errors="replace") if os.path.isfile(path) else ""
    except CannotCheck:
        return ""


def may_be_hermes_config(path: str) -> bool:
    """Return whether the file at `path`, which could not be checked, may hold a Hermes config."""
    if not os.path.isfile(path) or is_hermes_path(path) or is_home_config(path):
        return True
    try:
        with open(path, "rb") as file:
            return any(map(_has_root_key, iter(lambda: file.read(MEGABYTE) + file.readline(MEGABYTE), b"")))
    except OSError:
        return "config" in os.path.basename(path)


def _has_root_key(content: bytes) -> bool:
    """Return whether `content`, in UTF-8 or UTF-16, has a key that identifies a Hermes config."""
    content = content.replace(b"\0", b"")
    if b"mcp" not in content.lower() and b"_config_version" not in content:
        return False
    text = content.decode(errors="replace").replace("\r", "\n")
    return bool(re.search(SECTION_KEY, text) or re.search(rf"(?m)^[ \ufeff]*+{ROOT_KEY}", text))


def _is_hermes_text(text: str, *, has_hermes_path: bool = False) -> bool:
    """Classify the YAML in `text` by its top-level keys."""
    keys = _find_top_level_keys(text)
    if keys & _HERMES_ONLY_KEYS:
        return True
    if keys & _LITELLM_KEYS or (keys & _CAMEL_CASE_CLIENT_KEYS and server_entries.SECTION not in keys):
        return False
    if has_hermes_path or resembles_config(text):
        return True
    section = re.search(rf"(?m){_build_key_prefix(text)}{ROOT_KEY}(?P<list>(?:\s++|#.*+)*+[-\[])?", text)
    if section is None:
        return "mcp" in keys and bool(re.search(r"mcp:\s++(?:servers|connections):", text)) and _resembles_hermes(keys)
    # Several other agents store a list under the same key.
    return not section["list"] or _resembles_hermes(keys)


def _resembles_hermes(keys: set[str]) -> bool:
    """Return whether at least half of `keys`, apart from the server section, are top-level keys of Hermes."""
    other_keys = {key for key in keys if not key.lower().startswith("mcp")}
    return len(other_keys & _HERMES_SHARED_KEYS) * 2 >= len(other_keys)


def _build_key_prefix(text: str) -> str:
    """Return the pattern of what precedes a top-level key in `text`; in JSON, it precedes every key."""
    if re.match(r"\s*+\{(?![{%#])", text):
        return r"[{,]\s*+"
    indentation = re.search(r"(?m)^ *+(?=[^\s#{%-])", text)
    return "^\ufffd*+" + (f"(?: {{{len(indentation[0])}}})?" if indentation else "")


def _find_top_level_keys(text: str) -> set[str]:
    return set(re.findall(rf"""(?m){_build_key_prefix(text)}["']?([\w.-]++)["']?[ \t]*+:""", text))


def _has_section_at_any_depth(text: str) -> bool:
    """Return whether `text` has an `mcp_servers` key outside comment lines and is not a LiteLLM config."""
    text = re.sub(r"(?m)^[ \t]*+#.*", "", text)
    embedded_files = re.split(r"\.ya?ml: [|>]", text)
    return any(re.search(SECTION_KEY, file_text) and not _has_litellm_key(file_text) for file_text in embedded_files)


def _is_embedded_template(text: str) -> bool:
    return "_config_version:" in text and not _has_litellm_key(text)


def _has_litellm_key(text: str) -> bool:
    return any(f"{key}:" in text for key in _LITELLM_KEYS)


def _may_hide_servers(document: Document) -> bool:
    """Return whether `document` has an `mcp_servers` section at any depth, or a syntax error that can hide one."""
    if document.root is None:
        return any(diagnostic.kind != "not-a-mapping" for diagnostic in document.diagnostics)
    if isinstance(document.root.get(server_entries.SECTION), Mapping):
        return True
    return any(
        server_entries.SECTION in misplacement.path[1:]
        for misplacement in server_entries.find_misplacements(document.root)
    )


def find_yaml_files(directory: str) -> Iterator[str]:
    """Yield the YAML files and templates below `directory`, including submodules, except those that git ignores."""
    for path in filter(is_yaml_name, _iterate_files(directory)):
        if os.path.isfile(path) or (os.path.islink(path) and is_home_config(path)):
            yield path


def find_section_mentions(directory: str, suffixes: tuple[str, ...]) -> list[str]:
    """Return the files below `directory` that end with one of `suffixes` and contain `mcp_servers`."""
    paths = (path for path in _iterate_files(directory) if path.lower().endswith(suffixes))
    return [path for path in paths if server_entries.SECTION in _read_text(path)]


def is_yaml_name(name: str) -> bool:
    return bool(re.search(_YAML_FILE_NAME, name)) or name.endswith(TEMPLATE_SUFFIXES)


def _iterate_files(directory: str) -> Iterator[str]:
    for name in sorted(list_unignored_files(directory) or _walk_files(directory)):
        path = os.path.normpath(os.path.join(directory, name))
        if not os.path.isdir(path):
            yield path
        # A submodule or a nested repository. An uninitialized submodule lists itself as `./`.
        elif not os.path.islink(path) and os.path.normpath(name) != os.curdir:
            yield from _iterate_files(path)


def _walk_files(directory: str) -> Iterator[str]:
    for parent, subdirectories, file_names in os.walk(directory):
        subdirectories[:] = [name for name in subdirectories if name not in SKIPPED_DIRECTORIES]
        relative_parent = os.path.relpath(parent, directory)
        yield from (os.path.join(relative_parent, name) for name in file_names)
