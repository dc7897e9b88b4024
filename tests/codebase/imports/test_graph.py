from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.codebase import parse_cache
from pathfinder.codebase.imports.cycles import find_cycles
from pathfinder.codebase.imports.graph import build


@pytest.fixture
def graph(project, write):
    def of(files):
        write(files)
        return build(project)

    return of


def targets(graph, source):
    return {edge.target: edge.kind for edge in graph.edges if edge.source == source}


def test_python_kinds_roots_and_libraries(graph):
    main = """
import os, requests.adapters
from . import cart, VERSION
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from shop.models import Item
else:
    import shop.json
def later():
    from .tax import rate
    from .cart import total
    from .gone import x
"""
    found = graph(
        dict.fromkeys([f"api/src/shop/{name}.py" for name in ("__init__", "cart", "json")], "import json")
        | dict.fromkeys(["api/src/shop/models.py", "api/src/shop/tax.py"], "import shop.main")
        | {"api/pyproject.toml": "", "api/src/shop/main.py": main, "tools/run.py": "import shop.cart, near"}
        | {"tools/near.py": "from space.inner import leaf", "space/inner/leaf.py": ""}
    )
    assert targets(found, "api/src/shop/main.py") == {
        "api/src/shop/__init__.py": "runtime",
        "api/src/shop/cart.py": "runtime",
        "api/src/shop/json.py": "runtime",
        "api/src/shop/models.py": "type",
        "api/src/shop/tax.py": "function",
    }
    assert set(targets(found, "tools/run.py")) == {"api/src/shop/cart.py", "tools/near.py"}
    assert set(targets(found, "tools/near.py")) == {"space/inner/leaf.py"}
    assert targets(found, "api/src/shop/cart.py") == {}
    assert found.external == {"api/src/shop/main.py": {"requests"}}
    assert found.unresolved == [("api/src/shop/main.py", 12, ".gone")]
    assert found.cycles == []


def test_a_project_that_is_itself_a_package(project, write):
    write({"shop/__init__.py": "", "shop/a.py": "from shop import b", "shop/b.py": "from . import a"})
    assert build(project / "shop").cycles == [["a.py", "b.py"]]


def test_typescript_aliases_workspaces_and_kinds(graph):
    main = """
import a from './a.js'
import type { B } from '@lib/b'
import { type C } from 'c'
import { type D, d } from './d'
export * from '@acme/ui'
export type * from './e'
import { icon } from '@acme/ui/icons/star'
import { f } from '#own/f'
import g = require('./g')
import React from 'react'
import { x } from '@scope/pkg/deep'
import fs from 'node:fs'
import './style.css'
// import './commented'
const lazy = () => import('./lazy')
let h: import('./h').H
"""
    plain = [
        "a.ts",
        "lib/b.ts",
        "c.tsx",
        "d/index.ts",
        "e.ts",
        "f.ts",
        "g.js",
        "h.ts",
        "lazy.tsx",
        "commented.ts",
    ]
    base = (
        '{ // shared\n"compilerOptions": {"baseUrl": "web/src", "paths": {"@lib/*": ["no/*", "lib/*"],},},}'
    )
    found = graph(
        {f"web/src/{name}": "" for name in [*plain, "style.css"]}
        | {
            "tsconfig.base.json": base,
            "web/tsconfig.json": {"extends": "../tsconfig.base"},
            "web/src/main.ts": main,
        }
        | {
            "web/package.json": {"imports": {"#own/*": "./src/*.ts"}},
            "ui/src/index.ts": "",
            "ui/src/icons/star.ts": "",
        }
        | {
            "ui/package.json": {
                "name": "@acme/ui",
                "exports": {".": {"import": "./dist/index.js"}, "./*": "./dist/*.js"},
            }
        }
    )
    assert {
        path.removeprefix("web/src/"): kind for path, kind in targets(found, "web/src/main.ts").items()
    } == {
        **dict.fromkeys(
            ["a.ts", "d/index.ts", "f.ts", "g.js", "ui/src/index.ts", "ui/src/icons/star.ts"], "runtime"
        ),
        **dict.fromkeys(["lib/b.ts", "c.tsx", "e.ts", "h.ts"], "type"),
        "lazy.tsx": "function",
    }
    assert found.external["web/src/main.ts"] == {"react", "@scope/pkg"}
    assert found.unresolved == []


def test_commonjs_and_aliases_behind_references(graph):
    found = graph(
        {
            "tsconfig.json": {"extends": "./tsconfig.json", "references": [{"path": "./tsconfig.app.json"}]},
            "tsconfig.app.json": {"compilerOptions": {"paths": {"app/*": ["./lib/*"]}}},
            "index.js": "require('./lib'); function f() { require('app/b') }",
            "lib/index.js": "require('..')",
            "lib/b.js": "",
        }
    )
    assert targets(found, "index.js") == {"lib/index.js": "runtime", "lib/b.js": "function"}
    assert found.cycles == [["index.js", "lib/index.js"]]


