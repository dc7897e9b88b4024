import pytest

from pathfinder.core import addresses

GO = "https://en.wikipedia.org/wiki/Go_(game)"


@pytest.mark.parametrize(
    "prose",
    [
        "{}",
        "See {}.",
        "(see {})",
        "(see {}).",
        "[Go]({})",
        "<{}>",
        "|{}|",
        "**{}**",
        "'{}',",
        "“{}”",
        "{}。次",
    ],
)
@pytest.mark.parametrize("address", [GO, f"{GO}#Rules", "HTTP://example.org/a?b=1&c=2", "https://a.org/위키"])
def test_an_address_is_found_whole_and_without_the_punctuation_around_it(prose, address):
    assert addresses.find_all(prose.format(address)) == [address]


def test_a_scheme_alone_is_no_address():
    assert addresses.find_all("Start it with https://... or http://") == []


def test_only_http_and_https_are_web_in_any_case():
    assert addresses.is_web("HTTPS://example.org")
    assert not addresses.is_web("httpd/notes.md")
    assert not addresses.is_web("file:///etc/hosts")
