"""A function's parameters, read from its text in any language, and whether a call fits them."""

import re
from typing import NamedTuple

_MAX_HEADER = 3000
_STRING = re.compile(r""""[^"\n]*"|(?<![&<\w])'[^'\n&<>]*'""")
_RECEIVER = re.compile(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls)\b.*|this(?::| \w+ \w).*")
_MARKER = re.compile(r"[*/]|void|&\w+")
_VARIADIC = re.compile(r"^\*+\w|\.\.\.|^(?:params|vararg) ")
_DEFAULT = re.compile(r"=(?!>)|\w\?:")
_KEYWORD_ARGUMENT = re.compile(r"(\w+) ?(?:=(?!=)|: )")
_RUBY_BARE_PARAMETERS = re.compile(r"(\bdef [\w.?!]+) +([\w*&][^;\n]*)")
# In these languages a caller can pass an argument by its name.
_CALLED_BY_NAME = (".py", ".pyi", ".rb")


class Signature(NamedTuple):
    """The parameters of a function in the file `path`, and what follows them on their line."""

    path: str
    parameters: tuple[str, ...]
    result: str

    def __str__(self) -> str:
        return f"({', '.join(self.parameters)}) {self.result}".strip()

    @property
    def passed(self) -> list[str]:
        """The parameters for which a caller passes an argument."""
        return [
            each for each in self.parameters if not (_RECEIVER.fullmatch(each) or _MARKER.fullmatch(each))
        ]

    @property
    def names(self) -> list[str]:
        """The names under which arguments can be passed, in the languages that allow it."""
        if not self.path.endswith(_CALLED_BY_NAME):
            return []
        return re.findall(r"(?m)^\w+", "\n".join(self.passed))

    @property
    def required(self) -> int:
        """How many arguments a call must have."""
        needed = [each for each in self.passed if not (_DEFAULT.search(each) or _VARIADIC.search(each))]
        if self.path.endswith(".rb"):
            needed = [each for each in needed if not re.match(r"\w+: *\S", each)]
        return len(needed)

    def accepts(self, arguments: tuple[str, ...]) -> bool:
        """Tell whether a call has the right number of arguments, under names that exist."""
        if any(map(_VARIADIC.search, self.passed)):
            return len(arguments) >= self.required
        keywords = {match[1] for match in map(_KEYWORD_ARGUMENT.match, arguments) if match}
        if self.path.endswith(_CALLED_BY_NAME) and not keywords.issubset(self.names):
            return False
        return self.required <= len(arguments) <= len(self.passed)

    def shifts(self, old: "Signature") -> bool:
        """Tell whether a parameter of `old` now stands in another place, so that it gets another argument."""
        places = {parameter: place for place, parameter in enumerate(self.names or self.passed)}
        return any(places.get(each, place) != place for place, each in enumerate(old.names or old.passed))

    def accepts_all_calls_of(self, old: "Signature") -> bool:
        """Tell whether every call that fitted `old` still has the right number and names of arguments."""
        keeps_count = self.required <= old.required and len(self.passed) >= len(old.passed)
        return keeps_count and set(old.names).issubset(self.names) and not self.shifts(old)


def read_signature(path: str, name: str, code: str) -> Signature:
    """Read the signature from the code of a function."""
    code = code[:_MAX_HEADER]
    if path.endswith(".rb"):
        code = _RUBY_BARE_PARAMETERS.sub(r"\1(\2)", code, count=1)
    parameters, rest = _read_list(rf"(?<![\w@]){re.escape(name)}(?!\w)[^(\n]*\(", code) or ((), "")
    result = re.split(r"[\n{;=]", rest, maxsplit=1)[0]
    if path.endswith((".py", ".pyi")):
        result = result.partition(":")[0]
    # Callers of an asynchronous function get another kind of result, which they must await.
    if waits := re.search(
        rf"\b(async|suspend)\b[^(\n]*(?<!\w){re.escape(name)}(?!\w)", code.partition("(")[0]
    ):
        result += f" {waits[1]}"
    return Signature(path, parameters, " ".join(result.split()))


def read_arguments(name: str, code: str) -> tuple[str, ...] | None:
    """Read the arguments of the first call of a name. Return None if there is none, or it doesn't close."""
    found = _read_list(rf"(?<!\w){re.escape(name)}(?:\.new|<[^()\n]*>)? ?\(", code[:_MAX_HEADER])
    return found[0] if found else None


def _read_list(opening_pattern: str, code: str) -> tuple[tuple[str, ...], str] | None:
    """Split what stands between a pair of parentheses at its own commas, and return the text after it too."""
    masked = _STRING.sub(lambda match: "_" * len(match[0]), code)
    opening = re.search(opening_pattern, masked)
    if not opening:
        return None
    items, depth, start = [], 0, opening.end()
    for mark in re.compile(r"[-=]>| [<>]+=? |[][(){}<>,]").finditer(masked, start):
        if depth == 0 and mark[0] in (",", ")"):
            items.append(" ".join(code[start : mark.start()].split()))
            start = mark.end()
            if mark[0] == ")":
                return tuple(filter(None, items)), code[start:]
        elif mark[0] in ("(", "[", "{", "<"):
            depth += 1
        elif mark[0] in (")", "]", "}", ">"):
            depth = max(depth - 1, 0)
    return None
