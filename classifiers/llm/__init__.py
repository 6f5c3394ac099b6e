"""Asking a model one question, with a schema and a deadline."""
