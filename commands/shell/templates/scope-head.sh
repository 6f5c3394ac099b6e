#!/usr/bin/env bash
# wfsm's drop-in for workflow-scope-detection.sh. Source it from bash 4.4 or later.
# `wfsm install shell` wrote this file, and replaces it when it is run again.
#
# Names that begin with an underscore are private. Messages go to stderr and results to stdout.

# A child shell can inherit the guard without the functions, so the guard alone proves nothing.
if [[ -n ${WORKFLOW_SCOPE_DETECTION_SOURCED:-} ]] && declare -F _scope_classify >/dev/null; then
  return 0
fi
WORKFLOW_SCOPE_DETECTION_SOURCED=1
