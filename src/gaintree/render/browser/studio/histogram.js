// A column's rows as bars, with the rate over them, and cuts that can be dragged.

/** @import { Bar, ColumnPanel, Stop } from "../protocol.js" */
/** @import { Cut } from "./draft.js" */
import { clamp } from "../common/arithmetic.js";
import { html, refill, svg } from "../common/elements.js";
import { withChildren } from "./controls.js";
import { freeStops, nearestStop, stopBeside, stopsFor } from "./draft.js";
import { drawClassKey, offScale, tintOf } from "./groups.js";

const WIDTH = 480;
const HEIGHT = 172;
const TOP = 38;
const BOTTOM = 152;
const BLANKS_WIDTH = 44;
const GRIP = 9; // a press this near a cut takes hold of it
const CHARACTER = 6.2; // about the width of a digit
const FEW_ROWS = 0.02; // of the node's; the figure of fewer is faint, and is left out of the line
const NAMED_OFF_SCALE = 4;
/** @type {Record<string, number>} How many stops each key moves a cut by. */
const STEPS = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -5,
  PageUp: 5,
  Home: -Infinity,
  End: Infinity,
};

/** @param {number} share */
const heightOf = (share) => BOTTOM - share * (BOTTOM - TOP);

/**
 * A figure as a dot, or as an arrowhead at the edge if it is off the scale.
 * @param {string} kind
 * @param {number} x
 * @param {number} share
 * @param {number} r
 */
function drawPoint(kind, x, share, r) {
  const [y, side] = [heightOf(clamp(share, 0, 1)), offScale(share)];
  if (!side) return svg("circle", { class: kind, cx: x, cy: y, r });
  // That of the held-out rows is beside the other, since both would be at the same edge.
  const left = kind === "figure" ? x - 7 : x + 1;
  return svg("path", {
    class: `${kind} beyond`,
    d: `M${left},${y}h6l-3,${side === "above" ? -7 : 7}z`,
  });
}

/**
 * @typedef {object} CutActions
 * @property {(stop: Stop) => void} add
 * @property {(at: number, cut: Cut) => void} move
 * @property {(at: number) => void} remove
 */

export class Histogram {
  /** @type {Cut[]} */
  cuts = [];
  /** The place of the cut that is being dragged, or -1. */
  held = -1;
  ranges = svg("g");
  handles = svg("g");

  /**
   * @param {ColumnPanel} panel
   * @param {CutActions} actions
   */
  constructor(panel, actions) {
    const { bars, blanks, scale, ticks } = panel;
    this.panel = panel;
    this.actions = actions;
    const hasLine = scale.classes.length === 0;
    this.left = 8 + (hasLine ? CHARACTER * Math.max(scale.low.length, scale.high.length) : 0);
    this.right = WIDTH - (blanks ? BLANKS_WIDTH + 8 : 12);
    const width = (this.right - this.left) / bars.length;
    const blankAt = WIDTH - BLANKS_WIDTH / 2;
    /** @type {(x: number, text: string) => Element} */
    const tick = (x, text) => svg("text", { x, y: BOTTOM + 15, "text-anchor": "middle" }, text);
    this.plot = svg(
      "svg",
      {
        class: "histogram",
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "group",
        "aria-label": `Histogram of ${panel.label}`,
        pointerdown: (event) => this.press(event),
        pointermove: (event) => this.drag(event),
        lostpointercapture: () => {
          this.held = -1;
        },
      },
      this.ranges,
      bars.map((bar, at) => this.drawBar(bar, this.left + (at + 0.5) * width, width)),
      blanks && [this.drawBar(blanks, blankAt, 28), tick(blankAt, "blank")],
      hasLine && this.drawLine(),
      ticks.map(({ position, text }) => tick(this.xOf(position), text)),
      this.handles,
    );
    this.element = html(
      "div",
      {},
      this.plot,
      hasLine ? [this.drawKey(), this.drawOffScale()] : drawClassKey(scale),
    );
  }

  /** @param {number} position */
  xOf(position) {
    return this.left + clamp(position, 0, 1) * (this.right - this.left);
  }

  /**
   * @param {Bar} bar
   * @param {number} middle
   * @param {number} room
   */
  drawBar({ height, group }, middle, room) {
    const { classes, name } = this.panel.scale;
    const width = Math.min(room - 1, 48);
    const x = middle - width / 2;
    const whole = height && Math.max(BOTTOM - heightOf(height), 1);
    let y = BOTTOM;
    const parts = (classes.length ? group.mix : [1]).map((share, at) => {
      y -= share * whole;
      return svg("rect", { x, y, width, height: share * whole, fill: classes[at]?.colour });
    });
    const r = 2 + 1.6 * Math.sqrt(height);
    /** @type {(kind: string, share: number | null) => Element | null} */
    const dot = (kind, share) => (share === null ? null : drawPoint(kind, middle, share, r));
    const words = [`${group.label}: ${group.rows}`, `${name}: ${group.figure}`];
    if (group.held_out) words.push(`held out: ${group.held_out}`);
    return svg(
      "g",
      { class: group.share < FEW_ROWS ? "bar few" : "bar" },
      svg("title", {}, words.join("\n")),
      svg("rect", { class: "reach", x, y: TOP, width, height: BOTTOM - TOP }),
      parts,
      !classes.length && [dot("held-out", group.held_out_bar), dot("figure", group.bar)],
    );
  }

