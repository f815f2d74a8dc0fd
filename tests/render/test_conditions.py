import datetime as dt
import math
import random
import re

import pytest
from hand_trees import X, category
from random_trees import SIGNS, STYLES, as_number, random_model, random_rows, twin_node
from rule_readers import read_bound, reads_true

import gaintree
from gaintree.render.wording.conditions import clause, sentence_of
from gaintree.tree.column import Column, Kind, Profile
from gaintree.tree.conditions import SeenInNewRows, branch_conditions, complete_paths, joined
from gaintree.tree.formatting import (
    aligned,
    format_date,
    format_duration,
    format_estimate,
    format_member,
    format_number,
    format_share,
    format_value,
    format_weight,
)
from gaintree.tree.schema import Schema
from gaintree.tree.split import BLEND, Split

C = category("c", "a", "b", "c", "d,e")
GRADE = category("g", "A", "B", "C", "D", ordinal=True)
DATE = Column("d", Kind.DATE)
SIZE = category("s", "10-50", "<10", ">50")
DAYS = category("w", "Fri", "Mon", "Tues", "none", "Wed")
BITS = Column("b", Kind.NUMBER, profile=Profile(0, binary=True))


def conditions(column, split):
    return branch_conditions(Schema((column,), X, ()), split)


@pytest.mark.parametrize(
    ("column", "split", "wording"),
    [
        (X, Split(0, 3, (30.0, 50.5)), ["x <= 30", "30 < x <= 50.5", "x > 50.5"]),
        (X, Split(0, 3, (1.0,), blank=2, saw_blank=True), ["x <= 1", "x > 1", "x is blank"]),
        (X, Split(0, 2, (1.0,), blank=0, saw_blank=True), ["x <= 1 or blank", "x > 1"]),
        (X, Split(0, 2, (1.0,), blank=0), ["x <= 1", "x > 1"]),
        (X, Split(0, 2, (1.0,), blank=BLEND, saw_blank=True), ["x <= 1", "x > 1"]),
        (X, Split(0, 2, blank=1, saw_blank=True), ["x is not blank", "x is blank"]),
        (C, Split(0, 2, groups=((0, 1), (2, 3)), unseen=0), ["c in {a, b}", 'c in {c, "d,e"}']),
        (C, Split(0, 2, groups=((0,), (1, 2)), unseen=1, blank=1), ["c = a", "c != a"]),
        (C, Split(0, 2, groups=((0,), (1,)), unseen=1, blank=1), ["c = a", "c = b"]),
        (C, Split(0, 2, groups=((0, 1), ()), unseen=0, blank=1), ["c is not blank", "c is blank"]),
        (C, Split(0, 2, groups=((0,), ()), blank=1, saw_blank=True), ["c = a", "c is blank"]),
        (
            DATE,
            Split(0, 2, (0.0,)),
            ["d at or before 1970-01-01 00:00:00", "d after 1970-01-01 00:00:00"],
        ),
        (
            DATE,
            Split(0, 2, (math.nextafter(0, -1),)),
            ["d before 1970-01-01", "d on or after 1970-01-01"],
        ),
        (SIZE, Split(0, 2, groups=((2,), (0, 1)), unseen=1), ["s is >50", "s is not >50"]),
        (SIZE, Split(0, 2, groups=((0, 1), (2,))), ["s in {<10, 10-50}", "s is >50"]),
        (
            DAYS,
            Split(0, 2, groups=((0, 1, 3), (2, 4))),
            ["w in {Mon, Fri, none}", "w in {Tues, Wed}"],
        ),
        (Column("w", Kind.DURATION), Split(0, 2, (90.0,)), ["w <= 1 min 30 s", "w > 1 min 30 s"]),
        (X, Split(0, 3, (2005.0, 3e4)), ["x <= 2005", "2005 < x <= 30,000", "x > 30,000"]),
        (BITS, Split(0, 2, (0.0,), blank=1, saw_blank=True), ["b = 0", "b = 1 or blank"]),
        (GRADE, Split(0, 2, groups=((0,), (1, 2, 3)), unseen=1), ["g <= A", "g > A"]),
        (GRADE, Split(0, 3, groups=((0,), (1, 2), (3,))), ["g <= A", "A < g <= C", "g > C"]),
        (GRADE, Split(0, 3, groups=((0, 1), (2,), (3,))), ["g <= B", "g = C", "g > C"]),
        (GRADE, Split(0, 2, groups=((0, 2), (1, 3))), ["g in {A, C}", "g in {B, D}"]),
    ],
)
def test_wording(column, split, wording):
    assert list(map(str, conditions(column, split))) == wording


