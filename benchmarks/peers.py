"""Times the linter beside other tools, and beside itself on a simpler input."""

import shutil
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from configs import THREE_FINDINGS, THREE_FINDINGS_WITH_INVALID_VALUE, generate_config, map_exposed_tools, write_file
from homes import CRASH_MESSAGE, CRASHING_ENTRY, MEGABYTE, write_crashing_module, write_home, write_logs
from timing import (
    LINTER,
    PROGRAMS,
    EditorSession,
    build_process_task,
    format_duration,
    measure_medians,
    parse_options,
    print_header,
    print_row,
)

ROOT = Path(__file__).resolve().parent.parent
PEERS = {
    "yamllint": [PROGRAMS / "yamllint"],
    "check-jsonschema": [PROGRAMS / "check-jsonschema", "--schemafile", ROOT / "schemas/hermes-config.schema.json"],
}
LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
CLEAN = {"server_count": 8}
FINDINGS = {"server_count": 7, "extra_entries": THREE_FINDINGS}
INVALID_VALUE = {"server_count": 7, "extra_entries": THREE_FINDINGS_WITH_INVALID_VALUE}
TWO_FAULTY_SERVERS = {"server_count": 5, "fault_count": 1}


class MissingProgram(Exception):
    """A row cannot be measured on this machine."""


def compare_files(peer, shape, file_count, directory, round_count):
    names = [f"config-{seed}.yaml" for seed in range(file_count)]
    for seed, name in enumerate(names):
        write_file(directory / name, generate_config(seed, **shape))
    commands = ([LINTER], PEERS[peer])
    for command in commands:  # Warm up.
        build_process_task([*command, names[0]], directory)()
    return measure_medians([build_process_task([*command, *names], directory) for command in commands], round_count)


def compare_logs(directory, round_count, *, has_crash):
    text = generate_config(0, server_count=7, extra_entries=CRASHING_ENTRY)
    tasks = []
    for name, expected_text in {"with-logs": CRASH_MESSAGE if has_crash else "", "without-logs": ""}.items():
        write_home(directory / name, text)
        tasks.append(build_process_task([LINTER], directory / name, is_home=True, expected_text=expected_text))
    sizes = {"agent_bytes": 5 * MEGABYTE, "stderr_bytes": 50 * MEGABYTE}
    write_logs(directory / "with-logs", map_exposed_tools(text), has_crash=has_crash, **sizes)
    return measure_medians(tasks, round_count)


def find_hermes():
    """Prefer the newest Hermes in `.tools`."""
    hermes = max(ROOT.glob(".tools/hermes-*/bin/hermes"), default=None) or shutil.which("hermes")
    if not hermes:
        raise MissingProgram("Hermes is not in `.tools` or on PATH")
    if not shutil.which("unshare") or subprocess.run([*LOOPBACK_ONLY, "true"], capture_output=True).returncode:
        raise MissingProgram("`unshare` and `ip` cannot isolate Hermes from the network")
    return hermes


def compare_crash_diagnosis(directory, round_count):
    """The linter reads the logs of an earlier start; Hermes starts the server again, in a separate home."""
    hermes_command = [*LOOPBACK_ONLY, find_hermes(), "mcp", "test", "crashed"]
    text = generate_config(0, server_count=7, extra_entries=CRASHING_ENTRY)
    linter_home, hermes_home = directory / "linter", directory / "hermes"
    for home in (linter_home, hermes_home):
        write_home(home, text)
        write_crashing_module(home)
    write_logs(linter_home, map_exposed_tools(text), agent_bytes=MEGABYTE, stderr_bytes=MEGABYTE, has_crash=True)
    linter_task = build_process_task([LINTER], linter_home, is_home=True, expected_text=CRASH_MESSAGE)
    hermes_task = build_process_task(hermes_command, hermes_home, is_home=True, expected_text="Connection failed")
    # One run of Hermes takes seconds, so each is paired with several of the linter.
    *durations, hermes_duration = measure_medians([linter_task] * 5 + [hermes_task], round_count)
    return statistics.median(durations), hermes_duration


def compare_code_action(directory, round_count):
    write_file(directory / "config.yaml", generate_config(0, server_count=0, fault_count=24))
    with EditorSession(directory / "config.yaml") as editor:
        diagnostics_duration, duration = measure_medians([editor.edit_text, editor.request_code_actions], round_count)
    return duration, diagnostics_duration


def build_file_row(label, peer, shape, file_count=1):
    return label, peer, partial(compare_files, peer, shape, file_count), 7 if file_count == 1 else 2


ROWS = [
    build_file_row("One clean file", "check-jsonschema", CLEAN),
    build_file_row("One clean file", "yamllint", CLEAN),
    build_file_row("One file with findings", "check-jsonschema", FINDINGS),
    build_file_row("One file with findings, one of them an invalid value", "check-jsonschema", INVALID_VALUE),
    build_file_row("300 clean files", "check-jsonschema", CLEAN, 300),
    build_file_row("300 files with findings", "check-jsonschema", FINDINGS, 300),
    build_file_row("300 files with four findings in two entries", "check-jsonschema", TWO_FAULTY_SERVERS, 300),
    ("A home with 55 MB of logs", "The home without logs", partial(compare_logs, has_crash=False), 9),
    ("A home with 55 MB of logs and a crash", "The home without logs", partial(compare_logs, has_crash=True), 9),
    ("Diagnosing a crashed server", "`hermes mcp test`", compare_crash_diagnosis, 1),
    ("A code action on 48 servers", "Diagnostics for that file", compare_code_action, 5),
]


def main():
    options = parse_options(__doc__)
    print_header("Input", "Time", "Compared with", "Its time", "Ratio")
    for label, peer, compare, round_count in ROWS:
        if options.match not in label:
            continue
        try:
            with tempfile.TemporaryDirectory() as directory:
                duration, peer_duration = compare(Path(directory), options.rounds or round_count)
        except MissingProgram as error:
            print_row(label, f"Skipped: {error}", peer, "", "")
            continue
        ratio = duration / peer_duration
        description = f"{1 / ratio:.2f}x as fast" if ratio < 1 else f"{ratio:.2f}x as long"
        print_row(label, format_duration(duration), peer, format_duration(peer_duration), description)


if __name__ == "__main__":
    main()
