import csv
import io
import json
import re
import zipfile
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.worksheet.table import Table

from fewlabel.tables import (
    ReadOptions,
    check_table_output,
    find_data_rows,
    read_features,
    read_sheet,
    staged,
    write_sheet,
)

CLEAN = "zip,price,day,town,kind\n01234,1234.5,2024-01-31,Zürich,a\n00777,2.25,2024-02-01,Genève,\n"
EUROPEAN = (
    "zip;price;day;town;kind\n01234;1.234,5;31.01.2024;Zürich;a\n00777;2,25;01.02.2024;Genève;\n"
)
SAVED = {
    "clean": CLEAN.encode(),
    "european": EUROPEAN.encode("cp1252"),
    "byte-order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "title": ("Sales,,,,\nExported,today,,,\n\n" + CLEAN).encode(),
    "sep line": ("sep=;\n" + EUROPEAN).encode(),
    "quoted": ('"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1]).encode(),
    "spaces": CLEAN.replace(",", ", ").encode(),
    "empty rows": (CLEAN.replace("a\n", "a\n,,,,\n") + ",,,,\n").encode(),
    "units and total": (CLEAN.replace("kind\n", "kind\n,EUR,,,\n") + "Total,1236.75,,,\n").encode(),
    "header again": CLEAN.replace("a\n", "a\nzip,price,day,town,kind\n").encode(),
}


def save(tmp_path, content, name="in.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def features(path, **options):
    sheet = read_sheet(path, ReadOptions(**options), ["kind"])
    kinds = dict.fromkeys(sheet.cells.columns)
    return read_features(sheet, find_data_rows(sheet), kinds, ReadOptions(**options)), sheet


def rewrite(path, suffix=None, **options):
    sheet = read_sheet(path, ReadOptions(**options), ["kind"])
    output = path.with_name("out" + (suffix or path.suffix))
    write_sheet(sheet, pl.DataFrame({"new": ["=1+1"] * len(sheet.cells)}), output)
    return output


@pytest.mark.parametrize("form", SAVED)
def test_a_csv_is_read_alike_and_comes_back_byte_for_byte(tmp_path, form):
    path = save(tmp_path, SAVED[form])
    X, sheet = features(path)
    assert X["zip"].to_list() == ["01234", "00777"]
    assert X["price"].to_list() == [1234.5, 2.25]
    assert X["day"].dt.date().to_list() == [date(2024, 1, 31), date(2024, 2, 1)]
    assert X["town"].str.strip_chars().to_list() == ["Zürich", "Genève"]
    assert len(X) == len(sheet.cells) or "not labeled" in sheet.notes[0]
    write_sheet(sheet, pl.DataFrame(), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == SAVED[form]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(st.lists(st.tuples(*[st.text(',;"\r\n\t aé=#', max_size=5)] * 2), min_size=1, max_size=5))
def test_any_cells_survive(tmp_path, rows):
    written = io.StringIO()
    csv.writer(written).writerows([("text", "kind"), *rows])
    output = rewrite(save(tmp_path, written.getvalue()))
    with output.open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file))[1:] == [[*row, "=1+1"] for row in rows]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("in.csv", 'text,kind\n5" pipe,a\n6" nail,b\n', ['5" pipe', '6" nail']),
        ("in.csv", 'text, kind\n"x, y", "a"\n', ["x, y"]),
        ("in.tsv", 'text\tkind\n"Hi\ta\nthere"\tb\n', ['"Hi', 'there"']),
        ("in.csv", "text,kind\nx,a\ny\nz,b,,\n", ["x", "y", "z"]),
    ],
)
def test_irregular_rows_are_all_kept(tmp_path, name, content, texts):
    path = save(tmp_path, content, name)
    assert read_sheet(path).cells["text"].to_list() == texts
    assert read_sheet(rewrite(path)).cells["text"].to_list() == texts


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.csv", "x,kind\n1,a\n2,b,c\n3,a\n", "row 3 has 3 cells"),
        ("in.csv", 'x,kind\n1,a\n"2,2,b\n3,a\n', "row 3 opens a quote"),
        ("in.csv", "", "it is empty"),
        ("in.csv", b"x,kind\n\x81\x8d,a\n", "--encoding"),
        ("in.csv", CLEAN.replace("ü", "u").replace("è", "e").encode("utf-16-le"), "--encoding"),
        ("in.csv", "x;kind\n1,234;a\n12;b\n", "'1,234' .* --decimal"),
        ("in.csv", "x,kind\n01/02/2024,a\n03/04/2024,b\n", "'01/02/2024' .* --dates"),
        ("in.json", '[{"x": 1},\n 2]', "item 2 is not an object"),
        ("in.csv", "a,b\n1\n1,2,3\n", "row 3 has 3 cells"),
        ("in.jsonl", '{"x": 1}\n{"x": \n', "line 2"),
        ("in.xlsx", CLEAN, "damaged"),
        ("in.parquet", CLEAN, "damaged"),
        ("in.xls", CLEAN, "Save it as"),
    ],
)
def test_errors_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(ValueError, match=cause):
        features(save(tmp_path, content, name))


