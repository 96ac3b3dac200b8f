"""Install the packages of catalog_probes.toml, run each without network access, and update the server catalog.

A run records the version, the tools with their read-only hints, and each variable of the probe without which
the server exits, and the registry's deprecation notice. Facts from other sources are kept. After editing a catalog
file manually, run with `--index-only`. Requires Linux (`unshare`, `ip`), npm and the `dev` extra.
"""

import argparse
import datetime
import importlib.metadata
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import anyio
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client, types
from uv import find_uv_bin

CATALOG_DIRECTORY = Path(__file__).parent.parent / "lint/hermes_mcp_lint/tool_lists/catalog"
PROBES_FILE = Path(__file__).with_name("catalog_probes.toml")
# The PID namespace ends the server's children together with the server.
ISOLATION_COMMAND = ["unshare", "-rnp", "--kill-child", "sh", "-c", 'ip link set lo up && exec env -i "$@"', "sh"]
INSTALL_TIMEOUT_SECONDS = 240
LIST_TIMEOUT_SECONDS = 60
DUMMY_VALUE = "unused"
INACTIVE_CLASSIFIER = "Development Status :: 7 - Inactive"

type JsonObject = dict[str, Any]
type ToolHints = dict[str, bool | None]


class Probe(NamedTuple):
    """The command line and the dummy variables that start one package's server."""

    ecosystem: str
    name: str
    command: list[str]
    variables: dict[str, str]

    @property
    def catalog_path(self) -> Path:
        return (
            CATALOG_DIRECTORY / "packages" / f"{self.ecosystem}-{self.name.removeprefix('@').replace('/', '--')}.json"
        )


class Installation(NamedTuple):
    bin_directory: Path
    version: str


class ServerExitedError(Exception):
    """The server process ended before it listed its tools."""


def load_probes() -> list[Probe]:
    probes = []
    for ecosystem, command_lines in tomllib.loads(PROBES_FILE.read_text()).items():
        for name, command_line in command_lines.items():
            words = shlex.split(command_line)
            variables = {}
            while "=" in words[0]:
                variable, _, value = words.pop(0).partition("=")
                variables[variable] = value or DUMMY_VALUE
            probes.append(Probe(ecosystem, name, words, variables))
    return probes


def run_installer(*command: str | Path) -> None:
    subprocess.run(command, check=True, timeout=INSTALL_TIMEOUT_SECONDS, stdout=subprocess.DEVNULL)


def install_npm_package(name: str, directory: Path) -> Installation:
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    run_installer("npm", "install", "--prefix", directory, *options, f"{name}@latest")
    locked = json.loads((directory / "package-lock.json").read_text())["packages"][f"node_modules/{name}"]
    return Installation(directory / "node_modules/.bin", locked["version"])


def install_pypi_package(name: str, directory: Path) -> Installation:
    run_installer(find_uv_bin(), "venv", "--quiet", "--clear", "--python", sys.executable, directory)
    run_installer(find_uv_bin(), "pip", "install", "--quiet", "--python", directory / "bin/python", name)
    search_path = [str(path) for path in directory.glob("lib/*/site-packages")]
    [distribution] = importlib.metadata.distributions(name=name, path=search_path)
    return Installation(directory / "bin", distribution.version)


def fetch_npm_notice(name: str) -> str | None:
    """Return the `deprecated` text of the latest release, without the sentences that contain a URL."""
    command = ["npm", "view", f"{name}@latest", "deprecated"]
    notice = subprocess.check_output(command, text=True, timeout=INSTALL_TIMEOUT_SECONDS).strip()
    sentences = [sentence for sentence in re.split(r"(?<=\.)\s+", notice) if "://" not in sentence]
    return " ".join(["npm `deprecated`:", *sentences]) if notice else None


