"""The ZIP archive that holds an office file or a book. Nothing is unpacked to the disk."""

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from pathfinder.documents.errors import Damaged, Encrypted, TooLarge
from pathfinder.documents.formats import xml_tree
from pathfinder.documents.limits import MAX_UNPACKED_BYTES


class Archive:
    """An archive whose unpacked size has been checked."""

    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise Damaged("it is damaged or cut short") from error
        members = self._zip.infolist()
        # `zipfile` stops at the size that a member declares, so a false one gains nothing.
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise TooLarge(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:g} MB")
        if any(member.flag_bits & 1 for member in members):
            raise Encrypted
        self._members = {member.filename.replace("\\", "/").lower(): member for member in members}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        """Return a member's bytes."""
        if name not in self:
            raise Damaged(f"it is damaged: its part {name} is missing")
        try:
            with self._zip.open(self._members[name.lower()]) as member:
                return member.read(MAX_UNPACKED_BYTES)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise Damaged(f"it is damaged: its part {name} can't be unpacked") from error

    def xml(self, name: str) -> Element:
        """Return the root of a member that is XML."""
        return xml_tree.parse(self.read(name))

    def optional_xml(self, name: str) -> Element:
        """Return the root of a member, or an empty element if there is no such member."""
        return self.xml(name) if name in self else Element("missing")

    def related(self, part: str, kind: str = "") -> dict[str, str]:
        """Return the members that an Office part refers to, by id. Links to other files are left out."""
        folder, name = posixpath.split(part)
        members = {}
        for link in self.optional_xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            if link.get("TargetMode") != "External" and link.get("Type", "").endswith(kind):
                members[link.get("Id", "")] = resolve(part, link.get("Target", ""))
        return members

    def main_part(self, usual_name: str) -> str:
        """Return the name of an Office file's main part."""
        return next(iter(self.related("", "/officeDocument").values()), usual_name)


def resolve(part: str, target: str) -> str:
    """Return the name of the member that a relative address in another member means."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(target))).lstrip("/")
