"""Finding the table in a text file."""

import pytest
from file_tables import CLEAN, EXPECTED, HEADER, ROWS, contents, opened, text_of, written
from shared_data import EXAMPLES

from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files import open_file, source, storage

TABLE = [HEADER, *ROWS]
LINES = CLEAN.splitlines(keepends=True)
PURCHASE = (EXAMPLES / "purchase.txt").read_text()
WEATHER = (EXAMPLES / "weather.nominal.csv").read_text()


def inserted(line, text):
    """The clean file, with this as its line of that number."""
    return "".join([*LINES[: line - 1], text + "\n", *LINES[line - 1 :]])


SAME = {
    "clean": CLEAN,
    "tabs": text_of(TABLE, "\t"),
    "semicolons": text_of(TABLE, ";"),
    "full-width commas": text_of(TABLE, "，"),
    "bars": text_of(TABLE, "|"),
    "space after the separator": text_of(TABLE, ", "),
    "spaces around the separator": text_of(TABLE, " | "),
    "space before quotes": text_of([[f'"{cell}"' for cell in row] for row in TABLE], ", "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "trailing separator in the rows": LINES[0] + text_of(ROWS).replace("\n", ",\n"),
    "sep line": "sep=;\n" + text_of(TABLE, ";"),
    "lined up left": text_of([[cell.ljust(12) for cell in row] for row in TABLE], ""),
    "lined up right": text_of([[cell.rjust(12) for cell in row] for row in TABLE], ""),
    "lined up with commas": text_of([[cell.rjust(12) for cell in row] for row in TABLE]),
    "spaces and quotes": text_of([[f'"{cell}"' for cell in row] for row in TABLE], " "),
    "markdown": text_of([["", *row, ""] for row in [HEADER, ["---"] * 5, *ROWS]], "|"),
    "code fence": f"```csv\n{CLEAN}```",
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3).replace("yes\n", "yes\r"),
    "no final line end": CLEAN.rstrip(),
    "empty rows": "\n\n" + inserted(5, "") + "\n\n",
    "empty row under the header": inserted(2, ""),
    "row of spaces": inserted(3, "   "),
    "rows of separators": ",,,,\n" + CLEAN + ", ,,,\n,,\n",
    "empty columns": text_of([["", *row[:2], "", *row[2:], "", ""] for row in TABLE]),
    "title": "Customers\n" + CLEAN,
    "padded title": "Customers,,,,\n,,,,\n" + CLEAN,
    "title with a comma": "Customers, 2024\n\n" + text_of(TABLE, ";"),
    "comments": "# one, two, three, four, five\n#six\n" + CLEAN,
    "decimal commas": text_of(TABLE, ";").replace(".", ","),
    "header with spaces": CLEAN.replace("age,", " age ,"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_form_reads_as_the_clean_file(tmp_path, form):
    frame = opened(tmp_path, SAME[form])
    assert contents(frame) == EXPECTED
    assert frame.notices == []


WITH_NOTICE = {
    "units": (inserted(2, ",years,EUR,,"), "Line 2"),
    "units in brackets": (inserted(2, "(name),[y],[EUR],[date],-"), "Line 2"),
    "second header": (inserted(2, "Stadt,Alter,Einkommen,Beitritt,gekauft"), "Line 2"),
    "group names": ("Person,,Account,,\n" + CLEAN, "line 2"),
    "export details": ("Exported,2024-01-01\nRows,12\n" + CLEAN, "line 3"),
    "repeated header": (inserted(7, "\ufeffcity,age,income,joined,bought"), "Line 7"),
    "doubled header": (LINES[0] + CLEAN, "Line 2"),
    "total": (CLEAN + "Total,443,35169.70,,\n", "Line 14"),
    "total with a word": (CLEAN + "Total,443,35169.70,,all\n", "Line 14"),
    "subtotals": (inserted(5, "Subtotal,99,4650.75,,") + "Grand Total,443,35169.7,,\n", "5, 15"),
}


@pytest.mark.parametrize("form", WITH_NOTICE)
def test_what_is_not_data_is_left_out_with_a_notice(tmp_path, form):
    text, place = WITH_NOTICE[form]
    frame = opened(tmp_path, text)
    assert contents(frame) == EXPECTED
    (notice,) = frame.notices
    assert place in notice
    assert (notice.warns, notice.quotes) == (True, None)


@pytest.mark.parametrize(
    "line",
    [
        ",-,-,,",
        ",443,35169.70,,",
        "Mean,40,3197,,",
        "All in euros,,,,",
        ",,,,",
        ", ,",
        "x,years,,,",
    ],
)
def test_a_row_without_proof_is_data(tmp_path, line):
    assert opened(tmp_path, inserted(2, line)).n_rows == len(ROWS) + 1
    assert opened(tmp_path, f"{CLEAN}{line}\n").n_rows == len(ROWS) + bool(line.strip(", "))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (inserted(4, "Bern,30,1,5,2020-01-01,no"), "Line 4 .* 6 cells, but the table has 5"),
        (inserted(4, "Bern,30,no"), "Line 4 .* 3 cells"),
        (inserted(2, "Bern,30,no"), "Line 2 .* 3 cells"),
        (CLEAN + "\nSource: our own survey\n", "Line 15 .* --skip-lines 15"),
        (inserted(6, "# checked to here"), "Line 6 .* --skip-lines 6"),
        (CLEAN + "Bern\n", "Line 14 .* 1 cell,"),
        ("a,b,c\n1,2\n3,4\n", "Line 2 .* 2 cells"),
        ("a,b\nx,y,z\n", "Line 2 .* 3 cells"),
        ("a,b\nx,y,z\nu,v,w\nx,y,w\n", "Line 2 .* 3 cells"),
        ("a,b\n1,x\n2,y\n" + "3,x,4\n5,y,6\n" * 5, "Line 4 .* 3 cells"),
        (inserted(4, '"Bern,30,1,2020-01-01,no'), "Line 4 .* quote"),
        (inserted(4, 'Bern,30,1,2020-01-01,"no') + 'Bern,3,1,2020-01-01,"no"\n', "Line 4 .* quote"),
        (inserted(8, "age,city,income,joined,bought"), "Line 8 .* another order"),
        ("a,b,a\n1,2,x\n", "named 'a': columns 1 and 3"),
        ("", "empty"),
        (" \n,,\n", "empty"),
    ],
)
def test_a_bad_row_is_an_error_with_its_line(tmp_path, text, message):
    with pytest.raises(GaintreeError, match=message):
        opened(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        text_of(ROWS),
        "A title\n\n" + text_of(ROWS),
        PURCHASE.split("\n", 1)[1],
        WEATHER.split("\n", 1)[1],
        "1,1,yes\n1,1,yes\n1,0,no\n0,1,no\n",
        "5.1 3.5 0\n4.9 3.0 1\n4.7 3.2 0\n",
        "red,yes\nblue,no\n" * 5,
        "5.1,3.5,rare\n4.9,3.0,a\n5.7,3.2,a\n",
    ],
)
def test_a_first_row_of_data_points_to_columns(tmp_path, text):
    with pytest.raises(GaintreeError, match=r"--no-header.*--columns.*--header"):
        opened(tmp_path, text)


