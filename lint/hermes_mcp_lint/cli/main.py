"""Runs one command line, and converts each failure into a message and an exit status."""

import os

import click

from hermes_mcp_lint.cli.commands import PROGRAM_NAME, root_command
from hermes_mcp_lint.cli.console import print_error
from hermes_mcp_lint.core.errors import CannotCheck, ExitStatus

_COMPLETION_VARIABLE = "_HERMES_MCP_LINT_COMPLETE"


def run_completion() -> None:
    """If a shell requests completions, print them and exit."""
    if os.environ.get(_COMPLETION_VARIABLE):
        root_command.main(prog_name=PROGRAM_NAME, complete_var=_COMPLETION_VARIABLE)


def run_main(arguments: list[str]) -> int:
    """Run the command in `arguments`. Unlike click's `main`, this never uses exit status 1 for an interruption."""
    try:
        with root_command.make_context(PROGRAM_NAME, list(arguments)) as context:
            return int(root_command.invoke(context))
    except click.exceptions.Exit as exit_request:
        return exit_request.exit_code
    except click.UsageError as error:
        print_error(f"{error.format_message()} See --help.")
    except CannotCheck as error:
        print_error(str(error))
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except SystemExit as exit_request:
        return exit_request.code if isinstance(exit_request.code, int) else ExitStatus.CANNOT_CHECK
    except Exception as error:  # Its message, like a traceback, could quote a secret.
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        location = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        print_error(f"internal error ({type(error).__name__} at {location}); please report it")
    return ExitStatus.CANNOT_CHECK
