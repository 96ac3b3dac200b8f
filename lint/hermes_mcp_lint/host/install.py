"""Inspects the installed Hermes by reading files. Hermes is never run."""

import glob
import os
import re
import shutil
from collections.abc import Iterator
from typing import Any
from urllib.request import url2pathname

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import read_json
from hermes_mcp_lint.git.command import run_git
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import Target, parse_target
from hermes_mcp_lint.host.home import get_checkout_directory
from hermes_mcp_lint.host.text_files import read_optional_text


def detect_installed_target(home: str) -> Target | None:
    """Return the installed version for `home`: exact if the install states it, a lower bound if it may be stale."""
    for version, is_exact in _find_version_candidates(home):
        match = re.match(r"v?(\d+\.\d+\.\d+)(.*)", str(version))
        if match:
            try:
                return parse_target(match[1] if is_exact and not match[2] else f">={match[1]}", "installed")
            except CannotCheck:
                continue
    return None


def find_environment_without_mcp(home: str) -> str | None:
    """Return the prefix of the Python environment of Hermes if the `mcp` package is certainly missing from it."""
    prefixes = _list_hermes_prefixes(home)
    return prefixes[0] if prefixes and all(lacks_package(prefix, "mcp") for prefix in prefixes) else None


def find_environment_with_unsupported_mcp(home: str) -> str | None:
    """Return the prefix of the Python environment of Hermes if it has `mcp` 2 or later and Hermes requires `mcp` 1."""
    for prefix in _list_hermes_prefixes(home):
        if find_site_entries([prefix], "mcp-[2-9].*.dist-info"):
            target = detect_installed_target(home)
            return prefix if target and not target.version_set & changes.MCP_SDK_2.version_set else None
    return None


def lacks_package(prefix: str, name: str) -> bool:
    """Return whether the interpreter of `prefix` certainly cannot import the installed package `name`."""
    is_installed = find_site_entries([prefix], name) or find_site_entries([prefix], f"{name}-[0-9]*.dist-info")
    return not is_installed and not _has_other_import_paths(prefix)


def _list_hermes_prefixes(home: str) -> list[str]:
    """Return the prefixes that contain Hermes: those of the launcher on PATH, or else those of the checkout."""
    checkout_prefixes = [os.path.join(get_checkout_directory(home), name) for name in ("venv", ".venv")]
    for candidates in (_list_launcher_prefixes(), checkout_prefixes):
        if prefixes := [prefix for prefix in candidates if _find_dist_infos([prefix])]:
            return prefixes
    return []


def _has_other_import_paths(prefix: str) -> bool:
    """Return whether an interpreter of `prefix` can import packages from outside its site-packages."""
    if settings := read_optional_text(os.path.join(prefix, "pyvenv.cfg")):
        return bool(re.search(r"(?im)^include-system-site-packages\s*=\s*true", settings))
    return prefix.startswith(("/usr", "/nix/", "/gnu/")) or os.path.basename(prefix) == ".local"


def _find_version_candidates(home: str) -> Iterator[tuple[Any, bool]]:
    for info in _find_dist_infos(_list_launcher_prefixes()):
        origin = read_json(os.path.join(info, "direct_url.json"))
        if origin.get("dir_info") == {"editable": True}:  # the metadata keeps the version at install time
            if directory := _parse_file_url(str(origin.get("url"))):
                yield from _read_checkout_versions(directory)
        else:
            yield os.path.basename(info).removeprefix("hermes_agent-").removesuffix(".dist-info"), True
    yield from _read_checkout_versions(get_checkout_directory(home))
    yield read_json(os.path.join(home, "gateway_state.json")).get("code_version"), False
    yield read_json(os.path.join(home, ".update_check")).get("ver"), False


def _parse_file_url(url: str) -> str:
    """Return the local path of a percent-encoded `file:` URL, or "" if `url` is not one."""

    try:
        return url2pathname(url, require_scheme=True)
    except OSError, ValueError:
        return ""


def _list_launcher_prefixes() -> list[str]:
    """Return the installation prefixes of the `hermes` launcher on PATH and of its interpreter."""
    launcher = shutil.which("hermes")
    if launcher is None:
        return []
    shebang = re.match(r"#!(/\S+python[\d.]*)", read_optional_text(launcher))
    programs = [os.path.realpath(launcher), *(shebang.groups() if shebang else ())]
    return [os.path.dirname(os.path.dirname(program)) for program in programs]


def find_site_entries(prefixes: list[str], pattern: str) -> list[str]:
    """Return the paths that match the glob `pattern` in the site-packages directories of `prefixes`."""
    patterns = [
        f"{glob.escape(prefix)}/{library}/site-packages/{pattern}"
        for prefix in prefixes
        for library in ("lib/python*", "Lib")
    ]
    return [path for pattern in patterns for path in glob.glob(pattern)]


def _find_dist_infos(prefixes: list[str]) -> list[str]:
    return find_site_entries(prefixes, "hermes_agent-*.dist-info")


def _read_checkout_versions(directory: str) -> Iterator[tuple[Any, bool]]:
    package = read_optional_text(os.path.join(directory, "hermes_cli", "__init__.py"))
    if literal := re.search(r"""(?m)^__version__\s*=\s*["']([^"']+)""", package):
        yield literal[1], True
    stamp = read_json(os.path.join(directory, "install-stamp.json"))
    head = None
    tags = []
    if os.path.exists(os.path.join(directory, ".git")):
        head = (run_git(directory, "rev-parse", "HEAD") or b"").decode().strip()
        tag_output = run_git(directory, "tag", "--merged", "HEAD", "--sort=-version:refname") or b""
        tags = re.findall(r"(?m)^v\d{1,3}\.\d+\.\d+$", tag_output.decode(errors="replace"))
    if not head or head.startswith(str(stamp.get("commit"))):
        yield stamp.get("baseVersion"), not stamp.get("distance")
    for version in [*tags[:1], stamp.get("baseVersion")]:
        yield version, False
