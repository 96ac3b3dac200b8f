"""Finds secret patterns in raw text."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.secrets.patterns import (
    SCHEME,
    VARIABLE,
    find_vendor_tokens,
    get_literal_value,
    is_variable_setting,
    looks_random,
    may_name_a_secret,
)
from hermes_mcp_lint.secrets.ranges import Range

_URL_PASSWORD = r"://[^\s/:@\"']{0,200}:([^\s/\"']{1,300})@"
_QUOTED = r""" "(?:[^"\\\n]|\\.)*"? | '(?:[^'\n]|'')*'? """
_NAME_AND_SEPARATOR = r"""(?<![\w.-])(?<!\$\{)-{0,2}([A-Za-z_][\w.-]{0,80})\\?["'”]?[ \t\xa0]*([:=：])[ \t\xa0]*"""
_INLINE_VALUE = rf"""(?x) \\"(?:[^"\\\n]|\\[^"])* | {_QUOTED} | (?:\$\{{[^}}\n]{{0,100}}\}}|[^,}}\]`"'\n])*"""
_WORD_VALUE = rf"""(?x) {_QUOTED} | (?:\$\{{[^}}\n]{{0,100}}\}}|[^\s&;`"'])*"""
# The words that follow a credential's name in an error message, as in "token expired".
_ERROR_WORD = (
    r"(?:is|was|has|must|not|env|environment|expired|revoked|invalid|missing|required|rejected|provided|refresh"
    r"|exchange|validation|verification)(?![.,;:)\"']*[^\s.,;:)\"'}])"
)
_PAIR_WITHOUT_SEPARATOR = rf"""(?m)^[ \t]*([A-Z][A-Z_]{{1,80}}|Authorization)[ \t]+(?![:=]|{_ERROR_WORD})(\S.*)"""
_FLAG = rf"""(?x)(?<![\w-])(--?[a-z][\w-]{{1,60}}) (?:\\?["'])?
    (?:[ \t]*(?:\#.{{0,500}}+)?\r?\n\s*-[ \t]+ | \s*,\s* | [ \t]+)
    (?=(\\"[^"\n]*| {_QUOTED} | [^\s,\]`"'-][^\s,`"']*))"""
_PASSPHRASE = r"""(?x)client_cert["']?\s*:\s*
    (?: ["']?\[ [^,\]]{0,500} , [^,\]]{0,500} , \s* | (?:-[ \t].{0,500}+\n\s*){2} -[ \t]+ ) (.+)"""
_AUTHORIZATION_VALUE = rf"""\b{SCHEME}(?!token|header|auth|{_ERROR_WORD})([\w.~+/=-]{{6,}})"""
_VALUE_PATTERNS = (
    _AUTHORIZATION_VALUE,
    _PASSPHRASE,
    # a sentence such as "the password is hunter2"; the value has a letter and a digit
    r"""(?i)\b(?:password|passphrase|secret|token|api\ key)\ (?:is\ |was\ )?["'`]?"""
    r"""(?=[^\s"'`]{0,100}\d)(?=[^\s"'`]{0,100}[a-z])([^\s"'`/(][^\s"'`]{5,100})""",
    r"""://([^\s/:@"']{12,300})@""",
    r"""(?<![^\s"'])[\w.-]{1,100}:([^\s/@"']{1,300})@\w""",  # user info in a URL without a scheme
    r"""\$\{\w{1,100}:?[-=]([^}\n]{1,300})\}""",  # the default in ${VAR:-default}
    r"""PRIVATE\ KEY-----((?:[^-]|-(?!----))+)""",
)


def find_secret_ranges(text: str) -> Iterator[Range]:
    for start, end in _find_value_ranges(text):
        yield from _find_literal_ranges(text, start, end)
    yield from (match.span() for match in find_vendor_tokens(text))
    yield from (match.span(1) for match in re.finditer(_URL_PASSWORD, text) if get_literal_value(match[1]))
    yield from find_random_ranges(text)


def find_random_ranges(text: str) -> Iterator[Range]:
    yield from (match.span() for match in re.finditer(r"[\w+-]{16,}", text) if looks_random(match[0]))


def _find_value_ranges(text: str) -> Iterator[Range]:
    yield from _find_assigned_ranges(text)
    for pattern in _VALUE_PATTERNS:
        yield from (match.span(1) for match in re.finditer(pattern, text))
    for pattern in (_FLAG, _PAIR_WITHOUT_SEPARATOR):
        for match in re.finditer(pattern, text):
            if may_name_a_secret(match[1]) and not is_variable_setting(match[1], match[2].strip("\"' ]")):
                yield match.span(2)


def _find_assigned_ranges(text: str) -> Iterator[Range]:
    scanned_offset = 0
    for match in re.finditer(_NAME_AND_SEPARATOR, text):
        if match[2] == ":" and re.fullmatch(r"(?:\w+\.)*[A-Z]\w*(?:Error|Exception)", match[1]):
            continue  # `KeyError: 'API_URL'` and `AuthError: ...` introduce a message
        if match.start() >= scanned_offset and may_name_a_secret(match[1]) and match[1] != "client_key":
            start, end = _get_value_range(text, match)
            scanned_offset = end
            if not is_variable_setting(match[1], text[start:end].partition(" #")[0].strip("\"' ,]")):
                yield start, end


def _get_value_range(text: str, name: re.Match[str]) -> Range:
    start = name.end()
    line_prefix = text[max(name.start() - 200, 0) : name.start()].rpartition("\n")[2]
    if text.startswith(("{", "//"), start):
        return start, start
    if name[2] != "=" and not line_prefix.strip(" \t\xa0#"):  # block style: further indented lines continue the value
        continuation = rf"(?:\n+[ \t]{{{len(line_prefix) + 1}}}(?![ \t]*[\w\"'.-]+:\s).*)*"
        value = re.compile(".*" + continuation).match(text, start)
    else:
        value = re.compile(_WORD_VALUE if name[2] == "=" else _INLINE_VALUE).match(text, start)
    return value.span() if value else (start, start)


def _find_literal_ranges(text: str, start: int, end: int) -> Iterator[Range]:
    """Yield the range `start..end` without quotes, authentication scheme and variables."""
    value = text[start:end]
    if not get_literal_value(value.partition(" #")[0].strip().strip("\"'“”,]")):
        return
    visible_pattern = rf"""^[\s"'\\|>]*{SCHEME}?|{VARIABLE}|["'][\],]{{0,3}}\s{{0,3}}\Z|\Z"""
    offset = 0
    for match in re.finditer(visible_pattern, value):
        if match.start() > offset:
            yield start + offset, start + match.start()
        offset = match.end()
