"""A cell of text has one value: alone, in bulk, in an exported module and in the report."""

import math
import random

import pytest
from browser.node import in_node

from gaintree.cells.conversion import as_floats
from gaintree.cells.frame import BLANK, UNSEEN
from gaintree.cells.parsing import BLANK_WORDS
from gaintree.cells.reader import CellReader
from gaintree.errors import GaintreeError
from gaintree.read.containers import open_frame
from gaintree.render.exports.python import MODULES
from gaintree.render.exports.python_cells import cell_readers
from gaintree.render.view.fields import cell_rules, grammar
from gaintree.tree.column import Column, Kind, Notation, Profile
from gaintree.tree.formatting import format_duration, format_value

REFUSED = "refused"


def number(notation=None, first=None, last=None, whole=False, blanks=()):
    profile = Profile(0, 0, first, last, whole=whole)
    return Column("x", Kind.NUMBER, notation=notation or Notation(), profile=profile, blanks=blanks)


def categories(*values, mark=None, blanks=(), **spellings):
    return Column("x", Kind.CATEGORY, values, spellings, Notation(mark), blanks=blanks)


COLUMNS = [
    number(blanks=("Oops", "-5", "0.125")),
    Column("x", Kind.DATE, profile=Profile(0, 0, 0, 1), blanks=("2024-03-14", "7")),
    categories("Gold", "2", blanks=("gld", "-5", "0.125")),
    categories(0, 1, blanks=("Oops", "-5", "1234")),
    number(Notation(".")),
    number(Notation(",")),
    number(None, 10, 6300, whole=True),
    number(Notation("."), 2700.5, 6300),
    number(Notation(percent=True), 0.05, 0.3),
    Column("x", Kind.DURATION),
    *(Column("x", Kind.DATE, notation=Notation(day_first=way)) for way in (None, True, False)),
    categories("Gold", "MB", "Mb", "a", "a ", "café", "two words", GLD=0),
    categories("007", "2", "5more", "NA", "TRUE", " "),
    categories(-5, 0, 1, 1234, 2**53, 2**53 + 1),
    categories(0.1, 0.125, 1.5, 1234, math.inf, mark=","),
    categories(False, True),
]
WORDS = [
    *("", " ", "oops", " OOPS", "true", "False ", "inf", "-Infinity", "1e999", "１２．５", "−2"),
    *("gold", " GOLD\t", "gld", "mb", " Mb", "a", "a ", " a", "A", "CAFE\u0301", "two\u00a0 words"),
    *("007", "7", "02", "2.0", "5MORE", "9007199254740993", "0.125", "0,125", "1.234", "1,234"),
    *("5.200", "5,200", "10", "10%", "12,34,567", "1 234,5", "1'234", "§5", "5 USD", "1_0", "e"),
    *("1:05:00", "-1:05", "2 days 01:00:00.25", "-1 day, 23:00:00", "-PT1H5M", "1.5 h", "5 m 3 s"),
    *("-1 min 30 s", "-1 min +30 s", "-5", "-1.5 days"),
    *BLANK_WORDS,
    *(word.upper() for word in BLANK_WORDS),
]
DAYS = [
    *("2024-03-14", "2024/3/4", "2024-03", "2024年3月14日", "14/03/2024", "3/14/24", "01.02.69"),
    *("1/2/2024", "2/2/55", "14th March 2024", "Thu, Mar. 14, 24", "Sept 2024", "2024-feb-30"),
    *("0000-01-01", "1969-12-31"),
]
CLOCKS = ["", "T01:02:03.1234567Z", " 1:05 PM", " 12:30 am", " 23:59:59 -05:30", " 25:00", " 24:00"]


def numerals(count):
    rng = random.Random(0)
    parts = (
        ["", "", "", "-", "+", "$", "-$", "€ ", "$-"],
        ["0", "1", "5", "12", "123", "1234", ""],
        ["", "", ".234", ",234", ".5", ",5", ".234,5", ",234.5", ",234,567", "."],
        ["", "", "", "", "%", " €", "e3", "e-2"],
    )
    texts = ["".join(map(rng.choice, parts)) for _ in range(count)]
    return [f"({text})" if rng.random() < 0.1 else text for text in texts]


def texts_for(column):
    if column.kind is Kind.DATE:
        return [
            *WORDS,
            "20240314",
            "20240314T05",
            "2024-03-14 05Z",
            *(day + clock for day in DAYS for clock in CLOCKS),
        ]
    return [*WORDS, *numerals(150)]


def outcome(read, *arguments):
    try:
        value = read(*arguments)
    except ValueError:
        return REFUSED
    return None if value != value else value


def expected(column):
    reader = CellReader(column)
    return {text: outcome(reader.read, text) for text in texts_for(column)}


@pytest.mark.parametrize("column", [column for column in COLUMNS if column.numeric])
def test_the_quick_ways_for_one_cell_agree_with_the_grammar(column):
    def in_a_frame(text):
        return as_floats(open_frame({"x": [text]}).read_as("x", column))[0]

    assert {text: outcome(in_a_frame, text) for text in texts_for(column)} == expected(column)


@pytest.mark.parametrize("column", COLUMNS)
def test_an_exported_module_gives_and_refuses_what_the_library_does(column):
    (expression,), source = cell_readers([column])
    module = {}
    exec(f"import {', '.join(MODULES)}\n{source}\nread = lambda row: {expression}", module)
    known = expected(column)
    if not column.numeric:
        values = {**dict(enumerate(column.categories)), BLANK: None, UNSEEN: module["UNSEEN"]}
        known = {text: values[code] for text, code in known.items()}
    assert {text: outcome(module["read"], {"x": text}) for text in known} == known


def test_the_report_gives_and_refuses_what_the_library_does():
    cases = [
        (cell_rules(column, list(map(format_value, column.categories))), texts_for(column))
        for column in COLUMNS
    ]
    answers = in_node(
        "cells/reader.js",
        """([grammar, cases]) => cases.map(([rules, texts]) =>
            texts.map((text) => String(cellReader(grammar, rules)(text))))""",
        [grammar(), cases],
    )
    for column, found in zip(COLUMNS, answers, strict=True):
        special = {"undefined": REFUSED, "null": None}
        if not column.numeric:
            special = {"null": BLANK, "-1": UNSEEN}
        values = [special[text] if text in special else float(text) for text in found]
        wanted = expected(column)
        if " " in column.categories:
            wanted[""] = BLANK  # an empty field, like an empty cell of a file
        assert dict(zip(texts_for(column), values, strict=True)) == wanted, column


def test_a_refusal_is_gaintrees_own():
    with pytest.raises(GaintreeError, match=r"'5,200' .* decimal point or a decimal comma"):
        CellReader(number()).read("5,200")


@pytest.mark.parametrize("seconds", [0, 0.25, 1e-6, -90, 3900, -90_061.5, 400 * 86_400])
def test_a_duration_is_read_as_the_tree_prints_it(seconds):
    assert CellReader(Column("x", Kind.DURATION)).read(format_duration(seconds)) == seconds
