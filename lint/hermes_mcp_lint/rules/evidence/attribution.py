"""Attributes the errors in the shared `mcp-stderr.log` to the servers that failed."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from hermes_mcp_lint.diagnosis.diagnose import Diagnosis, diagnose_output, find_errors
from hermes_mcp_lint.diagnosis.statements import Rank
from hermes_mcp_lint.hermes.launchers import NPM_LAUNCHERS, PYPI_LAUNCHERS, SCRIPT_SUFFIXES, Launcher
from hermes_mcp_lint.hermes.logs import Failure, StderrLog
from hermes_mcp_lint.hermes.server import Server

MAX_START_DURATION = timedelta(minutes=10)
"""A header that is older than this when an outcome is logged belongs to another start."""
VAGUE_KINDS = ("connection-closed", "unknown")
"""The kinds of diagnosis for which Hermes's own reason does not state the cause."""
_COMPARED_ATTEMPTS = 3
_OUTPUT_DELAY = timedelta(milliseconds=50)
"""Hermes can timestamp a server's last line after it has logged the failure."""
_SELF_NAMING_PROGRAMS = {"deno", "docker", "dotnet", "java", "php", "podman", "ruby"}
"""Programs whose errors contain their name, and which other servers rarely run."""
_PYTHON_OUTPUT = r'(?m)^Traceback \(most|^  File "'
_NODE_OUTPUT = r"(?m)node:internal|^npm (?:error|ERR!)"


class Attribution(NamedTuple):
    """`lines`: the raw lines of `output` that may state the server's error; several only if none can be chosen."""

    output: str
    lines: list[str]
    is_certain: bool
    """No other server was launched in the part of the log that was read."""


class _Error(NamedTuple):
    line: str
    rank: int
    context: str
    """`line` with its stack trace."""


@dataclass
class _Suspect:
    """A failed server. `outputs` has one item for each attempt, and `errors` are the candidates in the last.

    `all_errors` are the initial candidates, including the lines that only may be errors.
    """

    outputs: list[str]
    end_time: datetime
    all_errors: dict[str, _Error]
    errors: dict[str, _Error]


def attribute_errors(servers: list[Server], failures: dict[str, Failure], log: StderrLog) -> dict[str, Attribution]:
    """Return the probable error of each server in `failures` that has a launch in `log`."""
    patterns = _build_name_patterns(servers)
    is_certain = len(log.launches) == 1
    suspects = {}
    for server in servers:
        name = str(server.name)
        if name in failures and not server.is_http and (outputs := _list_outputs(name, failures[name], log)):
            # A server that did not exit, as in a timeout, need not have printed an error.
            requires_name = not (is_certain or _has_exited(failures[name]))
            errors = _filter_errors(_find_repeated_errors(outputs), server, patterns, requires_name=requires_name)
            definite_errors = {key: error for key, error in errors.items() if error.rank >= Rank.ERROR}
            suspects[name] = _Suspect(outputs, failures[name].end_time, errors, definite_errors or errors)
    _assign_errors(list(suspects.values()))
    claim_counts = Counter(key for suspect in suspects.values() for key in suspect.errors)
    return {
        name: Attribution(
            suspect.outputs[-1],
            _select_lines(suspect, is_contested=any(claim_counts[key] > 1 for key in suspect.errors)),
            is_certain=is_certain,
        )
        for name, suspect in suspects.items()
    }


def _list_outputs(name: str, failure: Failure, log: StderrLog) -> list[str]:
    """Return what all servers wrote during each of the last attempts of the server `name`."""
    outputs = []
    for end_time in failure.attempt_times[-_COMPARED_ATTEMPTS:] or (failure.time,):
        launches = log.list_launches(name, end_time - MAX_START_DURATION, end_time)
        outputs += [log.get_output(name, launch, end_time + _OUTPUT_DELAY) for launch in launches[-1:]]
    if failure.has_unlogged_retries:
        # An earlier attempt is known to have ended only when the next begins.
        launches = log.list_launches(name, failure.end_time - MAX_START_DURATION, failure.end_time)
        outputs[:0] = [log.get_output(name, launch, failure.end_time) for launch in launches[-_COMPARED_ATTEMPTS:-1]]
    return outputs


def _normalize_line(line: str) -> str:
    """Remove the times, ports and process IDs that differ between attempts."""
    return re.sub(r"\b[\da-f-]{8,}\b|\d+", "", line.strip())


