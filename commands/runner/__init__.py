"""The runner: agents as child processes, their limits, and git."""
