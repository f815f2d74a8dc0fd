// What clicks and keys do in the tree.

const ZOOM_STEP = 1.4;
const PAN_STEP = 120;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function onClick(explorer, event) {
  if (explorer.viewport.dragged) return;
  const box =
    explorer.viewport.zoom < DETAIL_ZOOM
      ? nearest(explorer, event)
      : explorer.byKey.get(event.target.closest(".box")?.id);
  if (!box) return;
  const onHandle = event.target.closest(".handle");
  explorer.select(box, !onHandle);
  if (onHandle || box.gathered || event.detail === 2) explorer.toggle(box);
}

function nearest(explorer, event) {
  const { viewport } = explorer;
  const [point, scale] = [viewport.toWorld(viewport.pointOf(event)), viewport.scale];
  const distance = (box) =>
    Math.hypot(...axes((axis) => (middleOf(box)[axis] - point[axis]) * scale[axis]));
  return explorer.boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best));
}

function onKey(explorer, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = ARROWS[event.key];
  if (arrow && event.shiftKey) explorer.viewport.panByHand(arrow.map((step) => -step * PAN_STEP));
  else if (arrow) move(explorer, ...(explorer.sideways ? [...arrow].reverse() : arrow));
  else if (["Enter", " "].includes(event.key)) explorer.toggle(explorer.selected);
  else if (["+", "="].includes(event.key)) explorer.zoomBy(ZOOM_STEP);
  else if (event.key === "-") explorer.zoomBy(1 / ZOOM_STEP);
  else if (event.key === "0") explorer.fit();
  else if (event.key === "Home") explorer.select(explorer.boxes[0], true);
  else return;
  event.preventDefault();
}

function move(explorer, across, down) {
  if (down > 0 && explorer.selected.folded) explorer.toggle(explorer.selected);
  const box = explorer.selected;
  const next = across
    ? explorer.boxes[explorer.boxes.indexOf(box) + across]
    : down > 0
      ? box.below[0]
      : box.above;
  explorer.select(next?.depth === box.depth + down ? next : box, true);
}
