"""TLS files that exist but that OpenSSL cannot use."""

import re
from datetime import datetime, timedelta

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.message import Text, build_message
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.host.certificates import (
    TlsFile,
    find_file_defect,
    find_identity_error,
    get_passphrase,
    is_valid_ca_bundle,
    list_tls_files,
    parse_expiry_dates,
    read_pem,
)
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.rules.rule import Problem, Problems, Requirement, Rule

_EXPIRY_WARNING_PERIOD = timedelta(days=14)
_HASHED_NAME = r"[0-9a-f]{8}\.\d+"


def check_server(server: Server, deployment: Deployment) -> Problems:
    host = deployment.host
    files = {file.role: file for file in list_tls_files(server)}
    readable_files = {role: file for role, file in files.items() if find_file_defect(file, host) is None}
    for role, file in readable_files.items():
        try:
            if role == "CA bundle":
                yield from _check_bundle(host, file)
            elif role == "certificate" and ("key" in readable_files) == ("key" in files):
                yield from _check_identity(host, file, readable_files.get("key", file), get_passphrase(server))
        except CannotCheck as error:
            yield _build_problem(file, t"{error:output}", "specify a PEM file")


def _check_bundle(host: Host, file: TlsFile) -> Problems:
    if host.is_directory(file.location):
        if not any(re.fullmatch(_HASHED_NAME, name) for name in host.list_directory(file.location)):
            help_text = "run `openssl rehash` on it, or name the file"
            yield _build_problem(file, "is a directory without hashed names", help_text)
        return
    expiry_dates = parse_expiry_dates(read_pem(file.location, host))
    if not is_valid_ca_bundle(host, file.location):
        yield _build_problem(file, "contains no PEM certificate", "convert it: `openssl x509 -inform der`")
    elif expiry_dates:
        yield from _check_expiry(host, file, max(expiry_dates))


def _check_identity(host: Host, cert: TlsFile, key: TlsFile, passphrase: str | None) -> Problems:
    expiry_dates = parse_expiry_dates(read_pem(cert.location, host))
    key_text = read_pem(key.location, host)
    is_encrypted = b"ENCRYPTED" in key_text
    can_load_key = not (is_encrypted and is_unresolved(passphrase))
    if not expiry_dates:
        yield _build_problem(cert, "contains no PEM certificate", "convert it to PEM; in a list it comes first")
    elif b"PRIVATE KEY-----" not in key_text:
        yield _build_problem(key, "contains no PEM private key", "name the key's file in `client_key`")
    elif is_encrypted and passphrase is None:
        yield _build_problem(
            key, "is encrypted and has no passphrase", "set `client_cert` to `[cert, key, passphrase]`"
        )
    elif not can_load_key or (error := find_identity_error(host, cert.location, key.location, passphrase)) is None:
        yield from _check_expiry(host, cert, expiry_dates[0])
    elif re.search("MISMATCH|NO_CERTIFICATE_ASSIGNED", error):
        yield _build_problem(key, "contains a key that does not match the certificate", "use the matching key")
    elif is_encrypted:
        yield _build_problem(key, "cannot be decrypted with this passphrase", "correct the passphrase")
    else:
        yield _build_problem(key, "cannot be loaded by OpenSSL", "export it again as PEM")


def _check_expiry(host: Host, file: TlsFile, expiry_date: datetime) -> Problems:
    date = expiry_date.date()
    if expiry_date < host.now:
        yield _build_problem(file, t"expired on {date:public}", "renew it")
    elif expiry_date < host.now + _EXPIRY_WARNING_PERIOD:
        cause = t"the {file.role:public} `{file.raw}` expires on {date:public}"
        yield Problem(file.path, cause=cause, help="renew it", severity="warning")


def _build_problem(file: TlsFile, defect: Text, help_text: str) -> Problem:
    cause = build_message(t"the {file.role:public} `{file.raw}` ", defect)
    return Problem(file.path, cause=cause, consequence="the connection fails", help=help_text)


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
