"""Merges the files of a Hermes deployment into the config that one version loads. Performs no I/O."""

from hermes_mcp_lint.hermes.deployment.effective_config import EffectiveConfig, resolve_deployment
from hermes_mcp_lint.hermes.deployment.records import (
    CronJob,
    DeploymentInputs,
    EffectiveEntry,
    EntryOrigin,
    PluginFiles,
    ServerState,
    ServerStatus,
    SideFileDefect,
    SideFileKind,
    StatusReason,
)

__all__ = [
    "CronJob",
    "DeploymentInputs",
    "EffectiveConfig",
    "EffectiveEntry",
    "EntryOrigin",
    "PluginFiles",
    "ServerState",
    "ServerStatus",
    "SideFileDefect",
    "SideFileKind",
    "StatusReason",
    "resolve_deployment",
]
