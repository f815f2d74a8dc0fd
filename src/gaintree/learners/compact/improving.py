"""Runs the search from a grown tree, and counts what it finds on all the rows."""

from dataclasses import dataclass, replace

from gaintree.counts.settings import SLACK
from gaintree.fitting.grown import with_larger_branch_defaults
from gaintree.fitting.growth import grow
from gaintree.fitting.job import Job
from gaintree.fitting.recipe import Recipe
from gaintree.learners.compact import tuning
from gaintree.learners.compact.charges import A_BIT, Charges, is_exact
from gaintree.learners.compact.coding import loaded, unloaded
from gaintree.learners.compact.rows import Sample, SearchRows
from gaintree.learners.compact.search import SplitCost, TreeSearch
from gaintree.learners.compact.teacher import Teacher
from gaintree.limits import MAX_DEPTH
from gaintree.sources.source import Source
from gaintree.tree.evidence import TIE
from gaintree.tree.tree import Tree


@dataclass(frozen=True)
class Improver:
    """Each method gives back the grown tree itself if it finds none that is better."""

    source: Source
    job: Job
    recipe: Recipe
    sample: Sample
    charges: Charges
    effort: float  # the share of its budget that lookahead gets

    def improved(self, grown: Tree, most: int, rows: SearchRows, least_rows: float) -> Tree:
        """On the real rows. Of a tree too large to search, the top is, and the rest grows again."""
        charges, start, size = self.charges, grown, most
        whole = grown.n_leaves <= tuning.MOST_LEAVES * (1 if self.sample.share < 1 else 5)
        if not whole:
            if self.job.max_depth is not None or self.effort < 1:
                return grown
            start, size = charges.pruned(grown, tuning.MOST_LEAVES), tuning.MOST_LEAVES
        cost = SplitCost(0, A_BIT * charges.strictness, charges.column_bits)
        found = self._searched(start, size, rows, cost, least_rows)
        if found is start:
            return grown
        if not whole:
            regrown = grow(self.source, self.recipe, replace(self.job, worksheet=False), found)
            found = replace(regrown, estimation=grown.estimation)
        found = charges.pruned(found, most)
        is_better = charges.total(found) < charges.total(grown) * (1 - TIE)
        return found if is_better and is_exact(found) >= is_exact(grown) else grown

    def taught(self, grown: Tree, most: int, teacher: Teacher, limited: bool) -> Tree:
        cost = SplitCost(teacher.price * (tuning.LIMITED_PRICE if limited else 1))
        return self._searched(grown, most, teacher.rows(rates=limited), cost, 1)

    def _searched(
        self, start: Tree, most: int, rows: SearchRows, cost: SplitCost, least: float
    ) -> Tree:
        # In a sample, a leaf must be a few standard errors larger than `min_leaf` asks.
        asked = self.charges.min_leaf * self.sample.share
        asked += 3 * (asked * (1 - self.sample.share)) ** 0.5
        depth = MAX_DEPTH if self.job.max_depth is None else min(self.job.max_depth, MAX_DEPTH)
        search = TreeSearch(rows, cost, most, max(asked, least, 1) - SLACK, depth)
        root = loaded(start, rows, search.arena, len(rows))
        if search.arena.starved:
            return start
        search.improve(root, self.effort * tuning.WORK)
        found = unloaded(search.arena, root, rows, self.sample.table, start, self.recipe.place)
        found = with_larger_branch_defaults(found)  # first, as it routes rows outside the sample
        return found.recounted(*self.source.count(found))
