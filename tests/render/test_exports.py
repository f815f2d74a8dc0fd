"""SQL, Python and PMML give what `predict` gives."""

import datetime as dt
import math
import random
from functools import cache

import numpy as np
import pytest
from export_engines import ENGINES, SQL_ENGINES, from_library, on_engines, on_googlesql
from hand_trees import X, category, chain, fork, leaf, model_of, node, one_class_a_branch
from random_trees import STYLES, random_model, random_rows
from shared_data import needs_shared, public_table, table_names

import gaintree
from gaintree.tree.column import Column, Kind
from gaintree.tree.split import BLEND, Split

every_engine = on_engines(ENGINES)
every_database = on_engines(SQL_ENGINES)
AWKWARD = (
    *("", " ", "a", "A", "a ", " a", "á", "a b", "a  b", "a,b", "kid's", 'say "hi"', "a\\b", "\\"),
    *("\\'; --", "a\nb", "a\r\nb", "a\tb", "${x}", "%s", "?", "*/", "]]>", "&amp;", "密度", "😀"),
    *("\u202e", "\x9b", "NULL", "None", "NaN", '"""', "{0}", "{{ x }}"),
)


RUNNERS = {**ENGINES, "googlesql": on_googlesql}
pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")  # the rows are odd ones


def to_the_millisecond(cell):
    """A duration as finely as Trino holds one. Any other cell stays as it is."""
    return cell - cell % dt.timedelta(milliseconds=1) if isinstance(cell, dt.timedelta) else cell


def assert_agrees(engine, model, rows, types=None, output="prediction"):
    if engine == "mysql":  # it holds no infinity
        rows = [row for row in rows if not {math.inf, -math.inf} & set(row.values())]
    if engine == "trino":
        rows = [{name: to_the_millisecond(cell) for name, cell in row.items()} for row in rows]
    assert RUNNERS[engine](model, rows, types, output) == from_library(model, rows, output)


def assert_all_outputs_agree(engine, model, rows):
    for output in ("prediction", "node", *["probability"] * bool(model.schema.classes)):
        assert_agrees(engine, model, rows, output=output)


def cells(values, name="x"):
    return [{name: value} for value in values]


def one_branch_each(column):
    groups = tuple((code,) for code in range(len(column.categories)))
    return one_class_a_branch(column, Split(0, len(groups), groups=groups))


@every_engine
@pytest.mark.parametrize("style", STYLES)
def test_random_trees(engine, style):
    for seed in range(8):
        regression = seed % 4 == 3 and style != "c4.5"
        model = random_model(seed, style, regression, seed % 2, n_splits=seed * 6, varied=seed < 4)
        rows = random_rows(seed, model.schema, 150)
        for row in rows[::7]:
            row[model.schema.columns[seed % 2].name] = math.nan
        check = assert_all_outputs_agree if seed < 4 else assert_agrees
        check(engine, model, rows)


@pytest.mark.engine
@pytest.mark.parametrize("style", STYLES)
def test_random_trees_on_googlesql(style):
    model = random_model(STYLES.index(style), style, hostile=True, n_splits=15, varied=True)
    assert_all_outputs_agree("googlesql", model, random_rows(0, model.schema, 40))


@every_engine
def test_costs_and_cutoffs_decide_blended_rows_too(engine):
    for seed in range(12):
        model = random_model(seed, "c4.5", n_splits=4, varied=True)
        rng = random.Random(seed)
        rows = random_rows(seed, model.schema, 60)
        rows = [{name: rng.choice((cell, None)) for name, cell in row.items()} for row in rows]
        assert_agrees(engine, model, rows)


@every_database
@pytest.mark.parametrize("blank", [0, BLEND])
def test_sql_drops_a_split_whose_branches_give_one_output(engine, blank):
    alike = fork(Split(1, 2, (5.0,), blank=blank), leaf(1, 2), leaf(1, 9))
    root = fork(Split(0, 2, (0.0,), blank=0), leaf(30, 1), alike)
    model = model_of(root, X, Column("needless", Kind.NUMBER)).with_decision(positive="yes")
    assert "needless" not in model.to_sql()
    assert "needless" in model.to_sql(output="probability")
    assert "needless" in model.to_sql(output="node")
    never = model.with_decision(cutoff=0.95)
    assert never.to_sql() == "'no'"
    rows = [{"x": x, "needless": z} for x in (0.0, 1.0, None) for z in (5.0, 6.0, None)]
    assert_all_outputs_agree(engine, model, rows)
    assert_agrees(engine, never, rows)


