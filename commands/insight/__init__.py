"""How well wfsm is doing: scores, statistics and their reports, as pure functions of data."""
