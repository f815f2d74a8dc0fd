// The form for trying a row.

/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { Grammar } from "../view.js" */
/** @import { Prediction, Visit } from "./predict.js" */
import { highest } from "../common/arithmetic.js";
import { bar, button, html, quiet, refill, table } from "../common/elements.js";
import { formatShare, formatted } from "../common/formats.js";
import { drawOutput } from "../tree/drawing.js";
import { decisionText } from "./chosen.js";
import { FormField } from "./field.js";
import { andMore, LISTED } from "./marks.js";
import { BLEND, predict, STOP } from "./predict.js";
import { stepsOf } from "./steps.js";

const LIKELIEST = 5;
const REVEALED_SHARE = 0.1; // smaller parts of a blended row are lit, but not unfolded
const PROMPT = "Type a row to see its answer and its path.";

export class RowForm {
  answer = html("div", { id: "answer", role: "status" }, quiet(PROMPT));
  steps = html("div", { id: "steps" });
  answered = false;
  /** @type {Map<number, FormField>} By column, in the order in which the tree first asks. */
  fields = new Map();

  /**
   * @param {Scene} scene
   * @param {Grammar} grammar
   * @param {(visited: TreeNode[], revealed: TreeNode[], end?: TreeNode) => void} trace
   */
  constructor(scene, grammar, trace) {
    this.scene = scene;
    this.trace = trace;
    for (const { split } of scene.view.nodes) {
      if (!split || this.fields.has(split.column)) continue;
      const column = scene.view.columns[split.column];
      this.fields.set(split.column, new FormField(`field-${split.column}`, column, grammar));
    }
    const fields = [...this.fields.values()].map(({ element }) => element);
    const form = html(
      "form",
      {
        id: "row",
        autocomplete: "off",
        input: () => this.update(),
        submit: (event) => event.preventDefault(),
      },
      html("div", { id: "fields" }, fields),
      quiet("An empty field is a blank. Only the columns that the tree uses are asked for."),
      button("Show the path", () => this.update()),
      " ",
      button("Clear", () => this.clear()),
    );
    this.elements = [this.answer, form, this.steps];
  }

  /** Answers again after a slider has moved, if there is a row to answer. */
  refresh() {
    if (this.answered) this.update();
  }

  clear() {
    for (const field of this.fields.values()) {
      field.input.value = "";
      field.read();
    }
    this.withdraw(PROMPT);
  }

  /** @param {string} message Shown in place of an answer. */
  withdraw(message) {
    this.answered = false;
    refill(this.answer, quiet(message));
    refill(this.steps);
    this.trace([], []);
  }

  update() {
    const cells = new Map([...this.fields].map(([column, field]) => [column, field.read()]));
    if ([...cells.values()].includes(undefined)) {
      return this.withdraw("A field below cannot be read.");
    }
    const prediction = predict(this.scene, cells);
    const { visits, ends } = prediction;
    const steps = visits.filter(({ node }) => this.scene.splitOf(node));
    for (const { node } of steps.filter(({ cause }) => cause === "unseen")) {
      this.fieldOf(node).remark(`Training never saw this value at node #${node.number}.`);
    }
    const sentences = stepsOf(this.scene, prediction, (visit) => this.describe(visit));
    const items = sentences.slice(0, LISTED).map((sentence) => html("li", {}, sentence));
    const path = steps.length > 0 && [html("h3", {}, "The path"), html("ol", {}, items)];
    refill(this.answer, drawPrediction(this.scene, prediction));
    refill(this.steps, path, andMore(sentences, "more steps"));
    this.answered = true;
    this.trace(
      visits.map(({ node }) => node),
      visits.filter(({ share }) => share >= REVEALED_SHARE).map(({ node }) => node),
      highest(ends, ({ share }) => share).node,
    );
  }

  /** @param {TreeNode} node A split. */
  fieldOf(node) {
    return /** @type {FormField} */ (this.fields.get(this.scene.splitOf(node)?.column ?? -1));
  }

  /** @param {Visit} visit */
  describe({ node, branch, cause }) {
    const taken = branch >= 0 ? this.scene.factsOf(node.children[branch]).condition : "";
    if (!cause) return taken;
    const { column, input } = this.fieldOf(node);
    const value = cause === "blank" ? "blank" : `${input.value}, which was never seen here`;
    const what = `${column.name} is ${value}`;
    if (branch === STOP) return `${what}, so the row stops.`;
    if (branch === BLEND) return `${what}, so the row is shared among the branches.`;
    return `${what}, so the row goes with ${taken}.`;
  }
}

/**
 * @param {Scene} scene
 * @param {Prediction} prediction
 */
function drawPrediction(scene, { ends, value, chances }) {
  const { choice, outputs, outputFormat, target } = scene.view;
  const [{ node }] = ends;
  const { basis, estimateNote } = scene.descriptionOf(node);
  const isBlend = ends.length > 1;
  const amount = isBlend ? formatted(value, outputFormat) : scene.answerOf(node).text;
  const answer = choice ? outputs[value].name : html("data", { value }, amount);
  const others = [...chances.keys()].filter((code) => code !== value);
  const likeliest = [value, ...others.sort((a, b) => chances[b] - chances[a])]
    .filter((code) => chances[code] > 0)
    .slice(0, LIKELIEST);
  const rows = likeliest.map((code) => [
    drawOutput(outputs[code]),
    bar(chances[code], outputs[code].colour),
    html("data", { value: chances[code] }, formatShare(chances[code])),
  ]);
  const decision = decisionText(scene);
  return [
    html("h2", {}, `${target}: `, html("output", { id: "prediction" }, answer)),
    quiet(isBlend ? `Blended from ${ends.length} nodes.` : `From node #${node.number}, ${basis}.`),
    choice && table("chances", ["class", "", "probability"], rows),
    !isBlend && estimateNote && quiet(estimateNote),
    decision && quiet(decision),
  ];
}
