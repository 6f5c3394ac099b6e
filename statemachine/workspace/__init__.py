"""The files that a workflow works on: snapshots, copies, worktrees and landing."""
