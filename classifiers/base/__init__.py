"""What every layer needs: errors, text, files, child processes, settings and the log."""
