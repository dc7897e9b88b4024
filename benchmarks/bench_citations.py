"""How often true prose and true snippets about real repositories are refused, and altered ones accepted.

It needs clones under `repositories/` in the `--data` folder. Each line of `true_prose/NAME.md` is a true
statement about the clone of that name, at the commit that docs/benchmarks.md gives.
"""

import random
import re
import textwrap
from pathlib import Path

from benchmarks.measure import data_folder, result
from pathfinder.core.redact import redact
from pathfinder.languages.file_types import is_parsed
from pathfinder.text import markdown
from pathfinder.verify.code.checker import check_code, find_references
from pathfinder.verify.code.source import SourceTree

FILES = 25
SNIPPETS_PER_FILE = 4


def problems(text, source):
    page = markdown.parse(text)
    return check_code(page, find_references(page), source).problems


def measure_prose(path, source):
    statements = path.read_text("utf-8").splitlines()
    refused = altered = accepted = 0
    for statement in statements:
        found = problems(statement, source)
        refused += bool(found) or redact(statement) != statement
        for problem in found:
            print(f"    {problem.message}")
        false = re.sub(r"`[\w.#]+(?:\([^`]*\))?`(?= (?:\(|in |at )`)", "`check_quota()`", statement, count=1)
        if false != statement:
            altered += 1
            accepted += not problems(false, source)
    result(f"{path.stem}: true statements refused", f"{refused} of {len(statements)}")
    result(f"{path.stem}: accepted with an invented name", f"{accepted} of {altered}")


def true_snippets(source):
    """Yield runs of up to 12 lines, shifted to the margin, that start at a random line of code."""
    chance = random.Random(0)
    paths = sorted(filter(is_parsed, source.paths))
    for file in filter(None, map(source.file, chance.sample(paths, min(FILES, len(paths))))):
        starts = [number for number, _ in file.nonblank_lines if file.code_of(number).strip()]
        starts = [number for number in starts if not file.enclosing_text(number)]
        for start in chance.sample(starts, min(SNIPPETS_PER_FILE, len(starts))):
            code = textwrap.dedent("\n".join(file.lines[start - 1 : start + chance.randrange(12)]))
            yield f"`{file.path}:{start}`\n\n`````code\n{code}\n`````"


def measure_snippets(name, source):
    snippets = list(true_snippets(source))
    refused = [found[0] for snippet in snippets if (found := problems(snippet, source))]
    for problem in refused:
        print(f"    {problem.message}")
    result(f"{name}: true snippets refused", f"{len(refused)} of {len(snippets)}")


def main():
    data = data_folder()
    clones = sorted(filter(Path.is_dir, data.glob("repositories/*"))) if data else []
    if not clones:
        result("citations", "not measured: no repositories/ in the data folder")
    for root in clones:
        source = SourceTree(root, root)
        prose = Path(__file__).parent / "true_prose" / f"{root.name}.md"
        if prose.exists():
            measure_prose(prose, source)
        measure_snippets(root.name, source)


if __name__ == "__main__":
    main()
