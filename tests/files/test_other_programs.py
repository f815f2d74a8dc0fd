"""Files as other programs write them: pandas, Polars, Weka, Orange, spreadsheets, SPSS, Stata."""

import datetime as dt

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlwt
from file_tables import column_file, contents, opened, values, written
from odf import opendocument, table, text

import gaintree
from gaintree import GaintreeError
from gaintree.cells.frame import Durations
from gaintree.cli import run
from gaintree.options import FileOptions
from gaintree.read.files import open_file

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")

FRAME = pd.DataFrame({"x": [1, 2, 8, 9], "y": list("aabb")})


@pytest.fixture
def model(tmp_path):
    gaintree.learn(FRAME, algorithm="cart").save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_each_blank_row_gets_an_answer(model, tmp_path, capsys):
    cells, path = [None, 1, None, 9, None, None], tmp_path / "rows.csv"
    expected = gaintree.load(model).predict({"x": cells}).tolist()
    for write in (
        lambda: pl.DataFrame({"x": cells}).write_csv(path),
        lambda: pd.DataFrame({"x": cells}).to_csv(path, index=False),
        lambda: pd.DataFrame({"x": cells, "z": cells}).to_csv(path, index=False),
    ):
        write()
        assert gaintree.load(model).predict(path).tolist() == expected
        assert run(["predict", str(model), str(path)]) == 0
        assert [line[-1] for line in capsys.readouterr().out.splitlines()[1:]] == expected
    path.write_text("x\n1\nnote\n\n9\n")
    assert len(gaintree.load(model).predict(path, skip_lines=[3])) == 3


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "values"])
def test_json_that_is_not_records_is_refused(model, tmp_path, orient, indent):
    path = written(tmp_path, FRAME.to_json(orient=orient, indent=indent), "rows.json")
    for use in (gaintree.learn, gaintree.load(model).predict):
        with pytest.raises(GaintreeError, match='orient="records"'):
            use(path)


def test_one_record_with_a_list_is_still_a_row(model, tmp_path):
    path = written(tmp_path, '{"x": 9, "tags": ["new"]}\n', "rows.jsonl")
    assert gaintree.load(model).predict(path).tolist() == ["b"]


def test_digits_past_64_bits_do_not_wrap(tmp_path):
    cells = [
        *(f"{at}.5" for at in range(200)),
        "18446744073709551616.0",
        "0.00000000000000000000125",
    ]
    assert values(column_file(tmp_path, cells).read("x"))[-2:] == [2.0**64, 1.25e-21]


def arff(attributes, *rows):
    declared = "".join(f"@attribute {each}\n" for each in attributes)
    return f"@relation r\n{declared}@data\n" + "".join(f"{row}\n" for row in rows)


@pytest.mark.parametrize(
    ("pattern", "cell", "moment"),
    [
        ("yy-MM-dd", "24-03-05", dt.datetime(2024, 3, 5)),
        ("yyyyddMM", "20240305", dt.datetime(2024, 5, 3)),
        ("M/d/yy", "3/5/55", dt.datetime(1955, 3, 5)),
        ("HH:mm dd.MM.yyyy", "14:30 05.03.2024", dt.datetime(2024, 3, 5, 14, 30)),
        ("yyyy-MM-dd'T'HH:mmZ", "2024-03-05T14:30+0200", dt.datetime(2024, 3, 5, 14, 30)),
    ],
)
def test_an_arff_date_is_read_by_its_pattern(tmp_path, pattern, cell, moment):
    attributes = [f'day date "{pattern}"', "y {a}"]
    assert contents(opened(tmp_path, arff(attributes, f'"{cell}",a', "?,a")))["day"] == [
        moment,
        None,
    ]
    with pytest.raises(GaintreeError, match=r"Line 5 .* 'soon', not a date written"):
        opened(tmp_path, arff(attributes, "soon,a"))


def test_arff_comments_and_wide_spaces(tmp_path):
    frame = opened(tmp_path, arff(["x string", "y {0,1}"], "a\u3000b,0%c", "'5%',1 % d"))
    assert contents(frame) == {"x": ["a\u3000b", "5%"], "y": [0, 1]}


