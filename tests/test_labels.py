"""Labels are shown wherever people read, and change nothing else."""

import csv
import io
import json
import pickle
import random
import re
from dataclasses import asdict
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from event_tables import customers, policies
from large_tables import assert_same
from pictures.shapes import HOSTILE, LONG, UNPRINTABLE
from random_trees import STYLES, random_model, random_rows
from sklearn.model_selection import cross_val_score
from studio_client import Page

import gaintree
from gaintree import GaintreeError
from gaintree.cells.frame import Hints
from gaintree.cli import run
from gaintree.formats import FORMATS
from gaintree.model import explanation_pieces, saved_text
from gaintree.read.containers import open_frame
from gaintree.sklearn import TreeClassifier
from gaintree.tree.column import Column, Kind, Profile
from gaintree.tree.conditions import Condition

AGREEMENT = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
LABELS = {
    "sex": "Sex",
    ("sex", 1): "Male",
    ("sex", 2): "Female",
    "trst": "Trust",
    **{("trst", code): label for code, label in enumerate(AGREEMENT, 1)},
    "dom": "Home",
    ("dom", "a"): "City",
    ("dom", "b"): "Town",
    ("dom", "c"): "Farm",
    "eduyrs": "Years of education",
    "vt": "Ballot",
    ("vt", 1): "Voted",
    ("vt", 2): "Stayed home",
}
NAMES = re.compile(r"\b(sex|trst|dom|eduyrs|vt)\b")
QUESTION = LONG[0].strip()


