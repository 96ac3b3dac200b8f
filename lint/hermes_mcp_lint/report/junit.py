"""JUnit XML: a suite per file and a case per finding. Findings below the fail level are skipped cases."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hermes_mcp_lint.check.file_result import FileResult
from hermes_mcp_lint.core.escaping import escape_terminal_text
from hermes_mcp_lint.report.text import format_headline

_COUNTED_TAGS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(results: list[FileResult]) -> str:
    root = Element("testsuites", name="hermes-mcp-lint")
    root.extend([_build_suite(result) for result in results if result.is_checked or result.errors])
    _set_counts(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n'


def _build_suite(result: FileResult) -> Element:
    file_name = escape_terminal_text(result.name)
    suite = Element("testsuite", name=file_name)
    title_counts: Counter[str] = Counter()

    def add_case(title: str) -> Element:
        title_counts[title] += 1  # GitLab drops a case with a duplicate name.
        unique_title = title if title_counts[title] == 1 else f"{title} ({title_counts[title]})"
        return SubElement(suite, "testcase", classname=file_name, name=unique_title, file=file_name, time="0")

    for finding in result.findings:
        case = add_case(f"{finding.rule} at {finding.line}:{finding.column}")
        detail = SubElement(case, "failure" if result.is_failing(finding) else "skipped", message=finding.message)
        detail.text = f"{format_headline(finding)}\nhelp: {finding.help}"
    for error in map(escape_terminal_text, result.errors):
        SubElement(add_case("could not be checked"), "error", message=error).text = error
    if not title_counts:
        add_case("no findings")
    _set_counts(suite)
    return suite


def _set_counts(element: Element) -> None:
    for attribute, tag in _COUNTED_TAGS.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
