"""Describes widenings as `Grant`s, and decides whether the records added since `--since` cover them.

A grant describes the resulting access, not the edit, so the records of several commits add up.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from hermes_mcp_lint.access.comparison import diff_deployments, find_previous_deployment
from hermes_mcp_lint.access.compute import compute_access
from hermes_mcp_lint.access.diff import get_merge_key
from hermes_mcp_lint.access.glob_sets import ToolNameSet, find_example, is_witness
from hermes_mcp_lint.access.model import DEFAULT_PLATFORM, Access, AccessKind, ServerAccess, Widening
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.defects import coerce_mapping
from hermes_mcp_lint.hermes.deployment.generic_changes import GENERIC_VARIABLES, iterate_generic_values
from hermes_mcp_lint.hermes.server_entries import SECTION
from hermes_mcp_lint.hermes.variables import REFERENCE
from hermes_mcp_lint.hermes.versions import VersionTracker
from hermes_mcp_lint.secrets.masker import SecretMasker
from hermes_mcp_lint.settings.acceptance_file import Grant
from hermes_mcp_lint.tool_lists.identity import compute_value_digest

_MAX_SEARCHES = 1000
"""The limit of glob searches for one grant and platform; beyond it the grant is not covered."""
_REPLACES = "replaces "
"""Precedes the earlier value of an endpoint key, of which a widening shows only the part that changed."""

type _Record = tuple[str, Grant]
"""A reason, and a grant that was accepted with it."""


class RequiredGrant(NamedTuple):
    """The `grant` that covers `widening` on one class of versions. `earlier_name` follows a rename."""

    widening: Widening
    grant: Grant
    earlier_name: str


@lru_cache(maxsize=1)
def list_required_grants(deployment: Deployment) -> list[RequiredGrant]:
    previous = find_previous_deployment(deployment)
    documents = [document for side in filter(None, (previous, deployment)) for document in side.list_documents()]
    masker = SecretMasker(deployment.document.source, documents, [deployment.host.get_variable])

    def list_for_version(version: VersionTracker) -> list[RequiredGrant]:
        diff = diff_deployments(previous, deployment, version)
        before = _compute_side(previous, version) if previous else None
        builder = _GrantBuilder(before, _compute_side(deployment, version), masker)
        pairs = {new.name: (old, new) for old, new in diff.pairs if new}
        return [builder.build_grant(item, *pairs.get(item.server, (None, None))) for item in diff.widenings]

    return [item for _, items in deployment.target.evaluate_versions(list_for_version) for item in items]


def _compute_side(deployment: Deployment, version: VersionTracker) -> Access:
    config = deployment.get_effective_config(version)
    return compute_access(config, version, deployment.get_tool_list, assume_started=deployment.is_partial)


class _GrantBuilder:
    def __init__(self, before: Access | None, after: Access, masker: SecretMasker) -> None:
        self._before = before
        self._after = after
        self._masker = masker
        self._platforms = {*after.platforms, *(before.platforms if before else ())}

    def build_grant(self, widening: Widening, old: ServerAccess | None, new: ServerAccess | None) -> RequiredGrant:
        grant = Grant(server=self._hide_secret(widening.server))
        earlier_name = self._hide_secret(old.name) if old else grant.server
        old = old if old and old.is_running else None
        settings = self._list_new_settings(widening, old, new) if new else set()
        is_tool_gain = widening.kind is AccessKind.TOOLS and bool(widening.platforms)
        if new and is_tool_gain:
            grant = self._add_tools(grant, widening, old, new)
        elif new is None or widening.kind is AccessKind.TOOLS or widening.key_path[0] in ("plugins", "secrets"):
            settings.update(_describe_cause(widening))
        grant = grant._replace(settings=self._hide_secrets(settings or (() if is_tool_gain else [widening.kind])))
        return RequiredGrant(widening, grant, earlier_name)

    def _add_tools(self, grant: Grant, widening: Widening, old: ServerAccess | None, new: ServerAccess) -> Grant:
        before = self._before
        if not (old and before and all(old.name in before.get_offered_servers(name) for name in widening.platforms)):
            old = None
        elif old.tools == new.tools and not widening.gained_tools:
            old = None  # An unknown variable decides whether the server is offered.
        other_platforms = self._platforms - set(widening.platforms) if DEFAULT_PLATFORM in widening.platforms else ()
        utilities = new.utilities - old.utilities if old else new.utilities
        return grant._replace(
            platforms=self._hide_secrets(widening.platforms),
            other_platforms=self._hide_secrets(other_platforms),
            include=self._list_entries(new, new.tools.included),
            exclude=self._list_entries(new, new.tools.excluded),
            earlier_include=self._list_entries(old, old.tools.included) if old else (),
            earlier_exclude=self._list_entries(old, old.tools.excluded) if old else (),
            tools=self._hide_secrets(utilities.union(widening.gained_tools)),
        )

    def _list_entries(self, access: ServerAccess, entries: Iterable[str]) -> tuple[str, ...]:
        written = access.server.map_raw_filter_entries()
        return self._hide_secrets(written.get(entry, entry) for entry in entries)

    def _list_new_settings(self, widening: Widening, old: ServerAccess | None, new: ServerAccess) -> set[str]:
        """Return the new settings of the kind of `widening`; for a server that did not run, all of its settings."""
        settings = set(_iterate_settings(new, self._after))
        if old and self._before:
            settings -= set(_iterate_settings(old, self._before))
            deleted_names = _get_variables(old).keys() - _get_variables(new).keys()
            settings |= {(AccessKind.VARIABLES, f"variable {name} is deleted") for name in deleted_names}
            for key in old.endpoint.keys() & new.endpoint.keys():
                if old.server.raw.get(key) != new.server.raw.get(key):
                    settings.add((AccessKind.ENDPOINT, _REPLACES + _describe_value(key, key, old.server.raw.get(key))))
        texts = {text for kind, text in settings if old is None or kind == widening.kind}
        # A value is described as written, since machines differ; so add the variables that the change itself sets.
        names = [text.strip().removeprefix("env:") for text in REFERENCE.findall(str(new.server.raw))]
        for name in (*names, *GENERIC_VARIABLES) if self._before else ():
            old_value, value = (side and side.config.inputs.lookup(name) for side in (self._before, self._after))
            if old_value != value:
                texts.add(_describe_value(f"${{{name}}}", name, value))
        return texts

    def _hide_secrets(self, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(set(map(self._hide_secret, texts))))

    def _hide_secret(self, text: str) -> str:
        """Replace all of `text`, since the masker's asterisks would be wildcards in a filter."""
        return text if self._masker.mask_name(text) == text else "(masked)"