def survey(n=1500):
    """`vt` follows `sex`, `trst` and `dom`, and not `eduyrs`."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"sex": rng.integers(1, 3, n), "trst": rng.integers(1, 6, n)})
    table["dom"], table["eduyrs"] = rng.choice(list("abc"), n), rng.integers(6, 20, n)
    voted = np.where(table.trst <= 2, table.sex == 1, table.dom != "c")
    return table.assign(vt=np.where(voted, 1, 2))


SURVEY = survey()


def learned(labels=LABELS, data=SURVEY, **options):
    return gaintree.learn(data, "vt", algorithm="cart", labels=labels, **options)


def codebook(labels=LABELS):
    rows = [(*key, x) if type(key) is tuple else (key, None, x) for key, x in labels.items()]
    return pd.DataFrame(rows, columns=["column", "value", "label"])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SURVEY.to_csv("survey.csv", index=False)
    codebook().to_csv("codebook.csv", index=False)
    learned(None).save("plain.json")
    return tmp_path


# Where they come from


def test_a_codebook_gives_what_a_dict_does(folder):
    expected = learned().schema
    whole_survey = codebook(LABELS | {"absent": "Absent", ("dom", "z"): "Boat", ("sex", 9): "None"})
    whole_survey.to_csv("whole.csv", index=False)
    shouted = whole_survey.assign(column=whole_survey.column.str.upper()).rename(columns=str.title)
    for labels in ("codebook.csv", folder / "whole.csv", shouted, codebook().to_dict("list")):
        assert learned(labels).schema == expected
    assert learned(None).with_labels("codebook.csv").schema == expected


def test_a_codebook_s_cells_are_read_as_they_are_written(tmp_path):
    path = tmp_path / "codebook.csv"
    path.write_text('column,value,label\nx,NA,None\nx,01,NA\nx,1,"two\n  lines"\nx,b,\n')
    model = gaintree.learn({"x": ["NA", "01", "1", "b"], "y": list("pqrs")}, labels=path)
    assert model.schema.columns[0].value_labels == {"NA": "None", "01": "NA", "1": "two lines"}


def test_the_user_s_labels_come_before_a_file_s():
    frame = open_frame(SURVEY)
    frame.hints = Hints(labels=LABELS | {"absent": "Absent", ("dom", "z"): "Boat"})
    assert learned(None, frame).schema == learned().schema
    text = str(learned({"sex": "Gender", ("sex", 1): "Man", "dom": None}, frame))
    assert all(each in text for each in ("Gender = Man", "Gender = Female", "dom = Farm"))
    assert learned(False, frame).schema == learned(None).schema


@pytest.mark.parametrize("min_leaf", [None, 400])
def test_a_streamed_table_has_the_same_labels(tmp_path, min_leaf):
    table = pd.concat([SURVEY] * 20).assign(row=np.arange(30_000) % 251 / 7)
    table.iloc[:3, 1], table.iloc[:3, 2] = 6, "d"
    table.to_parquet(tmp_path / "large.parquet", index=False)
    labels = LABELS | {("trst", 6): "Rare", ("dom", "d"): "Boat"}
    streamed, whole = (
        learned(labels, tmp_path / "large.parquet", memory_limit=limit, min_leaf=min_leaf)
        for limit in ("1MB", None)
    )
    assert_same(streamed, whole)
    assert (6 in whole.schema.columns[1].value_labels) == (min_leaf is None)


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ({"eduyr": "Years"}, "'eduyr', which is not a column. Did you mean 'eduyrs'"),
        ({("dom", "aa"): "City"}, "value 'aa', which column 'dom' does not have. Did you mean 'a'"),
        ({("sex", 3): "Male"}, "value 3.*run from 1 to 2"),
        ({("sex", 1): "Male", ("sex", "two"): "Female"}, "value 'two'"),
        ({("vt", 0): "No"}, "value 0, which column 'vt'"),
        ({("sex", 1): "Male", ("sex", "1"): "Man"}, "both 'Male' and 'Man'"),
        ({"sex": {1: "Male"}}, "one text for 'sex'"),
        ({("sex", None): "Unknown"}, "cannot label the blanks"),
        (codebook({"age": "Age"}), r"is for other columns \('age'\)"),
        (codebook().rename(columns={"label": "text"}), "the columns column, value and label"),
        (codebook().assign(label=None), "has no labels"),
        (codebook().assign(column=None), "a label without a column"),
        ("absent.csv", "codebook in `labels` cannot be read. There is no file"),
        (True, "codebook in `labels` cannot be read"),
    ],
)
def test_a_mistake_is_refused(labels, words):
    with pytest.raises(GaintreeError, match=words):
        learned(labels)
    with pytest.raises(GaintreeError, match=words):
        learned(None).with_labels(labels)


def test_a_dict_may_have_spare_levels_blanks_and_columns_that_are_not_learned_from():
    spare = {("dom", "z"): "Boat", ("trst", 9): "Refused", ("eduyrs", 99): "Refused", "w": "Weight"}
    model = learned(LABELS | spare, SURVEY.assign(w=1), weights="w", blanks=[99])
    assert str(model) == str(learned())
    assert str(model.with_labels(spare | LABELS)) == str(model)


def test_an_estimator_s_fold_may_lack_a_labelled_value():
    X = SURVEY.drop(columns="vt")
    X.loc[0, "dom"] = "d"
    tree = TreeClassifier("cart", labels={("dom", "d"): "Boat", "sex": "Sex", "vt": "Ballot"})
    assert min(cross_val_score(tree, X, SURVEY.vt, cv=2, error_score="raise")) > 0.99
    assert "THEN Ballot = 1" in str(tree.fit(X, SURVEY.vt).model_.to_rules())


# How they read


def test_every_view_has_the_labels_and_no_name():
    model, row = learned(), SURVEY.iloc[0].to_dict()
    editor = gaintree.edit(SURVEY, model=model)
    result = gaintree.evaluate(SURVEY, "vt", folds=2, algorithm="cart", labels=LABELS)
    views = [model, model.to_rules(), model.segments(SURVEY), model.splits(), model.explain(row)]
    views += [model.to_svg(), model.to_dot(), model.to_mermaid(), result, result.to_html()]
    views += [editor, editor.candidates(1), editor.profile(1, "trst"), editor.profile(1, "dom")]
    views += [gaintree.gains(SURVEY, "vt", labels=LABELS)]
    for text in map(str, views):
        assert not NAMES.search(text), text
        assert re.search("Trust|Home|Ballot", text), text
    assert "Sex = Male -> Voted" in str(model)
    assert "Sex = Male THEN Ballot = Voted" in str(model.to_rules())


def scale(labels, first=1, last=5, whole=True):
    profile = Profile(0, first=first, last=last, whole=whole)
    return Column("x", Kind.NUMBER, profile=profile, value_labels=labels)


FULL, ENDS = scale(dict(enumerate(AGREEMENT, 1))), scale({0: "Left", 10: "Right"}, 0, 10)


@pytest.mark.parametrize(
    ("column", "low", "high", "text"),
    [
        (scale({1: "Male", 2: "Female"}, last=2), None, 1, "x = Male"),
        (scale({1: "Male", 2: "Female"}, last=2), 1.5, None, "x = Female"),
        (scale({1: "Male"}, last=2), 1, None, "x > 1 (Male)"),
        (FULL, None, 2, "x <= 2 (Disagree)"),
        (FULL, 2.5, None, "x > 2.5 (3 = Neutral)"),
        (FULL, 2, 3, "x = Neutral"),
        (FULL, 1, 4, "1 (Strongly disagree) < x <= 4 (Agree)"),
        (FULL, None, np.inf, "x <= inf (5 = Strongly agree)"),
        (FULL, -np.inf, 1, "x = Strongly disagree"),
        (ENDS, None, 4, "x <= 4 (0 = Left)"),
        (ENDS, 4, None, "x > 4 (10 = Right)"),
        (ENDS, 3, 6, "3 < x <= 6"),
        (scale({0: "None"}, 0, 900, whole=False), None, 0, "x <= 0 (None)"),
        (scale({0: "None"}, 0, 900), None, 30, "x <= 30"),
    ],
)
def test_a_cut_of_numbers_names_only_what_is_true(column, low, high, text):
    assert str(Condition(column, True, low, high)) == text


def test_an_explanation_says_why_a_code_outside_the_labels_goes_its_way():
    model = learned(split_first="trst")

    def steps(sex, trst):
        return model.explain({"sex": sex, "trst": trst, "dom": "a"}).steps

    assert steps(1, 2) == (
        "Trust is 2 (Disagree), which is at most 2.5 (2 = Disagree).",
        "Sex is Male.",
    )
    assert steps(0, 1.2)[1] == "Sex is 0, which is at most 1.5 (1 = Male)."


def test_what_shares_a_label_stays_apart():
    labels = {"sex": "Same", "trst": "Same", "dom": "eduyrs", ("dom", "a"): "c", ("dom", "b"): "c"}
    sex, trust, home, _ = learned(labels).schema.columns
    assert (sex.label, trust.label, home.label) == ("Same (sex)", "Same (trst)", "eduyrs (dom)")
    assert home.value_labels == {"a": "c (a)", "b": "c (b)"}


def test_a_date_s_parts_and_a_formula_s_inputs_take_their_labels():
    days = pd.date_range("2024-01-01", periods=600)
    table = pd.DataFrame(
        {"d": days, "a": np.arange(600) % 11 + 1.0, "b": np.arange(600) % 13 + 1.0}
    )
    table["y"] = (days.day_of_week > 4) & (table.a / table.b > 1)
    labels = {
        "d": "Order date",
        "a": "Loan",
        "b": "Price",
        "r": "Ratio",
        ("weekday of d", "Sat"): "Sa",
    }
    model = gaintree.learn(table, "y", algorithm="compact", derive={"r": "a / b"}, labels=labels)
    text = str(model.explain({"d": "2024-01-06", "a": 4, "b": 2}))
    assert "weekday of Order date is Sa (Order date 2024-01-06)" in text
    assert "Ratio is 2 (Loan 4 / Price 2)" in text
    assert "weekday of Day in" in str(model.with_labels({"d": "Day"}))


def test_a_rate_is_worded_by_its_exposure_s_label():
    table = policies().rename(columns={"years": "e"})
    labels = {"e": "Cover", "claims": "Accidents"}
    rates = gaintree.learn(table, "claims", exposure="e", labels=labels)
    assert "Accidents per unit of Cover" in rates.to_svg()


def test_a_time_is_worded_by_the_labels_of_its_event_and_its_duration():
    table = customers().rename(columns={"months": "t"})
    labels = {"t": "Tenure", "left": "Status", ("left", 1): "Cancelled"}
    model = gaintree.learn(table, "left", duration="t", horizon=12, labels=labels)
    assert "chance of Status = Cancelled by Tenure 12" in str(model.segments())
    churn = model.with_labels({"left": "Churn", ("left", 1): "Yes"})
    assert "chance of Churn by Tenure 12" in str(churn.segments())


def test_a_list_for_positive_is_called_by_its_values_labels():
    model = gaintree.learn(SURVEY, "trst", positive=[4, 5], labels=LABELS)
    assert model.classes == ["4 or 5", "other"]
    assert "Agree or Strongly agree" in str(model)
    assert "Agree or Fully" in str(model.with_labels({("trst", 5): "Fully"}))
    assert "% Trusts" in str(model.with_labels({("trst", "4 or 5"): "Trusts"}).with_labels({}))


def test_a_long_label_wraps_whole_and_is_cut_short_only_where_it_is_repeated():
    model = learned({"trst": QUESTION, "vt": QUESTION.upper()})
    assert max(map(len, str(model).splitlines())) < 140
    assert QUESTION in " ".join(str(model).replace("|", " ").split())
    texts = ElementTree.fromstring(model.to_svg()).iter("{http://www.w3.org/2000/svg}text")
    drawn = " ".join("".join(each.itertext()) for each in texts)
    assert QUESTION in drawn
    assert QUESTION.upper() in drawn
    assert "“the number of years that the … us, as of the last survey” (trst)" in str(
        model.splits()
    )


# What they leave alone


def random_labels(seed, schema, texts):
    rng, labels = random.Random(seed), {}
    for column in (*schema.columns, schema.target):
        labels[column.name] = rng.choice(texts)
        values = (0, 1, 2) if column.kind is Kind.NUMBER else column.categories
        labels |= {(column.name, value): rng.choice(texts) for value in values if value != ""}
    return labels


def figures(records):
    words = ("text", "conditions", "rule")
    return [{k: v for k, v in asdict(each).items() if k not in words} for each in records]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(3))
def test_hostile_labels_change_only_the_wording_and_stay_text(style, seed, tmp_path):
    regression = style in ("cart", "compact") and seed == 0
    plain = random_model(seed, style, regression, hostile=seed == 1, varied=True)
    model = plain.with_labels(random_labels(seed, plain.schema, HOSTILE + UNPRINTABLE + LONG))
    model.save(tmp_path / "model.json")
    assert str(gaintree.load(tmp_path / "model.json")) == str(model) != str(plain)

    rows = random_rows(seed, plain.schema, 40)
    for method in ("predict", "apply"):
        assert getattr(model, method)(rows).tolist() == getattr(plain, method)(rows).tolist()
    for name in ("classes", "importances", "positive", "options"):
        assert getattr(model, name) == getattr(plain, name)
    for method in ("to_rules", "segments", "splits"):
        assert figures(getattr(model, method)()) == figures(getattr(plain, method)())
    assert model.to_dict() == plain.to_dict()
    for name in ("dict", "sql", "python", "pmml"):
        assert FORMATS[name].contents(model) == FORMATS[name].contents(plain)
    assert saved_text(model.with_labels(False)) == saved_text(plain)

    lines = [model.explain(row).line for row in rows]
    starts, codes, texts = explanation_pieces(model, rows)
    assert lines == [each.line for each in model.explain_rows(rows)]
    assert lines == ["".join(texts[at] for at in row) for row in np.split(codes, starts[1:-1])]

    shown = [FORMATS[name].contents(model) for name in ("text", "rules", "svg", "dot", "mermaid")]
    for text in (*shown, *lines, str(model.segments()), str(model.splits()), model.to_html()):
        assert not re.search("[\0-\x08\x0b-\x1f\u202e\ud800\uffff]", text)
    tags = {each.tag for each in ElementTree.fromstring(model.to_svg()).iter()}
    assert not {tag.partition("}")[2] for tag in tags} & {"script", "img", "b"}
    for markup in (model.to_html(), model.to_mermaid(), model.segments()._repr_html_()):
        assert not re.search(r"<img|<script>alert", markup)


@pytest.mark.parametrize("algorithm", ["compact", "id3", "c4.5", "cart", "optimal"])
def test_labels_change_no_tree_and_no_score(algorithm):
    options = {"algorithm": algorithm, "max_depth": 2}
    plain, model = (gaintree.learn(SURVEY, labels=each, **options) for each in (None, LABELS))
    assert saved_text(model.with_labels(False)) == saved_text(plain)
    results = (
        gaintree.evaluate(SURVEY, folds=2, labels=each, **options) for each in (None, LABELS)
    )
    assert next(results).to_dict() == next(results).to_dict()


def test_an_error_says_what_to_type():
    with pytest.raises(GaintreeError, match="'trst'"):
        learned().predict([{"sex": 1, "dom": "a"}])


# What is kept


def test_a_new_model_keeps_the_labels_of_the_one_that_it_came_from(folder):
    model = learned()
    model.save("model.json")
    loaded = gaintree.load("model.json")
    edited = gaintree.edit(SURVEY, model=loaded)
    others = [loaded, pickle.loads(pickle.dumps(model)), model.refit(SURVEY), edited.model]
    for other in (*others, model.pruned(4), model.with_decision(cutoff=0.5)):
        assert "Sex = Male -> Voted" in str(other)
    assert "Years of education" in str(edited.candidates(1))


def test_an_editor_takes_new_labels_over_a_model_s():
    no_farms = SURVEY[SURVEY.dom != "c"]
    text = str(gaintree.edit(no_farms, model=learned(), labels={("sex", 1): "Man", "dom": None}))
    assert all(each in text for each in ("Sex = Man", "Sex = Female", "dom = Farm"))
    assert "sex <= 1.5" in str(gaintree.edit(SURVEY, model=learned(), labels=False))


@pytest.mark.parametrize("value", ['"one"', "1" + "0" * 400])
def test_a_file_that_labels_what_is_no_number_in_a_number_column_is_refused(tmp_path, value):
    text = re.sub(r'\[1, ?"Male"\]', f'[{value}, "Male"]', saved_text(learned()))
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(GaintreeError, match="is damaged"):
        gaintree.load(tmp_path / "model.json")


def kept_by(model):
    return saved_text(model) + model.to_html() + str(pickle.dumps(model))


def test_of_an_unused_column_only_its_own_label_leaves():
    table = SURVEY.assign(who=np.resize(["p", "q"], len(SURVEY)))
    labels = LABELS | {"who": "Interviewer", ("who", "p"): "Secret", ("eduyrs", 6): "Secret too"}
    model = learned(labels, table)
    assert "Interviewer" in saved_text(model)
    assert "Secret" not in kept_by(model)


def test_min_leaf_keeps_out_the_label_of_a_rare_value():
    table = SURVEY.copy()
    table.loc[:2, ["dom", "trst"]] = ["d", 6]
    labels = LABELS | {("dom", "d"): "Secret", ("trst", 6): "Secret too"}
    assert "Secret too" in kept_by(learned(labels, table))
    model = learned(labels, table, min_leaf=20)
    edited = gaintree.edit(table, model=model, labels=labels).model
    for each in (model, edited):
        assert "Secret" not in kept_by(each)
        assert "Farm" in str(each)


# The command and the studio


@pytest.mark.parametrize(
    "line",
    [
        "fit survey.csv -a cart --steps",
        "gains survey.csv",
        "gains survey.csv --model plain.json",
        "evaluate survey.csv --folds 2",
        "evaluate survey.csv --model plain.json",
        "export plain.json",
        "segments plain.json",
        "refit plain.json survey.csv",
        "edit plain.json survey.csv",
    ],
)
def test_a_command_shows_a_codebook_s_labels(folder, printed, line):
    text = printed(line, "--labels", "codebook.csv")
    assert re.search("Trust|Ballot", text)
    assert not NAMES.search(text)


def test_the_command_labels_a_saved_model_and_its_explanations(folder, printed):
    printed("export plain.json --labels codebook.csv -o labelled.json")
    assert printed("export labelled.json --labels none") == printed("export plain.json")
    for line in ("labelled.json", "plain.json --labels codebook.csv"):
        first, *_ = csv.DictReader(io.StringIO(printed(f"predict {line} survey.csv --explain")))
        assert first["prediction"] == "1"
        assert "So Ballot is Voted" in first["explanation"]


def test_no_label_starts_a_formula_in_a_spreadsheet(folder, printed):
    learned(dict.fromkeys(["sex", "trst", "dom"], "=1+1")).save("model.json")
    for line in ("segments model.json -o -", "predict model.json survey.csv --explain"):
        cells = [cell for row in csv.reader(io.StringIO(printed(line))) for cell in row]
        assert any("=1+1" in cell for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("export plain.json -f sql", "keeps the names"),
        ("predict plain.json survey.csv", "--explain"),
        ("fit survey.csv -o codebook.csv", "is an input"),
        ("segments plain.json -o codebook.csv", "is an input"),
    ],
)
def test_the_command_refuses_labels_that_it_would_not_show_or_would_lose(
    folder, capsys, line, words
):
    assert run([*line.split(), "--labels", "codebook.csv"]) == 2
    assert words in capsys.readouterr().err


def test_the_studio_shows_labels_and_is_asked_by_names(folder):
    page = Page.of(folder, SURVEY, start=False, labels="codebook.csv", ignore=["eduyrs"])
    setup = page.state["setup"]
    shown = {column["name"]: column["label"] for column in setup["columns"]}
    assert shown == {name: LABELS[name] for name in SURVEY}
    classes = setup["form"]["plan"][0]["fields"][0]["choices"]
    assert classes[1:] == [["1", "= Voted"], ["2", "= Stayed home"]]
    page.ask("start", algorithm="cart", from_one_leaf=True)
    candidates = page.ask("get_node", node=1)["candidates"]
    assert {each["column"]: each["label"] for each in candidates}["dom"] == "Home"
    bars = page.ask("get_column", node=1, column="sex")["bars"]
    assert [bar["group"]["label"] for bar in bars] == ["Male", "Female"]
    page.ask("split", node=1, column="sex", branching={"cuts": [1]})
    assert not NAMES.search(json.dumps(page.workbench["tree"]))
