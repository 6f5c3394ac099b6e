"""The same workflow in other engines. Each runs as a script, in an environment of its own."""
