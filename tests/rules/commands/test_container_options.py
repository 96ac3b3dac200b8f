"""The rule `container-options`."""

import pytest

from launch_assertions import fix_arguments, summarize_launch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("docker run --rm files", "error container-options"),
        ("podman exec files serve", "error container-options"),
        ("sh -c 'docker run --rm files'", "error container-options"),
        ("docker run -it --rm files", "warning container-options"),
        ("docker run -i -d files", "error container-options"),
        ("docker run -i --name files files", "warning container-options"),
        ("docker run -i --rm --name files files", "info container-options"),
        ("docker run -i -e API=http://localhost:80 files", "info container-options"),
        ("docker run -i --rm --network=host -e API=http://localhost:80 files", ""),
        ("docker run --unknown value -i files", ""),
    ],
)
def test_command_line_has_expected_findings(line, expected):
    assert summarize_launch(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("docker run --rm files", "run -i --rm files"),
        ("docker run -it files", "run -i files"),
        ("docker run -dt files", "run -i files"),
        ("docker run -dit files", "run -i files"),
        ("docker run -i --tty --detach files", "run -i files"),
        ("docker run -i --name files files", "run -i files"),
    ],
)
def test_fix_corrects_the_arguments(line, expected):
    assert fix_arguments(line) == expected.split()