def _find_repeated_errors(outputs: list[str]) -> dict[str, _Error]:
    """Return the errors of the last attempt by normalized line; if some occur in every attempt, only those."""
    lines = outputs[-1].splitlines()
    errors = {
        _normalize_line(item.line): _Error(item.line, item.rank, _get_context(lines, item.line_index))
        for item in _merge_continuations(find_errors(outputs[-1], str), lines)
    }
    earlier_keys = [{_normalize_line(item.line) for item in find_errors(output, str)} for output in outputs[:-1]]
    return {key: error for key, error in errors.items() if all(key in keys for keys in earlier_keys)} or errors


def _merge_continuations(errors: list[Diagnosis], lines: list[str]) -> list[Diagnosis]:
    """Keep the most specific of an error and the errors indented below it, since one process wrote them all."""
    groups: list[list[Diagnosis]] = []
    for error in errors:
        start = groups[-1][-1].line_index + 1 if groups else 0
        if groups and all(line.startswith((" ", "\t")) for line in lines[start : error.line_index + 1]):
            groups[-1].append(error)
        else:
            groups.append([error])
    return [max(group, key=lambda error: (error.kind != "unknown", error.rank)) for group in groups]


def _get_context(lines: list[str], index: int) -> str:
    """Python prints the stack before the error, and Node.js and Java after it."""
    start, end = index, index + 1
    while start and lines[start - 1].startswith((" ", "\t")):
        start -= 1
    if not lines[start].startswith('  File "'):
        start = index
    while end < len(lines) and lines[end].startswith((" ", "\t", "- ", "Require stack")):
        end += 1
    return "\n".join(lines[start:end])


def _build_name_patterns(servers: list[Server]) -> dict[str, str]:
    """Map each server to a regular expression for the names that only its entry has."""
    terms = {str(server.name): _list_terms(server) for server in servers if not server.is_http}
    counts = Counter(term for items in terms.values() for term in items)
    unique_terms = {
        name: [_build_term_pattern(term) for term in items if counts[term] == 1] for name, items in terms.items()
    }
    return {name: "|".join(items) for name, items in unique_terms.items() if items}


def _build_term_pattern(term: str) -> str:
    """Match `term` unless it is a part of a longer name."""
    return (r"(?<![\w-])" if term[0].isalnum() else "") + re.escape(term) + (r"(?![\w-])" if term[-1].isalnum() else "")


def _list_terms(server: Server) -> set[str]:
    """Return the server's script, package and variable names in lowercase, and its own name as a path or a prefix."""
    name = str(server.name)
    terms = {f"/{name}/", f"[{name}]", f"{name}-mcp", f"{name}_mcp", f"mcp-{name}", f"mcp_{name}"}
    terms.update(str(variable) for variable in server.get_pairs("env") if "_" in str(variable))
    command = str(server.expanded.get("command", ""))
    terms.update({os.path.basename(command)} & _SELF_NAMING_PROGRAMS)
    for word in (command, *server.arguments):
        if word.endswith(SCRIPT_SUFFIXES) or "mcp" in os.path.basename(word):
            terms.add(word)
    package = server.launch.package if server.launch else None
    if package:
        terms.update((package.name, package.name.replace("-", "_")))
    return {term.lower() for term in terms if term.lower() != "mcp"}


def _has_exited(failure: Failure) -> bool:
    diagnoses = (diagnose_output(reason, str) for reason in failure.reasons)
    return all(diagnosis.kind in VAGUE_KINDS for diagnosis in diagnoses if diagnosis)


def _filter_errors(
    errors: dict[str, _Error], server: Server, patterns: dict[str, str], *, requires_name: bool
) -> dict[str, _Error]:
    """Return the errors that name `server`, or else those that name no other server and fit its runtime."""
    own_errors, anonymous_errors = {}, {}
    runtime_pattern = _get_foreign_runtime_pattern(server)
    for key, error in errors.items():
        owners = {name for name, pattern in patterns.items() if re.search(pattern, error.context.lower())}
        if str(server.name) in owners:
            own_errors[key] = error
        elif not (owners or requires_name or (runtime_pattern and re.search(runtime_pattern, error.context))):
            anonymous_errors[key] = error
    return own_errors or anonymous_errors


