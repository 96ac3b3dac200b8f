"""TLS files that exist but that OpenSSL cannot use."""

import os
import re
import ssl
from datetime import UTC, datetime, timedelta

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host.certificates import (
    TlsFile,
    find_file_defect,
    get_passphrase,
    list_tls_files,
    load_identity,
    parse_expiry_dates,
    read_pem,
)
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_EXPIRY_WARNING_PERIOD = timedelta(days=14)


def check_server(server: Server, deployment: Deployment) -> Problems:
    files = {} if deployment.host.is_off else {file.role: file for file in list_tls_files(server)}
    readable_files = {role: file for role, file in files.items() if find_file_defect(file) is None}
    for role, file in readable_files.items():
        try:
            if role == "CA bundle":
                yield from _check_bundle(file)
            elif role == "certificate" and ("key" in readable_files) == ("key" in files):
                yield from _check_identity(file, readable_files.get("key"), get_passphrase(server))
        except CannotCheck as error:
            yield _build_problem(file, str(error), "specify a PEM file")


def _build_problem(file: TlsFile, defect: str, help_text: str) -> Problem:
    return Problem(
        file.path,
        cause=f"the {file.role} `{file.raw}` {defect}",
        consequence="the connection fails",
        help=help_text,
    )


def _check_bundle(file: TlsFile) -> Problems:

    if os.path.isdir(file.location):
        if not any(re.fullmatch(r"[0-9a-f]{8}\.\d+", name) for name in os.listdir(file.location)):
            yield _build_problem(
                file, "is a directory without hashed names", "run `openssl rehash` on it, or name the file"
            )
        return
    expiry_dates = parse_expiry_dates(read_pem(file.location))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file.location)
    except OSError:
        yield _build_problem(file, "contains no PEM certificate", "convert it: `openssl x509 -inform der`")
    else:
        yield from _check_expiry(file, max(expiry_dates, default=None))


def _check_identity(cert: TlsFile, key: TlsFile | None, passphrase: str | None) -> Problems:

    key_file = key or cert
    expiry_dates = parse_expiry_dates(read_pem(cert.location))
    key_text = read_pem(key_file.location)
    is_encrypted = b"ENCRYPTED" in key_text
    if not expiry_dates:
        yield _build_problem(cert, "contains no PEM certificate", "convert it to PEM; in a list it comes first")
    elif b"PRIVATE KEY-----" not in key_text:
        yield _build_problem(key_file, "contains no PEM private key", "name the key's file in `client_key`")
    elif is_encrypted and passphrase is None:
        yield _build_problem(
            key_file, "is encrypted and has no passphrase", "set `client_cert` to `[cert, key, passphrase]`"
        )
    else:
        try:
            if not (is_encrypted and is_unresolved(passphrase)):
                load_identity(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), cert.location, key_file.location, passphrase)
        except (OSError, ValueError) as error:
            if re.search("MISMATCH|NO_CERTIFICATE_ASSIGNED", str(error)):
                yield _build_problem(
                    key_file, "contains a key that does not match the certificate", "use the matching key"
                )
            elif is_encrypted:
                yield _build_problem(key_file, "cannot be decrypted with this passphrase", "correct the passphrase")
            else:
                yield _build_problem(key_file, "cannot be loaded by OpenSSL", "export it again as PEM")
        else:
            yield from _check_expiry(cert, expiry_dates[0])


def _check_expiry(file: TlsFile, expiry_date: datetime | None) -> Problems:
    now = datetime.now(UTC)
    if expiry_date and expiry_date < now:
        yield _build_problem(file, f"expired on {expiry_date:%Y-%m-%d}", "renew it")
    elif expiry_date and expiry_date < now + _EXPIRY_WARNING_PERIOD:
        yield Problem(
            file.path,
            cause=f"the {file.role} `{file.raw}` expires on {expiry_date:%Y-%m-%d}",
            help="renew it",
            severity="warning",
        )


RULE = Rule(
    "invalid-certificate",
    "A TLS file exists but is unusable",
    "The file is not PEM, lacks its key, has a key that does not match or a wrong passphrase, or has expired "
    "or will within 14 days. Hermes reports each of these only as a timeout.",
    bad="url: https://files.example.com/mcp\nclient_cert: ~/certs/client.crt",
    good="url: https://files.example.com/mcp\nclient_cert: ~/certs/client.crt\nclient_key: ~/certs/client.key",
    check_server=check_server,
    requires=Requirement.FILES,
)
