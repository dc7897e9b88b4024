"""Fuzz the tool server: its framing, then every tool with arguments shaped by the tool's own schema.

PYTHONPATH=scripts python -m tests.fuzz.fuzz_server [EXAMPLES]
"""

import io
import json
import os
import sys
import threading

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pathfinder.core import bundle
from pathfinder.server.stdio import Server


def line(**fields):
    return json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n"


def exchange(stream):
    """The server's replies to `stream`, once its calls have ended."""
    replies, earlier = io.BytesIO(), set(threading.enumerate())
    Server(replies).listen(io.BytesIO(stream))
    for thread in set(threading.enumerate()) - earlier:
        if not thread.daemon:
            thread.join()
    return [json.loads(reply) for reply in replies.getvalue().splitlines()]


def check(stream):
    """Whatever came before, every reply is well formed, none is a bug, and a last request is answered."""
    replies = exchange(stream + b"\n" + line(id="the last", method="ping"))
    assert [reply["id"] for reply in replies].count("the last") == 1
    for reply in replies:
        assert reply["jsonrpc"] == "2.0" and ("result" in reply) != ("error" in reply)
        assert "hit a bug" not in json.dumps(reply), reply


# No slash or dot, so that no text is an address or a path outside the scratch project.
texts = st.text(st.characters(exclude_characters="/.~"), max_size=20) | st.sampled_from(
    ["\ud800", "x" * 5000]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
methods = st.sampled_from(["initialize", "ping", "tools/list", "tools/call"])
params = st.fixed_dictionaries(
    {}, optional={"protocolVersion": values, "name": st.integers() | st.lists(texts)}
)
messages = st.fixed_dictionaries(
    {}, optional={"id": st.integers() | values, "method": methods | values, "params": params | values}
).map(lambda fields: line(**fields))
damaged = st.builds(
    lambda text, at, junk: text[:at] + junk + text[at + 1 :], messages, st.integers(0, 60), st.binary()
)
streams = st.lists(messages | damaged | st.binary(), max_size=4).map(b"".join)


def shaped(schema, known):
    """Mostly what `schema` asks for, so that calls get past it to the tool. `known` has real ids."""
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if "properties" in schema:
        fields = {
            name: st.just(known[name]) if name in known else shaped(field, known)
            for name, field in schema["properties"].items()
        }
        required = {name: fields.pop(name) for name in schema.get("required", ())}
        return st.fixed_dictionaries(required, optional=fields)
    if "items" in schema:
        return st.lists(shaped(schema["items"], known), max_size=3)
    kinds = {"string": texts, "integer": st.integers(), "number": st.floats(), "boolean": st.booleans()}
    return kinds.get(str(schema.get("type")), values)


def calls(known):
    # Not the tools that start terminals, reach other machines or run other models' programs.
    specs = [
        s for s in bundle.tool_specs().values() if s["job"] != "branches" and s["name"] != "code_cross_review"
    ]
    return st.one_of(
        st.fixed_dictionaries(
            {"name": st.just(spec["name"]), "arguments": shaped(spec["inputSchema"], known) | values}
        )
        for spec in specs
    ).map(lambda call: line(id=1, method="tools/call", params=call))


def main(examples):
    from benchmarks.measure import scratch

    def answer(name, **arguments):
        [reply] = exchange(line(id=1, method="tools/call", params={"name": name, "arguments": arguments}))
        return json.loads(reply["result"]["content"][0]["text"])

    fuzz = settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    with scratch() as project:
        os.chdir(project)
        session = answer("start", question="Is the sky blue?", new=True)["session"]
        known = {"session": session, "step": answer("next", session=session)["step"]}
        for inputs in (streams, calls({}), calls(known)):
            fuzz(given(inputs)(check))()
    print(f"{3 * examples:,} inputs: no fault.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3000)
