"""A scripted model behind a loopback copy of the Messages API.

A step is a str (text), a content block, a list of those (one turn), an ApiError, or a callable that
takes the Request and returns one of them. A script is a list of steps, or one callable that answers
every request.
"""

from __future__ import annotations

import json
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
EXHAUSTED = "[script exhausted]"


@dataclass(frozen=True)
class ApiError:
    """A step that answers with an HTTP error instead of a turn."""

    status: int
    kind: str = "api_error"
    message: str = "scripted error"
    headers: tuple[tuple[str, str], ...] = ()


@dataclass
class Request:
    """One request from the host; `lane` names the script that answered it."""

    headers: dict[str, str]
    body: Json
    lane: str = ""

    @property
    def tools(self) -> list[str]:
        return [t["name"] for t in self.body.get("tools", []) if t["name"] != "DeferredToolPlaceholder"]

    @property
    def text(self) -> str:
        """Everything the model would read, tool definitions aside."""
        return _text([self.body.get("system", ""), self.body["messages"]])

    @property
    def results(self) -> list[Json]:
        """The tool_result blocks that answer the latest assistant turn."""
        found: list[Json] = []
        for message in self.body["messages"]:
            if message["role"] == "assistant":
                found = []
            elif isinstance(message["content"], list):
                found += [b for b in message["content"] if b["type"] == "tool_result"]
        return found

    @property
    def answers(self) -> list[Json]:
        """Those results as JSON, which is how Pathfinder's tools answer."""
        return [as_json(block) for block in self.results]


def as_json(result: Json) -> Json:
    text = _text(result)
    try:
        return json.JSONDecoder().raw_decode(text[text.index("{") :])[0]
    except ValueError:
        return {"text": text}


Turn = str | Json | list[str | Json] | ApiError
Step = Turn | Callable[[Request], Turn]


def _text(node: Any) -> str:
    if isinstance(node, list):
        return "\n".join(filter(None, map(_text, node)))
    if isinstance(node, dict):
        return _text(node.get("text") or node.get("content") or "")
    return str(node)


def tool(name: str, /, **arguments: Any) -> Json:
    """A tool_use block."""
    return {"type": "tool_use", "name": name, "input": arguments}


def ours(name: str, /, **arguments: Any) -> Json:
    """A call to one of Pathfinder's own tools."""
    return tool(f"mcp__plugin_pathfinder_pathfinder__{name}", **arguments)


def search_results(hits: Mapping[str, str], summary: str = "") -> list[str | Json]:
    """The turn that answers a request in the "search" lane; `hits` maps URL to title."""
    use = f"srvtoolu_{uuid.uuid4().hex[:24]}"
    found = [
        {"type": "web_search_result", "url": url, "title": title, "encrypted_content": "x"}
        for url, title in hits.items()
    ]
    return [
        {"type": "server_tool_use", "id": use, "name": "web_search", "input": {"query": "q"}},
        {"type": "web_search_tool_result", "tool_use_id": use, "content": found},
        *([summary] if summary else []),
    ]


def _events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        start, delta = block, None
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        elif "input" in block:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        if delta:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": message["usage"]}
    yield {"type": "message_stop"}


class MockApi(ThreadingHTTPServer):
    """Plays `script` to the main conversation and `lanes` to everything else.

    Lane keys: "search" (WebSearch's inner call), "fetch" (WebFetch's summariser), or any
    marker text that occurs in a conversation's system prompt or first message (subagents).
    """

    def __init__(self, script: Sequence[Step], lanes: Mapping[str, Sequence[Step]] | None = None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.queues = {
            k: v if callable(v) else deque(v) for k, v in {**(lanes or {}), "main": script}.items()
        }
        self.requests: list[Request] = []
        self.failures: list[Exception] = []
        self.usage = {"input_tokens": 1000, "output_tokens": 100}
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def __enter__(self) -> MockApi:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A host that a test kills hangs up in mid-reply."""

    def _lane(self, request: Request) -> str:
        opening = _text([request.body.get("system", ""), request.body["messages"][:1]])
        if request.tools == ["web_search"]:
            return "search"
        if not request.tools and "Web page content:" in opening:
            return "fetch"
        for marker in self.queues:
            if marker not in ("main", "search", "fetch") and marker in opening:
                return marker
        return "subagent" if "x-claude-code-agent-id" in request.headers else "main"

    def answer(self, request: Request) -> Json | ApiError:
        request.lane = self._lane(request)
        self.requests.append(request)
        try:
            queue = self.queues[request.lane]
            step = queue if callable(queue) else queue.popleft()
        except (KeyError, IndexError):
            step = EXHAUSTED
        try:
            turn = step(request) if callable(step) else step
        except Exception as error:  # re-raised by the host fixture, so asserts in steps count
            self.failures.append(error)
            turn = ApiError(400, "invalid_request_error", repr(error))
        if isinstance(turn, ApiError):
            return turn
        blocks = [
            {"type": "text", "text": b} if isinstance(b, str) else dict(b)
            for b in (turn if isinstance(turn, list) else [turn])
        ]
        calls = [b for b in blocks if b["type"] == "tool_use"]
        for call in calls:
            call.setdefault("id", f"toolu_{uuid.uuid4().hex[:24]}")
        return {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": blocks,
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": self.usage,
        }


class _Handler(BaseHTTPRequestHandler):
    server: MockApi

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            return self._send(200, json.dumps({"input_tokens": len(raw) // 4}))
        if path != "/v1/messages":
            return self._send(404, "{}")
        request = Request({k.lower(): v for k, v in self.headers.items()}, json.loads(raw))
        reply = self.server.answer(request)
        if isinstance(reply, ApiError):
            error = {"type": "error", "error": {"type": reply.kind, "message": reply.message}}
            self._send(reply.status, json.dumps(error), dict(reply.headers))
        elif request.body.get("stream"):
            sse = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(reply))
            self._send(200, sse, {"content-type": "text/event-stream"})
        else:
            self._send(200, json.dumps(reply))
        return None

    def _send(self, status: int, body: str, headers: Mapping[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"content-type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())
