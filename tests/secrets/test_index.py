"""The index skips fields that cannot hold a named secret. It must find what a scan of every field finds."""

from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_mcp_lint.document.document import build_document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.secrets.entry import find_named_secrets
from hermes_mcp_lint.secrets.index import SecretIndex

SECRET = "mauve-otter-7"
KEYS = st.sampled_from(["mcp_servers", "env", "args", "tools", "client_cert", "PASSWORD", "token_env", f"pw={SECRET}"])
SCALARS = st.sampled_from(["--token", "plain", SECRET, f"token={SECRET}", f"Cookie: {SECRET}", f"db://u:{SECRET}@host"])
VALUES = st.recursive(SCALARS, lambda items: st.lists(items, max_size=3) | st.dictionaries(KEYS, items), max_leaves=4)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_named_secrets_equal_a_scan_of_every_field(config):
    document = build_document(Source("config.yaml", ""), config)
    index = SecretIndex([document], [])
    fields = index.fields_by_document[document]
    secrets = {secret for field in fields for secret in find_named_secrets(field.label, field.node.text)}
    for text in (SECRET, f"token={SECRET}"):
        assert any(index.named_secrets.find_ranges(text)) == any(secret in text for secret in secrets)
