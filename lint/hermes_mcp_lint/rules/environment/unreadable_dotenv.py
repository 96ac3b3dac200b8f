"""A `.env` file whose variables are unknown."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.host.dotenv_file import NOT_UTF8
from hermes_mcp_lint.rules.environment.references import iterate_references
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule


def check_file(deployment: Deployment, version: VersionTracker) -> Problems:
    dotenv = deployment.host.dotenv
    if dotenv is None or not dotenv.error:
        return

    servers = [server for server in deployment.list_servers(version) if server.enabled]
    path = next((server.path + text.path for server in servers for text, _ in iterate_references(server)), None)
    if path is None:
        return
    # Hermes reads some other encodings, and a pipe that a password manager serves.
    may_be_readable = dotenv.error == NOT_UTF8 or "pipe" in dotenv.error
    yield Problem(
        path,
        cause=t"`.env` {dotenv.error:public}",
        consequence="its variables are unknown and were not checked",
        help="save it as UTF-8; older Hermes versions misread UTF-16"
        if dotenv.error == NOT_UTF8
        else "make it a regular file that the user who runs Hermes can read",
        severity="warning" if deployment.host.runs_hermes and not may_be_readable else "info",
        affects_all_servers=True,
    )


RULE = Rule(
    "unreadable-dotenv",
    "The `.env` file cannot be read",
    "An entry references a variable, and the `.env` beside the config is not UTF-8, lacks read permission, is a "
    "dangling link, or is a directory, which Docker creates when it mounts a missing file. Other rules then treat "
    "its variables as unknown.",
    bad="mcp_servers:\n  files:\n    command: files-mcp\n    env:\n      FILES_ROOT: ${FILES_ROOT}",
    good="mcp_servers:\n  files:\n    command: files-mcp\n    env:\n      FILES_ROOT: /srv/files",
    check_file=check_file,
    requires=Requirement.FILES,
    example_files=((".env/variables", "FILES_ROOT=/srv/files\n"),),
)
