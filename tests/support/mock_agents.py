"""Scripted stand-ins for the services behind Codex and Gemini CLI.

The agents really carry out the calls that the script makes up:

    with MockOpenAI([Call("exec_command", {"cmd": "touch a.txt"}), Say("Done.")]) as api:
        ...  # run Codex against api.url, then look at api.requests
"""

import json
from dataclasses import dataclass, field
from itertools import count

from tests.support.stand_in import Delivery, StandIn, event_stream

_serials = count(1)


@dataclass(frozen=True)
class Say(Delivery):
    text: str


@dataclass(frozen=True)
class Call(Delivery):
    tool: str
    arguments: dict


@dataclass(frozen=True)
class Refuse(Delivery):
    """An HTTP error. `details` go into the body's error object."""

    details: dict = field(default_factory=dict)


class _Service(StandIn):
    def aside(self, request):
        return Refuse(status=404)

    def render(self, reply, request):
        if not isinstance(reply, Refuse):
            return self.stream(reply)
        error = {"code": reply.status, "message": f"mock {reply.status}"} | reply.details
        return "application/json", json.dumps({"error": error}).encode()


class MockOpenAI(_Service):
    """The Responses API, cut down to the events without which Codex does not go on."""

    TURNS = ("/responses",)

    def stream(self, reply):
        name, (read, written) = f"mock_{next(_serials)}", reply.tokens
        match reply:
            case Say(text=text):
                item = {"type": "message", "role": "assistant"}
                item["content"] = [{"type": "output_text", "text": text}]
            case Call(tool=tool, arguments=arguments):
                item = {"type": "function_call", "call_id": name, "name": tool}
                item["arguments"] = json.dumps(arguments)
        used = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        return event_stream(
            [
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": name, "usage": used}},
            ]
        )


class MockGemini(_Service):
    """The Gemini API, which sends each reply as a single chunk."""

    TURNS = (":streamGenerateContent",)

    def stream(self, reply):
        match reply:
            case Say(text=text):
                part = {"text": text}
            case Call(tool=tool, arguments=arguments):
                part = {"functionCall": {"name": tool, "args": arguments}}
        counts = ("promptTokenCount", "candidatesTokenCount")
        chunk = {
            "candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}],
            "usageMetadata": dict(zip(counts, reply.tokens, strict=True)),
        }
        return "text/event-stream", f"data: {json.dumps(chunk)}\n\n".encode()
