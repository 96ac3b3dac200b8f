"""Find the configs in a file: the whole file, values inside Kubernetes or Helm YAML, or Markdown code blocks.

An embedded config keeps the offsets of the outer file: enclosing markup is replaced with spaces, never removed.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck, UnrenderedTemplate
from hermes_mcp_lint.document.builder import check_expansion
from hermes_mcp_lint.document.document import Document, DocumentKind
from hermes_mcp_lint.document.nodes import KeyPath, Mapping, Node, Scalar, Sequence
from hermes_mcp_lint.document.reader import ParseResult, find_c_parser_diagnostics, parse_yaml
from hermes_mcp_lint.document.source import Source

TEMPLATE_SUFFIXES = (".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl")

_TAG = r"\{[{%#][^{}\n]*+\}{0,2}"
_TAG_LINE = rf"(?m)^([ \t]*+)((?:{_TAG}[ \t]*+)++)(?=\r?$)"
_OPENING_FENCE = (
    r"(?P<prefix>[ \t>]*+(?:(?:[-*+]|\d++\.) ++)?)(?P<fence>`{3,}+|~{3,}+)[ \t]*+\{?\.?(?P<language>[\w-]*+)[^`]*+"
)

MARKDOWN = (".md", ".markdown", ".mdx")
ROOT_KEY = r"""["'“]?(?i:mcp[-_. ]?servers?|_config_version)["'”]?[ \t]*+[:：]"""
SECTION_KEY = r"""(?:(?<![\w.-])|(?<=\\n))mcp_servers\\?["']?[ \t]*+:|\? mcp_servers\s"""
"""The exact key at any position, including inside a double-quoted string."""

_SECTION = "mcp_servers"
_SECTION_LINE = rf"(?m)^[ \t\xa0>]*+(?:{ROOT_KEY}|mcp:\s++(?:servers|connections):)"
_YAML_START = r"""(?:\s++|#.*+|---|\{[{%].*+)*+["']?[\w.-]++["']?:\s"""
_JSON_START = r"""\s*+\{\s*+["']?[\w.-]++["']?\s*+:"""
_ENABLED_LIST = r"""(?<![\w-])enabled["']?:\s*+[-\[*]"""
_DISTINCTIVE_KEYS = ("terminal", "compression", "delegation", "custom_providers", "platform_toolsets", "toolsets")
_SCRIPT_KEYS = {"run", "script", "command", "args", "cmd", "shell"}
_FOREIGN_FORMATS = {".toml": "TOML", ".nix": "Nix"}

type TextFilter = Callable[[str], bool]


def find_documents(
    source: Source, *, is_selected: TextFilter = bool, allow_nested: bool = False, is_home_config: bool = False
) -> list[Document]:
    """Return the configs in `source`, or raise `CannotCheck`.

    `is_selected` filters embedded configs by their text. `allow_nested` accepts a nested mapping as a config in any
    file, not only in a manifest or a values file. `is_home_config` disables embedded config and template detection.
    """
    if format_name := get_foreign_format(source.name):
        raise CannotCheck(f"is a {format_name} file, and Hermes reads servers only from YAML; check its config.yaml")
    if source.name.lower().endswith(MARKDOWN):
        documents = list(_find_snippets(source, is_selected))
    elif not source.text.strip():
        raise CannotCheck("is empty")
    elif is_home_config:
        documents = [Document(source)]
    else:
        documents = _find_yaml_documents(source, is_selected, allow_nested=allow_nested)
        for document in documents:
            reject_template(document)
    check_expansion(sum(document.expanded_node_count for document in documents))
    return documents


def get_foreign_format(path: str) -> str | None:
    """Return the name of the non-YAML config format that the suffix of `path` denotes."""
    return _FOREIGN_FORMATS.get(os.path.splitext(path)[1].lower())


def is_manifest(text: str) -> bool:
    return text.startswith("apiVersion:") or "\napiVersion:" in text


def resembles_config(text: str) -> bool:
    """Return whether the YAML `text` enables a plugin, or has `model` beside a section that is typical of Hermes."""
    if "plugins" not in text and "model:" not in text:
        return False
    lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith(("#", "---"))]
    sections: dict[str, list[str]] = {}
    section: list[str] = []
    indentation = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
    key_pattern = re.compile(rf""" {{{indentation}}}["']?(\w++)["']?:""")
    for line in lines:
        if key := key_pattern.match(line):
            section = sections.setdefault(key[1], [])
        section.append(line.partition(" #")[0])
    if "model" in sections and not sections.keys().isdisjoint(_DISTINCTIVE_KEYS):
        return True
    return bool(re.search(_ENABLED_LIST, "\n".join(sections.get("plugins", ()))))


