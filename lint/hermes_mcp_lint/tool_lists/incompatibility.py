"""A behavior of a server that only some Hermes versions handle."""

from typing import NamedTuple

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.hermes.versions import VersionSet

CONNECTION_FAILS = "the connection fails"


class Incompatibility(NamedTuple):
    """`consequence` holds on the versions in `version_set`."""

    version_set: VersionSet
    cause: Text
    help: str
    consequence: str = CONNECTION_FAILS
