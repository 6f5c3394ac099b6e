"""Every command, by the heading that `--help` lists it under."""

# Name: (module in this package, summary). Only the module of the command in hand is imported.
GROUPS = {
    "every day": {
        "run": ("run", "take a request to the end of its route with an agent"),
        "continue": ("run", "follow a finished workflow with a further request"),
        "status": ("status", "show where a workflow stands and what to type next"),
        "resume": ("run", "go on with a workflow, or import a checkpoint"),
        "verify": ("verify", "prove any working tree's change, with no workflow"),
    },
    "a backlog": {
        "add": ("add", "classify requests and put them in the backlog"),
        "work": ("work", "run the backlog, each request in a worktree"),
        "list": ("inbox", "list the workflows, with those that need you first"),
        "diff": ("land", "show the work's changes"),
        "land": ("land", "commit a worktree's work, prove it on its base, and merge it"),
        "clean": ("land", "remove the worktrees, snapshots and logs of finished workflows"),
    },
    "when it needs you": {
        "approve": ("decisions", "answer a pause with yes"),
        "answer": ("decisions", "reply to a blocked agent's question"),
        "rewind": ("decisions", "do a state's or step's tasks again"),
        "correct": ("decisions", "change a workflow's scope and record the misclassification"),
        "pause": ("decisions", "hold a workflow until it is resumed"),
        "abandon": ("decisions", "give a workflow up, keeping its files"),
    },
    "step by step, for scripts and agents": {
        "init": ("init", "classify a request and start its workflow"),
        "next": ("advance", "show the tasks to do now"),
        "advance": ("advance", "check the evidence and move along the route"),
        "fail": ("advance", "record a failed task and say what to do about it"),
        "transition": ("decisions", "move to a state by the table alone, with no evidence"),
        "history": ("status", "show a workflow's moves"),
        "graph": ("status", "draw the states and a workflow's route"),
    },
    "setting up and measuring": {
        "install": ("install", "set up the Claude Code plugin, the skill or the bash drop-in"),
        "doctor": ("doctor", "check the set-up without calling a model"),
        "classify": ("classify", "say which workflow a request needs"),
        "judge": ("judge", "judge a branch type, a review, a failure or a task's context"),
        "eval": ("evaluate", "measure classification modes on labelled requests"),
        "stats": ("stats", "summarise classifications and workflows from real use"),
        "log": ("log", "show the structured log"),
    },
}
COMMANDS = {name: entry for group in GROUPS.values() for name, entry in group.items()}
