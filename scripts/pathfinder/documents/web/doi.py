"""What the registries know of a DOI: whether it exists, its work, a retraction, and open copies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from pathfinder.core.addresses import is_web
from pathfinder.core.dates import find_date
from pathfinder.documents.web import services
from pathfinder.documents.web.services import ServiceUnavailable

_RETRACTIONS = ("retraction", "withdrawal", "removal")
_VERSIONS = {
    "publishedVersion": "published version",
    "acceptedVersion": "accepted manuscript",
    "submittedVersion": "preprint",
}
_UNKNOWN_VERSION = "version unknown"


@dataclass(frozen=True)
class Work:
    """The work that a DOI names. Only `doi` is filled for one that exists but that no catalogue describes."""

    doi: str
    title: str = ""  # as registered, so it may hold tags such as <i>
    authors: tuple[str, ...] = ()
    published: str = ""
    retracted: bool = False


class OpenCopy(NamedTuple):
    """Where a work can be read freely. A preprint's wording may differ from the published paper's."""

    url: str
    version: str


def look_up(doi: str) -> Work | None:
    """Return the work that a bare DOI such as `10.5555/heron.1` names, or None if there is no such DOI.

    Raises `ServiceUnavailable` when that can't be told.
    """
    failures = []
    catalogues: tuple[Callable[[str], Work | None], ...] = (_from_crossref, _from_openalex)
    for catalogue in catalogues:
        try:
            if work := catalogue(doi):
                return work
        except ServiceUnavailable as failure:
            failures.append(str(failure))
    if failures:
        raise ServiceUnavailable(" ".join(dict.fromkeys(failures)))
    # Crossref is one registry of several, so only the DOI system itself can say that a DOI is unknown.
    handle = services.ask("doi", f"/api/handles/{quote(doi)}")
    with services.reading_answer("doi"):
        return Work(doi) if handle and handle["responseCode"] in (1, 200) else None


def copies_in_europe_pmc(doi: str) -> list[OpenCopy]:
    """List the address of a paper's full text in Europe PMC, if it is there."""
    query = urlencode({"query": f'DOI:"{doi}"', "format": "json", "resultType": "core"})
    answer = services.ask("europepmc", f"/search?{query}")
    copies = []
    with services.reading_answer("europepmc"):
        for result in answer["resultList"]["result"] if answer else ():
            is_this_paper = result.get("doi", "").lower() == doi.lower()
            if is_this_paper and result.get("pmcid") and result.get("isOpenAccess") == "Y":
                url = f"{services.address_of('europepmc')}/{quote(result['pmcid'], safe='')}/fullTextXML"
                version = "acceptedVersion" if result.get("authMan") == "Y" else "publishedVersion"
                copies.append(OpenCopy(url, _VERSIONS[version]))
    return copies


def copies_in_openalex(doi: str) -> list[OpenCopy]:
    """List the open copies that OpenAlex knows, its best one first."""
    work = _openalex_record(doi) or {}
    copies = []
    with services.reading_answer("openalex"):
        for location in filter(None, [work.get("best_oa_location"), *work.get("locations", ())]):
            url = location.get("pdf_url") or location.get("landing_page_url") or ""
            if location.get("is_oa") and is_web(url):
                copies.append(OpenCopy(url, _VERSIONS.get(location.get("version"), _UNKNOWN_VERSION)))
    return list(dict.fromkeys(copies))


def _from_crossref(doi: str) -> Work | None:
    answer = services.ask("crossref", f"/works/{quote(doi)}")
    if answer is None:
        return None
    with services.reading_answer("crossref"):
        work = answer["message"]
        issued = work.get("issued", {}).get("date-parts", [[]])[0]
        return Work(
            doi,
            title=" ".join(work.get("title", ())[:1]),
            authors=tuple(map(_crossref_name, work.get("author", ()))),
            published=find_date("-".join(map(str, issued))),
            # `update-to` is on the notice; the paper has `updated-by`, where a correction may come first.
            retracted=any(update["type"] in _RETRACTIONS for update in work.get("updated-by", ())),
        )


def _crossref_name(author: dict[str, str]) -> str:
    return " ".join(author[part] for part in ("given", "family", "name") if author.get(part))


def _from_openalex(doi: str) -> Work | None:
    work = _openalex_record(doi)
    if work is None:
        return None
    with services.reading_answer("openalex"):
        return Work(
            doi,
            title=str(work.get("title") or ""),
            authors=tuple(str(each["author"]["display_name"]) for each in work.get("authorships", ())),
            published=find_date(work.get("publication_date") or ""),
            retracted=work.get("is_retracted") is True,
        )


def _openalex_record(doi: str) -> Any:
    return services.ask("openalex", f"/works/doi:{quote(doi)}")
