"""The digests of snapshot formats 1 and 2. Frozen: any change in behavior makes released snapshots stale."""

import re
from collections.abc import Iterator
from typing import Any

from hermes_mcp_lint.tool_lists.identity import LegacyIdentity, compute_digest

_SECRET_ENV = "pass|pw|secret|token|key|auth|cred|cookie|jwt|bearer|session|sig|salt|seed|otp|pin|pat|code|dsn|webhook"
_REFERENCE = r"\$\{ *(?:env:)?\w{1,100} *\}"
_WORD = r"(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12})"
_OPTION = rf"(?:{_WORD}(?:[_-]{_WORD})?|-?\d{{1,6}}(?:\.\d{{1,3}})?|{_REFERENCE})"

_SECRET_WORD = (
    "[a-z]*(?:token|secret|password|passwd|passphrase|apikey|accesskey|secretkey|privatekey|authorization|credentials?"
    "|cookie)|keys?|pass|pwd?|pat|auth|jwt|bearer|sig|pin|tokens|secrets|creds|session|signature|dsn|otp|salt|webhook"
)
_METADATA_WORDS = "file path dir name type mode method endpoint timeout port var".split()
_KEYWORDS = ["", *"true false yes no on off null none oauth bearer header basic".split()]
_SCHEME = r"(?i:(?:Bearer|Basic|Token) +)"
_VARIABLE = r"\$?\$\{[\w:./ ]{1,100}\}|\$[A-Z][A-Z_]{2,}\b|%[A-Z_]{3,}%"
_VENDOR_TOKEN = (
    r"(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|sk-|sk_live_|sk_test_|rk_live_|xox[bpac]-|xapp-|AKIA|ASIA|AIza|ya29\."
    r"|hf_|npm_|ntn_|sbp_|lin_api_|tvly-|figd_|pplx-|gsk_|dop_v1_|shpat_|ctx7sk-|sntrys_|eyJ)([\w.=-]{16,})"
)
_URL_PASSWORD = r"://[^\s/:@\"']{0,200}:([^\s/\"']{1,300})@"
_QUOTED = r""" "(?:[^"\\\n]|\\.)*"? | '(?:[^'\n]|'')*'? """
_NAME_AND_SEPARATOR = r"""(?<![\w.-])(?<!\$\{)-{0,2}([A-Za-z_][\w.-]{0,80})\\?["'”]?[ \t\xa0]*([:=：])[ \t\xa0]*"""
_INLINE_VALUE = rf"""(?x) \\"(?:[^"\\\n]|\\[^"])* | {_QUOTED} | (?:\$\{{[^}}\n]{{0,100}}\}}|[^,}}\]`"'\n])*"""
_WORD_VALUE = rf"""(?x) {_QUOTED} | (?:\$\{{[^}}\n]{{0,100}}\}}|[^\s&;`"'])*"""
_NAMED_PATTERNS = (
    r"""(?m)^[ \t]*([A-Z][A-Z_]{1,80}|Authorization)[ \t]+(?![:=])(\S.*)""",
    rf"""(?x)(?<![\w-])(--?[a-z][\w-]{{1,60}}) (?:\\?["'])?
    (?:[ \t]*(?:\#.{{0,500}}+)?\r?\n\s*-[ \t]+ | \s*,\s* | [ \t]+)
    (?=(\\"[^"\n]*| {_QUOTED} | [^\s,\]`"'-][^\s,`"']*))""",
)
_VALUE_PATTERNS = (
    rf"""\b{_SCHEME}(?!token|header|auth)([\w.~+/=-]{{6,}})""",
    r"""(?x)client_cert["']?\s*:\s*
    (?: ["']?\[ [^,\]]{0,500} , [^,\]]{0,500} , \s* | (?:-[ \t].{0,500}+\n\s*){2} -[ \t]+ ) (.+)""",
    r"""://([^\s/:@"']{12,300})@""",
    r"""(?<![^\s"'])[\w.-]{1,100}:([^\s/@"']{1,300})@\w""",
    r"""\$\{\w{1,100}:?[-=]([^}\n]{1,300})\}""",
    r"""PRIVATE\ KEY-----((?:[^-]|-(?!----))+)""",
)
_MIN_DIGIT_TRANSITIONS = 3


