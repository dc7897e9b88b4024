import json
import os
import sys

import pytest

from pathfinder.codebase.survey import dead_exports, patterns
from pathfinder.codebase.survey.report import summary, survey
from pathfinder.core import clock


@pytest.fixture
def report(project, write):
    def of(files, **options):
        write(files)
        found = json.loads(json.dumps(survey(project, **options)))
        assert "hit a bug" not in str(found)
        assert summary(found)[0].startswith("Topology: ")
        return found

    return of


def rules(*listed):
    complete = [{"id": f"r{n}", "severity": "required", **rule} for n, rule in enumerate(listed)]
    return {".deep-review/fitness.json": {"version": 1, "rules": complete}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"package.json": {"dependencies": {"next": "1", "react": "1"}}}, "nextjs-app"),
        ({"package.json": {"devDependencies": {"react": "1"}}}, "react-spa"),
        ({"package.json": {"dependencies": {"react": "1", "hono": "1"}}}, "express-api"),
        ({"package.json": {}}, "node-lib"),
        ({"package.json": {"exports": "./a.js", "devDependencies": {"next": "1"}}}, "node-lib"),
        (
            {"package.json": {"types": "a.d.ts", "private": True, "devDependencies": {"next": "1"}}},
            "nextjs-app",
        ),
        (
            {
                "package.json": {"name": "rx"},
                "src/ajax.ts": "",
                "ajax/package.json": {"name": "rx/ajax", "main": "../dist/ajax.js"},
                "cjs/package.json": {"type": "commonjs"},
            },
            "node-lib",
        ),
        ({"requirements.txt": "Django>=4\n"}, "python-web"),
        ({"pyproject.toml": "[tool.poetry.dependencies]\nFlask = '*'"}, "python-web"),
        ({"setup.py": "NEEDS = ['fastapi[all]']\nsetup(install_requires=NEEDS)"}, "python-web"),
        ({"pyproject.toml": "[project]\ndependencies = ['django-environ']"}, "python-lib"),
        (
            {"go.mod": "module x", "main.go": "", "package.json": {"dependencies": {"react": "1"}}},
            "go-module",
        ),
        ({"Cargo.toml": ""}, "rust-crate"),
        ({"build.gradle.kts": ""}, "jvm-project"),
        ({}, "generic"),
    ],
)
def test_topologies(report, files, expected):
    assert report(files)["topology"] == expected


def test_a_monorepo_has_a_topology_for_each_package(report):
    found = report(
        {
            "pyproject.toml": "[tool.ruff]",
            "scripts/release.py": "",
            "api/pyproject.toml": "[project]\ndependencies = ['fastapi']",
            "web/package.json": {"dependencies": {"react": "1"}},
            "web/tests/fixture/package.json": {},
        }
    )
    assert found["topology"] == "monorepo"
    assert {each["path"]: each["topology"] for each in found["packages"]} == {
        "api": "python-web",
        "web": "react-spa",
    }
    assert found["packages"][0]["evidence"] == ["api/pyproject.toml depends on fastapi"]


def test_people_can_add_topologies(report):
    mine = {"id": "axum-api", "priority": 75, "detect": {"rust_deps_any": ["axum"]}}
    found = report(
        {
            ".pathfinder/topologies/mine.json": mine,
            ".pathfinder/topologies/typo.json": {"id": "x", "detect": {"dep": ["y"]}},
            "Cargo.toml": "[dependencies]\naxum = '1'",
            "src/main.rs": "",
        }
    )
    assert found["topology"] == "axum-api"
    assert "has no key dep" in found["skipped"][0]["reason"]


