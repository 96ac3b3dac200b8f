name: hermes-mcp-lint
description: Check the mcp_servers section of Hermes Agent configs, and annotate the findings.

inputs:
  paths:
    description: >-
      Files, directories or globs (with ** for any depth), separated by spaces or one on each line.
      A side file or settings file selects the configs that read it.
    default: .
  hermes-version:
    description: The target, such as 0.19.0, >=0.20.6 or latest.
    default: ""
  fail-level:
    description: The lowest severity that fails (error, warning or info).
    default: ""
  host:
    description: Set to true to check certificates, commands and variables against this runner.
    default: "false"
  connect:
    description: Set to true to start the config's servers. Refused on a fork's pull request.
    default: "false"
  sarif:
    description: A file to write a SARIF report to.
    default: ""
  since:
    description: >-
      The revision to compare with. By default the base of a pull request and, with new-only or
      fail-on-widening, the commit before a push or the base of a merge group.
    default: ""
  config:
    description: >-
      A settings file to use instead of those in the checkout, whose policies still apply.
      Its paths start at the working directory.
    default: ""
  no-inline-ignores:
    description: Set to true to disable the ignore comments in the configs.
    default: "false"
  new-only:
    description: Set to true to report only the findings that the compared revision did not have.
    default: "false"
  fail-on-widening:
    description: Set to true to fail if the change widens access, or may widen it.
    default: "false"
  allow-accepted:
    description: Set to true to let fail-on-widening pass the widenings that the change records with `tools --accept`.
    default: "false"

runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        LINT_PATHS: ${{ inputs.paths }}
        LINT_HERMES_VERSION: ${{ inputs.hermes-version }}
        LINT_FAIL_LEVEL: ${{ inputs.fail-level }}
        LINT_HOST: ${{ inputs.host }}
        LINT_CONNECT: ${{ inputs.connect }}
        LINT_SARIF: ${{ inputs.sarif }}
        LINT_SINCE: ${{ inputs.since }}
        LINT_CONFIG: ${{ inputs.config }}
        LINT_NO_INLINE_IGNORES: ${{ inputs.no-inline-ignores }}
        LINT_NEW_ONLY: ${{ inputs.new-only }}
        LINT_FAIL_ON_WIDENING: ${{ inputs.fail-on-widening }}
        LINT_ALLOW_ACCEPTED: ${{ inputs.allow-accepted }}
        PUSH_BASE: ${{ github.event_name == 'push' && github.event.before || github.event.merge_group.base_sha }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name || github.event.workflow_run.head_repository.full_name }}
