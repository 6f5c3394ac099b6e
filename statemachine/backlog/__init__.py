"""The backlog is no more than the checkpoints that have a ticket. A lease is the claim on one."""
