"""Test: wfsm itself runs the tests and the `[checks]`, and proves the change. See `proof`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from statemachine.checks.outcomes import Ask, Facts, Failed, More, Outcome, Passed, Pending
from statemachine.checks.output import written
from statemachine.record import FlowStep, Proof, Record
from statemachine.states import TEST
from statemachine.steps.step import Step, Work

if TYPE_CHECKING:
    from statemachine.proof.terms import Finding, Remedy
    from statemachine.workspace.workspace import Changes, Workspace

_SUMMARIES = {
    "passed": "the tests passed",
    "failed": "the tests fail as they did before the work",
    "not-run": "tests not run",
}


def is_proved(record: Record, space: Workspace) -> Outcome:
    """Act on the most basic fault first, so that a person is asked last, and only once."""
    report = space.prove()
    if isinstance(report, Pending):
        return report
    excuse = next((each.no_test for each in space.accounts() if each.no_test), None)
    facts = Facts(
        proofs=[_proof(finding, record, excuse) for finding in report.findings],
        notices=report.notices,
        tree=report.tree,
        tests=report.tests,
    )

    def needing(remedy: Remedy) -> list[Finding]:
        return [f for f in report.findings if f.remedy == remedy and f.key not in record.accepted]

    if found := needing("setup"):
        return Ask("setup", _briefs(found), [each.key for each in found], **facts)
    if found := needing("debug"):
        key = " ".join([str(report.tree), *(each.key for each in found)])
        return Failed("; ".join(each.detail for each in found), _briefs(found), key, **facts)
    for finding in needing("send-back"):
        if (work := _for_author(record, finding)) and not excuse:
            return More([work], once=finding.check, **facts)
    if found := needing("ask"):
        return Ask("tests-changed", _briefs(found), [each.key for each in found], **facts)
    return Passed(_SUMMARIES[report.tests], **facts)


def is_stale(record: Record, step: FlowStep, changes: Changes) -> bool:
    """Prose cannot break the tests unless code names it, but any check may read it."""
    if changes.names is None or changes.code:
        return True
    return bool(changes.names and (record.settings.checks or changes.are_named_in_code()))


def _proof(finding: Finding, record: Record, excuse: str | None) -> Proof:
    if finding.remedy == "ask" and finding.key in record.accepted:
        return Proof(finding.check, "passed", f"{finding.detail}; a person approved that")
    reason = f" (No-test: {excuse})" if excuse and finding.remedy == "send-back" else ""
    return Proof(finding.check, finding.result, finding.detail + reason)


def _for_author(record: Record, finding: Finding) -> Work | None:
    """Address a finding to the role that made the change, unless it has had its second chance."""
    author = record.flow.author
    if author is None or finding.check in record.sent_back or record.gave_up:
        return None
    return Work("missing_proof", "Proof of the change", finding.brief, step=author.name)


def _briefs(findings: list[Finding]) -> str:
    return "\n\n".join(finding.brief or finding.detail for finding in findings)


STEP = Step(state=TEST, role=None, checks=(written, is_proved), judges=True, is_stale=is_stale)
