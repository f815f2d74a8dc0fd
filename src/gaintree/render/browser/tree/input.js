// What clicks and keys do in the tree.

/** @import { Point } from "../common/arithmetic.js" */
/** @import { Explorer } from "./explorer.js" */
import { axes, highest } from "../common/arithmetic.js";
import { DETAIL_ZOOM } from "./viewport.js";

export const ZOOM_STEP = 1.4;
const PAN_STEP = 120;
/** @type {WeakMap<Explorer, boolean>} After a click on a box: whether a second should fold it. */
const firstClicks = new WeakMap();
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Explorer} explorer
 * @param {MouseEvent} event
 */
export function onClick(explorer, event) {
  if (explorer.viewport.dragged) return;
  // The first click may have moved the tree, so the second cannot go by what lies under it.
  if (event.detail > 1 && firstClicks.has(explorer)) {
    if (event.detail === 2 && firstClicks.get(explorer)) explorer.toggle(explorer.selected);
    return;
  }
  firstClicks.delete(explorer);
  const target = /** @type {Element} */ (event.target);
  const far = explorer.viewport.zoom < DETAIL_ZOOM;
  const box = far ? nearest(explorer, event) : explorer.byKey.get(target.closest(".box")?.id ?? "");
  if (!box) return;
  const onHandle = target.closest(".handle");
  const toggles = Boolean(onHandle || box.gathered);
  firstClicks.set(explorer, !toggles && !far);
  explorer.select(box, !onHandle);
  if (toggles) explorer.toggle(box);
}

/**
 * The box that is nearest to the pointer on the screen.
 * @param {Explorer} explorer
 * @param {MouseEvent} event
 */
function nearest(explorer, event) {
  const { viewport } = explorer;
  const { scale } = viewport;
  const point = viewport.toWorld(viewport.pointOf(event));
  return highest(explorer.boxes, (box) => {
    const middle = explorer.middleOf(box);
    return -Math.hypot(...axes((axis) => (middle[axis] - point[axis]) * scale[axis]));
  });
}

/**
 * @param {Explorer} explorer
 * @param {KeyboardEvent} event
 */
export function onKey(explorer, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = ARROWS[event.key];
  if (arrow && event.shiftKey) explorer.viewport.panByHand(axes((axis) => -arrow[axis] * PAN_STEP));
  else if (arrow && explorer.sideways) move(explorer, arrow[1], arrow[0]);
  else if (arrow) move(explorer, arrow[0], arrow[1]);
  else if (["Enter", " "].includes(event.key)) explorer.toggle(explorer.selected);
  else if (["+", "="].includes(event.key)) explorer.zoomBy(ZOOM_STEP);
  else if (event.key === "-") explorer.zoomBy(1 / ZOOM_STEP);
  else if (event.key === "0") explorer.fit();
  else if (event.key === "Home") explorer.select(explorer.boxes[0], true);
  else return;
  event.preventDefault();
}

/**
 * Moves the selection by one box, if there is one that way.
 * @param {Explorer} explorer
 * @param {number} across
 * @param {number} down
 */
function move(explorer, across, down) {
  if (down > 0 && explorer.selected.folded) explorer.toggle(explorer.selected);
  const box = explorer.selected;
  let next = down > 0 ? box.below[0] : box.above;
  if (across) next = explorer.boxes[explorer.boxes.indexOf(box) + across];
  explorer.select(next && next.depth === box.depth + down ? next : box, true);
}
