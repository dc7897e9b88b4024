"""Prints what jedi binds each name to, in the rows that names.js describes: python names.py ROOT FILE..."""

import ast
import sys
from pathlib import Path

import jedi


def definitions(body: list[ast.stmt], prefix: str = "") -> dict[tuple[int, str], str]:
    """Map the line and name of each function, class and method to its qualified name."""
    found = {}
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found[node.lineno, node.name] = prefix + node.name
        if isinstance(node, ast.ClassDef):
            found |= definitions(node.body, f"{prefix}{node.name}.")
    return found


def main(root: Path, files: list[str]) -> None:
    project = jedi.Project(root, added_sys_path=[str(root / "src")])
    defined = {root / file: definitions(ast.parse((root / file).read_bytes()).body) for file in files}
    words = {name for names in defined.values() for _, name in names}
    for file in files:
        script = jedi.Script(path=root / file, project=project, environment=jedi.InterpreterEnvironment())
        for name in script.get_names(all_scopes=True, references=True):
            # Asking about every other name would take minutes, so a use under another name goes unjudged.
            if name.name not in words or (name.line, name.name) in defined[root / file]:
                continue
            targets = script.goto(name.line, name.column, follow_imports=True)
            if not targets:
                print(file, name.line, name.name, "unknown", "", "", sep="\t")
            for target in targets:
                qualified = defined.get(target.module_path, {}).get((target.line, target.name))
                meaning = (
                    ("use", target.module_path.relative_to(root), qualified)
                    if qualified
                    else ("other", "", "")
                )
                print(file, name.line, name.name, *meaning, sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
