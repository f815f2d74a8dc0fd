"""`sizes`: what each doubling of the leaves buys, by cross-validation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gaintree.errors import warn_of
from gaintree.evaluation.cross_validation import CrossValidation, Fold, FoldOptions
from gaintree.evaluation.fold_scores import FoldScores
from gaintree.evaluation.headline import Headline
from gaintree.evaluation.results import spread_of, title_of, without_nan
from gaintree.learning import fit_sizes
from gaintree.model import Model
from gaintree.options import FileOptions, TableOptions, TreeOptions, grouped
from gaintree.predict.scores import Scores
from gaintree.render.wording.scores import method_text, score_label, score_meaning, score_text
from gaintree.support.progress import Progress
from gaintree.support.workers import Workers
from gaintree.tree.evidence import TIE
from gaintree.tree.formatting import format_leaves, format_weight
from gaintree.tree.records import Records, table_lines
from gaintree.tree.target import Target

if TYPE_CHECKING:
    from gaintree.render.displays import Svg

FOLDS = 5  # each has a tree of every size, so ten would take several times as long as `evaluate`
FURTHER_SCORES = ("accuracy", "auc", "cost", "rmse")  # the scores in a Size, beside its skill


@dataclass(frozen=True)
class Size:
    """The scores of the trees of one size. A score that the target lacks is None."""

    max_leaves: int | None  # None for the default
    leaves: float  # the mean over the folds
    skill: float
    spread: float  # the standard deviation of the skill over the folds
    accuracy: float | None = None
    auc: float | None = None
    cost: float | None = None
    rmse: float | None = None


@dataclass(frozen=True, repr=False)
class Sizes(Records[Size]):
    """A record for each of 2, 4, 8, ... leaves, up to the best size."""

    ends_in_words: ClassVar[bool] = True
    default: Size  # with no `max_leaves`
    best: Size  # the fewest leaves whose skill is within one standard error of the highest
    larger: tuple[Size, ...]  # the sizes that were tried past the best
    target: Target
    title: str
    headline: Headline  # of the default tree
    notices: tuple[str, ...]

    def cells(self) -> list[list[str]]:
        names = self._further_scores
        heads = [score_label(self.target, name) for name in ("skill", *names)]
        rows = [["max leaves", "leaves", heads[0], "sd over folds", *heads[1:], ""]]
        for size in self._printed:
            limit = "-" if size.max_leaves is None else format_weight(size.max_leaves)
            leaves = format_weight(round(size.leaves, 1))
            skill = [score_text(self.target, "skill", each) for each in (size.skill, size.spread)]
            others = [score_text(self.target, name, getattr(size, name)) for name in names]
            rows.append([limit, leaves, *skill, *others, self._mark(size)])
        return rows

    def notes(self) -> list[str]:
        return [*self.headline[:2], self._finding(), self.title, *self._key()]

    def __repr__(self) -> str:
        opening = [*self.headline[:2], self._finding()]
        lines = table_lines(self.cells(), self.ends_in_words)
        return "\n".join([*opening, "", self.title, *lines, *self._key()])

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return without_nan(
            {
                "sizes": list(map(asdict, self)),
                "default": asdict(self.default),
                "best": asdict(self.best),
                "larger": list(map(asdict, self.larger)),
                "notices": list(map(str, self.notices)),
            }
        )

    def to_svg(self) -> "Svg":
        """The scores against the leaves, with the default's size marked."""
        from gaintree.render.displays import Svg
        from gaintree.render.pictures.charts import Series, sizes_chart

        shown = sorted([*self, *self.larger, self.default], key=lambda size: size.leaves)
        series = [
            Series(
                score_label(self.target, name),
                np.array([size.leaves for size in shown]),
                np.array([getattr(size, name) for size in shown]),
            )
            for name in ("skill", "auc" if self._has("auc") else "accuracy")
            if self._has(name)
        ]
        return Svg(sizes_chart(series, self.default.leaves, "Held-out score").to_svg())

    @property
    def _peak(self) -> Size:
        return max([self.best, *self.larger], key=lambda size: size.skill)

    @property
    def _printed(self) -> list[Size]:
        """The sizes up to the best, that of the highest skill, and the default."""
        larger = [size for size in self.larger if size is self._peak]
        return sorted([*self, *larger, self.default], key=lambda size: size.leaves)

    @property
    def _further_scores(self) -> list[str]:
        return [name for name in FURTHER_SCORES if self._tells_apart(name)]

    def _key(self) -> list[str]:
        """What each of the printed scores means."""
        target, names = self.target, ["skill", *self._further_scores]
        return [f"{score_label(target, name)}: {score_meaning(target, name)}" for name in names]

    def _finding(self) -> str:
        skill = self.target.skill_name
        if not max(self._peak.skill, self.default.skill) > 0:
            return f"No size helps: none has {skill} above 0, which is that of one answer for all."
        limit = format_leaves(self.best.max_leaves or 1)
        return (
            f"The best limit is {limit}: the lowest whose {skill} is within one standard error "
            "of the highest."
        )

    def _tells_apart(self, name: str) -> bool:
        """Whether a score is known, and does not read the same at every size."""
        texts = {score_text(self.target, name, getattr(size, name)) for size in self._printed}
        return self._has(name) and len(texts) > 1

    def _mark(self, size: Size) -> str:
        if size is self.default:
            return "<- default"
        if size is self.best:
            return "<- best size"
        return f"<- highest {self.target.skill_name}" if size is self._peak else ""

    def _has(self, name: str) -> bool:
        score = getattr(self.default, name)
        return score is not None and not np.isnan(score)


