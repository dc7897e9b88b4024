import json
import shutil
import threading
import time

import pytest

from pathfinder.core.errors import Refusal
from tests.research.document_check import sample
from tests.research.document_check.sample import judge, judge_all


def verdicts(result):
    return [statement["verdict"] for statement in result["statements"]]


def test_without_a_model_code_finds_dead_links_and_false_quotations(cli, report, site):
    before = report.read_bytes()
    run = cli("verify", report.name, "--no-model", "--json")
    assert run.code == 1
    statements = run.json["statements"]
    assert verdicts(run.json) == [
        *["unchecked"] * 2,
        "uncited",
        "unchecked",
        *["unreadable"] * 2,
        "unchecked",
    ]
    assert [source["state"] for source in run.json["sources"]] == ["read", "read", "dead", "unreadable"]
    assert [each["false_quotations"] for each in statements if each["failed"]] == [
        ["herons never touch a frog in any season"]
    ]
    assert statements[0]["passages"][0]["text"] == sample.WADING
    assert statements[1]["hints"] == ["Not in the best passages: 90."]
    assert sorted(site.asked) == ["/diet", "/gone", "/wading", "/walled"]
    assert report.read_bytes() == before


def test_list_fetches_and_saves_nothing(cli, report, site, project):
    run = cli("verify", report.name, "--list", "--json")
    assert (run.code, site.asked, list(project.iterdir())) == (0, [], [report])
    assert run.json["statements"][-1]["sources"] == [site.url("/diet")]


def test_what_was_only_not_checked_fails_only_when_strict(cli, project, site):
    (project / "a.md").write_text(f"Herons wade ({site.article('/a', sample.WADING)}). Nobody knows why.")
    run = cli("verify", "a.md")
    assert run.code == 0
    assert "1 not judged, 1 uncited" in run.out
    assert "as with --no-model" in run.err
    assert "To have a model judge the statements: pathfinder verify a.md" in run.out
    assert "Paused" not in run.out
    assert cli("verify", "a.md", "--strict").code == 1


def test_a_check_that_read_no_source_does_not_look_like_a_pass(cli, project, site):
    (project / "a.md").write_text(f"Herons wade ({site.serve('/a', 'Sign in', status=403)}).")
    assert "0 sources failed. Not judged: 1 of 1 statement." in cli("verify", "a.md").out


def test_the_verbs_of_research_say_what_a_check_takes(cli, report):
    cli("verify", report.name, "--no-model")
    for arguments in (["run", "--resume"], ["ask", "Why?"], ["refresh"], ["steer", "--add", "Why?"]):
        assert "pathfinder verify 'my report.md'" in cli(*arguments).err


@pytest.mark.parametrize(
    ("quotes", "complaint"),
    [
        (lambda site: [], "needs the exact words"),
        (lambda site: [{"source": site.url("/wading"), "quote": "Herons can swim."}], "was not found in"),
        (lambda site: [{"source": site.url("/diet"), "quote": "It takes frogs"}], "s1 does not cite"),
    ],
)
def test_supported_needs_words_of_a_source_that_the_statement_cites(call, report, site, quotes, complaint):
    session = call("verify_start", document=report.name)["session"]
    step = call("next", session=session)
    given = judge(step)
    given["verdicts"][0]["quotes"] = quotes(site)
    with pytest.raises(Refusal, match=complaint):
        call("record", session=session, step=step["step"], **given)
    assert call("next", session=session)["items"] == step["items"]


def test_after_an_edit_only_what_changed_is_judged(call, cli, report, site):
    session = call("verify_start", document=report.name)["session"]
    assert len(judge_all(call, session)) == 4
    result = cli("verify", report.name, "--json").json
    assert verdicts(result) == [
        "supported",
        "contradicted",
        "uncited",
        "partly",
        *["unreadable"] * 2,
        "supported",
    ]
    report.write_text(
        report.read_text().replace("90", "40").replace("# Herons\n", "# Herons\n\nA new start.\n")
    )
    assert call("verify_start", document=report.name)["session"] == session
    assert judge_all(call, session) == ["They stand still for up to 40 minutes."]
    assert site.asked.count("/wading") == 1
    site.article("/diet", sample.DIET, "It has been revised.")
    call("verify_start", document=report.name, refetch=True)
    assert len(judge_all(call, session)) == 2


def test_a_lack_is_no_failure_while_another_cited_source_is_unread(call, project, site):
    (project / "a.md").write_text(f"Herons sing ({site.article('/a', sample.WADING)}, {site.url('/gone')}).")
    session = call("verify_start", document="a.md")["session"]
    step = call("next", session=session)
    call("record", session=session, step=step["step"], verdicts=[{"id": "s1", "verdict": "unsupported"}])
    assert call("next", session=session)["counts"] == {"unreadable": 1}


def test_workers_get_different_statements_and_fetch_nothing(call, project, site):
    source = site.article("/wading", sample.WADING)
    (project / "a.md").write_text(" ".join(f"Heron {n} wades ({source})." for n in range(30)))
    started = call("verify_start", document="a.md")
    session = started["session"]
    steps = [call("next", session=session, worker=name) for name in "abcd"]
    assert [len(step.get("items", ())) for step in steps] == [12, 12, 6, 0]
    assert (started["steps_due"], steps[-1]["action"]) == (3, "wait")
    assert call("read", session=session, source=source, exact="40 minutes")["passages"]
    with pytest.raises(Refusal, match="is not cited"):
        call("read", session=session, source=site.article("/other", "Text."))
    assert site.asked == ["/wading"]


