"""Resolves and reads the TLS files of an entry as Hermes does."""

import binascii
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.host.machine import Machine, cache_probe, expand_user

if TYPE_CHECKING:
    import ssl

_PEM_CERTIFICATE = rb"-----BEGIN (?:TRUSTED )?CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END"
_DER_TIME = rb"(?:\x17\x0d(\d{12})|\x18\x0f(\d{14}))Z"
_MAX_PEM_BYTES = 16 * MEGABYTE


class TlsFile(NamedTuple):
    role: Literal["CA bundle", "certificate", "key"]
    path: KeyPath
    raw: str
    location: str


def list_tls_files(server: Server) -> Iterator[TlsFile]:
    if not server.effective_config.keys() & {"ssl_verify", "client_cert"}:
        return
    for path, raw, value in server.strings:
        if path == ("ssl_verify",) and value:
            yield TlsFile("CA bundle", path, raw, value)
        elif path in (("client_cert",), ("client_cert", 0), ("client_cert", 1), ("client_key",)):
            location = expand_user(value.strip())
            is_key = path[-1] in (1, "client_key")
            yield TlsFile("key" if is_key else "certificate", path, raw, location)


def find_file_defect(file: TlsFile, machine: Machine) -> str | None:
    if not machine.exists(file.location):
        return "does not exist"
    if machine.is_directory(file.location):
        if file.role != "CA bundle":
            return "is a directory"
    elif not machine.is_file(file.location):
        return "is a device or a pipe"
    return None if machine.is_readable(file.location) else "is not readable"


def get_passphrase(server: Server) -> str | None:
    match server.effective_config.get("client_cert"):
        case [_, _, passphrase, *_]:
            return str(passphrase)
    return None


def load_identity(context: ssl.SSLContext, certificate: str, key: str | None, passphrase: str | None) -> None:
    """Load `certificate` and `key` into `context`. Without the callback, OpenSSL would prompt for `passphrase`."""
    context.load_cert_chain(certificate, key, lambda: passphrase or "")


@cache_probe
def is_valid_ca_bundle(machine: Machine, location: str) -> bool:
    """Return whether OpenSSL loads the file `location`. Raises `CannotCheck` as `read_pem` does."""
    read_pem(location, machine)
    try:
        _create_context().load_verify_locations(location)
    except OSError:
        return False
    return True


@cache_probe
def find_identity_error(machine: Machine, certificate: str, key: str, passphrase: str | None) -> str | None:
    """Return OpenSSL's error for the files `certificate` and `key`. Raises `CannotCheck` as `read_pem` does."""
    read_pem(certificate, machine)
    read_pem(key, machine)
    try:
        load_identity(_create_context(), certificate, key, passphrase)
    except (OSError, ValueError) as error:
        return str(error)
    return None


def _create_context() -> ssl.SSLContext:
    import ssl  # Loading OpenSSL is slow, and only a config with a TLS file needs it.

    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def read_pem(location: str, machine: Machine) -> bytes:
    """Raises `CannotCheck` unless `location` is a readable regular file within the size limit."""
    return machine.read_bytes(location, _MAX_PEM_BYTES)


def parse_expiry_dates(pem: bytes) -> list[datetime]:
    """Return the `notAfter` time of each certificate in `pem`, which is its second DER time value."""
    dates = []
    for body in re.findall(_PEM_CERTIFICATE, pem):
        try:
            validity = re.search(_DER_TIME * 2, binascii.a2b_base64(body))
            if validity:
                utc_time, generalized_time = validity.group(3, 4)
                timestamp = generalized_time or (b"19" if utc_time >= b"50" else b"20") + utc_time
                dates.append(datetime.strptime(timestamp.decode(), "%Y%m%d%H%M%S").replace(tzinfo=UTC))
        except ValueError:
            continue
    return dates
