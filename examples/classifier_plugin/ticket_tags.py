"""A classifier for teams that tag their tickets, as in "[bug] the export is empty".

Install this folder beside wfsm, then set WORKFLOW_CLASSIFICATION_MODE=ticket-tags.
"""

SCOPES = {
    "[bug]": "debug-only",
    "[feature]": "full-implementation",
    "[rfc]": "research-and-plan",
    "[spike]": "research-only",
}


def classify(text: str) -> dict[str, object]:
    """Only the type is required. wfsm validates the answer and names the topics."""
    for tag, scope in SCOPES.items():
        if text.lstrip().lower().startswith(tag):
            return {"workflow_type": scope, "confidence": 0.99, "reasoning": f"Tagged {tag}."}
    return {"workflow_type": "research-only", "confidence": 0.3, "reasoning": "It has no tag."}
