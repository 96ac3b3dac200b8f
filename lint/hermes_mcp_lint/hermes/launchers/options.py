"""Table-driven scanning of command-line options, and the `Launch` that accumulates them."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from hermes_mcp_lint.hermes.launchers.model import Argument, Launch, OpaqueReason, Option, OptionRole


class OptionSpec(NamedTuple):
    name: str
    value_count: int


class Syntax(NamedTuple):
    """How a tool reads its options.

    `tables` are constants of the module `tables`; a later one overrides an earlier one. Every argument after one of
    `final_options` is an operand. `is_interspersed` allows options after an operand, and `has_negations` makes every
    `--no-NAME` a flag.
    """

    tables: tuple[str, ...]
    roles: Mapping[OptionRole, tuple[str, ...]] = {}
    final_options: tuple[str, ...] = ()
    is_interspersed: bool = False
    has_negations: bool = False


class ScanResult(NamedTuple):
    """`is_ambiguous`: an unknown option before the first operand may take a value, or one abbreviates a known one."""

    options: list[Option]
    operands: list[Argument]
    is_ambiguous: bool


class LaunchBuilder:
    """Accumulates `launch` while wrappers and launchers are removed from the front of a command."""

    def __init__(self, program: Argument) -> None:
        self.launch = Launch(program)

    def read_options(self, tool: str, syntax: Syntax, words: Sequence[Argument]) -> ScanResult:
        """Scan `words` and record the options of `tool`."""
        result = scan_options(tool, syntax, words)
        self.record_options(result)
        return result

    def record_options(self, result: ScanResult) -> None:
        self.launch = self.launch._replace(options=(*self.launch.options, *result.options))
        if result.is_ambiguous:
            self.mark_opaque(OpaqueReason.UNKNOWN_OPTION)
        for option in result.options:
            if option.role is OptionRole.INLINE_CODE:
                self.mark_opaque(OpaqueReason.SCRIPT)
                self.record_script(option.value or next(iter(result.operands), None))

    def record_script(self, script: Argument | None) -> None:
        if self.launch.script is None:
            self.launch = self.launch._replace(script=script)

    def mark_opaque(self, reason: OpaqueReason) -> None:
        if self.launch.opaque_reason is None:
            self.launch = self.launch._replace(opaque_reason=reason)


@cache
def load_table(tables: tuple[str, ...]) -> dict[str, OptionSpec]:
    """Return the options in `tables` by spelling."""
    specs = {}
    for item in " ".join(tables).split():
        spellings = item.rstrip("=").split("|")
        spec = OptionSpec(spellings[-1], item.count("="))
        for spelling in spellings:
            specs[spelling] = spec
    return specs


def scan_options(tool: str, syntax: Syntax, words: Sequence[Argument]) -> ScanResult:
    """Separate `words` into the options of `tool` and its operands."""
    table = load_table(syntax.tables)
    options = []
    operands: list[Argument] = []
    is_ambiguous = False
    remaining = iter(words)
    for word in remaining:
        if word.text == "--":
            break
        if not word.text.startswith("-") or word.text == "-":
            operands.append(word)
            if syntax.is_interspersed:
                continue
            break
        for spelling, spec, attached_value in _split_option(word.text, syntax):
            name = spec.name if spec else spelling
            values = [] if attached_value is None else [Argument(attached_value, word.index)]
            if spec:
                values += islice(remaining, max(spec.value_count - len(values), 0))
            elif (not values and not operands) or _is_abbreviation(spelling, syntax):
                is_ambiguous = True
            value = next(iter(values), None)
            is_known = name in table or name.replace("--no-", "--", 1) in table
            options.append(Option(tool, name, word.index, value, _get_role(name, syntax), is_known))
        if options[-1].name in syntax.final_options:
            break
    return ScanResult(options, [*operands, *remaining], is_ambiguous=is_ambiguous)


def _split_option(text: str, syntax: Syntax) -> list[tuple[str, OptionSpec | None, str | None]]:
    """Return the spelling, specification and attached value of each option in `text`, such as `-it` or `--a=b`."""
    table = load_table(syntax.tables)
    spelling, separator, value = text.partition("=")
    if spelling in table or text.startswith("--"):
        spec = table.get(spelling)
        if spec is None and syntax.has_negations and spelling.startswith("--no-"):
            spec = OptionSpec(spelling, 0)
        return [(spelling, spec, value if separator else None)]
    cluster: list[tuple[str, OptionSpec | None, str | None]] = []
    for end, letter in enumerate(text[1:], start=2):
        spelling = f"-{letter}"
        spec = table.get(spelling)
        if spec is None:
            return [*cluster, (spelling, None, None)]
        if spec.value_count or text.startswith("=", end):
            return [*cluster, (spelling, spec, text[end:].removeprefix("=") or None)]
        cluster.append((spelling, spec, None))
    return cluster


def _is_abbreviation(spelling: str, syntax: Syntax) -> bool:
    """npm and argparse accept a prefix of a long option, such as `--regi=URL`."""
    return any(known.startswith(spelling) for known in load_table(syntax.tables))


def _get_role(name: str, syntax: Syntax) -> OptionRole | None:
    if name.endswith("registry"):  # Includes `--@scope:registry` and pnpm's `--config.registry`.
        return OptionRole.PACKAGE_SOURCE
    return next((role for role, names in syntax.roles.items() if name in names), None)
