"""What `wfsm log` prints: a line for each line of the log."""

from collections.abc import Mapping

from classifiers.base.text import one_line
from commands.insight.events import Answered, Classified, Corrected, Judged, read_events
from commands.insight.measures import dollars, duration
from commands.insight.periods import parse_moment

_TEXT_WIDTH = 60


def describe_line(line: Mapping[str, object]) -> str:
    moment = parse_moment(line.get("timestamp"))
    time = f"{moment:%Y-%m-%d %H:%M:%SZ}" if moment else "(no time)"
    event = one_line(str(line.get("event")), 20)
    return f"{time:<20}  {event:<12}  {one_line(_particulars(line), 300)}"


def _particulars(line: Mapping[str, object]) -> str:
    match next(read_events([line]), None):
        case Classified() as event:
            sureness = "" if event.confidence is None else f" {event.confidence:.2f}"
            scope = event.workflow_type or "no answer"
            return f"{scope}{sureness} ({_how(event)}): {one_line(event.text, _TEXT_WIDTH)}"
        case Judged() as event:
            ruling = next(iter((event.answer or {}).values()), "")
            return f"{event.judgment} ({_how(event)}): {one_line(str(ruling), _TEXT_WIDTH)}"
        case Corrected() as event:
            return f"{event.was} -> {event.label}: {one_line(event.text, _TEXT_WIDTH)}"
        case _:
            others = (key for key in line if key not in ("timestamp", "event"))
            return " ".join(f"{key}={line[key]}" for key in others)


def _how(event: Answered) -> str:
    facts = (
        event.source or event.reason,
        event.fallback_reason and f"fallback: {event.fallback_reason}",
        event.cached and "cached",
        event.latency_ms is not None and duration(event.latency_ms),
        event.cost_usd and dollars(event.cost_usd),
    )
    return ", ".join(fact for fact in facts if isinstance(fact, str))
