"""One HTML file that needs nothing else, and whose policy lets it fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pathfinder import store
from pathfinder.core import bundle
from pathfinder.core.strings import printable
from pathfinder.text.labels import Language, labels

_ASSETS = ("page/text.css", "page/panel.css", "page/panel.js")


def render_page(template: str, language: Language, assets: Sequence[str] = (), **values: object) -> str:
    """Fill in a template that extends `page/frame.html.j2`.

    `assets` are the paths under `templates/` of the page's own style sheets and scripts.
    """
    names = [*_ASSETS, *assets]
    style = "".join(_asset(name) for name in names if name.endswith(".css"))
    script = "".join(_asset(name) for name in names if name.endswith(".js"))
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    frame = {"style": style, "script": script, "policy": policy}
    page = store.render(template, language=language.value, label=labels(language), frame=frame, **values)
    # Escaping leaves the characters that reverse the direction of the text around them.
    return printable(page)


@cache
def _asset(name: str) -> str:
    return Path(bundle.root(), "templates", name).read_text(encoding="utf-8")


def _digest(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
