"""Mutates source files, manifests and rules, and looks for a crash in survey, imports or locate.

Run as `PYTHONPATH=scripts python -m tests.fuzz.fuzz_code_analysis [ROUNDS] [SEED]`.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

from pathfinder.codebase.imports.graph import build
from pathfinder.codebase.locate.ranking import locate
from pathfinder.codebase.survey.report import summary, survey

TEXTS = {
    ".gitignore": "*.log\n/out/**\n![a-c]\\ x\n",
    "p/__init__.py": "from . import a\nif TYPE_CHECKING:\n    import p.b\ndef f(): import c\n",
    "p/a.py": "from ..x import (y, z)\nX: int = 1\n",
    "src/a.ts": "import d, {type A} from '@/b'\nexport * as n from 'w/x'\nconst f = () => import('#c')\n",
    "src/b.vue": "<script>import a from './a'\nexport default {m() {}}</script>",
    "src/b.test.js": "const a = require('../'); A.prototype.b = function () { expect(1) }",
    "src/lib.rs": '#[path = "m.rs"]\npub mod m;\nmod i { mod j; use super::{m::*, self}; }\nimpl A for &B {}',
    "src/m.rs": "use crate::i::j as k; extern crate d; pub fn f() { d::g::<u8>(); }",
    "g/a.go": 'package g\nimport ("e.org/m/g"; x "./y")\nfunc (a *A) F() {}\n',
    "J.java": "package j; import j.*; import static j.J.f; public class J { K k; void f() {} }",
    "a.c": "static int f(int a)\n{\n}\n#define X 1\n",
    "go.mod": "module e.org/m\nrequire e.org/n v1.0.0\nreplace e.org/n => ./g\n",
    "Cargo.toml": '[package]\nname = "c"\n[lib]\npath = "src/lib.rs"\n[dependencies]\nd = {path = "."}\n',
    "pyproject.toml": '[project]\ndependencies = ["flask"]\nscripts = {a = "p.a:main"}\n',
    "setup.cfg": "[options]\ninstall_requires =\n  django\n",
    ".eslintrc.yml": "plugins: [a]\nextends: ['plugin:@b/c/d', ./e]\n",
    "lcov.info": "LF:2\nLH:1\n",
}
RULES = [
    {"type": "file-metric", "check": "line-count", "max": 2, "include": "**/*.{py,ts}"},
    {"type": "forbidden-pattern", "pattern": "(?<a>[^]x{2})\\k<a>\\u{41}", "exclude": "p/[a-z]*"},
    {"type": "structure", "check": "colocated", "source": "src/*", "test": "**/*.test.*"},
    {"type": "dependency", "check": "layer-violation", "layers": ["p", {"name": "s", "include": "src"}]},
]
VALUES = {
    "package.json": {
        "name": "w",
        "main": "dist/a.js",
        "exports": {"./*": "./src/*"},
        "imports": {"#c": "./c"},
    },
    "tsconfig.json": {"extends": "./x", "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}},
    ".deep-review/fitness.json": {
        "version": 1,
        "rules": [{"id": f"r{number}", "severity": "required", **rule} for number, rule in enumerate(RULES)],
    },
    ".pathfinder/topologies/t.json": {"id": "t", "priority": 99, "detect": {"marker_dirs": ["src"]}},
    "health-baseline.json": {"updated_at": "2999-01-01", "branch": "main", "coverage": {"line": 5}},
}
NOISE = [*"\"'`\\/.*{}[]()<>:;,#@!\n\t \0é한", "..", "../", "**", "::", "\ufeff", "((((((((", "9999999999"]


def mutate_text(text, generator):
    for _ in range(generator.randint(1, 3)):
        start = generator.randint(0, len(text))
        piece = generator.choice([generator.choice(NOISE), "", text[generator.randint(0, start) : start]])
        text = text[:start] + piece + text[start + generator.choice([0, 0, 1, 5]) :]
    return text


def mutate_value(value, generator):
    if generator.random() < 0.06:
        return generator.choice([None, True, -1, 1e400, "", [], {}, [value], {"x": value}, "\ud800"])
    if isinstance(value, dict):
        return {key: mutate_value(inner, generator) for key, inner in value.items()}
    if isinstance(value, list):
        return [mutate_value(inner, generator) for inner in value]
    return mutate_text(value, generator) if isinstance(value, str) and generator.random() < 0.2 else value


def one_round(root, generator):
    files = {name: mutate_text(text, generator) for name, text in TEXTS.items()}
    files |= {name: json.dumps(mutate_value(value, generator)) for name, value in VALUES.items()}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    build(root)
    locate(root, generator.choice(list(files.values())))
    report = survey(root)
    assert summary(report)
    assert "hit a bug" not in str(report), Path(os.environ["PATHFINDER_CACHE"], "last-error.log").read_text()


def main(rounds=300, first_seed=0):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PATHFINDER_CACHE"] = f"{folder}/cache"
        for seed in range(first_seed, first_seed + rounds):
            try:
                one_round(Path(folder, "project"), random.Random(seed))
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
    print(f"{rounds} rounds, no crash")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
