"""How well wfsm is doing: scores on labelled requests, and statistics of real use."""
