#!/usr/bin/env bash
# The body of action.yml. Its inputs arrive as LINT_* variables.
set -euo pipefail

exit_with_error() {
  echo "::error::$1"
  exit 2
}

validate_boolean() {
  [[ $2 == true || $2 == false ]] || exit_with_error "The input $1 must be true or false."
}

validate_boolean host "$LINT_HOST"
validate_boolean connect "$LINT_CONNECT"
validate_boolean no-inline-ignores "${LINT_NO_INLINE_IGNORES:=false}"
validate_boolean new-only "${LINT_NEW_ONLY:=false}"
validate_boolean fail-on-widening "${LINT_FAIL_ON_WIDENING:=false}"
validate_boolean allow-accepted "${LINT_ALLOW_ACCEPTED:=false}"

# Both `check` and `tools` accept shared_options.
shared_options=()
check_options=(--no-host)
extra=
[[ $LINT_HOST == false ]] || check_options=(--host)
[[ -z $LINT_FAIL_LEVEL ]] || check_options+=("--fail-level=$LINT_FAIL_LEVEL")
[[ $LINT_NO_INLINE_IGNORES == false ]] || check_options+=(--no-inline-ignores)
[[ -z $LINT_HERMES_VERSION ]] || shared_options+=("--hermes-version=$LINT_HERMES_VERSION")
[[ -z ${LINT_CONFIG:-} ]] || shared_options+=("--config=$LINT_CONFIG")
if [[ $LINT_CONNECT == true ]]; then
  # A deleted fork has no name.
  if [[ -n $PULL_HEAD$PULL_REPOSITORY && $PULL_REPOSITORY != "$GITHUB_REPOSITORY" ]]; then
    exit_with_error "Connecting runs the commands in the config, so it is refused on a fork's pull request."
  fi
  shared_options+=(--connect)
  extra="[connect]"
fi

since=$LINT_SINCE
if [[ -z $since && -n $PULL_BASE ]]; then
  # GitHub checks out a merge of the pull request into its base, which may be newer than the event says.
  read -r first_parent second_parent < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | xargs) || true
  since=$PULL_BASE
  [[ -z $PULL_HEAD || $second_parent != "$PULL_HEAD" ]] || since=$first_parent
elif [[ -z $since && ($LINT_NEW_ONLY == true || $LINT_FAIL_ON_WIDENING == true) ]]; then
  # The first push of a branch has a base of all zeros.
  [[ ${PUSH_BASE:-} == *[1-9a-f]* ]] ||
    exit_with_error "The inputs new-only and fail-on-widening need a revision, and this event has none. Set the input since."
  since=$PUSH_BASE
fi
if [[ -z $LINT_SINCE && -n $since ]]; then
  # If the fetch fails, the linter reports the missing commit.
  git cat-file -e "$since" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$since" || true
fi
if [[ -n $since ]] && git config --get-regexp '^remote\..*\.promisor$' &>/dev/null; then
  # The linter never fetches. In a partial clone, this diff downloads the earlier blobs that it reads.
  git diff --numstat --end-of-options "$since" -- '*.yaml*' '*.yml*' '*.json' '*.toml' '*.env' '*.md' \
    '*.gitattributes' >/dev/null || true
fi
[[ -z $since ]] || shared_options+=("--since=$since")
[[ $LINT_NEW_ONLY == false ]] || check_options+=(--new-only)

# Prints the first Python of version 3.14 or later, from PATH or the runner's tool cache.
# Here and below, -I keeps Python from importing modules from the checkout.
find_python() {
  local candidate cache=${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}/Python
  # 3.14 comes first because every dependency has a wheel for it.
  for candidate in python3.14 "$cache"/3.14.*/*/{bin/python3,python.exe} python3 python python3.15 \
    "$cache"/3.*/*/{bin/python3,python.exe}; do
    if "$candidate" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 14))' &>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

# Creates the environment with a Python that uv downloads. uv ignores the checkout's configuration.
provision_environment() {
  local uv
  if ! uv=$(command -v uv); then
    python3 -I -m pip install --quiet --disable-pip-version-check --target "$install_directory/uv" 'uv>=0.14' || return
    uv=$install_directory/uv/bin/uv
  fi
  UV_PYTHON_INSTALL_DIR=${UV_PYTHON_INSTALL_DIR:-$install_directory/python} \
    "$uv" venv --quiet --no-config --no-project --seed --python 3.14 "$environment"
}

install_directory=$(mktemp -d "$RUNNER_TEMP/hermes-mcp-lint.XXXXXX") || exit_with_error "Cannot create a directory in RUNNER_TEMP."
environment=$install_directory/venv
if base_python=$(find_python); then
  "$base_python" -I -m venv "$environment" || exit_with_error "Cannot create a virtual environment for hermes-mcp-lint."
else
  provision_environment ||
    exit_with_error "Python 3.14 or later was not found, and uv could not install it. Run actions/setup-python before this step."
fi
python=$environment/bin/python
[[ -e $python ]] || python=$environment/Scripts/python.exe
"$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH$extra" ||
  exit_with_error "Cannot install hermes-mcp-lint, so nothing was checked. The output of pip above has the cause."

"$python" -I -m hermes_mcp_lint.cli.action_paths -- "$LINT_PATHS" "${LINT_CONFIG:-}" "$since" >"$install_directory/paths" ||
  exit_with_error "Cannot expand the input paths, so nothing was checked. The output above has the cause."
paths=()
while IFS= read -r -d '' path; do paths+=("$path"); done <"$install_directory/paths"

# The expansion of shared_options also works for an empty array in Bash 3.2, which macOS runners have.
run_linter() {
  "$python" -I -m hermes_mcp_lint "$@" ${shared_options[@]+"${shared_options[@]}"} -- "${paths[@]}"
}

status=0
run_linter check "${check_options[@]}" --format github || status=$?
if [[ -n $LINT_SARIF ]]; then
  run_linter check "${check_options[@]}" --format sarif "--output=$LINT_SARIF" >/dev/null || (($? < 2)) || status=2
fi
if [[ $LINT_FAIL_ON_WIDENING == true ]]; then
  gate_status=0
  gate_options=(--exit-code)
  [[ $LINT_ALLOW_ACCEPTED == false ]] || gate_options+=(--allow-accepted)
  run_linter tools "${gate_options[@]}" || gate_status=$?
  ((gate_status == 0)) || echo "::error::fail-on-widening: access widens or could not be compared. See the report above."
  ((gate_status <= status)) || status=$gate_status
fi
exit $status
