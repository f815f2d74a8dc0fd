"""How well a tree fits the rows that it was learned from."""

import numpy as np

from gaintree.evaluation.answers import Tested, answered
from gaintree.evaluation.scoring import ranked
from gaintree.evaluation.wording import rare_class
from gaintree.model import Model, predictor_of
from gaintree.predict.figures import ended_at
from gaintree.predict.scores import Ranked, skill
from gaintree.table.table import Table
from gaintree.tree.answers import class_text
from gaintree.tree.formatting import format_share


def training_summary(model: Model, table: Table | None) -> str:
    """Such as `training accuracy 100%`. For a rare class, it leads with a figure that says more.

    Class weights only steer learning, so they do not weigh it. A streamed table is None.
    """
    tree, positive = model.tree, model.tree.decision.positive
    weighted = tree.weighted and "class_weight" not in model.options
    lead = "weighted training" if weighted else "training"
    ended = ended_at(tree, tree.stats if weighted else tree.rows)
    if tree.regression:
        return f"{lead} R² {skill(tree, ended):z.3f}"
    right = ended.of_class(tree.answers).sum() / ended.total.sum()
    order = None if positive is None else Ranked.of_nodes(tree, ended, positive)
    if table is not None and tree.unshared:  # such a row is in several leaves, but has one answer
        tested = Tested.of(table, np.arange(len(model.classes)), positive)
        tested = tested if weighted else tested._replace(weights=tested.counts)
        answers, _ = answered(predictor_of(model), tested, None)
        right = np.average(answers.predicted == answers.actual, weights=answers.weights)
        order = ranked(model.schema.target, tree.decision, answers)
    accuracy = f"accuracy {format_share(float(right))}"
    if positive is None or order is None or rare_class(tree.rows[0], True) is None:
        return f"{lead} {accuracy}"
    found = format_share(float(np.interp(0.2, *order.gains())))
    rows = f"{class_text(model.schema, positive)} rows"
    return f"{lead} AUC {order.auc:.3f}, with {found} of the {rows} in the top fifth; {accuracy}"
