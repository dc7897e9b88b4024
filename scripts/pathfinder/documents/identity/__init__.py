"""Which addresses and texts are the same work, and who publishes it."""

from pathfinder.documents.identity.addresses import LOCAL, address_key, doi_key, original, publisher
from pathfinder.documents.identity.grouping import group

__all__ = ["LOCAL", "address_key", "doi_key", "group", "original", "publisher"]
