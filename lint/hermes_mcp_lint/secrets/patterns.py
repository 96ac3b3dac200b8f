"""Patterns for credentials, their names and placeholders."""

import re
from collections.abc import Iterator
from functools import lru_cache

_CREDENTIAL_SUFFIXES = tuple(
    "token secret password passwd passphrase apikey accesskey secretkey privatekey authorization credential "
    "credentials cookie".split()
)
_CREDENTIAL_WORDS = {"key", "pass", "pw", "pwd", "pat", "auth", "jwt", "bearer", "sig", "pin"}
_SENSITIVE_WORDS = {"keys", "tokens", "secrets", "creds", "session", "signature", "dsn", "otp", "salt", "webhook"}
_MIN_TOKEN_LENGTH = 16
_MIN_DIGIT_TRANSITIONS = 3
_UUID_HYPHEN_COUNT = 4
_MAX_PLAIN_WORD_LENGTH = 10
_METADATA_SUFFIXES = {"file", "path", "dir", "name", "type", "mode", "method", "endpoint", "timeout", "port", "var"}
_VARIABLE_SUFFIXES = {"env", "var", "envvar", "variable"}
_IDENTIFIER_KEY_QUALIFIERS = frozenset(
    "partition sort range row foreign cache routing idempotency project issue object group lookup index".split()
)
_NON_SECRET_VALUES = {
    "",
    "true",
    "false",
    "yes",
    "no",
    "on",
    "off",
    "null",
    "none",
    "oauth",
    "bearer",
    "header",
    "basic",
}

_VENDOR_PREFIXES = tuple(
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ xoxb- xoxp- xoxa- xoxc- xapp- "
    "AKIA ASIA AIza ya29. hf_ npm_ ntn_ sbp_ lin_api_ tvly- figd_ pplx- gsk_ dop_v1_ shpat_ ctx7sk- sntrys_ "
    "eyJ".split()
)
_VENDOR_TOKEN = rf"(?<![\w-])(?:{'|'.join(map(re.escape, _VENDOR_PREFIXES))})([\w.=-]{{16,}})"
_URL_PASSWORD = r"://[^\s/:?#\"']{0,200}+:([^\s/\"']{1,300})@"
_VARIABLE_NAME = r"[A-Z][A-Z\d]{0,15}(?:_[A-Z]{1,15}\d?){1,8}"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"

SCHEME = r"(?i:(?:Bearer|Basic|Token) +)"
VARIABLE = r"\$?\$\{[\w:./ ]{1,100}\}|\$[A-Z][A-Z_]{2,}\b|%[A-Z_]{3,}%"

_PLACEHOLDER = r"""(?ix)
    (?:^|[\s=:_-])(?:\*{3,}|•{3,}|x{4,}|(?<![\d:])xxx)(?:$|[@&\s_-])
  | (?:^|[\s=:/@_-])<[a-z][\w .-]{0,60}>(?:$|[\s/@:&.])(?![^<]{0,200}</)
  | (?:^|[\s=_-])(?:\.\.\.|…)$ | ^[\w-]{2,12}\.\.\.\w{0,6}$
  | (?:^|[\s=/:_-])your[_-][a-z] | ^your\ ?(?:api|token|key|password|secret)
  | (?:^|[\s=/:_-])(?:0x)?(?-i:[Yy]our(?:[A-Z][a-z]{2,}){2}) | ^0x(?:\.\.\.|your[_-])
  | (?:token|key|secret|password|id|url|goes|path)[_ -]here(?![a-z])
  | (?:^|[\s=:\[_])(?:(?:change|replace)[_-]?(?:me|this|with[\w-]*)|redacted|placeholder)(?:$|[\]@&_-])
  | ^(?-i:TODO|TBD|FIXME)$ | /path/to/ | (?<!\$)\{\{\ ?\.?[a-z_][^{}]{0,100}\}\}
"""


