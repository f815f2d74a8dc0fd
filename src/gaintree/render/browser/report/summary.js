// What follows the size slider besides the tree and the segments: findings and importances.

/** @import { Scene } from "../tree/scene.js" */
/** @import { Highlight } from "../view.js" */
/** @import { GoTo } from "./marks.js" */
import { bar, button, html, pill, quiet, table } from "../common/elements.js";
import { counted, formatShare } from "../common/formats.js";
import { drawPill, drawRule } from "./marks.js";

/**
 * @param {Scene} scene
 * @param {GoTo} goTo
 */
export function drawFindings(scene, goTo) {
  const { highlights, findings } = scene.size;
  const items = highlights.map((each) => html("li", {}, drawHighlight(scene, each, goTo)));
  const heading = html("h2", {}, "Who stands out");
  return [
    html("section", { id: "standing-out" }, heading, html("ul", {}, items)),
    findings.map(({ heading, figure, text }) => {
      const parts = [html("h2", {}, heading), html("strong", {}, figure), html("p", {}, text)];
      return html("section", { class: "finding" }, parts);
    }),
  ];
}

/**
 * @param {Scene} scene
 * @param {Highlight} highlight
 * @param {GoTo} goTo
 */
function drawHighlight(scene, { node: id, figure, painted, size, notes }, goTo) {
  const node = scene.nodes[id];
  const mark = painted ? drawPill(scene, node, figure) : pill(figure);
  const lines = notes.map((note) => html("span", {}, note));
  const parts = [
    html("span", { class: "who" }, mark, html("span", { class: "quiet" }, size)),
    drawRule(scene, node),
    html("span", { class: "sureness quiet" }, lines),
  ];
  return button(parts, () => goTo(node), { title: scene.ruleOf(node) });
}

/** @param {Scene} scene */
export function drawImportances({ size: { importances }, view }) {
  const rows = importances.map(([name, share]) => [
    name,
    bar(share / importances[0][1]),
    formatShare(share),
  ]);
  const unused = view.nColumns - rows.length;
  return [
    quiet("Each column's share of what all the splits together explain."),
    table("importances", ["column", "", "share"], rows),
    unused > 0 && quiet(`0% for ${counted(unused, "other column", "other columns")}.`),
  ];
}
