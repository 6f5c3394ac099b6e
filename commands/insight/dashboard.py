"""The page that `wfsm stats --html` writes: one file, with no script and no network."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from classifiers.base.text import one_line
from commands.insight import series
from commands.insight.charts import Column, bar_chart, column_chart, tag
from commands.insight.events import Classified, Corrected, Event
from commands.insight.layout import counted
from commands.insight.measures import NO_DATA, Cost, Ratio, dollars, duration
from commands.insight.periods import parse_moment
from commands.insight.usage import Usage

LISTED = 10
_TEXT_WIDTH = 300
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render_dashboard(
    usage: Usage, events: Sequence[Event], *, period: str, now: datetime, threshold: float
) -> str:
    """Return the page for `usage`, which summarises `events`."""
    classified = [event for event in events if isinstance(event, Classified)]
    corrected = [event for event in events if isinstance(event, Corrected)]
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", text="wfsm statistics"),
        tag("style", text=files(__package__).joinpath("dashboard.css").read_text("utf-8")),
    )
    body = tag(
        "body",
        tag("h1", text="wfsm statistics"),
        tag("p", text=f"Everything recorded {period}. Written {now:%Y-%m-%d %H:%M} UTC."),
        tag("dl", *_tiles(usage)),
        tag(
            "main",
            *_histograms(classified, now, threshold),
            *_breakdowns(usage),
            *_tables(classified, corrected),
        ),
    )
    page = tostring(tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n"


def _tiles(usage: Usage) -> Iterator[Element]:
    answers, workflows = usage.classifications, usage.workflows
    disputed, latency = usage.disagreement.share, answers.latency_ms
    calls = answers.model_calls + usage.judgments.model_calls
    yield _tile(
        "Classifications", answers.count, f"and {counted(usage.judgments.count, 'judgment')}"
    )
    yield _tile("Fallback rate", answers.fallbacks.percent, _out_of(answers.fallbacks))
    yield _tile("Disagreement", disputed.percent, f"rules and model, {_out_of(disputed)}")
    yield _tile("Corrections", usage.corrections.share.count, "made with wfsm correct")
    yield _tile(
        "Median latency",
        duration(latency.p50) if latency else NO_DATA,
        f"p95 {duration(latency.p95)}, p99 {duration(latency.p99)}" if latency else "",
    )
    yield _cost_tile("Cost of model calls", answers.cost + usage.judgments.cost, calls, "call")
    yield _cost_tile("Cost of agents", workflows.cost, workflows.count, "workflow")
    yield _tile(
        "Workflows finished",
        workflows.finished.percent,
        f"{_out_of(workflows.finished)}, {workflows.verified.count:,} verified",
    )
    verified, per_request = workflows.verified, workflows.calls_per_request
    yield _tile(
        "Verified", verified.percent, f"{_out_of(verified)}, {workflows.landed.count:,} landed"
    )
    yield _tile(
        "Agent calls per request",
        NO_DATA if per_request is None else f"{per_request:.1f}",
        "the mean of finished runs",
    )


def _tile(name: str, figure: object, note: str) -> Element:
    return tag("div", tag("dt", text=name), tag("dd", text=str(figure)), tag("dd", text=note))


def _cost_tile(name: str, cost: Cost, items: int, noun: str) -> Element:
    figure = "unknown" if cost.unpriced and not cost.known_usd else dollars(cost.known_usd)
    unpriced = f", {cost.unpriced:,} with no known price" if cost.unpriced else ""
    return _tile(name, figure, counted(items, noun) + unpriced)


def _out_of(ratio: Ratio) -> str:
    return f"{ratio.count:,} of {ratio.total:,}"


def _histograms(events: Sequence[Classified], now: datetime, threshold: float) -> Iterator[Element]:
    yield _columns(
        f"The last {series.DAYS} days",
        series.by_day(events, now.date()),
        main="no fallback",
        caution="fallback",
    )
    yield _columns("Latency", series.by_latency(events), main="local", other="model call")
    yield _columns(
        "Confidence",
        series.by_confidence(events, threshold),
        main="sure",
        caution=f"unsure: below {threshold:g}",
    )


def _columns(title: str, columns: Sequence[Column], **legend: str) -> Element:
    if not any(count for _, parts in columns for count in parts.values()):
        return _empty(title)
    keys = (tag("li", text=meaning, class_=tone) for tone, meaning in legend.items())
    return _card(title, column_chart(columns), tag("ul", *keys))


def _breakdowns(usage: Usage) -> Iterator[Element]:
    yield _bars("Scopes", usage.classifications.kinds)
    failures = {f"nothing: {why}": ratio for why, ratio in usage.classifications.errors.items()}
    yield _bars("Who answered", usage.classifications.sources | failures)
    yield _bars("Fallbacks by reason", usage.classifications.fallback_reasons, "caution")
    yield _bars("Workflows", usage.workflows.statuses)
    yield _bars("What the proof caught", usage.workflows.caught, "caution")
    yield _bars("Judgments", usage.judgments.kinds)
    yield _bars("Judgments' fallbacks by reason", usage.judgments.fallback_reasons, "caution")


def _bars(title: str, ratios: Mapping[str, Ratio], tone: str = "main") -> Element:
    return _card(title, bar_chart(ratios, tone)) if ratios else _empty(title)


def _tables(classified: Sequence[Classified], corrected: Sequence[Corrected]) -> Iterator[Element]:
    disputed = [event for event in classified if event.rules_agreed is False]
    yield _table("Latest disagreements", disputed, Rules="rules_type", Model="model_type")
    yield _table("Latest corrections", corrected, Was="was", Now="label")
    yield _table("Latest requests", classified, Scope="workflow_type", By="source")


def _table(title: str, events: Sequence[Classified | Corrected], **fields: str) -> Element:
    """List the newest events, with a column for each of `fields`: a heading and an attribute."""
    if not events:
        return _empty(title, "wide")
    header = tag("tr", *(tag("th", text=name) for name in ("Time (UTC)", "Request", *fields)))
    rows = []
    for event in reversed(events[-LISTED:]):
        moment = parse_moment(event.timestamp)
        cells = (
            f"{moment:%Y-%m-%d %H:%M}" if moment else "",
            event.text,
            *(getattr(event, field) or "" for field in fields.values()),
        )
        rows.append(tag("tr", *(tag("td", text=one_line(cell, _TEXT_WIDTH)) for cell in cells)))
    return _card(title, tag("table", header, *rows), size="wide")


def _empty(title: str, size: str = "narrow") -> Element:
    return _card(title, tag("p", text="None in this period."), size=size)


def _card(title: str, *content: Element, size: str = "narrow") -> Element:
    return tag("section", tag("h2", text=title), *content, class_=size)
