// The tree with its legend and buttons. The report and the studio both show this.

/** @import { TreeNode } from "./nodes.js" */
/** @import { Scene } from "./scene.js" */
import { axes } from "../common/arithmetic.js";
import { button, html, refill } from "../common/elements.js";
import { counted } from "../common/formats.js";
import { drawLegend } from "./drawing.js";
import { Explorer, READABLE_ZOOM } from "./explorer.js";
import { onClick, onKey, ZOOM_STEP } from "./input.js";

/** @param {string} name */
const key = (name) => html("kbd", {}, name);

export class TreePanel {
  legend = html("div", { id: "legend", "aria-label": "Colours" });
  showing = html("span", { id: "showing", role: "status" });
  room = [0, 0];

  /**
   * @param {Scene} scene
   * @param {object} options
   * @param {(node: TreeNode, picked: boolean) => void} options.onSelect
   * @param {(fold: () => void) => void} [options.onOpen] Sizes the frame, around the first folding.
   * @param {AbortSignal} options.signal Ends the listening to anything outside the panel.
   */
  constructor(scene, { onSelect, onOpen = (fold) => fold(), signal }) {
    const explorer = new Explorer(scene, { onSelect, onRebuild: () => this.describe() }, signal);
    const { canvas } = explorer;
    this.explorer = explorer;
    this.onOpen = onOpen;
    canvas.setAttribute("aria-label", "Decision tree");
    canvas.setAttribute("aria-describedby", "keys");
    canvas.style.fontFamily = scene.family;
    canvas.addEventListener("click", (event) => onClick(explorer, event));
    canvas.addEventListener("keydown", (event) => onKey(explorer, event));

    const buttons = [
      button("−", () => explorer.zoomBy(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
      button("+", () => explorer.zoomBy(ZOOM_STEP), { "aria-label": "Zoom in" }),
      button("Fit", () => explorer.fit()),
      button("Unfold all", () => explorer.unfoldAll()),
      button("Fold all", () => explorer.foldAll()),
      button("Main splits", () => explorer.showStrongest(1)),
      button("Turn", () => explorer.turn()),
    ];
    const keys = [
      ["Drag to pan, ", key("Ctrl"), "+scroll to zoom. "],
      [key("Arrows"), " move, ", key("Enter"), " folds."],
    ];
    const touch = () => {
      explorer.touched = true;
    };
    this.element = html(
      "section",
      { id: "explorer", "aria-label": "The tree", pointerup: touch, keydown: touch, click: touch },
      html("div", { id: "toolbar" }, this.legend, html("div", { class: "buttons" }, buttons)),
      canvas,
      html("footer", { class: "quiet" }, this.showing, html("span", { id: "keys" }, keys)),
    );
    refill(this.legend, drawLegend(scene));

    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.onResize()));
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** Shows as much as fits at full size. Call it once the panel is on the page. */
  open() {
    const { explorer } = this;
    this.onOpen(() => explorer.showStrongest(1));
    explorer.frame(explorer.boxes, READABLE_ZOOM);
    this.room = explorer.viewport.size;
  }

  /**
   * Shows a tree that has changed, and keeps the place.
   * @param {Scene} scene
   */
  update(scene) {
    this.explorer.replace(scene);
    refill(this.legend, drawLegend(scene));
  }

  /** A view that the user has not changed is made again for the new room. */
  onResize() {
    const { explorer } = this;
    const [old, room] = [this.room, explorer.viewport.size];
    if (!room[0] || String(old) === String(room)) return;
    if (!explorer.touched || !old[0]) return this.open();
    this.room = room;
    explorer.viewport.pan(axes((axis) => (room[axis] - old[axis]) / 2));
    explorer.bringIn(explorer.selected);
  }

  /** Says how much of the tree is unfolded. */
  describe() {
    const { boxes, scene } = this.explorer;
    const ends = boxes.filter((box) => !box.below.length).length;
    const folded = `folded into ${counted(ends, "card", "cards")}. Dashed ones unfold.`;
    const state = ends < scene.root.leaves ? folded : "all unfolded.";
    this.showing.textContent = `${counted(scene.root.leaves, "leaf", "leaves")}, ${state}`;
  }
}
