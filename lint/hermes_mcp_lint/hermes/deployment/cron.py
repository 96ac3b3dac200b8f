"""Reads the toolset list of each job in `cron/jobs.json`."""

from typing import Any

from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.nodes import KeyPath
from hermes_mcp_lint.hermes.deployment.json_files import SideFileError, parse_json
from hermes_mcp_lint.hermes.deployment.records import CronJob, SideFileDefect, SideFileKind

_EXCERPT_LENGTH = 50


def read_cron_jobs(document: Document) -> tuple[list[CronJob], list[SideFileDefect]]:
    try:
        records = _list_job_records(parse_json(document, strict=False))
    except SideFileError as error:
        return [], [error.build_defect(SideFileKind.CRON_JOBS, document, "Hermes runs no cron job")]
    jobs, defects = [], []

    def add_defect(cause: str, path: KeyPath, consequence: str) -> None:
        defects.append(SideFileError(cause, path).build_defect(SideFileKind.CRON_JOBS, document, consequence))

    for path, record in records:
        if not isinstance(record, dict):
            add_defect("a job must be a JSON object", path, "Hermes deletes it")
            continue
        toolsets = record.get("enabled_toolsets")
        if toolsets is not None and not isinstance(toolsets, list):
            cause = "`enabled_toolsets` must be an array or null"
            add_defect(cause, (*path, "enabled_toolsets"), "the job does not get the intended toolsets")
        job_id = str(record.get("id") or "")
        stored_name = str(record.get("name") or "")
        is_hidden = not stored_name or is_prompt_excerpt(stored_name, str(record.get("prompt") or ""))
        name = (job_id or str(path[-1])) if is_hidden else stored_name
        names = None if toolsets is None else _parse_names(toolsets)
        jobs.append(CronJob(name, path, names, _runs_agent(record), job_id, stored_name))
    return jobs, defects


def is_prompt_excerpt(name: str, prompt: str) -> bool:
    """Return whether Hermes may have derived the job's `name` from `prompt`, or from a prompt that it replaced."""
    excerpt = prompt.strip()[:_EXCERPT_LENGTH].strip()
    return name.strip() == excerpt or len(name) in (_EXCERPT_LENGTH - 1, _EXCERPT_LENGTH)


def _runs_agent(record: dict[str, Any]) -> bool:
    is_paused = record.get("state") == "paused" or record.get("paused_at")
    return bool(record.get("enabled", True)) and not is_paused and not record.get("no_agent")


def _list_job_records(content: Any) -> list[tuple[KeyPath, Any]]:
    """Return each job with its key path. Hermes also accepts a bare array, and an object keyed by job ID."""
    if isinstance(content, list):
        return [((index,), record) for index, record in enumerate(content)]
    if not isinstance(content, dict):
        raise SideFileError("the top-level value must be an object with a `jobs` array")
    records = content.get("jobs", [])
    if isinstance(records, dict):
        return [(("jobs", key), record) for key, record in records.items()]
    if not isinstance(records, list):
        raise SideFileError("`jobs` must be an array", ("jobs",))
    return [(("jobs", index), record) for index, record in enumerate(records)]


def _parse_names(toolsets: Any) -> frozenset[str]:
    """Hermes applies `list()` to `toolsets`, which splits a string into characters."""
    return frozenset(map(str, toolsets)) if isinstance(toolsets, list | str | dict) else frozenset()
