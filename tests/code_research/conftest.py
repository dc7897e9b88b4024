from dataclasses import dataclass
from pathlib import Path

import pytest

from pathfinder.code_research import check
from tests.code_research import sample


@dataclass
class Research:
    """One session, driven through the tools."""

    call: object
    project: Path
    started: dict

    @property
    def id(self):
        return self.started["session"]

    @property
    def folder(self):
        return self.project / self.started["work_dir"]

    @property
    def path(self):
        return self.folder / "research.md"

    @property
    def text(self):
        return self.path.read_text("utf-8")

    def __call__(self, tool, **arguments):
        return self.call(f"code_{tool}", session=self.id, **arguments)

    def finish(self, text=None):
        sample.write(self.folder, {"research.md": text or sample.document()})
        return self("finish")

    def approve(self):
        self("review", reviews=[{"reviewer": "independent", "scores": sample.SCORES}])
        return self("gate", decision="approve")

    def states(self, **options):
        return {row["id"]: row["state"] for row in check.check(self.project, self.id, **options)}


@pytest.fixture
def shop(project):
    sample.write(project, sample.FILES)
    return project


@pytest.fixture
def begin(shop, call):
    return lambda **arguments: Research(call, shop, call("code_start", **arguments))


@pytest.fixture
def research(begin):
    return begin(task=sample.TASK)


@pytest.fixture
def finished(research):
    research.finish()
    return research
