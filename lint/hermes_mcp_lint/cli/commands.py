"""Declares the commands and their options. A command imports its implementation when it runs."""

import gc
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, override

import click
from click.shell_completion import CompletionItem

from hermes_mcp_lint.cli.console import require_extra, write_output
from hermes_mcp_lint.core.errors import ExitStatus
from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.core.version import __version__
from hermes_mcp_lint.hermes.schema import read_schema_text
from hermes_mcp_lint.hermes.versions import VERSIONS
from hermes_mcp_lint.report import ReportFormat, ToolsFormat
from hermes_mcp_lint.settings.validation import list_rule_names, validate_rule_names

PROGRAM_NAME = "hermes-mcp-lint"
_PATH = click.Path(readable=False)
"""Completes paths and rejects none: an unreadable file is reported beside the results of the others."""

type _Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class _Subcommand(click.Command):
    """Shows its help even if an invalid option follows `--help`."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.NoSuchOption, click.BadOptionUsage:
            if help_indexes := [index for index, argument in enumerate(args) if argument in ("-h", "--help")]:
                super().parse_args(ctx, args[: help_indexes[0] + 1])
            raise


class _DefaultCheckGroup(click.Group):
    """Runs `check` if the first argument is not a command, `--help` or `--version`."""

    command_class = _Subcommand

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--pre-commit" in args:  # pre-commit passes file names with no `--` before them.
            args = [f"./{argument}" if _is_dash_prefixed_file(argument) else argument for argument in args]
        match args:
            case ["-h" | "--help" | "--version" as option, *_]:
                args = [option]
            case [name, *_] if name in self.commands:
                pass
            case _ if args or not ctx.resilient_parsing:
                args = ["check", *args]
        return super().parse_args(ctx, args)

    @override
    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        items = super().shell_complete(ctx, incomplete) + self.commands["check"].shell_complete(ctx, incomplete)
        return list({item.value: item for item in items}.values()) or [CompletionItem(incomplete, type="file")]


def _is_dash_prefixed_file(argument: str) -> bool:
    return argument.startswith("-") and "." in argument and os.path.isfile(argument)


def _complete_rule_name(_context: click.Context, _parameter: click.Parameter, incomplete: str) -> list[str]:
    """Complete the last item of the comma-separated list `incomplete`."""
    earlier_names, comma, prefix = incomplete.rpartition(",")
    return [earlier_names + comma + name for name in list_rule_names() if name.startswith(prefix)]


def _complete_version(_context: click.Context, _parameter: click.Parameter, incomplete: str) -> list[str]:
    return [version for version in (*VERSIONS, "latest") if version.startswith(incomplete)]


def _declare_message(*flags: str, format_message: Callable[[click.Context], str], help_text: str) -> _Decorator:
    """Declare a flag that prints a message and exits. Unlike click's own, it tolerates a closed pipe."""

    def print_message(context: click.Context, _parameter: click.Parameter, is_set: object) -> None:
        if is_set and not context.resilient_parsing:
            write_output(format_message(context) + "\n")
            context.exit()

    return click.option(*flags, is_flag=True, expose_value=False, callback=print_message, help=help_text)


def _declare_choice(*names: str, choices: Iterable[str], default: str | None, help_text: str) -> _Decorator:
    """Declare a case-insensitive choice. If it is repeated, every value must be valid and the last one applies."""
    return click.option(
        *names,
        type=click.Choice(list(choices), case_sensitive=False),
        multiple=True,
        callback=lambda _context, _parameter, values: values[-1] if values else default,
        help=help_text,
    )


def _declare_rule_list(flag: str, help_text: str) -> _Decorator:
    """Declare a repeatable option whose value is a tuple of rule names, or None if it names no rule."""
    return click.option(
        flag,
        metavar="RULES",
        multiple=True,
        callback=lambda _context, _parameter, values: tuple(re.findall(r"[^,\s]+", ",".join(values))) or None,
        shell_complete=_complete_rule_name,
        help=help_text,
    )


