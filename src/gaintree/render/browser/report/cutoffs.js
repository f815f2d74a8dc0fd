// The arithmetic of a cut-off: where it can stand, whom it selects, and what that costs.

/** @import { RankingView } from "../view.js" */
import { highest, total } from "../common/arithmetic.js";
import { TIE } from "../tree/scene.js";

/**
 * A number for each way in which a row can be selected or not, and positive or not.
 * @typedef {{found: number, alarms: number, missed: number, cleared: number}} Outcome
 */

/**
 * The number of fewest digits that is over `low` and at most `high`, and nearest their middle.
 * @param {number} low
 * @param {number} high
 */
export function roundestBetween(low, high) {
  for (let digits = 1; digits < 10; digits++) {
    const number = Number(((low + high) / 2).toFixed(digits));
    if (number > low + 2 * TIE && number <= high) return number;
  }
  return high;
}

/**
 * A cut-off for each set of segments that one can select, from all of them to none.
 * @param {number[]} chances Those of the segments.
 */
export function cutoffsAmong(chances) {
  const ascending = [...new Set(chances)].sort((a, b) => a - b);
  const between = ascending.slice(1).map((chance, at) => roundestBetween(ascending[at], chance));
  const canSelectNone = ascending[ascending.length - 1] < 1 - 2 * TIE;
  return [0, ...between, ...(canSelectNone ? [1] : [])];
}

/**
 * Whether each group of a table's rows is selected.
 * @param {RankingView} ranking
 * @param {number | null} cutoff Null for the model's own decision.
 */
const selection = ({ chances, selected }, cutoff) =>
  cutoff === null ? selected : chances.map((chance) => chance >= cutoff - TIE);

/**
 * The real rows that are selected, whatever their weights.
 * @param {RankingView} ranking
 * @param {number | null} cutoff
 */
export function rowsSelected(ranking, cutoff) {
  const selected = selection(ranking, cutoff);
  return total([...selected.keys()], (at) => (selected[at] ? ranking.rows[at] : 0));
}

/**
 * The weight of a table's rows in each outcome.
 * @param {RankingView} ranking
 * @param {number | null} cutoff Null for the model's own decision.
 */
export function outcomeOf(ranking, cutoff) {
  const { weights, hits } = ranking;
  const outcome = { found: 0, alarms: 0, missed: 0, cleared: 0 };
  selection(ranking, cutoff).forEach((isSelected, at) => {
    outcome[isSelected ? "found" : "missed"] += hits[at];
    outcome[isSelected ? "alarms" : "cleared"] += weights[at] - hits[at];
  });
  return outcome;
}

/**
 * @param {Outcome} outcome
 * @param {Outcome} costs Of one row.
 */
export function costOf(outcome, costs) {
  const kinds = /** @type {const} */ (["found", "alarms", "missed", "cleared"]);
  return total(kinds, (kind) => costs[kind] * outcome[kind]);
}

/**
 * The cut-off that costs least. Of equals it is the highest.
 * @param {number[]} cutoffs Ascending.
 * @param {RankingView} ranking
 * @param {Outcome} costs Of one row.
 */
export function cheapest(cutoffs, { chances, weights, hits }, costs) {
  const lowestFirst = [...chances.keys()].sort((a, b) => chances[a] - chances[b]);
  let extra = 0; // over the cost of selecting everyone
  let next = 0;
  const priced = cutoffs.map((cutoff) => {
    for (; chances[lowestFirst[next]] < cutoff - TIE; next++) {
      const dropped = lowestFirst[next];
      extra += hits[dropped] * (costs.missed - costs.found);
      extra += (weights[dropped] - hits[dropped]) * (costs.cleared - costs.alarms);
    }
    return { cutoff, extra };
  });
  return highest(priced.reverse(), (each) => -each.extra).cutoff;
}

/**
 * The probability from which it is cheaper to select a row than to leave it.
 * @param {Outcome} costs Of one row.
 * @param {number} positive The positive class's code. Where the costs tie, the first class wins.
 */
export function breakEven({ found, alarms, missed, cleared }, positive) {
  const wasted = alarms - cleared;
  return wasted / (wasted + missed - found) + (positive ? 2 * TIE : 0);
}

/**
 * The probability that some text gives, as in `0.3` or `30%`. Null if it gives none.
 * @param {string} text
 */
export function typedProbability(text) {
  const [, digits, percent] = /^(\d+\.?\d*|\.\d+) ?(%?)$/.exec(text.trim()) ?? [];
  const probability = Number(percent ? `${digits}e-2` : digits);
  return probability <= 1 ? probability : null;
}
