"""The offline classifier's training data, and the script that fits its weights."""
