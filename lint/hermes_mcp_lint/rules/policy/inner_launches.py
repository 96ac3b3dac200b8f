"""Finds the commands and MCP URLs in the arguments of a program that may be an unknown wrapper, such as `op run`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from hermes_mcp_lint.hermes.launchers.model import Argument, Launch, OpaqueReason
from hermes_mcp_lint.hermes.launchers.parser import (
    MAX_NESTING_DEPTH,
    find_bridge_name,
    is_launcher_or_wrapper,
    parse_words,
)
from hermes_mcp_lint.hermes.screening import get_program_name
from hermes_mcp_lint.hermes.urls import split_url
from hermes_mcp_lint.hermes.variables import is_unresolved

_COMMAND_MARKERS = ("--", "run", "exec", "x", "-c", "--command")
"""Words after which a wrapper takes its command."""
_REMOTE_PROGRAMS = ("ssh", "docker", "podman", "nerdctl")
_MCP_CLIENTS = ("fastmcp",)


def iterate_launches(launch: Launch) -> Iterator[Launch]:
    """Yield `launch`, then each launcher, wrapper or bridge that the arguments of the preceding one name."""
    for _ in range(MAX_NESTING_DEPTH):
        yield launch
        if launch.bridge or launch.is_opaque:
            return
        words = list_words(launch)
        start = _find_command_start(words)
        if start is None:
            return
        launch = parse_words([words[start]._replace(text=words[start].text.removeprefix("npm:")), *words[start + 1 :]])
    yield launch._replace(opaque_reason=OpaqueReason.LIMIT_EXCEEDED)


def list_words(launch: Launch) -> list[Argument]:
    """Return the server's arguments, with a command line that is one argument split into its words."""
    words = []
    for argument in launch.server_arguments:
        texts = [argument.text]
        if not launch.bridge:
            parts = [part.strip("\"'") for part in argument.text.replace("--command=", "--command ", 1).split()]
            texts = parts if any(_is_bridge(part) or part in _REMOTE_PROGRAMS for part in parts) else texts
        words += [Argument(text, argument.index) for text in texts]
    return words


def _find_command_start(words: list[Argument]) -> int | None:
    texts = [word.text for word in words]
    bridge_index = None
    for index, (previous, text) in enumerate(pairwise(["", *texts[:-1]])):
        name = get_program_name(text)
        if is_launcher_or_wrapper(name) and "://" not in text:
            if previous in _COMMAND_MARKERS or (name in _REMOTE_PROGRAMS and not previous.startswith("-")):
                return index
        elif _is_bridge(text):
            bridge_index = index  # An earlier occurrence names the package to install.
        if bridge_index is not None and ("://" in texts[index + 1] or is_unresolved(texts[index + 1])):
            return bridge_index
    return None


def _is_bridge(text: str) -> bool:
    return "://" not in text and find_bridge_name(text.removeprefix("npm:")) is not None


def iterate_mcp_urls(launch: Launch) -> Iterator[Argument]:
    """Yield the arguments that are the URL of an MCP server, judged by their form or by the program."""
    words = list_words(launch)
    programs = [word.text for word in (launch.program, launch.target, *words) if word]
    is_client = any(re.split(r"[@=<>\[]", get_program_name(text))[0] in _MCP_CLIENTS for text in programs)
    for previous, word in pairwise([launch.program, *words]):
        url = re.sub(r"^--?[\w-]+=", "", word.text)
        if is_client and previous.text == "run" and url.startswith("${") and not url.endswith((".py", ".json")):
            yield word
        elif re.match(r"(?i)(?:http|ws)s?://", url) and (is_client or _has_mcp_form(url)):
            yield word._replace(text=url)


def _has_mcp_form(url: str) -> bool:
    parts = split_url(url)
    if parts is None:
        return False
    return parts.path.rstrip("/").endswith(("/mcp", "/sse")) or (parts.hostname or "").startswith("mcp.")
