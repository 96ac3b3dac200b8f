"""Access to a server's parsed command line, shared by the rules of this package."""

from collections.abc import Callable, Iterator

from hermes_mcp_lint.hermes.launchers import Argument, Launch
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.tool_lists.catalog import PackageEntry


def get_checkable_launch(server: Server) -> Launch | None:
    """Return `server.launch` if `args` is absent or a list, so that each index identifies an item."""
    args = server.raw.get("args")
    return server.launch if args is None or isinstance(args, list) else None


def is_literal_argument(server: Server, index: int, text: str) -> bool:
    """Return whether `args[index]` is written as exactly `text`. Only such a word may be quoted or replaced."""
    return index >= 0 and bool(server.raw["args"][index] == text)


def iterate_option_values(launch: Launch, is_selected: Callable[[str], bool]) -> Iterator[Argument]:
    """Yield the value of each server option, as in `--name value` or `--name=value`, whose name `is_selected`."""
    arguments = launch.server_arguments
    for index, argument in enumerate(arguments):
        name, separator, value = argument.text.partition("=")
        if name.startswith("-") and is_selected(name):
            yield from [argument._replace(text=value)] if separator else arguments[index + 1 : index + 2]


def list_directory_arguments(launch: Launch, entry: PackageEntry | None) -> list[Argument]:
    """Return the server arguments that the catalog `entry` records as directories."""
    if entry is None or entry.directory_arguments is None:
        return []
    if options := entry.directory_arguments.options:
        return list(iterate_option_values(launch, lambda name: name in options))
    return [argument for argument in launch.server_arguments if not argument.text.startswith("-")]
