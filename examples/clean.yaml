# yaml-language-server: $schema=../schemas/hermes-config.schema.json
mcp_servers:
  docs:
    command: npx
    args: [-y, "@upstash/context7-mcp"]
    tools:
      include: [resolve-library-id, query-docs]
  billing:
    url: https://billing.example.com/mcp
    headers:
      Authorization: Bearer ${BILLING_TOKEN}
    tools:
      exclude: [refund_payment]
      prompts: false
