"""Scans the text before the cursor, because an incomplete line is rarely valid YAML."""

import re

_KEY = r"""(?:"([^"]*)"|'([^']*)'|([^\s"'#,:\[\]{}][^#,\[\]{}]*?))[ \t]*:(?=\s|$|(?<=["']:))"""
_TOKEN = re.compile(rf"""(?m){_KEY}|[\[\]{{}},]|"[^"\n]*"|'[^'\n]*'|(?<!\S)#.*|[^\s,\[\]{{}}]+""")
_MAX_SCANNED_LINE_LENGTH = 2000


class CursorContext:
    """The YAML context at the end of `text`, tracked by indentation in block style and by brackets in flow style."""

    def __init__(self, text: str) -> None:
        self.expects_key = True
        self.is_in_sequence = False
        self._block_keys: list[tuple[int, str]] = []
        """The indentation and key of each enclosing block mapping."""
        self._flow_keys: list[tuple[str, str | None]] = []
        """The bracket and current key of each open flow collection."""
        *previous_lines, cursor_line = (line[:_MAX_SCANNED_LINE_LENGTH] for line in re.split(r"\r\n?|\n", text))
        for line in previous_lines:
            if line.lstrip(" ")[:1] not in ("", "#"):
                self._scan_line(line)
        self._scan_line(cursor_line)

    @property
    def key_path(self) -> tuple[str, ...]:
        return (*(key for _, key in self._block_keys), *(key for _, key in self._flow_keys if key))

    @property
    def closing_brackets(self) -> str:
        """The brackets that close the open flow collections, innermost first."""
        return "".join("]" if bracket == "[" else "}" for bracket, _ in reversed(self._flow_keys))

    def _scan_line(self, line: str) -> None:
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if self._block_keys and indent <= self._block_keys[-1][0] and not content.startswith(("]", "}")):
            self._flow_keys = []  # Recover from an unclosed bracket.
        if not self._flow_keys:
            self.expects_key = True
            self.is_in_sequence = content.startswith("-")
            # A sequence item may have the same indentation as its parent key.
            max_parent_indent = indent if self.is_in_sequence else indent - 1
            self._block_keys = [block for block in self._block_keys if block[0] <= max_parent_indent]
        for token in _TOKEN.finditer(content.removeprefix("-")):
            key = next(filter(None, token.groups()), None)
            if key is not None and self.expects_key:
                self._enter_key(key, indent)
            else:
                self._scan_flow_indicator(token[0])

    def _enter_key(self, key: str, indent: int) -> None:
        if self._flow_keys:
            self._flow_keys[-1] = (self._flow_keys[-1][0], key)
        else:
            self._block_keys.append((indent + len("- ") if self.is_in_sequence else indent, key))
        self.expects_key = False

    def _scan_flow_indicator(self, token: str) -> None:
        if token in ("[", "{"):
            self._flow_keys.append((token, None))
            self.expects_key = token == "{"
            self.is_in_sequence = token == "["
        elif token in ("]", "}"):
            self._flow_keys = self._flow_keys[:-1]
            self.expects_key = self.is_in_sequence = False
        elif token == "," and self._flow_keys:
            bracket = self._flow_keys[-1][0]
            self._flow_keys[-1] = (bracket, None)
            self.expects_key = bracket == "{"
            self.is_in_sequence = bracket == "["
