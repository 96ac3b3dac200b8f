# Fixed flags stand in `entry`, since a user's `args` would replace ours.
# `always_run` covers a commit that only deletes files, which pre-commit does not pass; the hook asks git for them.
- id: hermes-mcp-lint
  name: hermes-mcp-lint
  description: Check the mcp_servers section of Hermes Agent configs.
  entry: hermes-mcp-lint check --skip-unrelated --pre-commit
  language: python
  files: '(?i)\.(ya?ml([.-](example|sample|template|redacted|sanitized|dist|default))?|j2|jinja2?|tpl|tmpl|gotmpl|json|toml|env|yaml\.good\.[^/]*)$|(^|/)plugins/.*\.py$'
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: hermes-mcp-lint-fix
  name: hermes-mcp-lint --fix
  description: Apply the safe fixes to Hermes Agent configs, and report what is left.
  entry: hermes-mcp-lint check --skip-unrelated --pre-commit --fix
  language: python
  files: '(?i)\.(ya?ml([.-](example|sample|template|redacted|sanitized|dist|default))?|j2|jinja2?|tpl|tmpl|gotmpl|json|toml|env|yaml\.good\.[^/]*)$|(^|/)plugins/.*\.py$'
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
