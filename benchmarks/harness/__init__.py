"""What `speed.py` measures, and how."""
