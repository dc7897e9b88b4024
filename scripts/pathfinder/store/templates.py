"""The Jinja templates in `templates/`. HTML ones escape by themselves; Markdown ones use `| md`."""

import os
from functools import cache
from typing import TYPE_CHECKING

from pathfinder.core import bundle, strings

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, /, **values: object) -> str:
    """Fill in the template with this path under `templates/`."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(os.path.join(bundle.root(), "templates")),
        autoescape=jinja2.select_autoescape(("html", "html.j2")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(md=strings.markdown_text, clip=strings.clip, one_line=strings.one_line)
    return environment
