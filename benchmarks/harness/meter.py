"""Run a command, then print its exit code, seconds and peak bytes: meter.py OUTPUT COMMAND...

A child's `ru_maxrss` starts at the size of the process that spawned it. This one imports next to
nothing, so it is smaller than any Python program that it measures; the harness is not.
"""

import os
import sys
import time


def main(output: str, *command: str) -> None:
    to_file = (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_TRUNC, 0o600)
    started = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, file_actions=[to_file])
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    print(os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss * unit)


if __name__ == "__main__":
    main(*sys.argv[1:])
