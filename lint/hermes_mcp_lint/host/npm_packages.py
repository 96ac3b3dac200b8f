"""Inspects installed npm packages and the npm cache."""

import hashlib
import os

from hermes_mcp_lint.core.files import iterate_ancestors
from hermes_mcp_lint.host.machine import Machine

_NPX_KEY_LENGTH = 16
_WRITTEN_CACHE_DIRECTORIES = ("_npx", "_cacache", "_cacache/*", "_cacache/content-v2/*", "_cacache/index-v5/*")


def has_missing_dependency(package_directory: str, machine: Machine) -> bool:
    """Return whether Node.js cannot resolve a direct dependency of the package in `package_directory`."""
    manifest = machine.read_json(os.path.join(package_directory, "package.json"))
    dependencies = manifest.get("dependencies")
    optional_dependencies = manifest.get("optionalDependencies")
    if not isinstance(dependencies, dict):
        return False
    names = dependencies.keys() - (optional_dependencies if isinstance(optional_dependencies, dict) else ())
    ancestors = list(iterate_ancestors(os.path.realpath(package_directory)))
    return not all(
        any(machine.is_directory(os.path.join(ancestor, "node_modules", name)) for ancestor in ancestors)
        for name in names
    )


def get_npx_directory(cache_directory: str, specifier: str) -> str:
    """Return the directory into which npx installs the package `specifier`."""
    key = hashlib.sha512(specifier.encode(errors="replace")).hexdigest()[:_NPX_KEY_LENGTH]
    return os.path.join(cache_directory, "_npx", key)


def has_unwritable_directory(cache_directory: str, machine: Machine) -> bool:
    """Return whether this user cannot write to an upper directory of the npm cache."""
    paths = [path for pattern in _WRITTEN_CACHE_DIRECTORIES for path in machine.find_paths(cache_directory, pattern)]
    return any(machine.is_directory(path) and not machine.is_writable(path) for path in [cache_directory, *paths])