def sizes(
    data: Any,
    target: Any = None,
    *,
    folds: int | None = None,
    time: Any = None,
    **options: Any,
) -> Sizes:
    """Cross-validates trees of 2, 4, 8, ... leaves, and the default's, on the same folds.

    The arguments are as in `evaluate`, but `folds` is 5 by default, and `max_leaves` is the
    largest size to try.
    """
    given = grouped("sizes", options | {"target": target})
    result = sizes_with(data, *given, FoldOptions(folds, time))
    warn_of(result.notices)
    return result


def sizes_with(
    data: Any,
    table_options: TableOptions,
    options: TreeOptions,
    files: FileOptions,
    folding: FoldOptions,
) -> Sizes:
    """Cross-validates trees of each size, with the options already grouped."""
    by_fold = []  # the scores and the leaves of the default tree, and then of each size
    defaults, baselines = [], []  # these keep their single rows, which the headline needs
    with Workers(options.threads) as workers, Progress("Cross-validating") as progress:
        cv = CrossValidation(data, table_options, options, files, folding, workers, FOLDS)
        limits = _doublings(options.max_leaves or max(len(cv.whole), 2))

        def learn(fold: Fold) -> tuple[Model, list[Model]]:
            unlimited = replace(fold.options, max_leaves=None)
            return fit_sizes(cv.task(fold.training, unlimited), limits)

        for fold, (default, sized) in cv.learned(learn, progress):
            cv.record(default, *sized)
            defaults.append(cv.score(fold, default))
            baselines.append(cv.baseline(fold, defaults[-1]))
            others = [(cv.score(fold, x).in_groups(), x.n_leaves) for x in sized]
            by_fold.append([(defaults[-1].in_groups(), default.n_leaves), *others])
        notices = cv.about()["notices"]

    n_sizes = max(max(map(len, by_fold)) - 1, 1)
    # A fold whose trees stopped growing keeps its last.
    default_size, *tried = (
        _size(limit, [trees[min(at, len(trees) - 1)] for trees in by_fold])
        for at, limit in enumerate([None, *limits[:n_sizes]])
    )
    # `split_first` may make more leaves than the smallest sizes allow.
    tried = [size for size in tried if size.leaves <= (size.max_leaves or 0)] or tried[-1:]
    best = _best_place(tried, len(by_fold))
    listed, larger = tuple(tried[: best + 1]), tuple(tried[best + 1 :])
    target, n_rows = cv.whole.schema.target, sum(trees[0][0].n_rows for trees in by_fold)
    how = method_text(
        cv.plan.n_folds,
        cv.groups,
        cv.time,
        round(n_rows),
        cv.weighted,
    )
    title = title_of(cv.algorithm, target, how)
    trial = cv.trial()
    trial = replace(trial, rows_name=f"{trial.rows_name}, at its default size")
    headline = FoldScores(defaults).headline(FoldScores(baselines).pooled, trial)
    return Sizes(listed, default_size, tried[best], larger, target, title, headline, notices)


def _best_place(tried: Sequence[Size], n_folds: int) -> int:
    """The place of the first size whose skill is within one standard error of the highest."""
    skills = np.nan_to_num([size.skill for size in tried])
    error = np.nan_to_num(tried[int(skills.argmax())].spread) / np.sqrt(n_folds)
    return int(np.argmax(skills >= skills.max() - error - TIE))


def _doublings(most: int) -> list[int]:
    return [2**power for power in range(1, int(most - 1).bit_length())] + [int(most)]


def _size(limit: int | None, folds: Sequence[tuple[Scores, int]]) -> Size:
    """One size's record, from the scores and the number of leaves of its tree in each fold."""
    scores = FoldScores([scores for scores, _ in folds])
    further = {name: scores.quick[name] for name in FURTHER_SCORES if name in scores.quick}
    spread = spread_of([fold.skill for fold in scores.folds])
    leaves = float(np.mean([n_leaves for _, n_leaves in folds]))
    return Size(limit, leaves, scores.pooled.skill, spread, **further)
