// Places the boxes by the method of `pictures/layout.py`, which explains it.

const HANDLE_ROOM = 12; // under a card, for the handle that folds it

/** Gives each box its `cardAt`, `labelAt`, `edge`, `thickness` and `bounds`; returns the size. */
function arrange(boxes, sideways) {
  const turned = ([a, b]) => (sideways ? [b, a] : [a, b]);
  const [thinnest, thickest] = look.thickness;
  const [minBend, maxBend, slope] = look.bend;
  for (const box of boxes)
    box.breadth = Math.max(turned(box.card.size)[0], turned(box.label.size)[0]);
  centre(boxes);

  const levels = [];
  for (const box of boxes) {
    const level = (levels[box.depth] ??= { bend: minBend, label: 0, card: 0 });
    const reach = Math.abs(box.across - (box.above ?? box).across);
    level.bend = Math.min(Math.max(level.bend, reach * slope), maxBend);
    level.label = Math.max(level.label, turned(box.label.size)[1]);
    level.card = Math.max(level.card, turned(box.card.size)[1]);
  }
  levels.forEach((level, depth) => {
    level.top = depth && levels[depth - 1].end;
    level.start = depth && level.top + level.bend + level.label + look.stub;
    level.end = level.start + level.card;
  });

  let breadth = 0;
  for (const box of boxes) {
    const { top, bend, start, end } = levels[box.depth];
    const [x, flow] = [box.across, (thickest * box.rows) / root.rows];
    const [card, label] = [turned(box.card.size), turned(box.label.size)];
    box.cardAt = turned([x - card[0] / 2, start]);
    box.labelAt = turned([x - label[0] / 2, start - look.stub - label[1]]);
    box.handleAt = turned([x, start + card[1]]);
    box.sideways = sideways;
    box.thickness = Math.max(flow, thinnest);
    box.exit = x - flow / 2;
    let [source, from] = [x, start];
    if (box.above) {
      source = box.above.exit + flow / 2;
      from = levels[box.depth - 1].start + turned(box.above.card.size)[1];
      box.above.exit += flow;
      const middle = top + bend / 2;
      const points = [
        [source, from],
        [source, top],
        [source, middle],
        [x, middle],
        [x, top + bend],
      ];
      const [a, b, c, d, e] = points.map(turned);
      box.edge = `M${a}L${b}C${c} ${d} ${e}L${turned([x, start])}`;
    }
    const [low, high] = [x - box.breadth / 2, x + box.breadth / 2];
    const first = box.above ? start - look.stub - label[1] : start;
    box.bounds = [turned([low, first]), turned([high, start + card[1] + HANDLE_ROOM])];
    box.edgeBounds = [turned([Math.min(source, low), from]), turned([Math.max(source, high), end])];
    breadth = Math.max(breadth, high);
  }
  return turned([breadth, levels.at(-1).end]);
}

/** Packs subtrees as closely as their outlines allow, from the leaves up. */
function centre(boxes) {
  for (const box of boxes.toReversed()) {
    const below = box.below.map((child) => child.outline);
    const forwards = packed(below, 0);
    const backwards = packed(below.toReversed(), 1).reverse();
    const shifts = forwards.map((shift, index) => (shift - backwards[index]) / 2);
    const [left, right] = (box.outline = [[box.breadth / 2], [box.breadth / 2]]);
    box.below.forEach((child, index) => {
      const shift = (child.across = shifts[index] - (shifts[0] + shifts.at(-1)) / 2);
      child.outline[0].forEach((reach, level) => {
        left[level + 1] ??= reach - shift;
        right[level + 1] = child.outline[1][level] + shift;
      });
      child.outline = null;
    });
  }
  for (const box of boxes) {
    box.across = box.above ? box.across + box.above.across : Math.max(...box.outline[0]);
  }
}

/** Where each subtree stands when its near side is pushed up against those before it. */
function packed(outlines, near) {
  const wall = [];
  return outlines.map((outline) => {
    let shift = 0;
    for (let level = 0; level < Math.min(wall.length, outline[near].length); level++) {
      shift = Math.max(shift, wall[level] + outline[near][level] + look.gap);
    }
    outline[1 - near].forEach((reach, level) => (wall[level] = shift + reach));
    return shift;
  });
}
