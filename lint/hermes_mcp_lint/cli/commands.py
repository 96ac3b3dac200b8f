"""Declares the commands and their options. The sibling modules implement them."""

import gc
from optparse import SUPPRESS_HELP, Option
from typing import Any

from hermes_mcp_lint.cli.arguments import (
    Command,
    build_usage_error,
    declare_choice,
    declare_flag,
    declare_repeatable,
    run_command,
)
from hermes_mcp_lint.cli.console import require_extra, write_output
from hermes_mcp_lint.core.errors import ExitStatus
from hermes_mcp_lint.core.findings import SEVERITY_RANKS
from hermes_mcp_lint.core.version import __version__
from hermes_mcp_lint.report import ReportFormat, ToolsFormat

_OVERVIEW = """\
Usage: hermes-mcp-lint [COMMAND] [OPTIONS] [PATHS]...

Says what Hermes Agent will really do with the mcp_servers section of its config.yaml.
`check` is the default command: `hermes-mcp-lint config.yaml` checks that file.

Options:
  --version   Show the version and exit.
  -h, --help  Show this message, or the options of COMMAND, and exit.

Commands:
"""


def dispatch_command(arguments: list[str]) -> int:
    match arguments:
        case ["-h" | "--help", *_]:
            write_output(_OVERVIEW + "".join(f"  {name:10}  {item.summary}\n" for name, item in _COMMANDS.items()))
        case ["--version", *_]:
            write_output(f"hermes-mcp-lint {__version__}\n")
        case [name, *command_arguments] if name in _COMMANDS:
            return run_command(name, _COMMANDS[name], command_arguments)
        case _:
            return run_command("check", _COMMANDS["check"], arguments)
    return ExitStatus.PASSED


def _check_files(paths: tuple[str, ...], **options: Any) -> int:
    from hermes_mcp_lint.cli.check import CheckOptions, run_check

    return run_check(CheckOptions(paths, **options))


def _show_tools(paths: tuple[str, ...], **options: Any) -> int:
    from hermes_mcp_lint.cli.tools import ToolsOptions, run_tools

    return run_tools(ToolsOptions(paths, **options))


def _save_snapshot(paths: tuple[str, ...], **options: Any) -> int:
    from hermes_mcp_lint.cli.snapshot import SnapshotOptions, run_snapshot

    return run_snapshot(SnapshotOptions(paths, **options))


def _explain_rule(rule_names: tuple[str, ...]) -> int:
    from hermes_mcp_lint.report.rule_docs import format_rule_index, format_rule_text
    from hermes_mcp_lint.rules import get_rules
    from hermes_mcp_lint.settings.validation import validate_rule_names

    _reject_operands(rule_names[1:])
    validate_rule_names(rule_names, get_rules)
    rules = get_rules()
    write_output(format_rule_text(rules[rule_names[0]]) if rule_names else format_rule_index(rules.values()))
    return ExitStatus.PASSED


def _print_schema(operands: tuple[str, ...]) -> int:
    from hermes_mcp_lint.hermes.schema import read_schema_text

    _reject_operands(operands)
    write_output(read_schema_text())
    return ExitStatus.PASSED


def _run_language_server(operands: tuple[str, ...], **_options: Any) -> int:
    _reject_operands(operands)
    with require_extra("lsp"):
        from hermes_mcp_lint.lsp.server import create_server
    gc.freeze()
    gc.enable()
    create_server().start_io()
    return ExitStatus.PASSED


def _reject_operands(operands: tuple[str, ...]) -> None:
    if operands:
        raise build_usage_error(f"unexpected argument `{operands[0]}`")


def _declare_format_option(formats: type[ReportFormat | ToolsFormat]) -> Option:
    return declare_choice("--format", formats, "The report's format.", dest="report_format", default=formats.TEXT)


def _declare_rules_option(flag: str, help_text: str) -> Option:
    return declare_repeatable(flag, help_text, lambda text: text.replace(",", " ").split(), metavar="RULES")


