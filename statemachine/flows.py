"""Which steps a workflow has: the built-in flows, and those that `wfsm.toml` shapes or adds."""

from collections.abc import Collection, Sequence

from classifiers.base.errors import BadInput, choose
from classifiers.scope import Scope
from statemachine import steps
from statemachine.config import Settings
from statemachine.record import Flow, FlowStep
from statemachine.states import (
    COMPLETE,
    DEBUG,
    IMPLEMENT,
    INITIALIZE,
    RESEARCH,
    TEST,
    path_between,
)

# Listed before `test`, `debug` makes the fix. Otherwise only a failure leads to it.
FLOWS: dict[Scope, tuple[str, ...]] = {
    Scope.RESEARCH_ONLY: ("research",),
    Scope.RESEARCH_AND_PLAN: ("research", "plan"),
    Scope.RESEARCH_AND_REVISE: ("research", "plan"),
    Scope.FULL_IMPLEMENTATION: ("research", "plan", "implement", "test", "review", "document"),
    Scope.DEBUG_ONLY: ("research", "plan", "debug", "test", "review"),
    Scope.IMPLEMENT_ONLY: ("implement",),
    Scope.TEST_AND_DEBUG: ("test", "review"),
}
PREPARATION = ("research", "plan")  # What an existing plan, or the work before, makes needless.
_ONLY_IF_LARGE = (*PREPARATION, "document")
_VERDICTS = ("test", "review")


def flow_for(
    scope: Scope,
    settings: Settings,
    *,
    name: str | None = None,
    short: bool = False,
    has_plan: bool = False,
) -> Flow:
    """Resolve the workflow called `name`, or else the scope's. Raises BadInput if it cannot run."""
    name = name or scope.value
    listed = listed_steps(name, settings)
    if short:
        author = build_flow(name, listed, settings).author
        needless = [each for each in _ONLY_IF_LARGE if not (author and author.name == each)]
        listed = _without(needless, listed, settings)
        if "implement" not in listed and "debug" in listed[:1]:
            listed[0] = "implement"  # The table has no way to `debug` without a plan.
    elif has_plan and scope is Scope.FULL_IMPLEMENTATION:
        listed = _without(PREPARATION, listed, settings)
    verdicts = [each for each in listed if each in _VERDICTS and each not in settings.skip]
    if verdicts and "debug" not in listed:  # It comes with them, and a step may be `after` it.
        listed.insert(listed.index(verdicts[-1]) + 1, "debug")
    joined = _with_joiners(listed, settings)
    return build_flow(name, _without(settings.skip, joined, settings), settings)


def owes_a_change(scope: Scope, flow: Flow, settings: Settings) -> bool:
    """Tell whether the work must change the project, even if `wfsm.toml` leaves no step for it."""
    makers = {"implement", "debug"}.intersection(FLOWS[scope])
    return flow.edits or bool(makers if flow.name == scope else makers.intersection(settings.skip))


def listed_steps(name: str, settings: Settings) -> list[str]:
    own = settings.workflows.get(name)
    return list(own.steps if own else FLOWS[Scope(name)])


def named_workflow(typed: str, settings: Settings) -> tuple[str, Scope]:
    """Return the workflow that `--workflow` names, and the scope that it counts as."""
    name = choose("workflow", typed, [*settings.workflows, *map(str, Scope)])
    if name in list(Scope):
        return name, Scope(name)
    flow = flow_for(Scope.RESEARCH_ONLY, settings, name=name)
    if any(step.edits for step in flow.steps):
        return name, Scope.FULL_IMPLEMENTATION
    return name, Scope.RESEARCH_AND_PLAN if flow.has("plan") else Scope.RESEARCH_ONLY


def build_flow(name: str, names: Sequence[str], settings: Settings) -> Flow:
    """Give each step its state and its way to `debug`, and work out the route."""
    if repeated := [each for each in names if names.count(each) > 1]:
        raise _cannot_run(name, f"it has the step {repeated[0]} twice")
    placed: list[FlowStep] = []
    for each in names:
        step = _place(each, placed, settings)
        if step.kind != "debug" or not any(earlier.judges for earlier in placed):
            placed.append(step)
    if not placed:
        raise _cannot_run(name, "it has no steps", "List some, or skip fewer.")
    flow = Flow(name, _with_debug(placed, settings), [])
    state = INITIALIZE
    for step in flow.steps:
        path = path_between(state, step.state)
        if step.state is not state and not (path and state.phase < step.state.phase):
            before = placed[placed.index(step) - 1]
            raise _cannot_run(name, f"{step.name} cannot follow {before.name}")
        flow.route, state = flow.route + path, step.state
    flow.route = [*flow.route, COMPLETE]
    return flow


def _place(name: str, earlier: list[FlowStep], settings: Settings) -> FlowStep:
    own = settings.steps.get(name)
    kind = own.kind if own else name
    step = steps.load(kind)
    edits = step.role is not None and step.role.edits
    before = earlier[-1].state if earlier else INITIALIZE
    if own is None and not (step.judges and before.phase > TEST.phase):
        state = step.state
    elif before is not INITIALIZE:
        state = before
    else:
        state = IMPLEMENT if edits else TEST if step.judges else RESEARCH
    placed = FlowStep(name, kind, state, edits, step.judges)
    if step.judges and state.phase < IMPLEMENT.phase:
        # There is no code to judge yet, so it is the step under review that is done again.
        author = earlier[-1].on_failure if earlier[-1].kind == "review" else earlier[-1].name
        placed.judges, placed.on_failure = False, author
    elif own and own.check and not step.judges:
        placed.on_failure = name
    return placed


def _with_debug(placed: list[FlowStep], settings: Settings) -> list[FlowStep]:
    """Lead each verdict's failure to `debug`, which joins the flow unless it is skipped."""
    judges = [step for step in placed if step.judges]
    if not judges or DEBUG in settings.skip:
        return placed
    for step in judges:
        step.on_failure = DEBUG.value
    if any(step.kind == "debug" for step in placed):
        return placed
    state = TEST if any(step.state is TEST for step in judges) else judges[0].state
    debug = FlowStep(
        "debug", "debug", DEBUG if state is TEST else state, edits=True, on_demand=True
    )
    place = 1 + max(index for index, step in enumerate(placed) if step.state is state)
    return [*placed[:place], debug, *placed[place:]]


def _without(unwanted: Collection[str], names: list[str], settings: Settings) -> list[str]:
    """Leave steps out. A review of research or a plan that is left out has nothing to read."""
    kept, subject = [], ""
    for name in names:
        own = settings.steps.get(name)
        if not (own and own.kind == "review"):
            subject = name
        if name not in unwanted and not (subject in PREPARATION and subject in unwanted):
            kept.append(name)
    return kept


def _with_joiners(listed: list[str], settings: Settings) -> list[str]:
    """Put each step that has `after` behind the step that it names."""
    joined = []
    for name in listed:
        joiners = [
            each for each, own in settings.steps.items() if own.after == name and each not in listed
        ]
        joined += [name, *_with_joiners(joiners, settings)]
    return joined


def _cannot_run(name: str, cause: str, cure: str = "") -> BadInput:
    order = "The built-in steps go in the order research, plan, implement, test, review, document."
    return BadInput(f"The workflow {name} cannot run: {cause}.", cure or order, code="bad-setting")
