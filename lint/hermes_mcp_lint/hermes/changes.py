"""The table of behavior changes. The version that introduced each key is in the schema.

Columns: last version without, first version with, evidence (`ran`: observed in a running build; `read`: seen
in the source; `said`: reported by others), summary.
"""

from hermes_mcp_lint.hermes.versions import BehaviorChange

SSE_USES_TLS_KEYS = BehaviorChange("0.14.0", "0.15.0", "ran", "`ssl_verify` also applies to SSE")
URL_VALIDATED = BehaviorChange("0.14.0", "0.15.0", "ran", "A `url` must start with http or https")
PREFLIGHT = BehaviorChange("0.15.2", "0.16.0", "read", "Bad headers or TLS keys stall for the whole `connect_timeout`")
BAD_ENTRY_SKIPPED = BehaviorChange("0.16.0", "0.17.0", "ran", "A non-mapping entry does not stop the other servers")
MANAGED_OVERLAY = BehaviorChange("0.16.0", "0.17.0", "ran", "A managed `config.yaml` is merged over the user's")
SAFE_MODE = BehaviorChange("0.16.0", "0.17.0", "ran", "`HERMES_SAFE_MODE=1` loads no server")
DROPS_NETWORK_SHELLS = BehaviorChange("0.16.0", "0.17.0", "ran", "Shell entries that name a network tool are dropped")
DROPS_PERSISTENCE = BehaviorChange(
    "0.17.0", "0.18.0", "ran", "Entries that name a start-up path or a known attack string are dropped"
)
PYYAML_C = BehaviorChange("0.17.0", "0.18.0", "read", "PyYAML's C loader replaces the pure one, and accepts some tabs")
DOUBLE_UNDERSCORE = BehaviorChange("0.18.0", "0.18.1", "ran", "Tool names change from `mcp_s_t` to `mcp__s__t`")
ENV_PREFIX = BehaviorChange("0.18.0", "0.18.1", "ran", "`${env:VAR}` and `${ VAR }` are replaced")
NEEDS_CONNECT_TIMEOUT = BehaviorChange("0.18.0", "0.18.1", "ran", "`connect_timeout: null` fails the server")
ARGS_UNPACKED = BehaviorChange("0.18.0", "0.18.1", "ran", "A string in `args` is passed one character at a time")
GLOBS = BehaviorChange("0.19.0", "0.20.0", "ran", "Filters match `*`, `?` and `[...]`")
ALIKE_TOOLS_DROPPED = BehaviorChange("0.19.0", "0.20.0", "ran", "Tools with the same sanitized name are all dropped")
EMPTY_ENV_PREFIX = BehaviorChange("0.19.0", "0.20.0", "ran", "`${env:VAR}` is also replaced when the value is empty")
CONTEXT_VARIABLES = BehaviorChange("0.20.0", "0.20.1", "ran", "`${userHome}` and `${workspaceFolder}` are replaced")
PORTABLE_PLUGINS = BehaviorChange("0.20.0", "0.20.1", "read", "An enabled plugin's `mcp.json` adds servers")
NATIVE_BEATS_UTILITY = BehaviorChange("0.20.0", "0.20.1", "ran", "A tool named like a utility is no longer dropped")
EMPTY_INCLUDE_BLOCKS = BehaviorChange("0.20.5", "0.20.6", "ran", "`include: []` exposes no tool instead of every tool")
NAMES_CLAMPED = BehaviorChange("0.21.0", "0.21.3", "ran", "Tool names are cut to 64 characters")
SSE_FALLBACK = BehaviorChange("0.21.0", "0.21.3", "ran", "SSE is tried when Streamable HTTP fails")
ARGS_CHECKED = BehaviorChange("0.21.0", "0.21.3", "ran", "A string in `args` fails the server again")
TOOLSET_NAME_SHARED = BehaviorChange("0.21.0", "0.21.3", "ran", "A server named like a built-in toolset is reachable")
BACKUP_FALLBACK = BehaviorChange("0.21.0", "0.21.3", "read", "A discarded file is replaced by its last good backup")
PICKER_KEEPS_EMPTY = BehaviorChange("0.21.2", "0.21.3", "said", "The tool pickers no longer reopen `include: []`")
KEEPALIVE_OPTIONAL = BehaviorChange(
    "0.21.3", "0.21.4", "ran", "`keepalive_interval: null` no longer closes the connection"
)
NUMBERS_AS_SWITCHES = BehaviorChange("0.21.4", "0.21.5", "ran", "The number 0 is false in bool-like keys")
RUAMEL = BehaviorChange("0.21.5", "0.22.2", "ran", "ruamel replaces PyYAML: no duplicate keys; `y`, `n`, `1e3` retyped")
UNSET_VARIABLE_FAILS = BehaviorChange(
    "0.21.5", "0.22.2", "ran", "An unset `${VAR}` in `url` or `headers` fails the server"
)
OWN_LAUNCHERS = BehaviorChange("0.21.5", "0.22.2", "read", "Bare `npx`, `npm`, `node`, `uv` and `uvx` are Hermes's own")
TOOLSET_STRINGS_PARSED = BehaviorChange("0.19.0", "0.22.2", "ran", "A toolset list written as a string is parsed")
BUILT_INS_REVISED = BehaviorChange("0.19.0", "0.22.2", "ran", "Built-in toolsets gain `connections` and lose `spotify`")
CRON_FAILS_CLOSED = BehaviorChange("0.19.0", "0.22.2", "ran", "A cron job with `enabled_toolsets: []` gets no server")
HEADER_PAIRS_FAIL = BehaviorChange("0.19.0", "0.22.2", "ran", "`headers` written as a list of pairs fails the server")
DOTENV_BOM_IGNORED = BehaviorChange("0.19.0", "0.22.2", "ran", "A byte-order mark in `.env` is ignored")
LOOPBACK_BYPASSES_PROXY = BehaviorChange("0.19.0", "0.22.2", "read", "Loopback servers never use a proxy")
OWN_PROXY_SELECTION = BehaviorChange("0.20.4", "0.22.2", "read", "`socks://` and any `NO_PROXY` entry are accepted")
CLIENT_NAME_DEFAULTS = BehaviorChange("0.19.0", "0.22.2", "read", "Figma gets an `oauth.client_name` that it accepts")
CLIENT_CHANGE_DROPS_TOKENS = BehaviorChange("0.19.0", "0.22.2", "read", "A new `oauth.client_id` deletes stored tokens")
REGISTERED_PORT_REUSED = BehaviorChange("0.16.0", "0.19.0", "read", "A login reuses the registered callback port")
MCP_SDK_2 = BehaviorChange("0.19.0", "0.20.4", "said", "HTTP servers work with version 2 of the `mcp` package")
EMPTY_CWD_FAILS = BehaviorChange("0.20.0", "0.22.2", "ran", "An empty `cwd` other than null fails the server")
CHILD_GETS_HOME = BehaviorChange("0.22.2", "0.23.0", "read", "A stdio server receives `HERMES_HOME`")
DISABLED_KEY = BehaviorChange("0.22.2", "0.23.5", "read", "`disabled: true` turns a server off and overrides `enabled`")
PREFIXED_ALLOWLIST = BehaviorChange("0.22.2", "0.23.5", "read", "`mcp-<name>` in a platform's list equals `<name>`")
DISABLED_SERVER_ALLOWLIST = BehaviorChange(
    "0.22.2", "0.23.5", "read", "A list naming only a disabled server offers none"
)
UNSET_ENV_OMITTED = BehaviorChange("0.22.2", "0.23.5", "read", "An `env` value that is one unset `${VAR}` is omitted")
APPROVALS_SKIP_TRUST = BehaviorChange("0.22.2", "0.23.5", "read", "`approvals.mode: off` skips the `untrusted` prompt")
TOOL_SEARCH = BehaviorChange("0.15.2", "0.16.0", "read", "Tool search defers MCP tools that take 10% of the context")
TOOLS_ALWAYS_DEFERRED = BehaviorChange("0.19.0", "0.20.5", "read", "Tool search defers every MCP tool by default")
MULTIPLEXED_GATEWAY = BehaviorChange(
    "0.19.0", "0.22.2", "ran", "One gateway serves all profiles, with its own `.env` parser"
)
PAGINATION = BehaviorChange("0.16.0", "0.19.0", "ran", "Up to 50 pages of a tool list are read, instead of the first")
TOOLS_NEED_CAPABILITY = BehaviorChange("0.16.0", "0.19.0", "ran", "Only a server that declares `tools` is listed")
CHILD_GETS_SECRETS = BehaviorChange("0.19.0", "0.20.0", "read", "A stdio server receives the variables of `secrets`")
UNKNOWN_PROTOCOL_ACCEPTED = BehaviorChange("0.19.0", "0.22.2", "ran", "`initialize` may return any protocol version")
SAME_ORIGIN_REDIRECTS = BehaviorChange("0.19.0", "0.22.2", "ran", "A redirect to another origin fails the server")
SAMPLING_TOOLS_OPTIONAL = BehaviorChange("0.21.5", "0.22.2", "ran", "`sampling.tools` needs `expose_client_tools`")
