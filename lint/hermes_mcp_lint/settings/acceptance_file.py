"""The format of `NAME.mcp-accepted.json`, which records the accepted widenings of the config `NAME`."""

import json
import os
from typing import Any, NamedTuple

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.escaping import dump_json
from hermes_mcp_lint.core.files import MEGABYTE, enforce_size_limit

FORMAT_VERSION = 1
SIZE_LIMIT = 4 * MEGABYTE


class Grant(NamedTuple):
    """The access that one widening adds to `server`. No field holds a secret.

    - `message`: for the reviewer; it is never compared.
    - `other_platforms`: the platforms that `*` in `platforms` does not stand for.
    - `include`, `exclude`: the filter. Names that `earlier_include` and `earlier_exclude` admit are not granted.
    - `tools`: the gained tools and utilities whose names are known.
    - `settings`: the new settings, each with a digest of its value if it has one.
    """

    message: str = ""
    server: str = ""
    platforms: tuple[str, ...] = ()
    other_platforms: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    earlier_include: tuple[str, ...] = ()
    earlier_exclude: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()


class Acceptance(NamedTuple):
    """One `--accept` for one config. `resource` identifies a config that is embedded in a manifest."""

    id: str
    date: str
    reason: str
    config: str
    resource: str
    widenings: tuple[Grant, ...]


def get_acceptance_path(config_path: str) -> str:
    return os.path.splitext(config_path)[0] + ".mcp-accepted.json"


def parse_acceptances(content: bytes) -> list[Acceptance]:
    try:
        data = json.loads(content.decode("utf-8-sig"))
        version = data["version"]
        if type(version) is int and version > FORMAT_VERSION:
            raise CannotCheck(f"has format version {version}; upgrade hermes-mcp-lint, which reads {FORMAT_VERSION}")
        if version != FORMAT_VERSION or data.keys() != {"version", "records"}:
            raise ValueError(f"expected only the keys `version`, set to {FORMAT_VERSION}, and `records`")
        return [_parse_record(record) for record in _require_type(data["records"], list)]
    except (ValueError, RecursionError) as error:
        detail = str(error)
    except TypeError, KeyError, AttributeError:
        detail = "a field is missing, unknown or of the wrong type"
    raise CannotCheck(f"is corrupt ({detail}); repair it, or restore it from git")


def _parse_record(record: Any) -> Acceptance:
    texts = {key: _require_type(value, str) for key, value in record.items() if key != "widenings"}
    return Acceptance(**texts, widenings=tuple(map(_parse_grant, _require_type(record["widenings"], list))))


def _parse_grant(grant: Any) -> Grant:
    fields: dict[str, Any] = {}
    for key, value in grant.items():
        if key in ("message", "server"):
            fields[key] = _require_type(value, str)
        else:
            fields[key] = tuple(_require_type(item, str) for item in _require_type(value, list))
    return Grant(**fields)


def _require_type[T](value: Any, expected_type: type[T]) -> T:
    if not isinstance(value, expected_type):
        raise TypeError
    return value


def serialize_acceptances(acceptances: list[Acceptance]) -> bytes:
    records = [item._asdict() | {"widenings": list(map(_serialize_grant, item.widenings))} for item in acceptances]
    return enforce_size_limit(dump_json({"version": FORMAT_VERSION, "records": records}).encode(), SIZE_LIMIT)


def _serialize_grant(grant: Grant) -> dict[str, Any]:
    return {key: value for key, value in grant._asdict().items() if value}
