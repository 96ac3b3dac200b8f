"""The forms of text that cannot be a credential. All other free text is masked."""

import re
from collections.abc import Iterator

from hermes_mcp_lint.secrets.patterns import is_placeholder, split_name
from hermes_mcp_lint.secrets.ranges import Range, invert_ranges, shift_ranges
from hermes_mcp_lint.secrets.roles import Role

KEYWORDS = frozenset(
    "true false yes no on off null none ~ oauth oauth2 bearer basic token header headers authorization name value "
    "type env command args url tools include exclude enabled timeout stdio http https sse streamable-http mcp serve "
    "server start run localhost debug info warning error production development application/json text/event-stream "
    "| |- |+ > >- >+ - -- && || . ..".split()
)
_SECRET_KEYWORDS = frozenset("true false null none ~ oauth bearer basic token | |- > >-".split())

_VARIABLE = (
    r"\$?\$\{ ?(?:(?:env|input|localEnv):)?(?:[A-Za-z_][\w.]{0,100}(?:-[A-Z_-]+(?=\}))?|/) ?(?:\}|:?[-=?])"
    r"|\$\([A-Z_]{1,100}\)|\{env:\w{1,100}\}"
    r"|(?<![\w$])(?:\$[A-Z][A-Z_]{2,100}(?![\w$])|%[A-Z_]{3,100}%)"
)
_NUMBER = r"[-+]?\d{1,5}(?:\.\d{1,3}){0,3}(?:ms|[smh])?|(?:localhost|\d{1,3}(?:\.\d{1,3}){3}):\d{1,5}"
_FLAG = r"--[a-z]{1,20}\d?(?:[-_.][a-z]{1,20}\d?){0,8}|--[a-z]{1,20}(?:[A-Z][a-z]{1,20}){1,4}|-[A-Za-z]|-it"
_SCOPED_PACKAGE = r"@[a-z][a-z\d-]*/[a-z][a-z\d._-]*(?:@(?:latest|[\^~]?\d[\d.]*))?"
_ASSIGNMENT_PREFIX = r"[A-Z][A-Z_]{1,80}=(?=[^=])|(?:X(?:-[A-Za-z]+)+|Authorization):"
_PATH_PREFIX = r"~?[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\]|\$\{\w+\}[/\\]|\$[A-Z_]+/"
_FILE_SUFFIXES = tuple(".py .js .mjs .cjs .ts .sh .jar .exe .json .yaml .yml .toml .pem .crt .key .db .txt".split())
_PLAIN_SEGMENT = r"(?:[A-Za-z][a-z]{0,19}+(?:[A-Z][a-z]{2,19}+){0,3}|[A-Z]{1,8})?\d{0,4}"
_SPACED_SEGMENT = r"[A-Z][A-Za-z]*(?: [A-Z][A-Za-z]*)+(?:\.app)?|[a-z]+ [a-z]+"
"""A directory name such as `Program Files`. Other text with a space may be a program and its arguments."""
_HOST = r"(?:[\w.-]|\$\{\w+\})*+(?:\[[\da-fA-F:]+\])?(?::(?:\d{1,5}|\$\{\w+\}))?(?=[/?#]|$)"
_SCHEME = r"[A-Za-z][a-z+:]{0,20}://|(?i:https?):/{0,2}"
_WORD = r"""(?:(?!"[,:]["\[{])\S)+"""  # compact JSON is also split between its strings
_OPENING_PUNCTUATION = "\"'[{“‘\\,:"
_CLOSING_PUNCTUATION = "\"']},”’\\:"
_PLACEHOLDER_CANDIDATE = r"""<[A-Za-z _.-]{1,60}>|(?<![^\s"'=\[])[A-Za-z_-]{3,60}+(?![^\s"',\]}])"""
_PLACEHOLDER_NOUNS = frozenset("token key apikey secret password pat id url host path name username email".split())
_PLACEHOLDER_WORDS = _PLACEHOLDER_NOUNS | frozenset(
    "your my the api access personal client here goes insert paste replace with change me this to redacted "
    "placeholder todo tbd fixme".split()
)


def find_placeholder_ranges(text: str) -> Iterator[Range]:
    """Yield placeholders such as `<your GITHUB_TOKEN>`. Brackets can also enclose a real secret, so words count."""
    for match in re.finditer(_PLACEHOLDER_CANDIDATE, text):
        words = set(split_name(match[0]))
        max_vendor_word_count = 1 if words & _PLACEHOLDER_NOUNS else 0
        if len(words - _PLACEHOLDER_WORDS) <= max_vendor_word_count and is_placeholder(match[0]):
            yield match.span()


