"""Parse diagnostics: the errors for which one of Hermes's YAML loaders rejects a file."""

from typing import Literal, NamedTuple

from hermes_mcp_lint.document.source import Span

Loader = Literal["pyyaml-pure", "pyyaml-c", "ruamel"]
PYYAML_LOADERS: tuple[Loader, ...] = ("pyyaml-pure", "pyyaml-c")
ALL_LOADERS: tuple[Loader, ...] = (*PYYAML_LOADERS, "ruamel")

DiagnosticKind = Literal[
    "syntax",
    "encoding",
    "lookalike-space",
    "second-document",
    "not-a-mapping",
    "tag",
    "scalar",
    "complex-key",
    "merge",
    "unknown-alias",
    "anchor-twice",
    "question-mark",
    "tab",
    "block-header-comment",
]


class ParseDiagnostic(NamedTuple):
    kind: DiagnosticKind
    span: Span
    loaders: tuple[Loader, ...] = ALL_LOADERS
    detail: str = ""
    """For `syntax`, the parser's message; `span` then extends from the enclosing construct to the error."""

    def is_unspaced_colon(self, text: str, base: int = 0) -> bool:
        """Return whether the error is a colon directly before a bracket or comma. `text` starts at offset `base`."""
        return "unexpected ':'" in self.detail and text.startswith(tuple(",[]{}"), self.span.end - base + 1)
