"""The output formats. A reporter receives masked text, and escapes it for its own syntax."""

from enum import StrEnum, auto


class ReportFormat(StrEnum):
    """The formats of `check`. Each has a case in `formats.render_report`."""

    TEXT = auto()
    CONCISE = auto()
    JSON = auto()
    GITHUB = auto()
    SARIF = auto()
    GITLAB = auto()
    JUNIT = auto()

    @property
    def shows_fixes(self) -> bool:
        return self not in (ReportFormat.CONCISE, ReportFormat.GITLAB, ReportFormat.JUNIT)


class ToolsFormat(StrEnum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()
