"""Probes are cached and watched, but are not inputs of the deployment."""

import os

import pytest

from helpers import write_file
from hermes_mcp_lint.host.file_tree import FileTree, get_file_signature
from hermes_mcp_lint.host.machine import Machine

PROBES = {
    "exists": lambda machine, path: machine.exists(path),
    "is_file": lambda machine, path: machine.is_file(path),
    "is_readable": lambda machine, path: machine.is_readable(path),
    "read_text": lambda machine, path: machine.read_text(path),
    "read_json": lambda machine, path: machine.read_json(path),
    "read_first_line": lambda machine, path: machine.read_first_line(path),
    "list_directory": lambda machine, path: machine.list_directory(os.path.dirname(path)),
    "find_paths": lambda machine, path: machine.find_paths(os.path.dirname(os.path.dirname(path)), "b*/*"),
    "find_executable": lambda machine, path: machine.find_executable(*reversed(os.path.split(path))),
}


@pytest.mark.parametrize("probe", PROBES.values(), ids=PROBES)
def test_probe_is_cached_and_watched(probe, home):
    path = str(home / "bin/server")
    tree = FileTree()
    machine = Machine(tree)
    assert not probe(machine, path)
    write_file('{"a": 1}', path).chmod(0o755)
    assert not probe(machine, path)
    assert probe(Machine(FileTree()), path)
    assert any(get_file_signature(name) != signature for name, signature in tree.signatures.items())
    assert (tree.accessed_paths, tree.contents, tree.directory_entries) == ([], {}, {})


@pytest.mark.parametrize("probe", PROBES.values(), ids=PROBES)
@pytest.mark.parametrize("name", ["a\0b", "\ud800", "a" * 5000], ids=["nul", "surrogate", "long"])
def test_invalid_path_does_not_exist(probe, name, home):
    assert not probe(Machine(FileTree()), f"{home}/{name}/{name}")
