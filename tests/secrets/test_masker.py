"""The masker treats each value of a message by its kind, and source lines by the roles of their scalars."""

import pytest

from helpers import STDIO, build_config, generate_token, lint_config
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.secrets.masker import SecretMasker

CONFIG = build_config(
    STDIO + "args: [github, requires]\nenv: {PASSWORD: mauve-otter, PIN: 73915, A: '${A}', B: b,tail}"
)


def build_masker(text=CONFIG, **options):
    source = Source("config.yaml", text)
    return SecretMasker(source, [Document(source)], [{"A": "stored-value"}.get], **options)


def mask_last_line(text):
    return build_masker(text).mask_line(Source("config.yaml", text).get_line(len(text.rstrip()) - 1))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("`requires` github", "`requires` github"),
        (t"{'github':name} {'github':public} {'github':output} {'github'}", "github github github ***"),
        (t"{'mauve-otter':name} {'bad mauve-otter':output} {73915}", "*** bad *** ***"),
        (t"{'stored-value':name} {'stored-value':output}", "*** ***"),
        (t"{'tail':name} {'-pmauve':name} {'--port':name} {'A=b':name}", "*** *** --port ***"),
        (t"{'files-mcp'} {'/srv/data'} {'https://example.com/?a=b'}", "files-mcp /srv/data https://example.com/?a=***"),
    ],
)
def test_values_are_masked_by_kind(message, expected):
    assert build_masker().mask_message(message) == expected


def test_generated_token_is_masked_in_a_name():
    assert build_masker().mask_message(t"{generate_token():name}") == "***"


def test_disabled_masker_only_escapes():
    masked = build_masker(is_enabled=False).mask_message(t"{'mauve-otter' + chr(27)}")
    assert masked.startswith("mauve-otter") and masked.isprintable()


@pytest.mark.parametrize(
    "line",
    [
        "key_env: MINIMAX_API_KEY",
        'bearer_token_env_var: "REPORTS_TOKEN"',
        "args: [--api-key-env, S3_TOKEN]",
        'api_key: "<your REVIEW_API_KEY>"',
        "api_key: your-token-here",
        "Authorization: Bearer <token>",
        "args: ['--token=YOUR_API_KEY']",
    ],
)
def test_variable_names_and_placeholders_are_shown(line):
    assert mask_last_line(build_config(STDIO + line)).strip() == line


@pytest.mark.parametrize(
    "line", ["key_env: mauve-otter", "api_key: <mauve>", "api_key: MAUVE_OTTER", "a: changeme-mauve"]
)
def test_similar_secrets_are_masked(line):
    assert "mauve" not in mask_last_line(build_config(STDIO + line)).lower()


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
