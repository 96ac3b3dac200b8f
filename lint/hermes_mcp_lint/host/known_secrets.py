"""Lists the values on this machine that a server can receive, and therefore print."""

from collections.abc import Iterator

from hermes_mcp_lint.host import home
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.logins import read_login, read_registration

_OAUTH_SECRET_KEYS = ("access_token", "refresh_token", "id_token", "client_secret", "registration_access_token")


def iterate_stored_values(host: Host, server_name: object) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each `.env` assignment, even if overridden, and of the server's OAuth secrets."""
    checkout = home.get_checkout_directory(host.home) if host.home else None
    files = [
        host.dotenv,
        host.load_dotenv(host.directory, ".op.env"),
        host.load_dotenv(checkout, ".env"),
        host.load_dotenv(host.managed_directory, ".env"),
    ]
    for file in filter(None, files):
        yield from ((statement.name, statement.value) for statement in file.statements if statement.value)
    for directory in filter(None, {host.directory, host.home or home.get_active_profile()}):
        record = read_registration(directory, server_name, host) | read_login(directory, server_name, host)
        yield from ((key, record[key]) for key in _OAUTH_SECRET_KEYS if isinstance(record.get(key), str))