@pytest.mark.parametrize("text", [text_of(ROWS), "Title\n" + text_of(ROWS), CLEAN])
def test_given_names(tmp_path, text):
    assert contents(opened(tmp_path, text, HEADER)) == EXPECTED


def test_given_names_keep_a_sparse_first_row(tmp_path):
    frame = opened(tmp_path, "Zürich,,,,\n" + text_of(ROWS), HEADER)
    assert contents(frame)["city"] == ["Zürich", *EXPECTED["city"]]


def test_given_names_replace_a_header_with_a_notice(tmp_path):
    frame = opened(tmp_path, CLEAN, list("abcde"))
    assert list(contents(frame).values()) == list(EXPECTED.values())
    assert frame.notices == ["Line 1 held names or units: left out."]


def test_the_header_option_settles_doubt(tmp_path):
    text = "country,1999,2000\nChad,1980,2010\nPeru,2005,1995\n"
    with pytest.raises(GaintreeError, match="header=True"):
        opened(tmp_path, text)
    assert opened(tmp_path, text, header=True).names == ["country", "1999", "2000"]
    assert contents(opened(tmp_path, text, list("abc"), header=True))["a"] == ["Chad", "Peru"]
    assert contents(opened(tmp_path, text, header=False))["x1"] == [1999, 1980, 2005]
    assert opened(tmp_path, CLEAN, header=False).n_rows == len(TABLE)
    assert opened(tmp_path, "1,,a\n2,,b\n", header=False).names == ["x0", "x1", "x2"]


def test_the_header_option_tells_a_header_that_lacks_a_name_from_a_title(tmp_path):
    text = "a,b,\nx,y,z\n" + "r,s,t\nu,v,w\n" * 2
    assert "starts at line 2" in opened(tmp_path, text).notices[0]
    frame = opened(tmp_path, text, header=True)
    assert (frame.names, frame.n_rows) == (["a", "b", "Unnamed: 2"], 5)


def test_given_names_never_cost_a_row_of_words(tmp_path):
    text = "yellow,long,banana\n" + "red,round,apple\ngreen,oval,pear\n" * 2
    frame = opened(tmp_path, text, ["colour", "shape", "fruit"])
    assert frame.n_rows == 5
    assert "--header" in frame.notices[0]


