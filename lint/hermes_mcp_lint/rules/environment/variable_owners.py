"""Attributes environment variables to servers by their names."""

import re
from urllib.parse import urlsplit

from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.machine import cache_probe
from hermes_mcp_lint.host.programs import is_inherited
from hermes_mcp_lint.rules.environment.variable_catalog import is_hermes_variable
from hermes_mcp_lint.secrets.patterns import is_credential_name, looks_random

_GENERIC_WORDS = frozenset("mcp server servers tool tools cli api www app main index src dist local remote my".split())
_TOOLCHAIN_STEMS = frozenset(
    "node npm npx uv uvx pip python bun deno java go git ssh docker shell bash http https env ci runner".split()
)
_MAX_STEM_WORDS = 4


def get_installer_key_name(server: Server) -> str:
    """Return the variable in which `hermes mcp add` saves the API key of `server`."""
    return f"MCP_{re.sub('[^A-Z0-9_]', '_', str(server.name).upper()).strip('_')}_API_KEY"


def list_named_variables(server: Server, host: Host) -> list[str]:
    """Return the non-empty variables whose names start with the name, package, program or domain of `server`."""
    index = _index_variables(host)
    stems = {"".join(_split_words(label)) for label in _list_labels(server)} - _TOOLCHAIN_STEMS
    return sorted({name for stem in stems for name in index.get(stem, ())})


def _list_labels(server: Server) -> list[str]:
    labels = [str(server.name)]
    launch = server.launch
    if launch is None:
        try:
            domain_labels = (urlsplit(str(server.effective_config.get("url"))).hostname or "").split(".")
        except ValueError:
            return labels
        return labels + [label for label in domain_labels[-2:-1] if label.isalpha()]
    if launch.package:
        return labels + launch.package.name.split("/")[-2:]
    return labels if launch.launcher else [*labels, get_program_name(launch.program.text)]


def _split_words(name: str) -> list[str]:
    return [word for word in re.findall("[a-z0-9]+", name.lower()) if word not in _GENERIC_WORDS]


@cache_probe
def _index_variables(host: Host) -> dict[str, list[str]]:
    """Map each sequence of leading words to the variables that start with it."""
    index: dict[str, list[str]] = {}
    for name, value in host.variables.items():
        if not value or not re.fullmatch("[A-Z][A-Z0-9_]*", name) or looks_random(name):
            continue
        is_runner_variable = name.startswith(("GITHUB_", "GITLAB_")) and "CI" in host.variables
        if is_inherited(name) or is_hermes_variable(name) or (is_runner_variable and not is_credential_name(name)):
            continue
        words = _split_words(name)
        for word_count in range(1, min(len(words), _MAX_STEM_WORDS + 1)):
            index.setdefault("".join(words[:word_count]), []).append(name)
    return index