def find_hidden_ranges(text: str, role: Role, public_words: frozenset[str] = frozenset()) -> list[Range]:
    """Return the ranges to mask in `text`, a scalar of `role`. No range contains whitespace."""
    if role is Role.NAME and _is_plain_name(text):
        return []
    if text in KEYWORDS and role is not Role.SECRET:
        return []
    if role is Role.COMMAND and _is_program_path(text):
        return []
    hidden_ranges: list[Range] = []
    for index, match in enumerate(re.finditer(_WORD, text)):
        start, end = _strip_punctuation(match[0])
        word = match[0][start:end]
        is_json_key = match[0][:start].endswith(('{"', ',"')) and text.startswith('":', match.start() + end)
        if word in public_words or (is_json_key and word.isidentifier() and role is not Role.SECRET):
            continue
        word_role = Role.FREE_TEXT if index and role in (Role.COMMAND, Role.URL) else role
        variable_ranges = shift_ranges((item.span() for item in re.finditer(_VARIABLE, match[0])), -start)
        visible_ranges = [*_find_visible_ranges(word, word_role), *variable_ranges]
        hidden_ranges += shift_ranges(invert_ranges(visible_ranges, len(word)), match.start() + start)
    return hidden_ranges


def _is_plain_name(text: str) -> bool:
    """Reject assignments, URLs, command lines and lines that an unclosed quote has joined."""
    return text.isidentifier() or not re.search(r"[=\n\r]|:[-\s/]|:[^:@]*+@|\s--?\w|(?i:bearer) ", text)


def _is_program_path(text: str) -> bool:
    """Accept a path that contains spaces, such as `/Applications/My App/server`."""
    if not re.match(_PATH_PREFIX, text) or not _is_file_path(text):
        return False
    segments = re.split(r"[/\\]", text)
    return " " not in segments[-1] and all(re.fullmatch(_SPACED_SEGMENT, part) for part in segments if " " in part)


def _strip_punctuation(word: str) -> Range:
    start = len(word) - len(word.lstrip(_OPENING_PUNCTUATION))
    end = max(start, len(word.rstrip(_CLOSING_PUNCTUATION)))
    if word.startswith("}", end) and "${" in word:
        end += 1
    return start, end


def _find_visible_ranges(word: str, role: Role) -> Iterator[Range]:
    if role is Role.SECRET:
        if word.lower() in _SECRET_KEYWORDS:
            yield 0, len(word)
        return
    if role is Role.COMMAND and re.fullmatch(r"(?:[A-Za-z]:)?[\w@./\\~${}+-]+", word):
        yield 0, len(word)
        return
    prefix = re.match(rf"(?:{_FLAG})=", word) if word.startswith("-") else None
    if not prefix and role in (Role.ARGUMENT, Role.PAIRS, Role.COMMAND, Role.NAME):
        prefix = re.match(_ASSIGNMENT_PREFIX, word)
    offset = prefix.end() if prefix else 0
    yield 0, offset
    value = word[offset:]
    if _is_safe_value(value):
        yield offset, len(word)
    elif role is Role.URL or re.match(_SCHEME, value):
        yield from shift_ranges(_find_visible_url_ranges(value), offset)


def _is_safe_value(value: str) -> bool:
    if value.lower() in KEYWORDS or re.fullmatch(_NUMBER, value):
        return True
    if value.startswith(("-", "@")) and re.fullmatch(f"{_FLAG}|{_SCOPED_PACKAGE}", value):
        return True
    return bool(re.match(_PATH_PREFIX, value) or value.endswith(_FILE_SUFFIXES)) and _is_file_path(value)


def _is_file_path(text: str) -> bool:
    """Check that `text` consists of words and separators. Base64 text can also start with `/`."""
    path = re.sub(r"^[A-Za-z]:(?=[/\\])|\$\{\w+\}|^\$[A-Z_]+", "", text)
    return " -" not in path and all(
        re.fullmatch(_PLAIN_SEGMENT, part) for part in re.split(r"[/\\._~ -]|(?<=/)@", path)
    )


def _find_visible_url_ranges(url: str) -> Iterator[Range]:
    """Yield the scheme, the host, the plain path segments and the query's parameter names."""
    scheme = re.match(_SCHEME, url)
    offset = scheme.end() if scheme else 0
    yield 0, offset
    # User info extends to the last `@`, because an unescaped password may contain any delimiter.
    user_info, separator, _ = url[offset:].rpartition("@")
    if separator and not re.fullmatch(r"[\w.-]+/(?:[\w.-]+/)*", user_info):
        offset += len(user_info) + 1
        yield offset - 1, offset
    host = re.compile(_HOST).match(url, offset)
    if not host or not (scheme or re.search(r"[.:$]|^localhost$", host[0])):
        return
    yield host.span()
    path = re.split(r"[?#]", url[host.end() :], maxsplit=1)[0]
    for segment in re.finditer(r"/([^/]*)", path):
        end = segment.end() if _is_file_path(segment[1]) else segment.start(1)
        yield host.end() + segment.start(), host.end() + end
    parameter_names = re.compile(r"[?&][a-z][A-Za-z_-]{0,30}=(?!=|$)|[?#]").finditer(url, host.end() + len(path))
    yield from (match.span() for match in parameter_names)
