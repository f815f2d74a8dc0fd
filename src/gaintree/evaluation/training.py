"""How well a tree fits the rows that it was learned from."""

import numpy as np

from gaintree.evaluation.answers import Tested
from gaintree.evaluation.classification import rare_class
from gaintree.evaluation.scoring import scorer_for
from gaintree.model import Model, predictor_of
from gaintree.predict.figures import ended_at
from gaintree.predict.scores import Ranked, skill
from gaintree.table.table import Table
from gaintree.tree.answers import class_text
from gaintree.tree.formatting import format_share

TOP_FIFTH = 0.2


def training_summary(model: Model, table: Table | None) -> str:
    """One line such as `training accuracy 100%`. `table` is None if it was streamed.

    For a rare class the line leads with the AUC, since accuracy says little. Class weights only
    steer learning, so they do not weigh these figures.
    """
    tree, positive = model.tree, model.tree.decision.positive
    lead = "weighted training" if tree.census.weighted else "training"
    everyone = tree.census.population
    ended = ended_at(tree, everyone)
    if not model.classes:
        return f"{lead} {tree.target.skill_name} {skill(tree, ended):z.3f}"

    right = ended.of_class(tree.answers).sum() / ended.total.sum()
    ranked = None if positive is None else Ranked.of_nodes(tree, ended, positive)
    if table is not None and tree.unshared:  # such a row is in several leaves, but has one answer
        tested = Tested.of(table, np.arange(len(model.classes)), positive)
        weights = 1 if table.row_weights is None else table.row_weights
        tested = tested._replace(weights=tested.counts * weights)
        scorer = scorer_for(tree.target, tree.decision)
        answers, _ = scorer.answers(predictor_of(model), tested, None)
        right = np.average(answers.predicted == answers.actual, weights=answers.weights)
        ranked = scorer.ranked(answers)
    accuracy = f"accuracy {format_share(float(right))}"
    if (
        positive is None
        or ranked is None
        or rare_class(everyone[0] / everyone.total[0], tree.rows.total[0], True) is None
    ):
        return f"{lead} {accuracy}"
    found = format_share(float(np.interp(TOP_FIFTH, *ranked.gains())))
    rows = f"{class_text(model.schema, positive)} rows"
    return f"{lead} AUC {ranked.auc:.3f}, with {found} of the {rows} in the top fifth; {accuracy}"
