// The cut-off slider: who is selected, the confusion matrix and the cost.

/** @import { Point } from "../common/arithmetic.js" */
/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { DecisionView } from "../view.js" */
/** @import { Outcome } from "./cutoffs.js" */
/** @import { GoTo } from "./marks.js" */
import { button, html, link, quiet, refill, table } from "../common/elements.js";
import { counted, formatCount, formatEstimate, formatShare } from "../common/formats.js";
import { TIE } from "../tree/scene.js";
import { decisionText } from "./chosen.js";
import {
  breakEven,
  cheapest,
  costOf,
  cutoffsAmong,
  outcomeOf,
  rowsSelected,
  typedProbability,
} from "./cutoffs.js";
import { costsOf } from "./predict.js";

const NAMED_SEGMENTS = 12;

/** @param {number} value */
const costField = (value) => html("input", { inputmode: "decimal", autocomplete: "off", value });

/**
 * The cost of a mistake that a field holds. If it holds none, the field is marked.
 * @param {HTMLInputElement} field
 * @param {number} rightCost That of the right answer, which a mistake must cost more than.
 */
function typedCost(field, rightCost) {
  const cost = field.value.trim() ? Number(field.value) : Number.NaN;
  const isValid = Number.isFinite(cost) && cost > rightCost;
  field.setAttribute("aria-invalid", String(!isValid));
  return isValid ? cost : null;
}

/** @param {Outcome} outcome */
const allRows = ({ found, alarms, missed, cleared }) => found + alarms + missed + cleared;

export class DecisionPanel {
  /** @type {"model" | "cutoff" | "costs" | "cheapest"} What the answers follow. */
  follows = "model";
  typed = html("input", {
    id: "typed-cutoff",
    inputmode: "decimal",
    autocomplete: "off",
    "aria-label": "The cut-off, as a probability",
    input: () => this.readCutoff(),
  });
  typedProblem = html("p", { id: "cutoff-problem", class: "problem", role: "status" });
  verdict = html("p", { id: "cheapest-text", class: "quiet" });
  slider = html("input", { id: "cutoff", type: "range", min: 0, autocomplete: "off" });
  summary = html("p", { id: "cutoff-text" });
  selected = html("p", { id: "selected", class: "quiet" });
  command = html("code", { id: "cutoff-command" });
  problem = html("p", { id: "cost-problem", class: "problem", role: "status" });
  outcomes = html("div", { id: "outcomes" });

  /**
   * @param {Scene} scene
   * @param {DecisionView} choice
   * @param {object} actions
   * @param {(cutoff: number | null, costs?: [number, number]) => void} actions.decide
   * @param {GoTo} actions.goTo
   * @param {(chart: string, points: Point[]) => void} actions.ring
   */
  constructor(scene, choice, actions) {
    this.scene = scene;
    this.choice = choice;
    this.actions = actions;
    const yes = choice.positive ?? 1;
    const no = 1 - yes;
    const cost = costsOf(choice);
    this.classes = [yes, no].map((code) => scene.view.outputs[code].name);
    /** @type {Outcome} The model's own. */
    this.ownCosts = {
      found: cost(yes, yes),
      alarms: cost(no, yes),
      missed: cost(yes, no),
      cleared: cost(no, no),
    };
    /** The last that were typed and could be read. */
    this.costs = this.ownCosts;
    this.missCost = costField(this.costs.missed);
    this.alarmCost = costField(this.costs.alarms);
    this.reset = button("Reset", () => this.startOver());
    this.slider.addEventListener("input", () => {
      this.follows = "cutoff";
      actions.decide(this.cutoffs[this.slider.valueAsNumber]);
    });
    const useCheapest = () => {
      this.follows = "cheapest";
      this.decideByCosts();
    };
    const label = html("label", { for: "cutoff" }, "Cut-off");
    const controls = html(
      "div",
      {},
      html("div", { class: "slider" }, label, this.slider, this.typed, this.reset),
      this.typedProblem,
      this.summary,
      this.selected,
      html(
        "p",
        { id: "costs", input: () => this.readCosts() },
        html("label", {}, "A miss costs ", this.missCost),
        html("label", {}, "and a false alarm ", this.alarmCost),
        button("Use the cheapest cut-off", useCheapest, { id: "cheapest" }),
      ),
      this.problem,
      this.verdict,
      this.command,
    );
    this.element = html(
      "section",
      { class: "part", id: "decision" },
      html("h2", {}, "If we act on it"),
      html("div", { class: "columns" }, controls, this.outcomes),
    );
  }

