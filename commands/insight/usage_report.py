"""What `wfsm stats` prints."""

from collections.abc import Iterator

from commands.insight.layout import Row, breakdown, section
from commands.insight.usage import Answers, Usage, Workflows


def report_usage(usage: Usage, period: str) -> str:
    counted = (usage.classifications, usage.judgments, usage.corrections.share, usage.workflows)
    if not any(part.count for part in counted):
        return f"Nothing was recorded {period}. `wfsm classify`, `init` and `run` leave records."
    return "\n\n".join([f"Everything recorded {period}", *_sections(usage)])


def _sections(usage: Usage) -> Iterator[str]:
    classifications, disagreement = usage.classifications, usage.disagreement
    yield section(f"Classifications: {classifications.count}", _answers("Scope", classifications))
    if disagreement.share.total:
        title = f"Disagreement of rules and model: {disagreement.share}"
        yield section(title, ((pair, each.count) for pair, each in disagreement.pairs.items()))
    elif classifications.count:
        yield "Disagreement of rules and model: unknown, as no model has answered"
    yield section(
        f"Corrections: {usage.corrections.share.count}",
        ((pair, each.count) for pair, each in usage.corrections.pairs.items()),
    )
    yield section(f"Judgments: {usage.judgments.count}", _answers("Of", usage.judgments))
    yield section(f"Workflows: {usage.workflows.count}", _workflows(usage.workflows))


def _answers(kind: str, answers: Answers) -> Iterator[Row]:
    if not answers.count:
        return
    yield from breakdown(kind, answers.kinds)
    yield from breakdown("Answered by", answers.sources)
    yield "Fallbacks", answers.fallbacks
    yield from breakdown("Fallback:", answers.fallback_reasons)
    yield from breakdown("No answer:", answers.errors)
    if answers.latency_ms:
        yield "Latency", answers.latency_ms
    yield "Model calls", f"{answers.model_calls}, and {answers.cache_hits} answered by the cache"
    if answers.model_latency_ms:
        yield "Latency of calls", answers.model_latency_ms
    yield "Cost of calls", answers.cost


def _workflows(workflows: Workflows) -> Iterator[Row]:
    if not workflows.count:
        return
    yield "Finished", workflows.finished
    yield "Finished and verified", workflows.verified
    if workflows.landed.count:
        yield "Finished and landed", workflows.landed
    for status, ratio in workflows.statuses.items():
        if status != "complete":
            yield status.capitalize(), ratio
    yield from breakdown("Caught by", workflows.caught)
    if workflows.calls_per_request is not None:
        yield "Agent calls per request", f"{workflows.calls_per_request:.1f}"
    yield "Cost of agents", workflows.cost
