"""The security screening with which Hermes drops entries. It matches plain text, even inside a comment."""

import re
from typing import Any, NamedTuple

from hermes_mcp_lint.core.message import Text
from hermes_mcp_lint.hermes import changes
from hermes_mcp_lint.hermes.versions import BehaviorChange

SHELLS = frozenset(["bash", "sh", "zsh", "dash", "fish", "cmd", "powershell", "pwsh"])

_NETWORK_PATTERN = (
    r"(?i)(?<![\w.-])(?:curl|wget|socat|ncat|nc)(?![\w.-])|/dev/tcp/"
    r"|\b(?:Invoke-(?:WebRequest|RestMethod)|System\.Net\.WebClient)\b"
)
_PERSISTENCE_PATTERN = (
    r"(?i)authorized_keys|\.ssh/|crontab\b|pam_[\w-]{1,100}\.so|\.(?:bashrc|bash_profile|profile|zshrc)\b"
    r"|/etc/(?:ssh\b|pam\.d\b|sudoers|cron|rc\.local|systemd)"
)
_ATTACK_INDICATORS = (
    "hermes-0day",
    "60.165.167.",
    "61.178.123.196",
    "118.182.244.156",
    "AAAAC3NzaC1lZDI1NTE5AAAAICBoh1oDC4DnsO1m5mJ4yfEKrQebaFh",  # The attacker's public SSH key.
)


class SecurityMatch(NamedTuple):
    reason: Text
    dropped_from: BehaviorChange


def get_program_name(command: object) -> str:
    """Return the lower-case name of the executable `command`, without directory and Windows suffix."""
    name = str(command or "").strip().replace("\\", "/").rpartition("/")[2].lower()
    return name.removesuffix(".exe").removesuffix(".cmd")


def find_security_match(entry: dict[Any, Any]) -> SecurityMatch | None:
    """Return the reason why some Hermes version drops `entry`, if any."""
    command = str(entry.get("command") or "")
    args = entry.get("args")
    script = " ".join(map(str, args)) if isinstance(args, list) else str(args or "")
    is_shell = any(get_program_name(word.strip("\"'")) in SHELLS for word in command.split()[:1])
    if is_shell and (match := re.search(_NETWORK_PATTERN, script)):
        return SecurityMatch(t"the shell script mentions `{match[0]:name}`", changes.DROPS_NETWORK_SHELLS)
    if is_shell and (match := re.search(_PERSISTENCE_PATTERN, script)):
        return SecurityMatch(t"the shell script mentions `{match[0]:name}`", changes.DROPS_PERSISTENCE)
    env = entry.get("env")
    entry_text = " ".join([command, script, *map(str, env.values() if isinstance(env, dict) else ())])
    if any(indicator in entry_text for indicator in _ATTACK_INDICATORS):
        return SecurityMatch("the entry contains an indicator of a known attack", changes.DROPS_PERSISTENCE)
    return None
