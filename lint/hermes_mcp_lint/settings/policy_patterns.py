"""Finds policy patterns that can never match. Each function returns the defect of `pattern`, or None."""

import re
from fnmatch import translate

_CHARACTER_CLASS = r"\[!?+\]?+[^\]]*+\]"
_HOST_PATTERN = r"[A-Za-z0-9*?._-]+|\[?[0-9A-Fa-f.*]*:[0-9A-Fa-f.*]*:[0-9A-Fa-f:.*]*\]?"
_GLOB_SYNTAX = "is not a glob; the only special forms are `*`, `?` and `[...]`, and each pattern is one list item"
_MAX_OCTET = 255


def find_server_defect(pattern: str) -> str | None:
    literal_text = re.sub(_CHARACTER_CLASS, "?", pattern)
    if re.search(r"^[!^]|[,|{}\\\[]|\$$", literal_text) or "(?!)" in translate(pattern):
        return _GLOB_SYNTAX
    return None


def find_tool_defect(pattern: str) -> str | None:
    server, separator, tool = pattern.partition("/")
    if not separator:
        server, tool = "", pattern
    if (separator and not server) or not tool or pattern.endswith("/") or server != server.strip():
        return "must be TOOL or SERVER/TOOL"
    if re.match(r"mcp(?::|_.*[_*])", pattern if not separator else "") or pattern.startswith(("mcp:", "mcp__")):
        return "is a registered name; write SERVER/TOOL, or `*/TOOL` if the tool's own name starts with `mcp_`"
    if tool.startswith(("mcp__", f"mcp_{server}_")):
        return "has a registered name; write SERVER/TOOL without the prefix"
    if re.search(r"[\s()+$]|_\.\*|^\.\*", re.sub(_CHARACTER_CLASS, "?", tool)):
        return _GLOB_SYNTAX
    return find_server_defect(server) or find_server_defect(tool)


def find_host_defect(pattern: str) -> str | None:
    if not re.fullmatch(_HOST_PATTERN, pattern):
        return "must be an ASCII host without scheme, port or path"
    if pattern.startswith(".") or ".." in pattern:
        return "has an empty label; write `*.example.com` for subdomains"
    is_address = re.fullmatch(r"[\d*?]+(?:\.[\d*?]+)+", pattern)
    if is_address and any(octet.isdigit() and float(octet) > _MAX_OCTET for octet in pattern.split(".")):
        return f"has an octet above {_MAX_OCTET}"
    return None


def find_command_defect(pattern: str) -> str | None:
    if "${" in pattern:
        return "contains a variable, which is not expanded"
    if "://" in pattern or re.match(r"(?:git@|github:|gitlab:|bitbucket:|gist:|file:)", pattern):
        return "has a dot segment, fragment, backslash or space" if re.search(r"\.\.|[\\#\s]", pattern) else None
    if re.match(r"[/~.]|[A-Za-z]:[/\\]", pattern):
        return None
    if pattern.endswith("/") or re.fullmatch(r"@[^/]*", pattern):
        return "names no package; end it with `/*` to allow all below it"
    if re.search(r"\s", pattern):
        return "is a command line; write only the package, image or program"
    if re.search(r"[=<>]|.@|:[^/]*$", pattern):
        return "has a version or tag; packages and images are matched without it"
    return find_server_defect(pattern)