def test_sparse_arff_rows(tmp_path):
    attributes = ["n numeric", "c {low,high}", "y {no,yes}"]
    frame = opened(tmp_path, arff(attributes, "{0 2.5, 2 yes}", "{}", "{0 ?,1 'high'}", "1,low,no"))
    assert contents(frame) == {
        "n": [2.5, 0, None, 1],
        "c": ["low", "low", "high", "low"],
        "y": ["yes", "no", "no", "no"],
    }
    with pytest.raises(GaintreeError, match=r"Line 6 .* not a sparse row"):
        opened(tmp_path, arff(attributes, "{3 1}"))


def test_arff_weights(tmp_path):
    rows = ["1,a", "1,a", "1,b,{5}", "{0 1, 1 a}, {0.5}"]
    path = written(tmp_path, arff(["weight numeric", "y {a,b}"], *rows))
    model = gaintree.learn(path)
    expected = gaintree.learn({"weight": [1.0] * 4, "y": list("aaba")}, weights=[1, 1, 5, 0.5])
    assert model.predict_proba(path).tolist() == expected.predict_proba(path).tolist()
    assert model.schema.inputs == ("weight",)
    assert gaintree.learn(path, weights=[1] * 4).predict_one({"weight": 1}) == "a"


@pytest.mark.parametrize("name", ["zoo.tab", "zoo.csv"])
def test_the_header_of_orange(tmp_path, name):
    rows = [
        ["kind", "legs", "fur", "mass", "name"],
        ["d", "discrete", "no yes", "c", "string"],
        ["class", "", "", "unit=kg", "meta"],
        *[["bird", "2", "no", "1", "hen"], ["beast", "4", "?", "9", "fox"]] * 2,
    ]
    separator = "\t" if name.endswith(".tab") else ","
    path = written(tmp_path, "".join(separator.join(row) + "\n" for row in rows), name)
    model = gaintree.learn(path)
    assert (model.schema.target.name, model.classes) == ("kind", ["beast", "bird"])
    columns = {column.name: column.categories for column in model.schema.columns}
    assert columns == {"legs": (2, 4), "fur": ("no",), "mass": ()}
    assert model.predict(path).tolist() == ["bird", "beast"] * 2
    assert gaintree.learn(path, "name").classes == ["fox", "hen"]


@pytest.mark.parametrize("title", ["Birds\n\n", "Birds\nseen in May\n"])
def test_a_header_under_a_title_is_not_of_orange(tmp_path, title):
    frame = opened(tmp_path, f"{title}weight,class\n1,a\n2,b\n3,a\n")
    assert contents(frame) == {"weight": [1, 2, 3], "class": ["a", "b", "a"]}


def ods(path, rows, hidden=False):
    """A sheet of two columns. A whole number is a duration in hours."""
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    sheet.addElement(table.TableColumn(numbercolumnsrepeated=len(rows[0]) - 1))
    sheet.addElement(table.TableColumn(visibility="collapse" if hidden else "visible"))
    for cells in rows:
        sheet.addElement(row := table.TableRow())
        for cell in cells:
            timed = {"valuetype": "time", "timevalue": f"PT{cell:02}H00M00S"}
            row.addElement(
                own := table.TableCell(**timed if type(cell) is int else {"valuetype": "string"})
            )
            own.addElement(text.P(text=str(cell)))
    book.spreadsheet.addElement(sheet)
    book.save(path)


@pytest.mark.parametrize("hours", [[3, 24, 36, 2000], [24, 30, 36, 48]])
@pytest.mark.parametrize("suffix", ["ods", "xlsx"])
def test_long_durations_in_a_workbook(tmp_path, hours, suffix):
    path = tmp_path / f"book.{suffix}"
    if suffix == "ods":
        ods(path, [["wait", "y"], *zip(hours, "aabb", strict=True)])
    else:
        book = openpyxl.Workbook()
        book.active.append(["wait", "y"])
        for each in hours:
            book.active.append([each / 24, "a"])
            book.active.cell(book.active.max_row, 1).number_format = "h:mm"
        book.save(path)
    cells = open_file(path, FileOptions()).read("wait")
    assert (type(cells), values(cells)) == (Durations, [3600 * each for each in hours])


