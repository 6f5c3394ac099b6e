"""Lets `python -P -m commands` stand for `wfsm` where that is not on PATH."""

from commands.entry import main

raise SystemExit(main())