@pytest.mark.parametrize(
    "text",
    ['"x" "y"\n"Fiat 128" 1 "a"\n"b" 2 "b"\n"c" 3 "a"\n', "x\ty\n1\t1\ta\n2\t2\tb\n3\t3\ta\n"],
)
def test_row_names_from_r_have_no_cell_in_the_header(tmp_path, text):
    found = contents(opened(tmp_path, text))
    assert list(found) == ["Unnamed: 0", "x", "y"]
    assert (found["x"], found["y"]) == ([1, 2, 3], ["a", "b", "a"])


def test_given_names_must_fit(tmp_path):
    with pytest.raises(GaintreeError, match="2 names, but there are 5"):
        opened(tmp_path, text_of(ROWS), ["a", "b"])


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("0,1,2,target\n.5,.2,.1,a\n.3,.9,.4,b\n.1,.1,.2,a\n", ["0", "1", "2", "target"], 3),
        ("0,1,2,3\n.5,.2,.1,1\n.3,.9,.4,0\n", ["0", "1", "2", "3"], 2),
        ("2019,2020,trend\n5,6,up\n7,3,down\n1,2,up\n4,1,down\n", ["2019", "2020", "trend"], 4),
        ("age,smoker\n30,smoker\n40,no\n50,smoker\n", ["age", "smoker"], 3),
        (",y\n0,a\n1,b\n2,a\n", ["Unnamed: 0", "y"], 3),
        ("#,x,y\n1,a,b\n2,c,d\n", ["#", "x", "y"], 2),
        ("# of kids,y\n1,a\n2,b\n1,a\n", ["# of kids", "y"], 3),
        ("a,b,\n1,2,x\n3,4,y\n5,6,x\n", ["a", "b", "Unnamed: 2"], 3),
        ("loss,kids,age\nPartial,,30\nPartial,2,40\nTotal,2,\nPartial,1,50\n", None, 4),
        ("a,b,c\n", ["a", "b", "c"], 0),
        ("a,b,c\nx,,\n", ["a", "b", "c"], 1),
        ("a,b\nx,y\n", ["a", "b"], 1),
        ("size, cm;mass, g\n1,5;2,5\n3,5;4,5\n", ["size, cm", "mass, g"], 2),
        ("tags,y\na|b,1\nc|d,0\na|c,1\n", ["tags", "y"], 3),
        ("tags,y\na;b;c,1\nc;d;e,0\na;c;e,1\n", ["tags", "y"], 3),
        ("Education\nhigh school\nhigh school\n", ["Education"], 2),
        ("no surfacing\n1\n0\n", ["no surfacing"], 2),
        ("price\n1,5\n2,5\n", ["price"], 2),
        ('x\n1\n""\n\n2\n', ["x"], 4),
        (
            " no surfacing  fins fish\n            1     1  yes\n            0     1   no\n",
            ["no surfacing", "fins", "fish"],
            2,
        ),
        (
            "no surfacing fins fish\n1            1    yes\n0            1    no\n",
            ["no surfacing", "fins", "fish"],
            2,
        ),
        ("x, y\n1,a\n2,b\n1,a\n", ["x", "y"], 3),
        ("x y label\n1 2 a\n3 4 b\n", ["x", "y", "label"], 2),
        ("size   x y\nbig one   1\nsmall  2\n", ["size", "x y"], 2),
        ("loss,cost,paid\nPartial,5,no\nTotal,90,yes\nPartial,7,no\nTotal,80,yes\n", None, 4),
        ("colour,shape,fruit\nyellow,long,banana\n" + "red,a,apple\ngreen,b,pear\n" * 2, None, 5),
        ("a,b,y\n1,0,0\n0,1,1\n1,1,0\n0,0,0\n2,2,1\n", None, 5),
        ("grade,x,y\nPoor,1,0\nGood,2,1\nExcellent,3,1\nAverage,,0\n", None, 4),
        ("# Name,city,sold\nAnn,Oslo,yes\nBo,Rome,no\nCy,Oslo,no\n", None, 3),
        ("k,x\n" + "Complete,1\nPartial,1\nSubtotal,2\n" * 3 + "Partial,1\nSubtotal,6\n", None, 11),
        ("grade,x,y\ngood,1,2\naverage,9,9\npoor,2,1\naverage,8,7\ngood,3,3\n", None, 5),
        ("loss,shop,y\nPartial,a,2\nTotal,,9\nPartial,b,1\nTotal,,7\nMinor,a,3\n", None, 5),
        ("size\noops\n3\n4\n", None, 3),
        ("doors,y\n5more,a\n2,b\n3,a\n4,b\n", None, 4),
        ("colour,y\n#fff,a\n#000,b\n", None, 2),
        ("a,b,y\n-,-,no\nx,z,yes\nw,z,no\n", None, 3),
    ],
)
def test_look_alikes_are_left_as_they_are(tmp_path, text, names, rows):
    frame = opened(tmp_path, text)
    assert frame.names == (names or text.split("\n")[0].split(","))
    assert (frame.n_rows, frame.notices) == (rows, [])


