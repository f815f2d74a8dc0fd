"""How well a tree fits the rows that it was learned from, or an editor's test rows."""

from typing import NamedTuple

import numpy as np

from gaintree.evaluation.answers import Tested
from gaintree.evaluation.classification import rare_class
from gaintree.evaluation.scoring import scorer_for
from gaintree.model import Model, predictor_of
from gaintree.predict.scores import Ranked, skill
from gaintree.table.table import Table
from gaintree.targets.wording import FIFTH
from gaintree.tree.answers import class_text
from gaintree.tree.formatting import format_share
from gaintree.tree.stats import NodeStats
from gaintree.tree.tree import Tree


class Fit(NamedTuple):
    """How a tree does on some rows. Class weights only steer learning, so they play no part."""

    skill: float
    accuracy: float | None  # None if the answers are numbers
    ranked: Ranked | None  # None if there is no positive class


def fit_by_node(tree: Tree, ended: NodeStats) -> Fit:
    """The fit on the rows that end at each node."""
    positive = tree.decision.positive
    ranked = None if positive is None else Ranked.of_nodes(tree, ended, positive)
    return Fit(skill(tree, ended), tree.target.accuracy(tree, ended), ranked)


def fit_by_row(model: Model, table: Table) -> Fit:
    """The fit of a tree of `c4.5`, which gives a row with a blank no one node's answer."""
    decision = model.tree.decision
    tested = Tested.of(table, np.arange(len(model.classes)), decision.positive)
    weights = 1 if table.row_weights is None else table.row_weights
    tested = tested._replace(weights=tested.counts * weights)
    scorer = scorer_for(model.tree.target, decision)
    answers, _ = scorer.answers(predictor_of(model), tested, None)
    accuracy = float(np.average(answers.predicted == answers.actual, weights=answers.weights))
    ranked = None if decision.positive is None else scorer.ranked(answers)
    return Fit(scorer.skill(answers), accuracy, ranked)


def training_summary(model: Model, table: Table | None) -> str:
    """One line such as `training accuracy 100%`. `table` is None if it was streamed.

    For a rare class the line leads with the AUC, since accuracy says little.
    """
    tree, positive = model.tree, model.tree.decision.positive
    lead = "weighted training" if tree.counts.has_row_weights else "training"
    everyone = tree.counts.population
    if table is not None and tree.counts.unshared:
        fit = fit_by_row(model, table)
    else:
        fit = fit_by_node(tree, tree.ended_at(everyone))
    if fit.accuracy is None:
        return f"{lead} {tree.target.skill_name} {fit.skill:z.3f}"

    accuracy, ranked = f"accuracy {format_share(fit.accuracy)}", fit.ranked
    rare = rare_class(everyone[0] / everyone.total[0], tree.counts.rows.total[0], True)
    if positive is None or ranked is None or rare is None:
        return f"{lead} {accuracy}"
    found = format_share(float(np.interp(FIFTH, *ranked.gains())))
    rows = f"{class_text(model.schema, positive)} rows"
    return f"{lead} AUC {ranked.auc:.3f}, with {found} of the {rows} in the top fifth; {accuracy}"
