"""Proving a change: the tests and checks, before and after it."""
