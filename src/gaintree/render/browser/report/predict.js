// Walks a row down the tree, as `Model.predict` does.

/** @import { Cell } from "../cells/reader.js" */
/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { DecisionView, SplitView } from "../view.js" */
import { BLANK } from "../cells/reader.js";
import { total } from "../common/arithmetic.js";
import { lookUp, TIE } from "../tree/scene.js";

/** In place of a branch: the row ends here. */
export const STOP = -1;
/** In place of a branch: the row takes them all. */
export const BLEND = -2;

/**
 * @typedef {object} Visit
 * @property {TreeNode} node
 * @property {number} share The part of the row that comes here.
 * @property {number} branch
 * @property {"blank" | "unseen"} [cause] Why it takes that branch, if not for its value.
 */
/**
 * @typedef {object} Prediction
 * @property {Visit[]} visits
 * @property {Visit[]} ends
 * @property {number} value A class's code, or an amount.
 * @property {number[]} chances Of each class. There are none for an amount.
 */

/**
 * @param {Scene} scene
 * @param {SplitView} split
 * @param {Cell} cell
 * @returns {Pick<Visit, "branch" | "cause">}
 */
function branchOf(scene, split, cell) {
  if (cell === BLANK) return { branch: split.blank, cause: "blank" };
  if (scene.view.columns[split.column].kind !== "category") {
    return { branch: split.cuts.filter((cut) => cell > Number(cut)).length };
  }
  const branch = lookUp(split.routes, cell);
  return branch === undefined ? { branch: split.unseen, cause: "unseen" } : { branch };
}

/**
 * Each node that a row visits, level by level.
 * @param {Scene} scene
 * @param {Map<number, Cell | undefined>} cells By column.
 */
function walk(scene, cells) {
  /** @type {(node: TreeNode, share: number) => Visit} */
  const visit = (node, share) => {
    const split = scene.splitOf(node);
    if (!split) return { node, share, branch: STOP };
    return { node, share, ...branchOf(scene, split, cells.get(split.column) ?? BLANK) };
  };
  const visits = [visit(scene.root, 1)];
  for (const { node, share, branch } of visits) {
    if (branch >= 0) visits.push(visit(node.children[branch], share));
    if (branch !== BLEND) continue;
    for (const child of node.children) {
      const part = scene.factsOf(child).share;
      if (part) visits.push(visit(child, share * part));
    }
  }
  return visits;
}

/**
 * A function that gives the cost of answering one class when the truth is another.
 * @param {DecisionView} choice
 * @returns {(actual: number, said: number) => number}
 */
export function costsOf({ pairCosts, missingCosts }) {
  const pairs = new Map(pairCosts.map(([actual, said, cost]) => [`${actual} ${said}`, cost]));
  const missing = new Map(missingCosts);
  return (actual, said) => {
    const usual = actual === said ? 0 : (missing.get(actual) ?? 1);
    return pairs.get(`${actual} ${said}`) ?? usual;
  };
}

/**
 * The class that is answered, as in `Decision.choose`.
 * @param {DecisionView} choice
 * @param {number[]} chances
 */
export function choose(choice, chances) {
  const { cutoff, positive } = choice;
  if (cutoff !== null && positive !== null) {
    return chances[positive] >= cutoff - TIE ? positive : 1 - positive;
  }
  if (!choice.missingCosts) {
    const least = Math.max(...chances) - TIE;
    return chances.findIndex((chance) => chance >= least);
  }
  const costOf = costsOf(choice);
  const codes = [...chances.keys()];
  const costs = codes.map((said) => total(codes, (code) => chances[code] * costOf(code, said)));
  const most = Math.min(...costs) + TIE * Math.max(...costs.map(Math.abs));
  return costs.findIndex((cost) => cost <= most);
}

/**
 * @param {Scene} scene
 * @param {Map<number, Cell | undefined>} cells By column.
 * @returns {Prediction}
 */
export function predict(scene, cells) {
  const { choice, outputs } = scene.view;
  const visits = walk(scene, cells);
  const ends = visits.filter(({ branch }) => branch === STOP);
  if (!choice) {
    const value = total(ends, ({ node, share }) => share * scene.answerOf(node).value);
    return { visits, ends, value, chances: [] };
  }
  const evenly = total(ends, ({ node, share }) => share * scene.descriptionOf(node).floor);
  const chances = outputs.map(() => evenly);
  for (const { node, share } of ends) {
    const { estimates, floor } = scene.descriptionOf(node);
    for (const [code, chance] of estimates) chances[code] += share * (chance - floor);
  }
  const value = visits.some(({ branch }) => branch === BLEND)
    ? choose({ ...choice, cutoff: scene.cutoffInForce }, chances)
    : scene.answerOf(ends[0].node).value;
  return { visits, ends, value, chances };
}
