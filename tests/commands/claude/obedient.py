"""A scripted model for the real `claude`, which does as the plugin's pages say."""

import json
import re
from pathlib import Path

from classifiers.llm.definitions import INSTRUCTIONS
from tests.support.mock_api import Reply, fault, text, tool
from tests.support.models import ANSWER
from tests.support.work import PLAN

TOPICS = [{"short_name": name, "filename_slug": name} for name in ("formats", "storage")]
FULL = json.dumps(ANSWER | {"workflow_type": "full-implementation", "research_topics": TOPICS})


def bash(command):
    return tool("Bash", command=command)


def subagent(prompt, kind="general-purpose", *, background=False):
    arguments = {"description": "task", "prompt": prompt, "run_in_background": background}
    return tool("Agent", subagent_type=kind, **arguments)


def said(value):
    """All the text in a request, or in a part of one."""
    if isinstance(value, dict):
        return said(
            [value[key] for key in ("system", "messages", "content", "text") if key in value]
        )
    return "\n".join(map(said, value)) if isinstance(value, list) else value


def last_result(body):
    blocks = [b for m in body["messages"] if isinstance(m["content"], list) for b in m["content"]]
    return said([block for block in blocks if block["type"] == "tool_result"][-1:])


class Obedient:
    """It knows only what it is shown."""

    def __init__(self, classification=FULL):
        self.classification, self.batches, self.waits = classification, [], 0
        self._turns, self._body, self._reports_due = None, None, 0

    def __call__(self, request):
        body = request.body
        if INSTRUCTIONS in said(body["system"]):
            return text(self.classification)
        if not (body.get("stream") and body.get("tools")):  # A title, or wfsm's own question.
            return fault(401)
        if task := re.search(r"is in (.+)\. When .* this file:\n(.+)", said(body["messages"][0])):
            return text("Done.") if last_result(body) else self._work(*task.groups())
        self._body, self._turns = body, self._turns or self._coordinate(said(body))
        return next(self._turns)

    def _work(self, project, output):
        content = PLAN if "/plans/" in output else "All is well.\n\nVerdict: APPROVED\n"
        calls = [tool("Write", file_path=output, content=content)]
        if "/summaries/" in output:
            code = f"{project}/{Path(output).stem}.py"
            calls.append(tool("Write", file_path=code, content="X = 1\n"))
        return _together(calls)

    def _coordinate(self, page):
        first, init = re.findall(r"has saved the request\. (.*) exactly this:\n(.+)", page)[-1]
        if "wfsm:workflow-classifier" in first:
            yield from self._delegate(["the request"], "wfsm:workflow-classifier")
        yield bash(init)
        workflow = re.search(r"Workflow +(\S+)", last_result(self._body))[1]
        yield bash(f"wfsm next --id {workflow}")
        while not re.search(r"Status +(complete|paused)", shown := last_result(self._body)):
            source = state = re.search(r"Route .*\[(\w+)\]", shown)[1]
            if prompts := re.split(r"(?m)^===== .*$", shown)[1:-1]:
                self.batches.append((state, len(prompts)))
                source = re.search(r"===== (\S+) =====", shown)[1]
                yield from self._delegate(prompts, "general-purpose")
            yield bash(f"wfsm advance --from {source} --wait 90 --id {workflow}")
        while True:
            yield text("Over to you.")

    def _delegate(self, prompts, kind):
        yield _together([subagent(prompt, kind) for prompt in prompts])
        if "background" in last_result(self._body):
            self._reports_due += len(prompts)
        while said(self._body["messages"]).count("</task-notification>") < self._reports_due:
            self.waits += 1
            yield text("Waiting.")


def _together(calls):
    return Reply([call.content[0] for call in calls], "tool_use")
