// The charts, which Python draws for every size. Here one size is shown, and points are ringed.

/** @import { Point } from "../common/arithmetic.js" */
/** @import { ReportView, SizeView } from "../view.js" */
import { fromMarkup, html, quiet, svg } from "../common/elements.js";

export class Charts {
  /** The place of the survival curves, which follow the selection. */
  curves = html("div", { id: "curves" });

  /** @param {Pick<ReportView, "charts" | "curves" | "chartsNote">} report */
  constructor({ charts, curves, chartsNote }) {
    const figures = charts.map(([markup, caption]) =>
      html("figure", {}, fromMarkup(markup), html("figcaption", { class: "quiet" }, caption)),
    );
    this.element = html(
      "section",
      { class: "part" },
      html("h2", {}, "How well it does"),
      chartsNote && quiet(chartsNote),
      html("div", { class: "charts" }, curves && this.curves, figures),
    );
  }

  /** @param {SizeView} size */
  show({ leaves, scores }) {
    for (const marks of this.element.querySelectorAll("[data-size]")) {
      marks.classList.toggle("shown", Number(marks.getAttribute("data-size")) === leaves);
    }
    const plot = this.plotOf("sizes");
    if (!plot) return;
    const [right, bottom, top] = ["right", "bottom", "top"].map((end) => Number(plot.dataset[end]));
    const across = Math.log(leaves) / Math.log(right);
    /** @type {Point[]} */
    const points = scores.map(({ skill }) => [across, ((skill ?? NaN) - bottom) / (top - bottom)]);
    this.ring("sizes", points);
  }

  /**
   * @param {string} name
   * @returns {SVGRectElement | null}
   */
  plotOf(name) {
    return this.element.querySelector(`.chart.${name} .plot`);
  }

  /**
   * Rings points of a chart, in place of those that were ringed.
   * @param {string} name
   * @param {Point[]} points Each is from 0 to 1 across and up the plot.
   */
  ring(name, points) {
    const plot = this.plotOf(name);
    const chart = plot?.parentElement;
    if (!plot || !chart) return;
    for (const old of chart.querySelectorAll(".ring")) old.remove();
    for (const [across, up] of points.filter((point) => point.every(Number.isFinite))) {
      const cx = plot.x.baseVal.value + across * plot.width.baseVal.value;
      const cy = plot.y.baseVal.value + (1 - up) * plot.height.baseVal.value;
      chart.append(svg("circle", { class: "ring", cx, cy, r: 6 }));
    }
  }
}
