"""Shortcuts and honest runs, as data, and what plays them. proof_cases.py is the command."""
