"""Converts an `AccessDiff` into the masked `ChangeReport` that every output receives."""

from collections.abc import Iterable, Iterator
from copy import replace
from typing import NamedTuple

from hermes_mcp_lint.access.acceptance import find_acceptance_reasons
from hermes_mcp_lint.access.comparison import compare_deployments, compare_versions, find_previous_deployment
from hermes_mcp_lint.access.diff import get_merge_key
from hermes_mcp_lint.access.glob_sets import ToolNameSet, find_witness
from hermes_mcp_lint.access.model import AccessDiff, AccessKind, Narrowing, ServerAccess, ServerPair, Widening
from hermes_mcp_lint.access.opaque_inputs import UNKNOWN_SERVER
from hermes_mcp_lint.access.tool_gains import (
    find_tool_gain,
    list_gained_tools,
    list_gained_utilities,
    select_tool_lists,
)
from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.publishing import get_excerpt, get_region
from hermes_mcp_lint.check.server_views import describe_exposure
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.hermes.filters import is_glob
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.versions import Target, format_versions, group_versions
from hermes_mcp_lint.tool_lists.catalog_lookup import find_catalog_entry
from hermes_mcp_lint.tool_lists.tool_list import Tool, ToolList


class WideningView(NamedTuple):
    kind: AccessKind
    server: str
    platforms: tuple[str, ...]
    example: str | None
    message: str
    cause: str
    consequence: str
    """Unlike `message`, it does not name the platforms."""
    is_certain: bool
    versions: str | None
    """The target versions on which access widens; None for all of them."""
    path: str
    """The file that causes the widening, which can be a side file."""
    line: int
    line_text: str
    gained_tools: tuple[str, ...]
    writing_tools: tuple[str, ...] | None
    """The `gained_tools` without `readOnlyHint: true`; None without a tool list."""
    destructive_tools: tuple[str, ...] | None
    """The `writing_tools` without `destructiveHint: false`; None without a tool list."""
    is_from_catalog: bool
    """True if the catalog replaces a missing tool list. The server can then have further tools."""
    reasons: tuple[str, ...] = ()
    """The reasons of the acceptance records that cover the widening; empty if it is not accepted."""


class ServerChange(NamedTuple):
    """The change of one server regardless of platforms. Unless `is_exact`, the lists hold filter entries."""

    name: str
    before: str
    after: str
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    is_exact: bool


class ChangeReport(NamedTuple):
    """How the access of one config changed."""

    path: str
    widenings: list[WideningView]
    narrowings: list[Narrowing]
    server_changes: list[ServerChange]
    discarded_on: str | None = None
    """In a comparison of versions, the target versions that discard the whole config."""


def compare_with_revision(file: ConfigFile) -> list[ChangeReport]:
    """Compare each config in `file` with its state at the `--since` revision."""
    return [
        _DiffPublisher(file, deployment).publish_diff(
            compare_deployments(find_previous_deployment(deployment), deployment)
        )
        for deployment in (*file.deployments, *_iterate_deleted_configs(file))
    ]


def _iterate_deleted_configs(file: ConfigFile) -> Iterator[Deployment]:
    """Yield an empty config for each one that was deleted from `file`, which still has others."""
    if not (file.previous and file.deployments) or len(file.previous.deployments) <= len(file.deployments):
        return
    # `previous` holds copies with the current target, so the documents identify them.
    paired_ids = {id(old.document) for old in map(find_previous_deployment, file.deployments) if old}
    current = file.deployments[0]
    inputs = current.inputs._replace(config=Document(file.source, text=""))
    for old in file.previous.deployments:
        if id(old.document) not in paired_ids:
            previous = (replace(old, target=current.target),)
            yield replace(current, inputs=inputs, previous=previous, without_new_overlay=None, acceptances=())


