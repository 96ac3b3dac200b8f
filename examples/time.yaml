mcp_servers:
  clock:
    command: mcp-server-time
    args: [--local-timezone, UTC]
    tools:
      exclude: [convert_time]
