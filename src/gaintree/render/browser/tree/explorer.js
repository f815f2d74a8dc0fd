// The tree on screen: what is selected, lit and drawn.

/** @import { Bounds } from "../common/arithmetic.js" */
/** @import { Box } from "./folding.js" */
/** @import { Layout, Place } from "./layout.js" */
/** @import { TreeNode } from "./nodes.js" */
/** @import { Scene } from "./scene.js" */
import { axes, highest, total } from "../common/arithmetic.js";
import { svg } from "../common/elements.js";
import { drawBox, drawEdge, drawOverview } from "./drawing.js";
import { Folding } from "./folding.js";
import { HANDLE_ROOM } from "./layout.js";
import { counterparts, pathTo } from "./nodes.js";
import { DETAIL_ZOOM, EDGE_MARGIN, Viewport } from "./viewport.js";

export const READABLE_ZOOM = 0.85;
const LEGIBLE_ZOOM = 0.7;
const MOST_NEW_BOXES = 24; // that one change to the tree unfolds
const SIDEWAYS_WORTH = 0.9; // a tree grows sideways only if that shows clearly more

/**
 * @typedef {object} Listeners
 * @property {(node: TreeNode, picked: boolean) => void} onSelect
 *   `picked` says whether the user chose the node in the picture.
 * @property {() => void} onRebuild
 */

export class Explorer {
  /** @type {Set<TreeNode>} The nodes that a typed row visits. */
  lit = new Set();
  /** @type {Map<Box | string, Element>} The elements of boxes, and of edges by their box's key. */
  drawn = new Map();
  /** @type {Map<string, Box>} */
  byKey = new Map();
  sideways = false;
  /** Whether the user has changed the view, which a change of room must then keep. */
  touched = false;
  pendingFrame = 0;

  overview = svg("g", { id: "overview" });
  edgeLayer = svg("g", { id: "edges" });
  boxLayer = svg("g", { id: "boxes" });
  world = svg("g", { id: "world" }, this.overview, this.edgeLayer, this.boxLayer);
  canvas = svg("svg", { id: "canvas", role: "tree", tabindex: 0 }, this.world);

  /**
   * @param {Scene} scene
   * @param {Listeners} listeners
   * @param {AbortSignal} signal
   */
  constructor(scene, listeners, signal) {
    this.scene = scene;
    this.listeners = listeners;
    this.viewport = new Viewport(this.canvas, () => this.redrawSoon(), signal);
    this.folding = new Folding(scene.root, [], scene.maxBranches);
    this.boxes = this.folding.boxes();
    /** @type {Layout} */
    this.layout = scene.arrange(this.boxes, false);
    this.selected = this.boxes[0];
  }

  /** @param {Box} box */
  placeOf(box) {
    return /** @type {Place} */ (this.layout.places.get(box));
  }

  /**
   * The box of a node or, if that is hidden, of the fold that hides it.
   * @param {TreeNode} node
   */
  boxOf(node) {
    let step = node;
    while (!this.byKey.has(`node-${step.id}`) && step.parent) step = step.parent;
    return /** @type {Box} */ (this.byKey.get(`node-${step.id}`));
  }

  /** @param {Box} box */
  middleOf(box) {
    const { cardAt, cardSize } = this.placeOf(box);
    return axes((axis) => cardAt[axis] + cardSize[axis] / 2);
  }

  /**
   * @param {Box[]} boxes
   * @returns {Bounds}
   */
  boundsOf(boxes) {
    const all = boxes.map((box) => this.placeOf(box).bounds);
    return [
      axes((axis) => highest(all, ([low]) => -low[axis])[0][axis]),
      axes((axis) => highest(all, ([, high]) => high[axis])[1][axis]),
    ];
  }

  /**
   * Folds the tree to what fits at a zoom, growing whichever way shows more of what matters.
   * @param {number} zoom
   */
  showStrongest(zoom) {
    const { scene } = this;
    const room = this.viewport.size.map(
      (length) => (length - 2 * EDGE_MARGIN - HANDLE_ROOM) / zoom,
    );
    const options = [false, true].map((sideways) => {
      /** @param {Box[]} boxes */
      const fits = (boxes) =>
        scene.arrange(boxes, sideways).size.every((length, axis) => length <= room[axis]);
      const folding = Folding.strongest(scene.root, scene.maxBranches, fits);
      const boxes = folding.boxes();
      const shown = total(boxes, ({ above, gathered }) =>
        above && !gathered ? 1 / (1 + above.node.rank) : 0,
      );
      const worth = (fits(boxes) ? shown : 0) * (sideways ? SIDEWAYS_WORTH : 1);
      return { sideways, folding, worth };
    });
    const best = highest(options, ({ worth }) => worth);
    this.sideways = best.sideways;
    this.folding = best.folding;
    this.rebuild();
    this.frame(this.boxes, Math.min(zoom, READABLE_ZOOM));
  }

