"""What is kept on disk: the store, the checkpoint's format, and older formats."""
