// What is said of the whole tree: its scores and notices.

/** @import { Score, WorkbenchView } from "../protocol.js" */
import { html, quiet, table } from "../common/elements.js";

/** @type {Record<string, string>} */
const ARROWS = { "+": "▲ ", "-": "▼ " };

/**
 * The arrow gives the direction, and the colour whether that is good: a cost is better lower.
 * @param {Score} score
 */
const drawChange = ({ change, trend }) =>
  change && html("span", { class: `change ${trend}` }, ARROWS[change[0]], change);

/**
 * The score that is always in sight.
 * @param {Score} score
 */
export function drawLeadingScore(score) {
  const { name, training, held_out } = score;
  return [
    html("span", { class: "quiet" }, `${name}, ${held_out ? "held out" : "in training"}`),
    html("span", {}, html("strong", {}, held_out || training), " ", drawChange(score)),
    held_out && html("span", { class: "quiet" }, "in training"),
    held_out && html("span", {}, training),
  ];
}

/** @param {WorkbenchView} workbench */
export function drawScores({ scores, basis, notices }) {
  const hasHeldOut = scores.some((score) => score.held_out);
  const rows = scores.map((score) => [
    [html("strong", {}, score.name), quiet(score.meaning)],
    score.training,
    ...(hasHeldOut ? [html("strong", {}, score.held_out)] : []),
    drawChange(score),
  ]);
  const headings = ["score", "training", ...(hasHeldOut ? ["held out"] : []), "last step"];
  const items = notices.map((notice) => html("li", {}, notice));
  return [
    html("h2", {}, "How well it does"),
    quiet(basis),
    table("scores", headings, rows),
    items.length > 0 && html("div", { id: "notices" }, html("ul", {}, items)),
  ];
}