def compare_with_version(file: ConfigFile, earlier_target: Target) -> list[ChangeReport]:
    """Compare each config in `file` on its target with the same config on `earlier_target`."""
    if any(deployment.target.version_set == earlier_target.version_set for deployment in file.deployments):
        raise CannotCheck(
            f"cannot be compared: --since-version equals the target, {format_versions(earlier_target.version_set)}; "
            "pass the version to upgrade to as --hermes-version"
        )
    return [
        _DiffPublisher(file, deployment)
        .publish_diff(compare_versions(deployment, earlier_target))
        ._replace(discarded_on=_format_discarding_versions(deployment))
        for deployment in file.deployments
    ]


def _format_discarding_versions(deployment: Deployment) -> str | None:
    results = deployment.target.evaluate_versions(deployment.get_effective_config)
    version_set = group_versions((versions, config.is_config_discarded) for versions, config in results).get(True)
    return format_versions(version_set) if version_set else None


class _DiffPublisher:
    """Masks the secrets of both revisions, since the text of one can quote a secret of the other."""

    def __init__(self, file: ConfigFile, deployment: Deployment) -> None:
        self._file = file
        self._deployment = deployment
        self._earlier_file = file.previous or file
        self._revisions = [file.previous, file] if file.previous else [file]

    def publish_diff(self, diff: AccessDiff) -> ChangeReport:
        is_selected = self._deployment.is_server_selected
        pairs = {pair.after.name: pair for pair in diff.pairs if pair.after}
        widenings = [item for item in diff.widenings if item.server == UNKNOWN_SERVER or is_selected(item.server)]
        return ChangeReport(
            path=self._file.source.name,
            widenings=[self._publish_widening(widening, pairs.get(widening.server)) for widening in widenings],
            narrowings=[self._publish_narrowing(item) for item in diff.narrowings if is_selected(item.server)],
            server_changes=list(filter(None, map(self._publish_pair, diff.pairs))),
        )

    def _publish_widening(self, widening: Widening, pair: ServerPair | None) -> WideningView:
        source = widening.document.source
        span = widening.document.get_span(widening.key_path, on_key=True)
        line_text = "".join(get_excerpt(source, self._file.get_masker(source), span))
        version_set = widening.version_set or self._deployment.target.version_set
        tool_list = catalog_list = None
        if pair and pair.after:
            _, tool_list = select_tool_lists(pair.before, pair.after)
            if tool_list is None:
                tool_list = catalog_list = _build_catalog_list(pair.after.server)
        writing_tools = _list_writing_tools(widening, tool_list) if tool_list else []
        destructive_tools = [tool for tool in writing_tools if tool.may_be_destructive]
        reasons = find_acceptance_reasons(self._deployment).get(get_merge_key(widening), ())
        return WideningView(
            kind=widening.kind,
            server=self._mask_name(widening.server),
            platforms=self._mask_names(widening.platforms),
            example=widening.example and self._mask_name(widening.example),
            message=self._mask_message(widening.message, self._file),
            cause=self._mask_message(widening.cause, self._file),
            consequence=self._mask_message(widening.consequence, self._file),
            is_certain=widening.is_certain,
            versions=None if version_set == self._deployment.target.version_set else format_versions(version_set),
            path=source.name,
            line=get_region(source, span).line,
            line_text=self._earlier_file.masker.mask_named_secrets(line_text).strip(),
            gained_tools=self._mask_names(widening.gained_tools),
            writing_tools=self._mask_names(tool.name for tool in writing_tools) if tool_list else None,
            destructive_tools=self._mask_names(tool.name for tool in destructive_tools) if tool_list else None,
            is_from_catalog=catalog_list is not None,
            reasons=tuple(self._mask_message(t"{reason:output}", self._file) for reason in reasons),
        )

    def _publish_narrowing(self, narrowing: Narrowing) -> Narrowing:
        return narrowing._replace(
            server=self._mask_name(narrowing.server),
            platforms=self._mask_names(narrowing.platforms),
            example=narrowing.example and self._mask_name(narrowing.example),
            lost_tools=self._mask_names(narrowing.lost_tools),
        )

    def _publish_pair(self, pair: ServerPair) -> ServerChange | None:
        """Return the change of `pair`, or None if its tools are the same or `--server` excludes it."""
        access = pair.after or pair.before
        if access is None or not self._deployment.is_server_selected(access.name):
            return None
        gained, lost, is_exact = compute_tool_change(pair)
        if not (gained or lost):
            return None
        return ServerChange(
            name=self._mask_name(access.name),
            before=self._mask_message(_describe_side(pair.before), self._earlier_file),
            after=self._mask_message(_describe_side(pair.after), self._file),
            gained=self._mask_names(gained),
            lost=self._mask_names(lost),
            is_exact=is_exact,
        )

    def _mask_names(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self._mask_name, names))

    def _mask_name(self, name: str) -> str:
        for revision in self._revisions:
            name = revision.masker.mask_name(name)
        return name

    def _mask_message(self, message: Text, revision: ConfigFile) -> str:
        """Mask `message`, which describes `revision`. Of another revision, only the known secrets are masked."""
        text = revision.masker.mask_message(message)
        for other_revision in self._revisions:
            text = other_revision.masker.mask_known_secrets(text)
        return text


