"""The one table of a node's columns and their gains, for `gains` and for the worksheet."""

from collections.abc import Iterator, Sequence

from gaintree.render.worksheet import formulas
from gaintree.render.worksheet.formulas import Equation
from gaintree.render.worksheet.parts import Line, SheetPart
from gaintree.tree.conditions import Condition, branch_conditions
from gaintree.tree.criterion import Criterion
from gaintree.tree.evidence import Method
from gaintree.tree.formatting import format_count, format_list
from gaintree.tree.schema import Schema
from gaintree.tree.shown import brief_name
from gaintree.tree.split import Split
from gaintree.tree.worksheet import CandidateSplit

LONGEST_SPLIT = 36  # characters
NO_GAIN = 1e-6  # as `c4.5` judges it


def gain_table(
    schema: Schema,
    method: Method,
    candidates: Sequence[CandidateSplit],
    impurities_after: Sequence[float],
    with_ratio: bool = True,
) -> SheetPart:
    """A row for each of the best columns, and lines on the rest and on those that cannot win.

    Args:
        candidates: Every column's best split, from the best down.
        impurities_after: One for each of the first candidates. Only those get a row.
        with_ratio: Whether to give an information gain its ratio, though that does not decide.
    """
    is_ratio, is_gain = "ratio" in method.score, method.score == "gain"
    has_ratio = is_ratio or (with_ratio and is_gain and method.criterion is Criterion.ENTROPY)
    listed = candidates[: len(impurities_after)]
    figures = {"gain": [each.gain for each in listed]}
    figures[f"{method.impurity} after"] = list(impurities_after)
    if any(each.penalty for each in listed):
        figures[penalty_name(method)] = [each.penalty for each in listed]
    if has_ratio:
        figures["split info"] = [each.split_info for each in listed]
        figures["gain ratio"] = [each.gain_ratio for each in listed]
    elif not is_gain:
        figures[method.score] = [each.score for each in listed]

    table = [["column", *figures, "split"]]
    for each, *numbers in zip(listed, *figures.values(), strict=True):
        cells = map(schema.target.format_score, numbers)
        table.append([_name(schema, each), *cells, split_text(schema, each.split)])
    lines = [*_left_out(schema, candidates, len(listed)), *_eligibility(schema, candidates)]
    best_row = 1 if listed and listed[0].eligible else None
    return SheetPart("The columns compared", table if listed else (), lines, best_row, True)


def penalty_name(method: Method) -> str:
    """The algorithm's word for what it takes off a gain."""
    return "correction" if "ratio" in method.score else "charge"


def split_text(schema: Schema, split: Split) -> str:
    """A split in a few words: `<= 70`, `overcast | rainy, sunny` or `12 branches`."""
    conditions = branch_conditions(schema, split)
    if len(conditions) == 2 and conditions[0].ranged and not split.saw_blank:
        return conditions[0].label
    if len(conditions) > 2 and not split.cuts:
        return f"{len(conditions):,} branches"
    text = " | ".join(each.label for each in conditions)
    return text if len(text) <= LONGEST_SPLIT else " | ".join(map(_side, conditions))


def _side(condition: Condition) -> str:
    """One side of a long split, which counts its categories if it has many."""
    if len(condition.label) <= LONGEST_SPLIT // 2 or not condition.codes:
        return condition.label
    return format_count(len(condition.codes), "value") + condition.others


def _left_out(schema: Schema, candidates: Sequence[CandidateSplit], n_listed: int) -> Iterator[str]:
    """A sentence on the columns that have no row in the table."""
    if n_listed < len(candidates):
        others = format_count(len(candidates) - n_listed, "other column")
        yield f"{others} ranked lower."
        return
    with_splits = {each.split.column for each in candidates}
    names = [brief_name(each) for at, each in enumerate(schema.columns) if at not in with_splits]
    if names:
        yield f"{format_list(names)} offered no split of these rows."


def _eligibility(schema: Schema, candidates: Sequence[CandidateSplit]) -> Iterator[Line]:
    """C4.5's average gain, and the columns that its rule passes over. Others have neither."""

    def names(some: Sequence[CandidateSplit]) -> str:
        return format_list([_name(schema, each) for each in some])

    def figure(value: float) -> formulas.Formula:
        return formulas.number(value, schema.target.format_score(value))

    averaged = [each for each in candidates if each.in_average]
    if averaged:
        gains = [each.net_gain for each in averaged]
        added = formulas.total([figure(gain) for gain in gains]) if len(gains) > 1 else None
        corrected = ", less any correction" * any(each.penalty for each in averaged)
        yield f"The average is taken over the gain of {names(averaged)}{corrected}."
        working = added and added / formulas.count(len(gains))
        yield Equation("average gain", working, figure(sum(gains) / len(gains)))
    barred = [each for each in candidates if not each.eligible]
    if spent := [each for each in barred if each.net_gain <= NO_GAIN]:
        left = " left after the correction" * any(each.penalty for each in spent)
        yield f"Not eligible, with no gain{left}: {names(spent)}."
    if others := [each for each in barred if each.net_gain > NO_GAIN]:
        cause = "with less than the average gain" if averaged else "with too many values"
        yield f"Not eligible, {cause}: {names(others)}."


def _name(schema: Schema, candidate: CandidateSplit) -> str:
    return brief_name(schema.columns[candidate.split.column])
