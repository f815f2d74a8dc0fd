// Survival curves: that of the selected node, beside those of the highest and the lowest risk.

/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { CurvesView } from "../view.js" */
/** @import { GoTo } from "./marks.js" */
import { clamp } from "../common/arithmetic.js";
import { fromMarkup, html, link, svg, swatch } from "../common/elements.js";
import { counted } from "../common/formats.js";
import { drawRule } from "./marks.js";

const SCALE = 1000; // of the shares in a curve
const [SHARE, LOW, HIGH] = [1, 2, 3]; // their places in a step

/** @typedef {{node: TreeNode, name: string, colour: string}} Shown */

export class Curves {
  /**
   * @param {Scene} scene
   * @param {CurvesView} view
   * @param {GoTo} goTo
   */
  constructor(scene, view, goTo) {
    this.scene = scene;
    this.view = view;
    this.goTo = goTo;
  }

  /**
   * The nodes whose curves are drawn. The segments are listed from the highest risk down.
   * @param {TreeNode} selected
   * @returns {Shown[]}
   */
  shownWith(selected) {
    const { size, nodes } = this.scene;
    const segments = size.segments.map((id) => nodes[id]);
    const leaves = segments.filter((node) => node.rows > 0 && !node.children.length);
    const own = { node: selected, name: "Selected", colour: "#1a202c" };
    if (leaves.length < 2) return [own];
    const ends = [
      { node: leaves[0], name: "Leaf of highest risk", colour: "#d55e00" },
      { node: leaves[leaves.length - 1], name: "Leaf of lowest risk", colour: "#0072b2" },
    ];
    const same = ends.find(({ node }) => node === selected);
    if (same) same.name += ", selected";
    return same ? ends : [own, ...ends];
  }

  /** @param {TreeNode} node */
  curveOf({ id }) {
    const { scene, view } = this;
    return view.curves[view.joined[scene.view.sizes.indexOf(scene.size)][id] ?? id];
  }

  /**
   * The chart, its key and its caption.
   * @param {TreeNode} selected
   * @param {boolean} withRules Whether the key says who is in each node.
   */
  draw(selected, withRules) {
    const shown = this.shownWith(selected);
    const chart = fromMarkup(this.view.axes);
    const plot = /** @type {SVGRectElement} */ (chart.querySelector(".plot"));
    chart.append(...shown.toReversed().map((each) => this.drawCurve(plot, each)));
    const entries = shown.map(({ node, name, colour }) => [
      [swatch(colour), `${name}: `, link(`#${node.number}`, () => this.goTo(node))],
      `, ${counted(node.rows, "row", "rows")}`,
      withRules && node.parent && html("div", {}, drawRule(this.scene, node, true)),
    ]);
    const items = entries.map((entry) => html("li", {}, entry));
    const caption = html("figcaption", { class: "quiet" }, this.view.caption);
    return html("figure", { class: "over-time" }, chart, html("ul", {}, items), caption);
  }

  /**
   * @param {SVGRectElement} plot
   * @param {Shown} shown
   */
  drawCurve(plot, { node, colour }) {
    const [right, bottom, top] = ["right", "bottom", "top"].map((end) => Number(plot.dataset[end]));
    const [x, y, width, height] = [plot.x, plot.y, plot.width, plot.height].map(
      (length) => length.baseVal.value,
    );
    /** @type {(time: number, share: number) => string} */
    const point = (time, share) => {
      const down = clamp((top - share / SCALE) / (top - bottom), 0, 1);
      return `${(x + (width * time) / right).toFixed(1)},${(y + height * down).toFixed(1)}`;
    };
    const steps = this.curveOf(node);
    /** @param {number} place */
    const stairs = (place) => [
      point(0, SCALE),
      ...steps.flatMap((step, at) => {
        const time = this.view.times[step[0]];
        return [point(time, at ? steps[at - 1][place] : SCALE), point(time, step[place])];
      }),
    ];
    const band = [...stairs(LOW), ...stairs(HIGH).reverse()];
    return svg(
      "g",
      { "data-node": node.number, color: colour },
      svg("polygon", { class: "band", points: band.join(" ") }),
      svg("polyline", { class: "curve", points: stairs(SHARE).join(" ") }),
    );
  }
}