def _find_yaml_documents(source: Source, is_selected: TextFilter, *, allow_nested: bool) -> list[Document]:
    if source.undecodable is not None:
        return [Document(source)]
    parsed = parse_yaml(source.text)
    has_manifest = is_manifest(source.text)
    if _may_embed_configs(parsed, source.text):
        is_chart_input = has_manifest or "values" in os.path.basename(source.name)
        finder = _EmbeddedConfigFinder(
            source, parsed, is_selected, allow_nested=allow_nested or is_chart_input, require_servers=not is_chart_input
        )
        documents = finder.find_documents()
        if documents or has_manifest:
            return documents
    return [Document(source, parsed=parsed)]


def _may_embed_configs(parsed: ParseResult, text: str) -> bool:
    """Return whether `text` is valid YAML that is not itself a config and may contain one."""
    for root in parsed.roots:
        if isinstance(root, Mapping) and (_SECTION in root.pairs or "_config_version" in root.pairs):
            return False
    return bool(parsed.roots) and (is_manifest(text) or "mcp" in text.lower() or "_config_version" in text)


def _is_config_text(text: str, key: object) -> bool:
    """Return whether `text`, the value of `key`, holds a config. JSON with `mcpServers` belongs to another client."""
    if re.match(_JSON_START, text):
        return bool(re.search(SECTION_KEY, text))
    is_yaml = str(key).endswith((".yaml", ".yml")) or re.match(_YAML_START, text)
    return bool(is_yaml and re.search(_SECTION_LINE, text))


class _EmbeddedConfigFinder:
    """Find the configs in the nodes of `parsed`, the outer YAML.

    With `require_servers`, a nested mapping is a config only if one of its entries has a `command` or a `url`.
    """

    def __init__(
        self, source: Source, parsed: ParseResult, is_selected: TextFilter, *, allow_nested: bool, require_servers: bool
    ) -> None:
        self._source = source
        self._parsed = parsed
        self._diagnostics = sorted(parsed.diagnostics, key=lambda diagnostic: diagnostic.span)
        self._names_hermes = "hermes" in source.text.lower()
        self._is_selected = is_selected
        self._allow_nested = allow_nested
        self._require_servers = require_servers

    def find_documents(self) -> list[Document]:
        return [document for root in self._parsed.roots for document in self._visit_node(root, ())]

    def _visit_node(self, node: Node, path: KeyPath) -> Iterator[Document]:
        if node.is_alias:
            return
        document = None
        if path and _SCRIPT_KEYS.isdisjoint(path[-2:]):
            if isinstance(node, Scalar):
                document = self._read_scalar(node, path[-1])
            elif isinstance(node, Mapping) and self._is_nested_config(node):
                document = self._read_mapping(node)
        if document:
            yield document
            return
        for step, child in node.iterate_children():
            yield from self._visit_node(child, (*path, step))

    def _read_scalar(self, node: Scalar, key: object) -> Document | None:
        if ":" not in node.text:
            return None
        is_config = _is_config_text(node.text, key) or (key == "config.yaml" and self._is_serverless_config(node))
        if not is_config or not self._is_selected(node.text):
            return None
        source = self._source
        if node.style != "|":
            line = source.get_position(node.start)[0]
            raise CannotCheck(f"holds a config as a quoted or folded string (line {line}); use `|`, or pipe it in")
        start = source.get_next_line(node.start)
        return _build_document(source, "embedded", start, source.text[start : source.get_next_line(node.end)])

    def _is_serverless_config(self, node: Scalar) -> bool:
        has_model = self._names_hermes and "\nmodel:" in f"\n{node.text}"
        return node.style == "|" and (has_model or resembles_config(node.text))

    def _is_nested_config(self, node: Mapping) -> bool:
        """Return whether `node` is a config that a chart renders with `toYaml`."""
        section = node.get(_SECTION)
        if not self._allow_nested or not isinstance(section, Mapping | Sequence):
            return False
        if node.inherited.get(_SECTION) is node.pairs[_SECTION]:
            return False  # The section is checked at its anchor.
        if isinstance(section, Mapping) and not self._require_servers:
            return True
        entries = (entry for _, entry in section.iterate_children() if isinstance(entry, Mapping))
        return any("command" in entry.pairs or "url" in entry.pairs for entry in entries)

    def _read_mapping(self, node: Mapping) -> Document | None:
        """Reuse the outer nodes, so that aliases resolve across the boundary of the config in both directions."""
        source = self._source
        if node.is_flow:
            start = node.start
            text = source.text[start : node.end]
        else:
            first_key = node.written[0][0].start
            start = source.get_line(first_key).start
            text = " " * (first_key - start) + source.text[first_key : source.get_next_line(node.end)]
        if not self._is_selected(text):
            return None
        first_index = bisect_left(self._diagnostics, start, key=lambda diagnostic: diagnostic.span.start)
        end_index = bisect_left(self._diagnostics, start + len(text), key=lambda diagnostic: diagnostic.span.start)
        parsed = self._parsed._replace(
            roots=[node], diagnostics=self._diagnostics[first_index:end_index], expanded_node_count=0
        )
        return Document(source, "embedded", start, text, parsed=parsed)


