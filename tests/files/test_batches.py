"""The kernels agree with Python's parsers, batches with the whole, and no input breaks either."""

import csv
import io
import json
import os
import random
from contextlib import contextmanager

import pytest
from file_tables import CLEAN, values, written

from gaintree.errors import GaintreeError
from gaintree.options import FileOptions
from gaintree.read.files import column_parser, json_records, open_table, source, storage, text_table
from gaintree.read.files.grid import Spans
from gaintree.read.files.separators import LineSplitter
from gaintree.tree.column import Column, Kind, Notation

SEEDS = int(os.environ.get("GAINTREE_FUZZ_SEEDS", "10"))

MAKERS = [
    lambda rng: repr(rng.gauss(0, 100)),
    lambda rng: str(rng.randrange(-1000, 1000)),
    lambda rng: f"{rng.uniform(0, 99):.2f}".replace(".", ","),
    lambda rng: f"${rng.uniform(0, 9999):,.2f}",
    lambda rng: f"{rng.uniform(0, 9999):_.2f}".replace(".", ",").replace("_", "."),
    lambda rng: f"{rng.uniform(0, 99):.1f}%",
    lambda rng: rng.choice(["red", "Red", "blue ", "it's", "a,b", 'q"', "two\nlines", "é"]),
    lambda rng: rng.choice(["yes", "no"]),
    lambda rng: f"id{rng.randrange(10**6)}",
    lambda rng: f"{rng.randrange(1, 29)}/{rng.randrange(1, 13)}/2020",
]
ODD_CELLS = [
    *("", " ", "NA", "nan", "inf", "007", "-007", "05.5", "1_0", "+-5", "+5", " 5", "5 ", "1e3"),
    *("1.5", "1,5", "1.234", "1,234", "9007199254740993", "oops", "5.", "0", "-0", "1e9999"),
    *("$5", "5%", "$$5", "5%%", "1.23,4", "$1,23.4", "1e2%", "-$5", "(5)", "$ 5", "1..234,5"),
]


