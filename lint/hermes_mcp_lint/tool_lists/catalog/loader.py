"""Catalog lookups. Each reads index.json once, then one file of packages/ or endpoints/."""

import json
import os
import re
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit

from hermes_mcp_lint.tool_lists.catalog import models
from hermes_mcp_lint.tool_lists.catalog.models import Ecosystem, EndpointEntry, PackageEntry

type _VersionedFact = models.CatalogTools | models.CredentialVariables | models.Deprecation | models.RequiredArgument

_FACT_TYPES = {
    "anonymous_access": models.AnonymousAccess,
    "authentication": models.Authentication,
    "client_name_source": models.Source,
    "deprecation": models.Deprecation,
    "directory_arguments": models.DirectoryArguments,
    "dotenv_source": models.Source,
    "no_challenge_source": models.Source,
    "optional_credentials": models.CredentialVariables,
    "required_argument": models.RequiredArgument,
    "source": models.Source,
    "tools": models.CatalogTools,
}


def find_package_entry(ecosystem: Ecosystem, name: str, version: str | None = None) -> PackageEntry | None:
    """Return the entry of the package or image `name`, given without version, tag or extras.

    A fact recorded for a version is included only if `version` is None, `latest`, or a release at least as new.
    Ranges, other tags and pre-releases may select an older release, so they exclude such facts too. Images have no
    recorded versions: their required variables hold only for `latest`.
    """
    stem = _read_json("index.json")[ecosystem].get(_normalize_name(ecosystem, name))
    if stem is None:
        return None
    entry = _load_package(stem)
    return entry if version in (None, "", "latest") else _restrict_to_version(entry, version)


def find_program_entry(program: str) -> PackageEntry | None:
    """Return the entry of the package that installs `program`, given without directory or Windows extension."""
    stem = _read_json("index.json")["program"].get(program)
    return _load_package(stem) if stem else None


@lru_cache(maxsize=256)  # Many rules look up the URL of one server.
def find_endpoint_entry(url: str) -> EndpointEntry | None:
    """Return the entry for the host and path of `url`, ignoring the query, the fragment and a trailing slash."""
    try:
        parts = urlsplit(url)
        if parts.port not in (None, 443) or parts.scheme not in ("http", "https"):
            return None
    except ValueError:
        return None
    if parts.hostname not in _read_json("index.json")["host"]:
        return None
    path = parts.path.rstrip("/")
    for entry in _load_endpoints(parts.hostname):
        entry_path = urlsplit(entry.url).path.rstrip("/")
        if path == entry_path or (entry.includes_subpaths and path.startswith(f"{entry_path}/")):
            return entry
    return None


def is_directory_page(hostname: str, path: str) -> bool:
    """Return whether `path` on `hostname` is a page of a code host, a package registry or a directory of servers."""
    prefix = _read_json("directory_pages.json").get(hostname.removeprefix("www."))
    return prefix is not None and path.startswith(prefix)


def _normalize_name(ecosystem: Ecosystem, name: str) -> str:
    if ecosystem == "pypi":
        return re.sub(r"[-_.]+", "-", name).lower()
    if ecosystem == "image":
        return name.removeprefix("docker.io/")
    return name


def _parse_release(version: str) -> list[int] | None:
    """Return the numbers of `version` without trailing zeros, or None if it is not an exact final release."""
    match = re.fullmatch(r"={0,2}v?([0-9]{1,18}(?:\.[0-9]{1,18})*)", version)
    if not match:
        return None
    numbers = [int(number) for number in match[1].split(".")]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return numbers


def _restrict_to_version(entry: PackageEntry, version: str) -> PackageEntry:
    pinned_release = _parse_release(version)

    def is_applicable(source: models.Source) -> bool:
        if source.version in (None, version):
            return True
        recorded_release = _parse_release(source.version)
        return pinned_release is not None and recorded_release is not None and pinned_release >= recorded_release

    def filter_fact[Fact: _VersionedFact](fact: Fact | None) -> Fact | None:
        return fact if fact and is_applicable(fact.source) else None

    return entry._replace(
        tools=filter_fact(entry.tools),
        required_variables=tuple(
            variable
            for variable in entry.required_variables
            if variable.source.version and is_applicable(variable.source)
        ),
        required_argument=filter_fact(entry.required_argument),
        optional_credentials=filter_fact(entry.optional_credentials),
        dotenv_source=entry.dotenv_source if entry.dotenv_source and is_applicable(entry.dotenv_source) else None,
        deprecation=filter_fact(entry.deprecation),
    )


@cache
def _read_json(*path_parts: str) -> Any:
    with open(os.path.join(os.path.dirname(__file__), *path_parts), encoding="utf-8") as file:
        return json.load(file)


def _convert_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Return `fields` with JSON objects converted to their fact types and arrays to tuples."""
    converted = {}
    for key, value in fields.items():
        if key in _FACT_TYPES:
            value = _FACT_TYPES[key](**_convert_fields(value))
        elif key == "required_variables":
            value = tuple(models.RequiredVariable(**_convert_fields(variable)) for variable in value)
        elif isinstance(value, list):
            value = tuple(value)
        converted[key] = value
    return converted


@cache
def _load_package(stem: str) -> PackageEntry:
    return PackageEntry(**_convert_fields(_read_json("packages", f"{stem}.json")))


@cache
def _load_endpoints(host: str) -> list[EndpointEntry]:
    return [EndpointEntry(**_convert_fields(fields)) for fields in _read_json("endpoints", f"{host}.json")]
