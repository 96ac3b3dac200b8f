mcp_servers:
  git:
    command: uvx
    args: [mcp-server-git@2026.10.19, --repository, /srv]