def _get_foreign_runtime_pattern(server: Server) -> str | None:
    launcher = server.launch.launcher if server.launch else None
    if launcher in (*NPM_LAUNCHERS, Launcher.NODE):
        return _PYTHON_OUTPUT
    return _NODE_OUTPUT if launcher in (*PYPI_LAUNCHERS, Launcher.UV_RUN, Launcher.PYTHON) else None


def _assign_errors(suspects: list[_Suspect]) -> None:
    """Use the definite errors first. Servers that outnumber them then also get the lines that only may be errors."""
    _eliminate_claimed_errors(suspects)
    _pair_by_order(suspects)
    claim_counts = Counter(key for suspect in suspects for key in suspect.errors)
    assigned_keys = {key for key, count in claim_counts.items() if count == 1}
    for suspect in suspects:
        output = _normalize_line(suspect.outputs[-1])
        if all(claim_counts[key] > max(output.count(key), 1) for key in suspect.errors):
            suspect.errors = {key: error for key, error in suspect.all_errors.items() if key not in assigned_keys}
    _eliminate_claimed_errors(suspects)
    _pair_by_order(suspects)


def _eliminate_claimed_errors(suspects: list[_Suspect]) -> None:
    """An error that is the only candidate of one server is not the error of a server that has others."""
    for _ in suspects:
        claimed_keys = {key for suspect in suspects if len(suspect.errors) == 1 for key in suspect.errors}
        for suspect in suspects:
            errors = {key: error for key, error in suspect.errors.items() if key not in claimed_keys}
            suspect.errors = errors or suspect.errors


def _pair_by_order(suspects: list[_Suspect]) -> None:
    """Servers that share candidates printed their errors in the order of their final attempts."""
    remaining = sorted((suspect for suspect in suspects if len(suspect.errors) > 1), key=lambda item: item.end_time)
    while remaining:
        group_keys = set(remaining[0].errors)
        for _ in remaining:
            group_keys.update(*(suspect.errors for suspect in remaining if not group_keys.isdisjoint(suspect.errors)))
        group = [suspect for suspect in remaining if not group_keys.isdisjoint(suspect.errors)]
        remaining = [suspect for suspect in remaining if group_keys.isdisjoint(suspect.errors)]
        if len(group) > 1:
            _keep_best_pairings(group)


def _keep_best_pairings(group: list[_Suspect]) -> None:
    """Keep the candidates that are in an order-preserving assignment to all of `group` with the highest total rank."""
    ordered_keys = list(_find_repeated_errors([max((suspect.outputs[-1] for suspect in group), key=len)]))
    keys = list(dict.fromkeys([*ordered_keys, *(key for suspect in group for key in suspect.errors)]))
    prefix_scores = _score_pairings(group, keys)
    suffix_scores = _score_pairings(group[::-1], keys[::-1])[::-1]
    best_score = max(prefix_scores[-1].values(), default=None)
    if best_score is None:
        return
    for suspect, prefix, suffix in zip(group, prefix_scores, suffix_scores, strict=True):
        suspect.errors = {
            key: error
            for key, error in suspect.errors.items()
            if key in prefix and key in suffix and prefix[key] + suffix[key] - error.rank == best_score
        }


def _score_pairings(group: list[_Suspect], keys: list[str]) -> list[dict[str, int]]:
    """For each suspect and key, return the highest total rank if the earlier suspects get earlier keys."""
    rows: list[dict[str, int]] = []
    for suspect in group:
        row = {}
        earlier_score = None if rows else 0
        for key in keys:
            if earlier_score is not None and key in suspect.errors:
                row[key] = earlier_score + suspect.errors[key].rank
            if rows and key in rows[-1]:
                earlier_score = max(earlier_score or 0, rows[-1][key])
        rows.append(row)
    return rows


def _select_lines(suspect: _Suspect, *, is_contested: bool) -> list[str]:
    if not suspect.errors:
        return _find_repeated_line(suspect.outputs)
    lines = [error.line for error in sorted(suspect.errors.values(), key=lambda error: -error.rank)]
    if is_contested or len(lines) == 1:
        return lines
    best = diagnose_output(suspect.outputs[-1], str)
    return [best.line] if best and best.line in lines else lines[:1]


def _find_repeated_line(outputs: list[str]) -> list[str]:
    """Return the last line that every attempt printed, for a server that states its error in its own words."""
    if len(outputs) == 1 or find_errors(outputs[-1], str):
        return []
    return [line for line in outputs[-1].splitlines() if line.strip() and all(line in text for text in outputs)][-1:]