@contextmanager
def small_blocks():
    """Makes a file of a few kilobytes take the paths of a large one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BLOCK_SIZE", 2_000)
        patch.setattr(storage, "READ_SIZE", 700)
        patch.setattr(column_parser, "FEW_TEXTS", 5)
        patch.setattr(json_records, "SAMPLE_RECORDS", 20)
        patch.setattr(text_table, "ROWS_FOR_THREADS", 1)
        patch.setattr(text_table, "COUNTED_TEXTS", 100)
        yield


def random_rows(rng):
    makers = rng.choices(MAKERS, k=rng.randrange(2, 5))
    rows = [[make(rng) for make in makers] for _ in range(400)]
    for _ in range(rng.randrange(5)):
        rng.choice(rows[50:])[rng.randrange(len(makers))] = rng.choice(ODD_CELLS)
    return [f"c{at}" for at in range(len(makers))], rows


def random_csv(rng):
    header, rows = random_rows(rng)
    for extra in ([], [""] * len(header), header, ["# note"], [*rows[0], "extra"]):
        if rng.random() < 0.15:
            rows.insert(rng.randrange(50, 390), extra)
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    margin = [""] * (rng.random() < 0.2)
    writer = csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t"), quoting=quoting)
    writer.writerows([*margin, *row] if len(row) > 1 else row for row in [header, *rows])
    return text.getvalue()


def random_json(rng):
    def cell(text):
        try:
            return json.loads(text) if "e" not in text else text
        except ValueError:
            return text or None

    header, rows = random_rows(rng)
    records = [dict(zip(header, map(cell, row), strict=True)) for row in rows]
    rng.choice(records)["late"] = rng.choice([True, [1, 2], {"a": "é"}, 1.5])
    return "".join(json.dumps(each) + "\n" * (1 + (rng.random() < 0.005)) for each in records)


def outcome(path, in_batches):
    """All that a reader says of a file, errors too."""

    def attempt(read):
        try:
            parts = [read(frame) for frame in frames]
        except GaintreeError as error:
            return str(error)
        details = {
            repr([getattr(cells, each, None) for each in ("notation", "strays")]) for cells in parts
        }
        spelled = {
            text: cells.values[code]
            for cells in parts
            for text, code in getattr(cells, "spellings", {}).items()
        }
        cells = [(type(each), each) for part in parts for each in values(part)]
        return cells, details, spelled

    try:
        table = open_table(path, FileOptions())
        frames = list(table.batches()) if in_batches else [table.whole()]
    except GaintreeError as error:
        return str(error)
    columns = {
        (name, kind): attempt(lambda frame, name=name, kind=kind: frame.read(name, kind))
        for name in table.names
        for kind in (None, Kind.NUMBER, Kind.CATEGORY)
    }
    grids = [grid for frame in frames for grid in frame.grids()]
    columns["as typed"] = [grid.row(row) for grid in grids for row in range(len(grid.lines))]
    places = [frame.place(row) for frame in frames for row in range(frame.n_rows)]
    return columns, places, sorted(table.notices)


@pytest.mark.parametrize("make", [random_csv, random_json])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_way_of_reading_agrees(tmp_path, make, seed):
    path = written(tmp_path, make(random.Random(seed)))
    with pytest.MonkeyPatch.context() as patch:  # the grammar reads every cell
        patch.setattr(
            column_parser.ColumnParser, "parse", lambda _, cells: column_parser.as_texts(cells)
        )
        expected = outcome(path, in_batches=False)
    assert outcome(path, in_batches=False) == expected
    with small_blocks():
        assert outcome(path, in_batches=seed % 2) == expected


@pytest.mark.parametrize("seed", range(SEEDS))
def test_cells_are_split_as_by_the_standard_library(seed):
    rng = random.Random(seed)
    for _ in range(300):
        separator, spaced = rng.choice(",\t，"), rng.random() < 0.3
        text = "".join(rng.choices([separator, *'a "\né；', '""'], k=rng.randrange(25))) + "\n"
        rows, rest, _ = LineSplitter(separator, spaced).split(text)
        reader = csv.reader(
            io.StringIO(text.removesuffix(rest)), delimiter=separator, skipinitialspace=spaced
        )
        expected, line = [], 0
        for row in reader:
            expected += [(line, row)] if row else []
            line = reader.line_num
        assert [(line, rows.row(at)) for at, line in enumerate(rows.lines)] == expected
        assert not rest or '"' in rest.split("\n")[0]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_numbers_are_parsed_to_the_last_bit(seed):
    rng = random.Random(seed)
    values = [rng.gauss(0, 1) * 10 ** rng.uniform(-30, 14) for _ in range(2_000)]
    forms = ["{!r}", "{:.18e}", "{:.4f}", "{:.17g}", "{:.19g}", "{:.0f}"]
    texts = ["0.5", *(rng.choice(forms).format(value) for value in values)]
    # Half way between two floats, where a second rounding would show.
    texts += [f"{rng.randrange(2**51, 2**52)}.{rng.choice([25, 75, 251])}" for _ in range(200)]
    column = column_parser.ColumnParser().parse(Spans.of(texts))
    assert column.texts == ["0.5"]
    assert column.numbers[1:].tolist() == list(map(float, texts[1:]))


def test_lines_are_counted_across_blocks(tmp_path):
    rows = "".join(f'{at}.5,"a\nb"\n\n' for at in range(2_000))
    with small_blocks():
        batches = list(open_table(written(tmp_path, f"x,y\n{rows}"), FileOptions()).batches())
    assert len(batches) > 8
    places = [batch.place(row) for batch in batches for row in range(batch.n_rows)]
    assert places == [f"line {line}" for line in range(2, 6_002, 3)]


def test_batches_say_how_far_they_are(tmp_path):
    path = written(tmp_path, "x,y\n" + "10,ab\n" * 5_000 + "50000,Total\n")
    with small_blocks():
        table = open_table(path, FileOptions())
        batches = list(table.batches())

    assert batches[-1].first_row + batches[-1].n_rows == 5_000
    assert max(batch.n_rows for batch in batches) <= 500
    assert batches[-1].progress == 1


def test_rows_are_estimated_from_the_head(tmp_path):
    table = open_table(written(tmp_path, "x,y\n" + f"10,{'a' * 96}\n" * 80_000), FileOptions())
    assert table.estimated_rows == pytest.approx(80_000, rel=0.05)


def test_a_late_cell_that_puts_early_ones_in_doubt_is_an_error(tmp_path):
    path = written(tmp_path, "x,y\n1.234,a\n" + "5,a\n" * 3_000 + "1.5,a\n")
    column = Column("x", Kind.NUMBER, notation=Notation(","))
    with small_blocks(), pytest.raises(GaintreeError, match=r"line 3003.*line 2"):
        for batch in open_table(path, FileOptions()).batches():
            batch.read_as("x", column)


SPLINTERS = [*",;\t|\"\n\r #-.%$='\0", "  ", '""', "Total", "sep=", "\ufeff", "1", "NA", "é", "---"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_damaged_text_is_read_or_refused_and_nothing_else(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(20):
        text = rng.choice([CLEAN, CLEAN.replace(",", "  "), CLEAN[: rng.randrange(80)], ""])
        for _ in range(rng.randrange(1, 12)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(SPLINTERS) + text[at + rng.choice([0, 0, 1, 9]) :]
        columns = rng.choice([None, None, list("abcde"), ["a"]])
        try:
            frame = open_table(written(tmp_path, text), FileOptions(), columns).whole()
            for name in frame.names:
                assert len(values(frame.read(name))) == frame.n_rows
        except GaintreeError as error:
            assert "\n" not in str(error)
