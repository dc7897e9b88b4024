import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.research.ledger.models import Evidence, Link, Quote
from pathfinder.research.ledger.scoring import ClaimScore, score_claim, score_link


def scored_link(verdict="SUPPORTS", work=0, kind="paper", authority=0.9, checked=True, holds=None):
    evidence = Evidence("ev_1", "a", kind, authority, quotes=(Quote("q", seal="x" if checked else ""),))
    return score_link(evidence, Link("claim_1", verdict, holds=holds), work)


scored_links = st.builds(
    scored_link,
    st.sampled_from(["NEW", "SUPPORTS", "REBUTS", "QUALIFIES"]),
    st.integers(0, 7),
    st.sampled_from(["paper", "official_doc", "blog"]),
    st.sampled_from([0.1, 0.3, 0.79, 0.8, 1.0]),
    st.booleans(),
    st.sampled_from([None, True, False]),
)


@given(st.lists(scored_links), st.randoms())
def test_neither_order_nor_repeats_change_the_weight(found, chance):
    assert score_claim(found) == score_claim(chance.sample(found * 2, 2 * len(found)))
    assert 0 <= score_claim(found).tenths <= 10


@given(st.lists(scored_links), scored_links)
def test_support_never_weakens_and_a_rebuttal_never_strengthens(found, more):
    change = score_claim([*found, more]).tenths - score_claim(found).tenths
    assert {"supports": change >= 0, "rebuts": change <= 0, "qualifies": change == 0}[more.side]


@pytest.mark.parametrize(
    ("kind", "authority", "tenths"),
    [
        ("paper", 0.8, 3),
        ("official_doc", 1, 3),
        ("paper", 0.79, 1),
        ("blog", 0.95, 1),
        ("blog", 0.3, 1),
        ("paper", 0.29, 0),
    ],
)
def test_primary_and_secondary(kind, authority, tenths):
    assert score_claim([scored_link(kind=kind, authority=authority)]).tenths == tenths


def test_strength_is_clamped_once():
    assert score_claim([*(scored_link(work=n) for n in range(4)), scored_link("REBUTS", 9)]).tenths == 9


@pytest.mark.parametrize(("tenths", "band"), [(4, "weak"), (5, "uncertain"), (8, "uncertain"), (9, "strong")])
def test_bands(tenths, band):
    assert ClaimScore(tenths, 1, 0).band == band


@pytest.mark.parametrize(
    ("supporting", "rebutting", "standing"),
    [
        (0, 0, "unverified"),
        (1, 0, "supported"),
        (0, 1, "refuted"),
        (1, 2, "refuted"),
        (2, 3, "contested"),
        (5, 1, "contested"),
    ],
)
def test_standing(supporting, rebutting, standing):
    assert ClaimScore(0, supporting, rebutting).standing == standing
