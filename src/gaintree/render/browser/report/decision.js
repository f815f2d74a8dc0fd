// The cut-off slider: who is selected, the confusion matrix and the cost.

/** @import { Point } from "../common/arithmetic.js" */
/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { Choice } from "../view.js" */
/** @import { Outcome } from "./cutoffs.js" */
/** @import { GoTo } from "./marks.js" */
import { button, html, link, quiet, refill, table } from "../common/elements.js";
import { counted, formatCount, formatEstimate, formatShare } from "../common/formats.js";
import { TIE } from "../tree/scene.js";
import { decisionText } from "./chosen.js";
import { cheapest, costOf, cutoffsAmong, outcomeOf } from "./cutoffs.js";
import { costsOf } from "./predict.js";

const NAMED_SEGMENTS = 12;

/** @param {number} value */
const costField = (value) =>
  html("input", { type: "number", min: 0, step: "any", autocomplete: "off", value });

/** @param {Outcome} outcome */
const allRows = ({ found, alarms, missed, cleared }) => found + alarms + missed + cleared;

export class DecisionPanel {
  /** @type {number[]} Those at which the slider stops. */
  cutoffs = [];
  slider = html("input", { id: "cutoff", type: "range", min: 0, autocomplete: "off" });
  summary = html("p", { id: "cutoff-text" });
  selected = html("p", { id: "selected", class: "quiet" });
  command = html("code", { id: "cutoff-command" });
  outcomes = html("div", { id: "outcomes" });

  /**
   * @param {Scene} scene
   * @param {Choice} choice
   * @param {object} actions
   * @param {(cutoff: number | null) => void} actions.decide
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
    this.rightCosts = { found: cost(yes, yes), cleared: cost(no, no) };
    this.missCost = costField(cost(yes, no));
    this.alarmCost = costField(cost(no, yes));
    this.reset = button("Reset", () => actions.decide(null));
    this.slider.addEventListener("input", () => {
      actions.decide(this.cutoffs[this.slider.valueAsNumber]);
    });
    // On the training rows, so that the test rows stay a fair check.
    const useCheapest = () =>
      actions.decide(cheapest(this.cutoffs, this.tables[0].ranking, this.costs));
    const label = html("label", { for: "cutoff" }, "Cut-off");
    const controls = html(
      "div",
      {},
      html("div", { class: "slider" }, label, this.slider, this.reset),
      this.summary,
      this.selected,
      html(
        "p",
        { id: "costs", input: () => this.update() },
        html("label", {}, "A miss costs ", this.missCost),
        html("label", {}, "and a false alarm ", this.alarmCost),
        button("Use the cheapest cut-off", useCheapest, { id: "cheapest" }),
      ),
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
    return this.scene.size.trials.flatMap(({ name, ranking }) =>
      ranking ? { name, ranking } : [],
    );
  }

  /** @returns {Outcome} */
  get costs() {
    const [missed, alarms] = [this.missCost, this.alarmCost].map((field) =>
      Math.max(Number(field.value), 0),
    );
    return { ...this.rightCosts, missed, alarms };
  }

  update() {
    const { scene, tables } = this;
    const segments = scene.size.segments.map((id) => scene.nodes[id]);
    const selected = segments.filter((node) => scene.selects(node));
    const least = selected.reduce((low, node) => Math.min(low, scene.chanceOf(node)), 1);
    const rule = decisionText(scene) || "The answer is the likelier class.";
    this.cutoffs = cutoffsAmong(segments.map((node) => scene.chanceOf(node)));
    this.slider.max = String(this.cutoffs.length - 1);
    this.slider.valueAsNumber = this.cutoffs.findLastIndex((cutoff) => cutoff - TIE <= least);
    this.slider.setAttribute("aria-valuetext", rule);
    this.reset.disabled = scene.cutoff === null;

    const outcomes = tables.map(({ ranking }) => outcomeOf(ranking, scene.cutoff));
    const reach = outcomes.map((outcome) => ({
      share: (outcome.found + outcome.alarms) / allRows(outcome),
      recall: outcome.found / (outcome.found + outcome.missed),
      falsely: outcome.alarms / (outcome.alarms + outcome.cleared),
    }));
    const last = tables.length - 1;
    const { share, recall } = reach[last];
    const headline = [
      `We select ${formatShare(share)} of the ${tables[last].name} rows`,
      recall >= 0 && `, and reach ${formatShare(recall)} of those of class ${this.classes[0]}`,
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
      html("h3", {}, `The ${name} rows`, this.choice.weighted && ", weighted"),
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
