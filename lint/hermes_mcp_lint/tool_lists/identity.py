"""The digests by which snapshot format 3 identifies an entry.

Every pattern here is part of the format: changing one makes existing snapshots stale.
"""

import json
import re
from itertools import pairwise
from typing import Any, NamedTuple

from hermes_mcp_lint.core.text import compute_sha256
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.urls import split_url

_CHECKSUM_LENGTH = 2
"""Hex digits that depend on a possible password: too few to confirm a guess."""

_SECRET_SUFFIX = "token|secret|pass|password|passwd|passphrase|pwd|apikey|accesskey|secretkey|privatekey|credential"
_SECRET_WORD = rf"\w*(?:{_SECRET_SUFFIX})(?<!bypass)s?|keys?|pw|pat|pin|otp|auth|authorization|cookie|jwt|bearer|sig"
_SENSITIVE_WORD = rf"{_SECRET_WORD}|creds?|session|signature|salt|seed|mnemonic|code|dsn|webhook"
_SETTING_WORDS = frozenset(
    "no use skip disable enable allow allowed max public project space issue partition sort cache".split()
)
"""With one of these words, a name such as `PROJECT_KEY` or `--no-auth` may be a setting."""
_KEYWORDS = frozenset("true false yes no on off 0 1 none null oauth basic bearer".split())
_REFERENCE = r"\$\{ *(?:env:)?\w{1,100} *\}"
_NAMED_VALUE = r"""(?x)(?<![\w.{/@-])
    (?: (?P<flag>--?[A-Za-z][\w.-]{0,80}+) [ \t]++ (?!-)
      | (?P<name>[\w.-]{1,80}+) ["']? [ \t]*+ (?:=|:(?!//)) [ \t]*+ )"""
_VALUE = r""""[^"]*+"|'[^']*+'|(?i:(?:bearer|basic|token) ++)?[^\s&;,"']*+"""
_URL_PASSWORD = r"(://[^\s/:?#]{0,200}+:)([^\s/]{1,300})(?=@)"
_TOKEN = r"""(?x)(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|[sr]k[-_]|xox[abcp]-|A[KS]IA|AIza|hf_|ntn_|eyJ)
    (?=[\w.-]{0,100}?[A-Za-z\d]{16})[\w.=-]++
  | (?<![A-Za-z\d])(?=[A-Z\d]*+[a-z])(?=[a-z\d]*+[A-Z])(?=(?:[A-Za-z]*+\d++){3})[A-Za-z\d]{20,}+
  | (?<=[Bb]earer\ )[\w.~+/=-]++"""
_WORD = r"""[^\s/\\,;:=@._?&"'{}\[\]-]+"""
_PLAIN_WORD = r"[A-Za-z]+|.{1,4}|\d{5}|[\da-f]{32,}"
"""A word of a setting, or a hash that is too long to guess."""


class Identity(NamedTuple):
    """A digest of each key that can change a server's tool list; empty if the entry lacks the key."""

    url: str = ""
    command: str = ""
    args: str = ""
    env: str = ""
    headers: str = ""

    @property
    def endpoint(self) -> tuple[str, str, str]:
        return self.url, self.command, self.args


class LegacyIdentity(NamedTuple):
    """The digests of formats 1 and 2. `env` is None in format 1."""

    endpoint: str
    env: str | None


def compute_digest(value: Any) -> str:

    return compute_sha256(json.dumps(value, sort_keys=True, default=str).encode())[:16]


def compute_identity(server: Server) -> Identity:
    """Return the identity of `server` as written, without secret values. It is the same on every Hermes version."""
    digests = {}
    strict_entry = normalize_entry(server, omit_ambiguous=True)
    for key, value in normalize_entry(server).items():
        digests[key] = compute_digest(strict_entry[key])[_CHECKSUM_LENGTH:] + compute_digest(value)[:_CHECKSUM_LENGTH]
    return Identity(**digests)


def compute_value_digest(key: str, value: object) -> str:
    """Return a digest of the setting `key`, which omits secrets as `compute_identity` does.

    A host or program, which source lines print, counts in full, even if it contains digits.
    """
    strict, full = (_normalize_value({key: value}, "", omit_ambiguous=flag) for flag in (True, False))
    public_text: object = None
    if key == "url" and (parts := split_url(value)) and "@" not in str(value):
        public_text = parts.hostname
    elif key == "command" and re.fullmatch(r"[\w@./\\~+-]+", str(value)):
        public_text = _normalize_value(value, "", omit_ambiguous=False)
    return compute_digest([strict, public_text])[_CHECKSUM_LENGTH:] + compute_digest(full)[:_CHECKSUM_LENGTH]


