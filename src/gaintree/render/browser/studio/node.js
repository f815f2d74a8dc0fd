// The selected node: who is in it, what can be done to it, and its columns.

/** @import { Branching, Candidate, NodePanel, WorkbenchView } from "../protocol.js" */
/** @import { Ask, Client } from "./client.js" */
import { html, quiet, refill } from "../common/elements.js";
import { CandidateList } from "./candidates.js";
import { Latest, problem } from "./client.js";
import { ColumnEditor } from "./column.js";
import { action, allow, confirmed, refillKeepingFocus } from "./controls.js";
import { askForFormula } from "./formula.js";
import { askForName } from "./naming.js";

/**
 * A leaf's best split, if it has one.
 * @param {NodePanel} panel
 */
const bestOf = ({ is_leaf, candidates }) =>
  is_leaf ? candidates.find(({ branches }) => branches.length) : undefined;

export class NodePane {
  /** @type {NodePanel | null} */
  panel = null;
  /** @type {string | null} The column that is open. */
  column = null;
  number = 1;
  /** @type {WorkbenchView | null} */
  workbench = null;

  heading = html("div", { id: "who" });
  body = html("div", { id: "node-body", tabindex: -1 });
  pruneButton = action("Prune", () => this.prune(), { title: "Make it a leaf (Delete)" });
  growButton = action("Grow below", () => this.grow(), { title: "Let the algorithm go on (G)" });
  bestButton = action("Best split", () => this.splitBest(), {
    title: "Split this leaf as the first in the list does (B)",
  });
  nameButton = action("Name", () => this.name(), {
    id: "name-it",
    title: "Name this segment (F2)",
  });
  leaves = html("input", {
    type: "number",
    min: 2,
    placeholder: "any",
    keydown: (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or the same press would answer the warning
      this.grow();
    },
  });
  candidates = new CandidateList({
    open: (column) => this.openColumn(column),
    split: (candidate) => this.splitAsOffered(candidate),
    addFormula: () => this.addFormula(),
  });

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
    this.reads = new Latest(client);
    const size = html("label", {}, "to at most ", this.leaves, " leaves");
    const tools = html(
      "div",
      { class: "line", id: "steps" },
      this.bestButton,
      this.growButton,
      size,
      this.pruneButton,
    );
    this.element = html("div", { id: "node" }, this.nameButton, this.heading, tools, this.body);
  }

  /** Whether what is shown is of an older tree, or of another node than the selected one. */
  get isLoading() {
    return this.element.ariaBusy === "true";
  }

  /**
   * Shows another node, from its list of columns.
   * @param {number} number
   */
  select(number) {
    if (number === this.number && this.panel) return;
    this.column = null;
    this.element.parentElement?.scrollTo(0, 0);
    this.load(number);
  }

  /** @param {number} number */
  async load(number) {
    this.number = number;
    this.element.ariaBusy = "true";
    allow(this.pruneButton, true);
    allow(this.bestButton, true);
    const answer = await this.reads.read({ type: "get_node", node: number });
    if (answer?.type === "problem") this.showProblem(answer.message);
    if (answer?.type !== "node_panel") return;
    this.panel = answer;
    this.drawHeading(answer);
    this.candidates.show(answer);
    allow(this.pruneButton, !answer.is_leaf);
    allow(this.bestButton, bestOf(answer));
    const isThere = answer.candidates.some(({ column }) => column === this.column);
    if (this.column !== null && isThere) await this.showColumn(this.column);
    else this.showList();
  }

  /** @param {string} message */
  showProblem(message) {
    this.panel = null;
    this.element.ariaBusy = "false";
    refill(this.heading);
    refillKeepingFocus(this.body, html("p", { class: "refusal", role: "alert" }, message));
  }

  /** @param {NodePanel} panel */
  drawHeading({ node, name, title, whole, scale }) {
    const figure = [`${whole.rows} · ${scale.name}: `, html("strong", {}, whole.figure)];
    refill(
      this.heading,
      html(
        "h2",
        { title },
        html("span", { class: "number" }, `#${node}`),
        " ",
        name && `“${name}”: `,
        title,
      ),
      quiet(figure, whole.held_out && ` · held out: ${whole.held_out}`),
    );
  }

  showList() {
    this.column = null;
    this.element.ariaBusy = "false";
    const { element } = this.candidates;
    if (!element.isConnected) refillKeepingFocus(this.body, element);
  }

  /** @param {string} column */
  async openColumn(column) {
    if (this.isLoading) return;
    await this.showColumn(column);
    this.element.parentElement?.scrollTo(0, 0);
    /** @type {HTMLElement | null} */
    const first = this.body.querySelector(".cut, #find-category, select");
    (first ?? this.body).focus({ preventScroll: true });
  }

  /** @param {string} column */
  async showColumn(column) {
    const node = this.number;
    this.column = column;
    this.element.ariaBusy = "true";
    const answer = await this.reads.read({ type: "get_column", node, column });
    if (answer?.type === "problem") {
      this.client.listeners.onProblem(answer);
      this.showList();
    }
    if (answer?.type !== "column_panel") return;
    const editor = new ColumnEditor(answer, this.client, {
      split: (/** @type {Branching} */ branching) =>
        this.isLoading || this.step("Split", "", { type: "split", node, column, branching }),
      close: () => this.closeColumn(),
    });
    this.element.ariaBusy = "false";
    refillKeepingFocus(this.body, editor.element);
  }

  closeColumn() {
    const { column } = this;
    if (column === null || this.isLoading) return;
    this.showList();
    const root = /** @type {ShadowRoot} */ (this.element.getRootNode());
    root.getElementById(`open-${column}`)?.focus();
  }

  /**
   * Takes a step at this node, once the user has agreed to any warning.
   * @param {string} verb
   * @param {string} warning
   * @param {Ask} request
   */
  async step(verb, warning, request) {
    const { revision } = this.client;
    if (!(await confirmed(this.element, verb, warning))) return;
    // Another tab may have renumbered the nodes while the question was open.
    if (revision === this.client.revision) await this.client.change(request);
  }

  /** @param {Candidate} candidate */
  splitAsOffered({ column, warning }) {
    if (!this.isLoading) this.step("Split", warning, { type: "split", node: this.number, column });
  }

  /** The selected node's panel, even if it is not yet shown. Null if the tree changes meanwhile. */
  async selectedPanel() {
    if (!this.isLoading) return this.panel;
    const { revision } = this.client;
    const answer = await this.client.read({ type: "get_node", node: this.number });
    return answer?.type === "node_panel" && revision === this.client.revision ? answer : null;
  }

  async splitBest() {
    const panel = await this.selectedPanel();
    const best = panel && bestOf(panel);
    if (best) this.step("Split", "", { type: "split", node: panel.node, column: best.column });
  }

  async prune() {
    const panel = await this.selectedPanel();
    if (!panel || panel.is_leaf) return;
    this.step("Prune", panel.prune_warning, { type: "prune", node: panel.node });
  }

  async grow() {
    if (!this.leaves.reportValidity()) return;
    const max_leaves = this.leaves.valueAsNumber || null;
    const panel = await this.selectedPanel();
    if (panel)
      this.step("Grow", panel.grow_warning, { type: "grow", node: panel.node, max_leaves });
  }

  async name() {
    const panel = await this.selectedPanel();
    if (!panel) return;
    const { revision } = this.client;
    // Another tab may have renumbered the nodes while the name was typed.
    askForName(this.element, panel, async (name) =>
      revision === this.client.revision
        ? this.client.change({ type: "name_node", node: panel.node, name })
        : problem("The tree has changed meanwhile. Cancel, and select the segment again."),
    );
  }

  addFormula() {
    if (!this.workbench) return;
    askForFormula(this.element, this.workbench, async (name, formula) => {
      this.column = name; // so that it is opened with the new tree
      const answer = await this.client.change({ type: "add_formula", name, formula });
      if (answer?.type !== "state") this.column = null;
      return answer;
    });
  }
}
