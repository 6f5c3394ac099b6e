"""The outside world: the command line, the runner, the Claude Code plugin and the bash drop-in."""
