# The history, and the state file of the caller's state-persistence.sh
#
# The array COMPLETED_STATES is stored as COMPLETED_STATES_COUNT and either COMPLETED_STATES_JSON
# (November) or COMPLETED_STATE_0, COMPLETED_STATE_1... (December). Both forms are read.

_sm_can_persist() {
  declare -F append_workflow_state >/dev/null
}

# _sm_persist KEY VALUE. Loading the state file expands $ and `, so it is never given either.
_sm_persist() {
  local value=$2
  if [[ $1 == *_JSON ]]; then
    value=${value//\$/\\u0024}
    value=${value//\`/\\u0060}
  elif [[ $value == *[\$\`]* ]]; then
    _wfsm_say "ERROR: $1 not saved: its value would run when the state file is loaded"
    return 1
  fi
  append_workflow_state "$1" "$value"
}

save_completed_states_to_state() {
  if ! _sm_can_persist; then
    _wfsm_say "WARNING: append_workflow_state not available, COMPLETED_STATES not saved"
    return 1
  fi
  _sm_refresh_history
  if ! _wfsm_december; then
    _sm_persist COMPLETED_STATES_JSON "$(_wfsm_json_array "${COMPLETED_STATES[@]}")" || return 1
  fi
  _sm_persist COMPLETED_STATES_COUNT "${#COMPLETED_STATES[@]}" || return 1
  if _wfsm_december; then
    local index
    for index in "${!COMPLETED_STATES[@]}"; do
      _sm_persist "COMPLETED_STATE_$index" "${COMPLETED_STATES[index]}" || return 1
    done
  fi
}

load_completed_states_from_state() {
  local count=${COMPLETED_STATES_COUNT:-} form forms=(json numbered) fallback=()
  if _wfsm_december; then
    forms=(numbered json)
  fi
  # Where both forms are set, the count that they share belongs to the newer.
  for form in "${forms[@]}"; do
    "_sm_read_${form}_history"
    [[ ${#COMPLETED_STATES[@]} != "$count" ]] || break
    ((${#fallback[@]})) || fallback=("${COMPLETED_STATES[@]}")
    COMPLETED_STATES=("${fallback[@]}")
  done
  if [[ -n $count && ${#COMPLETED_STATES[@]} != "$count" ]]; then
    _wfsm_say "WARNING: COMPLETED_STATES count mismatch (expected $count, got ${#fallback[@]})"
  fi
  _sm_note_history
}

_sm_read_json_history() {
  COMPLETED_STATES=()
  local json=${COMPLETED_STATES_JSON:-[]} name
  local string='"(([^"\]|\\.)*)"' gap='[[:space:]]*'
  local array="^$gap\\[$gap($string$gap(,$gap$string$gap)*)?]$gap\$"
  if [[ ! $json =~ $array ]]; then
    _wfsm_say "WARNING: COMPLETED_STATES_JSON is invalid, so it is ignored"
    return 0
  fi
  while [[ $json =~ $string(.*) ]]; do
    json=${BASH_REMATCH[3]}
    printf -v name %b "${BASH_REMATCH[1]//\\\"/\"}"
    [[ -z $name ]] || COMPLETED_STATES+=("$name")
  done
}

_sm_read_numbered_history() {
  COMPLETED_STATES=()
  [[ ${COMPLETED_STATES_COUNT:-} =~ ^[1-9][0-9]{0,2}$ ]] || return 0
  local index variable
  for ((index = 0; index < COMPLETED_STATES_COUNT; index++)); do
    variable=COMPLETED_STATE_$index
    [[ -z ${!variable:-} ]] || COMPLETED_STATES+=("${!variable}")
  done
}

# Remembers the stored history and the array, so that _sm_refresh_history can tell which changes.
_sm_note_history() {
  local variable
  _SM_NOTED_STORE=
  for variable in "${!COMPLETED_STATE@}"; do
    [[ $variable == COMPLETED_STATES ]] || _SM_NOTED_STORE+="${!variable:-};"
  done
  printf -v _SM_NOTED_ARRAY '%s;' "${COMPLETED_STATES[@]}"
}

# Commands load their state file after they source this one. Take up a history that has arrived
# that way, unless the caller has also set the array, or the workflow has started over.
_sm_refresh_history() {
  local store=${_SM_NOTED_STORE:-} array=${_SM_NOTED_ARRAY:-;}
  COMPLETED_STATES=("${COMPLETED_STATES[@]}") # The caller may have unset it.
  _sm_note_history
  if [[ $_SM_NOTED_STORE != "$store" && $_SM_NOTED_ARRAY == "$array" &&
    ${CURRENT_STATE:-} != initialize ]]; then
    load_completed_states_from_state
  fi
}

export -f _sm_can_persist _sm_persist save_completed_states_to_state \
  load_completed_states_from_state _sm_read_json_history _sm_read_numbered_history \
  _sm_note_history _sm_refresh_history
