# States

# Declares what is generated from wfsm's own tables. Bash cannot export an array, so the functions
# that need one call this too, and work in a child shell that has only inherited them.
_sm_define() {
  [[ -z ${_SM_STATES:-} ]] || return 0
  declare -ga _SM_STATES=(@STATES@)
  declare -ga _SM_SCOPES=(@SCOPES@)
  declare -gA STATE_TRANSITIONS=(
    @TABLE@
  )
  declare -gA _SM_TERMINALS=(
    @TERMINALS@
  )
  local state constant
  for state in "${_SM_STATES[@]}"; do
    constant=STATE_${state^^}
    [[ ${!constant:-} == "$state" ]] || declare -g "$constant=$state"
    readonly "$constant"
  done
}

# _sm_among WORD CHOICE...
_sm_among() {
  local choice
  for choice in "${@:2}"; do
    [[ $choice != "$1" ]] || return 0
  done
  return 1
}

map_phase_to_state() {
  _sm_define
  if _sm_among "${1:-}" "${!_SM_STATES[@]}"; then
    echo "${_SM_STATES[$1]}"
  else
    echo initialize
  fi
}

map_state_to_phase() {
  _sm_define
  local phase found=0
  for phase in "${!_SM_STATES[@]}"; do
    [[ ${_SM_STATES[phase]} != "${1:-}" ]] || found=$phase
  done
  echo "$found"
}

sm_current_state() {
  printf '%s\n' "${CURRENT_STATE:-}"
}

sm_get_scope() {
  printf '%s\n' "${WORKFLOW_SCOPE:-}"
}

sm_get_completed_count() {
  _sm_refresh_history
  echo "${#COMPLETED_STATES[@]}"
}

sm_is_terminal() {
  _sm_among "${CURRENT_STATE:-}" "${TERMINAL_STATE:-complete}" complete
}

sm_print_status() {
  _sm_refresh_history
  local IFS=' ' terminal=no
  if sm_is_terminal; then
    terminal=yes
  fi
  _wfsm_say "=== State Machine Status ===" \
    "Current State: ${CURRENT_STATE:-}" \
    "Workflow Scope: ${WORKFLOW_SCOPE:-}" \
    "Terminal State: ${TERMINAL_STATE:-}" \
    "Completed States: ${COMPLETED_STATES[*]}" \
    "Completed Count: ${#COMPLETED_STATES[@]}" \
    "Is Terminal: $terminal" \
    "========================="
}

# Runs the caller's execute_<state>_phase. A local here would hide the caller's own variable.
sm_execute() {
  _sm_define
  if ! _sm_among "${CURRENT_STATE:-}" "${_SM_STATES[@]}"; then
    _wfsm_say "ERROR: Unknown state: ${CURRENT_STATE:-}"
    return 1
  elif declare -F "execute_${CURRENT_STATE}_phase" >/dev/null; then
    "execute_${CURRENT_STATE}_phase"
  elif [[ $CURRENT_STATE == complete ]]; then
    _wfsm_say "Workflow complete"
  else
    _wfsm_say "ERROR: execute_${CURRENT_STATE}_phase not defined"
    return 1
  fi
}

sm_validate_state() {
  local errors=()
  if [[ -z ${STATE_FILE:-} ]]; then
    errors+=("ERROR: STATE_FILE not set")
  elif [[ ! -f $STATE_FILE ]]; then
    errors+=("ERROR: STATE_FILE does not exist: $STATE_FILE")
  fi
  [[ -n ${CURRENT_STATE:-} ]] || errors+=("ERROR: CURRENT_STATE not set")
  [[ -n ${WORKFLOW_SCOPE:-} ]] || _wfsm_say "WARNING: WORKFLOW_SCOPE not set"
  if ((${#errors[@]})); then
    _wfsm_say "${errors[@]}" "ERROR: State validation failed with ${#errors[@]} errors"
    return 1
  fi
}

export -f _sm_define _sm_among map_phase_to_state map_state_to_phase sm_current_state \
  sm_get_scope sm_get_completed_count sm_is_terminal sm_print_status sm_execute sm_validate_state
