"""Beginning or resuming a check: read the document and its sources, and find all that code can."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pathfinder import store
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, counted
from pathfinder.documents.snapshot import Snapshot, digest
from pathfinder.research.cycle import steps as research_steps
from pathfinder.research.document_check import evidence, fetching, state, steps
from pathfinder.research.document_check.state import Check, Findings, Item, Source
from pathfinder.research.ledger import load, scope
from pathfinder.research.reading import user_sources
from pathfinder.research.reading.corpus import Corpus, describe_unread
from pathfinder.research.reading.passage_index import PassageIndex
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.search.index import Progress
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session
from pathfinder.verify.citing.conversion import read_as_markdown
from pathfinder.verify.citing.document import CitedDocument, CitedStatement, parse_document

DEFAULT_WORKERS = 3
_EXPORT_ADVICE = (
    "Export it again with its links (as Markdown, Word or PDF, not as copied text), "
    "or name the files and pages to check it against with --sources."
)


@dataclass(frozen=True)
class OpenedDocument:
    """A document that has been read and parsed. Nothing has been fetched or saved for it."""

    project: Path
    address: str
    cited: CitedDocument
    notices: list[str]


def open_document(project: Path, name: str) -> OpenedDocument:
    """Read the document that the user named, and say what about it limits the check."""
    if "://" in name:
        raise Refusal(f"{clip(name, 200)} is an address. Save the document, and give the path of the file.")
    path = project / os.path.expanduser(name)
    converted = read_as_markdown(path, name)
    cited = parse_document(converted.markdown)
    if not cited.statements:
        raise Refusal(f"{name} has no sentence or table cell to check. Give a document with some text.")
    notices = [*_address_notices(cited), *converted.unread]
    if pictures := cited.markdown.count("▨"):
        notices.append(f"Not checked: {counted(pictures, 'picture')}, shown as ▨.")
    return OpenedDocument(project, user_sources.address_of(project, path), cited, notices)


def _address_notices(cited: CitedDocument) -> list[str]:
    if lost := [citation.label for citation in cited.citations if not citation.address]:
        labels = [label for label in dict.fromkeys(lost) if label != "?"]
        examples = f" ({clip(', '.join(labels), 100)})" if labels else ""
        return [
            f"The document has {counted(len(lost), 'citation marker')} with no address{examples}. "
            f"Addresses are often lost in pasting. {_EXPORT_ADVICE}"
        ]
    if cited.addresses:
        return []
    if cited.listed:
        listed = counted(len(cited.listed), "source")
        return [f"The document lists {listed}, but no statement cites an address. {_EXPORT_ADVICE}"]
    return [f"The document cites no address, so it has no sources of its own. {_EXPORT_ADVICE}"]


def find_or_begin(document: OpenedDocument, sources: Sequence[str], parallel: int | None) -> Session:
    """Return this machine's check of the document, or a new one, with these as its named sources."""
    project = document.project
    named = user_sources.normalize(project, sources)
    if not named and not document.cited.addresses:
        raise Refusal(document.notices[0])
    # The document is struck, so that it is no source for itself when its own folder is named.
    fields: store.Json = {
        "sources": named,
        "struck": [document.address],
        "parallel": parallel or DEFAULT_WORKERS,
    }
    session = _earlier_check(project, document.address)
    if session is None:
        question = f"Check {clip(os.path.basename(document.address), 200)}"
        session = catalog.create(project, state.KIND, question, document=document.address, cost=0.0, **fields)
    elif catalog.is_live(session.folder):
        raise Refusal(f"{document.address} is being checked already. Watch it with `pathfinder status`.")
    else:
        session.update(**fields)
        catalog.switch(session)
    user_sources.mark_as_named(session, named)
    return session


def _earlier_check(project: Path, address: str) -> Session | None:
    """Find the document's session. One from a clone is passed over, as its author wrote its verdicts."""
    for row in index.listing(project):
        session = Session(project, row["id"])
        is_own_check = row["kind"] == state.KIND and user_sources.named_here(session) is not None
        if is_own_check and session.read().meta["document"] == address:
            return session
    return None


