"""Whether a reference is bad: its DOI doesn't exist, it names another work, or the work is retracted."""

import re
from collections.abc import Sequence

from pathfinder.core.strings import clip
from pathfinder.documents import identity
from pathfinder.documents.head import statuses
from pathfinder.documents.web import doi
from pathfinder.documents.web.services import ServiceUnavailable
from pathfinder.research.document_check.state import Source, SourceState
from pathfinder.research.reading.access import SourceAccess
from pathfinder.text.terms import term_set
from pathfinder.verify.citing.models import Citation

# A reference that has less than this share of the registered title's words names another work.
_MIN_SHARED = 0.4
_NO_TITLE = re.compile(r"(?i)\b(?:journal|proceedings|accessed|retrieved|available|et al|doi|arxiv)\b")


def check(source: Source, citations: Sequence[Citation], access: SourceAccess) -> None:
    """Add to the source what is wrong with the references that give its address."""
    is_retracted = statuses.is_retracted(source.status)
    described = {citation.doi: citation.description for citation in citations if citation.doi}
    for name, description in described.items():
        try:
            if not access.may_use_services:
                raise ServiceUnavailable("The project's settings turn outside services off.")
            work = doi.look_up(name)
        except ServiceUnavailable as failure:
            source.reason = f"{source.reason} Its DOI was not looked up. {failure}".strip()
            continue
        if work is None:
            source.problems.append({"kind": "no_such_doi", "text": f"The DOI {name} does not exist."})
            if not source.snapshot and "doi.org/" in source.address:
                source.state = SourceState.DEAD
            continue
        is_retracted = is_retracted or work.retracted
        _compare_titles(source, f"The DOI {name}", re.sub("<[^<>]*>", "", work.title), description)
    if identity.address_key(source.address).startswith("arxiv:") and "/abs/" in source.address:
        _compare_titles(source, "The arXiv number", source.title, citations[0].description)
    if is_retracted:
        source.problems.append({"kind": "retracted", "text": "The work has been retracted."})


def _compare_titles(source: Source, identifier: str, title: str, description: str) -> None:
    words = term_set(title)
    titles = [term_set(part) for part in re.split(r"[.?] |[\"“”]| - ", description) if _may_be_title(part)]
    if not words or not titles or len(words & term_set(description)) >= _MIN_SHARED * len(words):
        return
    # A reference may give only the start of a long title.
    if not any(2 * len(given & words) > len(given) for given in titles):
        text = f'{identifier} names another work: "{clip(title, 200)}".'
        source.problems.append({"kind": "other_work", "text": text})


def _may_be_title(part: str) -> bool:
    """Tell whether a part of a reference could be a title. Some styles give only authors and a journal."""
    words = re.findall(r"[^\W\d]{3,}", part)
    is_names = bool(re.search(r"[,&]| and ", part)) and all(word.istitle() or word == "and" for word in words)
    return (
        len(term_set(" ".join(words))) >= 2
        and len(words) >= 3
        and not is_names
        and not _NO_TITLE.search(part)
    )