def test_each_kind_of_rule_finds_its_violation(report):
    found = report(
        rules(
            {"type": "file-metric", "check": "line-count", "max": 2, "include": "src/**/{long,exact}.py"},
            {
                "type": "forbidden-pattern",
                "pattern": r"(?<q>['])x\k<q>",
                "include": "src",
                "exclude": "**/dev/**",
            },
            {"type": "structure", "check": "colocated", "source": "web/**/*.ts", "test": "web/**/*.test.ts"},
            {"type": "dependency", "check": "circular"},
            {"type": "dependency", "check": "layer-violation", "layers": ["controllers", "services"]},
            {"type": "forbidden-pattern", "pattern": "absent", "include": "src/**"},
            {"type": "forbidden-pattern", "pattern": "x", "include": "nowhere/**"},
        )
        | {"src/long.py": "1\n2\n'x'", "src/exact.py": "1\n2\n", "src/dev/tool.py": "'x'"}
        | {"web/a.ts": "", "web/a.test.ts": "", "web/b.ts": "", "web/far/b.test.ts": ""}
        | {"src/controllers/c.py": "import services.s", "src/services/s.py": "import controllers.c"}
    )
    fitness = found["health"]["fitness"]
    assert [(each["rule"], each["file"]) for each in fitness["violations"]] == [
        ("r0", "src/long.py"),
        ("r1", "src/long.py"),
        ("r2", "web/b.ts"),
        ("r3", "src/controllers/c.py"),
        ("r4", "src/services/s.py"),
    ]
    assert (fitness["passed"], fitness["failed"], fitness["not_applicable"]) == (1, 5, 1)
    assert found["fitness_baseline"] == {
        "required_missing": 0,
        "failed": 5,
        "violations": fitness["violations"],
    }
    assert [each["id"] for each in found["unresolved_required_issues"]] == ["r0", "r1", "r2", "r3", "r4"]
    assert found["proposals"] == []


def test_rules_that_cannot_run_never_pass_and_never_stop_the_others(report, monkeypatch):
    monkeypatch.setattr(patterns, "MATCH_SECONDS", 0.2)
    found = report(
        rules(
            {"type": "forbidden-pattern", "pattern": "^(a|aa)+$"},
            {"type": "forbidden-pattern", "pattern": "("},
            {"type": "forbidden-pattern", "pattern": "(a{9999}){9999}"},
            {"type": "file-metric", "check": "line-count", "max": "many"},
            {"type": "dependency", "check": "circular"},
            {"type": "forbidden-pattern", "pattern": "x", "include": "{1..999999}"},
            {"type": "file-metric", "check": "line-count", "max": 9},
        )
        | {"a.lua": "a" * 80 + "!"}
    )
    fitness = found["health"]["fitness"]
    statuses = [rule["status"] for rule in fitness["rules"]]
    assert statuses == ["timeout", "error", "error", "error", "not_checked", "error", "pass"]
    assert (fitness["status"], fitness["required_missing"]) == ("not_checked", 6)


