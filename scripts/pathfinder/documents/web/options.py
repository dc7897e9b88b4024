"""The user's settings for the web. A project's settings are never read here, as these say what is sent."""

import os

from pathfinder.core import settings
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal

SERVICES_VARIABLE = "PATHFINDER_SERVICES"
SERVICE_ADDRESSES = {
    "crossref": "https://api.crossref.org",
    "doi": "https://doi.org",
    "europepmc": "https://www.ebi.ac.uk/europepmc/webservices/rest",
    "openalex": "https://api.openalex.org",
    "wayback": "https://web.archive.org",
}
_PURPOSE = "research assistant; reads a page that its user's question led to"


def contact() -> str:
    """Return the mail address or the page that sites may reach the user at, or "" if none is set."""
    value = settings.of_user().get("contact", "")
    if not isinstance(value, str) or not value.isprintable() or len(value) > 200:
        raise Refusal('Your settings: "contact" is one line, such as "Ada Kim ada@example.org". Correct it.')
    return value.strip()


def user_agent() -> str:
    """Return the name that every request gives, with the user's contact if one is set."""
    details = "; ".join(filter(None, (_PURPOSE, contact())))
    return f"Pathfinder/1 ({details})"


def service_addresses() -> dict[str, str]:
    """Return each outside service's address by its name. The result is empty if they are turned off."""
    if os.environ.get(SERVICES_VARIABLE, "").lower() in ("off", "0", "false", "no"):
        return {}
    value = settings.of_user().get("services", True)
    if isinstance(value, bool):
        return dict(SERVICE_ADDRESSES) if value else {}
    if not isinstance(value, dict) or not all(map(_is_service, value.items())):
        raise Refusal(
            'Your settings: "services" is true, false, or an object that gives an address for any of '
            f"{', '.join(SERVICE_ADDRESSES)}. Correct it."
        )
    return SERVICE_ADDRESSES | {name: address.rstrip("/") for name, address in value.items()}


def _is_service(entry: tuple[str, object]) -> bool:
    name, address = entry
    return name in SERVICE_ADDRESSES and isinstance(address, str) and is_web(address)
