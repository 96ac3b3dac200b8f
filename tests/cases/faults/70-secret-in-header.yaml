mcp_servers:
  finder:
    enabled: true
    headers:
      Authorization: Bearer <token>
    url: https://finder.example.com/mcp
