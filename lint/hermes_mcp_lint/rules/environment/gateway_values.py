"""Variables whose value in the multiplexed gateway differs from their value in the CLI."""

from hermes_mcp_lint.core.message import Text, build_message
from hermes_mcp_lint.hermes.gateway_variables import is_global_variable
from hermes_mcp_lint.hermes.server import Server, StringValue
from hermes_mcp_lint.hermes.variables import REFERENCE, expand_variables
from hermes_mcp_lint.host import gateway
from hermes_mcp_lint.host.dotenv_file import DotenvFile
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.rules.environment.references import describe_source
from hermes_mcp_lint.rules.rule import Problem


def check_gateway_value(name: str, text: StringValue, server: Server, host: Host) -> Problem | None:
    """Report a variable that a file defines. `unset-variable` reports those of the process environment."""
    file = host.find_defining_file(name)
    if file is None or host.home is None:
        return None
    gateway_value = gateway.get_gateway_value(host, name)
    if gateway_value == host.variables[name] or not gateway.is_multiplexed(host, server.version):
        return None
    if gateway_value == expand_variables(f"${{{name}}}", server.lookup, server.version):
        return None
    if "${" not in gateway_value and _references_service_variable(name, file, server, host):
        return None  # The gateway has the intended value, and the linter's environment is incomplete.
    description, help_text = _describe_difference(name, gateway_value, file, host)
    is_in_use = gateway.is_gateway_in_use(host)
    outcome = "the server receives a different value than in the CLI"
    if server.is_http and text.path[0] in ("url", "headers") and REFERENCE.search(gateway_value):
        outcome = "the server fails to start"
    return Problem(
        text.path,
        cause=t"`{name:name}` ({describe_source(name, host)}) {description}",
        consequence=build_message("in the gateway " if is_in_use else "if a gateway serves this profile, ", outcome),
        help=help_text,
        severity="warning" if is_in_use else "info",
    )


def _references_service_variable(name: str, file: DotenvFile, server: Server, host: Host) -> bool:
    service = gateway.find_serving_service(host, server.version)
    references = REFERENCE.findall(file.assignments[name][-1].text)
    return service is not None and not service.variables.keys().isdisjoint(references)


def _describe_difference(name: str, gateway_value: str, file: DotenvFile, host: Host) -> tuple[Text, Text]:
    """Return the cause and the help text. Neither contains a part of the value."""
    source_text = file.assignments[name][-1].text
    if is_global_variable(name):
        help_text = "rename the variable, or set it in the default profile's `.env`"
        return t"is read from the gateway's own environment for every profile", help_text
    if gateway_value == f"${{{name}}}" and gateway_value not in source_text:
        return t"is an assignment that the gateway does not load", t"write `{name:name}=...` in the profile's `.env`"
    if len(source_text.splitlines()) > 1:
        help_text = "write the value on one line, or pass the path of a file that contains it"
        return t"spans several lines, of which the gateway reads only the first", help_text
    if any(":-" in reference for reference in REFERENCE.findall(gateway_value)):
        return t"uses `${{NAME:-default}}`, which the gateway does not evaluate", "write the value itself"
    if "${" in source_text and "${" in gateway_value:
        help_text = "write the value itself, or assign the referenced variable a literal value in the same `.env`"
        return t"references a variable that the gateway does not resolve for this profile", help_text
    if gateway_value == file.values[name]:
        return t"has non-ASCII characters that only the CLI removes", "copy the credential again from its source"
    if "\\" in source_text:
        help_text = "write the value without escape sequences, or pass the path of a file that contains it"
        return t"has a backslash escape that the gateway decodes differently", help_text
    return t"is parsed differently by the gateway", t"write one `{name:name}=value` line with a literal value"
