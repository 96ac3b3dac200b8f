"""Masks output that any of several servers may have written."""

from collections.abc import Iterable

from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.secrets.masker import SecretMasker
from hermes_mcp_lint.secrets.server_output import Redactor
from hermes_mcp_lint.secrets.value_forms import NamedValue


class SharedRedactor(Redactor):
    """Masks the values of all `servers` in one pass, so that truncation cannot split a secret."""

    def __init__(self, servers: list[Server], masker: SecretMasker, stored_values: Iterable[NamedValue]) -> None:
        super().__init__(servers[0], masker, stored_values)
        for other in (Redactor(server, masker, ()) for server in servers[1:]):
            self._variables |= other._variables  # noqa: SLF001
            self._entry_values |= other._entry_values  # noqa: SLF001
            self._inline_values |= other._inline_values  # noqa: SLF001