@lru_cache(maxsize=4096)
def split_name(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] or [""]


def is_credential_name(name: str) -> bool:
    """Return True for a `name` like `GITHUB_TOKEN`, but not `TOKEN_PATH`, `SORT_KEY` or `PUBLIC_KEY`."""
    words = split_name(name)
    if "public" in words or "publishable" in words or words[0] in ("no", "use", "skip", "disable", "enable"):
        return False
    if len(words) > 1 and words[-1] == "key" and words[-2] in _IDENTIFIER_KEY_QUALIFIERS:
        return False
    return words[-1] in _CREDENTIAL_WORDS or words[-1].endswith(_CREDENTIAL_SUFFIXES)


@lru_cache(maxsize=4096)
def may_name_a_secret(name: str) -> bool:
    """Test `name` for masking, which accepts more false positives than `is_credential_name`."""
    words = split_name(name)
    if words[-1] in _METADATA_SUFFIXES or "max" in words:
        return False
    return any(
        word in _CREDENTIAL_WORDS or word in _SENSITIVE_WORDS or word.endswith(_CREDENTIAL_SUFFIXES) for word in words
    )


def is_variable_name(text: str) -> bool:
    """Return whether `text` has the form of `GITHUB_TOKEN`."""
    return "_" in text and bool(re.fullmatch(_VARIABLE_NAME, text)) and not looks_random(text)


def is_variable_setting(name: str, value: str) -> bool:
    """Return whether `name` selects a variable by `value`, as in `key_env: GITHUB_TOKEN`."""
    return is_variable_name(value) and split_name(name)[-1] in _VARIABLE_SUFFIXES


def get_literal_value(value: str) -> str:
    """Return `value` without its authentication scheme, or "" if the remainder is a variable or a keyword."""
    value = value.strip()
    if " " in value:
        value = re.sub(f"^{SCHEME}+", "", value)
    if value.lower() in _NON_SECRET_VALUES or (("$" in value or "%" in value) and re.fullmatch(VARIABLE, value)):
        return ""
    return value


def looks_random(word: str) -> bool:
    """Return whether `word` contains a UUID or alternates character classes like a generated token."""
    if len(word) < _MIN_TOKEN_LENGTH:
        return False
    for run in re.findall(r"[A-Za-z0-9]{16,}", word):
        digit_transition_count = len(re.findall(r"\d(?=\D)|\D(?=\d)", run))
        case_transition_count = len(re.findall("[a-z][A-Z]", run))
        if digit_transition_count >= _MIN_DIGIT_TRANSITIONS or case_transition_count * 4 > len(run):
            return True
    return word.count("-") >= _UUID_HYPHEN_COUNT and bool(re.search(_UUID, word))


def find_vendor_tokens(text: str) -> Iterator[re.Match[str]]:
    return (match for match in re.finditer(_VENDOR_TOKEN, text) if not _is_phrase(match[1]))


def _is_phrase(body: str) -> bool:
    """Detect names with a token prefix, such as `npm_config_registry` and `sk-learn-mcp-server`."""
    return not looks_random(body) and all(len(part) < _MIN_TOKEN_LENGTH for part in re.split(r"[_.-]", body))


def find_url_passwords(text: str) -> Iterator[str]:
    """Yield the literal passwords of the URLs in `text`. The user name may be an email address."""
    if "@" in text and "://" in text:
        yield from filter(get_literal_value, re.findall(_URL_PASSWORD, text))


def is_distinctive(secret: str) -> bool:
    """Return False for a short word such as `postgres`: masking it in names would disclose the password."""
    return len(secret) > _MAX_PLAIN_WORD_LENGTH or not secret.isalpha()


def is_placeholder(text: str) -> bool:
    """Return whether `text` contains a placeholder such as `***` or `<your-token>`."""
    return bool(re.search(_PLACEHOLDER, re.sub(VARIABLE, "v", text[:2000].strip())))
