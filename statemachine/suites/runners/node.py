"""`node --test`, jest and vitest: a script that Node loads before its main one."""

import json
import shlex

from statemachine.suites.launch import PROBES, Launch
from statemachine.suites.results import Suite

# Scripts often set their own NODE_OPTIONS, and from Node 22 on `node --test` preloads nothing.
_AT_START = """
case $NODE_OPTIONS in *{preload}*) ;; *) export NODE_OPTIONS={preload}" $NODE_OPTIONS" ;; esac
case " $* " in *" --test "*) exec "$real" {node_test} "$@" ;; esac
"""


def attach(launch: Launch, _: Suite) -> None:
    preload = f"--require {json.dumps(str(PROBES / 'node/preload.cjs'), ensure_ascii=False)}"
    node_test = shlex.quote(str(PROBES / "node/node_test_start.cjs"))
    launch.prepend("NODE_OPTIONS", preload, " ")
    launch.intercept("node", _AT_START.format(preload=shlex.quote(preload), node_test=node_test))
