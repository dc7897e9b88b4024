"""Markdown with components in it is read as a person sees it, whatever the file is called."""

import pytest

from pathfinder.verify.quotations import quotes
from tests.documents.samples import file

ARTICLE = """# Marshes

Marshes store carbon.<Cite ids={['lee.2020', 'kim.2021']} /> Most of it<Sidenote>About
[nine tenths](https://example.org).</Sidenote> lies in the soil ({'>'}50%), in a List<T>.

<Figure>
  <Table
    sx={{ '& td': { color: 'dark red' } }}
    data={[
      ['Site', 'Tons', 'Audited'],
      ['Lee\\'s Creek', -1.5, <Check />],
      [
        <span>The <Link href='/b'>big</Link>{' '}bay</span>,
        40,
        { main: 'No', note: 'Not yet' },
      ],
    ]}
  />
  <TableCaption number={1}>
    Stocks of <Green>two sites</Green>,{' '}
    <Link
      href='/methods'
    >
      as measured
    </Link>{' '}
    in <span style={{ color: 'red' }}>spring</span>.
  </TableCaption>
</Figure>

```jsx
<Map data={[[1, 2]]} />
```
"""


@pytest.fixture(params=["a.md", "a.mdx"])
def read(request):
    return lambda text: file(request.param, text)


def test_tags_are_left_out_and_lines_hold(read):
    document = read(ARTICLE)
    sentences = "Marshes store carbon. Most of it lies in the soil (>50%), in a List<T>."
    assert quotes.find(document, sentences).line == 3
    assert quotes.find(document, "About nine tenths.").line == 3
    assert quotes.find(document, "Stocks of two sites, as measured in spring.").line == 20
    assert quotes.find(document, "spring").line == 26
    assert document.text.endswith("<Map data={[[1, 2]]} />")
    assert document.text.count("{") == 1
    assert document.unread == ()


def test_a_quotation_copied_with_its_tags_is_found(read):
    found = quotes.find(read(ARTICLE), "store carbon.<Cite ids={['lee.2020', 'kim.2021']} /> Most of it")
    assert found.text == "store carbon. Most of it"


def test_a_data_array_is_a_table(read):
    document = read(ARTICLE)
    row = quotes.find(document, "Lee's Creek | -1.5 | [Check]")
    assert (row.line, row.columns) == (11, ("Site", "Tons", "Audited"))
    assert "| The big bay | 40 | No · Not yet |" in document.text


def test_the_keys_of_records_are_the_header(read):
    document = read("<Chart data={[{year: 2020, 'tons': 4}, {year: 2021}]} />")
    assert document.text == "| year | tons |\n| 2020 | 4 |\n| 2021 | |"


@pytest.mark.parametrize(
    "tag",
    [
        "<Quote by='A buyer' text=\"It's > $100 a ton.\" />",
        "<Cards items={[{title: 'No supply'}]} />",
        "<Chart data={rows} />",
        "<Chart data={[['Oslo', total()]]} />",
        "<Chart data={[[1 2]]} />",
        "<SummaryTable />",
        "It takes up <Co2 /> in summer.",
    ],
)
def test_a_component_that_is_not_read_is_named(read, tag):
    document = read(f"Before.\n\n{tag}\n\nAfter.")
    name = tag.partition("<")[2].split()[0]
    assert document.unread == (f"These components hold text that was not read: {name} (line 3).",)
    assert "<" not in document.text


def test_markdown_that_only_shows_jsx_as_code_keeps_it():
    text = "Write `<App />` or <YourName>, and {'a'}:\n\n    <App size={2} />\n"
    assert file("a.md", text).text.split() == text.replace("`", "").split()


def test_figures_that_are_props_of_their_own_make_a_row(read):
    document = read("<Scenario energy='wind' capEx={936} leak={-0.6} total={313} width={500} />")
    assert document.text == "| energy | capEx | leak | total |\n| wind | 936 | -0.6 | 313 |"


def test_a_components_settings_make_no_row(read):
    assert read("Words.\n\n<Box number={3} columns={2} width={500} mt={4} />").text.strip() == "Words."
