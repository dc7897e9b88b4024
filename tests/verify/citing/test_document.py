import pytest

from pathfinder.core.errors import Refusal
from pathfinder.verify.citing import document

A, B = "https://a.example/herons_1", "https://b.example/Go_(game)"
FIRST, SECOND = "Herons wade in 3 rivers.", "They eat fish."
WORKS = f"\n\n## References\n\n1. Herons. {A}\n2. Fish. {B}\n"
STYLES = {
    "ChatGPT": f"Herons wade in 3 rivers ([[PDF] Herons | Birds]({A}#:~:text=herons wade,3 rivers)). "
    f"They eat fish. ([Fish]({B}))",
    "Gemini": "Herons wade in 3 rivers.1 They eat fish.2\n\n#### **Works cited**\n\n"
    "1. Herons \\- Birds, accessed May 1, 2025, "
    "[https://a.example/herons\\_1](https://a.example/herons_1)  \n"
    f"2. Fish, accessed May 1, 2025, {B}  \n3. notes",
    "Gemini, before the stop": f"Herons wade in 3 rivers1. They eat fish2.{WORKS}",
    "Perplexity": f"{FIRST}[^1_1] They eat fish[^1_2].\n"
    f'<span style="display:none">[^1_3]</span>\n\n'
    f"[^1_1]: {A}\n\n[^1_2]: {B}\n\n[^1_3]: https://never.example/",
    "Pathfinder": f"{FIRST}[^1]ᵃʰ {SECOND}[^2]ⁱ\n\n[^1]: *Herons*, 2021\n    - ᵃ “They wade.” — <{A}>\n"
    f"    - ʰ “Three rivers.” — <{A}>\n\n[^2]: *Fish*, undated\n    - ⁱ “Eaten.” — <{B}>",
    "numbers": f"{FIRST} [1] {SECOND} [2]\n\n[1] {A} - Herons\n[2] {B} - Fish",
    "escaped numbers": f"Herons wade in 3 rivers \\[1\\]. They eat fish \\[2, p. 4\\].{WORKS}",
    "a list with no title": f"{FIRST}[1] {SECOND}[2]\n\n1. {A}\n2. {B}",
    "linked numbers": f"Herons wade in 3 rivers [[1]]({A}). {SECOND}[2]({B})",
    "links in the sentence": f"[Herons wade]({A}) in 3 rivers. They [eat fish](<{B}> 'Fish').",
    "reference links": f"[Herons wade][h] in 3 rivers. They [eat fish][].\n\n[h]: {A}\n[eat fish]: {B}",
    "ChatGPT, copy": f'Herons wade in 3 rivers ([Birds][1]). {SECOND} ([Fish][2])\n\n[1]: {A} "A"\n[2]: {B}',
    "superscripts": f"{FIRST}¹ {SECOND}<sup>2</sup>{WORKS}",
    "bare addresses": f"Herons wade in 3 rivers (source: {A}). {SECOND} <{B}>",
    "author and year": "Herons wade in 3 rivers (Kim et al., 2021a). "
    "They eat fish (see Lee & Kim 2021, p. 3)."
    f"\n\nReferences\n\nLee, B., & Kim, A. (2021). Fish.\n{B}\n"
    f"Kim, A., Oh, C., & Lee, B. (2021a). Herons. {A}",
    "keys": "Herons wade in 3 rivers [birds:4–9]. They eat fish [fish].\n\n## Sources\n\n"
    f"| Key | File |\n|---|---|\n| birds | {A} |\n| fish | {B} |",
}


def tied(markdown):
    return [(each.statement.text, each.addresses) for each in document.parse_document(markdown).statements]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_style_gives_the_same_statements_and_sources(style, line_end):
    text = f"# Herons\n\nNobody knows why.\n\n{STYLES[style]}".replace("\n", line_end)
    assert tied(text) == [("Nobody knows why.", []), (FIRST, [A]), (SECOND, [B])]


