"""The masker's fast paths give the same result as a visit of every scalar."""

from unittest.mock import patch

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import build_config, lint_config
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.secrets import field_index
from hermes_mcp_lint.secrets.fields import FieldCollector, LiteralCollector
from hermes_mcp_lint.secrets.masker import SecretMasker

KEYS = "model password api_key tools include mcp_servers command args url env jobs id client_cert a=b a-b".split()
VALUES = [
    *("", "ab", "a:b", "auto", "debug", "DEBUG", "bearer", "npx", "mauve", "mauveotterfield", "mauve-otter", "--token"),
    *(
        "token=otter-1",
        "https://me:otter-2@example.com/mcp",
        "${REGION}",
        "two\nlines",
        "é日本語",
        30,
        1800,
        True,
        None,
    ),
]

keys = st.sampled_from(KEYS)
scalars = st.sampled_from(VALUES)
values = st.recursive(scalars, lambda children: st.lists(children, max_size=3) | st.dictionaries(keys, children))
sections = st.dictionaries(keys, scalars, min_size=1) | values
configs = st.builds(
    yaml.safe_dump,
    st.dictionaries(keys, sections, min_size=1),
    default_flow_style=st.sampled_from([False, False, None, True]),
    allow_unicode=st.just(value=True),
)


def collect_outputs(text):
    source = Source("config.yaml", text)
    documents = [Document(source)]
    masker = SecretMasker(source, documents, [lambda _: "mauve-otter"])
    messages = [f"`{first}` and `{second}`" for first in [*KEYS, *VALUES] for second in (first, "mauve")]
    # A new masker for each line, because one masker stops its partial visits after a few sections.
    lines = [SecretMasker(source, documents).mask_line(source.get_line(start)) for start in source.line_starts[:30]]
    return lines, [(masker.mask_text(message), list(masker.find_free_text(message))) for message in messages]


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(text=configs)
def test_fast_paths_match_full_visit(text):
    with (
        patch.object(field_index, "_MAX_PARTIAL_VISITS", 0),
        patch.object(LiteralCollector, "visit_mapping", FieldCollector.visit_mapping),
    ):
        expected = collect_outputs(text)
    assert collect_outputs(text) == expected


@pytest.mark.parametrize("secret", ["mauve-otter", "mauveotterfield", "73915"])
def test_secret_of_another_section_is_masked_in_a_printable_position(secret):
    text = f"model:\n  api_key: {secret}\n" + build_config(f"command: files-mcp\ntimeout: [{secret}]")
    findings = lint_config(text)
    assert "*" * len(secret) in "".join(findings[0].excerpt)
    assert secret not in repr(findings)


def test_alias_masks_passphrase_in_another_section():
    source = Source("config.yaml", "tools: &list [a.crt, a.key, mauve]\n" + build_config("client_cert: *list"))
    assert SecretMasker(source, [Document(source)]).mask_line(source.get_line(0)).endswith("a.key, *****]")


def test_many_sections_are_masked_by_one_masker():
    source = Source("config.yaml", "".join(f"section{index}:\n  region: north\n" for index in range(20)))
    masker = SecretMasker(source, [Document(source)])
    lines = [masker.mask_line(source.get_line(start)) for start in source.line_starts]
    assert "\n".join(lines) == source.text.replace("north", "*****")
