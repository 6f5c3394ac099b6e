# What sourcing leaves set. Values that the caller already has are kept.

: "${CURRENT_STATE:=initialize}" "${TERMINAL_STATE:=complete}"
: "${WORKFLOW_SCOPE:=}" "${WORKFLOW_DESCRIPTION:=}" "${COMMAND_NAME:=}"
unset _SM_STATES
_sm_define
load_completed_states_from_state 2>/dev/null