def test_data_is_not_taken_for_a_bare_number():
    data = "Python 3.1 took 1.2 s in Table 2, on 10² m² and from 1 to 2, with `a[1]` and base2, at No.1 too."
    cited = "One.1 Two.2 Three.1 It rose in 2021.2 The end 1, at last.1"
    assert tied(f"{data}\n\n{cited}{WORKS}") == [
        (data.replace("`", ""), []),
        *[("One.", [A]), ("Two.", [B]), ("Three.", [A])],
        *[("It rose in 2021.", [B]), ("The end, at last.", [A])],
    ]


def test_a_citation_after_an_abbreviation_or_a_figure_ends_its_sentence():
    assert tied(f"They live in the U.S.1 They won by 5–4.2 Storks use Model 3.1 Pro.1{WORKS}") == [
        *[("They live in the U.S.", [A]), ("They won by 5–4.", [B]), ("Storks use Model 3.1 Pro.", [A])]
    ]


def test_a_column_of_sources_cites_for_its_row_and_a_lead_in_for_its_list():
    table = "| Bird | Legs | Source |\n|---|---|---|\n| Heron | 2 | 1 |\n| Stork | 1 | 2 |"
    assert tied(f"{table}\n\nThey have traits 2:\n\n- Long legs.\n- Grey wings.1{WORKS}") == [
        *[("2", [A]), ("1", [B])],
        *[("They have traits:", [B]), ("Long legs.", [B]), ("Grey wings.", [A])],
    ]


def test_a_titled_link_in_a_column_of_sources_cites_for_its_row():
    assert tied(f"| Source | Legs |\n|---|---|\n| [The heron guide]({A}) | Two |") == [("Two", [A])]


def test_a_number_after_a_name_cites_when_it_is_the_next_one_due():
    text = f"Herons wade.1 They live in Paris 2, where it rains. They use Python 2, which is old.{WORKS}"
    assert tied(text)[1:] == [
        ("They live in Paris, where it rains.", [B]),
        ("They use Python 2, which is old.", []),
    ]


def test_bare_numbers_cite_in_chinese():
    assert tied(f"苍鹭住在河里 1。它们吃鱼。2 没人知道。{WORKS}") == [
        *[("苍鹭住在河里。", [A]), ("它们吃鱼。", [B]), ("没人知道。", [])]
    ]


def test_identifiers_become_addresses():
    text = "Herons wade (doi:10.5555/a_b(1).2). They eat (arXiv:2301.12345v2). Kim (2020) saw it.\n\n"
    assert tied(text + "**Bibliography**\n\n- Kim, A. (2020). Seen. DOI: 10.5555/seen.") == [
        ("Herons wade.", ["https://doi.org/10.5555/a_b(1).2"]),
        ("They eat.", ["https://arxiv.org/abs/2301.12345v2"]),
        ("Kim (2020) saw it.", ["https://doi.org/10.5555/seen"]),
    ]


def test_a_section_of_prose_called_sources_is_checked():
    text = f"## Sources\n\nCars emit soot ([Soot]({A})). So do ships.\n\nStoves do too [as shown]({B})."
    assert tied(text) == [("Cars emit soot.", [A]), ("So do ships.", []), ("Stoves do too as shown.", [B])]


@pytest.mark.parametrize("marker", ["【8†source】", "\ue200cite\ue202turn0search1\ue201", "[3]", "[^a]"])
def test_a_marker_without_an_address_is_kept_apart_from_no_citation(marker):
    (statement,) = document.parse_document(f"Herons wade.{marker}").statements
    assert statement.statement.text == "Herons wade."
    assert [citation.address for citation in statement.citations] == [""]


def test_too_many_sources_are_refused():
    with pytest.raises(Refusal, match="1,001 sources, and the limit is 1,000"):
        document.parse_document("\n\n".join(f"It is so ([a]({A}{n}))." for n in range(1001)))