  /** The training rows, and then the test rows if they have labels. */
  get tables() {
    return this.scene.size.scores.flatMap(({ name, ranking }) =>
      ranking ? { name, ranking } : [],
    );
  }

  /** The segments of the subtree that is shown. */
  get segments() {
    return this.scene.size.segments.map((id) => this.scene.nodes[id]);
  }

  /** A cut-off for each set of segments that one can select. */
  get cutoffs() {
    return cutoffsAmong(this.segments.map((node) => this.scene.chanceOf(node)));
  }

  /** It goes by the training rows, so that the test rows stay a fair check. */
  get cheapestCutoff() {
    return cheapest(this.cutoffs, this.tables[0].ranking, this.costs);
  }

  /** @param {number | null} cutoff Null for the model's own decision. */
  trainingCost(cutoff) {
    return costOf(outcomeOf(this.tables[0].ranking, cutoff), this.costs);
  }

  /** @param {number | null} cutoff Null for the model's own decision. */
  isCheapest(cutoff) {
    const least = this.trainingCost(this.cheapestCutoff);
    return this.trainingCost(cutoff) <= least + TIE * Math.abs(least);
  }

  readCutoff() {
    const cutoff = typedProbability(this.typed.value);
    if (cutoff === null) return this.markCutoff("Give a probability, such as 0.3 or 30%.");
    this.follows = "cutoff";
    this.actions.decide(cutoff);
  }

  /** @param {string} problem With the typed cut-off; empty if there is none. */
  markCutoff(problem) {
    this.typed.setAttribute("aria-invalid", String(problem !== ""));
    this.typedProblem.textContent = problem;
  }

  /**
   * Answers by the costs, so that the chosen model keeps them, unless the cheapest was asked for
   * and they do not give it. Under class weights they may be far from it.
   */
  decideByCosts() {
    const { choice, costs } = this;
    const even = breakEven(costs, choice.positive ?? 1);
    const needsCutoff = this.follows === "cheapest" && !this.isCheapest(even);
    if (needsCutoff) this.actions.decide(this.cheapestCutoff);
    else this.actions.decide(even, [costs.missed, costs.alarms]);
  }

  /** Decides again for another size of tree, if the answers follow the costs. */
  followSize() {
    if (this.follows === "costs" || this.follows === "cheapest") this.decideByCosts();
  }

  /** Takes the typed costs. They choose the answers, unless a cut-off does. */
  readCosts() {
    const { choice, ownCosts } = this;
    const missed = typedCost(this.missCost, ownCosts.found);
    const alarms = typedCost(this.alarmCost, ownCosts.cleared);
    this.widenFields();
    if (missed === null || alarms === null) {
      const least = missed === null ? ownCosts.found : ownCosts.cleared;
      const used = [this.costs.missed, this.costs.alarms].map(formatCount).join(" and ");
      const cure = `Give a number over ${least}, with no commas.`;
      this.problem.textContent = `${cure} The figures still use ${used}.`;
      return;
    }
    this.problem.textContent = "";
    this.costs = { ...ownCosts, missed, alarms };
    if (this.follows === "model" && choice.cutoff === null) this.follows = "costs";
    if (this.follows === "model" || this.follows === "cutoff") this.update();
    else this.decideByCosts();
  }

  /** A number must show whole, on paper too. */
  widenFields() {
    for (const { style, value } of [this.missCost, this.alarmCost]) {
      style.width = `${Math.max(value.length, 4) + 4}ch`;
    }
  }

  /** Goes back to the model's own costs and answers. */
  startOver() {
    this.missCost.value = String(this.ownCosts.missed);
    this.alarmCost.value = String(this.ownCosts.alarms);
    this.readCosts();
    this.costs = this.ownCosts;
    this.follows = "model";
    this.actions.decide(null);
  }

