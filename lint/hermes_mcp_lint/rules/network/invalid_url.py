"""A `url` that Hermes rejects."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.rules.patches import SetValue, SuggestedFix, suggest_fix, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_URL_WITHOUT_SCHEME = r"(?=localhost|[\w-]++[.:/]\w)[\w.-]+(?::\d+)?(?:/\S*)?"


def check_server(server: Server, deployment: Deployment) -> Problems:
    for defect in server.defects:
        if defect.topic == "url":
            fixes = tuple(_suggest_fixes(str(server.raw["url"] or "")))
            yield Problem(
                defect.path, cause=defect.reason, consequence=defect.consequence, help=defect.help, fixes=fixes
            )


def _suggest_fixes(url: str) -> Iterator[SuggestedFix]:
    if url != url.strip() and url.strip():
        yield suggest_fix("Remove the whitespace", SetValue(("url",), url.strip()))
    elif re.fullmatch(_URL_WITHOUT_SCHEME, url):
        scheme = "http" if url.startswith(("localhost", "127.")) else "https"
        yield suggest_unsafe_fix(t"Add {scheme:public}://", SetValue(("url",), f"{scheme}://{url}"))


RULE = Rule(
    "invalid-url",
    "Hermes rejects the URL",
    "Hermes connects only to an http or https URL with a host, and does not trim it.",
    bad="url: files.example.com/mcp",
    good="url: https://files.example.com/mcp",
    check_server=check_server,
    supersedes=("invalid-value",),
)