_DEPLOYMENT_OPTIONS = (
    Option("--config", dest="settings_path", metavar="FILE", help="Use this settings file and no other."),
    Option("--hermes-version", metavar="X", help="The target: 0.19.0, '>=0.20.6' or latest."),
    Option("--managed-dir", metavar="DIR", help="The directory of the managed overlay."),
    declare_repeatable(
        "--server", "Only this server; repeatable.", lambda name: [name], dest="servers", metavar="NAME", default=()
    ),
)
_CONNECT_OPTION = declare_flag("--connect", "Start the config's servers and list their tools.")
_SINCE_OPTION = Option("--since", metavar="REV", help="Compare with this git revision.")
_CHECK_OPTIONS = (
    _declare_format_option(ReportFormat),
    Option("--output", metavar="FILE", help="Write the report there, and print the text format."),
    *_DEPLOYMENT_OPTIONS,
    _declare_rules_option("--select", "Report only these rules (comma-separated)."),
    _declare_rules_option("--extend-select", "Also report these rules."),
    _declare_rules_option("--ignore", "Do not report these rules."),
    declare_flag("--no-inline-ignores", "Disable the ignore comments in the configs."),
    declare_choice("--fail-level", SEVERITY_RANKS, "The lowest severity that fails [warning]."),
    Option("--host", action="store_true", help="Run all checks that inspect this machine."),
    Option("--no-host", action="store_false", dest="host", help="Run no check that inspects this machine."),
    _CONNECT_OPTION,
    declare_flag("--fix", "Apply the safe fixes."),
    declare_flag("--unsafe-fixes", "With --fix or --diff: also those that may widen access."),
    declare_flag("--diff", "Show what --fix would change, and change nothing."),
    _SINCE_OPTION,
    declare_flag("--new-only", "Report only the findings that the revision did not have."),
    declare_flag("--pre-commit", "Without --since, compare with pre-commit's range or HEAD."),
    Option("--stdin-filename", metavar="PATH", help="The path of the text on standard input."),
    declare_flag("--skip-unrelated", "Skip named files that are not Hermes configs."),
)
_TOOLS_OPTIONS = (
    _declare_format_option(ToolsFormat),
    *_DEPLOYMENT_OPTIONS,
    _CONNECT_OPTION,
    _SINCE_OPTION,
    Option("--since-version", metavar="X", help="Compare with the same config on this Hermes version."),
    declare_flag("--exit-code", "With --since or --since-version: exit 1 if access widens."),
)
_COMMANDS = {
    "check": Command(
        _check_files,
        operands="[PATHS]...",
        summary="Check files, directories or - (standard input).",
        details="With no path, checks this machine's Hermes config and its profiles. "
        "Exit status: 0 passed, 1 findings, 2 could not check.",
        options=_CHECK_OPTIONS,
    ),
    "tools": Command(
        _show_tools,
        operands="[PATHS]...",
        summary="Show the tools that each server exposes on each platform.",
        details="Takes files, directories or - (standard input). "
        "With no path, shows this machine's Hermes config and its profiles.",
        options=_TOOLS_OPTIONS,
    ),
    "snapshot": Command(
        _save_snapshot,
        operands="[PATHS]...",
        summary="Start the servers and save their tool lists beside each config.",
        details="Takes files or directories. With no path, uses this machine's Hermes config and its profiles.",
        options=_DEPLOYMENT_OPTIONS,
    ),
    "explain": Command(_explain_rule, operands="[RULE]", summary="Explain one rule, or list them all."),
    "schema": Command(_print_schema, operands="", summary="Print the JSON Schema."),
    "lsp": Command(
        _run_language_server,
        operands="",
        summary="Run the language server on standard input and output.",
        options=(declare_flag("--stdio", SUPPRESS_HELP),),  # Many clients append this flag.
    ),
}
