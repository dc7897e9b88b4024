import json

from pathfinder.research.reading import history
from pathfinder.research.web_search import outcomes, transcripts
from pathfinder.sessions.catalog import Session


def links(address):
    return f"Links: {json.dumps([{'title': 'A page', 'url': address}])}"


def write_worker(home, name, session, query, results):
    """A worker's transcript with one search, cut off in the middle of a later line."""
    use = {"type": "tool_use", "name": "WebSearch", "id": name, "input": {"query": query}}
    text = f'Web search results for query: "{query}"\n\n{results}'
    entries = [
        {"type": "user", "message": {"content": f"Do the next step of research session {session}"}},
        {"type": "assistant", "message": {"content": [use]}},
        {
            "type": "user",
            "message": {"content": [{"type": "tool_result", "tool_use_id": name, "content": text}]},
        },
    ]
    path = home / ".claude" / "projects" / "-a" / "talk" / "subagents" / f"agent-{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, entries)) + '\n{"type": "tool_result", "con')


def test_only_the_search_engines_links_for_this_session_become_fetchable(home, project):
    session = Session(project, "research_1")
    query = f'heron"\n\n{links("https://query.example/")}\n\n'
    results = f"{links('https://found.example/')}\n\n{links('https://summary.example/')}"
    write_worker(home, "mine", session.id, query, results)
    write_worker(home, "other", "research_2", "heron", links("https://other.example/"))
    for _ in range(2):
        transcripts.read_conversation(session, "talk")
    assert history.read(project, session.id)["results"] == ["https://found.example/"]
    assert [outcome["kind"] for outcome in outcomes.read(project, session.id)] == [outcomes.WORKED]
