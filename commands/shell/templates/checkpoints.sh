# JSON checkpoints
#
# sm_load notes its file in _SM_LOADED_FILE, which sm_init empties. _SM_STATES_HELD lists the states
# that this shell has been in since. If sm_save finds that file in any other state, another process
# has moved it, and saving would lose that move.

# sm_save FILE
sm_save() {
  _sm_refresh_history
  local -A reply
  local held=
  _SM_STATES_HELD+=" ${CURRENT_STATE:-}"
  if [[ ${1:-} -ef ${_SM_LOADED_FILE:-} ]]; then
    held=$_SM_STATES_HELD
  fi
  _wfsm_demand save "${1:-}" @FLAVOUR@ "$held" "${CURRENT_STATE:-}" "${WORKFLOW_SCOPE:-}" \
    "${WORKFLOW_DESCRIPTION:-}" "${COMMAND_NAME:-}" "${RESEARCH_COMPLEXITY:-}" \
    "${RESEARCH_TOPICS_JSON:-}" "${WORKFLOW_SCOPE_CONFIDENCE:-}" "${WORKFLOW_SCOPE_REASONING:-}" \
    "${COMPLETED_STATES[@]}" || return 1
  if [[ -n ${reply[unwritten]:-} ]]; then
    printf %s "${reply[unwritten]}" >>"$1" || return 1
  fi
  _wfsm_say "State machine saved: $1"
}

# sm_load FILE: any checkpoint or state file. One that cannot be read changes nothing.
sm_load() {
  _sm_define
  local -A reply
  if [[ ! -f ${1:-} ]]; then
    _wfsm_say "ERROR: Checkpoint file not found: ${1:-}"
    return 1
  fi
  _wfsm_demand load "$1" || return 1

  if [[ -n ${reply[complexity]} ]]; then
    export RESEARCH_COMPLEXITY=${reply[complexity]} RESEARCH_TOPICS_JSON=${reply[topics]}
  elif [[ -n ${WORKFLOW_DESCRIPTION:-} && $WORKFLOW_DESCRIPTION != "${reply[description]}" ]]; then
    RESEARCH_COMPLEXITY='' RESEARCH_TOPICS_JSON='' # They describe another workflow.
  fi
  CURRENT_STATE=${reply[state]}
  WORKFLOW_SCOPE=${reply[scope]}
  TERMINAL_STATE=${reply[terminal]}
  WORKFLOW_DESCRIPTION=${reply[description]}
  COMMAND_NAME=${reply[command]}
  WORKFLOW_SCOPE_CONFIDENCE=${reply[confidence]}
  WORKFLOW_SCOPE_REASONING=${reply[reasoning]}
  IFS=' ' read -ra COMPLETED_STATES <<<"${reply[history]}"
  _sm_note_history
  _SM_LOADED_FILE=${reply[file]}
  _SM_STATES_HELD=$CURRENT_STATE
  _wfsm_say "State machine loaded: current=$CURRENT_STATE, scope=$WORKFLOW_SCOPE"
}

export -f sm_save sm_load
