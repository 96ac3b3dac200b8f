mcp_servers:
  files:
    command: files-mcp
    tools:
      include:
  tracker:
    command: tracker-mcp
    tools:
      include: [list_issues, delete_issue]
      exclude: [delete_issue]
  database:
    command: database-mcp
    tools:
      exclude: [mcp__database__drop_table]
  billing:
    url: https://billing.example.com/mcp
    ssl_verify: false
    client_cert: /etc/billing/absent.pem
