"""The parser of `NAME.mcp-accepted.json`."""

import pytest

from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.settings.acceptance_file import Acceptance, Grant, parse_acceptances, serialize_acceptances

RECORDS = [Acceptance("a1", "2026-11-02", "reviewed", "config.yaml", "", (Grant(server="files", tools=("write",)),))]
TEXT = serialize_acceptances(RECORDS).decode()


@pytest.mark.parametrize("text", ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), TEXT.rstrip()])
def test_bom_and_line_endings_do_not_change_records(text):
    assert parse_acceptances(text.encode()) == RECORDS


def test_utf16_is_rejected():
    """The IDs at the earlier revision are searched as UTF-8, so every UTF-16 record would count as new."""
    with pytest.raises(CannotCheck, match="utf-8"):
        parse_acceptances(TEXT.encode("utf-16"))
