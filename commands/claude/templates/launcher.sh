#!/bin/sh
# Runs the wfsm that installed this plugin, whether or not that is on PATH.
python=@PYTHON@
packages=@PACKAGES@
# The project may have a package with one of wfsm's names, so wfsm's go first on the path.
boot='import sys; sys.path.insert(0, sys.argv.pop(1))
from commands.entry import main; sys.exit(main())'

if [ "${1-}" = hook ]; then
    # Even a wfsm that has been removed must not get in the user's way.
    "$python" -P -c "$boot" "$packages" hook 2>/dev/null
    exit 0
fi
if [ ! -x "$python" ] || [ ! -f "$packages/commands/entry.py" ]; then
    echo "wfsm: The wfsm that installed the plugin is gone. Reinstall it, then run: wfsm install claude" >&2
    exit 1
fi
exec "$python" -P -c "$boot" "$packages" "$@"
