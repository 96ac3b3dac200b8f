"""Extracts the error text from structured log lines and HTTP error bodies."""

import json
from collections.abc import Iterator

_MESSAGE_KEYS = ("msg", "message", "event", "title", "error", "errors", "err", "error_description", "detail", "reason")
_LEVEL_KEYS = ("level", "severity", "levelname")
_PINO_LEVELS = {10: "trace", 20: "debug", 30: "info", 40: "warn", 50: "error", 60: "fatal"}
_MAX_DEPTH = 3


def flatten_json_error(text: str) -> str:
    """Return the level and the messages of the JSON object `text` as one line. Return other text unchanged."""
    if not text.lstrip().startswith("{"):
        return text
    try:
        record = json.loads(text)
    except ValueError, RecursionError:
        return text
    messages = list(dict.fromkeys(_iterate_messages(record, 0)))
    if not messages:
        return text
    level = next((record[key] for key in _LEVEL_KEYS if key in record), None)
    if isinstance(level, int):
        level = _PINO_LEVELS.get(level)
    return ": ".join([level, *messages] if isinstance(level, str) else messages)


def _iterate_messages(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, list) and value and depth < _MAX_DEPTH:
        yield from _iterate_messages(value[0], depth + 1)
    elif isinstance(value, dict) and depth < _MAX_DEPTH:
        for key in _MESSAGE_KEYS:
            yield from _iterate_messages(value.get(key), depth + 1)
