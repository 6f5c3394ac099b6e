"""The `anthropic` SDK as a back end.

The SDK's `timeout` bounds each read, not the call, and importing it takes seconds. So both happen
on a thread that the caller leaves behind at the deadline, which works from any thread and under
a running event loop. The thread watches the same deadline, and hangs up.
"""

import os
import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, ValidationError

from classifiers.base.background import in_background
from classifiers.llm.question import (
    BACK_OFF,
    MAX_REPLY_BYTES,
    Fault,
    Question,
    Reply,
    fault_for_status,
    timed_out,
)

if TYPE_CHECKING:
    from anthropic.types import OutputConfigParam

MAX_TOKENS = 4096  # A model's thinking counts against this.

_MOST_TOKENS = 10**9
_TAKES_EFFORT = re.compile(r"claude-[a-z]+-(4-[6-9]|[5-9])\b")  # Older models refuse the field.


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: int | None = Field(default=None, ge=0, le=_MOST_TOKENS)
    output_tokens: int | None = Field(default=None, ge=0, le=_MOST_TOKENS)


class _Message(BaseModel):
    """The part of a response that we rely on. The SDK passes on any 200 unchecked."""

    content: list[_Block]
    stop_reason: str | None
    usage: _Usage | None = None


def call_api(question: Question, model: str, deadline: float) -> Reply:
    call = in_background(lambda: _post(question, model, deadline))
    try:
        body = call.result(deadline - time.monotonic())
    except TimeoutError:
        raise timed_out() from None
    except Fault:
        raise
    except Exception as error:  # A broken install, profile or proxy setting; not all are the SDK's.
        raise Fault("unavailable", f"{type(error).__name__}: {error}") from error
    return _read_message(body)


def _post(question: Question, model: str, deadline: float) -> bytes:
    import anthropic
    import httpx2

    config: OutputConfigParam = {"format": {"type": "json_schema", "schema": question.schema}}
    if _TAKES_EFFORT.search(model):
        config["effort"] = "low"
    # A key pasted with its line end would be no valid header. With none, the SDK looks further.
    key = os.environ.get("ANTHROPIC_API_KEY", "").strip() or None
    try:
        with (
            anthropic.Anthropic(api_key=key, max_retries=0, open_telemetry=False) as client,
            client.messages.with_streaming_response.create(
                model=model,
                max_tokens=MAX_TOKENS,
                system=question.system,
                messages=[{"role": "user", "content": question.prompt}],
                output_config=config,
                timeout=_time_left(deadline),
            ) as response,
        ):
            return _read_body(response.iter_bytes(), deadline)
    except anthropic.APIStatusError as error:
        retry_after = _seconds(error.response.headers.get("retry-after", ""))
        raise fault_for_status(error.status_code, error.message, retry_after) from None
    except (anthropic.APITimeoutError, httpx2.TimeoutException):
        raise timed_out() from None
    except (anthropic.APIConnectionError, httpx2.TransportError) as error:
        detail = f"the connection failed: {error.__cause__ or error}"
        raise Fault("unavailable", detail, retry_after=BACK_OFF) from None
    except anthropic.CredentialsError as error:
        raise Fault("auth", str(error)) from None
    except TypeError as error:
        if "authentication" not in str(error):
            raise
        raise Fault("auth", "the SDK found no credentials") from None


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise timed_out()
    return left


def _read_body(chunks: Iterable[bytes], deadline: float) -> bytes:
    body = bytearray()
    for chunk in chunks:
        _time_left(deadline)
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise Fault("invalid-reply", f"the response is over {MAX_REPLY_BYTES:,} bytes")
    return bytes(body)


def _seconds(header: str) -> float:
    return float(header) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header) else BACK_OFF


def _read_message(body: bytes) -> Reply:
    try:
        message = _Message.model_validate_json(body)
    except ValidationError:
        return Reply(body.decode(errors="replace"), defect="the response is not a message")
    usage = message.usage or _Usage()
    finished = message.stop_reason == "end_turn"
    return Reply(
        "".join(block.text for block in message.content if block.type == "text"),
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        defect=None if finished else f"the model stopped with {message.stop_reason}",
    )