def omit_named_secrets(arguments: list[str]) -> list[str]:
    """Return `arguments` with `*` for each value whose flag or name marks it as a possible secret."""
    return [
        "***"
        if flag.startswith("-") and "=" not in flag and _is_omitted(flag, text, omit_ambiguous=True)
        else _omit_named_values(text, omit_ambiguous=True)
        for flag, text in pairwise(["", *arguments])
    ]


def normalize_entry(server: Server, *, omit_ambiguous: bool = False) -> dict[str, Any]:
    """Return the non-empty identity keys of `server` as written, without secret values.

    `omit_ambiguous` also omits text that can be either a setting or a password, such as `cluster2`.
    """
    entry = server.node.to_raw_value() if server.node and server.is_mapping else server.raw
    values = {key: entry[key] for key in Identity._fields if entry.get(key)}
    if isinstance(values.get("url"), str):
        values["url"] = _normalize_origin(values["url"].strip())
    return {key: _normalize_value(value, "", omit_ambiguous=omit_ambiguous) for key, value in values.items()}


def _normalize_origin(url: str) -> str:
    match = re.match(r"(?i)(https?)://[\w.:-]++(?=[/?#]|\Z)", url)
    if not match:
        return url
    default_port = ":443" if match[1].lower() == "https" else ":80"
    return match[0].lower().removesuffix(default_port) + url[match.end() :]


def _normalize_value(value: object, name: str, *, omit_ambiguous: bool) -> object:
    """Normalize `value`, which follows the key or flag `name`."""
    if isinstance(value, dict):
        return {
            str(key): _normalize_value(item, str(key), omit_ambiguous=omit_ambiguous) for key, item in value.items()
        }
    if isinstance(value, list):
        names = [_get_item_name(value, index) or name for index in range(len(value))]
        return [
            _normalize_value(item, label, omit_ambiguous=omit_ambiguous)
            for item, label in zip(value, names, strict=True)
        ]
    text = str(value)
    if _is_omitted(name, text, omit_ambiguous=omit_ambiguous):
        return _extract_references(text)
    if (option := re.fullmatch(r"(?s)(--[\w-]+=)(.*)", text)) and _is_omitted(
        option[1], option[2], omit_ambiguous=omit_ambiguous
    ):
        return option[1] + _extract_references(option[2])
    text = re.sub(_URL_PASSWORD, lambda match: match[1] + _extract_references(match[2]), text)
    text = re.sub(_TOKEN, "*", _omit_named_values(text, omit_ambiguous=omit_ambiguous))
    if omit_ambiguous:
        return re.sub(_WORD, lambda match: match[0] if re.fullmatch(_PLAIN_WORD, match[0]) else "*", text)
    return text


def _get_item_name(items: list[object], index: int) -> str:
    """Return the flag before `items[index]`, or the name in a `[name, value]` pair."""
    if index == 0 or str(items[index]).startswith("-"):
        return ""
    is_pair_value = index == 1 == len(items) - 1
    name = str(items[index - 1])
    return name if re.fullmatch(r"[-A-Z][\w.-]+" if is_pair_value else r"-[\w.-]+", name) else ""


def _omit_named_values(text: str, *, omit_ambiguous: bool) -> str:
    """Omit the secrets in the `name=value`, `name: value` and `--name value` pairs of `text`."""
    parts = []
    offset = 0
    for match in re.finditer(_NAMED_VALUE, text):
        name = match["flag"] or match["name"]
        if match.start() < offset or not _is_sensitive_name(name):
            continue
        value = re.compile(_VALUE).match(text, match.end())
        assert value is not None
        is_omitted = _is_omitted(name, value[0].strip("\"'"), omit_ambiguous=omit_ambiguous)
        parts += [text[offset : match.end()], _extract_references(value[0]) if is_omitted else value[0]]
        offset = value.end()
    return "".join(parts) + text[offset:]


def _split_name(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:200])]


def _is_sensitive_name(name: str) -> bool:
    return name == "-p" or any(re.fullmatch(_SENSITIVE_WORD, word) for word in _split_name(name))


def _is_omitted(name: str, value: str, *, omit_ambiguous: bool) -> bool:
    """Return whether `name` marks `value` as a secret or, with `omit_ambiguous`, as a possible one."""
    if value.lower() in _KEYWORDS or not _is_sensitive_name(name):
        return False
    words = _split_name(name)
    is_path = value.startswith(("/", "~/", "./"))
    is_secret = re.fullmatch(_SECRET_WORD, words[-1]) and _SETTING_WORDS.isdisjoint(words) and not is_path
    return omit_ambiguous or bool(is_secret)


def _extract_references(secret: str) -> str:
    return "*" + "".join(re.findall(_REFERENCE, secret))
