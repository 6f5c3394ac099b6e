"""What the stand-ins for model services share: a scripted server on loopback.

A script is a list of replies (the last one repeats) or a function of the request.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # with the query string
    headers: dict[str, str]  # lower-case names
    body: dict


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """How a reply is sent, whatever it says."""

    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0.0  # seconds of silence before the headers
    drip: float = 0.0  # seconds between 16-byte pieces of the body
    cut: int | None = None  # hang up after this many body bytes
    tokens: tuple[int, int] = (100, 20)  # reported input and output usage


def retry_header(seconds):
    return {} if seconds is None else {"retry-after": f"{seconds:g}"}


def event_stream(events):
    frames = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return "text/event-stream", "".join(frames).encode()


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        sent = self.rfile.read(int(self.headers.get("content-length") or 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, json.loads(sent or b"{}"))
        reply = self.server.reply_to(request)
        content_type, body = self.server.render(reply, request)
        if self.server.closing.wait(reply.delay):
            return
        try:
            self.send_response(reply.status)
            standard = {"content-type": content_type, "content-length": str(len(body))}
            for name, value in {**standard, "request-id": "req_mock", **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            body = b"" if self.command == "HEAD" else body[: reply.cut]
            step = 16 if reply.drip else len(body) + 1
            for offset in range(0, len(body), step):
                self.wfile.write(body[offset : offset + step])
                if self.server.closing.wait(reply.drip):
                    return
        except ConnectionError:
            pass  # the client gave up, which is what the timeout faults are for

    do_CONNECT = do_GET = do_HEAD = do_POST = _serve  # noqa: N815 (the names are http.server's)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Listens on a free port of 127.0.0.1 for the length of a `with` block.

    A service gives `TURNS`, the endings of the paths at which its model is called, `aside`, which
    answers any other request, and `render`, which gives a reply's content type and body.
    """

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # the calls of the model, in order
        self.others = []  # everything else
        self.closing = threading.Event()
        self._script = script
        self._lock = threading.Lock()

    def reply_to(self, request):
        with self._lock:
            if request.method != "POST" or not request.path.partition("?")[0].endswith(self.TURNS):
                self.others.append(request)
                return self.aside(request)
            self.requests.append(request)
            if callable(self._script):
                return self._script(request)
            return self._script[min(len(self.requests), len(self._script)) - 1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