@pytest.mark.parametrize(
    ("column", "split", "words"),
    [
        (X, Split(0, 3, (3.0, 5.0)), ["at most 3", "over 3 and at most 5", "over 5"]),
        (X, Split(0, 2, (1.0,), blank=0, saw_blank=True), ["at most 1 (or blank)", "over 1"]),
        (
            X,
            Split(0, 2, (1.0,), blank=1, saw_blank=True, mostly_blank=True),
            ["at most 1", "blank (or over 1)"],
        ),
        (C, Split(0, 2, groups=((0, 1, 3), (2,))), ['a, b or "d,e"', "c"]),
        (
            C,
            Split(0, 2, groups=((0,), (1, 2)), unseen=1, blank=1, saw_blank=True),
            ["a", "not a (or is blank)"],
        ),
        (
            C,
            Split(0, 2, groups=((0,), (1,)), unseen=1, saw_other=True),
            ["a", "b (or a rare value)"],
        ),
        (
            category("c", "blank", "yes or no"),
            Split(0, 2, groups=((0,), (1,))),
            ['"blank"', '"yes or no"'],
        ),
        (GRADE, Split(0, 2, groups=((0, 1), (2, 3))), ["at most B", "above B"]),
        (SIZE, Split(0, 2, groups=((0, 1), (2,))), ["<10 or 10-50", ">50"]),
        (BITS, Split(0, 2, (0.0,)), ["0", "1"]),
    ],
)
def test_clauses(column, split, words):
    assert list(map(clause, conditions(column, split))) == [f"{column.name} is {x}" for x in words]


def test_a_rule_is_a_sentence():
    over = conditions(X, Split(0, 2, (30.0,)))[1]
    either = conditions(C, Split(0, 2, groups=((0, 1), (2, 3)), unseen=1))
    assert sentence_of([over, either[0]]) == "x is over 30 and c is a or b"
    assert clause(either[1].completed()) == "c is neither a nor b"


def test_merged_wording():
    above, below = conditions(X, Split(0, 2, (1.0,)))[1], conditions(X, Split(0, 2, (9.0,)))[0]
    assert str(above & below) == "1 < x <= 9"
    not_a = conditions(C, Split(0, 2, groups=((0,), (1, 2, 3)), unseen=1))[1]
    not_b = conditions(C, Split(0, 2, groups=((1,), (2, 3)), unseen=1))[1]
    assert str(not_a & not_b) == "c not in {a, b}"


def test_complete_wording():
    def complete(column, split):
        return [str(condition.completed()) for condition in conditions(column, split)]

    assert complete(X, Split(0, 2, (1.0,), blank=0)) == ["x <= 1 or blank", "x > 1"]
    assert complete(C, Split(0, 2, groups=((0,), (1,)), unseen=0)) == ["c != b", "c = b"]
    levels = Split(0, 2, groups=((0, 1), (2, 3)), blank=0, unseen=0)
    assert complete(GRADE, levels) == ["g <= B or unseen or blank", "g > B"]
    many = Split(0, 2, groups=((0,), tuple(range(2, 30))), unseen=0)
    assert complete(category("n", *range(30)), many)[0] == "n in {0, 1} or unseen"


def test_blanks_and_unseen_values_are_named_only_where_they_were_met():
    low = conditions(GRADE, Split(0, 2, groups=((0, 1), (2, 3)), blank=0, unseen=0))[0]
    assert str(low.completed(SeenInNewRows())) == "g <= B"
    assert str(low.completed(SeenInNewRows(blanks={"g"}))) == "g <= B or blank"
    assert str(low.completed(SeenInNewRows(unseen={"g"}, any_rows=True))) == "g <= B or unseen"
    rare = conditions(C, Split(0, 2, groups=((0,), (1, 2)), unseen=0, saw_other=True))[0]
    assert str(rare.completed(SeenInNewRows(any_rows=True))) == str(rare)
    only_a = conditions(C, Split(0, 2, groups=((0,), (1, 2)), unseen=0))[0]
    assert str(only_a.completed(SeenInNewRows())) == "c = a"
    assert str(only_a.completed(SeenInNewRows(any_rows=True))) == 'c in {a, "d,e"}'


def clause_is_true(text, column, cell):
    """The same as `reads_true`, for a condition in plain words."""
    main, _, aside = text.removeprefix(f"{column.name} is ").partition(" (or ")
    if cell is None:
        return main == "blank" or "blank" in aside
    unseen = not column.numeric and cell not in column.categories
    if main in ("blank", "nothing", "not blank", "an unseen value"):
        return main == "not blank" or (main == "an unseen value" and unseen)
    if unseen and "unseen" in aside:
        return True
    signs = {"over": ">", "above": ">", "after": ">", "on or after": ">=", "before": "<"}
    signs |= {"at most": "<=", "at or before": "<="}
    if sides := re.findall(f"({'|'.join(signs)}) (.*?)(?: and |$)", main):
        if unseen or column.kind is Kind.DATE:
            read = dt.datetime.fromisoformat
            return not unseen and all(SIGNS[signs[s]](cell, read(bound)) for s, bound in sides)
        x = column.categories.index(cell) if column.ordinal else as_number(cell)
        return all(SIGNS[signs[side]](x, read_bound(bound, column)) for side, bound in sides)
    denied, listed = re.fullmatch("(not |neither )?(.*)", main).groups()
    named = str(int(cell) if column.numeric else cell) in re.split(", | n?or ", listed)
    return named != bool(denied)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("write", "holds"), [(str, reads_true), (clause, clause_is_true)])
