"""Facts about a program's command line that its option table does not hold. The data is in usage.json."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    run_subcommand: str = ""
    """The subcommand that starts a package or image."""
    non_serving_subcommands: Sequence[str] = ()
    """Subcommands that do not connect a server to stdin and stdout."""
    rejects_own_name: bool = False
    """Whether the program fails if its first argument is its own name."""
    has_env_option: bool = False
    distinctive_options: Mapping[str, str | None] = {}
    """The options that are rarely a server's, each with a pattern for its value, or `None` for a flag."""
    ambiguous_options: Sequence[str] = ()
    """The options whose names are also common among servers."""
    options_before_url: Sequence[str] = ()
    """The options that a bridge removes, with their values, before it reads its first argument as the URL."""
    transports: Sequence[str] = ()
    """The values of a bridge's `--transport`."""


def get_usage(name: str) -> Usage:
    """Return the facts about the program or `Launcher` called `name`, or the defaults if there are none."""
    return _load_usages().get(name, Usage())


@cache
def _load_usages() -> dict[str, Usage]:
    entries = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return {name: Usage(**fields) for name, fields in entries.items()}