def _iterate_settings(access: ServerAccess, deployment_access: Access) -> Iterator[tuple[str, str]]:
    """Yield the kind and description of everything but the tools that `access` grants."""
    raw = access.server.raw
    if not access.requires_approval:
        yield AccessKind.APPROVAL, "runs without approval"
    for name in access.approved_tools:
        yield AccessKind.APPROVAL, f"runs {name} without approval"
    if access.allows_sampling:
        yield AccessKind.SAMPLING, "uses sampling"
    if access.allows_elicitation:
        yield AccessKind.ELICITATION, "uses elicitation"
    if access.server.is_http:
        yield AccessKind.TLS, _describe_value("ssl_verify", "", [raw.get("ssl_verify"), bool(access.tls_verification)])
        if not access.server.effective_config.get("strict_redirect_headers"):
            yield AccessKind.ENDPOINT, "sends headers across redirects"
    for key in access.endpoint:
        yield AccessKind.ENDPOINT, _describe_value(key, key, raw.get(key))
    variables = _get_variables(access)
    for name, value in variables.items():
        yield AccessKind.VARIABLES, _describe_value(f"variable {name}", name, value)
    # The names are settings too, since deleting one can lift a restriction.
    yield AccessKind.ENDPOINT, _describe_value("endpoint keys", "", sorted(access.endpoint))
    yield AccessKind.VARIABLES, _describe_value("variable names", "", sorted(variables))
    yield from _iterate_generic_settings(access, deployment_access)


def _iterate_generic_settings(access: ServerAccess, deployment_access: Access) -> Iterator[tuple[str, str]]:
    values_by_kind: dict[str, dict[str, Any]] = defaultdict(dict)
    for kind, name, value in iterate_generic_values(access.server, deployment_access.config):
        if kind != AccessKind.SAMPLING or access.allows_sampling:
            values_by_kind[kind][name] = value
            yield kind, _describe_value(name, "", value)
    for kind, values in values_by_kind.items():
        yield kind, _describe_value(f"other {kind} settings", "", values)


def _get_variables(access: ServerAccess) -> dict[str, Any]:
    key = "headers" if access.server.is_http else "env"
    written = access.server.raw.get(key)
    mapping = coerce_mapping(written)
    return {key: written} if mapping is None else {str(name): value for name, value in mapping.items()}


def _describe_value(label: str, name: str, value: Any) -> str:
    return f"{label} ({compute_value_digest(name, value)})"


