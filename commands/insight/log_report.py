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
            request = one_line(event.text, _TEXT_WIDTH)
            return f"{scope}{sureness} ({_how(event)}): {request}{_models_part(event)}"
        case Judged() as event:
            ruling = next(iter((event.answer or {}).values()), "")
            shown = one_line(str(ruling), _TEXT_WIDTH)
            return f"{event.judgment} ({_how(event)}): {shown}{_models_part(event)}"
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


def _models_part(event: Answered) -> str:
    """Say what went wrong with the model, or what it answered if that was set aside."""
    if event.model_error:
        return f" [model: {event.model_error}]"
    if isinstance(event, Classified) and event.model_type and event.source != "llm":
        return f" [model: {event.model_type}]"
    return ""
