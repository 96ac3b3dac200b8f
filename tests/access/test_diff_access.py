"""`diff_access` on deployments given as data."""

import json

import pytest

from deployment_helpers import build_inputs, select_version
from helpers import generate_token
from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.diff import MAX_UNKNOWN_SWITCHES, diff_access
from hermes_mcp_lint.access.glob_sets import find_witness
from hermes_mcp_lint.check.change_reports import compute_tool_change
from hermes_mcp_lint.hermes.deployment import resolve_deployment
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList

URL = "https://api.example.com/mcp"
CONTEXT7 = {"command": "npx", "args": ["-y", "@upstash/context7-mcp"]}


def build_entry(**keys):
    return keys if "url" in keys else {"command": "files-mcp"} | keys


def build_access(config, *, version="0.22.2", variables=None, tools=None, jobs=None):
    files = {"home/config.yaml": json.dumps(config)}
    if jobs is not None:
        records = [{"name": name, "enabled_toolsets": toolsets} for name, toolsets in jobs.items()]
        files["home/cron/jobs.json"] = json.dumps({"jobs": records})
    tracker = select_version(version)
    tool_list = ToolList([Tool(name) for name in tools], ()) if tools else None
    return compute_access(resolve_deployment(build_inputs(files, variables), tracker), tracker, lambda _: tool_list)


def compare_configs(before, after, **options):
    return diff_access(build_access(before, **options), build_access(after, **options))


def compare_entries(before, after, **options):
    return compare_configs(*({"mcp_servers": {"s": build_entry(**keys)}} for keys in (before, after)), **options)


def summarize_kinds(diff):
    """Return the kinds of the widenings, with `?` after each that is uncertain."""
    return " ".join(widening.kind if widening.is_certain else f"{widening.kind}?" for widening in diff.widenings)


