"""The Claude Code plugin: its files, its hooks, and installing it."""