def test_a_document_opens_no_file_that_the_user_did_not_name(cli, call, project, site, monkeypatch):
    (project / "secret.txt").write_text("The password is heron.")
    (project / "notes").mkdir()
    (project / "notes" / "birds.md").write_text(sample.WADING)
    monkeypatch.delenv("PATHFINDER_ALLOW_HOSTS")
    targets = [
        "birds.md",
        "../secret.txt",
        (project / "secret.txt").as_uri(),
        site.article("/a", "Password."),
    ]
    text = " ".join(f"The password is here ([a]({target}))." for target in targets)
    (project / "notes" / "a.md").write_text(f"{text} Herons stand still.")
    run = cli("verify", "notes/a.md", "--sources", "notes", "--no-model", "--json")
    assert [source["state"] for source in run.json["sources"]] == ["read", *["unreadable"] * 3]
    assert (site.asked, "is heron" in run.out) == ([], False)
    # The uncited sentence is held against the named folder, less the document itself.
    assert [passage["source"] for passage in run.json["statements"][-1]["passages"]] == ["notes/birds.md"]
    step = call("next", session=run.json["session"])
    quotes = [{"source": "notes/birds.md", "quote": "stand still"}]
    given = [{"id": item["id"], "verdict": "supported", "quotes": quotes} for item in step["items"]]
    assert call("record", session=step["session"], step=step["step"], verdicts=given)["status"] == "completed"


def test_bad_references_are_reported(cli, project, outside):
    entries = {
        "right": "Kim, A. (2021). Herons of the marsh. Birds, 3.",
        "untitled": "Kim, A. et al. Journal of Marsh Birds 3, 14 (2021).",
        "other": "Kim, A. (2021). Storks in winter cities. Birds, 3.",
        "withdrawn": "Kim, A. (2021). Herons of the marsh.",
        "invented": "Kim, A. (2021). Herons of the moon.",
    }
    lines = ["Herons wade [1-5].\n\n# References\n"]
    for number, (name, entry) in enumerate(entries.items(), 1):
        lines.append(
            f"{number}. {entry} {outside.page(f'http://birds.example/{name}', 'Text.')} doi:10.5555/{name}"
        )
        if name != "invented":
            outside.crossref(f"10.5555/{name}", "Herons of the marsh", ["retraction"] * (name == "withdrawn"))
    (project / "a.md").write_text("\n".join(lines))
    run = cli("verify", "a.md", "--no-model", "--json")
    kinds = [[problem["kind"] for problem in source["problems"]] for source in run.json["sources"]]
    assert (run.code, kinds) == (1, [[], [], ["other_work"], ["retracted"], ["no_such_doi"]])


def test_a_dead_link_fails_though_its_archived_copy_is_read(cli, project, outside):
    outside.archive("http://birds.example.org/a", "20210304000000", sample.WADING)
    (project / "a.md").write_text("Herons wade (http://birds.example.org/a).")
    run = cli("verify", "a.md", "--no-model", "--json")
    assert (run.code, run.json["sources"][0]["state"]) == (1, "dead")
    assert run.json["statements"][0]["passages"][0]["text"] == sample.WADING


def test_one_site_is_asked_for_several_pages_at_once_but_few(cli, project, site):
    active, peaks, lock = [], [], threading.Lock()

    def slowly(handler):
        with lock:
            active.append(handler)
            peaks.append(len(active))
        time.sleep(0.1)
        active.remove(handler)
        handler.send_error(404)

    (project / "a.md").write_text(" ".join(f"It is so ({site.serve(f'/{n}', slowly)})." for n in range(10)))
    cli("verify", "a.md", "--no-model")
    assert 2 <= max(peaks) <= 4


@pytest.mark.parametrize(
    ("text", "cause"), [("Herons wade.", "cites no address"), ("Herons wade【3†source】.", "lost in pasting")]
)
def test_a_document_without_addresses_is_told_what_to_do(cli, call, project, text, cause):
    (project / "a.md").write_text(text, encoding="utf-8")
    run = cli("verify", "a.md")
    assert (run.code, cause in run.err, "--sources" in run.err) == (1, True, True)
    with pytest.raises(Refusal, match=cause):
        call("verify_start", document="a.md")


def test_the_output_is_never_the_document(cli, report, project):
    assert "never changed" in cli("verify", report.name, "-o", report.name).err
    cli("verify", report.name, "-o", "out.json")
    assert len(json.loads((project / "out.json").read_bytes())["statements"]) == 7


def test_the_failures_become_a_research(cli, call, report):
    judge_all(call, call("verify_start", document=report.name)["session"])
    research = cli("verify", report.name, "--research", "--json").json["research"]
    started = call("start")
    assert (started["session"], started["depth"]) == (research, "standard")
    assert '1. "They stand still for up to 90 minutes."' in started["question"]
    assert "shallow rivers" not in started["question"]


def test_the_other_verbs_cope_and_a_copied_check_is_not_trusted(cli, call, report, project, monkeypatch):
    session = call("verify_start", document=report.name)["session"]
    judge_all(call, session)
    for verb in (
        [],
        ["list"],
        ["status"],
        ["show", session],
        ["check"],
        ["check", session],
        ["search", "heron"],
    ):
        assert cli(*verb).code == 0, verb
    assert "Judged 4 of 4" in cli("status").out
    assert cli("cleanup", "--yes", "--json").json["deleted"] == []
    assert "pathfinder verify" in cli("run", "--resume").err
    monkeypatch.chdir(shutil.copytree(project, project.with_name("clone"), symlinks=True))
    assert "not prepared on this machine" in cli("status").out
    assert "supported" not in verdicts(cli("verify", report.name, "--json").json)
