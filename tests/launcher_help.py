"""Ask an installed launcher which options it has, and whether an option consumes the next argument.

Each probe is isolated from the network. A container client fails in its option parser, before it contacts an engine.
"""

import json
import os
import re
import shutil
from pathlib import Path

from helpers import require_loopback_only, require_program, run_command, write_file

OPTION_LINE = re.compile(r"^ {1,8}(-{1,2}\w[\w.-]*(?:, -{1,2}\w[\w.-]*)*)", re.MULTILINE)
NPM_SCRIPT = """
const {definitions, shorthands} = require(require.resolve('@npmcli/config/lib/definitions', {paths: [process.argv[1]]}))
console.log(JSON.stringify(Object.keys({...definitions, ...shorthands})))
"""

# The arguments, in which OPTION is replaced, and a pattern of the output if the option consumes the next argument.
MISSING_VALUE = r"requires an argument|Argument expected|expected one argument"
GO_PROBE = (
    "OPTION --first-unknown --second-unknown",
    r"unknown flag: --second-unknown|invalid argument|Unable to parse|resolve module",
)
RUST_PROBE = ("OPTION ./probe --unknown", r"unexpected argument '--unknown'|(invalid value|env file) '\./probe'")
PROBES = {
    "node": ("--version OPTION", MISSING_VALUE),
    "python": ("-V OPTION", MISSING_VALUE),
    "pipx run": ("OPTION", MISSING_VALUE),
    "npx": ("OPTION probe --version", r"(?m)^\d+\.\d+\.\d+$"),
    "npm": ("OPTION probe", r'\A(?![\s\S]*Unknown command: "probe")'),
    "pnpm dlx": RUST_PROBE,
    "uvx": RUST_PROBE,
    "uv run": RUST_PROBE,
    **{f"{engine} {name}".strip(): GO_PROBE for engine in ("docker", "podman") for name in ("", "run", "exec")},
    **{f"docker-compose {name}".strip(): GO_PROBE for name in ("", "run", "exec")},
}


def list_documented_options(line):
    """Return the spellings in the help of the command `line`. npm's help is partial, so its definitions are read."""
    program, *subcommands = line.split()
    executable = require_program(program)
    if program in ("npm", "npx"):
        directory = Path(shutil.which("npm")).resolve().parent
        names = json.loads(run_command("node", "-e", NPM_SCRIPT, directory).stdout)
        return {f"-{name}" if len(name) == 1 else f"--{name}" for name in names}
    matches = OPTION_LINE.findall(run_command(executable, *subcommands, "--help").stdout)
    return {spelling for spellings in matches for spelling in spellings.rstrip(".").split(", ")}


def probe_options(line, spellings):
    """Map each of `spellings` to whether it consumes the next argument. Omit those that the program lacks."""
    program, *subcommands = line.split()
    command = [*require_loopback_only(), require_program(program), *subcommands]
    write_file("#!/bin/sh\n", "node_modules/.bin/probe").chmod(0o755)
    variables = {"UV_OFFLINE": "1", "npm_config_offline": "true", "npm_config_update_notifier": "false"}
    variables["DOCKER_HOST"] = f"unix://{Path.cwd()}/absent.sock"
    arguments, pattern = PROBES[line]
    results = {}
    for spelling in spellings:
        words = arguments.replace("OPTION", spelling).split()
        result = run_command(*command, *words, env=os.environ | variables, timeout=60)
        output = result.stdout + result.stderr
        if not re.search(rf"flag: ('.' in )?{spelling}\s|unexpected argument '{spelling}'", output):
            results[spelling] = bool(re.search(pattern, output))
    return results
