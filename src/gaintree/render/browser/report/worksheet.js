// A node's worksheet: what it is, why it was split, its branches and its counts.

/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { Why } from "../view.js" */
/** @import { GoTo } from "./marks.js" */
import { bar, html, link, quiet, table } from "../common/elements.js";
import { formatCount, formatShare } from "../common/formats.js";
import { drawOutput } from "../tree/drawing.js";
import { largestFirst, pathTo } from "../tree/nodes.js";
import { drawDistribution } from "./distribution.js";
import { andMore, drawRule, LISTED } from "./marks.js";

/**
 * @param {Scene} scene
 * @param {TreeNode} node
 * @param {GoTo} goTo
 * @param {Element} [curves] The node's chart over time.
 */
export function drawWorksheet(scene, node, goTo, curves) {
  const { size, impurity, figures, distribution, estimateNote, isApart } =
    scene.descriptionOf(node);
  const { impurityName, showsArithmetic } = scene.view;
  const split = scene.splitOf(node);
  const why = split?.why;
  /** @param {TreeNode} other */
  const linkTo = (other) => link(scene.factsOf(other).condition, () => goTo(other));
  return [
    html("h2", {}, split ? `Split on ${scene.titleOf(node)}` : `Leaf: ${leafTitle(scene, node)}`),
    quiet(`Node #${node.number} · ${size}`, showsArithmetic && ` · ${impurityName} ${impurity}`),
    html("h3", {}, "Who is in it"),
    html("p", { id: "who" }, drawRule(scene, node, true)),
    figures.length > 0 && html("p", { id: "figures" }, figures.join(" ")),
    !split && isApart && estimateNote && quiet(estimateNote),
    distribution && drawDistribution(distribution),
    curves,
    why && [drawWhy(why, showsArithmetic), drawBranches(scene, node, why.routing, linkTo)],
    drawPath(pathTo(node).slice(1), linkTo),
    drawClasses(scene, node),
  ];
}

/**
 * The figure that a leaf's card leads with, or else its class in full.
 * @param {Scene} scene
 * @param {TreeNode} node
 */
function leafTitle(scene, node) {
  const { card, text } = scene.answerOf(node);
  const [paint, title] = card;
  return paint === "fill" ? title.join(" ") : text;
}

/**
 * @param {Why} why
 * @param {boolean} unfolded Whether the scores are shown at first.
 */
function drawWhy({ text, arithmetic, headings, candidates, note }, unfolded) {
  const rows = candidates.map(([name, tag, cells, share]) => [
    [`${name} `, tag && html("span", { class: "tag" }, tag)],
    ...cells.slice(0, -1),
    [cells.at(-1), bar(share)],
  ]);
  const scores = html(
    "details",
    { id: "arithmetic", open: unfolded ? "" : null },
    html("summary", {}, "The arithmetic"),
    arithmetic && html("p", {}, arithmetic),
    rows.length > 0 && table("candidates", headings, rows),
    note && html("p", { id: "left-out", class: "quiet" }, note),
  );
  const hasScores = Boolean(arithmetic) || rows.length > 0;
  return [html("h3", {}, "Why this split"), html("p", { id: "why" }, text), hasScores && scores];
}

/**
 * @param {Scene} scene
 * @param {TreeNode} node
 * @param {string} routing
 * @param {(node: TreeNode) => Element} linkTo
 */
function drawBranches(scene, { children }, routing, linkTo) {
  const listed = children.length > LISTED ? largestFirst(children).slice(0, LISTED) : children;
  const { branchHeadings, impurityName, showsArithmetic } = scene.view;
  const rows = listed.map((child) => {
    const { cells, impurity } = scene.descriptionOf(child);
    return [linkTo(child), ...cells, ...(showsArithmetic ? [impurity] : [])];
  });
  const headings = ["branch", ...branchHeadings, ...(showsArithmetic ? [impurityName] : [])];
  return [
    html("h3", {}, "Branches"),
    table("branches", headings, rows),
    andMore(children, "smaller branches"),
    quiet(routing),
  ];
}

/**
 * @param {TreeNode[]} path
 * @param {(node: TreeNode) => Element} linkTo
 */
function drawPath(path, linkTo) {
  if (!path.length) return null;
  const steps = path.slice(-LISTED).map((step) => html("li", {}, linkTo(step)));
  return [
    html("h3", {}, "The way here"),
    path.length > LISTED && quiet(`The last ${LISTED} of ${formatCount(path.length)} steps:`),
    html("ol", { class: "path" }, steps),
  ];
}

/**
 * @param {Scene} scene
 * @param {TreeNode} node
 */
function drawClasses(scene, node) {
  const counts = scene.descriptionOf(node).mix;
  if (!counts.length) return null;
  const rows = counts.slice(0, LISTED).map(([code, count, share]) => {
    const output = scene.view.outputs[code];
    return [drawOutput(output), bar(share, output.colour), formatCount(count), formatShare(share)];
  });
  return [
    html("h3", {}, "Classes"),
    table("counts", ["class", "", "rows", "share"], rows),
    andMore(counts, "smaller classes"),
  ];
}
