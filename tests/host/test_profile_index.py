"""`unset-variable` searches the `.env` files of other profiles."""

from collections import Counter

from helpers import build_config, lint_config, write_file
from hermes_mcp_lint.cli.main import run_main
from hermes_mcp_lint.host import file_tree

CONFIG = build_config("command: sh\nenv: {A: '${SHARED_VALUE}'}")


def write_profiles(home, profile_count):
    profiles = [home / f".hermes/profiles/p{index}" for index in range(profile_count)]
    for profile in profiles:
        write_file(CONFIG, profile / "config.yaml")
        write_file("OTHER=1\n", profile / ".env")
    return profiles


def test_reads_of_each_dotenv_do_not_grow_with_the_profile_count(home, monkeypatch, capsys):
    profiles = write_profiles(home, 12)
    write_file("SHARED_VALUE=1\n", profiles[-1] / ".env")
    read_counts = Counter()
    read_bytes = file_tree.read_bytes

    def count_read(path, limit):
        read_counts[path] += 1
        return read_bytes(path, limit)

    monkeypatch.setattr(file_tree, "read_bytes", count_read)
    run_main(["check", str(home / ".hermes/profiles"), "--format", "concise"])
    assert capsys.readouterr().out.count("set only in the `.env` of the profile `p11`") == 11
    assert [read_counts[str(profile / ".env")] for profile in profiles] == [2] * 12


def test_a_later_call_reads_a_changed_dotenv(home, capsys):
    first, second = write_profiles(home, 2)
    path = str(first / "config.yaml")
    for content, is_set in (("OTHER=1\n", False), ("SHARED_VALUE=1\n", True), ("SHARED_VALUE=\n", False)):
        write_file(content, second / ".env")
        run_main(["check", path])
        assert ("the profile `p1`" in capsys.readouterr().out) == is_set
        assert any("the profile `p1`" in finding.message for finding in lint_config(CONFIG, path=path)) == is_set
