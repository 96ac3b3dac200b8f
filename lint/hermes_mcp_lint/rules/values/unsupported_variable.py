import re
from copy import replace
from functools import lru_cache

from hermes_mcp_lint.core.findings import Severity
from hermes_mcp_lint.core.message import Text, build_message, format_key_path
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import SCRIPT_SUFFIXES
from hermes_mcp_lint.hermes.screening import SHELLS, get_program_name
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.hermes.variables import CONTEXT_NAMES, FOREIGN_REFERENCE, REFERENCE, parse_variable_name
from hermes_mcp_lint.rules.patches import SetValue, suggest_unsafe_fix
from hermes_mcp_lint.rules.rule import Illustration, Problem, Problems, Rule
from hermes_mcp_lint.secrets.patterns import is_placeholder

_INTERPRETER = r"(?:python|node|bun|deno|ruby|perl|java|uvx?|tsx)[\d.]*"
_SCRIPT_OPTION = r"(?i)-[a-z]{0,3}c|/[ck]|-command|-e|--eval"
_MAX_LOOKBEHIND = 50
"""The number of preceding arguments that are searched for an interpreter."""


_TILDE_KEYS = ("args", "env", "cwd")
_PLUGIN_HELP = (
    "a plugin's entry supports only `${PLUGIN_ROOT}` and `${PLUGIN_DATA}`; define the server in config.yaml to use "
    "other variables"
)


def check_server(server: Server, deployment: Deployment) -> Problems:
    for string in server.strings:
        raw_text = string.raw
        if "$" not in raw_text and "%" not in raw_text and "{" not in raw_text and not raw_text.startswith("~"):
            continue
        problems = _check_string(server, deployment, string)
        problem = next(
            _check_plugin_string(string, problems) if _is_from_plugin(server, deployment) else problems, None
        )
        if problem and not _is_expanded_by_program(server, string):
            yield problem


def _is_from_plugin(server: Server, deployment: Deployment) -> bool:
    if not deployment.inputs.plugins:
        return False
    document, _ = deployment.locate_value(server.path, server.version)
    return any(document is plugin.servers for plugin in deployment.inputs.plugins)


def _check_plugin_string(string: StringValue, problems: Problems) -> Problems:
    """Yield `problems` with the help for a plugin's entry, in which `${NAME}` is not expanded either."""
    for problem in problems:
        yield replace(problem, help=_PLUGIN_HELP)
    if reference := REFERENCE.search(string.raw):
        yield _build_problem(string, t"`{reference[0]}`", help=_PLUGIN_HELP, severity="warning")


def _check_string(server: Server, deployment: Deployment, string: StringValue) -> Problems:
    for match in REFERENCE.finditer(string.raw):
        yield from _check_reference(server, deployment, string, match)
    remainder = REFERENCE.sub("", string.raw)
    if "${" in remainder:
        yield _build_problem(string, "an unclosed `${`", help="close it with `}`", severity="warning")
    if any(character in remainder for character in "$%{") and (foreign := re.search(FOREIGN_REFERENCE, remainder)):
        name = _get_variable_name(foreign)
        problem = _build_problem(
            string,
            t"`{foreign[0]}`" if name else "`$(...)`",
            help=t"write `${{{name:name}}}`" if name else "write `${NAME}`",
        )
        is_illustration = deployment.is_example and is_placeholder(name or "")
        yield replace(problem, expected_in=Illustration.EXAMPLE, fixes=()) if is_illustration else problem
    if (string.raw == "~" or string.raw.startswith("~/")) and string.path[0] in _TILDE_KEYS:
        is_certain = string.path[0] == "cwd" or _is_script_path(server, string)
        help_text = "write `${HOME}`, unless the server expands `~` itself"
        yield _build_problem(string, "`~`", help=help_text, severity="error" if is_certain else "info")


def _check_reference(server: Server, deployment: Deployment, string: StringValue, match: re.Match[str]) -> Problems:
    """Check the `${...}` reference `match` in `string`."""
    name = parse_variable_name(match[1], server.version)
    if name is None:
        yield _build_problem(
            string, t"`{match[0]}`", help="write `${NAME}` with an environment variable, as in `${HOME}`"
        )
    elif string.raw.endswith("$", 0, match.start()) and deployment.document.kind != "embedded":
        yield _build_problem(
            string,
            "the first `$` of `$${`",
            help="write `${NAME}`, unless Flux renders this file; `$$` is not an escape sequence in Hermes",
            severity="warning" if deployment.host.runs_hermes else "info",
        )
    elif name in CONTEXT_NAMES or server.lookup(name) is not None:
        return
    elif not (name.isascii() and name.isidentifier()):
        help_text = "write `${NAME}`, with only letters, digits and `_`, and set it in .env"
        problem = _build_problem(string, _format_reference(name), help=help_text)
        yield replace(problem, expected_in=Illustration.EXAMPLE) if is_placeholder(name) else problem
    elif _is_defined_in_entry(server, name):
        help_text = (
            "write the value itself, or set the variable in .env; the entry's `env` is not a source of variables"
        )
        yield _build_problem(string, t"`{match[0]}`", help=help_text, severity="warning")