  /** The line through the bars' figures, with its axis and the node's own figure. */
  drawLine() {
    const { bars, scale } = this.panel;
    const points = bars.flatMap(({ group }, at) => {
      if (group.bar === null || group.share < FEW_ROWS) return [];
      return `${this.xOf((at + 0.5) / bars.length)},${heightOf(group.bar)}`;
    });
    /** @type {(share: number, text: string) => Element} */
    const end = (share, text) =>
      svg("text", { class: "axis", x: this.left - 5, y: heightOf(share) + 4 }, text);
    return [
      svg("path", { class: "usual", d: `M${this.left},${heightOf(scale.node_bar)}H${WIDTH}` }),
      svg("polyline", { points: points.join(" ") }),
      end(0, scale.low),
      end(1, scale.high),
    ];
  }

  drawKey() {
    const { bars, scale } = this.panel;
    /** @type {(kind: string, text: string) => Element} */
    const key = (kind, text) => html("span", {}, html("span", { class: `key ${kind}` }), text);
    return html(
      "div",
      { class: "legend" },
      key("size", "rows"),
      key("figure", scale.name),
      bars.some(({ group }) => group.held_out) && key("held-out", "held out"),
      key("usual", "the whole node"),
    );
  }

  /** Says what the arrowheads are, with the figures of the first few. */
  drawOffScale() {
    const { bars, blanks } = this.panel;
    const groups = [...bars, ...(blanks ? [blanks] : [])].map(({ group }) => group);
    if (!groups.some(({ bar, held_out_bar }) => offScale(bar) || offScale(held_out_bar)))
      return null;
    const beyond = groups.filter(({ bar }) => offScale(bar));
    const named = beyond
      .slice(0, NAMED_OFF_SCALE)
      .map(({ label, figure, rows }) => `${figure} at ${label} (${rows})`);
    if (beyond.length > named.length) named.push(`and ${beyond.length - named.length} more`);
    const figures = named.length ? `: ${named.join("; ")}` : "";
    return html(
      "p",
      { class: "quiet", id: "off-scale" },
      `An arrowhead is off the scale${figures}.`,
    );
  }

  /** @param {Cut[]} cuts */
  show(cuts) {
    this.cuts = cuts;
    const edges = [0, ...cuts.map(({ position }) => position), 1].map((each) => this.xOf(each));
    const ranges = edges.slice(1).map((end, at) => {
      const [x, width] = [edges[at], Math.max(end - edges[at], 0)];
      const name = svg(
        "text",
        { x: x + width / 2, y: TOP - 6 },
        `${width > 56 ? "branch " : ""}${at + 1}`,
      );
      const ground = svg("rect", { x, y: 20, width, height: BOTTOM - 20 });
      return svg("g", { class: `range ${tintOf(at)}` }, ground, width > 12 && name);
    });
    refill(this.ranges, ranges);
    withChildren(this.handles, cuts.length, (at) => this.makeHandle(at)).forEach((handle, at) => {
      const { text, position } = cuts[at];
      const [x, width] = [this.xOf(position), 12 + CHARACTER * text.length];
      const middle = clamp(x, width / 2, WIDTH - width / 2);
      handle.setAttribute("aria-valuenow", String(Math.round(100 * position)));
      handle.setAttribute("aria-valuetext", text);
      refill(
        handle,
        svg("path", { class: "grip", d: `M${x},2V${BOTTOM}`, "stroke-width": 2 * GRIP }),
        svg("path", { d: `M${x},2V${BOTTOM + 3}` }),
        svg("rect", { x: middle - width / 2, y: 2, width, height: 17, rx: 8.5 }),
        svg("text", { x: middle, y: 14.5 }, text),
      );
    });
  }

  /** @param {number} at */
  makeHandle(at) {
    /** @param {KeyboardEvent} event */
    const keydown = (event) => {
      if (event.key in STEPS) {
        const stops = stopsFor(this.panel.stops, this.cuts, at);
        this.moveTo(at, stopBeside(stops, this.cuts[at], STEPS[event.key]));
      } else if (["Delete", "Backspace"].includes(event.key)) this.actions.remove(at);
      else return;
      event.preventDefault();
    };
    const name = `Cut ${at + 1} on the histogram`;
    return svg("g", { class: "cut", role: "slider", tabindex: 0, "aria-label": name, keydown });
  }

  /**
   * @param {number} at
   * @param {Stop | undefined} stop
   */
  moveTo(at, stop) {
    if (stop && stop.value !== this.cuts[at].value) this.actions.move(at, stop);
  }

  /**
   * How far along the axis the pointer is, from 0 to 1.
   * @param {PointerEvent} event
   */
  positionOf(event) {
    const { left, width } = this.plot.getBoundingClientRect();
    return (((event.clientX - left) * WIDTH) / width - this.left) / (this.right - this.left);
  }

  /**
   * Takes hold of the cut under the pointer, or else adds one there.
   * @param {PointerEvent} event
   */
  press(event) {
    if (event.button) return;
    const handle = /** @type {Element} */ (event.target).closest(".cut");
    const position = this.positionOf(event);
    if (handle) {
      this.held = [...this.handles.children].indexOf(handle);
    } else {
      const stop = nearestStop(freeStops(this.panel.stops, this.cuts), position);
      if (!stop || position < 0 || position > 1) return;
      this.actions.add(stop);
      this.held = this.cuts.indexOf(stop);
    }
    event.preventDefault();
    this.plot.setPointerCapture(event.pointerId);
    /** @type {SVGGElement} */ (this.handles.children[this.held]).focus({ preventScroll: true });
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (!this.cuts[this.held]) return;
    const stops = stopsFor(this.panel.stops, this.cuts, this.held);
    this.moveTo(this.held, nearestStop(stops, this.positionOf(event)));
  }
}
