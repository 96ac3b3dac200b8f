"""The rule `unrestricted-platform`."""

import pytest

from side_file_helpers import CLOSED_CRON, JOBS, ONE_SERVER, UNTRUSTED, build_jobs, lint_deployment, list_locations


@pytest.mark.parametrize(
    ("config", "jobs", "expected"),
    [
        (CLOSED_CRON, build_jobs(["todo"]), [f"{JOBS}:5 warning unrestricted-platform"]),
        (CLOSED_CRON, build_jobs(["todo"], enabled=False), [f"{JOBS}:5 info unrestricted-platform"]),
        (CLOSED_CRON, build_jobs(["alpha"]), [f"{JOBS}:5 info unrestricted-platform"]),
        (CLOSED_CRON, build_jobs(["todo", "no_mcp"]), []),
        (CLOSED_CRON, build_jobs(None), []),
        (CLOSED_CRON, '[\n{"name": "a",\n"enabled_toolsets": ["todo"]}]', [f"{JOBS}:3 warning unrestricted-platform"]),
        (ONE_SERVER, build_jobs(["todo"]), [f"{JOBS}:5 info unrestricted-platform"]),
        (ONE_SERVER, build_jobs(["alpha"]), []),
        (ONE_SERVER, '{"jobs": [\n{"name": }]}', [f"{JOBS}:2 error invalid-side-file"]),
        (ONE_SERVER, '{"jobs": [\n\n7]}', [f"{JOBS}:3 error invalid-side-file"]),
        (ONE_SERVER, b'{"jobs":\n["\xe9"]}', [f"{JOBS}:2 error invalid-side-file"]),
        (ONE_SERVER, build_jobs(5), [f"{JOBS}:5 error invalid-side-file"]),
        (UNTRUSTED, build_jobs(["alpha"]), ["config.yaml:2 warning ineffective-approval"]),
        (UNTRUSTED, build_jobs(None), ["config.yaml:2 info ineffective-approval"]),
    ],
)
def test_cron_job_findings(config, jobs, expected):
    assert list_locations(lint_deployment(config, {JOBS: jobs})) == expected


@pytest.mark.parametrize(
    "extra_member",
    [
        '"prompt": "\\ud83d\\ude00"',
        '"prompt":\t"\x7f\u2028 a\u00a0b # hermes-mcp-lint: ignore[x]"',
        f'"{"k" * 2000}"\n: 1',
        '"state": ' + "[" * 300 + "]" * 300,
        '"prompt": "' + "word " * 300_000 + '"',
    ],
    ids=["surrogates", "special-characters", "long-key", "deep-nesting", "over-one-megabyte"],
)
def test_valid_json_that_yaml_rejects_keeps_positions(extra_member):
    jobs = f'\ufeff{{\r\n\t"jobs": [{{\r\n\t\t"enabled_toolsets": ["todo"],\r\n"name": "digest", {extra_member}}}]}}'
    [finding] = lint_deployment(CLOSED_CRON, {JOBS: jobs})
    assert (finding.path, finding.line, finding.column) == (JOBS, 3, 3)
    assert "`digest`" in finding.message


def test_partial_config_has_no_findings_that_depend_on_other_files():
    config = UNTRUSTED + "platform_toolsets: {cron: [alpha], slack: [alphas], sms: [web]}\n"
    assert lint_deployment(config) != []
    assert lint_deployment(config, partial_configs=("config.yaml",)) == []
