"""The rules that read a code review."""
