// The form for trying a row.

/** @import { Cell } from "../cells/reader.js" */
/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { Grammar } from "../view.js" */
/** @import { Prediction, Visit } from "./predict.js" */
import { cellReader } from "../cells/reader.js";
import { highest } from "../common/arithmetic.js";
import { bar, button, html, quiet, refill, table } from "../common/elements.js";
import { formatShare, formatted } from "../common/formats.js";
import { drawOutput } from "../tree/drawing.js";
import { decisionText } from "./chosen.js";
import { FormField } from "./field.js";
import { derivedCell, derivedText, workedOut } from "./formula.js";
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
  derivations = html("div", { id: "derivations" });
  /** @type {Map<string, FormField>} By name, in the order in which the tree first asks. */
  fields = new Map();

  /**
   * @param {Scene} scene
   * @param {Grammar} grammar
   * @param {(visited: TreeNode[], revealed: TreeNode[], end?: TreeNode) => void} trace
   */
  constructor(scene, grammar, trace) {
    this.scene = scene;
    this.grammar = grammar;
    this.trace = trace;
    const asked = new Set(scene.view.nodes.flatMap(({ split }) => (split ? [split.column] : [])));
    for (const index of asked) {
      const column = scene.view.columns[index];
      for (const [place, input] of (column.derivation?.inputs ?? [column]).entries()) {
        const isLocal = input.reading.type === "ordered" && input.reading.zone;
        if (this.fields.has(input.name) && !isLocal) continue;
        const id = input === column ? `field-${index}` : `field-${index}-${place}`;
        this.fields.set(input.name, new FormField(id, input, grammar));
      }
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
      this.derivations,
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
    refill(this.derivations);
    this.trace([], []);
  }

  update() {
    const typed = new Map([...this.fields].map(([name, field]) => [name, field.read()]));
    if ([...typed.values()].includes(undefined)) {
      return this.withdraw("A field below cannot be read.");
    }
    const { cells, texts } = this.cellsOf(typed);
    const prediction = predict(this.scene, cells);
    const { visits, ends } = prediction;
    const steps = visits.filter(({ node }) => this.scene.splitOf(node));
    for (const { node } of steps.filter(({ cause }) => cause === "unseen")) {
      this.fields
        .get(this.scene.titleOf(node))
        ?.remark(`Training never saw this value at node #${node.number}.`);
    }
    const sentences = stepsOf(this.scene, prediction, (visit) => this.describe(visit, texts));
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

  /**
   * The cell of each column that the tree uses, and its text by name. Derived ones are shown too.
   * @param {Map<string, Cell | undefined>} typed By name.
   */
  cellsOf(typed) {
    /** @type {Map<number, Cell | undefined>} */
    const cells = new Map();
    const texts = new Map([...this.fields].map(([name, { input }]) => [name, input.value]));
    const lines = [];
    for (const [index, column] of Object.entries(this.scene.view.columns)) {
      const { name, derivation } = column;
      if (!derivation) {
        cells.set(Number(index), typed.get(name));
        continue;
      }
      // Two formulas may read one date on different clocks.
      const inputs = derivation.inputs.map(
        ({ name, reading }) => cellReader(this.grammar, reading)(texts.get(name) ?? "") ?? null,
      );
      const value = workedOut(derivation, inputs);
      cells.set(Number(index), derivedCell(column, value));
      texts.set(name, derivedText(column, value));
      lines.push(quiet(`${name} is ${texts.get(name)}, from ${derivation.text}.`));
    }
    refill(this.derivations, lines);
    return { cells, texts };
  }

  /**
   * @param {Visit} visit
   * @param {Map<string, string>} texts Each column's cell, by its name.
   */
  describe({ node, branch, cause }, texts) {
    const taken = branch >= 0 ? this.scene.factsOf(node.children[branch]).condition : "";
    if (!cause) return taken;
    const name = this.scene.titleOf(node);
    const value = cause === "blank" ? "blank" : `${texts.get(name)}, which was never seen here`;
    const what = `${name} is ${value}`;
    if (branch === STOP) return `${what}, so the row stops.`;
    if (branch === BLEND) return `${what}, so the row is shared among the branches.`;
    return `${what}, so the row takes the branch where ${taken}.`;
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
