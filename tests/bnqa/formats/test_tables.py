import gzip
import io
import zipfile

import openpyxl
import pytest

from bnqa.errors import UserError
from bnqa.formats import xlsx
from bnqa.formats.tables import read_table
from bnqa.formats.writing import write_table

COLUMNS = {"en_title": ["english"], "bn_title": []}
ROWS = [{"en_title": "River, The", "bn_title": "নদী"}, {"en_title": "007"}]


def read(path, data=None, columns=COLUMNS, **options):
    if data is not None:
        data = data.encode() if isinstance(data, str) else data
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return [row for _, row in read_table(path, columns, **{"required": list(columns)} | options)]


def workbook(*sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", 'en_title,bn_title\n"River, The",নদী\n007,\n'),
        ("a.CSV.gz", "\ufeffen_title;bn_title\r\nRiver, The;নদী\r\n007"),
        ("a.csv", 'sep=,\nMy titles,,\n,,\nBN Title,note,English\nনদী,x,"River, The"\n,,\n,,007\n'),
        ("a.csv", 'en_title, bn_title\n"River, The", "নদী"\nen_title, bn_title\n007, \n'),
        ("a.csv", "en_title\tbn_title\rRiver, The\tনদী\r007\t"),
        ("a.tsv", 'en_title\tbn_title\n"River, The"\tনদী\n007\t\n'),
        (
            "a.jsonl",
            '{"English": "River, The", "bn_title": "নদী"}\n{"bn_title": null, "en_title": "007"}',
        ),
        (
            "a.xlsx.gz",
            workbook(
                [["Read me"]],
                [["Titles"], [], [None, "bn_title", "EN_TITLE"], [None, "নদী", "River, The", "x"]],
                [["en_title", "bn_title"], ["007"]],
            ),
        ),
    ],
    ids=range(8),
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name, data):
    assert read(tmp_path / name, data) == ROWS


def test_quotes_in_a_script_s_tsv_are_text_and_the_header_may_be_missing(tmp_path):
    rows = read(tmp_path / "a.tsv", '"Big" Tom\tটম\n"Open\tখোলা\n', headerless=list(COLUMNS))
    assert [row["en_title"] for row in rows] == ['"Big" Tom', '"Open']


def test_the_guard_against_formulas_comes_off_a_csv_saved_again_as_a_workbook(tmp_path):
    data = workbook([list(COLUMNS), ["'=1", "'tis"]])
    assert read(tmp_path / "a.xlsx", data) == [{"en_title": "=1", "bn_title": "'tis"}]


def test_a_control_character_is_read_as_excel_or_libreoffice_escapes_it(tmp_path):
    data = workbook([list(COLUMNS), ["a_x000B_b", "a_x000b_b"]])
    assert read(tmp_path / "a.xlsx", data) == [{"en_title": "a\vb", "bn_title": "a\vb"}]


def test_a_workbook_s_numbers_read_as_they_show(tmp_path):
    data = workbook([list(COLUMNS), [1971.0, 3.5]])
    assert read(tmp_path / "a.xlsx", data) == [{"en_title": "1971", "bn_title": "3.5"}]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "en_title,other\na,b", "no header row names the columns en_title, bn_title"),
        ("a.csv", "en_title,bn_title\nRiver, The,নদী", "row 2: 3 cells under 2 columns"),
        ("a.csv", 'en_title,bn_title\na,b\n"c,d\ne,f', "row 3: .* Check its quotes"),
        ("a.csv", "en_title,bn_title,BN title\na,b,c", "row 2: two columns are named bn_title"),
        ("a.jsonl", '{"en_title": "a"}', "line 1: the field 'bn_title' is missing"),
        ("a.xlsx", workbook([["a"]])[:900], "not a whole Excel workbook"),
        ("a.xls", "x", "Save it as one of those"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, name, data, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(tmp_path / name, data)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    data = workbook([["ক" * 30_000]])
    monkeypatch.setattr(xlsx, "MAX_BYTES", 2 * len(data))
    with pytest.raises(UserError, match="unpacks to more than"):
        read(tmp_path / "a.xlsx", data)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"MARK", lambda: b"a" * 2**25, "unpacks to more than"),
        (b'<row r="2"', lambda: b'<row r="999999999"', "more than Excel's 100 rows"),
    ],
)
def test_a_small_workbook_cannot_stand_for_an_endless_one(tmp_path, monkeypatch, old, new, cause):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 100)
    sound = zipfile.ZipFile(io.BytesIO(workbook([list(COLUMNS), ["MARK", "ক"]])))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        for name in sound.namelist():
            book.writestr(name, sound.read(name).replace(old, new()))
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "a.xlsx")


AWKWARD = [
    "=1+1",
    "+৫",
    "-3",
    "@SUM(A1)",
    " =1",
    "\t=1",
    "'=quoted",
    "'tis",
    "#N/A",
    "<r><t>&amp;</t></r>",
    "https://example.org/{=1}",
    "007",
    '  "a", b;\tc\r\nd ',
    "form\x0cfeed _x000A_ _x0041_",
    "_x0041_x000A_ _x000A\x0c _x005F_x005F_x000D_",
    "ক" * 70_000,
    "🌊" * 20_000,
]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.xlsx", "a.jsonl"])
def test_any_text_comes_back_as_it_was_written(tmp_path, name):
    rows = [{"en_title": "x", "bn_title": text} for text in AWKWARD]
    assert write_table(tmp_path / name, rows) == len(rows)
    assert read(tmp_path / name) == rows


def test_no_cell_is_a_formula_or_too_long_for_excel(tmp_path):
    for name in ("a.xlsx", "a.csv"):
        write_table(tmp_path / name, [{"text": text} for text in AWKWARD])
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    cells = [cell for row in sheet.iter_rows() for cell in row if cell.value]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    assert max(len(cell.value.encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    lines = (tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()
    assert lines[0] == "\ufefftext,text +1,text +2"
    assert [line[0] for line in lines[1:7]] == ["'"] * 6


def test_a_workbook_offers_choices_and_its_empty_cells_are_text(tmp_path):
    rows = [{"question": "কোন নদী?", "verdict": ""}] * 3
    write_table(tmp_path / "a.xlsx", rows, choices={"verdict": ["accept", "reject"]})
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    (offer,) = sheet.data_validations.dataValidation
    assert (str(offer.sqref), offer.formula1) == ("B2:B4", '"accept,reject"')
    assert (sheet.freeze_panes, sheet.column_dimensions["A"].number_format) == ("A2", "@")
    assert sheet.column_dimensions["A"].max == 2
    assert "কোন".encode() in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
