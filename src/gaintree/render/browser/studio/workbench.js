// The workbench: the tree, its score, and the panels that change it.

/** @import { WorkbenchView } from "../protocol.js" */
/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Cause, Client } from "./client.js" */
import { button, html, refill } from "../common/elements.js";
import { counted } from "../common/formats.js";
import { Tabs } from "../common/tabs.js";
import { READABLE_ZOOM } from "../tree/explorer.js";
import { pathTo } from "../tree/nodes.js";
import { TreePanel } from "../tree/panel.js";
import { Scene } from "../tree/scene.js";
import { EDGE_MARGIN } from "../tree/viewport.js";
import { AboutPane } from "./about.js";
import { action, allow, confirmed } from "./controls.js";
import { Leaving } from "./leaving.js";
import { LessonPane } from "./lesson.js";
import { NodePane } from "./node.js";
import { Pages } from "./pages/pages.js";
import { drawLeadingScore, drawScores } from "./sheets.js";

export class Workbench {
  listening = new AbortController();
  title = html("h1");
  basis = html("p", { id: "basis", class: "quiet" });
  score = button("", () => this.openScores(), { id: "score", "aria-live": "polite" });
  scores = html("div");
  undo = action("Undo", () => this.client.change({ type: "undo" }));
  redo = action("Redo", () => this.client.change({ type: "redo" }));
  clearButton = action("Clear", () => this.clear(), { title: "Start again from one leaf" });
  next = button("", () => this.growNext(), { id: "next" });
  leave = button("Save and export", () => new Leaving(this.element, this.client, this.workbench), {
    id: "leave",
    class: "primary",
  });

  /**
   * @param {WorkbenchView} workbench
   * @param {Client} client
   */
  constructor(workbench, client) {
    this.workbench = workbench;
    this.client = client;
    this.node = new NodePane(client);
    this.about = new AboutPane(client);
    this.lesson = new LessonPane(client);
    this.tree = new TreePanel(new Scene(workbench.tree), {
      onSelect: (node) => this.select(node),
      signal: this.listening.signal,
    });
    this.explorer = this.tree.explorer;
    this.explorer.canvas.addEventListener("keydown", (event) => this.onTreeKey(event));
    this.tabs = new Tabs(
      "Panels",
      [
        { name: "split", title: "Split this node", content: this.node.element, takesFocus: false },
        { name: "why", title: "About it", content: this.about.element },
        { name: "scores", title: "Scores", content: this.scores },
        { name: "lesson", title: "Lesson", content: this.lesson.element },
      ],
      () => this.showSheets(),
    );
    const table =
      client.host.upload &&
      button("Table", () => client.change({ type: "back_to_setup" }), {
        title: "Change how the columns are used, or open another file",
      });
    const steps = [this.undo, this.redo, this.clearButton, table, this.leave];
    const header = html(
      "header",
      {},
      html("div", { id: "subject" }, this.title, this.basis),
      this.score,
      html("div", { class: "line" }, steps),
    );
    const side = html(
      "aside",
      { "aria-label": "The selected node" },
      this.next,
      this.tabs.elements,
    );
    this.pages = new Pages(workbench, client, this.explorer);
    const main = html("main", {}, this.tree.element, side, this.pages.panels);
    this.element = html("div", { id: "workbench" }, header, this.pages.strip, main);
  }

  /** Call it once the workbench is on the page. */
  open() {
    this.showWorkbench(); // first, since what it writes takes room from the tree
    this.openTree();
    if (this.workbench.focus > 1) this.goToFocus();
    if (this.workbench.departure && this.workbench.teaches) this.tabs.open("lesson");
    if (this.client.host.ownsPage) this.explorer.canvas.focus();
  }

  /** Shows as much as fits, at the top of its room, so that it can grow without being moved. */
  openTree() {
    const { explorer } = this;
    this.tree.open();
    explorer.frame(explorer.boxes, READABLE_ZOOM, 1);
    const axis = explorer.sideways ? 0 : 1;
    const toEdge = EDGE_MARGIN - explorer.viewport.offset[axis];
    explorer.viewport.pan(axis ? [0, toEdge] : [toEdge, 0]);
  }

  close() {
    this.listening.abort();
  }

