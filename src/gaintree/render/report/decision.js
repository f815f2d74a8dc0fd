// The cut-off slider: who is selected, the confusion matrix and the cost.

const NAMED_SEGMENTS = 12;

/** The number of fewest digits that is over `low` and at most `high`, and nearest their middle. */
function roundestBetween(low, high) {
  for (let digits = 1; digits < 10; digits++) {
    const number = Number(((low + high) / 2).toFixed(digits));
    if (number > low + 2 * TIE && number <= high) return number;
  }
  return high;
}

/** A cut-off for each set of segments that one can select, from all of them to none. */
function cutoffsOf({ segments }) {
  const chances = new Set(segments.map((id) => chanceOf(nodes[id], model.positive)));
  const ascending = [...chances].sort((a, b) => a - b);
  const between = ascending.slice(1).map((chance, at) => roundestBetween(ascending[at], chance));
  return [0, ...between, ...(ascending.at(-1) < 1 - 2 * TIE ? [1] : [])];
}

/** The rows of one table, by whether they are selected and whether they are positive. */
function outcomeOf({ rows, hits }) {
  const outcome = { found: 0, alarms: 0, missed: 0, cleared: 0 };
  chosen.size.segments.forEach((id, place) => {
    const selected = codeOf(nodes[id]) === model.positive;
    outcome[selected ? "found" : "missed"] += hits[place];
    outcome[selected ? "alarms" : "cleared"] += rows[place] - hits[place];
  });
  return outcome;
}

class DecisionPanel {
  slider = byId("cutoff");

  constructor(onChange, goTo) {
    const [yes, no] = [model.positive, 1 - model.positive];
    this.goTo = goTo;
    byId("miss-cost").value = costOf(yes, no);
    byId("alarm-cost").value = costOf(no, yes);
    byId("costs").addEventListener("input", () => this.update());
    const decide = (cutoff) => {
      chosen.cutoff = cutoff;
      onChange();
    };
    this.slider.addEventListener("input", () => decide(this.cutoffs[this.slider.value]));
    byId("own-decision").addEventListener("click", () => decide(null));
    byId("cheapest").addEventListener("click", () => decide(this.cheapest()));
  }

  get costs() {
    const [yes, no] = [model.positive, 1 - model.positive];
    const given = (id) => Math.max(Number(byId(id).value), 0);
    return {
      found: costOf(yes, yes),
      alarms: given("alarm-cost"),
      missed: given("miss-cost"),
      cleared: costOf(no, no),
    };
  }

  /** On the training rows, so that the test rows stay a fair check. */
  cheapest() {
    const { costs, cutoffs } = this;
    const {
      segments,
      trials: [{ rows, hits }],
    } = chosen.size;
    const lowestFirst = segments
      .map((id, place) => ({
        chance: chanceOf(nodes[id], model.positive),
        extra:
          hits[place] * (costs.missed - costs.found) +
          (rows[place] - hits[place]) * (costs.cleared - costs.alarms),
      }))
      .sort((a, b) => a.chance - b.chance);
    let [cost, next, best] = [0, 0, { cost: Infinity }];
    for (const cutoff of cutoffs) {
      while (lowestFirst[next]?.chance < cutoff - TIE) cost += lowestFirst[next++].extra;
      if (cost <= best.cost) best = { cost, cutoff };
    }
    return best.cutoff;
  }

  update() {
    const { size } = chosen;
    this.cutoffs = size.cutoffs ??= cutoffsOf(size);
    const segments = size.segments.map((id) => nodes[id]);
    const selected = segments.filter((node) => codeOf(node) === model.positive);
    const least = selected.reduce((low, node) => Math.min(low, chanceOf(node, model.positive)), 1);
    const positive = model.classes[model.positive].name;
    const rule =
      decisionText() || `The answer is the likelier class${model.weighted ? ", by weight" : ""}.`;
    this.slider.max = this.cutoffs.length - 1;
    this.slider.value = this.cutoffs.findLastIndex((cutoff) => cutoff - TIE <= least);
    this.slider.setAttribute("aria-valuetext", rule);
    byId("own-decision").disabled = chosen.cutoff === null;

    const outcomes = size.trials.map(outcomeOf);
    const reach = outcomes.map(({ found, alarms, missed, cleared }) => ({
      share: (found + alarms) / (found + alarms + missed + cleared),
      recall: found / (found + missed),
      falsely: alarms / (alarms + cleared),
    }));
    const { share, recall } = reach.at(-1);
    refill(
      byId("cutoff-text"),
      html(
        "strong",
        {},
        `We select ${formatShare(share)} of the ${size.trials.at(-1).name} rows`,
        recall >= 0 && `, and reach ${formatShare(recall)} of those of class ${positive}`,
        ". ",
      ),
      rule,
    );
    const link = (node) =>
      html("button", { class: "link", click: () => this.goTo(node) }, `#${node.number}`);
    refill(
      byId("selected"),
      `Selected: ${formatWeight(selected.length)} of ${counted(segments.length, "segment", "segments")}`,
      selected.slice(0, NAMED_SEGMENTS).map((node, at) => [at ? " " : ": ", link(node)]),
      selected.length > NAMED_SEGMENTS ? " and others, marked in the table." : ".",
    );
    refill(
      byId("outcomes"),
      size.trials.map(({ name }, at) => this.drawOutcome(name, outcomes[at])),
    );
    ring(
      "gains",
      reach.map(({ share, recall }) => [share, recall]),
    );
    ring(
      "roc",
      reach.map(({ falsely, recall }) => [falsely, recall]),
    );
  }

  drawOutcome(name, outcome) {
    const { costs } = this;
    const { found, alarms, missed, cleared } = outcome;
    const [rows, cost] = [
      found + alarms + missed + cleared,
      total(Object.keys(costs), (kind) => costs[kind] * outcome[kind]),
    ];
    const everyone = (found + missed) * costs.found + (alarms + cleared) * costs.alarms;
    const nobody = (found + missed) * costs.missed + (alarms + cleared) * costs.cleared;
    const cell = (kind, words) =>
      html(
        "span",
        { class: `outcome ${kind}` },
        html("strong", {}, formatWeight(outcome[kind])),
        words,
      );
    const [yes, no] = [model.positive, 1 - model.positive].map(
      (code) => `is ${model.classes[code].name}`,
    );
    const matrix = table(
      "confusion",
      ["", "selected", "not selected"],
      [
        [yes, cell("found", "reached"), cell("missed", "missed")],
        [no, cell("alarms", "false alarms"), cell("cleared", "left alone")],
      ],
    );
    return html(
      "div",
      { id: `${name}-outcome` },
      html(
        "h3",
        {},
        `The ${name} rows${model.onlyWeights && name === "training" ? ", weighted" : ""}`,
      ),
      matrix,
      html(
        "p",
        {},
        "Cost ",
        html("strong", { class: "cost" }, formatWeight(cost)),
        `, or ${formatEstimate(cost / rows)} a row; ${formatShare((found + cleared) / rows)} right.`,
      ),
      quiet(
        `Selecting no one costs ${formatWeight(nobody)}, and everyone ${formatWeight(everyone)}.`,
      ),
    );
  }
}