  /**
   * Shows a tree that has changed. What is folded, the selection and its place all stay.
   * @param {Scene} scene
   */
  replace(scene) {
    const pairs = counterparts(this.scene.root, scene.root);
    const kept = pathTo(this.selected.node).findLast((node) => pairs.has(node)) ?? this.scene.root;
    const wasAt = this.viewport.toScreen(this.entryOf(this.boxOf(kept)));
    const node = /** @type {TreeNode} */ (pairs.get(kept));
    this.scene = scene;
    this.lit = new Set();
    this.folding = this.folding.carriedOver(pairs, MOST_NEW_BOXES);
    this.selected = { ...this.selected, key: `node-${node.id}`, node };
    this.rebuild();
    this.keepAt(this.selected, wasAt);
  }

  /** Lays the boxes out again. If the selected one is now hidden, its fold is selected. */
  rebuild() {
    this.boxes = this.folding.boxes();
    this.layout = this.scene.arrange(this.boxes, this.sideways);
    this.viewport.content = this.layout.size;
    this.byKey = new Map(this.boxes.map((box) => [box.key, box]));
    const former = this.selected;
    this.selected = this.byKey.get(former.key) ?? this.boxOf(former.node);
    if (this.selected.node !== former.node) this.listeners.onSelect(this.selected.node, false);
    this.drawn = new Map();
    for (const layer of [this.overview, this.edgeLayer, this.boxLayer]) layer.replaceChildren();
    this.canvas.classList.toggle("tracing", this.lit.size > 0);
    this.listeners.onRebuild();
    this.redrawSoon();
  }

  redrawSoon() {
    this.pendingFrame ||= requestAnimationFrame(() => this.redraw());
  }

  /** Only what is in sight has elements, so a large tree is as quick as a small one. */
  redraw() {
    this.pendingFrame = 0;
    const { viewport, scene, layout } = this;
    const far = viewport.zoom < DETAIL_ZOOM;
    /** @param {Box} box */
    const isLit = (box) => !box.gathered && this.lit.has(box.node);
    this.world.setAttribute("transform", `translate(${viewport.offset}) scale(${viewport.scale})`);
    this.canvas.classList.toggle("far", far);
    if (far && !this.overview.firstChild)
      this.overview.append(...drawOverview(scene, layout, isLit));

    const [low, high] = [viewport.toWorld([0, 0]), viewport.toWorld(viewport.size)];
    /** @param {Bounds} bounds */
    const inSight = ([from, to]) =>
      !far && from[0] < high[0] && to[0] > low[0] && from[1] < high[1] && to[1] > low[1];
    for (const [box, place] of layout.places) {
      const boxIsWanted = box === this.selected || inSight(place.bounds);
      const edgeIsWanted = Boolean(box.above) && inSight(place.edgeBounds);
      this.keepDrawn(box, boxIsWanted, this.boxLayer, () =>
        drawBox(scene, box, place, layout.sideways, isLit(box)),
      );
      this.keepDrawn(box.key, edgeIsWanted, this.edgeLayer, () =>
        drawEdge(scene, box, place, isLit(box)),
      );
    }
    this.canvas.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    this.drawn.get(this.selected)?.setAttribute("aria-selected", "true");
    this.canvas.setAttribute("aria-activedescendant", this.selected.key);
  }

  /**
   * Adds an element that is wanted, or removes one that no longer is. Lit ones lie on top.
   * @param {Box | string} key
   * @param {boolean} wanted
   * @param {Element} layer
   * @param {() => Element} draw
   */
  keepDrawn(key, wanted, layer, draw) {
    if (!wanted) {
      this.drawn.get(key)?.remove();
      this.drawn.delete(key);
    } else if (!this.drawn.has(key)) {
      const element = draw();
      this.drawn.set(key, element);
      if (element.classList.contains("lit")) layer.append(element);
      else layer.prepend(element);
    }
  }

