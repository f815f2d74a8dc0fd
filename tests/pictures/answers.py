"""Types rows into a report's form, and compares its answers with `predict`."""

import datetime as dt

import pytest

from gaintree.tree.formatting import format_duration, format_value

TYPE_ROWS = """(panel, rows) => rows.map((row) => {
    const form = panel.querySelector("form");
    for (const name of form.querySelectorAll("label")) name.control.value = row[name.textContent];
    form.dispatchEvent(new Event("input"));
    const chances = [...panel.querySelectorAll(".chances tbody tr")].map(
        (line) => [line.cells[0].textContent, Number(line.querySelector("data").value)]);
    const answer = panel.querySelector("#prediction");
    const exact = answer?.querySelector("data")?.value;
    return [exact ?? answer?.textContent, Object.fromEntries(chances)];
})"""


def typed(cell):
    if isinstance(cell, str):
        return cell if cell and cell.isprintable() else format_value(cell)
    if isinstance(cell, dt.timedelta):
        return format_duration(cell.total_seconds())
    return "" if cell is None else str(cell)


def answers_to(page, texts):
    return page.eval_on_selector("#form-panel", TYPE_ROWS, texts)


def assert_form_agrees(page, model, rows):
    texts = [{name: typed(cell) for name, cell in row.items()} for row in rows]
    for row, (answer, chances) in zip(rows, answers_to(page, texts), strict=True):
        if not model.classes:
            assert float(answer) == model.predict_one(row), row
            continue
        assert answer == format_value(model.predict_one(row)), row
        expected = dict(
            zip(map(format_value, model.classes), model.predict_proba([row])[0], strict=True)
        )
        assert chances == pytest.approx({name: expected[name] for name in chances}, abs=2e-9)
        assert len(chances) == min(5, sum(chance > 0 for chance in expected.values()))
