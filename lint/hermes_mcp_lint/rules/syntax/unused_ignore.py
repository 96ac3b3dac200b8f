from hermes_mcp_lint.rules.rule import Rule

# `engine.suppression` implements the check, because it needs the findings of every other rule.
RULE = Rule(
    "unused-ignore",
    "An ignore comment suppresses nothing",
    "An unused comment would suppress a later finding on that line, and a misspelled one has no effect. "
    "Rules that depend on the host, a tool list, a connection or history are never reported as unused.",
    bad="mcp_servers:\n  files:\n    url: https://files.example.com/mcp  # hermes-mcp-lint: ignore[insecure-url]",
    good="mcp_servers:\n  files:\n    url: http://files.example.com/mcp  # hermes-mcp-lint: ignore[insecure-url]",
    reports_unused_ignores=True,
)
