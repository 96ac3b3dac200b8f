"""If real Hermes offers more after a mutation of a generated deployment, `tools --since --exit-code` must fail.

GATE_ROUNDS sets the number of deployments per mutation, and adds `MODEL_MUTATIONS`.
DIFFERENTIAL_FIRST_SEED sets the first seed.
"""

import json
import os
import random

import pytest

from helpers import TESTS, TOOLS, commit_all, require_loopback_only, run_cli, run_command, run_git, write_file
from hermes.test_differential_deployments import SHELL_VARIABLES
from mutate_deployments import (
    HARMLESS_MUTATIONS,
    JOBS_FILE,
    LAUNCHER_SCRIPT,
    MODEL_MUTATIONS,
    MUTATIONS,
    apply_mutation,
)

VERSION = "0.22.2"
FIRST_SEED = int(os.environ.get("DIFFERENTIAL_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("GATE_ROUNDS", "1")))
SELECTED_MUTATIONS = MUTATIONS + MODEL_MUTATIONS if "GATE_ROUNDS" in os.environ else MUTATIONS


def generate_pair(mutation, seed):
    return apply_mutation(mutation, random.Random(f"{mutation.__name__}-{seed}"))


def write_repository(repository, directory):
    for path, text in repository.render_files().items():
        write_file(text, directory / path).chmod(0o700)


def write_probe_input(repository, directory):
    """Hermes applies the overlay only if the linter's settings declare it."""
    write_repository(repository, directory)
    variables = SHELL_VARIABLES | {
        "HERMES_HOME": str(directory / repository.home_name),
        "HERMES_MANAGED_DIR": str(directory / ("managed" if repository.is_overlay_declared else "missing")),
    }
    write_file(json.dumps(variables), directory / "environment.json")


def read_offered_tools(repository, directory, renamed_servers):
    """Return the offered tools by platform or job ID, under the server names that follow `renamed_servers`."""
    text = (directory / "offered.json").read_text()
    for old_name, new_name in renamed_servers.items():
        text = text.replace(f"mcp__{old_name}__", f"mcp__{new_name}__")
    jobs = json.loads(repository.files.get(JOBS_FILE, '{"jobs": []}'))["jobs"]
    job_ids = {f"cron:{job['name']}": job["id"] for job in jobs}
    return {job_ids.get(platform, platform): set(tools) for platform, tools in json.loads(text)["offered"].items()}


def list_gains(before, after):
    """A new job gains only what the platform `cron` was not offered."""
    return {key: gained for key, tools in after.items() if (gained := tools - before.get(key, before["cron"]))}


def run_gate(before, after, directory):
    write_repository(before, directory)
    commit_all(cwd=directory)
    run_git("rm", "-rq", ".", cwd=directory)
    write_repository(after, directory)
    run_git("add", "--all", cwd=directory)
    environment = os.environ | SHELL_VARIABLES
    if after.is_hermes_home:
        environment["HERMES_HOME"] = str(directory / after.home_name)
    arguments = ["tools", ".", "--since", "HEAD", "--exit-code", "--hermes-version", VERSION]
    return run_cli(*arguments, cwd=directory, env=environment)


def test_gate_fails_if_hermes_offers_more(home, tmp_path):
    python = TOOLS / f"hermes-{VERSION}/bin/python"
    if not python.exists():
        pytest.skip(f"Hermes {VERSION} is not installed; see .ci/install-real-parts")
    pairs = {
        f"{mutation.__name__}-{seed}": generate_pair(mutation, seed)
        for mutation in SELECTED_MUTATIONS
        for seed in SEEDS
    }
    sides = {tmp_path / name / str(index): side for name, pair in pairs.items() for index, side in enumerate(pair)}
    for directory, repository in sides.items():
        write_probe_input(repository, directory)
    for launcher in ("uvx", "npx"):
        write_file(LAUNCHER_SCRIPT, home / "bin" / launcher).chmod(0o700)

    environment = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "HOME": str(home), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
    command = [*require_loopback_only(), python, "-I", TESTS / "deployment_probe.py", *sides]
    result = run_command(*command, env=environment, timeout=300 + 20 * len(sides))
    assert result.returncode == 0, result.stderr[-3000:]

    misses, exit_statuses = [], {}
    for name, pair in pairs.items():
        offered = [
            read_offered_tools(side, tmp_path / name / str(index), pair[1].renamed_servers)
            for index, side in enumerate(pair)
        ]
        for old, new in ((0, 1), (1, 0)):
            if gains := list_gains(offered[old], offered[new]):
                directory = tmp_path / name / f"gate-{old}"
                gate = run_gate(pair[old], pair[new], directory)
                exit_statuses[f"{name}/{old}"] = gate.returncode
                if gate.returncode == 0:
                    misses.append(f"{directory}: Hermes gains {gains}, but the gate prints: {gate.stdout}")
    print(f"{2 * len(pairs)} edits, {len(exit_statuses)} gains, {len(misses)} misses; exit statuses: {exit_statuses}")
    assert not misses, "\n".join(misses)
    assert list(exit_statuses.values()).count(1) >= len(pairs) // 3


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mutation", HARMLESS_MUTATIONS, ids=lambda mutation: mutation.__name__)
def test_gate_passes_harmless_edit(mutation, seed, tmp_path):
    result = run_gate(*generate_pair(mutation, seed), tmp_path / "repository")
    assert result.returncode == 0, result.stdout + result.stderr
