mcp_servers:
  forge:
    command: npx
    args: ["-y", "@example/forge-mcp"]
    env:
      FORGE_ACCESS_TOKEN: <token>
