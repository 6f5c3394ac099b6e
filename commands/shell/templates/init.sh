# Starting a workflow

# sm_init DESCRIPTION COMMAND                                classifies the description
# sm_init DESCRIPTION COMMAND CLASSIFICATION                 takes JSON, or an agent's reply
# sm_init DESCRIPTION COMMAND SCOPE COMPLEXITY TOPICS_JSON   takes its parts
# Prints the complexity.
sm_init() {
  _sm_define
  local -A reply
  local heading="Classification accepted"
  if (($# == 1 || $# == 2)); then
    heading="Comprehensive classification"
    _sm_source_scope_library
    _sm_classify "$1" || return 1
  elif (($# == 3)) && [[ -n $3 ]]; then
    _wfsm_demand accept "$1" "$3" || return 1
  else
    _sm_accept_parts "${3:-}" "${4:-}" "${5:-}" || return 1
  fi

  WORKFLOW_DESCRIPTION=$1
  COMMAND_NAME=${2:-}
  CURRENT_STATE=initialize
  TERMINAL_STATE=${_SM_TERMINALS[${reply[scope]}]}
  WORKFLOW_SCOPE_CONFIDENCE=${reply[confidence]:-}
  WORKFLOW_SCOPE_REASONING=${reply[reasoning]:-}
  export WORKFLOW_SCOPE=${reply[scope]} RESEARCH_COMPLEXITY=${reply[complexity]}
  export RESEARCH_TOPICS_JSON=${reply[topics]}
  COMPLETED_STATES=()
  _SM_LOADED_FILE=
  _sm_note_history
  _wfsm_export_plan
  _wfsm_say "$heading: scope=$WORKFLOW_SCOPE, complexity=$RESEARCH_COMPLEXITY, topics=${reply[count]}"

  if (($# > 2)) || _wfsm_december; then
    export TERMINAL_STATE CURRENT_STATE
    _sm_persist_start
  else
    # Callers of the two-argument form expect plain titles, and fill the state file themselves.
    RESEARCH_TOPICS_JSON=${reply[titles]}
  fi
  _wfsm_say "State machine initialized: scope=$WORKFLOW_SCOPE, terminal=$TERMINAL_STATE"
  echo "$RESEARCH_COMPLEXITY"
}

# Callers count on the original's having sourced its neighbour by now. Their options are kept.
_sm_source_scope_library() {
  local -
  if [[ -f ${_SM_SCOPE_LIBRARY:-} ]]; then
    # shellcheck source=/dev/null
    source "$_SM_SCOPE_LIBRARY"
  fi
}

_sm_classify() {
  if ! _wfsm_ask classify "$1"; then
    _wfsm_say "WARNING: Comprehensive classification failed, using the rules: ${reply[error]}"
    _wfsm_demand guess "$1"
  fi
}

# _sm_accept_parts SCOPE COMPLEXITY TOPICS_JSON: checks them, and fills `reply` with them.
_sm_accept_parts() {
  local IFS=' ' complexity=$2
  if [[ -z $1 || -z $2 || -z $3 ]]; then
    _wfsm_say "ERROR: sm_init requires classification parameters" \
      "Usage: sm_init DESCRIPTION COMMAND [CLASSIFICATION | SCOPE COMPLEXITY TOPICS_JSON]"
    return 1
  elif ! _sm_among "$1" "${_SM_SCOPES[@]}"; then
    _wfsm_say "ERROR: Invalid workflow_type: $1" "Valid types: ${_SM_SCOPES[*]}"
    return 1
  elif _wfsm_december; then
    complexity=$(_sm_settle_complexity "$2")
  elif [[ $2 != [1-4] ]]; then
    _wfsm_say "ERROR: research_complexity must be integer 1-4, got: $2"
    return 1
  fi
  _wfsm_demand count-topics "$3" || return 1
  reply+=([scope]=$1 [complexity]=$complexity [topics]=$3)
}

_sm_settle_complexity() {
  local level=4
  # One digit over 4 overshoots the scale of 1 to 4. It is not a low score out of 100.
  if [[ $1 =~ ^[5-9](\.[0-9]*)?$ ]]; then
    _wfsm_say "INFO: Normalized complexity $1 → $level"
  else
    level=$(normalize_complexity "$1") || level=
  fi
  if [[ $level != [1-4] ]]; then
    _wfsm_say "WARNING: Complexity validation failed, using 2"
    level=2
  fi
  echo "$level"
}

# As in the original, the caller's `set -e` decides whether a failed append is fatal.
_sm_persist_start() {
  if ! _sm_can_persist; then
    _wfsm_say "WARNING: append_workflow_state not available, state not persisted"
    return 0
  fi
  _sm_persist WORKFLOW_SCOPE "$WORKFLOW_SCOPE"
  _sm_persist RESEARCH_COMPLEXITY "$RESEARCH_COMPLEXITY"
  _sm_persist RESEARCH_TOPICS_JSON "$RESEARCH_TOPICS_JSON"
  _sm_persist TERMINAL_STATE "$TERMINAL_STATE"
  _sm_persist CURRENT_STATE "$CURRENT_STATE"
  # A run that starts over in a used state file must not find the last one's history there.
  if [[ -f ${STATE_FILE:-} && $(<"$STATE_FILE") == *"export COMPLETED_STATES_COUNT="* ]]; then
    save_completed_states_to_state
  fi
}

# Prints a complexity of 1 to 4. Any other number is read as a score out of 100.
normalize_complexity() {
  if [[ ! ${1:-} =~ ^0*([0-9]+)(\.[0-9]*)?$ ]]; then
    _wfsm_say "WARNING: Invalid complexity '${1:-}', using 2"
    echo 2
    return 0
  fi
  local level
  case ${BASH_REMATCH[1]} in
    [1-4])
      echo "${BASH_REMATCH[1]}"
      return 0
      ;;
    ? | [12]?) level=1 ;;
    [34]?) level=2 ;;
    [56]?) level=3 ;;
    *) level=4 ;;
  esac
  _wfsm_say "INFO: Normalized complexity $1 → $level"
  echo "$level"
}

# generate_descriptive_topics_from_description DESCRIPTION COUNT
generate_descriptive_topics_from_description() {
  local -A reply
  _wfsm_demand titles-from-description "${1:-}" "${2:-}" && printf '%s\n' "${reply[titles]}"
}

# generate_descriptive_topics_from_plans DESCRIPTION COUNT
generate_descriptive_topics_from_plans() {
  local -A reply
  _wfsm_demand titles-from-plan "${1:-}" "${2:-}" && printf '%s\n' "${reply[titles]}"
}

export -f sm_init _sm_source_scope_library _sm_classify _sm_accept_parts _sm_settle_complexity \
  _sm_persist_start normalize_complexity generate_descriptive_topics_from_description \
  generate_descriptive_topics_from_plans