def prepare(
    session: Session, document: OpenedDocument, refetch: bool = False, on_progress: Progress | None = None
) -> Check:
    """Read the sources and save what code finds. Verdicts stay for the statements that have not changed."""
    loader = SourceLoader(load.read_without_records(session))
    statements = _with_named_files(document, loader)
    by_address = defaultdict(list)
    for citation in (citation for each in statements for citation in each.citations if citation.address):
        by_address[citation.address].append(citation)
    sources = fetching.read_sources(loader, by_address, refetch, on_progress)
    corpus = Corpus(loader)
    items = corpus.search(lambda found: _ItemMaker(loader, found, sources).make_all(statements))
    notices = list(document.notices)
    if left_out := [row for row in corpus.left_out() if row["source"] not in sources]:
        first = clip(" ".join(map(describe_unread, left_out[:3])), 500)
        notices.append(f"Not read, or read in part: {counted(len(left_out), 'named source')}. {first}")
    citations = [
        [each.label, _named_file(each.address, document, loader)] for each in document.cited.citations
    ]
    findings = Findings(document.cited.markdown, citations, items, sources, notices)
    research_steps.forget_steps(session)
    with store.transaction(session.folder) as save:
        judgements, _ = state.read_verdicts(session)
        kept = {item.key: judgements[item.key] for item in items if item.key in judgements}
        check = Check(session, session.read_locked(), findings, kept, [])
        save.write(state.CHECK_FILE, state.findings_text(findings))
        steps.write_check(check, save)
    return check


def _with_named_files(document: OpenedDocument, loader: SourceLoader) -> list[CitedStatement]:
    """Return the statements with each cited path as the address of the named file that it means, if any."""
    statements = []
    for each in document.cited.statements:
        citations = [
            replace(citation, address=_named_file(citation.address, document, loader))
            for citation in each.citations
        ]
        statements.append(CitedStatement(each.statement, citations))
    return statements


def _named_file(address: str, document: OpenedDocument, loader: SourceLoader) -> str:
    if not address or is_web(address):
        return address
    project = document.project
    bases = [(project / document.address).parent, project, *(root.parent for root in loader.roots)]
    for name in [*(str(base / address) for base in bases), address]:
        if path := user_sources.find(loader.roots, project, name):
            return user_sources.address_of(project, path)
    return address


class _ItemMaker:
    """Makes an item of each statement, with its passages, hints and false quotations."""

    def __init__(self, loader: SourceLoader, found: PassageIndex, sources: dict[str, Source]) -> None:
        self._loader = loader
        self._finder = evidence.PassageFinder(found)
        self._sources = sources
        self._named = {each.address for each in found.sources if is_named(loader, each.address)}

    def make_all(self, statements: Sequence[CitedStatement]) -> list[Item]:
        nearby: dict[int, set[str]] = defaultdict(set)
        for each in statements:
            nearby[each.statement.block] |= self._named.intersection(each.addresses)
        return [
            self._make(f"s{number}", each, nearby[each.statement.block])
            for number, each in enumerate(statements, 1)
        ]

    def _make(self, name: str, cited: CitedStatement, nearby: set[str]) -> Item:
        statement = cited.statement
        lost = list(dict.fromkeys(citation.label for citation in cited.citations if not citation.address))
        item = Item(name, statement, cited.addresses, lost)
        stored = [self._sources[address].snapshot for address in item.sources]
        snapshots = list(filter(None, map(self._loader.snapshots.version, stored)))
        if snapshots:
            readable = [
                each for each in cited.citations if each.address in (one.address for one in snapshots)
            ]
            item.passages = self._finder.for_cited(statement, readable)
            item.hints = evidence.hints(statement, item.passages, snapshots)
            is_all_read = len(snapshots) == len(stored) and not lost and all(map(_is_whole, snapshots))
            for words in evidence.missing_quotations(statement, snapshots):
                if is_all_read and evidence.is_surely_a_quotation(words):
                    item.false_quotations.append(words.text)
                else:
                    item.hints.append(f'Not found word for word: "{clip(words.text, 200)}".')
        elif not item.sources and self._named:
            item.passages = self._finder.for_uncited(statement, self._named, nearby)
            stored = [*self._loader.listed, *(passage["text"] for passage in item.passages[:1])]
        item.can_be_judged = bool(snapshots or (not item.sources and self._named))
        setting = [statement.text, statement.heading, statement.lead_in, statement.row, statement.column]
        item.key = digest("\n".join([*setting, *stored]))[:16]
        return item


def is_named(loader: SourceLoader, address: str) -> bool:
    """Tell whether the user named this source, or a folder that holds it."""
    if is_web(address):
        return address in loader.listed
    return scope.covers([name for name in loader.listed if not is_web(name)], address)


def _is_whole(snapshot: Snapshot) -> bool:
    return not snapshot.abstract_only and not snapshot.via
