#!/usr/bin/env bash
# wfsm's drop-in for workflow-state-machine.sh. Source it from bash 4.4 or later.
# `wfsm install shell` wrote this file, and replaces it when it is run again.
#
# The variables in capitals belong to the caller, who may read or set them between calls. Names
# that begin with an underscore are private. Messages go to stderr and results to stdout.

# A child shell can inherit the guard but not an array, so the guard alone proves nothing.
if [[ -n ${WORKFLOW_STATE_MACHINE_SOURCED:-} && -n ${_SM_STATES:-} ]]; then
  return 0
fi
WORKFLOW_STATE_MACHINE_SOURCED=1
export WORKFLOW_STATE_MACHINE_VERSION=2.0.0

SCRIPT_DIR=${BASH_SOURCE[0]%"${BASH_SOURCE[0]##*/}"}
SCRIPT_DIR=$(CDPATH='' cd -- "${SCRIPT_DIR:-.}" && pwd)
_SM_SCOPE_LIBRARY=$SCRIPT_DIR/workflow-scope-detection.sh