def compute_tool_change(pair: ServerPair) -> tuple[list[str], list[str], bool]:
    """Return the unmasked `gained`, `lost` and `is_exact` of the `ServerChange` for `pair`."""
    is_exact = _has_tool_lists(pair)
    list_additions = _list_added_names if is_exact else _list_added_entries
    return list_additions(pair.before, pair.after), list_additions(pair.after, pair.before), is_exact


def _has_tool_lists(pair: ServerPair) -> bool:
    """Return whether each side of `pair` that has an entry also has a tool list."""
    before, after = pair
    if after is None:
        return before is None or before.tool_list is not None
    before_list, after_list = select_tool_lists(before, after)
    return after_list is not None and (before is None or before_list is not None)


def _list_added_names(before: ServerAccess | None, after: ServerAccess | None) -> list[str]:
    if after is None or not after.is_running:
        return []
    if before and not before.is_running:
        before, after = None, after._replace(tool_list=select_tool_lists(before, after)[1])
    return sorted(list_gained_tools(before, after).union(list_gained_utilities(before, after)))


def _list_added_entries(before: ServerAccess | None, after: ServerAccess | None) -> list[str]:
    """Return the filter entries that match a name which only `after` admits."""
    if after is None or not after.is_running:
        return []
    if before and not before.is_running:
        before = None
    if find_tool_gain(before, after) is None:
        return []
    old = before.tools if before else ToolNameSet(())
    new = after.tools
    if "*" in new.included and "*" not in old.included:
        return ["(every other tool)" if old.included or new.excluded else "(all tools)"]
    owner = after
    entries = new.included - old.included
    if before and "*" in new.included:
        owner = before
        entries = old.excluded - new.excluded
    written = owner.server.map_raw_filter_entries()
    return sorted(written.get(entry, entry) for entry in entries if _matches_added_name(entry, old, new))


def _matches_added_name(entry: str, old: ToolNameSet, new: ToolNameSet) -> bool:
    if is_glob(entry):
        return find_witness([ToolNameSet([entry]), new], [old]) is not None
    return new.contains(entry) and not old.contains(entry)


def _build_catalog_list(server: Server) -> ToolList | None:
    entry = find_catalog_entry(server)
    if entry is None or entry.tools is None:
        return None
    return ToolList([Tool(name, read_only=hint) for name, hint in entry.tools.read_only_hints.items()], ())


def _list_writing_tools(widening: Widening, tool_list: ToolList) -> list[Tool]:
    """Return the server's own tools that `widening` grants and that are not declared read-only."""
    tools = [tool_list.tools[name] for name in widening.gained_tools if name in tool_list.tools]
    return [tool for tool in tools if not tool.read_only]


def _describe_side(access: ServerAccess | None) -> Text:
    return describe_exposure(access.server, access.status) if access else "absent"
