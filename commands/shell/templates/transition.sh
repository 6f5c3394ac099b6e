# Moving between states. Nothing here starts another program.

# sm_transition NEXT [REASON]
sm_transition() {
  _sm_define
  local next=${1:-} reason=${2:-}
  if _wfsm_december; then
    _sm_require_state_file "$next" || return 1
    if [[ -n $next && $next == "${CURRENT_STATE:-}" ]]; then
      _wfsm_say "INFO: Already in state '$next', transition skipped (idempotent)"
      return 0
    fi
    _sm_require_open_state "$next" || return 1
  fi
  _sm_require_move "$next" || return 1

  if [[ $CURRENT_STATE == "${TERMINAL_STATE:-}" && $next != complete ]]; then
    _wfsm_say "WARNING: This workflow was to end at $CURRENT_STATE, and is going on to $next"
  fi
  _sm_refresh_history
  _wfsm_say "DEBUG: Pre-transition checkpoint (state=$CURRENT_STATE → $next)"
  CURRENT_STATE=$next
  _SM_STATES_HELD+=" $next"
  _sm_among "$next" "${COMPLETED_STATES[@]}" || COMPLETED_STATES+=("$next")
  _sm_note_history
  if _wfsm_december; then
    export CURRENT_STATE
  fi
  _sm_persist_move
  _wfsm_say "DEBUG: Post-transition checkpoint (state=$next)" \
    "State transition: $next (${reason:+reason: $reason, }completed: ${#COMPLETED_STATES[@]} states)"
}

_sm_require_state_file() {
  [[ -z ${STATE_FILE:-} ]] || return 0
  # Without state-persistence.sh, a workflow that sm_init or sm_load began lives in memory.
  if ! _sm_can_persist && [[ -n ${_SM_LOADED_FILE+started} ]]; then
    return 0
  fi
  _wfsm_say "WARNING: Auto-initializing state machine: load_workflow_state was not called"
  if declare -F load_workflow_state >/dev/null; then
    load_workflow_state "${WORKFLOW_ID:-$$}" false >/dev/null 2>&1 || true
  fi
  [[ -n ${STATE_FILE:-} ]] ||
    _sm_refuse "$1" "STATE_FILE not set in sm_transition()" "Call load_workflow_state first"
}

_sm_require_open_state() {
  if [[ -z ${CURRENT_STATE:-} ]]; then
    _sm_refuse "$1" "CURRENT_STATE not set in sm_transition()" "Call sm_init first"
  elif _sm_among "$CURRENT_STATE" complete abandoned; then
    _sm_refuse "$1" "Cannot transition from terminal state: $CURRENT_STATE" \
      "Call sm_init to start a new workflow"
  elif [[ -z ${STATE_TRANSITIONS[$CURRENT_STATE]:-} ]]; then
    _sm_refuse "$1" "No valid transitions defined for state: $CURRENT_STATE" \
      "Check what set CURRENT_STATE"
  fi
}

_sm_require_move() {
  local from=${CURRENT_STATE:-} valid=
  [[ -z $from ]] || valid=${STATE_TRANSITIONS[$from]:-}
  # December's own /test makes this move, which its table lacks.
  if _wfsm_december && [[ $from == initialize && ${WORKFLOW_SCOPE:-} == test-and-debug ]]; then
    [[ $1 != test ]] || return 0
  fi
  if [[ -z $1 || $1 == *,* || ,$valid, != *,"$1",* ]]; then
    _sm_refuse "$1" "Invalid transition: $from → $1" "Check that the step before this one ran" \
      "Valid transitions from $from: $valid"
  fi
}

# _sm_refuse NEXT CAUSE ADVICE [DETAIL]: reports a refused move, and fails.
_sm_refuse() {
  _wfsm_say "ERROR: $2" "${@:4}"
  _wfsm_december || return 1
  _wfsm_say "DIAGNOSTIC: $3"
  if declare -F log_command_error >/dev/null; then
    local context
    printf -v context '{"current_state": %s, "target_state": %s}' \
      "$(_wfsm_json_string "${CURRENT_STATE:-}")" "$(_wfsm_json_string "$1")"
    log_command_error "${COMMAND_NAME:-unknown}" "${WORKFLOW_ID:-unknown}" "${USER_ARGS:-}" \
      state_error "$2" sm_transition "$context" >&2 || true
  fi
  return 1
}

# The move stands even if it cannot be saved, and without a state file that is not worth a word.
_sm_persist_move() {
  if ! _sm_can_persist; then
    return 0
  elif [[ -z ${STATE_FILE:-} ]]; then
    _sm_persist_position 2>/dev/null || true
  elif ! _sm_persist_position; then
    _wfsm_say "WARNING: The move to $CURRENT_STATE was not saved in $STATE_FILE"
  fi
}

_sm_persist_position() {
  _sm_persist CURRENT_STATE "$CURRENT_STATE" && save_completed_states_to_state
}

export -f sm_transition _sm_require_state_file _sm_require_open_state _sm_require_move \
  _sm_refuse _sm_persist_move _sm_persist_position
