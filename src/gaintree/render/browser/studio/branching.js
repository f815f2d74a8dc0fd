// The controls that divide a column's values among branches by cuts.

/** @import { ColumnPanel, Stop } from "../protocol.js" */
/** @import { Cut, Draft, Edit } from "./draft.js" */
import { button, html } from "../common/elements.js";
import { action, allow, withChildren } from "./controls.js";
import { roomiestStop, withCut, withoutCut } from "./draft.js";
import { Histogram } from "./histogram.js";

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
