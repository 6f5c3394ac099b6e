# Classifying a request

# _scope_classify CALLER DESCRIPTION [MODE]: fills `reply`, or reports why it cannot.
_scope_classify() {
  if ! _wfsm_ask classify "${@:2}"; then
    _wfsm_say "ERROR: $1: ${reply[error]}"
    return 1
  fi
  _wfsm_export_plan
  log_scope_detection "${reply[mode]}" "${reply[method]}" "${reply[scope]}"
}

# detect_workflow_scope DESCRIPTION: prints the scope, and research-and-plan after a failure.
detect_workflow_scope() {
  local -A reply
  if _scope_classify detect_workflow_scope "${1:-}"; then
    echo "${reply[scope]}"
  else
    echo research-and-plan
    _wfsm_december # December's callers expect status 0 even now.
  fi
}

# detect_workflow_scope_v2 DESCRIPTION [MODE]: prints the scope, and says how sure that is and why
# in WORKFLOW_SCOPE_CONFIDENCE and WORKFLOW_SCOPE_REASONING. Called in $(...), it cannot set them.
detect_workflow_scope_v2() {
  local -A reply
  local status=0
  if ! _scope_classify detect_workflow_scope_v2 "${1:-}" "${2:-}"; then
    reply=([scope]=research-and-plan [confidence]=0 [reasoning]=${reply[error]})
    status=1
  fi
  export WORKFLOW_SCOPE_CONFIDENCE=${reply[confidence]} WORKFLOW_SCOPE_REASONING=${reply[reasoning]}
  echo "${reply[scope]}"
  return "$status"
}

# classify_workflow_comprehensive DESCRIPTION: prints the classification as JSON.
classify_workflow_comprehensive() {
  local -A reply
  if _wfsm_december && [[ ${WORKFLOW_CLASSIFICATION_MODE:-} == hybrid ]]; then
    _wfsm_say "ERROR: classify_workflow_comprehensive: hybrid mode removed" \
      "Unset WORKFLOW_CLASSIFICATION_MODE to ask a model and fall back on the rules."
    return 1
  elif ! _scope_classify classify_workflow_comprehensive "${1:-}"; then
    _wfsm_december || fallback_comprehensive_classification "${1:-}"
    return 1
  fi
  printf '%s\n' "${reply[json]}"
}

# classify_workflow_regex DESCRIPTION: prints the scope that the offline rules give.
classify_workflow_regex() {
  local -A reply
  _wfsm_demand guess "${1:-}" || return 1
  _wfsm_export_plan
  echo "${reply[scope]}"
}

fallback_comprehensive_classification() {
  local scope complexity topics
  scope=$(classify_workflow_regex "${1:-}") || return 1
  complexity=$(infer_complexity_from_keywords "${1:-}")
  topics=$(generate_generic_topics "$complexity")
  printf '%s\n' '{' \
    "  \"workflow_type\": \"$scope\"," \
    '  "confidence": 0.6,' \
    "  \"research_complexity\": $complexity," \
    "  \"subtopics\": ${topics//$'\n'/$'\n  '}," \
    '  "reasoning": "Fallback: the scope is from regex rules and the complexity is heuristic."' \
    '}'
}

# Prints one more than the number of these groups that the description touches, at most 4.
infer_complexity_from_keywords() {
  local text=${1:-} group complexity=1
  for group in 'and |, |; ' 'analyze|research|investigate|explore' \
    'implement|build|create|develop' 'plan|design|architect'; do
    if [[ ${text,,} =~ $group ]] && ((complexity < 4)); then
      complexity=$((complexity + 1))
    fi
  done
  echo "$complexity"
}

# generate_generic_topics COUNT: prints the JSON array of "Topic 1" to "Topic COUNT".
generate_generic_topics() {
  local topics=()
  if [[ ! ${1:-} =~ ^[0-9]{1,3}$ ]]; then
    _wfsm_say "ERROR: generate_generic_topics needs a count from 0 to 999, got: ${1:-}"
    return 1
  fi
  while ((${#topics[@]} < 10#$1)); do
    topics+=("Topic $((${#topics[@]} + 1))")
  done
  _wfsm_json_array "${topics[@]}"
}

# log_scope_detection MODE METHOD [SCOPE]
log_scope_detection() {
  if [[ ${DEBUG_SCOPE_DETECTION:-} == 1 ]]; then
    _wfsm_say "[DEBUG] Scope Detection: mode=${1:-}, method=${2:-}${3:+, scope=$3}"
  fi
}

export -f _scope_classify detect_workflow_scope detect_workflow_scope_v2 \
  classify_workflow_comprehensive classify_workflow_regex fallback_comprehensive_classification \
  infer_complexity_from_keywords generate_generic_topics log_scope_detection
