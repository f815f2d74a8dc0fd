// Small pieces that several parts of the report draw.

/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
import { html, pill, quiet } from "../common/elements.js";
import { formatCount } from "../common/formats.js";

/** The most classes, branches or steps in one list. */
export const LISTED = 40;

/** @typedef {(node: TreeNode) => void} GoTo Shows a node in the tree, and selects it. */

/**
 * Says how much of a long list is left out.
 * @param {unknown[]} items
 * @param {string} what
 */
export const andMore = (items, what) =>
  items.length > LISTED && quiet(`And ${formatCount(items.length - LISTED)} ${what}.`);

/**
 * A node's rule, after any name. Its terms stand apart, and what they say of blanks is set back.
 * @param {Scene} scene
 * @param {TreeNode} node
 * @param {boolean} passing Whether to take in the rows that go on below it.
 */
export function drawRule(scene, node, passing = false) {
  /** @param {string} text */
  const aside = (text) => text && html("span", { class: "aside" }, text);
  const parts = scene.termsOf(node, passing).map(([words, others], at) => {
    const term = html("span", { class: "term" }, words, aside(others));
    return [at > 0 && aside(" and "), term];
  });
  const name = scene.nameOf(node, passing);
  const named = name && html("strong", {}, `${name}: `);
  return html("span", { class: "rule" }, named, parts.length ? parts : "all rows");
}

/**
 * A figure on the colour of its node.
 * @param {Scene} scene
 * @param {TreeNode} node
 * @param {string} text
 */
export function drawPill(scene, node, text) {
  const { colour } = scene.answerOf(node);
  return pill(text, colour, scene.painter.inkOn(colour));
}
