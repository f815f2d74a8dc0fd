// Tables of groups of a node's rows: branches or categories, each in words and bars.

/** @import { Child } from "../common/elements.js" */
/** @import { Group, Scale } from "../protocol.js" */
import { clamp } from "../common/arithmetic.js";
import { html, swatch } from "../common/elements.js";

/**
 * An element that spans a share of its parent's width.
 * @param {string} name Its class.
 * @param {number} share
 */
function span(name, share, colour = "") {
  const element = html("span", { class: name });
  Object.assign(element.style, { width: `${100 * share}%`, background: colour });
  return element;
}

/**
 * Which end of the scale a figure is beyond, if it is. Only that of a small group can be.
 * @param {number | null} bar
 */
export function offScale(bar) {
  if (bar === null || (bar >= 0 && bar <= 1)) return "";
  return bar > 1 ? "above" : "below";
}

/** @param {Child[]} parts */
const track = (...parts) => html("span", { class: "track", "aria-hidden": true }, parts);

/**
 * A group's figure as a bar beside the node's own, or else its mix of classes.
 * @param {Group} group
 * @param {Scale} scale
 */
function figureBar(group, { classes, node_bar, origin }) {
  if (classes.length) {
    return track(group.mix.map((share, at) => span("class", share, classes[at].colour)));
  }
  const end = clamp(group.bar ?? origin, 0, 1);
  const side = offScale(group.bar);
  const mark = side && html("span", { class: `beyond ${side}`, title: "Off the scale" });
  const gap = span("gap", Math.min(origin, end));
  return track(gap, span("figure", Math.abs(end - origin)), span("usual", node_bar), mark);
}

/**
 * The headings of the tables that `drawGroups` makes.
 * @param {string} first
 * @param {Scale} scale
 * @param {boolean} hasHeldOut
 */
export function drawHeadings(first, scale, hasHeldOut) {
  const headings = [first, "rows", scale.name, ...(hasHeldOut ? ["held out"] : [])];
  const cells = headings.map((text) =>
    html("th", { scope: "col" }, html("span", { title: text }, text)),
  );
  return html("thead", {}, html("tr", {}, cells));
}

/**
 * @param {Group[]} groups
 * @param {Scale} scale
 * @param {(at: number) => Child} [before] What stands before each label.
 */
export function drawGroups(groups, scale, before) {
  const rows = groups.map((group, at) => {
    const label = html("span", { title: group.label }, group.label);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, html("div", {}, before?.(at), label)),
      html("td", {}, group.rows, track(span("size", group.share))),
      html("td", {}, html("strong", {}, group.figure), figureBar(group, scale)),
      group.held_out && html("td", { class: "held-out" }, group.held_out),
    );
  });
  return html("tbody", {}, rows);
}

/** @param {Scale} scale */
export function drawClassKey({ classes }) {
  const keys = classes.map(({ label, colour }) => html("span", {}, swatch(colour), label));
  return keys.length > 0 && html("div", { class: "legend" }, keys);
}

/**
 * The class that gives a branch its colour.
 * @param {number} branch
 */
export const tintOf = (branch) => `tint-${branch % 5}`;

/** @param {number} branch */
export const drawBadge = (branch) =>
  html("span", { class: `badge ${tintOf(branch)}` }, String(branch + 1));