@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_a_hidden_last_column_is_not_the_target(tmp_path, suffix):
    path, rows = tmp_path / f"book.{suffix}", [["x", "y", "key"], *["pau", "qbv"] * 3]
    if suffix == "ods":
        ods(path, rows, hidden=True)
    else:
        book = xlwt.Workbook()
        book.add_sheet("Empty").col(1).hidden = True
        sheet = book.add_sheet("Data")
        sheet.col(2).hidden = True
        for at, row in enumerate(rows):
            for place, cell in enumerate(row):
                sheet.write(at, place, cell)
        book.save(path)
    model = gaintree.learn(path, sheet="Data")
    assert model.schema.target.name == "y"
    assert any("Hidden columns were read too: 'key'" in each for each in model.notices)


def test_a_column_of_another_sheet(model, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx", engine="openpyxl") as book:
        notes = pd.DataFrame({"field": ["x", "y"], "meaning": ["size", "class"]})
        notes.to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False)
    for use in (gaintree.load(model).predict, lambda path: gaintree.learn(path, "y")):
        with pytest.raises(GaintreeError, match=r"--sheet.*'Data'") as stop:
            use(path)
    assert gaintree.learn(path, "y", **stop.value.cures[0].options).classes == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("x,y\n01/02/2024,a\n03/04/2024,b\n", [{"day_first": True}, {"day_first": False}]),
        ("x;y\n1,234;a\n2,345;b\n", [{"decimal": "."}, {"decimal": ","}]),
        ("1,a\n2,b\n1,a\n2,b\n", [{"header": False}, {"header": True}]),
        ("x,y\n1,a\n2,b\n3,a\n4,b,c\n", [{"skip_lines": [5]}]),
        ("x,y\né,a\nb,b\n".encode("cp1252"), [{"encoding": "windows-1252"}]),
        (
            "x,y\n1,a\nT,a\n" + "".join(f"{at},b\n" for at in range(20)),
            [{"blanks": [{"x": ["T"]}]}, {"numeric": ["x"]}, {"categorical": ["x"]}],
        ),
    ],
)
def test_each_cure_of_an_error_works(tmp_path, content, options):
    path = written(tmp_path, content)
    with pytest.raises(GaintreeError) as stop:
        gaintree.learn(path)
    assert [cure.options for cure in stop.value.cures][: len(options)] == options
    assert all(gaintree.learn(path, **each).n_leaves for each in options)


def answered_as_parquet(model, path):
    assert run(["predict", str(model), str(path), "-o", str(path.parent / "out.parquet")]) == 0
    return pyarrow.parquet.read_table(path.parent / "out.parquet").drop_columns("prediction")


def test_parquet_from_json_has_its_types(model, tmp_path):
    rows = [
        {"x": 1, "zip": "10001", "on": True, "dose": 5.2, "at": "2024-01-02T03:00:00+02:00"},
        {"x": 2, "zip": "10002", "on": None, "dose": 1.0, "at": None},
    ]
    pd.DataFrame(rows).to_json(path := tmp_path / "rows.json", orient="records")
    assert answered_as_parquet(model, path) == pa.Table.from_pylist(rows)


def test_parquet_from_text_keeps_days_and_zones(model, tmp_path):
    path = written(
        tmp_path, "x,day,at,zoned\n1,2024-01-02,2024-01-02 03:00,2024-01-02T03:00+02:00\n"
    )
    assert answered_as_parquet(model, path).to_pylist()[0] == {
        "x": 1,
        "day": dt.date(2024, 1, 2),
        "at": dt.datetime(2024, 1, 2, 3),
        "zoned": dt.datetime(2024, 1, 2, 1, tzinfo=dt.UTC),
    }