def test_options_and_other_columns_settle_what_is_ambiguous(tmp_path):
    path = save(tmp_path, "x;day;kind\n1,234;01/02/2024;я\n".encode("cp1251"))
    X, _ = features(path, decimal=",", dates="dmy", encoding="cp1251")
    assert X.row(0) == (1.234, datetime(2024, 2, 1), "я")
    X, _ = features(save(tmp_path, "x;y;a;b\n1,234;0,5;01/02/2024;31/01/2024\n"))
    assert X.row(0)[:3] == (1.234, 0.5, datetime(2024, 2, 1))


def test_an_accent_far_into_a_large_file_decides_its_encoding(tmp_path):
    text = "text,kind\n" + ("x" * 999 + ",a\n") * 11_000 + "café,b\n" + "y,a\n" * 1000
    for encoding in ("utf-8", "cp1252"):
        assert "café" in read_sheet(save(tmp_path, text.encode(encoding))).cells["text"]


def test_a_label_given_as_the_target_does_not_move_the_header(tmp_path):
    sheet = read_sheet(save(tmp_path, "text,kind\nhi,ham\nbuy,spam\n"), expected=["spam"])
    assert sheet.header == ["text", "kind"]


def test_blank_and_repeated_names_come_back(tmp_path):
    path = save(tmp_path, ",x,x,^.*$,kind\n0,1,2,3,a\n")
    assert features(path)[0].row(0) == (0, 1, 2, 3, "a")
    assert rewrite(path).read_text() == ",x,x,^.*$,kind,new\n0,1,2,3,a,=1+1\n"


@pytest.mark.parametrize("suffix", [".tsv", ".xlsx", ".parquet", ".jsonl", ".json"])
def test_a_csv_becomes_any_format_and_codes_stay_text(tmp_path, suffix):
    path = save(tmp_path, "zip,long,price,kind\n01234,12345678901234567890,2.5,a\n7,1,3,\n")
    converted = rewrite(path, suffix)
    price = "2.5" if suffix == ".tsv" else 2.5
    assert read_sheet(converted).cells.row(0) == (
        "01234",
        "12345678901234567890",
        price,
        "a",
        "=1+1",
    )
    assert rewrite(converted, ".csv").read_text().endswith("\n7,1,3,,=1+1\n")


