"""The workflow in Burr, with its SQLite persister and no tracker."""

from itertools import pairwise
from typing import Any, cast

from burr.core import Application, ApplicationBuilder, State, action
from burr.core.persistence import SQLitePersister

import flow

_FIELDS = list(flow.new_run())


@action(reads=_FIELDS, writes=_FIELDS)
def _enter(state: State[Any], dest: str) -> State[Any]:
    return state.update(**flow.moved(cast(flow.Run, state), dest))


class Burr:
    def __init__(self, database: str) -> None:
        self._persister = SQLitePersister.from_values(database)

    def start(self) -> None:
        self._persister.initialize()  # type: ignore[no-untyped-call]

    def step(self) -> None:
        self._application().step()

    def load(self) -> flow.Run:
        return cast(flow.Run, self._application().state)

    def _application(self) -> Application[Any]:
        return (
            ApplicationBuilder[Any]()  # type: ignore[no-untyped-call]
            .with_identifiers(app_id="run", partition_key="benchmark")
            .with_actions(**{state: _enter.bind(dest=state) for state in flow.STEPS})
            .with_transitions(*pairwise(flow.STEPS))
            .with_state_persister(self._persister)
            .initialize_from(
                self._persister,
                resume_at_next_action=True,
                default_state=dict(flow.new_run()),
                default_entrypoint=flow.STEPS[0],
            )
            .build()
        )


if __name__ == "__main__":
    flow.main(Burr)
