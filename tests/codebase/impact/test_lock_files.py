import pytest

from pathfinder.codebase.impact.report import assess


@pytest.mark.parametrize(
    ("manifest", "lock", "template"),
    [
        ("package.json", "yarn.lock", '{{"description": "{}", "devDependencies": {{"ky": "{}"}}}}'),
        ("web/package.json", "pnpm-lock.yaml", '{{"description": "{}", "dependencies": {{"ky": "{}"}}}}'),
        ("composer.json", "composer.lock", '{{"description": "{}", "require": {{"a/b": "{}"}}}}'),
        ("Cargo.toml", "Cargo.lock", '[package]\ndescription = "{}"\n[dependencies]\nlog = "{}"\n'),
        ("pyproject.toml", "uv.lock", '[project]\ndescription = "{}"\ndependencies = ["idna=={}"]\n'),
        ("Pipfile", "Pipfile.lock", '[scripts]\nrun = "{}"\n[packages]\nidna = "=={}"\n'),
        ("Gemfile", "Gemfile.lock", 'gem "rack", "{1}" # {0}\n'),
        ("go.mod", "go.sum", "module shop // {}\nrequire example.com/log v{}.0.0\n"),
    ],
)
def test_a_lock_file_follows_the_dependencies_and_nothing_else(
    project, commit, write, manifest, lock, template
):
    commit({manifest: template.format("old", 1), lock: "1\n", f"other/{lock}": "1\n"})
    write({manifest: template.format("new", 1)})
    assert assess(project).missing == []
    write({manifest: template.format("old", 2)})
    assert assess(project).missing == [(lock, f"locks the dependencies of {manifest}, which changed", True)]
    write({lock: "2\n"})
    assert assess(project).missing == []