  /** @param {Box} box */
  select(box, picked = false) {
    this.selected = box;
    if (this.viewport.zoom < DETAIL_ZOOM) this.frame([box], 0, 1);
    this.bringIn(box);
    this.listeners.onSelect(box.node, picked);
  }

  /** @param {Box[]} boxes */
  bringIn(...boxes) {
    this.viewport.bringIn(this.boundsOf(boxes));
  }

  /**
   * @param {Box[]} boxes
   * @param {number} minZoom
   */
  frame(boxes, minZoom, maxZoom = 1.25) {
    this.viewport.frame(this.boundsOf(boxes), minZoom, maxZoom);
  }

  /** Whether all that is unfolded could be read at once. */
  get legible() {
    return Math.min(...this.viewport.fittingZooms) >= LEGIBLE_ZOOM;
  }

  /** Shows all that is unfolded, however small that makes it. */
  fit() {
    this.frame(this.boxes, 0);
  }

  /** Shows all that is unfolded if it can be read, and otherwise the selection. */
  reframe() {
    this.rebuild();
    if (this.legible) return this.frame(this.boxes, 0);
    this.frame([this.selected], READABLE_ZOOM, READABLE_ZOOM);
    this.viewport.keepInSight();
    this.bringIn(this.selected);
  }

  /**
   * Zooms about the selected box or, if that is out of sight, about the middle of the canvas.
   * @param {number} factor
   */
  zoomBy(factor) {
    const { viewport } = this;
    const selected = viewport.toScreen(this.middleOf(this.selected));
    const middle = axes((axis) => viewport.size[axis] / 2);
    viewport.zoomBy(factor, viewport.shows(selected) ? selected : middle);
  }

  /**
   * Unfolds the way to a node, centres it and selects it.
   * @param {TreeNode} node
   */
  goTo(node) {
    this.touched = true;
    this.folding.reveal(pathTo(node));
    this.rebuild();
    this.frame([this.boxOf(node)], 0, Math.max(this.viewport.zoom, READABLE_ZOOM));
    this.viewport.keepInSight();
    this.select(this.boxOf(node), true);
  }

  /**
   * Lights up the nodes that a row visits, and goes to where it ends.
   * @param {TreeNode[]} visited
   * @param {TreeNode[]} revealed Those of them that are unfolded.
   * @param {TreeNode} [end]
   */
  trace(visited, revealed, end) {
    this.lit = new Set(visited);
    this.folding.trace([...revealed, ...pathTo(end)]);
    this.rebuild();
    if (!end) return this.viewport.keepInSight();
    this.touched = true;
    const path = pathTo(end).map((node) => this.boxOf(node));
    this.frame(path, READABLE_ZOOM, Math.max(this.viewport.zoom, READABLE_ZOOM));
    this.viewport.keepInSight();
    this.select(this.boxOf(end));
  }

  /**
   * Folds or unfolds a box.
   * @param {Box} box
   */
  toggle(box) {
    const wasAt = this.viewport.toScreen(this.placeOf(box).cardAt);
    this.folding.toggle(box);
    this.rebuild();
    const moved = this.byKey.get(box.key) ?? this.boxOf(box.node);
    this.keepAt(moved, wasAt, this.placeOf(moved).cardAt);
  }

  /**
   * Where its edge meets a box's card. If that stays put as the card grows, so do the levels above.
   * @param {Box} box
   */
  entryOf(box) {
    const along = this.sideways ? 0 : 1;
    return axes((axis) => (axis === along ? this.placeOf(box).cardAt : this.middleOf(box))[axis]);
  }

  /**
   * Puts a box back where it was on the screen, unless its branches would be out of sight.
   * @param {Box} box
   * @param {[number, number]} wasAt
   * @param point The point of the box that was there.
   */
  keepAt(box, wasAt, point = this.entryOf(box)) {
    this.viewport.pin(point, wasAt);
    this.bringIn(box, ...box.below);
    this.bringIn(box);
  }

  unfoldAll() {
    this.folding = new Folding(this.scene.root, this.scene.nodes, Infinity);
    this.rebuild();
    this.fit();
  }

  foldAll() {
    const { root, maxBranches } = this.scene;
    this.folding = new Folding(root, [root], maxBranches);
    this.reframe();
  }

  turn() {
    const { zoom, fittingZooms } = this.viewport;
    const isOverview = !this.legible && zoom <= Math.min(...fittingZooms) * (1 + 1e-9);
    this.sideways = !this.sideways;
    this.reframe();
    if (isOverview) this.fit();
  }
}
