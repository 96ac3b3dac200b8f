"""Inspects the installed Hermes and other Python environments by reading files. Hermes is never run."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.git.command import query_git
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import Target, parse_target
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.home import get_checkout_directory
from hermes_mcp_lint.host.machine import cache_probe

_HERMES_DIST_INFO = "hermes_agent-*.dist-info"
_IMPORT_PATH_CHANGE = r"addsitedir|sys\.path\b|PYTHONPATH="

type _VersionCandidates = Iterator[tuple[object, bool]]
"""Each item is a version, and whether it is exact rather than a lower bound."""


def detect_installed_target(home: str, host: Host) -> Target | None:
    """Return the installed version for `home`: exact if the install states it, a lower bound if it may be stale."""
    for version, is_exact in _find_version_candidates(home, host):
        if match := re.match(r"v?(\d+\.\d+\.\d+)(.*)", str(version)):
            with suppress(CannotCheck):
                return parse_target(match[1] if is_exact and not match[2] else f">={match[1]}", "installed")
    return None


def _find_version_candidates(home: str, host: Host) -> _VersionCandidates:
    for prefix in _list_launcher_prefixes(host):
        for dist_info in find_site_entries(prefix, _HERMES_DIST_INFO, host):
            origin = host.read_json(os.path.join(dist_info, "direct_url.json"))
            if origin.get("dir_info") == {"editable": True}:  # the metadata keeps the version at install time
                with suppress(OSError, ValueError):
                    yield from _read_checkout_versions(str(Path.from_uri(str(origin.get("url")))), host)
            else:
                yield os.path.basename(dist_info).removeprefix("hermes_agent-").removesuffix(".dist-info"), True
    yield from _read_checkout_versions(get_checkout_directory(home), host)
    yield host.read_json(os.path.join(home, "gateway_state.json")).get("code_version"), False
    yield host.read_json(os.path.join(home, ".update_check")).get("ver"), False


def _read_checkout_versions(directory: str, host: Host) -> _VersionCandidates:
    package = host.read_text(os.path.join(directory, "hermes_cli", "__init__.py"))
    if literal := re.search(r"""(?m)^__version__\s*=\s*["']([^"']+)""", package):
        yield literal[1], True
    stamp = host.read_json(os.path.join(directory, "install-stamp.json"))
    head = None
    tags = []
    if host.exists(os.path.join(directory, ".git")):
        head = query_git(directory, "rev-parse", "HEAD")
        tag_output = query_git(directory, "tag", "--merged", "HEAD", "--sort=-version:refname") or ""
        tags = re.findall(r"(?m)^v\d{1,3}\.\d+\.\d+$", tag_output)
    if not head or head.startswith(str(stamp.get("commit"))):
        yield stamp.get("baseVersion"), not stamp.get("distance")
    for version in [*tags[:1], stamp.get("baseVersion")]:
        yield version, False


def find_environment_without_mcp(home: str, host: Host) -> str | None:
    """Return the prefix of the Python environment of Hermes if the `mcp` package is certainly missing from it."""
    prefixes = _list_hermes_prefixes(home, host)
    if not prefixes or re.search(_IMPORT_PATH_CHANGE, host.read_text(_find_launcher(host) or "")):
        return None
    python_path = filter(None, (host.get_process_variable("PYTHONPATH") or "").split(os.pathsep))
    if any(_may_provide_package(path, "mcp", host) for path in python_path):
        return None
    return prefixes[0] if all(lacks_package(prefix, "mcp", host) for prefix in prefixes) else None


def find_environment_with_unsupported_mcp(home: str, host: Host) -> str | None:
    """Return the prefix of the Python environment of Hermes if it has `mcp` 2 or later and Hermes requires `mcp` 1."""
    for prefix in _list_hermes_prefixes(home, host):
        if find_site_entries(prefix, "mcp-[2-9].*.dist-info", host):
            target = detect_installed_target(home, host)
            return prefix if target and not target.version_set & changes.MCP_SDK_2.version_set else None
    return None


def _list_hermes_prefixes(home: str, host: Host) -> list[str]:
    """Return the prefixes that contain Hermes: those of the launcher on PATH, or else those of the checkout."""
    checkout_prefixes = [os.path.join(get_checkout_directory(home), name) for name in ("venv", ".venv")]
    for candidates in (_list_launcher_prefixes(host), checkout_prefixes):
        if prefixes := [prefix for prefix in candidates if find_site_entries(prefix, _HERMES_DIST_INFO, host)]:
            return prefixes
    return []


def _find_launcher(host: Host) -> str | None:
    return host.find_executable("hermes", os.environ.get("PATH", os.defpath))


@cache_probe
def _list_launcher_prefixes(host: Host) -> list[str]:
    """Return the installation prefixes of the `hermes` launcher on PATH and of its interpreter."""
    launcher = _find_launcher(host)
    if launcher is None:
        return []
    shebang = re.match(r"#!(/\S+python[\d.]*)", host.read_text(launcher))
    programs = [os.path.realpath(launcher), *(shebang.groups() if shebang else ())]
    return [os.path.dirname(os.path.dirname(program)) for program in programs]


def find_site_entries(prefix: str, pattern: str, host: Host) -> list[str]:
    """Return the paths that match the glob `pattern` in the site-packages directories of `prefix`."""
    libraries = ("lib/python*", "lib64/python*", "Lib")
    return [path for library in libraries for path in host.find_paths(prefix, f"{library}/site-packages/{pattern}")]


def lacks_package(prefix: str, name: str, host: Host) -> bool:
    """Return whether the interpreter of `prefix` certainly cannot import the installed package `name`."""
    if find_site_entries(prefix, name, host) or find_site_entries(prefix, f"{name}-[0-9]*-info", host):
        return False
    if _has_system_packages(prefix, host):
        return False
    for path in find_site_entries(prefix, "*.pth", host) + find_site_entries(prefix, "sitecustomize.py", host):
        text = host.read_text(path).removeprefix("\ufeff")
        if re.search(_IMPORT_PATH_CHANGE, text):  # The code may add any directory.
            return False
        entries = [line.rstrip() for line in text.splitlines() if line.strip()]
        if any(_may_provide_package(os.path.join(os.path.dirname(path), entry), name, host) for entry in entries):
            return False
    return True


def _may_provide_package(import_path: str, name: str, host: Host) -> bool:
    """Return whether the `sys.path` entry `import_path` contains the package `name`, or is an archive."""
    return host.is_file(import_path) or host.exists(os.path.join(import_path, name))


def _has_system_packages(prefix: str, host: Host) -> bool:
    if settings := host.read_text(os.path.join(prefix, "pyvenv.cfg")):
        return bool(re.search(r"(?im)^include-system-site-packages\s*=\s*true", settings))
    return prefix.startswith(("/usr", "/nix/", "/gnu/")) or os.path.basename(prefix) == ".local"
