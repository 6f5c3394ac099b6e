"""Code that runs inside the project's test runner, and may import nothing of wfsm's."""
