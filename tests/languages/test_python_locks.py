import pytest

from pathfinder.languages.python.locks import pinned_requirements

UV = """package = [
  {name = "shop", version = "1", source = {editable = "."}},
  {name = "numpy", version = "1.26", source = {registry = "index"}},
  {name = "numpy", version = "2.0", source = {registry = "index"}},
  {name = "idna", version = "3.0", source = {registry = "index"}},
  {name = "-r other.txt", version = "1"},
]"""
POETRY = 'package = [{name = "a", version = "1"}, {name = "b", version = "1", source = {type = "git"}}]'


@pytest.mark.parametrize(
    ("path", "text", "batches"),
    [
        ("uv.lock", UV, [["numpy==1.26", "idna==3.0"], ["numpy==2.0"]]),
        ("poetry.lock", POETRY, [["a==1"]]),
        ("pylock.toml", 'packages = [{name = "a", version = "1"}]', [["a==1"]]),
        ("Pipfile.lock", '{"default": {"a": {"version": "==1"}, "b": {"path": "."}}}', [["a==1"]]),
    ],
)
def test_only_packages_from_an_index_are_pinned_and_none_twice_in_a_batch(path, text, batches):
    assert pinned_requirements(path, text) == batches
