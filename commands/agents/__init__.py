"""Driving coding agents. `protocol.py` says what a driver is, and each agent has one file."""
