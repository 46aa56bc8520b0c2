from msgspec.structs import replace

from bnqa.records import Block, Document, Example, Label, SummarySpan, line_blocks

TEXT = "ইতিহাস\nএক। দুই।\nসাল: ১৯৭১। মাস: মে"
BLOCKS = (Block("heading", 0, 6), Block("paragraph", 7, 15), Block("table_row", 16, len(TEXT)))
DOCUMENT = Document(title="নদী", text=TEXT, blocks=BLOCKS)


def test_a_summary_is_made_of_sentences_and_whole_rows():
    found = [TEXT[start:end] for start, end in DOCUMENT.sentences()]
    assert found == ["এক।", "দুই।", "সাল: ১৯৭১। মাস: মে"]


def test_any_change_makes_another_document():
    changes = ({}, {"text": TEXT + "।"}, {"revision_id": 2}, {"blocks": BLOCKS[:2]})
    assert len({replace(DOCUMENT, **change).id for change in changes}) == 4
    assert replace(DOCUMENT).id == DOCUMENT.id


def test_plain_text_has_a_paragraph_for_each_line_that_is_not_blank():
    assert line_blocks("  এক \n \n\nদুই") == (Block("paragraph", 2, 4), Block("paragraph", 9, 12))


def test_an_example_reads_a_label_across_its_documents():
    other = Document(title="", text="অন্য লেখা।", blocks=())
    example = Example(id="1", question="কী?", documents=(DOCUMENT, other), page="নদী")
    label = Label("span", ((7, 9),), (SummarySpan(1, 0, 10), SummarySpan(0, 11, 15)))
    assert example.answer_texts(label) == ["এক"]
    assert example.summary_text(label) == "অন্য লেখা। দুই।"
