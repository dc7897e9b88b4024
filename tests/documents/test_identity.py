"""One work counts once, and two works never count as one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.documents.identity import address_key, group, publisher
from pathfinder.documents.identity.canonical import work_keys
from pathfinder.documents.web.deep_links import deep_link
from tests.documents.samples import page, words

STORY = "https://www.example.org/news/a-story"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (STORY, "HTTP://Example.org:80/news/a%2Dstory/?utm_source=x&fbclid=1#top"),
        (STORY, "https://amp.example.org/news/a-story/amp/"),
        (STORY, "https://m.example.org/amp/news/a-story.amp.html?outputType=amp"),
        (STORY, "https://www-example-org.cdn.ampproject.org/c/s/www.example.org/news/a-story?amp"),
        (STORY, "https://www.google.com/amp/s/example.org/news/a-story"),
        (STORY, f"https://web.archive.org/web/20200101000000id_/{STORY}"),
        ("https://x.org/?a=1&b=2", "https://x.org/index.html?b=2&amp;a=1"),
        ("https://arxiv.org/abs/2305.16311", "https://arxiv.org/pdf/2305.16311v3.pdf"),
        ("https://arxiv.org/abs/hep-th/9901001v2", "https://doi.org/10.48550/arXiv.hep-th/9901001"),
        ("https://dx.doi.org/10.1000/AB.12", "https://journals.example.org/doi/full/10.1000/ab.12"),
    ],
)
def test_addresses_of_one_work(one, other):
    assert address_key(one) == address_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://x.org/item?id=1", "https://x.org/item?id=2"),
        ("https://x.org/file?ref=v1", "https://x.org/file?ref=v2"),
        ("https://x.org/aB", "https://x.org/Ab"),
        ("https://x.org/amp", "https://x.org/"),
        ("https://amp.dev/a", "https://dev/a"),
        ("https://x.org:8000/a", "https://x.org:8001/a"),
        ("https://x.org/" + "a" * 300 + "1", "https://x.org/" + "a" * 300 + "2"),
        ("https://doi.org/10.1000/a.1", "https://doi.org/10.1000/a.2"),
        ("docs/a.md", "docs/b.md"),
    ],
)
def test_addresses_of_two_works(one, other):
    assert address_key(one) != address_key(other)


@given(st.sampled_from(["", "http://", "https://web.archive.org/web/1/"]), st.text())
def test_any_text_has_a_short_key_and_a_publisher(prefix, text):
    assert 0 < len(address_key(prefix + text)) <= 160
    assert isinstance(publisher(prefix + text), str)


def test_publishers():
    expected = {
        "https://news.bbc.co.uk/a": "bbc.co.uk",
        "https://ann.github.io/a": "ann.github.io",
        f"https://web.archive.org/web/2020/{STORY}": "example.org",
        "http://127.0.0.1:8000/a": "127.0.0.1",
        "docs/a.md": "local",
    }
    assert {address: publisher(address) for address in expected} == expected


@pytest.mark.parametrize(
    ("address", "canonical", "trusted"),
    [
        ("https://copy.net/x", STORY, True),
        (f"{STORY}/print", STORY, True),
        (f"{STORY}?from=feed", STORY, True),
        (STORY, "https://example.org/", False),
        (STORY, "https://example.org/not-found", False),
        (STORY, "https://example.org/en/index.html", False),
        ("https://x.org/guide/locks", "https://x.org/guide/", False),
        ("https://x.org/view.php?k=1", "https://x.org/view.php", False),
    ],
)
def test_a_careless_canonical_tag_is_ignored(address, canonical, trusted):
    snapshot = page("<p>Words.", address, f"<link rel=canonical href='{canonical}'>")
    assert (address_key(canonical) in snapshot.works) == trusted


def test_a_redirect_to_the_home_page_joins_nothing():
    assert work_keys(STORY, "https://example.org/", "", ()) == (address_key(STORY),)


def groups(*snapshots):
    return group([(snapshot.works, snapshot.fingerprint) for snapshot in snapshots])


def test_a_syndicated_copy_is_the_same_work():
    story = words(1, 400)
    first = page(f"<nav>{words(2, 60)}</nav><article>{story}</article>", "https://a.org/1")
    copy = page(f"<p>By the wire. {story.replace(' ab', ' zz')}<p>{words(3, 30)}", "https://b.org/2")
    assert groups(first, copy, page(words(4, 400), "https://c.org/3")) == [0, 0, 1]


@pytest.mark.parametrize("notice", ["<footer>{}</footer>", "<div class=legal>{}</div>"])
def test_a_sites_boilerplate_joins_nothing(notice):
    body = "<title>Page {0}</title><div>{1}</div>" + notice.format(words(0, 1500))
    assert groups(*(page(body.format(n, words(n, 60)), f"https://a.org/{n}") for n in (1, 2))) == [0, 1]


def test_short_texts_and_spoiled_fingerprints_join_nothing():
    assert page("<p>Too short to tell.").fingerprint == ""
    assert group([([], ""), ([], ""), (["a"], "é?"), (["b"], "AAAA")]) == [0, 1, 2, 3]


@given(st.lists(st.lists(st.sampled_from("abcdefghij"), min_size=1, max_size=2), max_size=9), st.randoms())
def test_groups_do_not_depend_on_order(keys, chance):
    def partition(order):
        numbers = group([(keys[index], "") for index in order])
        return {
            frozenset(i for i, n in zip(order, numbers, strict=True) if n == number) for number in numbers
        }

    order = list(range(len(keys)))
    parts = partition(order)
    assert parts == partition(chance.sample(order, len(order)))
    held = [key for part in parts for key in {key for index in part for key in keys[index]}]
    assert len(held) == len(set(held))


def test_deep_links():
    assert (
        deep_link(f"{STORY}#x", "a well-known, 한", None)
        == f"{STORY}#:~:text=a%20well%2Dknown%2C%20%ED%95%9C"
    )
    assert deep_link(STORY, "| one | two |\n• three", None) == f"{STORY}#:~:text=one,three"
    assert deep_link('https://x.org/a (1)">.pdf', "x", 3) == "https://x.org/a%20%281%29%22%3E.pdf#page=3"
    assert [deep_link(address, "x", None) for address in ("javascript:x()", "docs/a.md", "http://")] == [
        None
    ] * 3
