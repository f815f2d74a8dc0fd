// The histogram of an amount at a node, with its median and its mean marked.

/** @import { DistributionView } from "../view.js" */
import { html, quiet, svg } from "../common/elements.js";

const WIDTH = 340;
const HEIGHT = 108;
const MARGIN = 22; // for the words at each end
const TOP = 20;
const BOTTOM = 90;
const ROOM = WIDTH - 2 * MARGIN;
const NAME_WIDTH = 44;

/** @param {number} place */
const xOf = (place) => MARGIN + place * ROOM;

/** @param {DistributionView} distribution */
export function drawDistribution({ shares, ticks, marks, caption }) {
  const tallest = Math.max(...shares);
  const bars = shares.map((share, at) => {
    const height = (share / tallest) * (BOTTOM - TOP);
    const width = ROOM / shares.length - 1;
    return svg("rect", { x: xOf(at / shares.length) + 0.5, y: BOTTOM - height, width, height });
  });
  const amounts = ticks.map(([place, text]) => [
    svg("line", { x1: xOf(place), x2: xOf(place), y1: BOTTOM, y2: BOTTOM + 4 }),
    svg("text", { x: xOf(place), y: BOTTOM + 15, "text-anchor": "middle" }, text),
  ]);
  const axis = svg("line", { x1: xOf(0), x2: xOf(1), y1: BOTTOM, y2: BOTTOM });
  const attributes = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": caption };
  const plot = svg("svg", attributes, bars, axis, amounts, drawMarks(marks));
  return html("div", { id: "distribution" }, plot, quiet(caption));
}

/**
 * A line at each mark. Their names face away from each other, so that they never meet.
 * @param {DistributionView["marks"]} marks
 */
function drawMarks(marks) {
  const ascending = [...marks].sort(([one], [other]) => one - other);
  return ascending.map(([place, name], at) => {
    const x = xOf(place);
    const nameAt = at
      ? Math.min(Math.max(x, NAME_WIDTH) + 3, WIDTH - NAME_WIDTH)
      : Math.max(Math.min(x, WIDTH - NAME_WIDTH - 3) - 3, NAME_WIDTH - 3);
    return svg(
      "g",
      { class: name },
      svg("line", { x1: x, x2: x, y1: TOP - 6, y2: BOTTOM }),
      svg("text", { x: nameAt, y: TOP - 8, "text-anchor": at ? "start" : "end" }, name),
    );
  });
}
