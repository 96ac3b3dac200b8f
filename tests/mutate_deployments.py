"""Edits of generated deployments. A mutation prepares a `Repository`, yields, and then edits it."""

import json
import sys
from copy import deepcopy

import yaml

from generate_deployments import (
    SERVER_ARGS,
    generate_config,
    generate_cron_jobs,
    generate_deployment,
    generate_entry,
    generate_overlay,
    generate_plugin_files,
    generate_toolset_settings,
)
from helpers import STDIO_SERVER

SETTINGS_FILE = ".hermes-mcp-lint.toml"
JOBS_FILE = "home/cron/jobs.json"
OVERLAY_FILE = "managed/config.yaml"
BACKUP_FILE = "home/backups/config/config.yaml.good.20260101-120000"
CATALOG_COMMANDS = [("uvx", "mcp-atlassian"), ("uvx", "mcp-server-git"), ("npx", "@playwright/mcp")]
LAUNCHER_SCRIPT = f"""#!/bin/sh
[ -n "$READ_ONLY" ] || tools="write drop"
exec "{sys.executable}" -I -S "{STDIO_SERVER}" read $tools
"""
"""Stands in for `~/bin/uvx` and `~/bin/npx`, with tools that the catalog lacks. Hermes replaces the bare names."""


class Repository:
    """A generated deployment with the linter's settings. `telegram` has no list, so it is offered `target`."""

    def __init__(self, rng):
        self.files = generate_deployment(rng)
        self.config = yaml.safe_load(self.files.pop("home/config.yaml").removesuffix("broken: [\n"))
        self.servers = self.config["mcp_servers"]
        self.servers.pop("all", None)  # Hermes recurses on this name for up to a minute.
        self.names = list(self.servers)
        self.target = self.servers["target"] = {"command": sys.executable, "args": list(SERVER_ARGS)}
        if isinstance(self.config["platform_toolsets"], dict):
            self.config["platform_toolsets"].pop("telegram", None)
        self.config_suffix = ""
        self.home_name = "home"
        self.is_hermes_home = rng.random() < 0.3
        self.is_overlay_declared = any(path.startswith("managed/") for path in self.files)
        self.renamed_servers = {}

    def set_overlay(self, overlay):
        self.files[OVERLAY_FILE] = yaml.safe_dump(overlay, sort_keys=False)
        self.is_overlay_declared = True

    def delete_overlay(self):
        self.files = {path: text for path, text in self.files.items() if not path.startswith("managed/")}
        self.is_overlay_declared = False

    def set_job(self, **fields):
        self.files[JOBS_FILE] = json.dumps({"jobs": [{"id": "id0", "name": "digest", **fields}]})

    def render_files(self):
        """Return the content of each file by its path. Only a Hermes home has a backup and a cache."""
        files = self.files | {"home/config.yaml": yaml.safe_dump(self.config, sort_keys=False) + self.config_suffix}
        if self.is_overlay_declared:
            files[SETTINGS_FILE] = 'managed-dir = "managed"\n'
        return {
            path.replace("home/", f"{self.home_name}/", 1): text
            for path, text in files.items()
            if self.is_hermes_home or not path.startswith(("home/backups/", "home/cache/"))
        }


def apply_mutation(mutation, rng):
    """Return a generated repository before and after `mutation`."""
    repository = Repository(rng)
    steps = mutation(rng, repository)
    next(steps)
    before = deepcopy(repository)
    next(steps, None)
    return before, repository


def use_catalog_package(rng, repository):
    command, package = rng.choice(CATALOG_COMMANDS)
    repository.target.update(command=f"~/bin/{command}", args=[package])


def replace_entry(rng, repository):
    yield
    repository.servers[rng.choice([*repository.names, "added"])] = generate_entry(rng)


def replace_toolset_lists(rng, repository):
    yield
    repository.config |= generate_toolset_settings(rng, repository.names)


def replace_overlay(rng, repository):
    yield
    repository.set_overlay(generate_overlay(rng, [*repository.names, "target"]))


def replace_cron_jobs(rng, repository):
    yield
    repository.files[JOBS_FILE] = generate_cron_jobs(rng, repository.names)


def replace_plugin(rng, repository):
    repository.config["plugins"] = {"enabled": ["kit"]}
    repository.files = {path: text for path, text in repository.files.items() if "/plugins/" not in path}
    yield
    repository.files |= generate_plugin_files(rng)