def fetch_pypi_notice(name: str) -> str | None:
    """Return a notice if every release is yanked, or if the latest one is classified as inactive."""
    with tempfile.TemporaryDirectory() as directory:
        command = [
            find_uv_bin(),
            "pip",
            "install",
            "--no-deps",
            "--python",
            sys.executable,
            "--target",
            directory,
            name,
        ]
        result = subprocess.run(command, capture_output=True, text=True, timeout=INSTALL_TIMEOUT_SECONDS, check=False)
        if result.returncode and "yanked" in result.stderr:
            return "PyPI: yanked"
        result.check_returncode()
        [distribution] = importlib.metadata.distributions(name=name, path=[directory])
        is_inactive = INACTIVE_CLASSIFIER in distribution.metadata.get_all("Classifier", [])
    return f"PyPI: {INACTIVE_CLASSIFIER}" if is_inactive else None


def refresh_deprecation(probe: Probe) -> None:
    """Record the registry's notice, unless another source is cited. A mirror may omit notices, so none is removed."""
    notice = fetch_npm_notice(probe.name) if probe.ecosystem == "npm" else fetch_pypi_notice(probe.name)
    entry = json.loads(probe.catalog_path.read_text())
    previous = entry.get("deprecation", {})
    print(f"  {notice or 'no deprecation notice'}")
    if previous and previous["source"]["kind"] != "registry":
        return
    if notice:
        source = {"kind": "registry", "reference": notice, "date": datetime.date.today().isoformat()}
        write_json(probe.catalog_path, entry | {"deprecation": previous | {"source": source}})
    elif previous:
        print("  the catalog records a notice: remove it manually if it was withdrawn")


async def reject_request(_context: object, _parameters: object) -> types.ErrorData:
    return types.ErrorData(code=types.INVALID_REQUEST, message="This client only lists tools")


async def request_tools(parameters: StdioServerParameters, log_file: TextIO) -> ToolHints:
    tools: ToolHints = {}
    # Hermes declares sampling and elicitation, and some servers list further tools to such clients.
    callbacks = {"sampling_callback": reject_request, "elicitation_callback": reject_request}
    async with stdio_client(parameters, log_file) as streams, ClientSession(*streams, **callbacks) as session:
        with anyio.fail_after(LIST_TIMEOUT_SECONDS):
            await session.initialize()
            page_request = None
            while True:
                page = await session.list_tools(params=page_request)
                for tool in page.tools:
                    tools[tool.name] = tool.annotations.read_only_hint if tool.annotations else None
                if not page.next_cursor:
                    return dict(sorted(tools.items()))
                page_request = types.PaginatedRequestParams(cursor=page.next_cursor)


def list_tools(probe: Probe, installation: Installation, *, omitted_variable: str | None = None) -> ToolHints:
    """Run the server with loopback only, an empty HOME and the probe's variables except `omitted_variable`."""
    log_path = installation.bin_directory.parent / f"stderr-{omitted_variable or 'complete'}.log"
    with tempfile.TemporaryDirectory() as home_directory, log_path.open("w") as log_file:
        variables = probe.variables | {
            "HOME": home_directory,
            "PATH": f"{installation.bin_directory}{os.pathsep}{os.environ['PATH']}",
        }
        assignments = [f"{name}={value}" for name, value in variables.items() if name != omitted_variable]
        program, *arguments = probe.command
        launcher, *options = [*ISOLATION_COMMAND, *assignments, str(installation.bin_directory / program), *arguments]
        parameters = StdioServerParameters(command=launcher, args=options, cwd=home_directory)
        try:
            return anyio.run(request_tools, parameters, log_file)
        except ExceptionGroup as errors:
            if errors.subgroup(lambda error: isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED):
                raise ServerExitedError(log_path.read_text(errors="replace")[-400:]) from errors
            raise


def exits_without_variable(probe: Probe, installation: Installation, variable: str) -> bool:
    try:
        list_tools(probe, installation, omitted_variable=variable)
    except ServerExitedError:
        return True
    except ExceptionGroup as errors:
        print(f"  inconclusive without {variable}: {errors!r}")
    return False


