"""MCP over stdio, with the standard library alone.

The host starts this with every conversation, and the SDK's server would cost each one over a second.
Everything else is loaded at the first tool call.
"""

from __future__ import annotations

import _thread
import json
import os
import sys

from pathfinder.core import bundle, project
from pathfinder.core.errors import Refusal, explain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    from pathfinder.search.index import Progress

MAX_MESSAGE_BYTES = 4 * 1024 * 1024
_SOURCES_PER_NOTIFICATION = 50
_PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_INSTRUCTIONS = (
    "To check a document against its sources when the user asks, call `verify_start` with its path. Then "
    "repeat, in a fresh context where you can: call `next` with the `session`, judge its `items` as `do` "
    "says, `read` more of a source if in doubt, and `record` the `verdicts` with exact `quotes`. When `next` "
    "says done, give the user its counts, what `failed`, and `report_html`."
)
_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602


def serve() -> None:
    """Answer MCP requests on stdin and stdout until Claude Code closes them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Neither a library's stray print nor a child that reads its stdin may touch the protocol.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        Server(replies).listen(requests)
    except (KeyboardInterrupt, BrokenPipeError):
        os._exit(0)  # the host has gone; a save that this cuts short is all or nothing


class Server:
    """A JSON-RPC server that offers the tools, and runs each call in a thread of its own."""

    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._write_lock = _thread.allocate_lock()
        self._import_lock = _thread.allocate_lock()

    def listen(self, requests: BinaryIO) -> None:
        """Handle one message for each line, until the stream ends."""
        while line := requests.readline(MAX_MESSAGE_BYTES + 1):
            if len(line) > MAX_MESSAGE_BYTES:
                self._refuse_oversized(line, requests)
            elif line.strip():
                self._receive(line)

    def _refuse_oversized(self, head: bytes, requests: BinaryIO) -> None:
        import re

        tail = chunk = head
        while chunk and not chunk.endswith(b"\n"):
            chunk = requests.readline(MAX_MESSAGE_BYTES)
            tail = tail[-200:] + chunk
        # Clients put the id at either end. Without it the caller would wait for ever.
        id_match = re.search(rb'"id":\s*(0|[1-9]\d{0,17}|"[\w-]*")\s*[,}]', head[:100] + tail[-100:])
        problem = f"The message is over the limit of {MAX_MESSAGE_BYTES:,} bytes. Send less at once."
        self._send_error(json.loads(id_match[1]) if id_match else None, _INVALID_REQUEST, problem)

    def _receive(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return self._send_error(None, _PARSE_ERROR, "The message is not valid JSON.")
        if not isinstance(message, dict):
            return self._send_error(None, _INVALID_REQUEST, "A message is one JSON object.")
        if "id" not in message or "result" in message or "error" in message:
            return None
        request_id, method, params = message["id"], message.get("method"), message.get("params") or {}
        if not isinstance(request_id, int | str) or not isinstance(params, dict):
            usable = request_id if isinstance(request_id, int | str) else None
            return self._send_error(
                usable, _INVALID_REQUEST, "`id` is a number or a string; `params`, an object."
            )
        return self._answer(request_id, method, params)

    def _answer(self, request_id: int | str, method: object, params: dict[str, Any]) -> None:
        if method == "initialize":
            requested = params.get("protocolVersion")
            result: dict[str, object] = {
                "protocolVersion": requested if requested in _PROTOCOLS else _PROTOCOLS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "pathfinder", "version": bundle.version()},
            }
            if not os.environ.get("PATHFINDER_SESSION"):
                result["instructions"] = _INSTRUCTIONS
            self._send(request_id, result=result)
        elif method == "ping":
            self._send(request_id, result={})
        elif method == "tools/list":
            tools = [_listed(spec) for spec in _offered_tools().values()]
            self._send(request_id, result={"tools": tools})
        elif method != "tools/call":
            self._send_error(request_id, _NO_SUCH_METHOD, "This server offers only tools.")
        elif str(params.get("name")) not in _offered_tools():
            self._send_error(
                request_id, _INVALID_PARAMS, f"No such tool. The tools are {', '.join(_offered_tools())}."
            )
        else:
            import threading

            # Workers share one server, and one's slow fetch must not hold up the others.
            threading.Thread(target=self._call, args=(request_id, params)).start()

    def _call(self, request_id: int | str, params: dict[str, Any]) -> None:
        arguments = params.get("arguments")
        failed = False
        try:
            on_progress = self._progress_reporter(params.get("_meta"))
            result = self._invoke(params["name"], {} if arguments is None else arguments, on_progress)
            text = json.dumps(result, ensure_ascii=False)
        except Exception as error:
            text = json.dumps({"errors": explain(error)}, ensure_ascii=False)
            failed = True
        self._send(request_id, result={"content": [{"type": "text", "text": text}], "isError": failed})

    def _progress_reporter(self, meta: object) -> Progress | None:
        """Return what tells the client how far indexing has come, if it has asked to be told."""
        token = meta.get("progressToken") if isinstance(meta, dict) else None
        if not isinstance(token, int | str):
            return None

        def report(done: int, total: int) -> None:
            if done in (1, total) or done % _SOURCES_PER_NOTIFICATION == 0:
                message = f"Indexing sources: {done:,} of {total:,}"
                params = {"progressToken": token, "progress": done, "total": total, "message": message}
                self._write({"method": "notifications/progress", "params": params})

        return report

    def _invoke(self, name: str, arguments: object, on_progress: Progress | None) -> dict[str, Any]:
        with self._import_lock:
            from pathlib import Path

            from pathfinder.core import bootstrap

            bootstrap.activate(lambda line: print(line, file=sys.stderr))
            from pathfinder.tools.table import Call, invoke

        only_session = os.environ.get("PATHFINDER_SESSION")
        if (
            only_session
            and isinstance(arguments, dict)
            and arguments.get("session", only_session) != only_session
        ):
            raise Refusal(f"This run works on session {only_session} alone. Pass that as `session`.")
        call = Call(Path(project.root()), os.environ.get("CLAUDE_CODE_SESSION_ID"), on_progress=on_progress)
        return invoke(name, call, arguments)

    def _send_error(self, request_id: int | str | None, code: int, message: str) -> None:
        self._send(request_id, error={"code": code, "message": message})

    def _send(self, request_id: int | str | None, **fields: object) -> None:
        self._write({"id": request_id, **fields})

    def _write(self, message: dict[str, object]) -> None:
        with self._write_lock:
            self._replies.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._replies.flush()


def _listed(spec: dict[str, Any]) -> dict[str, Any]:
    """Return a tool's entry in `tools/list`. Older clients look for its title among the annotations."""
    title = spec.get("title", spec["name"])
    return {
        "name": spec["name"],
        "title": title,
        "description": spec["description"],
        "inputSchema": spec["inputSchema"],
        "annotations": {"title": title, **spec.get("annotations", {})},
    }


def _offered_tools() -> dict[str, dict[str, object]]:
    """Return all tools, or only a worker's in the server that an unattended run starts for one session."""
    specs = bundle.tool_specs()
    if os.environ.get("PATHFINDER_SESSION"):
        return {name: spec for name, spec in specs.items() if spec.get("worker")}
    return specs