def test_types_are_followed_through_comments_and_declarations(graph):
    found = graph(
        {
            "main.js": """/** @import { A } from './a.js' */
/**
 * @param {import("./b").B | import('@acme/c').C} given
 * @example await import('./c.js')
 */
// import('./c.js')
require('./lib.cjs')""",
            "typed.ts": '/// <reference path="a.d.ts" />\n/** @type {import("./c.js")} */',
            "index.d.cts": "export * from './lib.cjs'\nexport * from './only.mjs'\nexport * from './b'",
            **dict.fromkeys(["a.d.ts", "b.js", "b.d.ts", "c.js", "lib.cjs", "lib.d.cts", "only.d.mts"], ""),
        }
    )
    assert [edge[1:4] for edge in found.edges if edge.source == "main.js"] == [
        ("a.d.ts", "type", 1),
        ("b.js", "type", 3),
        ("lib.cjs", "runtime", 7),
    ]
    assert found.external == {"main.js": {"@acme/c"}}
    assert targets(found, "typed.ts") == {"a.d.ts": "type"}
    assert targets(found, "index.d.cts") == dict.fromkeys(["lib.d.cts", "only.d.mts", "b.d.ts"], "type")


def test_go_imports_whole_packages(graph):
    found = graph(
        {
            "go.mod": "module example.org/shop\nrequire (\n\tgopkg.in/yaml.v3 v3.0.1\n)\n"
            "replace old.org/x => ./x\n",
            "main.go": 'package main\nimport (\n"fmt"\nc "example.org/shop/cart"\n'
            '_ "gopkg.in/yaml.v3/y"\n"old.org/x"\n)\n',
            **dict.fromkeys(["cart/a.go", "cart/b.go", "cart/a_test.go", "x/x.go"], "package cart\n"),
        }
    )
    assert set(targets(found, "main.go")) == {"cart/a.go", "cart/b.go", "x/x.go"}
    assert found.external == {"main.go": {"gopkg.in/yaml.v3"}}


def test_a_go_program_is_a_package_but_a_generator_is_not(graph):
    found = graph(
        {
            "go.mod": "module x.org/m",
            "cmd/a_test.go": 'package main_test\nimport ("x.org/m/cmd"; "x.org/m/lib")',
            **dict.fromkeys(["cmd/a.go", "lib/gen.go"], "package main"),
            "lib/lib.go": "package lib",
        }
    )
    assert set(targets(found, "cmd/a_test.go")) == {"cmd/a.go", "lib/lib.go"}


def test_rust_is_read_inside_macros_and_inline_modules(graph):
    library = """cfg_net! {
    cfg_unix! { pub mod net; }
}
cfg_if::cfg_if! { if #[cfg(unix)] { mod unix; } else { mod other; } }
mod gen { #[path = "../helper.rs"] pub mod help; }
fn emit() { quote! { mod theirs; } }"""
    found = graph(
        {
            "Cargo.toml": '[package]\nname = "app"',
            "src/lib.rs": library,
            "src/net.rs": "use crate::gen::help::Tool;\nfn f() {\n assert!(\ncrate::unix::ok()); }",
            **dict.fromkeys(["src/unix.rs", "src/other.rs", "src/helper.rs"], ""),
        }
    )
    assert [edge[:4] for edge in found.edges] == [
        ("src/lib.rs", "src/helper.rs", "runtime", 5),
        ("src/lib.rs", "src/net.rs", "runtime", 2),
        ("src/lib.rs", "src/other.rs", "runtime", 4),
        ("src/lib.rs", "src/unix.rs", "runtime", 4),
        ("src/net.rs", "src/helper.rs", "runtime", 1),
        ("src/net.rs", "src/unix.rs", "function", 4),
    ]
    assert found.unresolved == []


def test_rust_follows_the_module_tree(graph):
    found = graph(
        {
            "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nserde = "1"\n'
            'shop-core = {path = "../core"}',
            "app/src/main.rs": 'mod cart;\nmod pay;\n#[path = "odd/place.rs"]\nmod tax;\npub struct App;',
            "app/src/cart.rs": "mod item;\nuse crate::{pay::Card, App};\nuse serde::Serialize;\n"
            "fn f() { crate::tax::rate(); }\nmod tests { use super::*; }",
            "app/src/cart/item.rs": "use super::Cart;\nuse shop_core::money::Money as M;\nuse std::fmt;",
            "app/src/pay/mod.rs": "use crate::cart::Cart;",
            "app/src/odd/place.rs": "",
            "core/Cargo.toml": '[package]\nname = "shop-core"',
            "core/src/lib.rs": "pub mod money;",
            "core/src/money.rs": "",
        }
    )
    assert targets(found, "app/src/cart.rs") == {
        **dict.fromkeys(["app/src/cart/item.rs", "app/src/pay/mod.rs", "app/src/main.rs"], "runtime"),
        "app/src/odd/place.rs": "function",
    }
    assert set(targets(found, "app/src/cart/item.rs")) == {"app/src/cart.rs", "core/src/money.rs"}
    assert found.external == {"app/src/cart.rs": {"serde"}}
    assert found.cycles == [["app/src/cart.rs", "app/src/pay/mod.rs"]]


