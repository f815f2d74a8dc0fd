// The shape of a tree: nodes that are linked to their parents and children.

import { total } from "../common/arithmetic.js";

/**
 * @typedef {object} TreeNode
 * @property {number} id Its place in breadth-first order, by which the view lists its facts.
 * @property {TreeNode | undefined} parent
 * @property {TreeNode[]} branches Its children in the whole tree.
 * @property {TreeNode[]} children Those in the subtree that is shown.
 * @property {number} rows
 * @property {number} rank The lower it is, the more its split tells.
 * @property {number} number Its number as the shown subtree is printed, from 1.
 * @property {number} leaves How many the shown subtree has under it.
 */

/**
 * Links nodes that are listed in breadth-first order, and shows them all.
 * @param {{nBranches: number, rows: number, rank: number}[]} listed
 * @returns {TreeNode[]}
 */
export function linkedNodes(listed) {
  /** @type {TreeNode[]} */
  const nodes = listed.map(({ rows, rank }, id) => {
    return { id, rows, rank, parent: undefined, branches: [], children: [], number: 0, leaves: 0 };
  });
  let firstChild = 1;
  for (const node of nodes) {
    node.branches = nodes.slice(firstChild, firstChild + listed[node.id].nBranches);
    firstChild += node.branches.length;
    for (const child of node.branches) child.parent = node;
  }
  showSubtree(nodes[0], (node) => node.branches);
  return nodes;
}

/**
 * Gives the nodes of a subtree their `children`, `number` and `leaves`.
 * @param {TreeNode} root
 * @param {(node: TreeNode) => TreeNode[]} childrenOf
 */
export function showSubtree(root, childrenOf) {
  const printed = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    node.number = printed.push(node);
    node.children = childrenOf(node);
    for (const child of node.children.toReversed()) pending.push(child);
  }
  for (const node of printed.reverse()) {
    node.leaves = isLeaf(node) ? 1 : total(node.children, (child) => child.leaves);
  }
}

/** @param {TreeNode} node */
export const isLeaf = (node) => node.children.length === 0;

/** @param {TreeNode[]} nodes */
export const largestFirst = (nodes) => nodes.toSorted((a, b) => b.rows - a.rows);

/**
 * The nodes from the root down to this one.
 * @param {TreeNode | undefined} node
 */
export function pathTo(node) {
  const path = [];
  for (let step = node; step; step = step.parent) path.push(step);
  return path.reverse();
}

/**
 * For each node of an old tree, the node of a new one that the same branches lead to, if any.
 * @param {TreeNode} oldRoot
 * @param {TreeNode} newRoot
 */
export function counterparts(oldRoot, newRoot) {
  const pairs = new Map([[oldRoot, newRoot]]);
  for (const [old, current] of pairs) {
    const shared = Math.min(old.children.length, current.children.length);
    for (let at = 0; at < shared; at++) pairs.set(old.children[at], current.children[at]);
  }
  return pairs;
}
