"""The hook does not silently skip a config in an unusual but possible form."""

from textwrap import indent

import pytest

from helpers import write_file
from hermes_mcp_lint.cli.main import run_main

CONFIG = "mcp_servers:\n  files:\n    command: files-mcp\n    allowed_tools: [read]\n"
FLOW_CONFIG = '{"mcp_servers": {"files": {"command": "files-mcp", "allowed_tools": ["read"]}}}\n'
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\ndata:\n  config.yaml: |\n" + indent(CONFIG, "    ")
LITELLM_ENTRY = "  litellm.yaml: |\n    model_list: []\n"
CONTENTS = {
    "utf-16": CONFIG.encode("utf-16"),
    "latin-1": f"# é\n{CONFIG}".encode("latin-1"),
    "carriage-returns": CONFIG.replace("\n", "\r"),
    "second-document": f"a: 1\n---\n{CONFIG}",
    "explicit-key": CONFIG.replace("mcp_servers:", "? mcp_servers\n:"),
    "flow-after-document-marker": f"--- {FLOW_CONFIG}",
    "flow-after-comment": f"# generated\n{FLOW_CONFIG}",
    "merged-section": "base: &base\n" + indent(CONFIG, "  ") + "<<: *base\n",
    "merge-conflict": f"<<<<<<< HEAD\n{CONFIG}=======\n>>>>>>> main\n",
    "section-after-size-limit": "# padding\n" * 300_000 + CONFIG,
    "configmap-prose-line": CONFIG_MAP.replace("|\n", "|\n    settings\n"),
    "configmap-missing-space": CONFIG_MAP.replace("|\n", "|\n    model:a\n"),
    "configmap-quoted-key": CONFIG_MAP.replace("|\n", '|\n    "a b": 1\n'),
    "configmap-beside-litellm": CONFIG_MAP + LITELLM_ENTRY,
    "invalid-configmap-beside-litellm": CONFIG_MAP + LITELLM_ENTRY + " a: b\n",
    "compose-config": "configs:\n  hermes:\n    content: |\n" + indent(CONFIG, "      "),
}


@pytest.mark.parametrize("name", CONTENTS)
def test_hook_fails_on_faulty_config(name, capsys):
    write_file(CONTENTS[name], "agent.yaml")
    assert run_main(["check", "--skip-unrelated", "agent.yaml"]) in (1, 2)
    assert "agent.yaml" in "".join(capsys.readouterr())


def test_home_config_with_foreign_keys_is_checked():
    write_file(f"apiVersion: v1\nmodel_list: []\n{CONFIG}", ".hermes/config.yaml")
    assert run_main(["check", "--skip-unrelated", ".hermes/config.yaml"]) == 1


@pytest.mark.parametrize("text", [f"model_list: []\n{CONFIG}", CONFIG_MAP + "    model_list: []\n a: b\n"])
def test_litellm_config_is_skipped(text):
    write_file(text, "proxy.yaml")
    assert run_main(["check", "--skip-unrelated", "proxy.yaml"]) == 0
