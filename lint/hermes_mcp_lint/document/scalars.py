"""Resolve plain scalars by YAML 1.1, as PyYAML and ruamel do in Hermes."""

import re
from functools import lru_cache
from typing import Any

from ruamel.yaml.error import YAMLError

from hermes_mcp_lint.document.pure_parser import construct_value, resolve_tag

TAG_PREFIX = "tag:yaml.org,2002:"

_KEYWORD_VALUES: dict[str, bool | None] = {
    **dict.fromkeys("true True TRUE yes Yes YES on On ON".split(), True),
    **dict.fromkeys("false False FALSE no No NO off Off OFF".split(), False),
    **dict.fromkeys(["", "~", "null", "Null", "NULL"], None),
}
_RUAMEL_ONLY_BOOLEANS = {"y": True, "Y": True, "n": False, "N": False}
KEYWORDS = frozenset({*_KEYWORD_VALUES, *_RUAMEL_ONLY_BOOLEANS})
NUMBER_FIRST_CHARACTERS = frozenset("-+.0123456789")
"""A plain scalar is a string unless it is one of `KEYWORDS` or starts with one of these."""
_RUAMEL_ONLY_NUMBER = r"[-+]?[\d_]*+\.?[\d_]*+[eE]\d+|[-+]?[\d_]++[eE][-+]\d+|[-+.]_.*"
"""Numbers that PyYAML reads as strings: 1e3, 1.0e3, 1e+3, -_1 and ._1."""
_MAX_NUMBER_LENGTH = 1000
_MAX_FAST_NUMBER_LENGTH = 15


class InvalidScalar:
    """Sentinel for a scalar on which the loader raises, such as an impossible date."""


@lru_cache(maxsize=4096)
def resolve_scalar(text: str) -> tuple[Any, Any]:
    """Return the values of `text` under PyYAML and under ruamel; they are the same object if the loaders agree."""
    if text in _RUAMEL_ONLY_BOOLEANS:
        return text, _RUAMEL_ONLY_BOOLEANS[text]
    if text in _KEYWORD_VALUES:
        return _KEYWORD_VALUES[text], _KEYWORD_VALUES[text]
    value = _resolve_number_or_date(text)
    if not isinstance(value, str) and _is_ruamel_only_number(text):
        return text, value
    return value, value


def _is_ruamel_only_number(text: str) -> bool:
    if text[-1:].isalpha() or not any(character in text for character in "eE_"):
        return False
    return bool(re.fullmatch(_RUAMEL_ONLY_NUMBER, text[:_MAX_NUMBER_LENGTH]))


def _resolve_number_or_date(text: str) -> Any:
    digits = text.lstrip("+-")
    if not digits or digits[0] not in "0123456789._" or "/" in text or text.count(".") > 1:
        return text
    sign_count = len(text) - len(digits)
    # Fast path for common decimal numbers.
    if len(text) <= _MAX_FAST_NUMBER_LENGTH and text.isascii() and sign_count <= 1:
        if digits.isdigit() and (digits[0] != "0" or digits == "0"):
            return int(text)
        if digits[0] != "." and "." in digits and digits.replace(".", "").isdigit():
            return float(text)

    tag = resolve_tag(text)
    return text if tag == TAG_PREFIX + "str" else construct_scalar(tag, text)


def construct_scalar(tag: str, text: str) -> Any:
    """Return the value of `text` under the standard YAML `tag`, or `InvalidScalar`."""
    if tag.endswith((":int", ":float")) and len(text) > _MAX_NUMBER_LENGTH:
        return InvalidScalar
    try:
        return construct_value(tag, text)
    except YAMLError, ValueError, LookupError, OverflowError:
        return InvalidScalar
