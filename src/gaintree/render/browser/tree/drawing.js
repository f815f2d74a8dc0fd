// Draws boxes, edges and the legend.

/** @import { Point } from "../common/arithmetic.js" */
/** @import { Attributes } from "../common/elements.js" */
/** @import { OutputView } from "../view.js" */
/** @import { Figure } from "./figures.js" */
/** @import { Box } from "./folding.js" */
/** @import { Layout, Place } from "./layout.js" */
/** @import { Scene } from "./scene.js" */
import { total } from "../common/arithmetic.js";
import { html, quiet, svg, swatch } from "../common/elements.js";
import { counted, formatCount } from "../common/formats.js";
import { LABEL, RULE } from "./figures.js";
import { isLeaf } from "./nodes.js";

/** @type {(scene: Scene, box: Box) => string} */
const paleOf = (scene, box) => scene.painter.pale(scene.edgeColour(box));

/**
 * @param {Scene} scene
 * @param {Figure} figure
 * @param {{name: string, at: Point, outline: Attributes, hover: string}} setting
 */
function drawFigure({ painter }, figure, { name, at, outline, hover }) {
  const { width, height, fill } = figure;
  const texts = figure.texts.map(({ x, y, text, font, fill, anchor }) => {
    const type = { "font-size": font.size, "font-weight": font.bold ? "bold" : null, fill };
    const fit = { textLength: painter.width(text, font), lengthAdjust: "spacingAndGlyphs" };
    const squeeze = painter.isMeasured(text) ? fit : {};
    return svg("text", { x, y, "text-anchor": anchor, ...type, ...squeeze }, text);
  });
  return svg(
    "g",
    { class: name, transform: `translate(${at})` },
    svg("title", {}, hover),
    svg("rect", { class: "outline", width, height, fill, ...outline }),
    figure.boxes.map((box) => svg("rect", box)),
    texts,
  );
}

/**
 * The handle that folds a box. Under a folded one it says how many leaves are hidden.
 * @param {Scene} scene
 * @param {Box} box
 * @param {Place} place
 * @param {boolean} sideways
 */
function drawHandle(scene, box, place, sideways) {
  const closed = box.folded || box.gathered;
  const leaves = total(box.gathered ?? [box.node], (node) => node.leaves);
  const text = closed ? `+${formatCount(leaves)}${sideways ? "" : " leaves"}` : "−";
  const width = closed ? 12 + scene.painter.width(text, LABEL) : 16;
  const clear = sideways ? [width / 2 - 3, 0] : [0, 6];
  return svg(
    "g",
    { class: "handle", transform: `translate(${place.handleAt}) translate(${clear})` },
    svg("title", {}, closed ? `Unfold: ${counted(leaves, "leaf", "leaves")} hidden` : "Fold"),
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg("text", { y: 4 }, text),
  );
}

/**
 * A box's label, card and handle, as an item of the tree.
 * @param {Scene} scene
 * @param {Box} box
 * @param {Place} place
 * @param {boolean} sideways
 * @param {boolean} lit
 */
export function drawBox(scene, box, place, sideways, lit) {
  const { node, gathered } = box;
  const title = gathered ? scene.gatheredCard(box)[1][0] : scene.titleOf(node);
  const condition = gathered ? "" : scene.factsOf(node).condition;
  const opens = !isLeaf(node);
  const attributes = {
    id: box.key,
    class: `box${lit ? " lit" : ""}${box.folded || gathered ? " folded" : ""}`,
    role: "treeitem",
    "aria-level": box.depth + 1,
    "aria-expanded": opens ? box.below.length > 0 : null,
    "aria-label": [condition, title, counted(box.rows, "row", "rows")].filter(Boolean).join(", "),
  };
  const labelOutline = { rx: 9, stroke: paleOf(scene, box) };
  const label = { name: "label", at: place.labelAt, outline: labelOutline, hover: condition };
  const card = { name: "card", at: place.cardAt, outline: { rx: 7, stroke: RULE }, hover: title };
  return svg(
    "g",
    attributes,
    box.above && drawFigure(scene, scene.label(box), label),
    drawFigure(scene, scene.card(box), card),
    opens && drawHandle(scene, box, place, sideways),
  );
}

/**
 * @param {Scene} scene
 * @param {Box} box
 * @param {Place} place
 * @param {boolean} lit
 */
export function drawEdge(scene, box, { edge, thickness }, lit) {
  const stroke = lit ? scene.edgeColour(box) : paleOf(scene, box);
  return svg(
    "g",
    { class: lit ? "edge lit" : "edge" },
    lit && svg("path", { class: "casing", d: edge, "stroke-width": thickness + 3 }),
    svg("path", { d: edge, stroke, "stroke-width": thickness }),
  );
}

/**
 * The whole tree as a few paths, however many boxes it has.
 * @param {Scene} scene
 * @param {Layout} layout
 * @param {(box: Box) => boolean} isLit
 */
export function drawOverview(scene, layout, isLit) {
  /** @type {Map<string, string>} The outlines of the cards of each colour. */
  const spots = new Map();
  let [links, litLinks] = ["", ""];
  for (const [box, { edge, cardAt, cardSize }] of layout.places) {
    links += edge;
    if (isLit(box)) litLinks += edge;
    const colour = isLeaf(box.node) ? scene.answerOf(box.node).colour : paleOf(scene, box);
    const outline = `M${cardAt}h${cardSize[0]}v${cardSize[1]}h${-cardSize[0]}z`;
    spots.set(colour, (spots.get(colour) ?? "") + outline);
  }
  return [
    svg("path", { class: "link", d: links }),
    ...[...spots].map(([color, d]) => svg("path", { class: "spot", d, color })),
    svg("path", { class: "link lit", d: litLinks }),
  ];
}

/** @param {OutputView} output */
export const drawOutput = ({ name, colour }) => [swatch(colour), name];

/** @param {Scene} scene */
export function drawLegend({ view }) {
  const { subject, ramp, low, high, listed, note, marks } = view.legend;
  const colours = swatch(`linear-gradient(to right, ${ramp})`);
  colours.classList.add("ramp");
  return [
    html("strong", {}, subject),
    ramp.length > 0 && html("span", {}, `${low} `, colours, high),
    listed.map((code) => html("span", {}, drawOutput(view.outputs[code]))),
    note && quiet(note),
    marks && quiet(marks),
  ];
}
