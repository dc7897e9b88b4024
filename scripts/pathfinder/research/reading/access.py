"""Which addresses a session may use: its allow and deny lists, and the rule for local sources."""

from functools import cached_property
from pathlib import Path

from pathfinder.core import settings
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.documents.errors import Forbidden
from pathfinder.documents.snapshot import stored_address
from pathfinder.documents.snapshot_store import SnapshotStore
from pathfinder.research.ledger import scope
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import history, user_sources


class SourceAccess:
    """Decides which addresses one session may read and fetch."""

    def __init__(self, ledger: Ledger, snapshots: SnapshotStore) -> None:
        self._ledger = ledger
        self._shelf = snapshots
        project = ledger.session.project
        # Each list can only narrow the others, so a project's settings are safe to obey.
        self.allow_lists = [
            rules for rules in (ledger.state_list("allow"), *_rules_from_settings(project, "allow")) if rules
        ]
        self.may_use_services = settings.of_project(project).get("services") is not False
        self.denied = [
            rule
            for rules in (ledger.state_list("deny"), *_rules_from_settings(project, "deny"))
            for rule in rules
        ]

    def why_forbidden(self, address: str) -> str:
        """Say why the session's lists rule this address out, or return an empty string if they don't."""
        if scope.covers(self._ledger.state_list("struck"), address):
            return "the user struck this source"
        if scope.covers(self.denied, address):
            return "it is on the deny list"
        for rules in self.allow_lists if is_web(address) else ():
            if not scope.covers(rules, address, through_copies=False):
                return f"it is not on the allow list ({clip(', '.join(rules), 300)})"
        return ""

    def permit(self, address: str) -> None:
        """Raise `Forbidden` if the session's lists rule this address out."""
        if reason := self.why_forbidden(address):
            raise Forbidden(f"{clip(address, 300)} may not be used: {reason}. Use another source.")

    def permit_fetch(self, address: str) -> None:
        """Raise `Forbidden` if a session with local sources tries an address that nobody gave it.

        Once private text is in a model's context, an address of its own making could carry that text away.
        The check of a document has fetched what that cites already, and fetches nothing more.
        """
        if self._ledger.state.meta["kind"] == "verify" and address not in self._ledger.state_list("sources"):
            raise Forbidden(f"{clip(address, 300)} is not cited, or could not be read. Judge without it.")
        if (
            all(map(is_web, self._ledger.state_list("sources")))
            or _comparable(address) in self._known_addresses
        ):
            return
        if not any(_comparable(address) in map(_comparable, page.links) for page in self._shelf.latest()):
            raise Forbidden(
                f"{clip(address, 300)} was not fetched: a session with local sources fetches only addresses "
                "that the user, a search result or a stored page gave. Use one of those, exactly as given."
            )

    @cached_property
    def _known_addresses(self) -> set[str]:
        """The addresses that the user or a search gave. The session's own files may be from a clone."""
        session = self._ledger.session
        named = user_sources.named_here(session) or []
        search_results = history.read(session.project, session.id)["results"]
        return {_comparable(address) for address in (*named, *search_results)}


def _comparable(address: str) -> str:
    return stored_address(address).rstrip("/")


def _rules_from_settings(project: Path, key: str) -> list[list[str]]:
    lists = []
    for where, values in (
        ("Your settings", settings.of_user()),
        (settings.PROJECT_FILE, settings.of_project(project)),
    ):
        rules = values.get(key, [])
        if not isinstance(rules, list) or not all(isinstance(rule, str) for rule in rules):
            raise Refusal(f'{where}: "{key}" is a list of domains, such as ["example.org"]. Correct it.')
        lists.append([rule.strip() for rule in rules])
    return lists
