// The tree on screen: what is selected, lit and drawn.

const READABLE_ZOOM = 0.85;
const LEGIBLE_ZOOM = 0.7;
const REVEALED_SHARE = 0.1; // smaller parts of a blended row are lit, but not unfolded

const middleOf = ({ cardAt, card }) => axes((axis) => cardAt[axis] + card.size[axis] / 2);

function boundsOf(boxes) {
  const extreme = (pick, corner) =>
    axes((axis) => boxes.map((box) => box.bounds[corner][axis]).reduce((a, b) => pick(a, b)));
  return [extreme(Math.min, 0), extreme(Math.max, 1)];
}

class Explorer {
  lit = new Set();
  canvas = byId("canvas");

  /** `onSelect` is given the node, and whether the user picked it in the picture. */
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.viewport = new Viewport(this.canvas, () => this.redrawSoon());
    this.canvas.style.fontFamily = look.family;
    for (const type of ["pointerup", "keydown", "click"])
      byId("explorer").addEventListener(type, () => (this.touched = true));
    this.open();
    this.select(this.boxes[0]);
    new ResizeObserver(() => requestAnimationFrame(() => this.onResize())).observe(
      byId("explorer"),
    );
  }

  /** At full size, in a frame that is no taller than it needs. */
  open() {
    const { style } = byId("tree");
    style.removeProperty("--needed");
    this.showMostTelling(1);
    const around = byId("explorer").clientHeight - this.viewport.size[1];
    const needed = this.viewport.content[1] * this.viewport.zoom + 2 * EDGE_MARGIN + HANDLE_ROOM;
    style.setProperty("--needed", `${needed + 8}px`);
    style.setProperty("--around", `${around}px`);
    this.frame(this.boxes, READABLE_ZOOM);
    this.size = this.viewport.size;
  }

  /** Folds the tree to what fits at this zoom, growing whichever way shows more of what matters. */
  showMostTelling(zoom, ways = [false, true]) {
    const room = this.viewport.size.map(
      (length) => (length - 2 * EDGE_MARGIN - HANDLE_ROOM) / zoom,
    );
    const views = ways.map((sideways) => {
      const fits = (boxes) =>
        arrange(boxes, sideways).every((length, axis) => length <= room[axis]);
      const folding = Folding.mostTelling(fits);
      const boxes = folding.boxes();
      const told = total(boxes, ({ above, gathered }) =>
        above && !gathered ? 1 / (1 + above.node.rank) : 0,
      );
      return { sideways, folding, worth: (fits(boxes) ? told : 0) * (sideways ? 0.9 : 1) };
    });
    const best = views.reduce((a, b) => (b.worth > a.worth ? b : a));
    [this.sideways, this.folding] = [best.sideways, best.folding];
    this.rebuild();
    this.frame(this.boxes, Math.min(zoom, READABLE_ZOOM));
  }

  /** A view that the user has not changed is made again for the new room. */
  onResize() {
    const [old, size] = [this.size, this.viewport.size];
    if (!size[0] || String(old) === String(size)) return;
    this.size = size;
    if (!this.touched) return this.open();
    this.viewport.pan(axes((axis) => (size[axis] - old[axis]) / 2));
    this.viewport.bringIn(this.selected.bounds);
  }

  isLit = (box) => !box.gathered && this.lit.has(box.node);
  boxOf = (node) => this.byKey.get(`node-${node.id}`);

  rebuild() {
    this.boxes = this.folding.boxes();
    this.viewport.content = arrange(this.boxes, this.sideways);
    this.viewport.regions = this.boxes.map((box) => box.bounds);
    this.byKey = new Map(this.boxes.map((box) => [box.key, box]));
    const former = this.selected;
    // If what was selected is now hidden, the fold that hides it is selected.
    this.selected =
      former &&
      (this.byKey.get(former.key) ?? pathTo(former.node).map(this.boxOf).findLast(Boolean));
    if (this.selected?.node !== former?.node) this.onSelect(this.selected.node, false);
    this.drawn = new Map();
    for (const layer of ["overview", "edges", "boxes"]) byId(layer).replaceChildren();
    this.canvas.classList.toggle("tracing", this.lit.size > 0);
    const ends = this.boxes.filter((box) => !box.below.length).length;
    const leaves = counted(root.leaves, "leaf", "leaves");
    const folded = `, folded into ${counted(ends, "card", "cards")}. Dashed ones unfold.`;
    byId("showing").textContent = leaves + (ends < root.leaves ? folded : ", all unfolded.");
    this.redrawSoon();
  }

  redrawSoon() {
    this.pending ||= requestAnimationFrame(() => this.redraw());
  }

  /** Only what is in sight has elements, so a large tree is as quick as a small one. */
  redraw() {
    this.pending = 0;
    const { viewport, drawn } = this;
    const far = viewport.zoom < DETAIL_ZOOM;
    const transform = `translate(${viewport.offset}) scale(${viewport.scale})`;
    byId("world").setAttribute("transform", transform);
    this.canvas.classList.toggle("far", far);
    if (far && !byId("overview").firstChild)
      refill(byId("overview"), drawOverview(this.boxes, this.isLit));

    const [low, high] = [viewport.toWorld([0, 0]), viewport.toWorld(viewport.size)];
    const inSight = ([from, to]) =>
      !far && from[0] < high[0] && to[0] > low[0] && from[1] < high[1] && to[1] > low[1];
    const keep = (key, wanted, layer, draw) => {
      if (wanted && !drawn.has(key)) {
        const element = draw();
        drawn.set(key, element);
        byId(layer)[element.classList.contains("lit") ? "append" : "prepend"](element);
      } else if (!wanted && drawn.has(key)) {
        drawn.get(key).remove();
        drawn.delete(key);
      }
    };
    for (const box of this.boxes) {
      const wanted = box === this.selected || inSight(box.bounds);
      keep(box, wanted, "boxes", () => drawBox(box, this.isLit(box)));
      if (box.above)
        keep(box.key, inSight(box.edgeBounds), "edges", () => drawEdge(box, this.isLit(box)));
    }
    this.canvas.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    drawn.get(this.selected).setAttribute("aria-selected", true);
    this.canvas.setAttribute("aria-activedescendant", this.selected.key);
  }

  select(box, picked = false) {
    this.selected = box;
    if (this.viewport.zoom < DETAIL_ZOOM) this.frame([box], 0, 1);
    this.viewport.bringIn(box.bounds);
    this.onSelect(box.node, picked);
  }

  frame(boxes, minZoom, maxZoom = 1.25) {
    this.viewport.frame(boundsOf(boxes), minZoom, maxZoom);
  }

  /** Whether all that is unfolded could be read at once. */
  get legible() {
    return Math.min(...this.viewport.fittingZooms) >= LEGIBLE_ZOOM;
  }

  /** What would be too small to read is folded first. */
  fit() {
    if (this.legible) this.frame(this.boxes, 0);
    else this.showMostTelling(READABLE_ZOOM, [this.sideways]);
  }

  /** Shows all that is unfolded if it can be read, and otherwise the selection. */
  reframe() {
    this.rebuild();
    if (this.legible) return this.frame(this.boxes, 0);
    this.frame([this.selected], READABLE_ZOOM, READABLE_ZOOM);
    this.viewport.keepInSight();
    this.viewport.bringIn(this.selected.bounds);
  }

  zoomBy(factor) {
    const { viewport, selected } = this;
    viewport.zoomBy(factor, viewport.toScreen(middleOf(selected)));
    viewport.bringIn(selected.bounds);
  }

  goTo(node) {
    this.touched = true;
    this.folding.reveal(pathTo(node));
    this.rebuild();
    this.frame([this.boxOf(node)], 0, Math.max(this.viewport.zoom, READABLE_ZOOM));
    this.viewport.keepInSight();
    this.select(this.boxOf(node), true);
  }

  /** Lights up the nodes that a row visits, and goes to where the most of it ends. */
  trace({ visits, ends }) {
    this.lit = new Set(visits.map(({ node }) => node));
    const end = ends.reduce((a, b) => (b.share > a.share ? b : a), ends[0])?.node;
    const large = visits.filter(({ share }) => share >= REVEALED_SHARE).map(({ node }) => node);
    this.folding.trace([...large, ...pathTo(end)]);
    this.rebuild();
    if (!end) return this.viewport.keepInSight();
    this.touched = true;
    const zoom = Math.max(this.viewport.zoom, READABLE_ZOOM);
    this.frame(pathTo(end).map(this.boxOf), READABLE_ZOOM, zoom);
    this.viewport.keepInSight();
    this.select(this.boxOf(end));
  }

  /** The box stays where it is on the screen, unless its branches would be out of sight. */
  toggle(box) {
    const at = this.viewport.toScreen(box.cardAt);
    this.folding.toggle(box);
    this.rebuild();
    const moved = this.byKey.get(box.key) ?? this.boxOf(box.node);
    this.viewport.pin(moved.cardAt, at);
    this.viewport.bringIn(boundsOf([moved, ...moved.below]));
    this.viewport.bringIn(moved.bounds);
  }

  foldTo(folding) {
    this.folding = folding;
    this.reframe();
  }

  turn() {
    this.sideways = !this.sideways;
    this.reframe();
  }
}
