// Which nodes are open, and so which boxes are shown.

const MORE_AT_A_TIME = 50;
const PATIENCE = 4;

/** Level by level. `branchesOf` gives an open node's children that are shown, and those gathered. */
function boxesBelow(top, isOpen, branchesOf) {
  const boxFor = (node, above) => ({
    key: `node-${node.id}`,
    node,
    above,
    below: [],
    depth: above ? above.depth + 1 : 0,
    rows: node.rows,
    folded: !isLeaf(node) && !isOpen(node),
  });
  const boxes = [boxFor(top)];
  for (const box of boxes) {
    if (box.folded || box.gathered) continue;
    const [kept, gathered] = branchesOf(box.node);
    box.below = kept.map((child) => boxFor(child, box));
    if (gathered.length) {
      const [key, rows] = [`more-${box.node.id}`, total(gathered, (node) => node.rows)];
      box.below.push({ ...boxFor(box.node, box), key, rows, gathered });
    }
    for (const child of box.below) boxes.push(child);
  }
  for (const box of boxes) [box.card, box.label] = [cardOf(box), labelOf(box)];
  return boxes;
}

/**
 * Adds nodes to those `open`, the most telling first, wherever the boxes then still fit. Once one
 * does not, those that rank more than `patience` behind it stay folded.
 */
function openMostTelling(open, boxesNow, fits, patience) {
  const tried = new Set();
  let lastRank = Infinity;
  for (let boxes = boxesNow(); ;) {
    const [next] = boxes
      .filter((box) => box.folded && !box.gathered && !tried.has(box.node))
      .map((box) => box.node)
      .sort((a, b) => a.rank - b.rank || b.rows - a.rows);
    if (!next || next.rank > lastRank) return boxes;
    tried.add(next);
    open.add(next);
    const more = boxesNow();
    if (fits(more)) boxes = more;
    else {
      open.delete(next);
      lastRank = Math.min(lastRank, next.rank + patience);
    }
  }
}

class Folding {
  extraBranches = new Map();
  pinned = new Set(); // shown however small they are among their siblings
  openedByTrace = [];
  pinnedByTrace = [];

  constructor(open, maxBranches = look.maxBranches) {
    this.open = new Set(open);
    this.maxBranches = maxBranches;
  }

  /** As much as fits. The root's branches are shown in any case. */
  static mostTelling(fits) {
    const folding = new Folding([root], Math.min(look.maxBranches, root.children.length));
    while (folding.maxBranches > 3 && !fits(folding.boxes())) folding.maxBranches--;
    if (folding.maxBranches === root.children.length) folding.maxBranches = look.maxBranches;
    openMostTelling(folding.open, () => folding.boxes(), fits, PATIENCE);
    return folding;
  }

  /** Brings into sight nodes that are listed with all their ancestors. */
  reveal(path) {
    for (const node of path) {
      this.pinned.add(node);
      if (node.parent) this.open.add(node.parent);
    }
  }

  /** Reveals a row's path in place of the last one, or typing would soon unfold everything. */
  trace(path) {
    for (const node of this.openedByTrace) this.open.delete(node);
    for (const node of this.pinnedByTrace) this.pinned.delete(node);
    this.openedByTrace = path.map((node) => node.parent).filter((node) => !this.open.has(node));
    this.pinnedByTrace = path.filter((node) => !this.pinned.has(node));
    this.reveal(path);
  }

  toggle({ node, gathered }) {
    if (gathered)
      this.extraBranches.set(node, (this.extraBranches.get(node) ?? 0) + MORE_AT_A_TIME);
    else if (!this.open.delete(node)) this.open.add(node);
  }

  boxes() {
    return boxesBelow(
      root,
      (node) => this.open.has(node),
      (node) => this.largest(node),
    );
  }

  /** The smallest branches of a wide node are gathered into one box. */
  largest(node) {
    const room = this.maxBranches + (this.extraBranches.get(node) ?? 0);
    if (node.children.length <= room) return [node.children, []];
    const bySize = (node.bySize ??= largestFirst(node.children));
    const small = bySize.slice(room - 1);
    const gathered = small.filter((child) => !this.pinned.has(child));
    if (gathered.length < 2) return [node.children, []];
    const kept = [...bySize.slice(0, room - 1), ...small.filter((child) => this.pinned.has(child))];
    return [kept.sort((a, b) => a.id - b.id), gathered];
  }
}
