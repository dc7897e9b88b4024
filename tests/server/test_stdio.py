import asyncio
import json
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from mcp import Client, StdioServerParameters

from pathfinder.core import bundle
from pathfinder.server.stdio import MAX_MESSAGE_BYTES
from pathfinder.tools import table
from tests.fuzz.fuzz_server import check, exchange, line, streams
from tests.rig.host import LAUNCHER, ROOT

PING = line(id="after", method="ping")
PONG = {"jsonrpc": "2.0", "id": "after", "result": {}}


def calling(name, arguments, number=1):
    return line(id=number, method="tools/call", params={"name": name, "arguments": arguments})


def said(reply):
    return json.loads(reply["result"]["content"][0]["text"])


def test_the_official_client_lists_and_calls_the_tools(project):
    (project / "노트.md").write_text("In WAL mode there can be only one writer at a time.\n")
    server = StdioServerParameters(command=str(LAUNCHER), args=["serve"], env=dict(os.environ), cwd=project)

    async def converse():
        async with Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.is_error, json.loads(result.content[0].text)

            tools = (await client.list_tools()).tools
            assert {tool.name: tool.input_schema for tool in tools} == {
                name: spec["inputSchema"] for name, spec in bundle.tool_specs().items()
            }
            _, started = await call("start", question='WAL의 "writer" $(수)?', sources=["노트.md"], new=True)
            failed, step = await call("next", session=started["session"])
            assert (failed, step["action"]) == (False, "spawn")
            _, page = await call("read", session=started["session"], source="노트.md")
            assert "only one writer" in page["passages"][0]["text"]
            failed, refusal = await call("next", session="no-such-session")
            assert failed
            assert "no-such-session" in refusal["errors"][0]

    asyncio.run(converse())


def test_starting_and_listing_need_no_library_and_install_nothing(tmp_path):
    command = [
        sys.executable,
        "-I",
        "-S",
        "-X",
        "importtime",
        ROOT / "scripts" / "launch.py",
        "pathfinder",
        "serve",
    ]
    requests = line(id=1, method="initialize") + line(id=2, method="tools/list")
    done = subprocess.run(command, input=requests, env={"PATHFINDER_CACHE": tmp_path}, capture_output=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.decode().splitlines()}
    assert len(done.stdout.splitlines()) == 2
    assert "json" in imported
    assert not imported & {"pathlib", "typing", "dataclasses", "threading", "subprocess"}
    assert not any(tmp_path.iterdir())


def test_a_tools_prints_and_children_cannot_touch_the_protocol():
    code = (
        "import subprocess; from pathfinder.server import stdio; from pathfinder.tools import table; "
        "table.invoke = lambda *_: print('stray') or {'read': len(subprocess.check_output('cat'))}; "
        "stdio.serve()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-u", "-c", code], cwd=ROOT / "scripts", bufsize=0, **pipes
    ) as server:
        # A child that shared the open stdin would wait for ever.
        watchdog = threading.Timer(60, server.kill)
        watchdog.start()
        server.stdin.write(calling("next", {}))
        reply = server.stdout.readline()
        watchdog.cancel()
    assert said(json.loads(reply)) == {"read": 0}


@pytest.mark.parametrize(
    ("asked", "agreed"), [("2024-11-05",) * 2, ("2999-01-01", "2025-11-25"), ([], "2025-11-25")]
)
def test_it_agrees_to_a_known_protocol_or_offers_its_latest(asked, agreed):
    [reply] = exchange(line(id=0, method="initialize", params={"protocolVersion": asked}))
    assert reply["result"]["protocolVersion"] == agreed


@pytest.mark.parametrize(
    ("message", "number", "code"),
    [
        (b"{\n", None, -32700),
        (b"\xff\xfe\xfd\n", None, -32700),
        (b"[" * 100_000 + b"\n", None, -32700),
        (b'{"id": 1' + b"0" * 5000 + b"}\n", None, -32700),
        (b"[1]\n", None, -32600),
        (line(id=[1], method="ping"), None, -32600),
        (line(id=7, method="ping", params="text"), 7, -32600),
        (line(id=7, method="server/discover"), 7, -32601),
        (calling("no_such_tool", {}, 7), 7, -32602),
        (calling(["next"], {}, 7), 7, -32602),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_message_gets_its_error_and_the_server_goes_on(message, number, code):
    error, pong = exchange(message + PING)
    assert (error["id"], error["error"]["code"], pong) == (number, code, PONG)


@pytest.mark.parametrize(
    ("start", "end", "number"),
    [
        (b'{"id": 5, "a": "', b'"}', 5),
        (b'{"a": "', b'", "id": "x-1"}', "x-1"),
        (b'{"id": 007, "a": "', b'"}', None),
    ],
)
def test_an_oversized_message_is_refused_to_its_sender(start, end, number):
    error, pong = exchange(start + b"x" * (2 * MAX_MESSAGE_BYTES) + end + b"\n" + PING)
    assert (error["id"], pong) == (number, PONG)
    assert "over the limit" in error["error"]["message"]


def test_notifications_replies_and_blank_lines_get_no_answer():
    assert exchange(line(method="notifications/initialized") + line(id=1, result={}) + b"\r\n" + PING) == [
        PONG
    ]


def test_a_result_that_is_not_json_is_an_error_and_not_silence(project, monkeypatch):
    monkeypatch.setattr(table, "invoke", lambda *_: {"path": project})
    [reply] = exchange(calling("next", {}))
    assert reply["result"]["isError"]
    assert "hit a bug" in said(reply)["errors"][0]


def test_a_slow_call_does_not_hold_up_the_next(project, monkeypatch):
    both = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(table, "invoke", lambda *_: {"place": both.wait()})
    replies = exchange(calling("read", {}, 1) + calling("read", None, 2))
    assert sorted(said(reply).get("place") for reply in replies) == [0, 1]


def test_an_unattended_runs_server_has_only_the_workers_tools_for_its_session(project, monkeypatch):
    monkeypatch.setenv("PATHFINDER_SESSION", "research_mine")
    listed, start, other = exchange(
        line(id=0, method="tools/list")
        + calling("start", {})
        + calling("next", {"session": "research_other"})
    )
    assert {tool["name"] for tool in listed["result"]["tools"]} == {"next", "read", "record"}
    assert start["error"]["code"] == -32602
    assert "research_mine alone" in said(other)["errors"][0]


@given(streams)
def test_no_input_stops_the_server_or_spoils_its_replies(stream):
    check(stream)


def test_a_client_that_asks_is_told_how_far_indexing_has_come(project, call):
    (project / "docs").mkdir()
    for n in range(60):
        (project / "docs" / f"{n}.txt").write_text(f"Note {n} is about locks.\n")
    session = call("start", question="Locks?", sources=["docs"], depth="quick")["session"]
    server = StdioServerParameters(command=str(LAUNCHER), args=["serve"], env=dict(os.environ), cwd=project)
    reports = []

    async def on_progress(done, total, message):
        reports.append((done, total))

    async def converse():
        async with Client(server) as client:
            await client.call_tool("next", {"session": session}, progress_callback=on_progress)

    asyncio.run(converse())
    assert reports == [(1, 60), (50, 60), (60, 60)]