@pytest.mark.parametrize("clean", [PURCHASE.replace("\t", ","), WEATHER], ids=["small", "larger"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Report\n" + text,
        lambda text: "Report, May 2024\n" + text,
        lambda text: "Sales, by age, by region, May, 2024\n" + text,
        lambda text: "Our five big new customers\n" + text.replace(",", "   "),
        lambda text: "Group,,,Other,\n" + text,
        lambda text: text + text.split("\n")[0],
        lambda text: text_of([[c.ljust(14) for c in r.split(",")] for r in text.splitlines()], ""),
    ],
)
def test_a_table_of_words_alone(tmp_path, clean, change):
    assert contents(opened(tmp_path, change(clean))) == contents(opened(tmp_path, clean))


def test_subtotals_are_known_by_their_sums(tmp_path):
    frame = opened(tmp_path, "k,x,y\na,1,2\nb,3,5\nTotal,4,7\na,2,2\nb,6,1\nTotal,8,3\nc,1,1\n")
    assert contents(frame)["x"] == [1, 3, 2, 6, 1]
    assert frame.notices == ["Lines 4, 7 held a total: left out."]


@pytest.mark.parametrize("total", ["Total,80,yes", "Total,,", "TOTAL:,12.5,all"])
def test_a_last_total_that_does_not_hold_is_data_with_a_notice(tmp_path, total):
    frame = opened(tmp_path, f"loss,cost,paid\nPartial,5,no\nPartial,7,no\n{total}\n")
    assert frame.n_rows == 3
    assert frame.notices[0].startswith("Line 4 is labelled as a total")


def test_a_bare_label_under_numbers_is_a_total(tmp_path):
    assert contents(opened(tmp_path, "x,y\n1,a\n2,b\n4,a\nTotal,\n"))["x"] == [1, 2, 4]


def test_a_total_is_proved_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", 200)
    monkeypatch.setattr(storage, "READ_SIZE", 100)
    part, blanks = "a,1.5\n" * 150, ",\n" * 300
    text = f"k,x\n{part}Subtotal,225\n{blanks}{part}Subtotal,225\n{part}Total,675\n{blanks}"
    frame = opened(tmp_path, text)
    assert contents(frame)["x"] == [1.5] * 150 + [None] * 300 + [1.5] * 300
    assert frame.notices == ["Lines 152, 603, 754 held a total: left out."]


def test_a_category_called_subtotal_counts_towards_the_total(tmp_path):
    rows = "".join(f"{('Subtotal', 'Complete', 'Partial')[at % 3]},{at % 4}\n" for at in range(60))
    frame = opened(tmp_path, f"resection,x\n{rows}Total,90\n")
    assert (frame.n_rows, frame.notices) == (60, ["Line 62 held a total: left out."])


def test_places_are_lines_of_the_file(tmp_path):
    frame = opened(tmp_path, 'Title\n\nx,y\n"two\r\nlines",1\n\nb,2\n')
    assert contents(frame)["x"] == ["two\nlines", "b"]
    assert [frame.place(0), frame.place(1)] == ["line 4", "line 7"]


def test_separator_option(tmp_path):
    assert contents(opened(tmp_path, text_of(TABLE, "~"), separator="~")) == EXPECTED
    with pytest.raises(GaintreeError, match="one character"):
        opened(tmp_path, CLEAN, separator="::")


def test_names_are_found_whatever_their_case_or_spaces(tmp_path):
    frame = opened(tmp_path, " AGE ,x,X\n1,2,3\n")
    assert [frame.find(name) for name in ("age", "X", " x", "y")] == ["AGE", "X", None, None]


@pytest.mark.parametrize("numbers", ["0,1,2,3,4", "1,2,3,4,5"])
def test_a_row_of_column_numbers_above_the_header_is_named(tmp_path, numbers):
    path = written(tmp_path, f"{numbers}\n{CLEAN}")
    with pytest.raises(GaintreeError, match=r"Line 1 .* only numbers the columns") as stop:
        open_file(path, FileOptions())
    skip, keep = (FileOptions(**cure.options) for cure in stop.value.cures)
    assert contents(open_file(path, skip)) == EXPECTED
    assert open_file(path, keep).names == numbers.split(",")
