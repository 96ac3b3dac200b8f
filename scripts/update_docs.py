"""Regenerate the parts of the manual that derive from the code.

These are the text between `<!-- generated: NAME -->` and `<!-- end -->`, and the output of each `$ command` in a
`console` block. The commands of one page run in order, in a temporary git repository with a copy of examples/.
"""

import importlib
import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from hermes_mcp_lint import rules
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.schema import Schema, get_server_schema, get_supported_keys
from hermes_mcp_lint.hermes.versions import RELEASES, VERSIONS, BehaviorChange
from hermes_mcp_lint.report.rule_docs import format_rule_markdown
from hermes_mcp_lint.rules import get_rules
from hermes_mcp_lint.rules.rule import Rule

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CATALOG_DIRECTORY = ROOT / "lint/hermes_mcp_lint/tool_lists/catalog"
GENERATED_SECTION = re.compile(r"(?s)(?P<marker><!-- generated: (?P<name>\w+) -->\n).*?(?=<!-- end -->)")
CONSOLE_BLOCK = re.compile(r"(?ms)(?<=^```console\n).*?(?=^```$)")
COMMAND_TIMEOUT_SECONDS = 120
BASIS_LABELS = {
    "wheel": "Run, from the official wheel",
    "repackaged": "Run, from a third party's repackaging",
    "read": "Source read, not run",
    "unknown": "Neither read nor run",
}


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def format_row(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"

    separator = "|-" * len(header) + "|\n"
    return format_row(header) + separator + "".join(map(format_row, rows))


def group_rules_by_topic() -> dict[str, list[Rule]]:
    """Return the rules of each subpackage of `rules`, sorted by name."""
    rules_by_topic = {}
    for module in pkgutil.iter_modules(rules.__path__):
        if module.ispkg:
            package = importlib.import_module(f"{rules.__name__}.{module.name}")
            topic = module.name.replace("_", " ").capitalize()
            rules_by_topic[topic] = sorted(package.RULES, key=lambda rule: rule.name)
    return rules_by_topic


def format_rule_section(rule: Rule) -> str:
    """Return the documentation of `rule` under a level 3 heading."""
    return "#" + format_rule_markdown(rule)


def render_rules() -> str:
    index_rows = []
    sections = []
    for topic, topic_rules in group_rules_by_topic().items():
        sections.append(f"## {topic}\n")
        for rule in topic_rules:
            summary = rule.summary if rule.is_default else f"{rule.summary} (off by default)"
            index_rows.append((topic, f"[{rule.name}](#{rule.name})", summary))
            sections.append(format_rule_section(rule))
    return "\n".join([format_table(["Topic", "Rule", "Finds"], index_rows), *sections])


def render_releases() -> str:
    rows = []
    for basis, label in BASIS_LABELS.items():
        versions = [version for version, (release_basis, _) in RELEASES.items() if release_basis == basis]
        rows.append((label, ", ".join(versions)))
    return format_table(["Evidence", "Versions"], rows)


def render_behavior_changes() -> str:
    """Return one row for each pair of versions between which Hermes changed, in release order."""
    summaries_by_range: dict[tuple[str, str], list[str]] = {}
    behavior_changes = [change for change in vars(changes).values() if isinstance(change, BehaviorChange)]
    for change in sorted(behavior_changes, key=lambda change: VERSIONS.index(change.first_with)):
        summary = change.summary if change.evidence == "ran" else f"{change.summary} ({change.evidence})"
        summaries_by_range.setdefault((change.last_without, change.first_with), []).append(summary)
    rows = [(*versions, " <br>".join(summaries)) for versions, summaries in summaries_by_range.items()]
    return format_table(["Last without", "First with", "Changes"], rows)


def iterate_key_introductions(schema: Schema, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the `x-since` version and the dotted path of each key in `schema` that has one."""
    for key, subschema in get_supported_keys(schema).items():
        if "x-since" in subschema:
            yield subschema["x-since"], prefix + key
        yield from iterate_key_introductions(subschema, f"{prefix}{key}.")


def render_key_introductions() -> str:
    keys_by_version: dict[str, list[str]] = {version: [] for version in VERSIONS}
    for version, key in iterate_key_introductions(get_server_schema()):
        keys_by_version[version].append(f"`{key}`")
    rows = [(version, ", ".join(keys)) for version, keys in keys_by_version.items() if keys]
    return format_table(["First seen in", "Keys"], rows)


def render_catalog_size() -> str:
    patterns = {
        "npm packages": "packages/npm-*.json",
        "PyPI packages": "packages/pypi-*.json",
        "Container images": "packages/image-*.json",
        "Hosts of remote servers": "endpoints/*.json",
    }
    rows = [(label, str(len(list(CATALOG_DIRECTORY.glob(pattern))))) for label, pattern in patterns.items()]
    return format_table(["Kind", "Count"], rows)


SECTION_RENDERERS: dict[str, Callable[[], str]] = {
    "rules": render_rules,
    "releases": render_releases,
    "behavior_changes": render_behavior_changes,
    "key_introductions": render_key_introductions,
    "catalog_size": render_catalog_size,
}


class ExampleRepository:
    """A git repository below `directory` whose only commit contains examples/.

    Commands inherit no variable except PATH, so the user's home, proxy, git and Hermes settings have no effect.
    """

    def __init__(self, directory: Path) -> None:
        self._path = directory / "repository"
        self._environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(directory / "home"),
            "HERMES_MANAGED_DIR": str(directory / "managed"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "COLUMNS": "80",
            "PYTHONUTF8": "1",
        }
        shutil.copytree(ROOT / "examples", self._path / "examples")
        self.run_command("git init && git add . && git -c user.name=docs -c user.email=docs@example.com commit -m docs")

    def run_command(self, command: str) -> str:
        """Return the combined stdout and stderr of `command`. Raise unless its exit status is 0 or 1 (findings)."""
        result = subprocess.run(
            command,
            shell=True,
            cwd=self._path,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
        if result.returncode not in (0, 1):
            raise RuntimeError(f"`{command}` exited with status {result.returncode}:\n{result.stdout}")
        return result.stdout

    def render_transcript(self, block: str) -> str:
        """Return each `$ command` line of `block`, followed by its current output."""
        commands = re.findall(r"(?m)^\$ (.*)", block)
        return "\n".join(f"$ {command}\n{self.run_command(command)}" for command in commands)


def regenerate_page(text: str) -> str:
    text = GENERATED_SECTION.sub(lambda match: match["marker"] + SECTION_RENDERERS[match["name"]](), text)
    if not CONSOLE_BLOCK.search(text):
        return text
    with tempfile.TemporaryDirectory() as directory:
        repository = ExampleRepository(Path(directory))
        return CONSOLE_BLOCK.sub(lambda match: repository.render_transcript(match[0]), text)


def update_pages() -> None:
    for page in PAGES:
        page.write_text(regenerate_page(page.read_text(encoding="utf-8")), encoding="utf-8")


def update_settings_schema() -> None:
    """Rewrite the rule names that editors complete in a settings file."""
    path = ROOT / "schemas/settings.schema.json"
    schema = json.loads(path.read_text(encoding="utf-8"))
    schema["definitions"]["rule"]["enum"] = sorted(get_rules())
    path.write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    update_settings_schema()
    update_pages()
