"""Measures how time and peak memory grow with ten times the input. Linux only."""

import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

from configs import build_stdio_entry, generate_config, generate_tool_names, write_snapshot
from timing import LINTER, build_environment, parse_options, print_header, print_row

FINDINGS_PER_FAULT = 4
ROUND_COUNT = 2


def write_entry(directory, **entry):
    body = "".join(f"    {key}: {json.dumps(value)}\n" for key, value in entry.items())
    (directory / "config.yaml").write_text(f"mcp_servers:\n  files:\n{body}")


def write_servers(directory, count):
    (directory / "config.yaml").write_text(generate_config(1, server_count=count))


def write_findings(directory, count):
    (directory / "config.yaml").write_text(generate_config(1, fault_count=count // FINDINGS_PER_FAULT))


def write_files(directory, count):
    for seed in range(count):
        (directory / f"config-{seed}.yaml").write_text(generate_config(seed))


def write_secrets(directory, count):
    env = {f"KEY_{seed}_TOKEN": random.Random(seed).randbytes(16).hex() for seed in range(count)}
    write_entry(directory, command="files-mcp", env=env)


def write_filter(build_filter_entry, directory, count):
    """Write one filter entry for each tool, and a snapshot of the tools."""
    names = generate_tool_names(random.Random(1), count)
    write_entry(directory, **build_stdio_entry(*names), tools={"exclude": list(map(build_filter_entry, names))})
    write_snapshot(directory)


CASES = {
    "Servers": (write_servers, 300, "config.yaml"),
    "Findings": (write_findings, 400, "config.yaml"),
    "Fixes": (write_findings, 400, "config.yaml --fix --unsafe-fixes"),
    "Lines of diff": (write_findings, 400, "config.yaml --diff --unsafe-fixes"),
    "Secrets to mask": (write_secrets, 1000, "config.yaml"),
    "Files": (write_files, 50, "."),
    "Tools and filter entries": (partial(write_filter, str), 1000, "tools config.yaml"),
    "Tools and globs": (
        partial(write_filter, lambda name: f"*{name[3:]}*"),
        1000,
        "config.yaml --hermes-version latest",
    ),
    "Tools and misspelled entries": (partial(write_filter, lambda name: f"x{name}"), 1000, "config.yaml"),
}


def measure_run(directory, arguments):
    """Return the seconds and peak megabytes of one run, on a copy of `directory` because --fix modifies it."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(directory, copy, dirs_exist_ok=True)
        start = time.perf_counter()
        command = [LINTER, *arguments.split()]
        process = subprocess.Popen(command, cwd=copy, env=build_environment(None), stdout=DEVNULL, stderr=DEVNULL)
        _, wait_status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(wait_status) in (0, 1), arguments
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure_sizes(write_inputs, counts, arguments, round_count):
    """Return the fastest of the interleaved runs for each of `counts`."""
    with tempfile.TemporaryDirectory() as parent:
        directories = [Path(parent, str(count)) for count in counts]
        for directory, count in zip(directories, counts, strict=True):
            directory.mkdir()
            write_inputs(directory, count)
        rounds = [[measure_run(directory, arguments) for directory in directories] for _ in range(round_count)]
    return map(min, zip(*rounds, strict=True))


def main():
    options = parse_options(__doc__)
    print_header("Ten times the", "From", "Time", "Peak memory")
    for label, (write_inputs, count, arguments) in CASES.items():
        if options.match in label:
            small, large = measure_sizes(write_inputs, (count, 10 * count), arguments, options.rounds or ROUND_COUNT)
            durations = f"{small[0]:.2f} s to {large[0]:.2f} s"
            print_row(label, f"{count:,}", durations, f"{small[1]:.0f} MB to {large[1]:.0f} MB")


if __name__ == "__main__":
    main()