@every_database
def test_sql_keeps_a_split_at_which_a_row_stops_with_another_answer(engine):
    root = node(np.array([9.0, 2.0]), Split(0, 2, (0.0,)), [leaf(0, 1), leaf(0, 1)])
    assert ENGINES[engine](model_of(root, X), cells([0.0, 1.0, None])) == ["yes", "yes", "no"]


@pytest.mark.parametrize("style", ["id3", "cart", "compact"])
def test_no_case_of_a_prediction_has_only_one_result(style):
    for seed in range(30):
        blocks = []
        for line in random_model(seed, style, n_splits=30).to_sql().splitlines():
            if line.endswith("CASE"):
                blocks.append(set())
            elif line.endswith("END"):
                results = blocks.pop()
                assert len(results) > 1
                blocks[-1:] = [outer | results for outer in blocks[-1:]]
            elif blocks:
                blocks[-1].add(line.split()[-1])


def algorithms_for(name):
    """Every table gets the default tree, and one other kind in turn."""
    if name in table_names("regression"):
        return [{"task": "regression"}, {"task": "regression", "algorithm": "cart", "max_depth": 7}]
    other = ("c4.5", "id3", "cart")[table_names("classification").index(name) % 3]
    return [{"task": "classification"}, {"task": "classification", "algorithm": other}]


