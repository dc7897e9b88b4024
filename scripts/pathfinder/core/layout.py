"""Where research is kept inside a project. Paths are relative to the project's root."""

RESEARCH_FOLDER = ".research"
SESSIONS_FOLDER = f"{RESEARCH_FOLDER}/sessions"
CURRENT_LINK = f"{RESEARCH_FOLDER}/current"
SESSION_INDEX = f"{SESSIONS_FOLDER}/index.json"


def session_folder(session_id: str) -> str:
    """Return the path of a session's folder, such as `.research/sessions/research_20260331_120000_tea`."""
    return f"{SESSIONS_FOLDER}/{session_id}"
