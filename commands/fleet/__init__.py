"""One backlog on many machines. Temporal schedules, and git carries.

A request is a ref on the git remote, which is the truth. Each clone keeps a copy in its store, so
the engine, the queue's rules and landing work on it as on any workflow. Temporal sees only ids.

A parcel is one commit on that ref, a replica is a clone's copy of it, and a turn is what one worker
does with a request between a fetch and a push. Start at turns.py.
"""
