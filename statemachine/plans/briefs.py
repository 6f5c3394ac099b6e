"""What an implementer is told about its unit, and what else it should read."""

import glob
from pathlib import Path

from statemachine.plans.document import Document
from statemachine.plans.model import Part

MAX_QUOTE = 4000  # Of a longer passage, a brief quotes the start. The plan has the rest.

# What spec-kit, Kiro and OpenSpec keep beside a tasks file.
_BESIDE_TASKS = (
    *("spec.md", "requirements.md", "bugfix.md", "proposal.md", "plan.md", "design.md"),
    *("research.md", "data-model.md", "quickstart.md", "contracts/*", "specs/*/spec.md"),
)


def brief(document: Document, part: Part, *, is_last: bool) -> str:
    if part.lines is document.root.lines:
        return "Carry out the whole plan. Leave out what it marks as done or puts off."
    paragraphs = [
        "Do this part of the plan and no other. Leave out what it marks as done or puts off.",
        _quote(document, [part.lines]),
    ]
    if any(box.is_optional for box in document.boxes_in(part.lines)):
        paragraphs.append("A `*` after a box means that the item is optional.")
    if part.also:
        paragraphs += ["These lines of the plan bear on it too:", _quote(document, part.also)]
    if is_last:
        paragraphs += [
            "This is the last open part. If the plan asks for work that is in none of its parts "
            "and is not yet done, do that too."
        ]
    return "\n\n".join(paragraphs)


def reading_list(plan: Path, part: Part) -> list[str]:
    """Return the files that hold more of this part, or the design behind it."""
    folder = plan.parent if plan.parent.name == plan.stem else plan.with_suffix("")
    files = sorted(folder.glob(f"phase_{part.key}_*.md"))[:1]
    if plan.name.lower() == "tasks.md":
        files += [path for name in _BESIDE_TASKS for path in sorted(plan.parent.glob(name))]
    elif plan.name.endswith("-PLAN.md"):  # GSD: 02-01-PLAN.md belongs to phase 02.
        phase = glob.escape(plan.name.partition("-")[0])
        for name in ("CONTEXT", "RESEARCH"):
            files += plan.parent.glob(f"{phase}-{name}.md")
    return [str(path) for path in files if path.is_file()]


def _quote(document: Document, spans: list[range]) -> str:
    passages = ("\n".join(document.source[span.start : span.stop]).rstrip() for span in spans)
    text = "\n\n".join(passages)
    quoted = [f"> {line}".rstrip() for line in text[:MAX_QUOTE].split("\n")]
    if len(text) > MAX_QUOTE:
        first, last = min(span.start for span in spans) + 1, max(span.stop for span in spans)
        quoted.append(f"\nThat is only the start. Read the rest in lines {first} to {last}.")
    return "\n".join(quoted)
