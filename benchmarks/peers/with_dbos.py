"""The workflow in DBOS, on SQLite.

DBOS is made for a process that stays up. So that a fresh process waits for no recovery and polls
for no message, each step is a workflow of its own, which takes the output of the one before.
"""

from typing import cast

from dbos import DBOS, DBOSConfig

import flow


@DBOS.workflow()
def _start() -> flow.Run:
    return flow.new_run()


@DBOS.step()
def _move(run: flow.Run) -> flow.Run:
    return flow.moved(run, flow.STEPS[len(run["history"])])


@DBOS.workflow()
def _step(run: flow.Run) -> flow.Run:
    return _move(run)


class Dbos:
    def __init__(self, database: str) -> None:
        config = DBOSConfig(
            name="benchmark",
            application_version="1",
            system_database_url=f"sqlite:///{database}",
            enable_otlp=False,
            log_level="ERROR",
        )
        DBOS(config=config)
        DBOS.launch()

    def start(self) -> None:
        _start()

    def step(self) -> None:
        _step(self.load())

    def load(self) -> flow.Run:
        return cast(flow.Run, DBOS.list_workflows(limit=1, sort_desc=True)[0].output)


if __name__ == "__main__":
    flow.main(Dbos)
