import hashlib

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog
from tests.rig.researcher import Researcher, holes, publish


class WebSession:
    """One session, driven through the tools."""

    def __init__(self, call, cli, project, question="Does Heron wait for the disk?", **options):
        self.call, self.cli = call, cli
        self.id = call("start", question=question, new=True, **options)["session"]
        self.session = catalog.find(project, self.id)
        self.folder = self.session.folder

    def next(self, **more):
        return self.call("next", session=self.id, **more)

    def record(self, step, **payload):
        return self.call("record", session=self.id, step=step["step"], **payload)

    def read(self, **arguments):
        return self.call("read", session=self.id, **arguments)

    def hole(self, **more):
        """The next explore step, after any spawn that is due."""
        while (step := self.next(**more))["action"] == "spawn":
            self.record(step, holes=holes(step))
        assert step["action"] == "explore"
        return step

    def explore(self, *findings, **more):
        return self.record(self.hole(), findings=list(findings), **more)

    def refused(self, *findings, **more):
        self.hole()
        before = self.contents()
        with pytest.raises(Refusal) as caught:
            self.explore(*findings, **more)
        assert self.contents() == before
        return str(caught.value)

    def contents(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file() and path.parent.name != "live")
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in paths}

    def status(self):
        return self.cli("status", self.id, "--json").json

    def claim(self, name="claim_1"):
        return next(claim for claim in self.status()["claims"] if claim["id"] == name)

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def edit(self, name, old, new, count=-1):
        assert old in self.text(name)
        (self.folder / name).write_text(self.text(name).replace(old, new, count), encoding="utf-8")

    def report(self):
        assert self.cli("report", self.id).code == 0
        return self.text("report.md")

    def finish(self, until="done"):
        researcher = Researcher([])
        researcher.explore = lambda step: {"findings": []}
        return researcher.drive(self.call, self.id, until)


@pytest.fixture
def begin(call, cli, project):
    return lambda *question, **options: WebSession(call, cli, project, *question, **options)


@pytest.fixture
def web_session(begin):
    return begin()


@pytest.fixture
def facts(site):
    return publish(site)