def merge_requirements(previous: list[JsonObject], variables: list[str], source: JsonObject) -> list[JsonObject]:
    """Replace the requirements from an earlier run by `variables`; keep reviewed alternatives and other sources."""
    by_name = {requirement["name"]: requirement for requirement in previous}
    merged = {name: requirement for name, requirement in by_name.items() if requirement["source"]["kind"] != "run"}
    for name in variables:
        if name not in by_name:
            print(f"  new requirement {name}: review the package for `alternatives` and `unless_arguments`")
        merged[name] = by_name.get(name, {}) | {"name": name, "prevents_startup": True, "source": source}
    return list(merged.values())


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1) + "\n")


def refresh_package(probe: Probe, install_root: Path) -> None:
    path = probe.catalog_path
    install = install_npm_package if probe.ecosystem == "npm" else install_pypi_package
    installation = install(probe.name, install_root / path.stem)
    tools = list_tools(probe, installation)
    entry = json.loads(path.read_text()) if path.exists() else {"ecosystem": probe.ecosystem, "name": probe.name}
    # A variable reviewed as optional can be replaced by something that the probe lacks, such as a stored login.
    optional_names = entry.get("optional_credentials", {}).get("names", [])
    candidates = [name for name in probe.variables if name not in optional_names]
    required = [name for name in candidates if exits_without_variable(probe, installation, name)]
    source = {
        "kind": "run",
        "reference": shlex.join(probe.command),
        "date": datetime.date.today().isoformat(),
        "version": installation.version,
    }
    entry.setdefault("programs", probe.command[:1])
    entry["tools"] = {"read_only_hints": tools, "source": source}
    entry["required_variables"] = merge_requirements(entry.get("required_variables", []), required, source)
    write_json(path, entry)
    print(f"  version {installation.version}, {len(tools)} tools, exits without {required}")


def build_index() -> JsonObject:
    """Map each package name and program name to the stem of its file in packages/."""
    index: JsonObject = {"npm": {}, "pypi": {}, "image": {}, "program": {}}
    for path in sorted((CATALOG_DIRECTORY / "packages").glob("*.json")):
        entry = json.loads(path.read_text())
        index[entry["ecosystem"]][entry["name"]] = path.stem
        for program in entry.get("programs", []):
            index["program"][program] = path.stem
    index["host"] = sorted(path.stem for path in (CATALOG_DIRECTORY / "endpoints").glob("*.json"))
    return index


def refresh_packages(probes: list[Probe], install_directory: Path | None, *, deprecations_only: bool) -> list[str]:
    """Refresh each of `probes` and return the names that failed."""
    failed_names = []
    for probe in probes:
        print(probe.ecosystem, probe.name, flush=True)
        with nullcontext(install_directory) if install_directory else tempfile.TemporaryDirectory() as install_root:
            try:
                if probe.catalog_path.exists():
                    refresh_deprecation(probe)  # First, because a yanked package cannot be installed.
                if not deprecations_only:
                    refresh_package(probe, Path(install_root).resolve())
            except (subprocess.SubprocessError, ServerExitedError, ExceptionGroup) as error:
                print(f"  failed: {error!r}")
                failed_names.append(probe.name)
    return failed_names


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", help="package names (default: all probes)")
    parser.add_argument("--index-only", action="store_true", help="only rebuild index.json")
    parser.add_argument("--deprecations-only", action="store_true", help="only record the registries' notices")
    parser.add_argument("--install-directory", type=Path, help="keep packages and stderr logs here for review")
    options = parser.parse_args()
    probes = [probe for probe in load_probes() if not options.packages or probe.name in options.packages]
    if unknown_names := set(options.packages) - {probe.name for probe in probes}:
        parser.error(f"not in {PROBES_FILE.name}: {', '.join(sorted(unknown_names))}")
    if options.index_only:
        probes = []
    failed_names = refresh_packages(probes, options.install_directory, deprecations_only=options.deprecations_only)
    write_json(CATALOG_DIRECTORY / "index.json", build_index())
    return f"Not refreshed: {', '.join(failed_names)}" if failed_names else None


if __name__ == "__main__":
    sys.exit(main())
