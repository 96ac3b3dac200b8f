"""The variables that a config references, and their sources."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.hermes.variables import CONTEXT_NAMES, REFERENCE, parse_variable_name
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.home import abbreviate_path


def get_unverified_severity(host: Host) -> Severity:
    """Return the severity of a problem that holds only if Hermes has the linter's environment, as --host asserts."""
    return "warning" if host.is_forced else "info"


def iterate_references(server: Server) -> Iterator[tuple[StringValue, list[str]]]:
    """Yield each string of `server` that references environment variables, with their names."""
    for text in server.strings:
        parsed_names = (parse_variable_name(reference, server.version) for reference in REFERENCE.findall(text.raw))
        names = [name for name in dict.fromkeys(parsed_names) if name and name.isidentifier()]
        if names := [name for name in names if name not in CONTEXT_NAMES]:
            yield text, names


@lru_cache(maxsize=1)
def collect_mentioned_names(deployment: Deployment) -> frozenset[str]:
    """Return the uppercase identifiers in the values of the deployment, which may name variables."""
    texts = (repr(document.root.to_value()) for document in deployment.list_documents() if document.root)
    return frozenset(name for text in texts for name in re.findall(r"\b[A-Z][A-Z0-9_]*+\b(?!': )", text))


def describe_source(name: str, host: Host) -> Text:
    """Return where the variable `name` gets its value, as in "line 3 of `.env`"."""
    file = host.find_defining_file(name)
    if file is None:
        return t"the process environment"
    line = file.assignments[name][-1].line
    return t"line {line} of `.env`" if file is host.dotenv else t"line {line} of `{abbreviate_path(file.path):output}`"
