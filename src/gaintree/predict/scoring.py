"""Makes the `Scores` of a tree, from the counts at its nodes or from rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from gaintree.cells.frame import Frame
from gaintree.predict.batch import Predictor
from gaintree.predict.blends import Blends
from gaintree.predict.counting import WeightedOutcomes
from gaintree.predict.drift import CellTally, sample_of
from gaintree.predict.router import Parts, RoutedRows
from gaintree.predict.scores import ClassScores, NumberScores, Scores
from gaintree.support.arrays import Floats
from gaintree.support.workers import Workers
from gaintree.table.table import Table
from gaintree.targets.base import AnsweredRows
from gaintree.tree.counts import Counts
from gaintree.tree.decision import Decision
from gaintree.tree.estimates import DENSE_CELLS, Estimates, Probabilities, with_exact_ties
from gaintree.tree.stats import ClassCounts
from gaintree.tree.target import Target
from gaintree.tree.tree import Tree

BlendedGroups = tuple[Counts, Parts]  # the rows of each group, and the parts that each is shared in


def score_nodes(tree: Tree, ended: Counts, blends: Blends | None = None) -> Scores:
    """The scores of the rows that end at each node. Their groups start with the nodes, in order.

    A row that a blank shares among branches is scored exactly if `blends` has it, and otherwise by
    the answer of the node that first shares it.
    """
    if not tree.target.has_classes:
        return NumberScores.at_nodes(tree, ended)
    if blends is None:
        return _class_scores(tree, tree.target, tree.decision, ended, [])
    blended = blends.blended, Parts(blends.groups, blends.nodes, blends.shares)
    return _class_scores(tree, tree.target, tree.decision, blends.whole, [blended])


def score_table(tree: Tree, ended: Counts, table: Table | None) -> Scores:
    """The scores of a table with the tree's columns and codes, whose counts are `ended`.

    Only if blanks share some rows out are they sent down the tree again, to be scored exactly.
    """
    if table is None or not (tree.shares_blanks and ended.rows.total[~tree.is_leaf].any()):
        return score_nodes(tree, ended)
    return _score_rows(RoutedRows.of(tree, table), table.without_class_weights(), tree.decision)


def score_frame(
    predictor: Predictor, inputs: Frame, truth: Table, decision: Decision, threads: int | None
) -> tuple[Scores, CellTally]:
    """Scores rows that are read as in prediction.

    Args:
        truth: The rows' target and weights. Its classes may be more than the tree knows.
        decision: The positive class and the costs to score by, among those classes.

    Returns:
        The scores, and a tally of the unusual cells in a sample of the rows.
    """
    with Workers(threads) as workers:
        rows, tally = predictor.encoded(inputs, workers, sample_of(inputs.n_rows))
    return _score_rows(RoutedRows(predictor.router, rows, len(truth)), truth, decision), tally


def _score_rows(routed: RoutedRows, truth: Table, decision: Decision) -> Scores:
    tree, target = routed.tree, truth.schema.target
    weightings = [truth.counts] if truth.weights is None else [truth.counts, truth.weights]
    labelled = WeightedOutcomes(target, truth.target, weightings)

    def blended() -> Iterator[BlendedGroups]:
        for parts in routed.parts():
            rows, groups = np.unique(parts.rows, return_inverse=True)
            yield labelled.count(rows, np.arange(len(rows)), len(rows)), parts._replace(rows=groups)

    whole = labelled.whole_counts(routed)
    if target.has_classes:
        return _class_scores(tree, target, decision, whole, blended())

    parts, answers = [NumberScores.at_nodes(tree, whole)], tree.answers[routed.nodes]
    parts += (NumberScores.of_blends(tree, *groups) for groups in blended())
    scores = NumberScores.joined(parts)
    answers[routed.ends < 0] = scores.answers[len(tree) :]
    weights = np.ones(len(truth)) if truth.weights is None else truth.weights
    return replace(scores, each_row=AnsweredRows(truth.target, answers, weights))


def _class_scores(
    tree: Tree, target: Target, decision: Decision, ended: Counts, blended: Iterable[BlendedGroups]
) -> ClassScores:
    code_of = {label: code for code, label in enumerate(target.categories)}
    known = np.array([code_of[label] for label in tree.target.categories])
    parts = [ClassScores.of(target, decision, ended, tree.estimates, known)]
    for groups in blended:
        for counts, estimates in _blended_estimates(tree, *groups):
            parts.append(ClassScores.of(target, decision, counts, estimates, known))
    scores = ClassScores.joined(parts) if len(parts) > 1 else parts[0]
    if decision.positive is None:
        return scores
    at_root = scores.ranking.item(0)
    return replace(scores, relative_ranking=_at_even_odds(scores.ranking, at_root))


def _blended_estimates(
    tree: Tree, counts: Counts, parts: Parts
) -> Iterator[tuple[Counts, Estimates]]:
    """The counts of groups of blended rows, and their estimates, a bounded number at a time."""
    step = max(DENSE_CELLS // tree.target.width, 1)
    for start in range(0, len(counts.rows), step):
        groups = np.arange(start, min(start + step, len(counts.rows)))
        own = slice(*np.searchsorted(parts.rows, [start, start + step]))
        owners, nodes, shares = parts.rows[own] - start, parts.nodes[own], parts.shares[own]
        mixed = with_exact_ties(tree.probabilities.mixed(owners, nodes, shares))
        probabilities = Probabilities(ClassCounts.from_dense(mixed), np.zeros(len(groups)))
        yield counts.take(groups), Estimates(tree.decision.choose(mixed), probabilities)


def _at_even_odds(chances: Floats, overall: float) -> Floats:
    """What these probabilities would be if the overall one were a half."""
    if not 0 < overall < 1:
        return chances
    hits, misses = chances * (1 - overall), (1 - chances) * overall
    return hits / (hits + misses)
