"""The names that users give to segments."""

import csv
import io
import json
import pickle
import random
from xml.etree import ElementTree

import pytest
from pictures.loans import loans

import gaintree
from gaintree.cli import run
from gaintree.render.text.csv_lines import segments_csv
from gaintree.tree.formatting import quoted

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.GaintreeWarning")
TABLE = loans(0)
ODD = '=<b>"A" & B</b>, $1 {x}'


@pytest.fixture
def editor():
    """Node 2 is split into 3 and 4, and nodes 5 and 6 are the other ranges of income."""
    editor = gaintree.edit(TABLE, algorithm="cart").split(1, "income", [30_000, 50_000])
    return editor.split(2, "home", "Rent").name(3, " Renters ").name(6, "Rich")


def names(model):
    return {each.rule: each.name for each in model.segments() if each.name}


def test_every_form_of_the_model_keeps_a_name(editor, tmp_path):
    model = editor.model
    named = {"income <= 30,000 and home = Rent": "Renters", "income > 50,000": "Rich"}
    model.save(tmp_path / "model.json")
    loaded = gaintree.load(tmp_path / "model.json")
    script = {"data": TABLE}
    exec(editor.script(), script)
    for each in (
        model,
        loaded,
        pickle.loads(pickle.dumps(model)),
        model.refit(loans(1)),
        model.with_decision(cutoff=0.2),
        gaintree.edit(loans(1), model=loaded).derive("half", "income / 2").model,
        script["model"],
    ):
        assert names(each) == named
    for text in (model.to_svg(), model.to_dot(), model.to_mermaid(), model.to_html(), str(model)):
        assert "Renters" in text
    assert "Rich: income > 50,000" in str(model.segments())
    assert "name" not in editor.name(3, "").name(6, None).model.segments().headings


def test_a_name_stays_text(editor):
    model = editor.name(6, ODD).model
    assert quoted(ODD) in " ".join(ElementTree.fromstring(str(model.to_svg())).itertext())
    assert "<b>" not in model.to_html() + model.to_mermaid() + model.segments()._repr_html_()
    rows = csv.DictReader(io.StringIO(segments_csv(model.segments())))
    assert {row["name"] for row in rows} == {"", "Renters", f"'{ODD}"}


def test_a_name_lasts_as_long_as_its_rule(editor):
    assert list(names(editor.split(1, "income", [25_000, 50_000]).model).values()) == ["Rich"]
    assert list(names(editor.undo().prune(2).model).values()) == ["Rich"]
    assert not names(editor.split(4, "debt").model)  # it is now the name of a split
    assert 'named "Rich"' in str(editor)
    assert names(editor.prune(4).model) == {"income > 50,000": "Rich"}
    assert "named" not in str(editor.prune(1).split(1, "income", [30_000, 50_000]))


def rules(model):
    """The name of each leaf, by the conditions of its rule in any order."""
    return {
        frozenset(x.rule.replace("(", "").replace(")", "").split(" and ")): x.name
        for x in model.segments()
    }


@pytest.mark.parametrize("seed", range(6))
def test_a_name_never_passes_to_other_rows(seed):
    rng = random.Random(seed)
    editor = gaintree.edit(TABLE, algorithm=["cart", "compact"][seed % 2]).grow(max_leaves=8)
    given = {}
    for step in range(12):
        leaf = rng.choice(editor.model.segments()).node
        given[f"name {step}"] = editor.name(leaf, f"name {step}").model.apply(TABLE) == leaf
        node, before = rng.randint(1, len(editor.model.tree)), rules(editor.model)
        try:
            if rng.random() < 0.3:
                editor.grow(node, max_leaves=rng.randint(2, 6))
            else:
                editor.split(node, "income", rng.randrange(20_000, 60_000, 10_000))
        except gaintree.GaintreeError:
            continue
        for rule, name in rules(editor.model).items():
            assert before.get(rule) in (None, name)
        for model in (editor.model, editor.model.pruned(rng.randint(1, 6))):
            for each in model.segments():
                if each.name:
                    assert ((model.apply(TABLE) == each.node) == given[each.name]).all()


@pytest.mark.parametrize("name", ["two\nlines", "x" * 81, "\ud800", 3])
def test_what_is_not_a_short_line_is_refused_in_a_step_and_in_a_file(editor, name, tmp_path):
    with pytest.raises(gaintree.GaintreeError, match="one line of text"):
        editor.name(1, name)
    path = tmp_path / "model.json"
    editor.model.save(path)
    document = json.loads(path.read_text())
    document["nodes"][0]["name"] = name
    path.write_text(json.dumps(document))
    with pytest.raises(gaintree.GaintreeError, match="damaged"):
        gaintree.load(path)


def test_the_command_gives_and_takes_names(editor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("loans.csv", index=False)
    editor.model.save("old.json")
    run(["edit", "old.json", "loans.csv", "--name", "3:", "--name", "5:A: b", "-o", "new.json"])
    assert sorted(names(gaintree.load("new.json")).values()) == ["A: b", "Rich"]
