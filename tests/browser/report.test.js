import assert from "node:assert/strict";
import { test } from "node:test";
import * as cutoffs from "../../src/gaintree/render/browser/report/cutoffs.js";
import { csvCell, sortedBy } from "../../src/gaintree/render/browser/report/listing.js";
import { choose } from "../../src/gaintree/render/browser/report/predict.js";

const RANKING = {
  chances: [0.62, 0.04, 0.27],
  selected: [true, false, false],
  weights: [50, 100, 40],
  hits: [31, 4, 11],
};

test("there is one round cut-off for each set of segments", () => {
  assert.deepEqual(cutoffs.cutoffsAmong([...RANKING.chances, 0.27]), [0, 0.2, 0.4, 1]);
  assert.deepEqual(cutoffs.cutoffsAmong([0, 1]), [0, 0.5]);
  assert.equal(cutoffs.roundestBetween(0.121, 0.129), 0.125);
});

test("an outcome follows the cut-off, or else the model", () => {
  const own = { found: 31, alarms: 19, missed: 15, cleared: 125 };
  assert.deepEqual(cutoffs.outcomeOf(RANKING, null), own);
  const lower = { found: 42, alarms: 48, missed: 4, cleared: 96 };
  assert.deepEqual(cutoffs.outcomeOf(RANKING, 0.27), lower);
});

test("the cheapest cut-off is the one that trying each would find", () => {
  const stops = cutoffs.cutoffsAmong(RANKING.chances);
  const found = [0.1, 1, 5, 50].map((missed) => {
    const costs = { found: 0, cleared: 0, alarms: 1, missed };
    const tried = stops.map((stop) => cutoffs.costOf(cutoffs.outcomeOf(RANKING, stop), costs));
    const cheapest = cutoffs.cheapest(stops, RANKING, costs);
    assert.equal(cheapest, stops[tried.indexOf(Math.min(...tried))]);
    return cheapest;
  });
  assert.deepEqual(found, stops.toReversed());
});

test("a cut-off is typed as a probability or as a percentage", () => {
  const read = ["0.3", " .3", "30%", "7.1 %", "0", "1."].map(cutoffs.typedProbability);
  assert.deepEqual(read, [0.3, 0.3, 0.3, 0.071, 0, 1]);
  for (const text of ["", "30", "101%", "-0.3", "0,3", "0x0", "%"]) {
    assert.equal(cutoffs.typedProbability(text), null);
  }
});

test("a class is chosen by its chance, by a cut-off or by costs", () => {
  const plain = { positive: 1, cutoff: null, missingCosts: null, pairCosts: [] };
  assert.equal(choose(plain, [0.7, 0.3]), 0);
  assert.equal(choose(plain, [0.5, 0.5]), 0);
  assert.equal(choose({ ...plain, cutoff: 0.3 }, [0.7, 0.3]), 1);
  assert.equal(choose({ ...plain, missingCosts: [[1, 3]] }, [0.7, 0.3]), 1);
});

test("a missing figure sorts last either way", () => {
  const same = (value) => value;
  assert.deepEqual(sortedBy([2, null, 10], same, true), [10, 2, null]);
  assert.deepEqual(sortedBy([2, null, 10], same, false), [2, 10, null]);
});

test("a saved cell is never a formula", () => {
  const cells = ["=1+1", "@x", "-5", "a,b", 'say "hi"', null, true].map(csvCell);
  assert.deepEqual(cells, ["'=1+1", "'@x", "-5", '"a,b"', '"say ""hi"""', "", "True"]);
});
