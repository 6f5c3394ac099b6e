"""The table, the routes and `transition`."""

from itertools import pairwise

import pytest

from classifiers import WfsmWarning
from statemachine import (
    BadInput,
    InvalidTransition,
    Paused,
    Refused,
    Scope,
    State,
    sm_init,
    sm_load,
)
from statemachine.config import Settings
from statemachine.flows import flow_for
from statemachine.states import TABLE

ALLOWED = {
    "initialize": ["research", "implement"],
    "research": ["plan", "complete"],
    "plan": ["implement", "complete", "debug"],
    "implement": ["test", "complete"],
    "test": ["debug", "document", "complete"],
    "debug": ["test", "document", "complete"],
    "document": ["complete"],
    "complete": [],
}
TERMINALS = ["research", "plan", "plan", "complete", "debug", "implement", "complete"]
LONGEST = ["research", "plan", "implement", "test", "debug", "document", "complete"]


def at(state):
    workflow = sm_init("add a cache", scope="full-implementation")
    for each in LONGEST[: State(state).phase]:
        workflow.transition(each)
    return workflow


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize("shortcut", [{}, {"has_plan": True}])
def test_the_table_allows_every_route_to_its_end(scope, shortcut):
    route = flow_for(scope, Settings(), **shortcut).route

    assert all(dest in TABLE[source] for source, dest in pairwise([State.INITIALIZE, *route]))
    assert route[-1] == "complete"


@pytest.mark.parametrize(
    ("scope", "terminal"),
    list(zip(Scope, TERMINALS, strict=True)),
)
def test_each_scope_keeps_its_terminal_state_when_loaded(scope, terminal):
    assert sm_load(sm_init("the cache", scope=scope).id).terminal_state == terminal


@pytest.mark.parametrize("source", ALLOWED)
def test_a_move_outside_the_table_names_the_valid_ones_and_changes_nothing(source):
    workflow = at(source)
    before = workflow.checkpoint.read_bytes()

    for target in ALLOWED.keys() - {source, *ALLOWED[source]}:
        with pytest.raises(InvalidTransition) as refusal:
            workflow.transition(target)
        assert list(refusal.value.allowed) == workflow.next_states == ALLOWED[source]
    assert workflow.checkpoint.read_bytes() == before


@pytest.mark.parametrize("target", ["r.*h", "plan,complete", ""])
def test_the_target_is_a_name_and_never_a_pattern(target):
    with pytest.raises(BadInput, match="Unknown state"):
        at("initialize").transition(target)


def test_a_move_is_on_disk_when_it_returns():
    workflow = at("initialize")

    workflow.transition("RESEARCH", reason="started")

    (move,) = sm_load(workflow.checkpoint).history()
    assert (move["from"], move["to"], move["reason"]) == ("initialize", "research", "started")


def test_going_to_the_current_state_is_a_no_op():
    workflow = at("plan")
    before = workflow.checkpoint.read_bytes()

    workflow.transition("plan")

    assert workflow.checkpoint.read_bytes() == before


def test_completed_states_lists_each_state_entered_once():
    workflow = at("debug")

    workflow.transition("test")

    assert workflow.completed_states == ["research", "plan", "implement", "test", "debug"]


def test_leaving_the_route_warns_and_advance_then_names_rewind():
    workflow = sm_init("the cache", scope="research-only")
    workflow.transition("research")

    with pytest.warns(WfsmWarning, match="off the route"):
        workflow.transition("plan")

    with pytest.raises(Refused, match="wfsm rewind research"):
        workflow.advance()
    workflow.rewind("research")
    assert [task.role for task in workflow.next()] == ["researcher"]


def test_a_state_entered_by_transition_has_tasks():
    assert [task.role for task in at("plan").next()] == ["planner"]


def test_a_workflow_walked_by_transition_is_complete_but_not_verified():
    workflow = sm_init("the cache", scope="research-only")

    workflow.transition("research")
    workflow.transition("complete")

    assert (workflow.status, workflow.verified) == ("complete", False)


def test_a_paused_workflow_does_not_move():
    workflow = at("research")
    workflow.pause()

    with pytest.raises(Paused, match="wfsm resume"):
        workflow.transition("plan")


def test_a_stale_object_cannot_overwrite_newer_progress():
    fresh = at("test")
    stale = sm_load(fresh.id)
    fresh.transition("document")

    with pytest.raises(InvalidTransition, match="document → debug"):
        stale.transition("debug")

    assert sm_load(fresh.id).state == "document"


def test_an_action_that_raises_leaves_state_and_history_unchanged(monkeypatch):
    workflow = at("research")
    monkeypatch.setattr("statemachine.assignments.settle", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        workflow.transition("plan")

    assert workflow.state == sm_load(workflow.id).state == "research"
    assert len(sm_load(workflow.id).history()) == 1


def test_an_agent_is_not_its_own_referee(monkeypatch):
    own, other = at("research"), at("research")
    monkeypatch.setenv("WFSM_TASK", "researcher-1")
    monkeypatch.setenv("WFSM_ID", own.id)

    for act in (own.advance, own.pause, own.abandon, lambda: own.transition("plan")):
        with pytest.raises(Refused, match="WFSM_TASK"):
            act()
    other.transition("plan")

    assert (sm_load(own.id).state, other.state) == ("research", "plan")


def test_an_abandoned_workflow_stays_abandoned():
    workflow = at("research")
    workflow.abandon()
    workflow.abandon()

    for act in (workflow.advance, workflow.resume, lambda: workflow.transition("plan")):
        with pytest.raises(Refused, match="abandoned"):
            act()