  /**
   * Shows the tree after a step. The selection stays, unless the algorithm chose the node.
   * @param {WorkbenchView} workbench
   * @param {Cause} [cause]
   */
  update(workbench, cause) {
    this.workbench = workbench;
    if (cause?.type === "save") return this.showSaved();
    const wasOneLeaf = this.explorer.scene.nodes.length === 1;
    this.tree.update(new Scene(workbench.tree));
    this.explorer.touched = true;
    const isDeep = this.explorer.boxes.some(({ depth }) => depth > 1);
    if (wasOneLeaf && isDeep) this.openTree(); // there was no view to keep
    if (cause?.type === "grow_next") this.goToFocus();
    this.showWorkbench();
    if (cause?.type === "grow_next") this.tabs.open("lesson");
    this.pages.update(workbench, cause?.type === "upload" && cause.purpose === "rows");
  }

  /** Selects the node that the last step was about, with its branches in sight. */
  goToFocus() {
    const { explorer } = this;
    const node = explorer.scene.nodes.find(({ number }) => number === this.workbench.focus);
    if (!node) return;
    explorer.folding.reveal(pathTo(node.children[0] ?? node));
    explorer.rebuild();
    const box = explorer.boxOf(node);
    explorer.bringIn(box, ...box.below);
    explorer.select(box);
  }

  showWorkbench() {
    const { workbench, tabs } = this;
    const { title, size, basis, scores, notices, undo, redo, next_step } = workbench;
    this.title.textContent = title;
    this.basis.textContent = `${size}. ${basis}`;
    this.basis.title = basis;
    this.score.title = scores[0].meaning;
    refill(this.score, drawLeadingScore(scores[0]));
    refill(this.scores, drawScores(workbench));
    const noticed = html(
      "span",
      { class: "tag caution" },
      counted(notices.length, "notice", "notices"),
    );
    refill(tabs.tabs[2], "Scores", notices.length > 0 && [" ", noticed]);
    allow(this.undo, undo);
    allow(this.redo, redo);
    allow(this.clearButton, workbench.clear_warning);
    this.undo.title = undo && `Undo: ${undo} (Ctrl+Z)`;
    this.redo.title = redo && `Redo: ${redo} (Ctrl+Shift+Z)`;

    this.next.textContent = next_step || "Fully grown. Start again, a node at a time";
    this.next.classList.toggle("ready", Boolean(next_step));
    this.next.hidden = !workbench.teaches;
    tabs.tabs[3].hidden = !workbench.teaches;

    const { node } = this.explorer.selected;
    this.node.workbench = workbench;
    this.lesson.departure = workbench.departure;
    this.node.load(node.number);
    this.showSheets();
    this.showSaved();
  }

  openScores() {
    this.pages.tabs.open("tree");
    this.tabs.open("scores");
  }

  showSaved() {
    const { unsaved } = this.workbench;
    this.leave.classList.toggle("unsaved", unsaved);
    this.leave.title = unsaved ? "There are changes that have not been saved" : "";
  }

  /** @param {TreeNode} node */
  select(node) {
    this.node.select(node.number);
    this.showSheets();
  }

  /** Fetches whichever of the selected node's worksheet and lesson is in sight. */
  showSheets() {
    this.about.show(this.explorer);
    this.lesson.show(this.explorer.selected.node.number);
  }

  growNext() {
    const { teaches, next_step } = this.workbench;
    if (next_step) this.client.change({ type: "grow_next" });
    else if (teaches) this.clear();
  }

  async clear() {
    const agreed = await confirmed(this.element, "Clear the tree", this.workbench.clear_warning);
    if (agreed) this.client.change({ type: "prune", node: 1 });
  }

  /** @param {KeyboardEvent} event */
  onTreeKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "delete" || key === "backspace") this.node.prune();
    else if (key === "b") this.node.splitBest();
    else if (key === "f2") this.node.name();
    else if (key === "g") this.node.grow();
    else if (key === "n") this.growNext();
    else if (key === "s") this.goToColumns();
    else return;
    event.preventDefault();
  }

  goToColumns() {
    this.tabs.open("split");
    this.node.closeColumn();
    this.node.candidates.filter.focus();
  }

  /**
   * The keys that work anywhere but in a dialog.
   * @param {KeyboardEvent} event
   */
  onKey(event) {
    const target = /** @type {Element} */ (event.target);
    const key = event.key.toLowerCase();
    const isCommand = event.ctrlKey || event.metaKey;
    const undoesTyping = target.matches("input") && ["z", "y"].includes(key);
    if (target.closest("dialog") || undoesTyping) return;
    if (isCommand && key === "z") (event.shiftKey ? this.redo : this.undo).click();
    else if (isCommand && key === "y") this.redo.click();
    else if (isCommand && key === "s" && this.client.host.ownsPage) this.leave.click();
    else if (key === "escape" && target.closest("#column")) this.node.closeColumn();
    else if (key === "escape") this.pages.showTree();
    else return;
    event.preventDefault();
  }
}
