"""Runs under Hermes's Python and records the MCP tools that each deployment directory in argv offers.

Hermes is imported once. Each deployment runs in a forked process, which writes `offered.json` to its directory.
"""

import json
import multiprocessing
import os
import socket
import sys
import time
from pathlib import Path

assert [name for _, name in socket.if_nameindex()] == ["lo"], "Hermes must run with loopback only"

import mcp.client.stdio  # noqa: E402, F401 (preloaded for the forked processes)
import model_tools  # noqa: E402
from agent import skill_utils  # noqa: E402
from cron import jobs, scheduler  # noqa: E402
from hermes_cli.config import load_config  # noqa: E402
from hermes_cli.env_loader import load_hermes_dotenv  # noqa: E402
from hermes_cli.tools_config import _get_platform_tools  # noqa: E402
from tools import osv_check  # noqa: E402

try:
    from tools import mcp_tool_discovery as discovery
except ImportError:  # Older releases have a single module.
    from tools import mcp_tool as discovery

PROCESS_COUNT = 4
TIMEOUT_SECONDS = 200
LOOP_START_ATTEMPTS = 20


def list_mcp_tools(enabled_toolsets, disabled_toolsets):
    """Return the MCP tool names in the definitions that Hermes sends to the model."""
    definitions = model_tools.get_tool_definitions(
        enabled_toolsets, disabled_toolsets, quiet_mode=True, skip_tool_search_assembly=True
    )
    return sorted(name for definition in definitions if (name := definition["function"]["name"]).startswith("mcp_"))


def discover_tools():
    """Retry while Hermes uses its event loop before the loop's thread runs, which is a race in Hermes."""
    module = getattr(discovery, "_loop", discovery)

    async def do_nothing():
        pass

    module._ensure_mcp_loop()
    for _ in range(LOOP_START_ATTEMPTS):
        try:
            module._run_on_mcp_loop(do_nothing)
            break
        except RuntimeError as error:
            if "MCP event loop is not running" not in str(error):
                raise
            time.sleep(0.1)
    discovery.discover_mcp_tools()


def list_cron_tools(job):
    if not job.get("enabled", True) or job.get("no_agent"):
        return []
    config = load_config()
    enabled_toolsets = scheduler._resolve_cron_enabled_toolsets(job, config)
    return list_mcp_tools(enabled_toolsets, scheduler._resolve_cron_disabled_toolsets(config))


def list_platform_tools(platform):
    """Select toolsets as the CLI and the gateway do."""
    if platform == "cron":
        return list_cron_tools({})
    config = load_config()
    disabled_toolsets = (config.get("agent") or {}).get("disabled_toolsets")
    if hasattr(skill_utils, "parse_config_string_list"):
        disabled_toolsets = skill_utils.parse_config_string_list(disabled_toolsets)
    return list_mcp_tools(sorted(_get_platform_tools(config, platform)), disabled_toolsets)


def restrict_definitions_to_mcp_tools():
    """Skip the availability checks of built-in tools, which are slow and independent of MCP servers."""
    get_definitions = model_tools.registry.get_definitions
    model_tools.registry.get_definitions = lambda names, **options: get_definitions(
        {name for name in names if name.startswith("mcp_")}, **options
    )


def probe_deployment(directory):
    os.environ.update(json.loads((directory / "environment.json").read_text()))
    load_hermes_dotenv()
    offered, errors = {}, {}

    def record_call(key, function, *arguments):
        try:
            return function(*arguments)
        except Exception as error:  # An exception ends the session, so the model gets no tool.
            errors[key] = repr(error)
            return []

    record_call("discovery", discover_tools)
    for platform in ("cli", "telegram", "cron"):
        offered[platform] = record_call(platform, list_platform_tools, platform)
    with jobs.use_cron_store(Path(os.environ["HERMES_HOME"])):
        for job in jobs.load_jobs():
            platform = f"cron:{job['name']}"
            offered[platform] = record_call(platform, list_cron_tools, job)
    (directory / "offered.json").write_text(json.dumps({"offered": offered, "errors": errors}))
    os._exit(0)  # Do not wait for the retry loops of failed servers.


def main():
    osv_check.check_package_for_malware = lambda *_: None  # It would query a public service for `npx` and `uvx`.
    restrict_definitions_to_mcp_tools()
    list_platform_tools("cli")  # Fills the import caches before the first fork.
    context = multiprocessing.get_context("fork")
    running = []
    for directory in sys.argv[1:]:
        running.append(context.Process(target=probe_deployment, args=(Path(directory),)))
        running[-1].start()
        if len(running) == PROCESS_COUNT:
            wait_for_process(running.pop(0))
    for process in running:
        wait_for_process(process)


def wait_for_process(process):
    process.join(TIMEOUT_SECONDS)
    process.kill()


if __name__ == "__main__":
    main()
