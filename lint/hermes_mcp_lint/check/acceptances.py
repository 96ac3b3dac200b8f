"""Loads the acceptance records that were added since the `--since` revision, and appends new ones."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import replace
from datetime import UTC, datetime

from hermes_mcp_lint.access.acceptance import find_acceptance_reasons, list_required_grants
from hermes_mcp_lint.access.diff import get_merge_key
from hermes_mcp_lint.access.opaque_inputs import UNKNOWN_SERVER
from hermes_mcp_lint.check.config_file import ConfigFile
from hermes_mcp_lint.check.earlier_configs import list_identities
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import replace_file
from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.git.history import get_baseline
from hermes_mcp_lint.host.revision_tree import is_unversioned
from hermes_mcp_lint.secrets.ranges import LiteralMatcher
from hermes_mcp_lint.settings.acceptance_file import (
    SIZE_LIMIT,
    Acceptance,
    Grant,
    get_acceptance_path,
    parse_acceptances,
    serialize_acceptances,
)


def add_acceptances(file: ConfigFile, revision: str) -> ConfigFile:
    """Return `file` with the records whose `id` the acceptance file did not contain at `revision`."""
    config_path = str(file.path)
    path = get_acceptance_path(config_path)
    _, records = _read_records(file, path)
    if not records:
        return file
    baseline = get_baseline(config_path, revision)
    if is_unversioned(baseline, path):
        return file
    earlier_paths = {path, get_acceptance_path(baseline.find_earlier_path(config_path) or config_path)}
    # The earlier content is not parsed, so that it cannot block the commit that repairs it.
    earlier_content = b"".join(baseline.read_file(name, SIZE_LIMIT) or b"" for name in earlier_paths)
    earlier_strings = set(earlier_content.decode(errors="replace").split('"'))
    name = file.masker.mask_name(os.path.basename(config_path))
    records = [record for record in records if record.id not in earlier_strings and record.config == name]
    deployments = [
        replace(deployment, acceptances=tuple(record for record in records if record.resource == resource))
        for deployment, resource in zip(file.deployments, _list_resources(file), strict=True)
    ]
    return replace(file, deployments=tuple(deployments))


def accept_widenings(file: ConfigFile, revision: str, reason: str) -> ConfigFile:
    """Record the widenings of `file` that no record covers yet, and return `file` with the new records."""
    path = get_acceptance_path(str(file.path))
    content, records = _read_records(file, path)
    new_records = [
        Acceptance(
            id=os.urandom(6).hex(),
            date=datetime.now(UTC).date().isoformat(),
            reason=_mask_reason(file, reason),
            config=file.masker.mask_name(os.path.basename(str(file.path))),
            resource=resource,
            widenings=grants,
        )
        for deployment, resource in zip(file.deployments, _list_resources(file), strict=True)
        if (grants := _list_uncovered_grants(file, deployment))
    ]
    if not new_records:
        return file
    with _describe_errors(path):
        replace_file(path, serialize_acceptances(records + new_records), content)
        if is_unversioned(get_baseline(str(file.path), revision), path):
            raise CannotCheck("is ignored by git or outside the repository, so its records do not count")
    return add_acceptances(file, revision)


def _mask_reason(file: ConfigFile, reason: str) -> str:
    """Also mask each masked word of either revision that has the form of a password: a letter and a digit."""
    words = [
        word for side in filter(None, (file, file.previous)) for word in side.masker.index.find_hidden_words(reason)
    ]
    passwords = LiteralMatcher(word for word in words if re.search(r"\d", word) and re.search("[A-Za-z]", word))
    return _mask_text(file, t"{passwords.mask_matches(reason):output}")


def _mask_text(file: ConfigFile, text: Text) -> str:
    masked = file.masker.mask_message(text)
    return file.previous.masker.mask_known_secrets(masked) if file.previous else masked


def _list_uncovered_grants(file: ConfigFile, deployment: Deployment) -> tuple[Grant, ...]:
    reasons = find_acceptance_reasons(deployment)
    grants = [
        grant._replace(message=_mask_text(file, widening.message))
        for widening, grant, _ in list_required_grants(deployment)
        if widening.server == UNKNOWN_SERVER or deployment.is_server_selected(widening.server)
        if not reasons.get(get_merge_key(widening))
    ]
    return tuple(dict.fromkeys(grants))


def _list_resources(file: ConfigFile) -> list[str]:
    """Return a distinct name for each config in `file`; empty for a config that is the whole file."""
    if file.deployments[0].document.kind == "file":
        names = [""] * len(file.deployments)
    else:
        names = [file.masker.mask_name("/".join(identity)) for identity in list_identities(file.deployments)]
    if len(set(names)) < len(names):
        return [f"{name}#{index}" for index, name in enumerate(names, start=1)]
    return names


def _read_records(file: ConfigFile, path: str) -> tuple[bytes | None, list[Acceptance]]:
    with _describe_errors(path):
        content = file.tree.read_file(path, SIZE_LIMIT)
        return content, [] if content is None else parse_acceptances(content)


@contextmanager
def _describe_errors(path: str) -> Iterator[None]:
    try:
        yield
    except CannotCheck as error:
        raise CannotCheck(f"its acceptance file {path} {error}") from None
