"""The offline classifier. It reads clauses, not keywords.

    words -> clauses -> steps -> asks -> cues -> model

Each module feeds the next. `words` looks the text up in lexicon.toml. `clauses` finds each clause's
mood: an order, a question, a purpose, a ban, background. `steps` reads a verb with its object.
`asks` keeps the steps that are wanted and picks the furthest. `cues` names all that evidence, and
`model` weighs it, which settles the close cases and gives a confidence that means something.

`pasted` tells `words` which lines the writer did not write. `languages` stands in for the whole
parser where a request is not in English. `sizes` adds the cues for how large a change is.
"""

from classifiers.rules.classify import classify_by_rules, has_clear_ask
from classifiers.rules.diagnosis import asks_only_for_diagnosis
from classifiers.rules.follow_ups import refers_back

__all__ = ["asks_only_for_diagnosis", "classify_by_rules", "has_clear_ask", "refers_back"]