def list_tool_gains(diff):
    return [(widening.server, widening.platforms) for widening in diff.widenings if widening.kind == "tools"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"include": ["a"]}, {"include": ["a", "b"]}, "tools"),
        ({"include": ["a", "b"]}, {"include": ["b"]}, ""),
        ({"include": ["get_*"]}, {"include": ["get_*_info", "get_user"]}, ""),
        ({"include": ["a", "a?*"]}, {"include": ["a*"]}, ""),
        ({"exclude": ["*_secret"]}, {"include": ["get_*"]}, "tools"),
        ({"exclude": ["delete_*"]}, {"include": ["get_*"]}, ""),
        ({"exclude": ["a,b"]}, {"exclude": ["a", "b"]}, ""),
        ({"resources": False}, {}, "tools"),
        ({}, {"prompts": False}, ""),
        ({"include": ["${A}"]}, {"include": ["${B}"]}, "tools?"),
        ({"include": ["${A}", "a"]}, {"include": ["${A}"]}, ""),
        ({"include": ["${A}"]}, {"include": ["a"]}, "tools?"),
        ({"exclude": ["${A}"]}, {"exclude": ["a"]}, "tools?"),
        ({"exclude": ["${A}"]}, {"exclude": ["${A}", "a"]}, ""),
        ({"exclude": ["${A}"]}, {"exclude": ["*"]}, ""),
        ({"include": ["get_*"]}, {"include": ["get_${A}"]}, ""),
        ({"resources": "${A}"}, {"resources": True}, "tools?"),
        ({"resources": True}, {"resources": "${A}"}, ""),
    ],
)
def test_filter_change_is_classified(before, after, expected):
    assert summarize_kinds(compare_entries({"tools": before}, {"tools": after})) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"trust": "untrusted"}, {}, "approval"),
        ({}, {"trust": "untrusted"}, ""),
        ({"trust": "untrusted"}, {"trust": "${TRUST}"}, "approval?"),
        ({"trust": "${TRUST}"}, {"trust": "${TRUST}", "timeout": 5}, ""),
        ({"sampling": {"enabled": False}}, {"sampling": {"enabled": "false"}}, "sampling"),
        ({"elicitation": {"enabled": False}}, {}, "elicitation"),
        ({"url": URL}, {"url": URL, "ssl_verify": False}, "tls"),
        ({"url": URL}, {"url": URL, "ssl_verify": "/etc/ca.pem"}, "tls"),
        ({"url": URL, "ssl_verify": False}, {"url": URL, "ssl_verify": "/etc/ca.pem"}, ""),
        ({"url": URL}, {"url": URL.replace("https", "http")}, "tls endpoint"),
        ({"url": "${A}"}, {"url": "${B}"}, "endpoint?"),
        ({"url": URL, "strict_redirect_headers": True}, {"url": URL}, "endpoint"),
        ({"url": URL, "auth": "oauth"}, {"url": URL, "auth": "oauth", "oauth": {"scope": "admin"}}, "endpoint"),
        ({"args": ["1.1"]}, {"args": ["1.10"]}, "endpoint"),
        ({"args": []}, {}, ""),
        ({}, {"env": {"TOKEN": "${TOKEN}"}}, "variables"),
        ({"env": {"A": "1", "B": "2"}}, {"env": {"B": "2", "A": "1"}}, ""),
        ({"env": {"A": "${A}"}}, {"env": {"A": "${B}"}}, "variables?"),
        ({"env": {"TOKEN": "${TOKEN}"}}, {}, "variables?"),
        ({"url": URL, "ssl_verify": "/etc/ca.pem"}, {"url": URL}, "tls?"),
        ({"url": URL, "ssl_verify": "/etc/ca.pem"}, {"url": URL, "ssl_verify": "/etc/other.pem"}, "tls"),
        ({"url": URL}, {"url": "HTTPS://API.example.com:443/mcp#top"}, ""),
        ({"url": "http://[::1]"}, {"url": "http://[::1]:80/"}, ""),
        ({"url": URL}, {"url": "https://api.example.com:80/mcp"}, "endpoint"),
        ({"url": URL}, {"url": "https://api.example.com/MCP"}, "endpoint"),
        ({"url": "https://${a}/mcp"}, {"url": "https://${A}/mcp"}, "endpoint?"),
        ({"env": {"READ_ONLY": "1"}}, {}, "variables?"),
        ({"url": URL}, {"url": URL, "headers": {"Authorization": "Bearer ${KEY}"}}, "variables"),
        ({"env": {"PORT": 1}}, {"env": {"PORT": "1"}}, "tools"),
        ({"enabled": False}, {}, "tools"),
        ({"enabled": False, "trust": "untrusted"}, {}, "tools approval"),
        ({"enabled": False, "trust": "untrusted"}, {"enabled": False}, ""),
        ({"enabled": "${ON}"}, {}, "tools?"),
        ({}, {"enabled": "${ON}"}, ""),
    ],
)
def test_setting_change_is_classified(before, after, expected):
    assert summarize_kinds(compare_entries(before, after)) == expected


def test_glob_matches_nothing_on_a_version_without_globs():
    entries = ({"tools": {"include": ["a"]}}, {"tools": {"include": ["a", "b*"]}})
    assert summarize_kinds(compare_entries(*entries, version="0.19.0")) == ""
    assert summarize_kinds(compare_entries(*entries, version="0.22.2")) == "tools"


def test_example_is_a_listed_tool():
    diff = compare_entries(
        {"tools": {"include": ["read_*"]}}, {"tools": {"include": ["*_file"]}}, tools=["read_file", "write_file"]
    )
    [widening] = diff.widenings
    assert (widening.example, widening.gained_tools) == ("write_file", ("write_file",))
    assert widening.key_path == ("mcp_servers", "s", "tools", "include", 0)
    assert compute_tool_change(diff.pairs[0]) == (["write_file"], [], True)


@pytest.mark.parametrize(("entry", "expected"), [("missing", ""), ("missing_*", "tools")])
def test_unlisted_literal_is_no_gain_but_a_glob_is(entry, expected):
    assert summarize_kinds(compare_entries({"tools": {"exclude": [entry]}}, {}, tools=["read"])) == expected
    assert summarize_kinds(compare_entries(CONTEXT7 | {"tools": {"exclude": [entry]}}, CONTEXT7)) == "tools"


