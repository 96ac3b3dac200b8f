"""Masks server output, which may repeat any value that the server received or can read."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from hermes_mcp_lint.core.message import Value, ValueKind
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import CONTEXT_NAMES, REFERENCE, parse_variable_name
from hermes_mcp_lint.secrets.allowlist import KEYWORDS
from hermes_mcp_lint.secrets.entry import find_named_secrets, get_previous_item, get_value_label
from hermes_mcp_lint.secrets.masker import SecretMasker
from hermes_mcp_lint.secrets.patterns import is_distinctive, looks_random, may_name_a_secret
from hermes_mcp_lint.secrets.ranges import LiteralMatcher, mask_ranges
from hermes_mcp_lint.secrets.value_forms import NamedValue, decompose_values, encode_values

_MAX_ERROR_LENGTH = 400
_ERROR_HEAD_LENGTH = 100
_MIN_VALUE_LENGTH = 8
_ORDINARY_WORD = r"(?!.*[^aeiouy-]{5})[a-z]{1,14}(?:-[a-z]{1,14})?"


class Redactor:
    """Masks the values of `servers`, any of which may have written the text, and `stored_values` in every form.

    It needs no connection. `host.known_secrets.iterate_stored_values` supplies `stored_values`.
    """

    def __init__(self, servers: Iterable[Server], masker: SecretMasker, stored_values: Iterable[NamedValue]) -> None:
        self._masker = masker
        self._stored_values = set(stored_values)
        self._variables: set[NamedValue] = set()
        self._entry_values: set[NamedValue] = set()
        self._inline_values: set[str] = set()
        for server in servers:
            self._add_values(server)

    def _add_values(self, server: Server) -> None:
        self._variables.update(_find_variables(server))
        for path, _, value in server.strings:
            if path[0] == "tools":
                continue
            previous_item = get_previous_item(server.effective_config, path)
            self._entry_values.add((get_value_label(path, previous_item), value))
            if path[0] in ("env", "headers") and _may_be_secret(value):
                self._inline_values.add(value)
            if path[0] != "args" or not _is_ordinary_argument(value, previous_item):
                self._inline_values.update(self._masker.index.find_hidden_words(value))

    def mask_tool_text(self, text: str) -> str:
        """Mask a tool name or description, also if masking is disabled, because snapshots store them."""
        matcher = self._name_matcher if re.fullmatch(r"[\w.-]+", text) else self._description_matcher
        masked_text = matcher.mask_matches(text)
        return mask_ranges(masked_text, self._masker.index.find_known_secrets(masked_text))

    def mask_error(self, text: str) -> str:
        """Return `text` as one line. Truncation follows masking, so that it cannot split a secret."""
        masked_text = self._error_matcher.mask_matches(text) if self._masker.is_enabled else text
        line = " ".join(self._masker.mask_value(Value(masked_text, ValueKind.OUTPUT)).split())
        if len(line) <= _MAX_ERROR_LENGTH:
            return line
        return f"{line[:_ERROR_HEAD_LENGTH]} ... {line[_ERROR_HEAD_LENGTH - _MAX_ERROR_LENGTH :]}"

    @cached_property
    def _secrets(self) -> set[str]:
        """The values and parts that their name, their position in a URL or their randomness marks as secret."""
        variables = decompose_values(self._variables | self._stored_values)
        named_values = variables | decompose_values(self._entry_values)
        secrets = {secret for name, value in named_values for secret in find_named_secrets(name, value)}
        secrets.update(value for name, value in self._variables if may_name_a_secret(name))
        return secrets | {value for _, value in variables if looks_random(value)}

    @cached_property
    def _opaque_values(self) -> set[str]:
        """Filters compare tool names, so a value that is formed like a tool name is kept in them."""
        return set(filter(_is_opaque, self._inline_values | {value for _, value in self._variables}))

    @cached_property
    def _name_matcher(self) -> LiteralMatcher:
        return LiteralMatcher(encode_values(filter(is_distinctive, self._secrets | self._opaque_values)))

    @cached_property
    def _description_matcher(self) -> LiteralMatcher:
        values = self._secrets | self._opaque_values | {value for _, value in self._variables}
        return LiteralMatcher(encode_values(filter(is_distinctive, values)))

    @cached_property
    def _error_matcher(self) -> LiteralMatcher:
        values = self._secrets | self._inline_values | {value for _, value in self._variables}
        values.update(value for _, value in self._stored_values if _may_be_secret(value) or _is_mixed(value))
        parts = {part for _, part in decompose_values(("", value) for value in values)}
        return LiteralMatcher(encode_values(values | (parts - KEYWORDS)))


def _find_variables(server: Server) -> Iterator[NamedValue]:
    """Yield the name and value of each variable that `server` references, except for standard directories."""
    for text in server.strings:
        for reference in REFERENCE.findall(text.raw):
            name = parse_variable_name(reference, server.version)
            if name and name not in CONTEXT_NAMES and name != "HOME" and (value := server.lookup(name)):
                yield name, value


def _is_ordinary_argument(argument: str, previous_item: object) -> bool:
    """Accept a lowercase word such as a subcommand, unless it follows a short flag, as the password in `-p word`."""
    return bool(re.fullmatch(_ORDINARY_WORD, argument)) and not re.fullmatch("-[A-Za-z]", str(previous_item))


def _may_be_secret(value: str) -> bool:
    """Reject paths and short settings, which an error message needs in order to be understood."""
    return len(value) >= _MIN_VALUE_LENGTH and not value.startswith("/")


def _is_mixed(value: str) -> bool:
    return value.isalnum() and not value.isalpha() and not value.isdigit()


def _is_opaque(value: str) -> bool:
    return len(value) >= _MIN_VALUE_LENGTH and not re.fullmatch(r"[A-Za-z_./ -]+\d*", value)