def test_java_goes_by_declared_packages(graph):
    main = """package shop;
import shop.
  pay.Card.Brand; import static shop.Maths.round; import shop.tax.*;
import java.util.List; import org.slf4j.Logger;
class Main { Cart cart; Rate rate; }"""
    packages = {
        "Cart": "shop",
        "Maths": "shop",
        "Idle": "shop",
        "Card": "shop.pay",
        "Rate": "shop.tax",
        "Zone": "shop.tax",
    }
    found = graph(
        {f"{name}.java": f"package {at}; class {name} {{}}" for name, at in packages.items()}
        | {"Main.java": main}
    )
    assert set(targets(found, "Main.java")) == {"Card.java", "Cart.java", "Maths.java", "Rate.java"}
    assert found.external == {"Main.java": {"org.slf4j"}}


def test_a_java_name_written_in_full_means_that_type_and_no_namesake(graph):
    main = """package shop; import tax.*; import other.Zone;
class Main extends pay.Card { Map.Entry e; java.util.stream.Stream<Cart> s; Zone z;
int n = pay.Fee.FLAT.cents; }"""
    types = ["shop.Entry", "shop.Stream", "shop.Cart", "shop.Card", "pay.Card", "pay.Fee", "tax.Zone"]
    found = graph(
        {f"{name}.java": "package {}; class {} {{}}".format(*name.split(".")) for name in types}
        | {"Main.java": main}
    )
    assert set(targets(found, "Main.java")) == {"shop.Cart.java", "pay.Card.java", "pay.Fee.java"}


@given(st.sets(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg"))))
def test_cycles_are_real_and_cover_every_node_that_is_on_one(edges):
    reach = {(a, b) for a, b in edges if a != b}
    for _ in range(3):
        reach |= {(a, d) for a, b in reach for c, d in reach if b == c}
    found = find_cycles(edges)
    assert {node for cycle in found for node in cycle} == {a for a, b in reach if a == b}
    assert all(step in edges for cycle in found for step in pairwise([*cycle, cycle[0]]))


def test_a_very_long_cycle():
    assert len(find_cycles((str(n), str((n + 1) % 5000)) for n in range(5000))[0]) == 5000


def test_only_changed_files_are_parsed_again(graph, project, monkeypatch):
    graph({"a.py": "import b", "b.py": "", "c.py": "import a"})
    parsed, real = [], parse_cache.parse_file
    monkeypatch.setattr(parse_cache, "parse_file", lambda path, text: parsed.append(path) or real(path, text))
    (project / "c.py").unlink()
    assert [edge[:2] for edge in graph({"b.py": "import a"}).edges] == [("a.py", "b.py"), ("b.py", "a.py")]
    assert parsed == ["b.py"]


def test_the_verb_names_what_it_could_not_read(cli, write):
    write(
        {
            "a.py": "import b\ndef (",
            "b.py": b"# \xe9\nimport a",
            "bin.py": b"\0\1",
            "huge.py": "#" * 1_100_000,
        }
    )
    write({"tsconfig.json": "{", "x.ts": "import 'y'"})
    result = cli("imports", "--json").json
    assert result["edges"] == [["a.py", "b.py"], ["b.py", "a.py"]]
    assert result["cycles"] == [["a.py", "b.py"]]
    assert {each["what"] for each in result["skipped"]} == {"a.py", "bin.py", "huge.py", "tsconfig.json"}
    assert "a.py -> b.py -> a.py" in cli("imports").out
    assert "b.py:2\ta.py\truntime" in cli("imports", "a.py").out
    assert "outside the project" in cli("imports", "..").err


@pytest.mark.parametrize("app", ["", "web/"])
def test_a_rails_import_map_names_the_projects_own_scripts(graph, app):
    pins = """
pin "application"
pin "dom", to: "lib/dom.js", preload: true
pin "autosize"
# pin "old"
pin_all_from "app/javascript/controllers", under: "controllers"
"""
    names = ["application", "dom", "autosize", "old", "controllers", "controllers/menu"]
    own = ["application.js", "lib/dom.js", "controllers/index.js", "controllers/menu.js"]
    scripts = f"{app}app/javascript"
    found = graph(
        {f"{scripts}/{name}": "" for name in [*own, "old.js"]}
        | {f"{app}config/importmap.rb": pins, f"{app}vendor/javascript/autosize.js": ""}
        | {f"{scripts}/user.js": "".join(f'import "{name}"\n' for name in names)}
    )
    assert set(targets(found, f"{scripts}/user.js")) == {f"{scripts}/{name}" for name in own}
    assert found.external == {f"{scripts}/user.js": {"autosize", "old"}}


def test_a_ruby_file_that_adds_to_a_core_class_is_not_its_home(graph):
    found = graph(
        {
            "script/mail.rb": "class String\n  def wrap; end\nend\n",
            "lib/shop/set.rb": "module Shop\n  class Set; end\nend\n",
            "lib/shop/cart.rb": "module Shop\n  A = [String, Set]\nend\n",
        }
    )
    assert list(targets(found, "lib/shop/cart.rb")) == ["lib/shop/set.rb"]