def test_a_rule_that_finds_a_secret_does_not_repeat_it(report):
    token = "ghp_" + "a1B2" * 9
    found = report(rules({"type": "forbidden-pattern", "pattern": r"ghp_\w+"}) | {"a.py": f"x = '{token}'"})
    assert found["health"]["fitness"]["failed"] == 1
    assert token not in str(found)


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 2, "rules": []}', b"\xff\xff"])
def test_an_unusable_rules_file_is_named(report, content):
    fitness = report({".deep-review/fitness.json": content})["health"]["fitness"]
    assert fitness["status"] == "error"
    assert "fitness.json" in fitness["validation_errors"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_hand_written_rules_file(report, encoding):
    text = '{"version": 1, // why\r\n"rules": [{"id": "a", "type": "forbidden-pattern",'
    text += ' "pattern": "//", "severity": "advisory"},]}'
    found = report({".deep-review/fitness.json": text.encode(encoding), "a.js": "// x"})
    assert found["health"]["fitness"]["failed"] == 1


def test_proposals_are_valid_rules_and_are_not_applied(cli, write, project):
    write({"package.json": {}, "config/a.js": "", "controllers/a.js": "", "services/a.js": "process.env.X"})
    write({"services/a.test.js": ""})
    before = sorted(project.rglob("*"))
    proposed = cli("survey", "--proposals").out
    assert sorted(project.rglob("*")) == before
    write({".deep-review/fitness.json": proposed})
    results = cli("survey", "--json").json["health"]["fitness"]["rules"]
    assert [rule["id"] for rule in results if rule["status"] != "pass"] == [
        "env-only-in-config",
        "colocated-tests",
    ]
    assert "services/a.js:1\tprocess.env" in cli("survey").out
    assert cli("survey", "--strict").code == 0
    write({"services/a.js": "require('./a.test')", "services/a.test.js": "require('./a')"})
    assert (cli("survey").code, cli("survey", "--strict").code) == (0, 1)


def test_dead_exports(report):
    found = report(
        {
            "package.json": {"main": "dist/api.js"},
            "src/api.ts": "export * from './public'\nimport { used } from './barrel'",
            "src/public.ts": "export const offered = 1",
            "src/barrel.ts": "export * from './x'",
            "src/x.ts": "export const used = 1, old = 2\nexport function excused() {}",
            "shop/cart.py": "def total(): pass\ndef unused(): total()\n@route\ndef view(): pass",
            dead_exports.IGNORE_FILE: {"dead_export_ignore": ["src/x.ts:excused"]},
        }
    )
    assert found["health"]["drift"]["dead_exports"]["items"] == [
        {"file": "shop/cart.py", "name": "unused"},
        {"file": "src/x.ts", "name": "old"},
    ]


def test_stale_config(report):
    found = report(
        {
            "package.json": {
                "main": "gone.js",
                "bin": {"x": "src/a.js"},
                "devDependencies": {"eslint-plugin-react": "1"},
            },
            "tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["src/*"], "old/*": ["old/*", "\ud800"]}}},
            ".eslintrc": "plugins: [react, vue]\nextends: ['eslint:all', 'plugin:react/all', airbnb/hooks]",
            "pyproject.toml": "[project.scripts]\na = 'shop.cli:main'\nb = 'shop.lost:main'",
            **dict.fromkeys(["src/a.js", "shop/__init__.py", "shop/cli.py"], ""),
        }
    )
    values = [item["value"] for item in found["health"]["drift"]["stale_config"]["items"]]
    assert values == ["gone.js", "old/*", "\ud800", "vue", "airbnb/hooks", "shop.lost:main"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("coverage/coverage-summary.json", {"total": {"lines": {"pct": 75}}}),
        ("coverage.xml", '<coverage version="7" line-rate="0.75">'),
        ("lcov.info", "LF:2\nLH:1\nLF:2\nLH:2\n"),
        ("coverage.out", "mode: set\na.go:1.1,2.2 3 1\na.go:3.1,4.2 1 0\n"),
        ("target/site/jacoco/jacoco.xml", '<counter type="LINE" missed="1" covered="3"/>'),
    ],
)
def test_a_drop_in_coverage(report, name, content):
    baseline = {"updated_at": clock.now(), "coverage": {"line": 81}}
    trend = report({name: content, ".deep-work/health-baseline.json": baseline})["health"]["drift"][
        "coverage_trend"
    ]
    assert (trend["status"], trend["current"], trend["delta"]) == ("advisory", 75, -6)


def test_a_baseline_is_saved_when_asked_and_holds_for_its_branch(cli, commit, git):
    def trend():
        return cli("survey", "--json").json["health"]["drift"]["coverage_trend"]

    assert "No coverage report" in cli("survey", "--save-baseline").err
    commit({"coverage.json": {"totals": {"percent_covered": 90}}})
    assert "no baseline" in trend()["note"]
    cli("survey", "--save-baseline")
    assert trend()["status"] == "pass"
    git("switch", "-qc", "other")
    assert "another branch" in trend()["note"]


@pytest.fixture
def auditor(tmp_path, monkeypatch):
    """Puts a stand-in on an otherwise empty PATH, so that no real auditor can run."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(name, output, status):
        script = (
            f"open(__file__ + '.ran', 'w').close()\nprint({json.dumps(output)!r})\nraise SystemExit({status})"
        )
        (folder / name).write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{script}")
        (folder / name).chmod(0o755)
        return folder / f"{name}.ran"

    return install


def test_an_audit_runs_only_when_asked(report, auditor):
    ran = auditor("npm", {"vulnerabilities": {"left-pad": {"severity": "high"}}}, 1)
    unasked = report({"package.json": {}})["health"]["drift"]["dependency_vuln"]
    assert (unasked["status"], unasked["high"], ran.exists()) == ("not_checked", None, False)
    found = report({}, audit=True)
    assert found["health"]["drift"]["dependency_vuln"]["status"] == "required_fail"
    assert found["unresolved_required_issues"][0]["id"] == "left-pad"


@pytest.mark.parametrize(
    ("manifest", "tool", "output", "code", "status"),
    [
        ("package.json", "npm", {"vulnerabilities": {}}, 0, "pass"),
        ("package.json", "npm", {"error": {"code": "ENOLOCK"}}, 1, "error"),
        ("package.json", "other", {}, 0, "not_checked"),
        ("requirements.txt", "pip-audit", {"dependencies": [{"name": "x", "vulns": [{}]}]}, 1, "advisory"),
        (
            "Cargo.lock",
            "cargo-audit",
            {"vulnerabilities": {"list": [{"package": {"name": "x"}}]}},
            1,
            "advisory",
        ),
        ("go.mod", "govulncheck", {"finding": {"trace": [{"module": "x", "function": "F"}]}}, 0, "advisory"),
        ("go.mod", "govulncheck", {"finding": {"trace": [{"module": "x", "package": "x/y"}]}}, 0, "pass"),
        ("go.mod", "govulncheck", {"config": {}}, 1, "error"),
    ],
)
def test_what_auditors_answer(report, auditor, manifest, tool, output, code, status):
    auditor(tool, output, code)
    assert report({manifest: ""}, audit=True)["health"]["drift"]["dependency_vuln"]["status"] == status


def test_conventions_and_history(report, commit, git, project):
    for number in range(3):
        commit(
            {"장바구니.py": f"x = {number}\n", "tests/test_cart.py": f"def test_it():\n    assert {number}\n"}
        )
    commit({"장바구니.py": "x = 9\n", "once.py": ""})
    found = report({})
    assert found["hotspots"] == [{"file": "장바구니.py", "commits": 4, "lines": 1}]
    assert found["co_change"] == [
        {"files": ["tests/test_cart.py", "장바구니.py"], "commits": 3, "share": 0.75}
    ]
    (tests,) = found["tests"]
    assert (tests["frameworks"], tests["naming"], tests["locations"]) == (
        ["pytest"],
        ["test_*.py"],
        ["tests/"],
    )
    git("clone", "-q", "--depth=1", project.as_uri(), "../shallow")
    assert "shallow" in survey(project.parent / "shallow")["skipped"][0]["reason"]


def test_an_empty_repository_passes_no_check(report, git):
    git("init", "-q")
    found = report({})
    checks = [*found["health"]["drift"].values(), found["health"]["fitness"]]
    assert all(check["status"] != "pass" and check["note"].startswith("not checked") for check in checks)
    assert [each["what"] for each in found["skipped"]] == ["history"]


def test_broken_files_and_links_out_are_recorded(report, project):
    (project.parent / "rules").mkdir()
    (project.parent / "rules/fitness.json").write_text('{"version": 1, "rules": []}')
    (project / ".deep-review").symlink_to(project.parent / "rules")
    found = report({"package.json": "{", "pyproject.toml": "[", "coverage.json": "nope"})
    assert {each["what"] for each in found["skipped"]} == {
        "package.json",
        "pyproject.toml",
        "coverage",
        "history",
    }
    assert found["health"]["drift"]["stale_config"]["status"] == "error"
    assert "leads outside" in found["health"]["fitness"]["note"]


def test_a_language_without_a_parser_is_not_checked_and_its_tests_are_found(report):
    found = report({"lib/cart.ex": "defmodule Cart do\nend", "test/cart_test.exs": ""})
    assert found["not_checked"] == ["Elixir"]
    assert found["health"]["drift"]["dead_exports"]["status"] == "not_checked"
    assert [(each["language"], each["naming"]) for each in found["tests"]] == [("elixir", ["*_test.exs"])]


@pytest.mark.parametrize(
    ("group", "expected"), [("devDependencies", "react-spa"), ("dependencies", "express-api")]
)
def test_only_a_server_that_is_needed_at_run_time_makes_a_service(report, group, expected):
    manifest = {"private": True, "dependencies": {"react": "1"}, "devDependencies": {"vite": "1"}}
    manifest[group]["express"] = "1"
    assert report({"package.json": manifest, "src/App.tsx": ""})["topology"] == expected


def test_generated_code_has_no_dead_exports(report):
    unused = "\nexport const unused = 1"
    found = report(
        {
            "src/a.ts": "// This file is auto-generated by @hey-api/openapi-ts" + unused,
            "src/b.ts": "/* eslint-disable */\n/* generated using openapi-codegen -- do not edit */" + unused,
            "src/api/c.ts": unused,
            "src/api/own.ts": "// Reads the ids that are generated by the server." + unused,
            "src/D.cs": "// <auto-generated />\npublic class Unused {}",
            ".gitattributes": "src/api/** linguist-generated=true\nsrc/api/own.ts -linguist-generated\n",
        }
    )
    assert found["health"]["drift"]["dead_exports"]["items"] == [{"file": "src/api/own.ts", "name": "unused"}]


def test_a_python_lock_file_is_what_is_audited(report, auditor):
    auditor("pip-audit", {"dependencies": [{"name": "jinja2", "vulns": [{"id": "X"}]}]}, 1)
    files = {"pyproject.toml": "", "uv.lock": '[[package]]\nname = "jinja2"\nversion = "2.0"'}
    audited = report(files, audit=True)["health"]["drift"]["dependency_vuln"]
    assert [(run["read"], run["status"]) for run in audited["runs"]] == [("uv.lock", "advisory")]
    broken = report({"uv.lock": "<<<<<<< HEAD"}, audit=True)["health"]["drift"]["dependency_vuln"]
    assert "uv.lock can't be read" in broken["note"]