def _build_problem(string: StringValue, expression: Text, *, help: Text, severity: Severity = "error") -> Problem:
    converted_text = _convert_variable_syntax(string)
    fix = suggest_unsafe_fix("Use the `${NAME}` syntax", SetValue(string.path, converted_text))
    return Problem(
        string.path,
        cause=t"Hermes does not expand {build_message(expression)} in {format_key_path(string.path)}",
        consequence="it is passed literally",
        help=help,
        severity=severity,
        fixes=(fix,) if converted_text != string.raw and severity != "info" else (),
    )


def _format_reference(name: str) -> Text:
    """Format `${name}` without the default value of `NAME:-default`, which may be a secret."""
    if match := re.match(r"(\w+)(:[-=?+]|=)", name):
        return t"`${{{match[1]:name}{match[2]:public}...}}`"
    reference = "${" + name + "}"
    return t"`{reference}`"


def _get_variable_name(foreign: re.Match[str]) -> str | None:
    return foreign[foreign.lastindex] if foreign.lastindex else None


def _is_defined_in_entry(server: Server, name: str) -> bool:
    """Return whether the entry's `env` gives `name` a value, as opposed to forwarding `${name}`."""
    env = server.raw.get("env")
    if not isinstance(env, dict) or name not in env:
        return False
    return not (isinstance(env[name], str) and _references_variable(env[name], name))


@lru_cache
def _references_variable(text: str, name: str) -> bool:
    """Cached, since a long `text` would be searched once for each reference to `name`."""
    return f"{name}}}" in text


def _convert_variable_syntax(string: StringValue) -> str:
    text = re.sub(FOREIGN_REFERENCE, _convert_foreign_reference, string.raw)
    text = re.sub(r"\$\{\s*+(?:env:)?\s*+(\w++)\s*+\}", r"${\1}", text).replace("${userHome}", "${HOME}")
    return re.sub("^~(?=/|$)", "${HOME}", text) if string.path[0] in _TILDE_KEYS else text


def _convert_foreign_reference(foreign: re.Match[str]) -> str:
    name = _get_variable_name(foreign)
    return f"${{{name}}}" if name else foreign[0]


def _is_expanded_by_program(server: Server, string: StringValue) -> bool:
    """Return whether `string` is an argument in which the launched program expands variables itself."""
    index = _get_argument_index(string)
    launch = server.launch if index is not None else None
    if index is None or launch is None or not isinstance(server.effective_config["args"], list):
        return False
    if launch.ssh_destination or "wsl" in launch.wrappers or (launch.script and index >= launch.script.index):
        return True
    preceding = [str(item) for item in server.effective_config["args"][max(index - _MAX_LOOKBEHIND, 0) : index]]
    if preceding[-1:] == ["--header"]:  # mcp-remote expands `${NAME}` in a header.
        return "${" in string.raw and ":-" not in string.raw
    if not preceding or not re.fullmatch(_SCRIPT_OPTION, preceding[-1]):
        return False
    # `launch.script` covers neither a command in a container nor every interpreter.
    return any(map(_is_interpreter, [launch.program.text, *preceding]))


def _is_script_path(server: Server, string: StringValue) -> bool:
    """Return whether `string` is the argument that names the file for an interpreter, which does not expand `~`."""
    index = _get_argument_index(string)
    launch = server.launch if index is not None else None
    if launch is None or not _is_interpreter(launch.program.text):
        return False
    is_target = launch.target is not None and launch.target.index == index
    return index == 0 or is_target or string.raw.endswith(SCRIPT_SUFFIXES)


def _get_argument_index(string: StringValue) -> int | None:
    match string.path:
        case ("args", int(index)):
            return index
    return None


def _is_interpreter(command: str) -> bool:
    name = get_program_name(command)
    return name in SHELLS or bool(re.fullmatch(_INTERPRETER, name))


RULE = Rule(
    name="unsupported-variable",
    summary="A variable reference uses a syntax that Hermes does not expand",
    reason="Hermes expands `${NAME}` and, from 0.18.1, `${env:NAME}`. It passes `$NAME`, `%NAME%`, "
    "`${NAME:-default}`, `${input:name}`, names from the entry's own `env`, and `~` in `args` or `cwd` literally.",
    bad="url: https://files.example.com/mcp\nheaders:\n  Authorization: Bearer $FILES_TOKEN",
    good="url: https://files.example.com/mcp\nheaders:\n  Authorization: Bearer ${FILES_TOKEN}",
    check_server=check_server,
    supersedes=("placeholder-value",),
)