def test_tool_that_only_the_later_list_has_is_gained():
    config = {"mcp_servers": {"s": build_entry()}}
    [widening] = diff_access(build_access(config, tools=["a"]), build_access(config, tools=["a", "b"])).widenings
    assert widening.gained_tools == ("b",)


def test_exceeded_search_budget_is_an_uncertain_widening(monkeypatch):
    monkeypatch.setitem(find_witness.__kwdefaults__, "max_steps", 1)
    diff = compare_entries({"tools": {"include": ["get_*"]}}, {"tools": {"include": ["get_*_info"]}})
    assert summarize_kinds(diff) == "tools?"


@pytest.mark.parametrize(
    "entry",
    [
        {"tools": {"include": ["${VALUE}"]}},
        {"tools": {"include": ["${VALUE}_*"]}},
        {"tools": {"exclude": ["${VALUE}*"]}},
        {"url": "https://${VALUE}.example.com/mcp"},
        {"args": ["${VALUE}"]},
        {"env": {"NAME": "${VALUE}"}},
    ],
)
def test_changed_variable_widens_without_showing_its_value(entry):
    config = {"mcp_servers": {"s": build_entry(**entry)}}
    values = [generate_token(seed).lower() for seed in (1, 2)]
    diff = diff_access(*(build_access(config, variables={"VALUE": value}) for value in values))
    [widening] = diff.widenings
    output = repr([widening.message, widening.example, diff.narrowings, compute_tool_change(diff.pairs[0])])
    assert widening.is_certain
    assert not any(value in output for value in values)


def build_platform_config(toolsets, **clock_keys):
    servers = {"clock": build_entry(command="clock-mcp", **clock_keys), "files": build_entry()}
    return {"mcp_servers": servers, "platform_toolsets": {"telegram": toolsets} if toolsets else {}}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (["no_mcp"], ["web"], ["clock", "files"]),
        (["clock"], None, ["files"]),
        (["clock"], ["clock", "files"], ["files"]),
        (None, ["clock"], []),
        (["web"], ["todo"], []),
        (["clock"], ["clock", "${MORE}"], ["clock", "files"]),
    ],
)
def test_toolset_list_change_widens_only_its_platform(before, after, expected):
    diff = compare_configs(build_platform_config(before), build_platform_config(after))
    assert list_tool_gains(diff) == [(name, ("telegram",)) for name in expected]


@pytest.mark.parametrize(
    ("switch", "version", "expected"),
    [(False, "0.22.2", "tools"), ("${ON}", "0.22.2", "tools?"), (False, "0.23.5", "")],
)
def test_disabling_the_only_listed_server_exposes_the_others(switch, version, expected):
    configs = (build_platform_config(["clock"]), build_platform_config(["clock"], enabled=switch))
    assert summarize_kinds(compare_configs(*configs, version=version)) == expected


def test_too_many_unknown_switches_give_an_uncertain_widening():
    servers = {f"s{index}": build_entry(enabled=f"${{ON{index}}}") for index in range(MAX_UNKNOWN_SWITCHES + 1)}
    before = {"mcp_servers": servers}
    assert summarize_kinds(compare_configs(before, before)) == ""
    assert summarize_kinds(compare_configs(before, {"mcp_servers": servers | {"s0": build_entry()}})) == "tools?"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"daily": ["clock"]}, {"daily": None}, [("files", ("cron:daily",))]),
        ({"daily": ["clock"]}, {}, []),
        ({"daily": ["clock"]}, {"daily": ["clock", "${LITERAL}"]}, []),
        ({}, {"daily": ["files"]}, []),
    ],
)
def test_cron_job_is_compared_with_the_default_of_cron(before, after, expected):
    config = build_platform_config(None)
    assert list_tool_gains(diff_access(build_access(config, jobs=before), build_access(config, jobs=after))) == expected


