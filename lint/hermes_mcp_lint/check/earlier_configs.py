"""Pairs the configs in a file, such as several ConfigMaps, with those that the file had at the `--since` revision."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.document.nodes import Mapping, Node, Scalar
from hermes_mcp_lint.document.reader import parse_yaml

type _Identity = tuple[str, ...]


def pair_configs(previous: Sequence[Deployment], current: Sequence[Deployment]) -> list[tuple[Deployment, ...]]:
    """Return the candidates in `previous` for each of `current`: by identity, then by order if the counts agree."""
    matches: dict[int, Deployment] = {}
    are_embedded = all(deployment.document.kind == "embedded" for deployment in (*previous, *current))
    if are_embedded and max(len(previous), len(current)) > 1:
        candidates: dict[_Identity, deque[Deployment]] = defaultdict(deque)
        for identity, deployment in zip(list_identities(previous), previous, strict=True):
            candidates[identity].append(deployment)
        for index, identity in enumerate(list_identities(current)):
            if candidates[identity]:
                matches[index] = candidates[identity].popleft()
    matched_deployments = set(matches.values())
    remaining = tuple(deployment for deployment in previous if deployment not in matched_deployments)
    unmatched_indexes = [index for index in range(len(current)) if index not in matches]
    if len(remaining) == len(unmatched_indexes):
        matches.update(zip(unmatched_indexes, remaining, strict=True))
    return [(matches[index],) if index in matches else remaining for index in range(len(current))]


def list_identities(deployments: Sequence[Deployment]) -> list[_Identity]:
    """Return, for each config, the keys and resource names on the path to it in the outer YAML."""
    if not deployments:
        return []
    offsets = [
        deployment.document.root.start if deployment.document.root else deployment.document.base
        for deployment in deployments
    ]
    sorted_offsets = sorted(offsets)
    identities: dict[int, _Identity] = {}
    for root in parse_yaml(deployments[0].document.source.text).roots:
        identities.update(_iterate_identities(root, (), sorted_offsets))
    return [identities.get(offset, ()) for offset in offsets]


def _iterate_identities(node: Node, identity: _Identity, offsets: list[int]) -> Iterator[tuple[int, _Identity]]:
    """Yield each of the sorted `offsets` at which `node` or a descendant holds a config."""
    index = bisect_left(offsets, node.start)
    if node.is_alias or index == len(offsets) or offsets[index] >= node.end:
        return
    if isinstance(node, Scalar) or offsets[index] == node.start:
        yield offsets[index], identity
        return
    identity += _read_resource_name(node)
    for step, child in node.iterate_children():
        yield from _iterate_identities(child, identity if isinstance(step, int) else (*identity, str(step)), offsets)


def _read_resource_name(node: Node) -> _Identity:
    if not isinstance(node, Mapping):
        return ()
    metadata = node.get("metadata")
    owner = metadata if isinstance(metadata, Mapping) else node
    fields = (node.get("kind"), owner.get("namespace"), owner.get("name"))
    return tuple(field.text for field in fields if isinstance(field, Scalar))