def _add_deployment_parameters(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the paths and options that `check`, `tools` and `snapshot` share."""
    decorators: list[_Decorator] = [
        click.argument("paths", nargs=-1, type=_PATH),
        click.option("--config", "settings_path", type=_PATH, metavar="FILE", help="Use only this settings file."),
        click.option(
            "--hermes-version",
            metavar="X",
            shell_complete=_complete_version,
            help="The target: 0.19.0, '>=0.20.6' or latest.",
        ),
        click.option("--managed-dir", type=_PATH, metavar="DIR", help="The directory of the managed overlay."),
        click.option("--server", "servers", metavar="NAME", multiple=True, help="Only this server; repeatable."),
    ]
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


_add_help = _declare_message("-h", "--help", format_message=click.Context.get_help, help_text="Show this message.")
_add_connect = click.option("--connect", is_flag=True, help="Start the config's servers and list their tools.")
_add_since = click.option("--since", metavar="REV", help="Compare with this git revision.")
_add_since_file = click.option("--since-file", type=_PATH, metavar="FILE", help="Compare with this copy of the config.")
_add_no_mask = click.option("--no-mask", is_flag=True, help="Print secrets and other values as they are.")


@click.group(
    cls=_DefaultCheckGroup,
    options_metavar="",
    subcommand_metavar="[COMMAND] [OPTIONS] [PATHS]...",
    context_settings={"terminal_width": 100},
)
@_declare_message("--version", format_message=lambda _: f"{PROGRAM_NAME} {__version__}", help_text="Show the version.")
@_add_help
def root_command() -> None:
    """Says what Hermes Agent will really do with the mcp_servers section of its config.yaml.

    `check` is the default command: `hermes-mcp-lint config.yaml` checks that file.
    """


@root_command.command("check")
@_declare_choice(
    "--format", "report_format", choices=ReportFormat, default=ReportFormat.TEXT, help_text="The report's format."
)
@click.option("--output", type=_PATH, metavar="FILE", help="Write the report there, and print the text format.")
@_add_deployment_parameters
@_declare_rule_list("--select", "Report only these rules (comma-separated).")
@_declare_rule_list("--extend-select", "Also report these rules.")
@_declare_rule_list("--ignore", "Do not report these rules.")
@click.option("--no-inline-ignores", is_flag=True, help="Disable the ignore comments in the configs.")
@_declare_choice(
    "--fail-level", choices=SEVERITY_RANKS, default=None, help_text="The lowest severity that fails [warning]."
)
@click.option("--host/--no-host", default=None, help="Run all, or none, of the checks that inspect this machine.")
@_add_connect
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: also those that may widen access.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and change nothing.")
@_add_since
@_add_since_file
@click.option(
    "--upgrade-to",
    metavar="X",
    shell_complete=_complete_version,
    help="Report what an upgrade to this Hermes version changes.",
)
@click.option("--new-only", is_flag=True, help="Report only the findings that the earlier side did not have.")
@click.option("--pre-commit", is_flag=True, help="Without --since, compare with pre-commit's range or HEAD.")
@click.option("--stdin-filename", type=_PATH, metavar="PATH", help="The path of the text on standard input.")
@click.option("--skip-unrelated", is_flag=True, help="Skip named files that are not Hermes configs.")
@_add_no_mask
@_add_help
def _check_files(**options: Any) -> ExitStatus:
    """Check files, directories or - (standard input).

    With no path, checks this machine's Hermes config and its profiles.
    Exit status: 0 passed, 1 findings, 2 could not check.
    """
    from hermes_mcp_lint.cli.check import CheckOptions, run_check

    return run_check(CheckOptions(**options))


@root_command.command("tools")
@_declare_choice(
    "--format", "report_format", choices=ToolsFormat, default=ToolsFormat.TEXT, help_text="The report's format."
)
@_add_deployment_parameters
@_add_connect
@_add_since
@_add_since_file
@click.option(
    "--since-version",
    metavar="X",
    shell_complete=_complete_version,
    help="Compare with the same config on this Hermes version.",
)
@click.option("--usage", is_flag=True, help="Show the calls of each tool that Hermes recorded in state.db.")
@click.option("--exit-code", is_flag=True, help="With a comparison: exit 1 if access widens.")
@click.option("--accept", metavar="REASON", help="Record the shown widenings as accepted, beside the config.")
@click.option("--allow-accepted", is_flag=True, help="With --exit-code: pass the newly accepted widenings.")
@_add_no_mask
@_add_help
def _show_tools(**options: Any) -> ExitStatus:
    """Show the tools that each server exposes on each platform.

    Takes files, directories or - (standard input). With no path, shows this machine's Hermes config and its profiles.
    """
    from hermes_mcp_lint.cli.tools import ToolsOptions, run_tools

    return run_tools(ToolsOptions(**options))


@root_command.command("snapshot")
@_add_deployment_parameters
@_add_help
def _save_snapshot(**options: Any) -> ExitStatus:
    """Start the servers and save their tool lists beside each config.

    Takes files or directories. With no path, uses this machine's Hermes config and its profiles.
    """
    from hermes_mcp_lint.cli.batch import CommandOptions
    from hermes_mcp_lint.cli.snapshot import run_snapshot

    return run_snapshot(CommandOptions(**options, connect=True))


@root_command.command("explain")
@click.argument("rule_name", metavar="[RULE]", required=False, shell_complete=_complete_rule_name)
@_add_help
def _explain_rule(rule_name: str | None) -> ExitStatus:
    """Explain one rule, or list them all."""
    from hermes_mcp_lint.report.rule_docs import format_rule_index, format_rule_text
    from hermes_mcp_lint.rules import get_rules

    if rule_name is None:
        write_output(format_rule_index(get_rules().values()))
    else:
        validate_rule_names([rule_name])
        write_output(format_rule_text(get_rules()[rule_name]))
    return ExitStatus.PASSED


@root_command.command("schema")
@_add_help
def _print_schema() -> ExitStatus:
    """Print the JSON Schema."""
    write_output(read_schema_text())
    return ExitStatus.PASSED


@root_command.command("install-plugin")
@click.argument("home", required=False, type=_PATH)
@_add_help
def _install_plugin(home: str | None) -> ExitStatus:
    """Install or update the Hermes plugin mcp-lint.

    HOME is a Hermes home or profile directory; the default is the one that `hermes` uses.
    """
    from hermes_mcp_lint.cli.install_plugin import run_install_plugin

    return run_install_plugin(home)


@root_command.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Many clients append this flag.
@_add_help
def _run_language_server() -> ExitStatus:
    """Run the language server on standard input and output."""
    with require_extra("lsp"):
        from hermes_mcp_lint.lsp.server import create_server
    gc.freeze()
    gc.enable()
    create_server().start_io()
    return ExitStatus.PASSED
