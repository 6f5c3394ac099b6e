set -euo pipefail

if [[ -z ${CLAUDE_PROJECT_DIR:-} ]]; then
  CLAUDE_PROJECT_DIR=$(git rev-parse --show-toplevel 2>/dev/null || pwd)
fi
export CLAUDE_PROJECT_DIR

# Succeeds where the original's December behaviour is wanted over November's.
_wfsm_december() {
  local flavour=@FLAVOUR@
  [[ $flavour == december ]]
}

_wfsm_say() {
  printf '%s\n' "$@" >&2
}

# _wfsm_exec CALL: becomes the wfsm that wrote this file or, where that is gone, the one on PATH.
_wfsm_exec() {
  # shellcheck disable=SC2016 # The paths may hold a $.
  local python=@PYTHON@ packages=@PACKAGES@ setting
  # Callers assign these without exporting them.
  for setting in "${!WORKFLOW_CLASSIFICATION_@}" WFSM_HOME; do
    export "${setting?}"
  done
  # The original takes a timeout of 0 to mean that a model is not waited for.
  if [[ ${WORKFLOW_CLASSIFICATION_TIMEOUT:-} == 0 ]]; then
    WORKFLOW_CLASSIFICATION_TIMEOUT=0.001
  fi
  if [[ -x $python && -f $packages/commands/entry.py ]]; then
    # PYTHONPATH may hold a package with one of wfsm's names, so wfsm's go first.
    exec "$python" -P -c 'import sys; sys.path.insert(0, sys.argv.pop(1))
from commands.entry import main; sys.exit(main())' "$packages" shell-call "$1"
  elif type -P wfsm >/dev/null; then
    exec wfsm shell-call "$1"
  fi
}

# _wfsm_ask CALL ARGUMENT...: fills the caller's associative array `reply`, or fails and leaves
# the cause in reply[error]. The reply is read as data, never evaluated.
_wfsm_ask() {
  local key value
  reply=([error]="wfsm did not answer. If it has moved, run 'wfsm install shell' again.")
  while IFS= read -r -d '' key && IFS= read -r -d '' value; do
    reply["$key"]=$value
  done < <(printf '%s\0' "${@:2}" 2>/dev/null | _wfsm_exec "$1")
  [[ -z ${reply[error]} ]]
}

# As _wfsm_ask, but a failure is also reported.
_wfsm_demand() {
  if ! _wfsm_ask "$@"; then
    _wfsm_say "ERROR: ${reply[error]}"
    return 1
  fi
}

# Exports the plan that the request just classified asks to revise, if it names one.
_wfsm_export_plan() {
  if [[ -n ${reply[plan]:-} ]]; then
    export EXISTING_PLAN_PATH=${reply[plan]}
  fi
}

_wfsm_json_string() {
  local text=${1//\\/\\\\}
  text=${text//\"/\\\"}
  text=${text//$'\n'/\\n}
  printf '"%s"' "${text//[[:cntrl:]]/ }"
}

# Prints its arguments as a JSON array, one to a line as the original does.
_wfsm_json_array() {
  local item separator=$'\n'
  printf '['
  for item in "$@"; do
    printf '%s  ' "$separator"
    _wfsm_json_string "$item"
    separator=$',\n'
  done
  printf '%s]\n' "${1+$'\n'}"
}

export -f _wfsm_december _wfsm_say _wfsm_exec _wfsm_ask _wfsm_demand _wfsm_export_plan \
  _wfsm_json_string _wfsm_json_array
