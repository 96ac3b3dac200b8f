# snapshot-v2.json was written for this config by hermes-mcp-lint 0.2.0, with --hermes-version 0.19.0.
mcp_servers:
  files:
    command: ${TEST_PYTHON}
    args: ["${TEST_SERVER}", read, --api-key=walrus, "--db=postgres://app:tango@db/x"]
    env: {CONFIRM: n, ROOT: /data, API_TOKEN: "${TEST_SERVER}"}