def test_a_workbook_keeps_its_sheets_formats_and_formulas(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    page = workbook.create_sheet("Data")
    for row in (
        ["Title"],
        [],
        ["zip", "double", "day", "kind"],
        [12, "=A4*2", date(2024, 1, 2), "=a"],
    ):
        page.append(row)
    page["A4"].number_format, page["D4"].data_type = "00000", "s"
    bare = io.BytesIO()
    workbook.save(bare)
    with zipfile.ZipFile(bare) as source, zipfile.ZipFile(tmp_path / "in.xlsx", "w") as target:
        for name in source.namelist():  # as Excel would, store the formula's value
            target.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>24</v>", source.read(name)))

    output = rewrite(tmp_path / "in.xlsx")
    assert read_sheet(output, expected=["kind"]).cells.row(0) == (
        12,
        24,
        date(2024, 1, 2),
        "=a",
        "=1+1",
    )
    saved = openpyxl.load_workbook(output)
    assert saved.sheetnames == ["Sheet", "Data"] and saved["Data"]["A4"].number_format == "00000"
    assert [cell.data_type for cell in saved["Data"][4]] == ["n", "f", "d", "s", "s"]
    with pytest.raises(ValueError, match="--sheet"):
        read_sheet(output)
    assert read_sheet(output, ReadOptions(sheet="sheet")).header == ["Read me"]


def test_what_excel_would_cut_short_is_refused(tmp_path):
    sheet = read_sheet(save(tmp_path, "text,kind\n" + "x" * 40_000 + ",a\n"))
    with pytest.raises(ValueError, match="cannot hold"):
        check_table_output(tmp_path / "out.xlsx", sheet)


@pytest.mark.parametrize("is_array", [True, False])
def test_a_json_file_keeps_its_form(tmp_path, is_array):
    records = [{"x": 1, "tags": ["a"]}, {"x": None}]
    text = json.dumps(records, indent=2) if is_array else "\n".join(map(json.dumps, records))
    sheet = read_sheet(save(tmp_path, text, "in.json"))
    write_sheet(sheet, pl.DataFrame({"new": [7, 7]}), tmp_path / "out.json")
    written = (tmp_path / "out.json").read_text()
    found = json.loads(written) if is_array else list(map(json.loads, written.splitlines()))
    assert found == [record | {"new": 7} for record in records]


def test_json_lines_keep_their_keys_and_types(tmp_path):
    records = [{"id": 2**70, "tags": ["é"], "kind": 1}, {"x": {"y": None}, "id": "007"}]
    path = save(tmp_path, "\n".join(map(json.dumps, records)), "in.jsonl")
    lines = rewrite(path).read_text(encoding="utf-8").splitlines()
    assert list(map(json.loads, lines)) == [record | {"new": "=1+1"} for record in records]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), ValueError)],
)
def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path, failure, raised):
    path = save(tmp_path, "earlier")
    with pytest.raises(raised), staged(path) as draft:
        draft.write_text("half")
        raise failure
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_category_called_average_is_not_a_row_of_totals(tmp_path):
    X, _ = features(save(tmp_path, "rating,x,kind\nAverage,1,a\nGood,2,b\nAverage,3,\n"))
    assert X["x"].to_list() == [1, 2, 3]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", "out.jsonl"])
@pytest.mark.parametrize("added", [["kind_filled", "kind_status"], ["new", "new_suggested"]])
def test_a_repeated_header_is_still_set_aside_in_the_output(tmp_path, name, added):
    sheet = read_sheet(save(tmp_path, SAVED["header again"]))
    results = pl.DataFrame({column: ["a", None, "b"] for column in added})
    write_sheet(sheet, results, tmp_path / name)
    assert find_data_rows(read_sheet(tmp_path / name)).tolist() == [0, 2]


def test_a_filter_and_a_table_take_in_the_added_columns(tmp_path):
    workbook = openpyxl.Workbook()
    filtered, tabled = workbook.active, workbook.create_sheet()
    for page in workbook:
        for row in [("size", "kind"), (1, "a"), (2, None)]:
            page.append(row)
    filtered.auto_filter.ref = "A1:B3"
    tabled.add_table(Table(displayName="Orders", ref="A1:B3"))
    workbook.save(path := tmp_path / "book.xlsx")
    for number in "1122":  # a second run replaces the column
        sheet = read_sheet(path, ReadOptions(sheet=number))
        write_sheet(sheet, pl.DataFrame({"kind_filled": ["a", "b"]}), path)
    filtered, tabled = openpyxl.load_workbook(path)
    table = tabled.tables["Orders"]
    assert filtered.auto_filter.ref == table.ref == table.autoFilter.ref == "A1:C3"
    assert table.column_names == ["size", "kind", "kind_filled"]
