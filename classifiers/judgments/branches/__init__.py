"""The rules that tell the type of a change from its description."""
