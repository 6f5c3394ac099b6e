# shellcheck shell=bash
# A stand-in for the original's state-persistence.sh, with the faults that the drop-in must live
# with: only \ and " are escaped, and the file is loaded by sourcing it.
# STAND_IN_FLAVOUR is november or december.

[[ -z ${STATE_PERSISTENCE_SOURCED:-} ]] || return 0
export STATE_PERSISTENCE_SOURCED=1
set -euo pipefail

_state_path() {
  echo "${CLAUDE_PROJECT_DIR:-$PWD}/.claude/tmp/workflow_$1.sh"
}

init_workflow_state() {
  STATE_FILE=$(_state_path "${1:-$$}")
  mkdir -p "${STATE_FILE%/*}"
  printf 'export %s="%s"\n' CLAUDE_PROJECT_DIR "${CLAUDE_PROJECT_DIR:-$PWD}" \
    WORKFLOW_ID "${1:-$$}" STATE_FILE "$STATE_FILE" >"$STATE_FILE"
  echo "$STATE_FILE"
}

append_workflow_state() {
  if [[ -z ${STATE_FILE:-} ]]; then
    echo "ERROR: STATE_FILE not set" >&2
    return 1
  elif [[ $STAND_IN_FLAVOUR == december && $2 == [[{]* && $1 != *_JSON ]]; then
    echo "ERROR: append_workflow_state only supports scalar values" >&2
    return 1
  fi
  local value=${2//\\/\\\\}
  printf 'export %s="%s"\n' "$1" "${value//\"/\\\"}" >>"$STATE_FILE"
}

load_workflow_state() {
  local file
  file=$(_state_path "${1:-$$}")
  if [[ ! -f $file ]]; then
    echo "CRITICAL ERROR: Workflow state file not found" >&2
    return 2
  fi
  # shellcheck source=/dev/null
  source "$file"
  [[ $STAND_IN_FLAVOUR == november || $# != 1 ]] || return 3
}
