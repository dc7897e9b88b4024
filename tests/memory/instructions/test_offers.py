"""What is offered of the user's words, and what never is."""

import json

import pytest

from pathfinder.core import project as projects
from pathfinder.memory.instructions import messages, sayings
from pathfinder.memory.instructions.stance import agree, conflict, stance_of
from tests.memory.transcripts import exchange, said, tree

RULE = "Never edit the changelog by hand."
REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def offered(cli):
    return [(one["text"], one["sessions"]) for one in cli("distill", "--json").json["instructions"]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("no, use pnpm", "use pnpm, not npm"),
        ("don't touch generated files", "Please don't touch the generated files again!"),
        (
            "don't touch generated files, they get overwritten",
            "never edit the generated files, rerun codegen",
        ),
        ("npm 말고 pnpm 써줘", "아니, npm 말고 pnpm을 써줘"),
        ("생성된 파일은 수정하지 마", "생성된 파일은 절대 수정하지 마세요"),
        ("生成されたファイルを編集しないで", "生成されたファイルは編集しないでください"),
        ("不要修改生成的文件", "请不要修改生成的文件"),
        ("Bitte keine generierten Dateien ändern", "keine generierten Dateien ändern!"),
        ("kirjoita kommentit suomeksi", "kirjoita kaikki kommentit suomeksi"),
    ],
)
def test_a_repeated_instruction_comes_first_in_any_language(stop, cli, first, second):
    stop(said("Add a login page."), said("yes"), said(first), said("commit"), name="a")
    stop(*(said(text, session="b") for text in ("why is it slow?", "yes", second, "commit")), name="b")
    ((text, sessions),) = offered(cli)
    assert (text in (first, second), sessions) == (True, 2)


@pytest.mark.parametrize(
    "line",
    [
        said(RULE, isMeta=True),
        said(RULE, isSidechain=True),
        said(RULE, isCompactSummary=True),
        said(RULE, turnOrigin="task_notification"),
        said(f"<system-reminder>{RULE}</system-reminder>"),
        said(f"<local-command-stdout>{RULE}</local-command-stdout>"),
        said(f"<command-name>/pathfinder:dr</command-name><command-args>{RULE}</command-args>"),
        said(f"Implement the following plan:\n\n{RULE}"),
        said(f"# Plan\n\n## Steps\n- {RULE}\n\n{RULE}"),
        said(f"what is this?\n```\n{RULE}\n```"),
        said(f"it broke:\nnpm WARN deprecated a@1\n{RULE}\nnpm ERR! code 1"),
        said(f"look:\n> {RULE}"),
        exchange("Bash", {"command": "cat notes"}, f"{REFUSED}{RULE}"),
    ],
)
def test_pasted_and_injected_text_is_not_offered(stop, cli, line):
    stop(line)
    assert offered(cli) == []


@pytest.mark.parametrize(
    "line",
    [
        said([{"type": "text", "text": f"<ide_selection>x</ide_selection>{RULE}"}]),
        said(f"<command-name>/review</command-name><command-args>{RULE}</command-args>"),
        said(f"it broke:\nERROR 12 in a.py\n  at line 3\n\n{RULE}"),
        exchange("Edit", {"file_path": "a"}, f"{REFUSED}{RULE}", error=True),
        json.dumps({"type": "queue-operation", "operation": "enqueue", "content": RULE}).encode() + b"\n",
    ],
)
def test_words_are_found_wherever_they_were_typed(stop, cli, line):
    stop(line)
    assert offered(cli) == [(RULE, 1)]


def test_a_fork_does_not_repeat_an_instruction(stop, cli):
    stop(said(RULE, uuid="same"), name="a")
    stop(said(RULE, uuid="same", session="fork"), name="b")
    assert offered(cli) == [(RULE, 1)]


def test_prompts_are_stored_nowhere_and_secrets_are_not_shown(project, stop, cli, call):
    stop(said("always use the xylophone account, password=hunter2secret"))
    (instruction,) = call("memory_scan")["instructions"]
    assert instruction["text"] == "always use the xylophone account, password=[REDACTED]"
    cli("distill", "--apply")
    call("memory_write", reject=[{"cluster": instruction["id"], "reason": "One task."}])
    assert offered(cli) == []
    stored = tree(project) | tree(type(project)(projects.cache_folder()))
    assert [path for path, data in stored.items() if b"xylophone" in data] == []


def test_gone_torn_huge_and_unknown_transcripts_are_named(tmp_path, stop, cli, monkeypatch):
    monkeypatch.setattr(messages, "MAX_LINE_BYTES", 1000)
    stop(said("Never push on Fridays."), name="gone")
    stop(said("x" * 5000), said(RULE), b'{"type": "user", "mess', name="torn")
    stop(b'{"kind": "turn", "message": "Never guess."}\n', name="other")
    (tmp_path / "gone.jsonl").unlink()
    answer = cli("distill", "--json").json
    assert [one["text"] for one in answer["instructions"]] == [RULE]
    assert answer["transcripts"] == {"read": 2, "gone": 1}
    torn, other, gone = answer["problems"]
    assert "torn.jsonl: 2 lines torn or too long" in torn
    assert "other.jsonl is in a format" in other
    assert gone.startswith("1 transcript gone")


def test_one_huge_conversation_is_cut_and_named_and_hides_no_other(stop, cli, monkeypatch):
    monkeypatch.setattr(sayings, "MAX_IN_CONVERSATION", 3)
    monkeypatch.setattr(sayings, "MAX_SAYINGS", 5)
    stop(said(RULE), name="small")
    stop(*(said(f"The page {number} is slow.", session="huge") for number in range(9)), name="huge")
    answer = cli("distill", "--json").json
    assert [one["text"] for one in answer["instructions"]] == [RULE]
    assert answer["problems"] == ["Conversation huge: only your last 3 sentences were read for instructions."]


def test_only_the_latest_sentences_are_ranked_and_the_rest_are_counted(stop, cli, monkeypatch):
    monkeypatch.setattr(sayings, "MAX_SAYINGS", 1)
    stop(said("Never push on Fridays."), said("Never edit the lock file."), said(RULE))
    answer = cli("distill", "--json").json
    assert [one["text"] for one in answer["instructions"]] == [RULE]
    assert "not 2 earlier messages, up to 2026-03-01" in answer["problems"][0]


@pytest.mark.parametrize(
    ("one", "other", "is_contrary"),
    [
        ("use pnpm, not npm", "use npm, not pnpm", True),
        ("no, use pnpm", "from now on use yarn", True),
        ("use pnpm instead of npm", "don't use pnpm", True),
        ("always squash commits", "never squash commits", True),
        ("use tabs instead of spaces", "use spaces instead of tabs", True),
        ("npm 말고 pnpm 써줘", "pnpm 말고 npm 써줘", True),
        ("use pnpm in the web folder", "use npm in the mobile app", False),
        ("run tests before a commit", "don't run e2e tests before a commit", False),
        ("write commit messages in English", "write commit messages in Korean", False),
        ("커밋 메시지는 영어로 써줘", "커밋 메시지는 한국어로 써줘", False),
        ("never push to main", "push to your feature branch when tests pass", False),
        ("don't commit secrets", "commit after each step", False),
        ("use port 8080 for the server", "use port 9090 for the server", False),
    ],
)
def test_different_instructions_are_kept_apart(one, other, is_contrary):
    assert not agree(stance_of(one), stance_of(other))
    assert conflict(stance_of(one), stance_of(other)) == is_contrary
