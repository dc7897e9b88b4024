"""Every tool, field, verb and flag that a skill, agent, command or page names is a real one."""

import ast
import json
import re
import shlex

import click
import pytest

from pathfinder import store
from pathfinder.cli.main import pathfinder
from pathfinder.core import bundle
from pathfinder.hooks import grant
from tests.rig.host import ROOT

PROMPTS = sorted(
    path for pattern in ("skills/*/*.md", "agents/*.md", "commands/*.md") for path in ROOT.glob(pattern)
)
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("evals/**/*.md")])
SPECS = bundle.tool_specs()
SLASHES = {path.stem for path in ROOT.glob("commands/*.md")} | {path.name for path in ROOT.glob("skills/*")}
AGENTS = {path.stem for path in ROOT.glob("agents/*.md")}
# The host's own names for its tools' arguments and its commands.
THE_HOSTS = {"subagent_type", "plugin", "clear", "compact", "learn"}


def short(path):
    return str(path.relative_to(ROOT))


def strings(node):
    if isinstance(node, dict):
        return [
            word for key, value in node.items() if key != "description" for word in (key, *strings(value))
        ]
    if isinstance(node, list):
        return [word for item in node for word in strings(item)]
    return [node] if isinstance(node, str) else []


@pytest.fixture(scope="module")
def vocabulary():
    """The tools' names and inputs, and every key or value that the code can put in an answer."""
    words = set(strings(list(SPECS.values())))
    for path in (ROOT / "scripts").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                words.add(node.value)
    return words | THE_HOSTS


@pytest.mark.parametrize("path", PROMPTS, ids=short)
def test_a_prompt_names_only_real_fields(path, vocabulary):
    named = set(re.findall(r"`([a-z][a-z_]+)(?:: [^`]*)?`", path.read_text(encoding="utf-8")))
    assert named - vocabulary == set()


def input_names(schema):
    """Every field that a tool's input may have, at any depth, and every value that one may be set to."""
    names = set(schema.get("properties", ())) | set(schema.get("enum", ()))
    for inner in schema.get("properties", {}).values():
        names |= input_names(inner)
    if "items" in schema:
        names |= input_names(schema["items"])
    return names


def fields_given_to_the_wrong_tool(text):
    """The (tool, field) pairs where a sentence says "`tool` with `field`" and the tool has no such input."""
    wrong = []
    for sentence in re.split(r"[.;]\s", " ".join(text.split())):
        tool = None
        for match in re.finditer(r"`([a-z_]+)(?:: [^`]*)?`( as (?=`)| (?:again |once )?with )?", sentence):
            name, after = match[1], match[2] or ""
            if name in SPECS and after.endswith("with "):
                tool = name
            elif tool is None or after == " as ":  # "`x` as `y`" passes a field of some answer as y
                continue
            elif name not in input_names(SPECS[tool]["inputSchema"]):
                if name in SPECS:
                    tool = None
                else:
                    wrong.append((tool, name))
    return wrong


@pytest.mark.parametrize("path", PROMPTS, ids=short)
def test_a_prompt_gives_a_tool_only_its_own_fields(path):
    assert fields_given_to_the_wrong_tool(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("Call `research_status` with `brief`. Show `claims`.", []),
        ("Call `start` again with `resume` and\n`brief: true`.", [("start", "brief")]),
        ("Call `code_start` with its `document` as `baseline`.", []),
        ("Call `code_start` with its `document` as `brief`.", [("code_start", "brief")]),
        ("Call `start` with `new`, then `research_status` with `new`.", [("research_status", "new")]),
    ],
)
def test_the_check_of_fields_can_fail(text, wrong):
    assert fields_given_to_the_wrong_tool(text) == wrong


@pytest.mark.parametrize("path", [*PROMPTS, *PAGES], ids=short)
def test_tools_agents_commands_and_links_exist(path):
    text = path.read_text(encoding="utf-8")
    assert set(re.findall(rf"{bundle.TOOL_PREFIX}([a-z]\w*)", text)) <= SPECS.keys()
    assert set(re.findall(r"(?<!<!-- )\bpathfinder:([a-z][a-z-]*[a-z])", text)) <= SLASHES | AGENTS
    assert set(re.findall(r"(?m)(?:`|^)/([a-z][a-z-]+)(?=[ `\n])", text)) - THE_HOSTS <= SLASHES
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"`[^`]*`", "", text))
    assert [link for link in links if not (path.parent / link).exists()] == []


def command_lines(text):
    fenced = [line for block in re.findall(r"(?ms)^```.*?^```", text) for line in block.splitlines()]
    for line in [*fenced, *re.findall(r"`([^`\n]+)`", text)]:
        if found := re.match(r"(?:.*\| *|\$ )?(?:\./)?pathfinder +([a-z].*)", line):
            yield found[1]


def unknown_words(line):
    words = shlex.split(re.sub(r"[\[\]]", " ", line), comments=True)
    context, command = click.Context(pathfinder), pathfinder
    if words[0] in ("serve", "hook"):
        return []
    while isinstance(command, click.Group) and words and words[0][0].islower():
        verb = words.pop(0)
        if (command := command.get_command(context, verb)) is None:
            return [verb]
    flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    own = words[: next((n for n, word in enumerate(words) if word in ("--", "|", "&&")), None)]
    return [
        word
        for word in own
        if re.match("--?[a-z]", word) and word.partition("=")[0] not in {*flags, "--help"}
    ]


@pytest.mark.parametrize("path", [*PROMPTS, *PAGES], ids=short)
def test_command_lines_use_real_verbs_and_flags(path):
    wrong = {
        line: words
        for line in command_lines(path.read_text(encoding="utf-8"))
        if (words := unknown_words(line))
    }
    assert wrong == {}


def test_the_check_of_command_lines_can_fail():
    lines = command_lines("`pathfinder fly`, `pathfinder branch open x --fast`, `pathfinder list --json`")
    assert [unknown_words(line) for line in lines] == [["fly"], ["--fast"], []]


def test_every_command_and_skill_has_its_name_and_grants_a_job():
    for path in PROMPTS:
        if path.parent.parent.name != "skills" or path.name == "SKILL.md":
            assert store.load(path).meta["name"] == (
                path.parent.name if path.name == "SKILL.md" else path.stem
            )
    assert set(grant.JOBS) == SLASHES
    assert set(grant.JOBS.values()) <= {spec["job"] for spec in SPECS.values()}


def test_every_hook_that_the_plugin_declares_exists():
    declared = set(
        re.findall(r" hook (\w+)", json.dumps(json.loads((ROOT / "hooks" / "hooks.json").read_bytes())))
    )
    modules = {path.stem for path in (ROOT / "scripts" / "pathfinder" / "hooks").glob("*.py")}
    assert declared == modules - {"__init__", "entry"}
