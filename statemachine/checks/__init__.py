"""The checks that several steps share. A check reads, and never writes the record."""
