// Small trees for the tests.

import { linkedNodes } from "../../src/gaintree/render/browser/tree/nodes.js";

/** The nodes of a tree, from each one's count of branches in breadth-first order. */
export function treeOf(branches) {
  return linkedNodes(branches.map((nBranches, id) => ({ nBranches, rows: 100 - id, rank: id })));
}

/** A full two-way tree of this depth. */
export function bushy(depth) {
  const splits = 2 ** depth - 1;
  return treeOf([...Array(splits).fill(2), ...Array(splits + 1).fill(0)]);
}
