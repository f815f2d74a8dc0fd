// Which nodes are open, and so which boxes are shown.

/** @import { TreeNode } from "./nodes.js" */
import { total } from "../common/arithmetic.js";
import { isLeaf, largestFirst } from "./nodes.js";

const MORE_AT_A_TIME = 50;
const FEWEST_BRANCHES = 3;
const PATIENCE = 4;

/**
 * A node as it is shown, or else the smallest branches of a wide node, gathered into one.
 * @typedef {object} Box
 * @property {string} key The id of its element.
 * @property {TreeNode} node For gathered branches, their parent.
 * @property {TreeNode[]} [gathered]
 * @property {Box} [above]
 * @property {Box[]} below
 * @property {number} depth
 * @property {number} rows
 * @property {boolean} folded
 */

/**
 * The boxes under a node, level by level.
 * @param {TreeNode} root
 * @param {(node: TreeNode) => boolean} isOpen
 * @param {(node: TreeNode) => TreeNode[][]} branchesOf The children shown, and those gathered.
 */
export function boxesBelow(root, isOpen, branchesOf) {
  /** @type {(node: TreeNode, above?: Box) => Box} */
  const boxFor = (node, above) => ({
    key: `node-${node.id}`,
    node,
    above,
    below: [],
    depth: above ? above.depth + 1 : 0,
    rows: node.rows,
    folded: !isLeaf(node) && !isOpen(node),
  });
  const boxes = [boxFor(root)];
  for (const box of boxes) {
    if (box.folded || box.gathered) continue;
    const [kept, gathered] = branchesOf(box.node);
    box.below = kept.map((child) => boxFor(child, box));
    if (gathered.length) {
      const rows = total(gathered, (node) => node.rows);
      box.below.push({ ...boxFor(box.node, box), key: `more-${box.node.id}`, rows, gathered });
    }
    for (const child of box.below) boxes.push(child);
  }
  return boxes;
}

/**
 * Opens nodes, the strongest first, wherever the boxes then still fit. Returns those boxes.
 * @param {Set<TreeNode>} open
 * @param {() => Box[]} boxesNow
 * @param {(boxes: Box[]) => boolean} fits
 * @param {number} patience Once a node does not fit, those this many ranks behind it stay folded.
 */
export function openStrongest(open, boxesNow, fits, patience) {
  const tried = new Set();
  let lastRank = Infinity;
  let boxes = boxesNow();
  while (true) {
    const [next] = boxes
      .filter((box) => box.folded && !box.gathered && !tried.has(box.node))
      .map((box) => box.node)
      .sort((a, b) => a.rank - b.rank || b.rows - a.rows);
    if (!next || next.rank > lastRank) return boxes;
    tried.add(next);
    open.add(next);
    const more = boxesNow();
    if (fits(more)) {
      boxes = more;
    } else {
      open.delete(next);
      lastRank = Math.min(lastRank, next.rank + patience);
    }
  }
}

export class Folding {
  /** @type {Map<TreeNode, number>} How many more of a wide node's branches were asked for. */
  extraBranches = new Map();
  /** @type {Set<TreeNode>} These are shown, however small they are among their siblings. */
  pinned = new Set();
  /** @type {TreeNode[]} */
  openedByTrace = [];
  /** @type {TreeNode[]} */
  pinnedByTrace = [];

  /**
   * @param {TreeNode} root
   * @param {Iterable<TreeNode>} open
   * @param {number} maxBranches
   */
  constructor(root, open, maxBranches) {
    this.root = root;
    this.open = new Set(open);
    this.maxBranches = maxBranches;
  }

  /**
   * The folding that shows as much as fits. The root's branches are shown in any case.
   * @param {TreeNode} root
   * @param {number} maxBranches
   * @param {(boxes: Box[]) => boolean} fits
   */
  static strongest(root, maxBranches, fits) {
    const folding = new Folding(root, [root], Math.min(maxBranches, root.children.length));
    while (folding.maxBranches > FEWEST_BRANCHES && !fits(folding.boxes())) folding.maxBranches--;
    if (folding.maxBranches === root.children.length) folding.maxBranches = maxBranches;
    openStrongest(folding.open, () => folding.boxes(), fits, PATIENCE);
    return folding;
  }

  /**
   * The same folding of a tree that has changed. Its new splits are open, as far as they fit.
   * @param {Map<TreeNode, TreeNode>} counterparts The new node for each old one that has one.
   * @param {number} mostNewBoxes
   */
  carriedOver(counterparts, mostNewBoxes) {
    const root = /** @type {TreeNode} */ (counterparts.get(this.root));
    const folding = new Folding(root, [], this.maxBranches);
    const closed = new Set();
    for (const [old, node] of counterparts) {
      if (!isLeaf(old)) (this.open.has(old) ? folding.open : closed).add(node);
      if (this.pinned.has(old)) folding.pinned.add(node);
      folding.extraBranches.set(node, this.extraBranches.get(old) ?? 0);
    }
    const mostBoxes = folding.boxes().length + mostNewBoxes;
    /** @param {Box[]} boxes */
    const fits = (boxes) =>
      boxes.length <= mostBoxes && !boxes.some((box) => box.below.length && closed.has(box.node));
    openStrongest(folding.open, () => folding.boxes(), fits, Infinity);
    return folding;
  }

  /**
   * Brings nodes into sight.
   * @param {TreeNode[]} path They are listed with all their ancestors.
   */
  reveal(path) {
    for (const node of path) {
      this.pinned.add(node);
      if (node.parent) this.open.add(node.parent);
    }
  }

  /**
   * Reveals a row's path in place of the last one, or typing would soon unfold everything.
   * @param {TreeNode[]} path
   */
  trace(path) {
    for (const node of this.openedByTrace) this.open.delete(node);
    for (const node of this.pinnedByTrace) this.pinned.delete(node);
    const parents = path.flatMap((node) => node.parent ?? []);
    this.openedByTrace = parents.filter((node) => !this.open.has(node));
    this.pinnedByTrace = path.filter((node) => !this.pinned.has(node));
    this.reveal(path);
  }

  /** @param {Box} box */
  toggle({ node, gathered }) {
    const extra = this.extraBranches.get(node) ?? 0;
    if (gathered) this.extraBranches.set(node, extra + MORE_AT_A_TIME);
    else if (this.open.has(node)) this.open.delete(node);
    else this.open.add(node);
  }

  boxes() {
    return boxesBelow(
      this.root,
      (node) => this.open.has(node),
      (node) => this.shownAndGathered(node),
    );
  }

  /**
   * A node's children that are shown, and the smallest, which are gathered if there are many.
   * @param {TreeNode} node
   */
  shownAndGathered(node) {
    const room = this.maxBranches + (this.extraBranches.get(node) ?? 0);
    if (node.children.length <= room) return [node.children, []];
    const small = largestFirst(node.children).slice(room - 1);
    const gathered = new Set(small.filter((child) => !this.pinned.has(child)));
    if (gathered.size < 2) return [node.children, []];
    return [node.children.filter((child) => !gathered.has(child)), [...gathered]];
  }
}