  update() {
    const { scene, tables, segments, cutoffs } = this;
    const selected = segments.filter((node) => scene.selects(node));
    const least = selected.reduce((low, node) => Math.min(low, scene.chanceOf(node)), 1);
    const rule = decisionText(scene) || "The answer is the likelier class.";
    this.slider.max = String(cutoffs.length - 1);
    this.slider.valueAsNumber = cutoffs.findLastIndex((cutoff) => cutoff - TIE <= least);
    this.slider.setAttribute("aria-valuetext", rule);
    this.reset.disabled = scene.cutoff === null && this.costs === this.ownCosts;
    this.widenFields();
    this.showCutoff();
    this.verdict.textContent = this.verdictText();

    const outcomes = tables.map(({ ranking }) => outcomeOf(ranking, scene.cutoff));
    const reach = outcomes.map((outcome) => ({
      share: (outcome.found + outcome.alarms) / allRows(outcome),
      recall: outcome.found / (outcome.found + outcome.missed),
      falsely: outcome.alarms / (outcome.alarms + outcome.cleared),
    }));
    const last = tables.length - 1;
    const { share, recall } = reach[last];
    const headline = [
      `We select ${formatCount(rowsSelected(tables[last].ranking, scene.cutoff))} `,
      `of the ${tables[last].name} rows (${formatShare(share)})`,
      recall >= 0 &&
        `, and reach ${formatShare(recall)} of those with ${scene.view.target} = ${this.classes[0]}`,
    ];
    refill(this.summary, html("strong", {}, headline, ". "), rule);
    refill(this.selected, this.drawSelected(selected, segments.length));
    const matrices = tables.map(({ name }, at) => this.drawOutcome(name, outcomes[at]));
    refill(this.outcomes, matrices);
    /** @type {(across: "share" | "falsely") => Point[]} */
    const points = (across) => reach.map((each) => [each[across], each.recall]);
    this.actions.ring("gains", points("share"));
    this.actions.ring("roc", points("falsely"));
  }

  /** Puts the cut-off in its field, unless what was typed there is that number. */
  showCutoff() {
    const { scene, choice } = this;
    const own = choice.missingCosts ? breakEven(this.ownCosts, choice.positive ?? 1) : 0.5;
    const cutoff = scene.cutoffInForce ?? own;
    this.markCutoff("");
    if (typedProbability(this.typed.value) === cutoff) return;
    this.typed.value = String(
      scene.costs || scene.cutoff === null ? Number(cutoff.toFixed(4)) : cutoff,
    );
  }

  /** Sentences on whether another cut-off would cost less, and on costs that the model loses. */
  verdictText() {
    const { scene, choice } = this;
    const least = formatCount(this.trainingCost(this.cheapestCutoff));
    const verdict = this.isCheapest(scene.cutoff)
      ? "No cut-off costs less on the training rows."
      : `The cheapest cut-off costs ${least} on the training rows.`;
    const hasCosts = this.costs !== this.ownCosts || choice.missingCosts !== null;
    const losesCosts = hasCosts && !scene.costs && scene.cutoffInForce !== null;
    return losesCosts
      ? `${verdict} A model keeps a cut-off or costs, and this one keeps the cut-off.`
      : verdict;
  }

  /**
   * @param {TreeNode[]} selected
   * @param {number} nSegments
   */
  drawSelected(selected, nSegments) {
    const links = selected
      .slice(0, NAMED_SEGMENTS)
      .map((node, at) => [at ? " " : ": ", link(`#${node.number}`, () => this.actions.goTo(node))]);
    return [
      `Selected: ${formatCount(selected.length)} of ${counted(nSegments, "segment", "segments")}`,
      links,
      selected.length > NAMED_SEGMENTS ? " and others, marked in the table." : ".",
    ];
  }

  /**
   * @param {string} name
   * @param {Outcome} outcome
   */
  drawOutcome(name, outcome) {
    const { costs } = this;
    const { found, alarms, missed, cleared } = outcome;
    const rows = allRows(outcome);
    const cost = costOf(outcome, costs);
    const everyone = (found + missed) * costs.found + (alarms + cleared) * costs.alarms;
    const nobody = (found + missed) * costs.missed + (alarms + cleared) * costs.cleared;
    /** @type {(kind: keyof Outcome, words: string) => Element} */
    const cell = (kind, words) => {
      const count = html("strong", {}, formatCount(outcome[kind]));
      return html("span", { class: `outcome ${kind}` }, count, words);
    };
    const matrix = [
      [`is ${this.classes[0]}`, cell("found", "reached"), cell("missed", "missed")],
      [`is ${this.classes[1]}`, cell("alarms", "false alarms"), cell("cleared", "left alone")],
    ];
    const right = formatShare((found + cleared) / rows);
    return html(
      "div",
      { id: `${name}-outcome` },
      html("h3", {}, `The ${name} rows`, this.choice.weighted && ", by weights that average 1"),
      table("confusion", ["", "selected", "not selected"], matrix),
      html(
        "p",
        {},
        "Cost ",
        html("strong", { class: "cost" }, formatCount(cost)),
        `, or ${formatEstimate(cost / rows)} a row; ${right} right.`,
      ),
      quiet(
        `Selecting no one costs ${formatCount(nobody)}, and everyone ${formatCount(everyone)}.`,
      ),
    );
  }
}
