"""Real Hermes logs injected start-up failures, and a check with no flag must name each root cause.

By default each Hermes version gets a seeded sample. INJECTION_SEED selects another; ALL_INJECTIONS=1 runs all.
"""

import os
import random

import pytest

from failure_injections import HEALTHY_SERVER, INJECTIONS, build_environment, matches_cause, run_hermes, write_home
from helpers import run_cli_json

HERMES_VERSIONS = ["0.19.0", "0.22.2"]
FAILURES_PER_HOME = 4


def sample_homes():
    rng = random.Random(int(os.environ.get("INJECTION_SEED", "0")))
    for version in HERMES_VERSIONS:
        names = rng.sample(list(INJECTIONS), len(INJECTIONS))
        count = len(names) if os.environ.get("ALL_INJECTIONS") else FAILURES_PER_HOME
        for start in range(0, count, FAILURES_PER_HOME):
            sample = names[start : start + FAILURES_PER_HOME]
            yield pytest.param(version, sample, id="-".join([version, *sample]))


@pytest.mark.parametrize(("version", "names"), list(sample_homes()))
def test_check_names_the_cause_of_each_logged_failure(home, version, names):
    write_home(home, names)
    run_hermes(home, version)
    findings = run_cli_json(env=build_environment(home, version))["findings"]

    texts = dict.fromkeys([HEALTHY_SERVER, *names], "")
    for finding in findings:
        if finding["severity"] != "info":
            texts[finding["server"]] += f"{finding['message']}\n{finding['help']}\n"
    assert texts.pop(HEALTHY_SERVER) == ""
    for server, text in texts.items():
        assert [name for name in names if matches_cause(name, text)] == [server], text
