import sys

import pytest
from harness.contenders import Contender
from harness.timing import Invalid, Sample, execute, interleave
from peers import flow


class Forgetful(Contender):
    def __init__(self, forgets=None):
        super().__init__("the engine")
        self.forgets = forgets
        self.walks = []

    def _start(self):
        self.walks.append([])

    def _move(self, state):
        if state != self.forgets:
            self.walks[-1].append(state)
        return Sample(0.1)

    def _history(self):
        return self.walks[-1]


def test_a_contender_starts_again_after_the_last_step():
    engine = Forgetful()

    interleave({"engine": engine.step}, 9, warm_up=False)

    assert engine.walks == [list(flow.STEPS), ["research", "plan"]]


def test_a_lost_step_spoils_the_run():
    with pytest.raises(Invalid, match="stored history of the engine"):
        interleave({"engine": Forgetful("plan").step}, 7, warm_up=False)


def test_the_warm_up_round_does_not_count():
    samples = iter([Sample(9.0, 900), Sample(1.0, 30), Sample(3.0, 10), Sample(2.0, 20)])

    timing = interleave({"job": lambda: next(samples)}, 3)["job"]

    assert (timing.median, timing.peak_bytes) == (2.0, 30)


def test_peak_memory_is_the_commands_own_and_not_its_parents(tmp_path):
    ballast = b"x" * 100_000_000

    small = execute(sys.executable, "-c", "pass", cwd=tmp_path)
    large = execute(sys.executable, "-c", f"b'x' * {len(ballast)}", cwd=tmp_path)

    assert small.peak_bytes < len(ballast) < large.peak_bytes


def test_a_command_that_fails_is_not_timed(tmp_path):
    with pytest.raises(Invalid, match="no luck"):
        execute(
            sys.executable, "-c", "import sys; sys.exit(input())", cwd=tmp_path, stdin="no luck"
        )
