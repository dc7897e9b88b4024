"""A scripted researcher: it does whichever step `next` gives it, over a few pages on loopback."""

import itertools
import re
import threading
import time

from tests.rig.model import ours

# Stands in the worker's instructions, and so tells its requests from the main conversation's.
WORKER_LANE = "You do one step of a Pathfinder research session"
TOPICS = ("readers", "writers", "checkpoints", "backups", "locks", "pages", "journals", "caches")


def fact(number):
    return f"In the Heron engine, {TOPICS[number % len(TOPICS)]} of group {number} never wait for the disk."


def publish(site, count=8):
    """Pages with a fact each. Gives a (source, quote) for each."""
    return [(site.article(f"/page-{n}", fact(n), title=f"Heron, part {n}"), fact(n)) for n in range(count)]


def finding(source, quote, verdict="NEW", **fields):
    about = {"source_type": "official_doc", "authority": 0.9, "summary": "What the page says."}
    statement = {"statement": quote} if verdict == "NEW" else {}
    return {"verdict": verdict, "source": source, "quote": quote, **about, **statement, **fields}


def holes(step):
    """One hole for each type that a spawn step wants."""
    target = {"target_claim": step["claims"][0].split()[0]} if step["claims"] else {}
    return [
        {
            "type": kind,
            "question": f"Question {n} of {step['step']}?",
            **(target if kind in ("verify", "trace") else {}),
        }
        for n, kind in enumerate(step["wanted"])
    ]


def session_of(request):
    return re.search(r"research_\d{8}_\d{6}\w*", request.text)[0]


class Researcher:
    """A script for the worker's lane. Override the method named for an action to change that step."""

    def __init__(self, facts, seconds_a_turn=0):
        self.facts = facts
        self.steps = []
        self._seconds = seconds_a_turn
        self._turns = itertools.count()
        self._lock = threading.Lock()

    def __call__(self, request):
        time.sleep(self._seconds)
        if not request.results:
            return ours("next", session=session_of(request))
        answer = request.answers[0]
        assert not request.results[0].get("is_error"), answer
        if "do" not in answer or "step" not in answer:
            return answer.get("status_block") or answer["action"]
        with self._lock:
            self.steps.append(answer)
        return ours("record", **self.payload(answer))

    def payload(self, step):
        return {"session": step["session"], "step": step["step"], **getattr(self, step["action"])(step)}

    def spawn(self, step):
        return {"holes": holes(step), "outline": ["Whether Heron waits"]}

    def explore(self, step):
        return {"findings": [finding(*self.facts[next(self._turns) % len(self.facts)])]}

    def audit(self, step):
        return {"audits": [{"evidence": item["evidence"], "holds": True} for item in step["items"]]}

    def report(self, step):
        if "last_answer" in step:
            return {"report": step["last_answer"]}
        return {"report": "Heron does not wait [claim_1]." if step["claims"] else "Nothing was found."}

    def review(self, step):
        return {"notes": [], "holes": []}

    def verify(self, step):
        verdicts = {
            item["id"]: "supported" if "[claim_" in item["text"] else "no_claim" for item in step["items"]
        }
        return {"verdicts": [{"id": name, "verdict": verdict} for name, verdict in verdicts.items()]}

    def drive(self, call, session, until="done"):
        """Do the steps through the tools themselves, with no host. Gives the step that it stopped at."""
        while (step := call("next", session=session))["action"] != until:
            self.steps.append(step)
            call("record", **self.payload(step))
        return step