def test_url_moved_to_a_variable_is_no_narrowing():
    diff = compare_entries({"url": "http://tools:3001/mcp"}, {"url": "${URL}"})
    assert (summarize_kinds(diff), diff.narrowings) == ("endpoint?", [])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"plugins": {"enabled": ["kit"]}}, "endpoint?"),
        ({}, {"plugins": {"enabled": ["kit"], "disabled": ["kit"]}}, ""),
        ({"plugins": {"enabled": ["kit"], "disabled": ["kit"]}}, {"plugins": {"enabled": ["kit"]}}, "endpoint?"),
        ({"plugins": {"enabled": ["kit"]}}, {}, ""),
        ({}, {"plugins": {"entries": {"kit": {"mcp_allowlist": ["s"]}}}}, "endpoint?"),
        ({}, {"secrets": {"command": {"enabled": True, "command": "a"}}}, "variables?"),
        ({}, {"secrets": {"command": {"enabled": False, "command": "a"}}}, ""),
        ({"secrets": {"command": {"enabled": True, "command": "a"}}}, {}, "variables?"),
    ],
)
def test_opaque_input_may_widen(before, after, expected):
    servers = {"mcp_servers": {"s": build_entry()}}
    assert summarize_kinds(compare_configs(servers | before, servers | after)) == expected
    assert summarize_kinds(compare_configs(servers | after, servers | after)) == ""


@pytest.mark.parametrize(
    "restriction",
    [
        {"mcp_servers": {"docs": {"enabled": False}}},
        {"platform_toolsets": {"telegram": ["no_mcp"]}},
        {"agent": {"disabled_toolsets": ["docs"]}},
    ],
)
def test_deleted_restriction_may_expose_servers_of_other_files(restriction):
    plugins = {"plugins": {"enabled": ["kit"]}}
    assert summarize_kinds(compare_configs(plugins | restriction, plugins)) == "tools?"
    assert summarize_kinds(compare_configs(restriction, {})) == ""
    diff = diff_access(*(build_access(config)._replace(is_partial=True) for config in (restriction, {})))
    assert (summarize_kinds(diff), diff.narrowings) == ("tools?", [])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [({}, {"include": ["a"]}, "tools?"), ({"exclude": ["a"]}, {"exclude": ["a", "b"]}, "")],
)
def test_new_list_in_a_partial_entry_may_replace_a_stricter_one(before, after, expected):
    version = select_version("0.22.2")
    sides = []
    for tools in (before, after):
        inputs = build_inputs({"home/config.yaml": json.dumps({"mcp_servers": {"s": {"tools": tools}}})})
        sides.append(compute_access(resolve_deployment(inputs, version), version, assume_started=True))
    assert summarize_kinds(diff_access(*(side._replace(is_partial=True) for side in sides))) == expected


def test_renamed_server_is_neither_gained_nor_lost():
    diff = compare_configs({"mcp_servers": {"a": build_entry()}}, {"mcp_servers": {"b": build_entry()}})
    assert (diff.widenings, diff.narrowings) == ([], [])


def test_deleted_server_is_a_narrowing():
    [narrowing] = compare_configs({"mcp_servers": {"a": build_entry()}}, {}).narrowings
    assert (narrowing.server, narrowing.platforms, narrowing.is_server_deleted) == ("a", ("cli", "*"), True)


def test_new_server_without_a_platform_widens_the_endpoint():
    denied = {"agent": {"disabled_toolsets": ["a"]}}
    assert summarize_kinds(compare_configs(denied, denied | {"mcp_servers": {"a": build_entry()}})) == "endpoint"


@pytest.mark.parametrize(("version", "expected"), [("0.22.2", ""), ("0.23.5", "approval")])
def test_approvals_mode_overrides_trust_on_later_versions(version, expected):
    config = {"mcp_servers": {"a": build_entry(trust="untrusted")}}
    diff = compare_configs(config, config | {"approvals": {"mode": "off"}}, version=version)
    assert summarize_kinds(diff) == expected