def compute_legacy_identity(entry: dict[Any, Any]) -> LegacyIdentity:
    """Return the format 2 digests of `entry`, whose variables are not expanded."""
    env = entry.get("env")
    if "url" in entry:
        endpoint, env = str(entry["url"]).strip(), None
    else:
        args = entry.get("args") or []
        endpoint = " ".join(map(str, [entry.get("command"), *(args if isinstance(args, list) else [args])]))
    pairs = env.items() if isinstance(env, dict) else ()
    public_env = {str(name): _extract_public_parts(str(name), str(value)) for name, value in pairs}
    return LegacyIdentity(compute_digest(_strip_secrets(endpoint)), compute_digest(public_env))


def _extract_public_parts(name: str, value: str) -> list[str]:
    if value.lower() in ("true", "false"):
        return [value.lower()]
    if not re.search(_SECRET_ENV, name.lower()) and re.fullmatch(rf"(?:{_OPTION}(?:, ?{_OPTION})*)?", value):
        return [value]
    return re.findall(_REFERENCE, value)


def _strip_secrets(text: str) -> str:
    parts: list[str] = []
    offset = 0
    for start, end in sorted(_find_secret_ranges(text)):
        if start > offset or not parts:
            parts += [text[offset:start], "***"]
        offset = max(offset, end)
    return "".join(parts) + text[offset:]


def _find_secret_ranges(text: str) -> Iterator[tuple[int, int]]:
    visible_pattern = rf"""^[\s"'\\|>]*{_SCHEME}?|{_VARIABLE}|["'][\],]{{0,3}}\s{{0,3}}\Z|\Z"""
    for start, end in _find_value_ranges(text):
        if _is_literal(text[start:end].partition(" #")[0].strip().strip("\"'“”,]")):
            offset = 0
            for match in re.finditer(visible_pattern, text[start:end]):
                if match.start() > offset:
                    yield start + offset, start + match.start()
                offset = match.end()
    for match in re.finditer(_VENDOR_TOKEN, text):
        if _looks_random(match[1]) or re.search(r"[^_.-]{16}", match[1]):
            yield match.span()
    yield from (match.span(1) for match in re.finditer(_URL_PASSWORD, text) if _is_literal(match[1]))
    yield from (match.span() for match in re.finditer(r"[\w+-]{16,}", text) if _looks_random(match[0]))


def _find_value_ranges(text: str) -> Iterator[tuple[int, int]]:
    offset = 0
    for match in re.finditer(_NAME_AND_SEPARATOR, text):
        if match.start() < offset or not _is_secret_name(match[1]) or match[1] == "client_key":
            continue
        offset = match.end()
        line_prefix = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        pattern = _WORD_VALUE if match[2] == "=" else _INLINE_VALUE
        if match[2] != "=" and not line_prefix.strip(" \t\xa0#"):
            pattern = rf".*(?:\n+[ \t]{{{len(line_prefix) + 1}}}(?![ \t]*[\w\"'.-]+:\s).*)*"
        if not text.startswith(("{", "//"), offset) and (value := re.compile(pattern).match(text, offset)):
            offset = value.end()
            yield value.span()
    for pattern in _NAMED_PATTERNS:
        yield from (match.span(2) for match in re.finditer(pattern, text) if _is_secret_name(match[1]))
    for pattern in _VALUE_PATTERNS:
        yield from (match.span(1) for match in re.finditer(pattern, text))


def _is_secret_name(name: str) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    has_secret_word = any(re.fullmatch(_SECRET_WORD, word) for word in words)
    return has_secret_word and words[-1] not in _METADATA_WORDS and "max" not in words


def _is_literal(value: str) -> bool:
    value = re.sub(f"^{_SCHEME}+", "", value.strip())
    return value.lower() not in _KEYWORDS and not re.fullmatch(_VARIABLE, value)


def _looks_random(word: str) -> bool:
    for run in re.findall(r"[A-Za-z0-9]{16,}", word):
        digit_transition_count = len(re.findall(r"\d(?=\D)|\D(?=\d)", run))
        if digit_transition_count >= _MIN_DIGIT_TRANSITIONS or len(re.findall("[a-z][A-Z]", run)) * 4 > len(run):
            return True
    return bool(re.search(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", word))
