"""Check a request for a rule against what the user said, and make its lesson."""

from pathfinder.core import strings
from pathfinder.core.errors import Refusal
from pathfinder.memory.instructions import scope
from pathfinder.memory.instructions.sayings import Saying
from pathfinder.memory.lessons import rules
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.store import Json

_NOT_LITERAL = set("*?|()[]{}^$\\<>;&\"'`")


def trigger_problems(triggers: list[str]) -> list[str]:
    """List the triggers that could never match a command."""
    return [
        f'the trigger "{trigger}" must be literal words, a program first, like "git push --force"'
        for trigger in triggers
        if _NOT_LITERAL & set(trigger) or not trigger.split() or trigger.lstrip().startswith("-")
    ]


def lesson_for(request: Json, sayings_by_id: dict[str, list[Saying]], now: str) -> Lesson:
    """Return the lesson for a request, or refuse with all its problems.

    Unless the request has `triggers`, `paths` or `general`, the rule's own words say when it applies.
    """
    rule = strings.one_line(request["rule"])
    names = request.get("instructions", [])
    sayings = list(dict.fromkeys(saying for name in names for saying in sayings_by_id.get(name, ())))
    quotes = [strings.one_line(quote) for quote in request.get("quotes", ())]
    triggers, paths = request.get("triggers", []), request.get("paths", [])
    problems = [
        f'no instruction "{name}". Use ids from `memory_scan`.' for name in names if name not in sayings_by_id
    ]
    problems += [
        f'the user did not say "{quote}" in these instructions. Copy a `text` or another wording whole.'
        for quote in quotes
        if not any(quote == strings.one_line(saying.text) for saying in sayings)
    ]
    problems += trigger_problems(triggers) + _path_problems(paths) + _rule_problems(rule)
    if request.get("general") and (triggers or paths):
        problems.append("a general rule has no commands or paths. Give one or the other.")
    if problems:
        raise Refusal(*problems)
    if not (triggers or paths or request.get("general")):
        triggers, paths = scope.infer_commands(rule), scope.infer_paths(rule)
    return rules.build_rule(rules.RuleText(rule, quotes, triggers, paths), sayings, now)


def _rule_problems(rule: str) -> list[str]:
    if not any(map(str.isalnum, rule)):
        return ['the rule is empty. Say it in a sentence, like "Use pnpm, not npm".']
    if len(rule) > rules.MAX_RULE_LENGTH:
        return [
            f"the rule has {len(rule):,} characters, and only {rules.MAX_RULE_LENGTH} can be recalled. "
            "Shorten it, or split it into several rules."
        ]
    return []


def _path_problems(paths: list[str]) -> list[str]:
    return [
        f'the path "{path}" must be relative to the project, like "src/generated/" or "*.lock"'
        for path in paths
        if not path.strip("/. ") or path.startswith(("/", "~")) or ".." in path.split("/")
    ]