def test_a_row_meets_the_words_of_one_complete_rule_alone(style, write, holds):
    for seed in range(6):
        model = random_model(seed, style, n_splits=25, varied=True)
        paths = dict(complete_paths(model.schema, model.tree))
        for row in random_rows(seed, model.schema, 40):
            met = [
                model.tree.numbers[node]
                for node, path in paths.items()
                if all(holds(write(each), each.column, row[each.column.name]) for each in path)
            ]
            assert met == [twin_node(model, row)]


def test_an_or_is_bracketed_beside_another_condition():
    blank = conditions(X, Split(0, 2, (1.0,), blank=0, saw_blank=True))[0]
    level = conditions(GRADE, Split(0, 2, groups=((0, 1), (2, 3)), unseen=1))[1]
    assert joined([blank]) == "x <= 1 or blank"
    assert joined([blank, level.completed()]) == "(x <= 1 or blank) and (g > B or unseen)"


@pytest.mark.parametrize("algorithm", ["compact", "id3", "c4.5", "cart", "optimal"])
@pytest.mark.parametrize("hours", [0, 7])
def test_a_date_cut_is_true_of_every_time_of_day(algorithm, hours):
    first = dt.datetime(2013, 12, 1)
    days = [first + dt.timedelta(days=day, hours=hours) for day in range(-40, 31)]
    table = {"d": days, "late": [day >= first for day in days]}
    model = gaintree.learn(table, "late", algorithm=algorithm)
    words = [rule.conditions for rule in model.to_rules()]
    assert words == [("d before 2013-12-01",), ("d on or after 2013-12-01",)]
    times = [first - dt.timedelta(hours=14), first - dt.timedelta.resolution, first]
    assert model.predict({"d": times}).tolist() == [False, False, True]
    assert model.explain({"d": times[0]}).steps[0].endswith(", which is before 2013-12-01.")
    assert "< 1385856000 " in model.to_sql()


def test_months_that_are_text_are_listed_in_their_order():
    months = ["April", "August", "February", "January", "October"] * 20
    table = {"m": months, "y": [month in ("April", "January", "October") for month in months]}
    words = [rule.conditions for rule in gaintree.learn(table, "y").to_rules()]
    assert words == [("m in {January, April, October}",), ("m in {February, August}",)]


def test_durations():
    assert [format_duration(x) for x in (0, 0.25, -61.5, 3900, 86_400 * 1045, math.inf)] == [
        *("0 s", "0.25 s", "-1 min 1.5 s", "1 h 5 min", "1,045 d", "inf s")
    ]


def test_a_printed_number_is_the_number():
    rng = random.Random(0)
    for number in (0.1 + 0.2, 1e22, *(rng.random() * 10.0**e for e in range(-300, 300, 7))):
        assert float(format_number(number)) == number
    assert [format_number(x) for x in (30.0, 0.3815, -math.inf)] == ["30", "0.3815", "-inf"]


def test_dates():
    assert format_date(1_578_182_400.0) == "2020-01-05"
    assert format_date(1_578_186_000.0) == "2020-01-05 01:00:00"
    assert format_date(-0.25) == "1969-12-31 23:59:59.75"


def test_odd_text_stays_distinct_and_inert():
    texts = ["", '""', " ", "a", "a ", "a\nb", "a\\nb", '"a\\nb"', "\x1b[2J", "\u202e", "\ud800"]
    written = [format_value(text) for text in texts]
    assert len(set(written)) == len(texts)
    assert all(text and text.isprintable() for text in written)
    assert [format_value(text) for text in ("kid's", "a,b", "R&D")] == ["kid's", "a,b", "R&D"]
    assert format_member("a,b") == '"a,b"'


def test_rounding_never_hides_what_matters():
    assert [format_share(x) for x in (0, 1e-5, 0.5, 0.99999, 1)] == [
        *("0%", "<0.1%", "50%", ">99.9%", "100%")
    ]
    assert [format_weight(x) for x in (0, 0.004, 2.5, 100)] == ["0", "0.004", "2.5", "100"]
    assert format_estimate(1e9 + 0.1234, 0.05) == "1,000,000,000.123"
    assert format_estimate(23.456789, 5) == "23.46"


def test_chinese_is_aligned_by_its_width():
    assert list(aligned([["纹理", "是"], ["a", "1"]])) == ["纹理  是", "a      1"]
