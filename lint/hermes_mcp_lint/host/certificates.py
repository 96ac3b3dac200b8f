"""Resolves and reads the TLS files of an entry as Hermes does."""

import binascii
import os
import re
import ssl
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from hermes_mcp_lint.core.files import MEGABYTE, read_bytes
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.server import Server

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
            location = value if "\0" in value else os.path.expanduser(value.strip())
            is_key = path[-1] in (1, "client_key")
            yield TlsFile("key" if is_key else "certificate", path, raw, location)


def find_file_defect(file: TlsFile) -> str | None:
    if not os.path.exists(file.location):
        return "does not exist"
    if os.path.isdir(file.location):
        if file.role != "CA bundle":
            return "is a directory"
    elif not os.path.isfile(file.location):
        return "is a device or a pipe"
    return None if os.access(file.location, os.R_OK) else "is not readable"


def get_passphrase(server: Server) -> str | None:
    match server.effective_config.get("client_cert"):
        case [_, _, passphrase, *_]:
            return str(passphrase)
    return None


def load_identity(context: ssl.SSLContext, certificate: str, key: str | None, passphrase: str | None) -> None:
    """Load `certificate` and `key` into `context`. Without the callback, OpenSSL would prompt for `passphrase`."""
    context.load_cert_chain(certificate, key, lambda: passphrase or "")


def read_pem(location: str) -> bytes:
    return read_bytes(location, _MAX_PEM_BYTES)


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