def _find_snippets(source: Source, is_selected: TextFilter) -> Iterator[Document]:
    for language, start, text in find_code_blocks(source):
        is_yaml = language in ("yaml", "yml") or (not language and re.match(_YAML_START, text))
        if not is_yaml or not re.search(_SECTION_LINE, text):
            continue
        if is_manifest(text):
            finder = _EmbeddedConfigFinder(
                source, parse_yaml(text, start), is_selected, allow_nested=False, require_servers=False
            )
            yield from (Document(source, "snippet", block.base, block.text) for block in finder.find_documents())
        elif is_selected(text):
            yield _build_document(source, "snippet", start, text)


def _build_document(source: Source, kind: DocumentKind, start: int, text: str) -> Document:
    """Keep the indentation of `text`, except before `---`, where YAML forbids it."""
    if "---" in text:
        indentation = re.search(r"(?m)^ *+(?=[^\s#])", text)
        width = len(indentation[0]) if indentation else 0
        text = re.sub(rf"(?m)^( {{{width}}})---(?!\S)", r"---\1", text)
    return Document(source, kind, start, text)


def reject_template(document: Document) -> None:
    """Raise `UnrenderedTemplate` if `document` has template tags, and a template suffix or errors that they cause."""
    text = document.text
    if "{{" not in text and "{%" not in text:
        return
    if document.source.name.endswith(TEMPLATE_SUFFIXES) or (document.diagnostics and _has_tag_errors(text)):
        raise UnrenderedTemplate(
            "is an unrendered template; pipe the rendered text in, as in `helm template . | hermes-mcp-lint -`"
        )


def _has_tag_errors(text: str) -> bool:
    """Return whether the parse errors of `text` depend on its tags. Tags inside a prompt cause none."""
    return find_c_parser_diagnostics(text) != find_c_parser_diagnostics(_replace_tags(text))


def _replace_tags(text: str) -> str:
    """Replace each line of tags with a comment, and each other tag with a word, of the same length."""
    text = re.sub(_TAG_LINE, lambda match: match[1] + "#" * len(match[2]), text)
    return re.sub(_TAG, lambda match: "x" * len(match[0]), text)


class CodeBlock(NamedTuple):
    language: str
    start: int
    text: str


def find_code_blocks(source: Source) -> Iterator[CodeBlock]:
    """Yield each fenced block of `source`. An unclosed block extends to the end of the file."""
    lines = ((start, source.text[start : source.get_next_line(start)]) for start in source.line_starts)
    for line_start, line in lines:
        opening = re.fullmatch(_OPENING_FENCE, line)
        if opening is None:
            continue
        body = []
        for _, body_line in lines:
            if body_line.lstrip(" \t>").startswith(opening["fence"]) and not body_line.strip(" \t>`~\r\n"):
                break
            body.append(_blank_markup(body_line, len(opening["prefix"])))
        yield CodeBlock(opening["language"].lower(), line_start + len(line), "".join(body))


def _blank_markup(line: str, prefix_length: int) -> str:
    """Replace block quote markers, and an ellipsis that fills `line`, with spaces."""
    line = line[:prefix_length].replace(">", " ") + line[prefix_length:]
    return line.replace(".", " ") if line.strip() == "..." else line