def _describe_cause(widening: Widening) -> list[str]:
    """Describe a widening whose effect is unknown by the names in its cause, its platforms and the deciding value."""
    label = ".".join(map(str, widening.key_path))
    texts = [label, *(f"{label}: {name}" for name in (*widening.cause.subjects, *widening.platforms))]
    is_named = widening.key_path in ((SECTION,), ("plugins", "enabled"))
    if not is_named:
        location = widening.document.find_node(widening.key_path)
        value = location.node.to_raw_value() if location else None
        texts.append(_describe_value(label, str(widening.key_path[-1]), value))
    return texts


@lru_cache(maxsize=1)
def find_acceptance_reasons(deployment: Deployment) -> Mapping[Hashable, tuple[str, ...]]:
    """Map the merge key of each widening to the reasons that cover it on every version; empty if they do not."""
    if not deployment.acceptances:
        return {}
    records = defaultdict(list)
    for acceptance in deployment.acceptances:
        for grant in acceptance.widenings:
            records[grant.server].append((acceptance.reason, grant))
    results = defaultdict(list)
    for widening, grant, earlier_name in list_required_grants(deployment):
        candidates = [record for name in dict.fromkeys((earlier_name, grant.server)) for record in records[name]]
        results[get_merge_key(widening)].append(_find_reasons(grant, candidates))
    return {
        key: tuple(dict.fromkeys(reason for reasons in lists for reason in reasons)) if all(lists) else ()
        for key, lists in results.items()
    }


def is_widening_ignored(deployment: Deployment, widening: Widening) -> bool:
    return deployment.has_inline_ignores and bool(find_acceptance_reasons(deployment).get(get_merge_key(widening)))


def is_tool_gain_ignored(deployment: Deployment, server_name: str) -> bool:
    """Return whether `server_name` gains tools, and records cover all of those widenings."""
    if not (deployment.acceptances and deployment.has_inline_ignores):
        return False
    widenings = [item.widening for item in list_required_grants(deployment) if item.widening.server == server_name]
    gains = [widening for widening in widenings if widening.kind is AccessKind.TOOLS]
    return bool(gains) and all(is_widening_ignored(deployment, widening) for widening in gains)


def _find_reasons(required: Grant, records: list[_Record]) -> list[str]:
    """Return the reasons of the `records` that together cover `required`; empty if a part is not covered."""
    records = _list_continuous_records(required, records)
    used = [(reason, grant) for reason, grant in records if not set(required.settings).isdisjoint(grant.settings)]
    if not set(required.settings) <= {setting for _, grant in used for setting in grant.settings}:
        return []
    platforms = set(required.platforms)
    if DEFAULT_PLATFORM in platforms:  # It now also stands for each platform whose list was deleted.
        platforms |= {name for _, grant in records for name in grant.other_platforms} - set(required.other_platforms)
    groups = {tuple(record for record in records if _has_platform(record[1], name)) for name in platforms}
    for group in groups:
        grants = [grant for _, grant in group]
        has_tools = set(required.tools) <= {name for grant in grants for name in grant.tools}
        if not (grants and has_tools and _is_filter_covered(required, grants)):
            return []
        used += group
    return [record[0] for record in records if record in used]


def _list_continuous_records(required: Grant, records: list[_Record]) -> list[_Record]:
    """Drop each record that replaces a value which neither the revision nor an earlier record had."""
    known_values = _list_replaced_values(required)
    continuous_records = []
    for reason, grant in records:
        if _list_replaced_values(grant) <= known_values:
            known_values.update(grant.settings)
            continuous_records.append((reason, grant))
    return continuous_records


def _list_replaced_values(grant: Grant) -> set[str]:
    return {setting.removeprefix(_REPLACES) for setting in grant.settings if setting.startswith(_REPLACES)}


def _has_platform(grant: Grant, platform: str) -> bool:
    has_default = DEFAULT_PLATFORM in grant.platforms and not platform.startswith("cron:")
    return platform in grant.platforms or (has_default and platform not in grant.other_platforms)


def _get_filters(grant: Grant) -> tuple[ToolNameSet, ToolNameSet]:
    return ToolNameSet(grant.include, grant.exclude), ToolNameSet(grant.earlier_include, grant.earlier_exclude)


def _is_filter_covered(required: Grant, grants: Sequence[Grant]) -> bool:
    """Return whether each name that `required` gains is gained by one of `grants`."""
    filters = list(map(_get_filters, grants))
    required_new, required_old = _get_filters(required)
    regions = [([required_new], [required_old])]
    for _ in range(_MAX_SEARCHES):
        if not regions:
            return True
        inside, outside = regions.pop()
        name = find_example(inside, outside)
        if name is None:
            continue
        matches = [(new, old) for new, old in filters if isinstance(name, str) and is_witness(name, [new], [old])]
        if not matches:
            return False
        new, old = matches[-1]
        regions += [(inside, [*outside, new]), ([*inside, new, old], outside)]
    return False
