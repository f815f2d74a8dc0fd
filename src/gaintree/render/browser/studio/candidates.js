// Every column's best split of a node, best first.

/** @import { Candidate, NodePanel } from "../protocol.js" */
import { bar, button, html, quiet, searchBox } from "../common/elements.js";
import { counted } from "../common/formats.js";
import { drawName, refillKeepingFocus } from "./controls.js";
import { drawClassKey, drawGroups, drawHeadings } from "./groups.js";

const AT_A_TIME = 30;
const LONG_LABEL = 60; // characters; a longer one has the row to itself

export class CandidateList {
  /** @type {NodePanel | null} */
  panel = null;
  limit = AT_A_TIME;
  list = html("div", { id: "candidates", tabindex: -1 });
  filter = searchBox("find", "Find a column", () => this.draw());

  /**
   * @param {object} actions
   * @param {(column: string) => unknown} actions.open
   * @param {(candidate: Candidate) => unknown} actions.split
   * @param {() => unknown} actions.addFormula
   */
  constructor(actions) {
    this.actions = actions;
    const heading = html("h3", {}, "Best splits");
    const formula = button("Add a formula", actions.addFormula);
    const tools = html("div", { class: "line" }, heading, this.filter, formula);
    this.element = html("div", {}, tools, this.list);
  }

  /** @param {NodePanel} panel */
  show(panel) {
    this.panel = panel;
    this.draw();
  }

  draw() {
    if (!this.panel) return;
    const { candidates, scale, whole } = this.panel;
    const wanted = this.filter.value.trim().toLowerCase();
    const found = candidates.filter(({ column, label }) =>
      [column, label].some((text) => text.toLowerCase().includes(wanted)),
    );
    // The split that the node has is always in sight, and the rest are set against it.
    found.sort((a, b) => Number(b.in_use) - Number(a.in_use));
    const showMore = () => {
      this.limit += AT_A_TIME;
      this.draw();
    };
    const left = found.length - this.limit;
    const more = `Show more of the ${counted(left, "other column", "other columns")}`;
    const headings = drawHeadings("branch", scale, Boolean(whole.held_out));
    refillKeepingFocus(
      this.list,
      drawClassKey(scale),
      html("table", { class: "groups headings", "aria-hidden": true }, headings),
      found.slice(0, this.limit).map((each) => this.drawCandidate(each, scale)),
      left > 0 && button(more, showMore, { id: "more-columns" }),
      !found.length && quiet("No column has that in its name."),
    );
  }

  /**
   * @param {Candidate} candidate
   * @param {NodePanel["scale"]} scale
   */
  drawCandidate(candidate, scale) {
    const { column, label, summary, branches, strength, scores, in_use } = candidate;
    const adjust = button("Look and adjust", () => this.actions.open(column), {
      id: `open-${column}`,
      "aria-label": `Look at ${label} and adjust`,
    });
    const split = button("Split", () => this.actions.split(candidate), {
      id: `split-${column}`,
      "aria-label": `Split on ${label}`,
    });
    const tag = in_use && html("span", { class: "tag" }, "in use");
    const name = html(
      "h4",
      { class: label.length > LONG_LABEL ? "long" : "" },
      drawName(column, label),
      " ",
      tag,
    );
    const canSplit = branches.length > 0;
    const meter = html(
      "span",
      { title: "How good a split, beside the best" },
      canSplit && bar(strength),
    );
    return html(
      "section",
      { class: "candidate", "aria-label": label },
      html("div", { class: "line" }, name, meter, canSplit && !in_use && split, adjust),
      canSplit && html("table", { class: "groups" }, drawGroups(branches, scale)),
      quiet(summary, " ", scores && html("span", { class: "scores" }, scores)),
    );
  }
}
