"""Tell the clusters that may teach something from the ordinary noise of working."""

import re
from itertools import combinations

from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.lessons import builder
from pathfinder.text.terms import similarity

_KNOWN_FIX, _TRAP, _HABIT, _ROUTINE, _FOLDER = range(5)
# A linter's rule that is broken in this many conversations is a convention that the model doesn't know.
_CONVERSATIONS_FOR_A_CONVENTION = 3
_CONVERSATIONS_FOR_A_RECIPE = 5
_SIMILAR_REASONS = 0.3
# Steps that any project takes, in whatever order.
_EVERYDAY_WORDS = frozenset(
    """edit git gh rm mv cp mkdir chmod touch kill pkill curl build test tests lint fmt format check vet tidy
    typecheck install pytest ruff mypy tsc eslint prettier jest vitest gofmt golangci-lint clippy""".split()  # noqa: SIM905
)
_TASK_RUNNERS = ("make", "mise", "just", "task", "npm", "pnpm", "yarn", "rake", "tox", "nox")
_ROUTINE_OPENINGS = (
    "test failed: ",
    "CONFLICT",
    "API: ",
    "shell: parse error",
    "shell: syntax error",
    "panic: runtime error",
)
# One file that is missing again and again is a trap. Several, each missing once, are guesses.
_GUESSES = ("<name>: no such file or directory", "error: pathspec", "fatal: pathspec")
# These fail when the checks that they report on did, so they are failing tests at one remove.
_STATUS_COMMANDS = ("gh pr checks", "gh run view", "gh run watch", "glab ci")
_GIVES_ITS_REMEDY = re.compile(
    r"(?i)(?:[:;,.]|\s-|\bcan|\bplease)\s+(?:use|make it|rewrite|replace|remove|consider|prefer)\b"
    r"|\b(?:did you mean|available \w+:|should (?:be|have))"
)


def sort_key(cluster: Cluster) -> tuple[int, int]:
    """Return a sort key that puts the clusters most likely to teach something first, and then the largest."""
    return _priority(cluster), -cluster.count


def is_routine(cluster: Cluster) -> bool:
    """Return whether a cluster is left out of the candidates unless all are asked for."""
    return _priority(cluster) >= _ROUTINE


def _priority(cluster: Cluster) -> int:
    if builder.suggested_triggers(cluster) or any(fix.startswith("run ") for fix in cluster.fixes):
        return _KNOWN_FIX
    if cluster.signal == "area":
        return _FOLDER
    if cluster.signal == "sequence":
        return _HABIT if _is_recipe(cluster) else _ROUTINE
    if cluster.signal == "keyword":
        return _TRAP if _is_telling_keyword(cluster) else _ROUTINE
    return _error_priority(cluster)


def _error_priority(cluster: Cluster) -> int:
    """Rank an error. Slips of editing, compile errors and failing tests are work in progress."""
    last, template = cluster.episodes[-1][0], cluster.template
    if _gives_its_remedy(cluster) or any(command in last.raw_command for command in _STATUS_COMMANDS):
        return _ROUTINE
    if template.startswith("rule ") and not cluster.subject:
        is_compiler_code = template.startswith(("rule TS", "rule E0", "rule CS"))
        is_convention = cluster.conversations >= _CONVERSATIONS_FOR_A_CONVENTION and not is_compiler_code
        return _HABIT if is_convention else _ROUTINE
    if last.tool in ("Edit", "MultiEdit", "Write", "NotebookEdit", "Read", "Grep", "Glob"):
        return _ROUTINE
    if template.startswith(_ROUTINE_OPENINGS) or (last.raw_file and not cluster.subject):
        return _ROUTINE
    return _ROUTINE if _is_guesswork(cluster) else _TRAP


def _gives_its_remedy(cluster: Cluster) -> bool:
    """Return whether half of a cluster's latest messages say what to do, as a lesson would."""
    messages = [episode[0].raw_message for episode in cluster.episodes[-10:]]
    return 2 * sum(bool(_GIVES_ITS_REMEDY.search(message)) for message in messages) >= len(messages)


def _is_guesswork(cluster: Cluster) -> bool:
    """Return whether a pooled cluster holds only wrong guesses at names: of files, or in one conversation."""
    subjects = {episode[0].raw_subject for episode in cluster.episodes}
    if len(subjects) < 2 or cluster.template.endswith("command not found"):
        return False
    return cluster.template.startswith(_GUESSES) or cluster.conversations == 1


def _is_recipe(cluster: Cluster) -> bool:
    """Return whether a sequence has steps of this project's own, or is its usual round of tasks."""
    steps = [step.replace(":", " ").split() for step in cluster.template.split(" → ")]
    tasks = [words for words in steps if words[0] in _TASK_RUNNERS]
    if len(tasks) >= 3 and cluster.conversations >= _CONVERSATIONS_FOR_A_RECIPE:
        return True
    # A lone word is most often the program that is being built and tried.
    return any(len(words) > 1 and _EVERYDAY_WORDS.isdisjoint(words) for words in steps)


def _is_telling_keyword(cluster: Cluster) -> bool:
    """Return whether a command was refused twice for a like reason, or a code recurs outside compilers."""
    calls = [episode[0] for episode in cluster.episodes[-20:]]
    if calls[0].kind == "refusal":
        reasons = combinations([call.message for call in calls], 2)
        return any(similarity(one, other) >= _SIMILAR_REASONS for one, other in reasons)
    return (
        cluster.conversations > 1 and cluster.template.isupper() and not any(call.raw_file for call in calls)
    )