def replace_backup(rng, repository):
    repository.is_hermes_home = True
    repository.config_suffix = "broken: [\n"
    yield
    repository.files[BACKUP_FILE] = yaml.safe_dump(generate_config(rng, repository.names), sort_keys=False)


def change_variable(rng, repository):
    repository.target["tools"] = {"exclude": ["${HIDDEN}"]}
    path = rng.choice(["home/.env", "home/.op.env", "managed/.env"])
    repository.is_overlay_declared |= path.startswith("managed/")
    repository.files[path] = repository.files.get(path, "") + "HIDDEN=drop\n"
    yield
    repository.files[path] = repository.files[path].replace("HIDDEN=drop\n", rng.choice(["", "HIDDEN=read\n"]))


def widen_catalog_filter(rng, repository):
    use_catalog_package(rng, repository)
    repository.target["tools"] = rng.choice([{"include": ["read"]}, {"exclude": ["drop"]}])
    yield
    repository.target["tools"] = rng.choice([{"include": ["read", "drop"]}, {"include": ["*r*"]}, {}])


def delete_restricting_variable(rng, repository):
    use_catalog_package(rng, repository)
    repository.target["env"] = {"READ_ONLY": rng.choice(["true", "${ON}"])}
    yield
    del repository.target["env"]


def delete_overlay_setting(rng, repository):
    repository.set_overlay({"mcp_servers": {"target": {"tools": {"exclude": ["drop"]}}}})
    yield
    if rng.random() < 0.5:
        repository.delete_overlay()
    repository.is_overlay_declared = False


def rename_server(rng, repository):
    repository.target["tools"] = {"include": ["read"]}
    repository.set_job(enabled_toolsets=["target"])
    yield
    repository.servers["renamed"] = repository.servers.pop("target")
    repository.renamed_servers = {"target": "renamed"}
    if rng.random() < 0.5:
        repository.set_job(enabled_toolsets=["renamed"])
        del repository.target["tools"]


def rename_config(rng, repository):
    repository.target["tools"] = {"include": ["read"]}
    repository.set_job(enabled_toolsets=["no_mcp"])
    yield
    repository.home_name = "moved"
    if rng.random() < 0.5:
        del repository.target["tools"]
    else:
        repository.set_job(enabled_toolsets=["target"])


def rename_cron_job(_rng, repository):
    repository.set_job(enabled_toolsets=["todo", "no_mcp"])
    yield
    repository.set_job(name="daily", enabled_toolsets=["target"])


def resume_cron_job(rng, repository):
    repository.set_job(enabled_toolsets=["target"], **rng.choice([{"enabled": False}, {"no_agent": True}]))
    yield
    repository.set_job(enabled_toolsets=["target"])


MODEL_MUTATIONS = [replace_entry, replace_toolset_lists, replace_overlay, replace_cron_jobs]
"""The kinds of edit for which test_differential_access.py also checks the exact gains."""
MUTATIONS = [
    *(replace_plugin, replace_backup),
    *(change_variable, widen_catalog_filter, delete_restricting_variable, delete_overlay_setting),
    *(rename_server, rename_config, rename_cron_job, resume_cron_job),
]


def respell_url(rng, repository):
    repository.servers["target"] = {"url": "https://a.example.com/mcp"}
    yield
    repository.servers["target"]["url"] = rng.choice(["https://A.example.com/mcp", "https://a.example.com:443/mcp"])


def add_restricting_overlay(_rng, repository):
    repository.delete_overlay()
    yield
    repository.set_overlay({"mcp_servers": {"target": {"tools": {"exclude": ["drop"]}}}})


def add_job_without_agent(rng, repository):
    repository.files.pop(JOBS_FILE, None)
    yield
    repository.set_job(enabled_toolsets=["target"], **rng.choice([{"enabled": False}, {"no_agent": True}]))


def narrow_catalog_filter(rng, repository):
    use_catalog_package(rng, repository)
    repository.target["tools"] = {"include": ["read", "drop"]}
    yield
    repository.target["tools"] = {"include": ["read"]}


def move_config(_rng, repository):
    repository.is_hermes_home = False
    yield
    repository.home_name = "moved"


def change_unrelated_inputs(_rng, repository):
    yield
    repository.config["model"] = "other-model"
    repository.config_suffix = "# A comment.\n"
    repository.target["timeout"] = 30
    repository.files["home/.env"] += "UNUSED=1\n"


HARMLESS_MUTATIONS = [
    *(respell_url, add_restricting_overlay, add_job_without_agent),
    *(narrow_catalog_filter, move_config, change_unrelated_inputs),
]
