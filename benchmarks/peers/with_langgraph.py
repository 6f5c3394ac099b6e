"""The workflow in LangGraph, with its SQLite saver.

By default LangGraph saves in the background. Here it saves before it returns, as the others do.
"""

import sqlite3
from functools import partial
from typing import cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph

import flow

_THREAD = RunnableConfig(configurable={"thread_id": "run"})


class LangGraph:
    def __init__(self, database: str) -> None:
        graph = StateGraph(flow.Run)
        graph.add_sequence([(state, partial(flow.moved, dest=state)) for state in flow.STEPS])
        graph.set_entry_point(flow.STEPS[0])
        saver = SqliteSaver(sqlite3.connect(database, check_same_thread=False))
        self._graph = graph.compile(checkpointer=saver)

    def start(self) -> None:
        self._graph.invoke(flow.new_run(), _THREAD, interrupt_before="*", durability="sync")

    def step(self) -> None:
        self._graph.invoke(None, _THREAD, interrupt_after="*", durability="sync")

    def load(self) -> flow.Run:
        return cast(flow.Run, self._graph.get_state(_THREAD).values)


if __name__ == "__main__":
    flow.main(LangGraph)