@cache
def public_cases(name):
    table = public_table(name).sample(frac=1, random_state=0)
    inputs = table.drop(columns="target").tail(150).astype(object)
    with_blanks = inputs.mask(np.random.default_rng(0).random(inputs.shape) < 0.1)
    rows = [
        row
        for part in (inputs, with_blanks)
        for row in part.where(part.notna(), None).to_dict("records")
    ]
    types = dict.fromkeys(table.select_dtypes("float").columns, "DOUBLE PRECISION")
    training = table.head(min(600, len(table) * 3 // 4))
    return [(gaintree.learn(training, **options), rows, types) for options in algorithms_for(name)]


@needs_shared
@pytest.mark.parametrize(
    "engines",
    [[*SQL_ENGINES, "python"], pytest.param(["pypmml", "jpmml"], marks=pytest.mark.engine)],
    ids=["programs", "pmml"],
)
@pytest.mark.parametrize("name", table_names("classification") + table_names("regression"))
def test_public_tables(name, engines):
    for case in public_cases(name):
        for engine in engines:
            assert_agrees(engine, *case)


@every_engine
def test_every_threshold_is_read_back_exactly(engine):
    rng = random.Random(0)
    cuts = {5e-324, 2.2250738585072014e-308, 1.7e308, 0.3, 0.1 + 0.2, 2.0**53, 1e22, 1e23, 0.5}
    cuts |= {round(rng.uniform(-1, 1), rng.randint(1, 17)) for _ in range(100)}
    cuts |= {rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300) for _ in range(100)}
    model = one_class_a_branch(X, Split(0, len(cuts) + 1, tuple(sorted(cuts))))
    beside = [math.nextafter(cut, way) for cut in cuts for way in (-math.inf, math.inf)]
    assert_agrees(engine, model, cells([*cuts, *beside]))


@every_database
def test_narrow_and_wide_columns_are_compared_as_float64(engine):
    model = one_class_a_branch(X, Split(0, 3, (0.1, 2.0**53)))
    assert_agrees(engine, model, cells([2**53 + 1, 2**53 + 2]), {"x": "BIGINT"})
    assert_agrees(engine, model, cells([float(np.float32(0.1))]), {"x": "REAL"})
    assert_agrees(engine, model, cells([0.1, 0.11]), {"x": "DECIMAL(9, 2)"})


@every_engine
@pytest.mark.parametrize("blank", [0, BLEND])
def test_awkward_text_as_categories_and_labels(engine, blank):
    values = tuple(sorted(AWKWARD))
    column = category("x", *values)
    rows = cells([*values, "other", None])
    leaves = [leaf(*counts) for counts in np.eye(len(values))]
    split = Split(0, len(values), groups=tuple((i,) for i in range(len(values))), blank=blank)
    assert_agrees(engine, model_of(fork(split, *leaves), column, classes=values), rows)
    halves = (tuple(range(0, len(values), 2)), tuple(range(1, len(values), 2)))
    assert_agrees(engine, one_class_a_branch(column, Split(0, 2, groups=halves)), rows)


@every_engine
@pytest.mark.parametrize("blank", [0, BLEND])
def test_awkward_text_in_a_shared_out_row(engine, blank):
    """A blank in the first column sends parts of the row to tests of the second."""
    values = tuple(sorted(AWKWARD))
    split = Split(1, len(values), groups=tuple((i,) for i in range(len(values))), blank=blank)
    below = fork(split, *(leaf(*counts * 9) for counts in np.eye(len(values))))
    root = fork(Split(0, 2, (0.0,), blank=BLEND), below, leaf(*np.ones(len(values))))
    model = model_of(root, X, category("c", *values), classes=tuple(range(len(values))))
    assert_agrees(engine, model, [{"x": None, "c": value} for value in (*values, "other", None)])


@every_engine
def test_awkward_names(engine):
    names = (text for text in AWKWARD if text not in ("", "\x9b"))
    if engine == "mysql":
        names = (text for text in names if not text.endswith((" ", "😀")))
    for name in (*names, "scores", "blend", "y", "a`b", "a.b", "row"):
        split = Split(0, 4, (0.0, 1.0, 2.0), blank=BLEND)
        root = fork(split, *(leaf(*counts) for counts in np.diag([1, 2, 4, 3])))
        model = model_of(root, Column(name, Kind.NUMBER), classes=tuple("abcd"))
        assert_agrees(engine, model, cells([0.0, 1.0, 9.0, None], name))


@every_engine
@pytest.mark.parametrize("labels", [(0.5, 1.0, 77.0), (0, 1, 2**40), (-1, 77, 2**53 + 1)])
def test_numbers_as_categories_and_labels(engine, labels):
    split = Split(0, 3, groups=((0,), (1,), (2,)))
    root = fork(split, *(leaf(*counts) for counts in np.eye(3)))
    model = model_of(root, category("x", *labels), classes=labels)
    if engine != "jpmml" or max(labels) < 2**53:  # its integers have 32 bits
        assert ENGINES[engine](model, cells(labels)) == list(labels)


@every_engine
def test_spellings_match_their_category(engine):
    model = one_branch_each(category("x", "blue", "red", spellings={"Red": 1, "red ": 1}))
    assert ENGINES[engine](model, cells(["Red", "red ", "RED", "blue"])) == [1, 1, 1, 0]


@on_engines(RUNNERS)
@pytest.mark.parametrize(
    "values",
    [
        ("Basic", "Gold"),
        ("Gold", "MB", "Mb"),
        ("A", "Gold", "a", "a "),
        ("a  b", "a b"),
        ("", "Gold"),
        ("1", "2"),
    ],
)
def test_case_and_spaces_matter_only_where_they_tell_categories_apart(engine, values):
    n = len(values)
    split = Split(0, n + 1, groups=(*((code,) for code in range(n)), ()), blank=n, saw_blank=True)
    model = one_class_a_branch(category("x", *values), split)
    changes = (str, str.upper, str.lower, " {} ".format, "{} ".format)
    texts = [change(value) for value in (*values, "other") for change in changes]
    assert_agrees(engine, model, cells([*texts, "", "  ", None]))


@on_engines(RUNNERS)
def test_other_alphabets(engine):
    values = tuple(sorted(("École", "İz", "Iz", "ΟΔΟΣ", "Straße", "STRASSE", "Ёж", "ёж")))
    model = one_branch_each(category("x", *values))
    assert_agrees(engine, model, cells([*values, *(f" {value}" for value in values), "ÉCOLE"]))
    if engine not in ("sqlite", "postgres"):  # SQLite lowers only ASCII, as a C locale does
        assert_agrees(engine, model, cells(["école", "STRAßE", "ЁЖ"]))


@on_engines(RUNNERS)
def test_durations(engine):
    cuts = (-90.0, 0.1, 3900.0, 86_400.000001)
    model = one_class_a_branch(Column("x", Kind.DURATION), Split(0, 5, cuts))
    waits = [dt.timedelta(seconds=cut, microseconds=us) for cut in cuts for us in (-1, 0, 1)]
    assert_agrees(engine, model, cells([*waits, None]))
    if engine in ("duckdb", "postgres", "googlesql", "mysql"):
        times = [dt.time(1, 5), dt.time(1, 5, 0, 1), dt.time(0, 0, 0, 100_000), None]
        assert_agrees(
            engine, model, cells(times), {"x": "TIME(6)" if engine == "mysql" else "TIME"}
        )
    if engine in ("sqlite", "python"):
        texts = [*map(str, waits), "-0:01:30", "-1 days +23:58:30", "0 days 01:05:00", "25:00"]
        assert_agrees(engine, model, cells(texts), {"x": "TEXT"})


@every_engine
def test_whole_numbers_stay_distinct_above_2_to_the_53(engine):
    model = one_branch_each(category("x", 2**53, 2**53 + 1))
    assert ENGINES[engine](model, cells([2**53, 2**53 + 1, 2**53 + 2])) == [0, 1, 2]


@every_engine
def test_numbered_categories_in_a_float_column(engine):
    split = Split(0, 3, groups=((0,), (1, 2), ()), blank=2, unseen=0, saw_blank=True)
    model = one_class_a_branch(category("x", 1, 2, 3), split)
    rows = cells([1.0, 2.0, 2.5, math.nan, None])
    assert ENGINES[engine](model, rows, {"x": "DOUBLE PRECISION"}) == [0, 1, 0, 2, 2]


@every_engine
def test_a_column_of_numbers_and_words(engine):
    model = one_branch_each(category("x", 2, 3, "5more"))
    assert ENGINES[engine](model, cells(["2", "3", "5more", "4"])) == [0, 1, 2, 3]


@on_engines(RUNNERS)
def test_text_from_a_file_that_an_engine_loaded_as_another_type(engine):
    model = one_branch_each(category("x", "FALSE", "TRUE"))
    assert_agrees(engine, model, cells([True, False, None]), {"x": "BOOLEAN"})
    model = one_branch_each(category("x", "1", "2"))
    assert_agrees(engine, model, cells([1, 2, 3, None]), {"x": "BIGINT"})
    assert_agrees(engine, model, cells([1.0, 2.0, 2.5, None]), {"x": "DOUBLE PRECISION"})
    model = one_branch_each(category("x", "1.50", "2.5"))
    assert_agrees(engine, model, cells([1.5, 2.5, 3.0, None]), {"x": "DOUBLE PRECISION"})


@on_engines(["duckdb", "postgres", "googlesql"])
def test_yes_and_no_that_an_engine_loaded_as_truth_values(engine):
    model = one_branch_each(category("x", "No", "Yes"))
    assert RUNNERS[engine](model, cells([False, True, None]), {"x": "BOOLEAN"}) == [0, 1, 2]


@on_engines(["duckdb", "sqlite"])
def test_a_case_blind_collation_changes_nothing(engine):
    model = one_branch_each(category("x", "Red", "red"))
    assert_agrees(engine, model, cells(["Red", "red", "RED"]), {"x": "TEXT COLLATE NOCASE"})


@on_engines(["sqlite", "python"])
def test_numbers_that_were_imported_as_text(engine):
    model = one_class_a_branch(X, Split(0, 2, (5.0,)))
    assert_agrees(engine, model, cells(["3", "5.0", "10", "", "NA"]), {"x": "TEXT"})


@on_engines([*SQL_ENGINES, "python", "googlesql"])
def test_dates_whatever_the_zone_and_type(engine):
    midnight = dt.datetime(2020, 1, 5, tzinfo=dt.UTC)
    model = one_class_a_branch(Column("x", Kind.DATE), Split(0, 2, (midnight.timestamp(),)))
    zone = dt.timezone(dt.timedelta(hours=2))
    moments = [(midnight + dt.timedelta(microseconds=us)).astimezone(zone) for us in (-1, 0, 1)]
    assert RUNNERS[engine](model, cells(moments), {"x": "TIMESTAMPTZ"}) == [0, 0, 1]
    days = [dt.date(2020, 1, 5), dt.date(2020, 1, 6), None]
    assert RUNNERS[engine](model, cells(days), {"x": "DATE"}) == [0, 1, 2]


@every_engine
@pytest.mark.parametrize("classes", [2, 5])
def test_a_tie_between_blended_classes_goes_to_the_first(engine, classes):
    counts = np.zeros((3, classes))
    counts[[0, 1, 2], [-1, -1, -2]] = 0.1, 0.2, 0.3
    root = fork(Split(0, 3, (0.0, 1.0), blank=BLEND), *(leaf(*row) for row in counts))
    model = model_of(root, X, classes=tuple(range(classes)))
    assert ENGINES[engine](model, cells([None, 0.0])) == [classes - 2, classes - 1]


@every_engine
def test_a_very_deep_tree(engine):
    assert_agrees(engine, chain(2500), cells([0.0, 1.0, 777.0, 2499.0, 2500.0, None]))


@every_engine
def test_a_deep_tree_that_blends(engine):
    assert_agrees(engine, chain(40, BLEND), cells([0.0, 39.0, 40.0, None]))


def test_blending_takes_space_in_proportion_to_the_tree():
    small, large = (len(chain(depth, BLEND).to_sql("duckdb")) for depth in (20, 80))
    assert large < 5 * small
