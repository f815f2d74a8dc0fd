// The controls that divide a column's values among branches: by cuts, or by groups of categories.

/** @import { ColumnPanel, Stop } from "../protocol.js" */
/** @import { Cut, Draft } from "./draft.js" */
import { button, html } from "../common/elements.js";
import { action, allow, setOptions, withChildren } from "./controls.js";
import { roomiestStop, withCategoryMoved, withCut, withoutCut } from "./draft.js";
import { drawClassKey, drawGroups, drawHeadings, tintOf } from "./groups.js";
import { Histogram } from "./histogram.js";

/** @typedef {(change: (draft: Draft) => Draft) => void} Edit */

export class CutControls {
  hint = "Drag a cut, or click the chart to add one";
  fields = html("span", { class: "cuts" });
  addButton = action("Add a cut", () => this.addAnywhere());

  /**
   * @param {ColumnPanel} panel
   * @param {Edit} edit
   */
  constructor(panel, edit) {
    this.stops = panel.stops;
    this.edit = edit;
    this.histogram = new Histogram(panel, this);
    this.element = html(
      "div",
      {},
      this.histogram.element,
      html("div", { class: "line" }, html("span", {}, "Cut at"), this.fields, this.addButton),
    );
  }

  /** @param {Stop} stop */
  add(stop) {
    this.edit((draft) => withCut(draft, stop));
  }

  /**
   * @param {number} at
   * @param {Cut} cut
   */
  move(at, cut) {
    this.edit((draft) => ({ ...draft, cuts: draft.cuts.with(at, cut) }));
  }

  /** @param {number} at */
  remove(at) {
    this.addButton.focus();
    this.edit((draft) => withoutCut(draft, at));
  }

  addAnywhere() {
    const stop = roomiestStop(this.stops, this.histogram.cuts);
    if (!stop) return;
    this.add(stop);
    const field = this.fields.querySelectorAll("input")[this.histogram.cuts.indexOf(stop)];
    field.focus();
    field.select();
  }

  /** @param {Draft} draft */
  show({ cuts }) {
    this.histogram.show(cuts);
    allow(this.addButton, roomiestStop(this.stops, cuts));
    withChildren(this.fields, cuts.length, (at) => this.makeField(at));
    this.fields.querySelectorAll("input").forEach((field, at) => {
      const isBeingTyped = field.value !== field.defaultValue;
      if (isBeingTyped || field.value === cuts[at].text) return;
      field.defaultValue = cuts[at].text;
      field.value = cuts[at].text;
      field.size = Math.max(cuts[at].text.length, 4);
    });
  }

  /** @param {number} at */
  makeField(at) {
    const field = html("input", { "aria-label": `Cut ${at + 1}`, spellcheck: false });
    const commit = () => {
      if (field.value === field.defaultValue) return;
      field.defaultValue = field.value;
      this.move(at, { ...this.histogram.cuts[at], value: field.value, text: field.value });
    };
    field.addEventListener("blur", commit);
    field.addEventListener("keydown", ({ key }) => key === "Enter" && commit());
    const remove = button("×", () => this.remove(at), { "aria-label": `Remove cut ${at + 1}` });
    return html("span", { class: "cut-field" }, field, remove);
  }
}

export class GroupControls {
  hint = "Categories with the same number go together";

  /**
   * @param {ColumnPanel} panel
   * @param {Edit} edit
   */
  constructor({ bars, blanks, scale }, edit) {
    this.codes = bars.map(({ code }) => code);
    this.lists = bars.map(({ code, group }) => {
      const list = html("select", { "aria-label": `Branch of ${group.label}` });
      list.addEventListener("change", () => {
        edit((draft) => withCategoryMoved(draft, code, list.selectedIndex));
      });
      return list;
    });
    const groups = [...bars, ...(blanks ? [blanks] : [])].map(({ group }) => group);
    /** @param {number[][]} groups */
    const regroup = (groups) => () => edit(() => ({ cuts: [], groups, blank: null }));
    const table = html(
      "table",
      { class: "groups categories" },
      drawHeadings("branch and category", scale, Boolean(groups[0].held_out)),
      drawGroups(groups, scale, (at) => this.lists[at]),
    );
    const shortcuts = [
      button("One branch each", regroup(this.codes.map((code) => [code]))),
      button("All in one", regroup([this.codes])),
    ];
    this.element = html(
      "div",
      {},
      drawClassKey(scale),
      html("div", { class: "category-list" }, table),
      html("div", { class: "line" }, shortcuts),
    );
  }

  /** @param {Draft} draft */
  show({ groups }) {
    const labels = [...groups.map((_, branch) => String(branch + 1)), "New"];
    this.lists.forEach((list, at) => {
      const branch = groups.findIndex((group) => group.includes(this.codes[at]));
      setOptions(list, labels, branch);
      list.className = tintOf(branch);
    });
  }
}
