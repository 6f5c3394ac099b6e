"""The rules that read the log of a failed task."""
