"""Times each feature through each interface that has it, at the usual size and at ten times that size."""

import importlib.util
import json
import os
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from types import SimpleNamespace

from configs import (
    POLICY,
    THREE_FINDINGS,
    build_stdio_entry,
    commit_files,
    generate_config,
    map_exposed_tools,
    write_file,
    write_snapshot,
)
from hermes_mcp_lint import lint_path
from homes import CRASH_MESSAGE, CRASHING_ENTRY, MEGABYTE, write_database, write_home, write_logs
from timing import (
    LINTER,
    EditorSession,
    build_process_task,
    format_duration,
    measure_medians,
    parse_options,
    print_header,
    print_row,
)

SCALES = (1, 10)
ROUND_COUNT = 3
MESSAGE_COUNT = 25_000
HOOK = "check --skip-unrelated --pre-commit config.yaml"
ACCEPT = "tools config.yaml --since HEAD --accept reviewed"
NEW_SERVER = "  added:\n    url: https://added.example.com/mcp\n"


def write_config(home, scale, *, extra_entries="", uses_catalog=False):
    """Write a config with three findings, and return the tools that each server exposes."""
    shape = {"server_count": 8 * scale - 1, "line_count": 620 * scale, "uses_catalog": uses_catalog}
    text = generate_config(100 + scale, extra_entries=THREE_FINDINGS + extra_entries, **shape)
    write_home(home, text)
    return map_exposed_tools(text)


def write_change(home, scale, *, settings="", uses_catalog=False):
    """Write a config whose filters differ from the last commit and from `earlier.yaml`."""
    write_config(home, scale, uses_catalog=uses_catalog)
    write_file(home / ".hermes-mcp-lint.toml", settings)
    commit_files(home)
    text = (home / "config.yaml").read_text()
    write_file(home / "earlier.yaml", text)
    write_file(home / "config.yaml", text.replace("  - get_", "  - put_") + NEW_SERVER)


def write_accepted_change(home, scale):
    write_change(home, scale)
    build_command_task(ACCEPT, home)()


def write_crash(home, scale):
    tools_by_server = write_config(home, scale, extra_entries=CRASHING_ENTRY)
    sizes = {"agent_bytes": MEGABYTE * scale // 2, "stderr_bytes": 5 * MEGABYTE * scale}
    write_logs(home, tools_by_server, has_crash=True, **sizes)


def write_usage(home, scale):
    """Write a session database, and a snapshot, since `unused-tool` needs tool lists."""
    tools = ["delete_entities", "create_entities", "read_graph", "search_nodes"]
    tools_by_server = {f"memory-{index}": tools for index in range(8 * scale)}
    entries = "".join(f"  {name}: {json.dumps(build_stdio_entry(*tools, name))}\n" for name in tools_by_server)
    write_file(home / "config.yaml", generate_config(1, server_count=0, line_count=620 * scale, extra_entries=entries))
    write_file(home / ".hermes-mcp-lint.toml", 'extend-select = ["unused-tool"]\n')
    write_snapshot(home)
    write_database(home, tools_by_server, MESSAGE_COUNT * scale)


def write_plugin(home, scale):
    write_config(home, scale)
    build_command_task("install-plugin .", home)()


def build_command_task(arguments, home, _stack=None, *, expected_text=""):
    return build_process_task([LINTER, *arguments.split()], home, is_home=True, expected_text=expected_text)


def build_accept_task(home, _stack):
    run_accept = build_command_task(ACCEPT, home)

    def accept_widenings():
        run_accept()
        (home / "config.mcp-accepted.json").unlink()

    return accept_widenings


def build_editor_task(home, stack):
    return stack.enter_context(EditorSession(home / "config.yaml", is_home=True)).edit_text


def build_api_task(home, _stack):
    def lint_home():
        os.environ["HERMES_HOME"] = str(home)
        lint_path(home / "config.yaml")

    lint_home()  # Import the rules.
    return lint_home


def build_plugin_task(home, _stack, *, changes_config):
    """Return one tool call through the hooks of the installed plugin. Only Hermes's `get_hermes_home` is replaced."""
    specification = importlib.util.spec_from_file_location("plugin", home / "plugins/mcp-lint/__init__.py")
    plugin = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(plugin)
    monitor = plugin.ChangeMonitor()
    text = (home / "config.yaml").read_text()
    changed_texts = (text + NEW_SERVER.replace("added", f"added-{index}") for index in count())

    def call_tool():
        sys.modules["hermes_constants"] = SimpleNamespace(get_hermes_home=lambda: home)
        monitor.start_call()
        if changes_config:
            write_file(home / "config.yaml", next(changed_texts))
        assert ("New findings" in (monitor.finish_call("{}") or "")) == changes_config

    return call_tool


def describe_command(arguments, expected_text=""):
    label = f"`{arguments.replace(' config.yaml', '')}`"
    return label, partial(build_command_task, arguments, expected_text=expected_text)


HOOK_INTERFACE = ("Hook", partial(build_command_task, HOOK))
WARM_INTERFACES = [("Editor", build_editor_task), ("API", build_api_task)]
FEATURES = {
    "Config alone": (write_change, [describe_command("check"), HOOK_INTERFACE, *WARM_INTERFACES]),
    "Policy and catalog servers": (
        partial(write_change, settings=POLICY, uses_catalog=True),
        [describe_command("check"), HOOK_INTERFACE, *WARM_INTERFACES],
    ),
    "Logs": (write_crash, [describe_command("check", CRASH_MESSAGE), describe_command("tools"), *WARM_INTERFACES]),
    "Usage": (
        write_usage,
        [describe_command("tools --usage", "period:"), describe_command("check", "unused-tool"), *WARM_INTERFACES],
    ),
    "Plugin, config unchanged": (write_plugin, [("Tool call", partial(build_plugin_task, changes_config=False))]),
    "Plugin, config changed": (write_plugin, [("Tool call", partial(build_plugin_task, changes_config=True))]),
    "Accepting widenings": (write_change, [("`tools --since HEAD --accept`", build_accept_task)]),
    "Accepted widenings": (
        write_accepted_change,
        [describe_command("tools config.yaml --since HEAD --exit-code --allow-accepted", "reviewed"), HOOK_INTERFACE],
    ),
    "An earlier copy": (
        write_change,
        [
            describe_command("check config.yaml --since-file earlier.yaml --new-only", "added"),
            describe_command("tools config.yaml --since-file earlier.yaml", "added"),
        ],
    ),
    "An upgrade": (write_config, [describe_command("check --hermes-version 0.19.0 --upgrade-to latest")]),
}


def measure_feature(write_inputs, interfaces, round_count):
    """Yield the label of each of `interfaces`, with its median duration at each of `SCALES`."""
    with ExitStack() as stack:
        homes = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in SCALES]
        for home, scale in zip(homes, SCALES, strict=True):
            write_inputs(home, scale)
        for label, build_task in interfaces:
            with ExitStack() as task_stack:
                yield label, measure_medians([build_task(home, task_stack) for home in homes], round_count)


def main():
    options = parse_options(__doc__)
    print_header("Feature", "Interface", "Usual size", "Ten times that", "Growth")
    for feature, (write_inputs, interfaces) in FEATURES.items():
        if options.match in feature:
            round_count = options.rounds or (1 if write_inputs is write_usage else ROUND_COUNT)  # A scan takes seconds.
            for label, (small, large) in measure_feature(write_inputs, interfaces, round_count):
                print_row(feature, label, format_duration(small), format_duration(large), f"{large / small:.1f}x")


if __name__ == "__main__":
    main()
