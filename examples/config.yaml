mcp_servers:
  docs:
    command: npx
    args: [-y, "@upstash/context7-mcp"]
    tools:
      exclude: [query_docs]
  billing:
    url: https://billing.example.com/mcp
    ssl_verify: no
