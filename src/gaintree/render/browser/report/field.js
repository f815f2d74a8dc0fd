// A field of the form, for one column.

/** @import { FieldView, Grammar } from "../view.js" */
import { cellReader, UNSEEN } from "../cells/reader.js";
import { button, html, refill } from "../common/elements.js";

const CHIPS = 8; // up to this many categories are offered as buttons
const SUGGESTIONS = 200;
/** @type {Record<string, string>} */
const HINTS = {
  number: "a number, such as 1234.5",
  date: "a date, such as 2024-12-31",
  duration: "a duration, such as 1 h 5 min or 1:05:00",
};

export class FormField {
  /**
   * @param {string} id
   * @param {FieldView} column
   * @param {Grammar} grammar
   */
  constructor(id, column, grammar) {
    const { name, kind, labels } = column;
    this.column = column;
    this.readCell = cellReader(grammar, column.reading);
    this.problem = html("p", { class: "problem", id: `${id}-problem` });
    this.options = html("datalist", { id: `${id}-options` });
    const suggest = () => this.suggest();
    this.input = html("input", {
      id,
      spellcheck: false,
      placeholder: "blank",
      "aria-describedby": this.problem.id,
      ...(kind === "category" && { list: this.options.id, input: suggest, focus: suggest }),
    });
    this.chips = (labels.length <= CHIPS ? labels : []).map((label) =>
      button(label, () => this.toggle(label), { class: "chip", tabindex: -1 }),
    );
    const hint = html("span", { class: "quiet" }, HINTS[kind] && kind);
    this.element = html(
      "div",
      { class: "field" },
      html("div", {}, html("label", { for: id }, name), " ", hint),
      this.input,
      this.options,
      html("div", { class: "chips" }, this.chips),
      this.problem,
    );
  }

  /** @param {string} label */
  toggle(label) {
    this.input.value = this.input.value === label ? "" : label;
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  suggest() {
    const typed = this.input.value.toLowerCase();
    const found = this.column.labels.filter((label) => label.toLowerCase().includes(typed));
    const options = found.slice(0, SUGGESTIONS).map((value) => html("option", { value }));
    refill(this.options, options);
  }

  /** The cell that is typed, or undefined if it cannot be read. Any problem is shown. */
  read() {
    const { kind } = this.column;
    const cell = this.readCell(this.input.value);
    this.input.setAttribute("aria-invalid", String(cell === undefined));
    this.problem.textContent = "";
    if (cell === undefined) this.remark(`Give ${HINTS[kind]}, or leave it empty.`);
    if (kind === "category" && cell === UNSEEN) this.remark("Training never saw this value.");
    this.chips.forEach((chip, code) => {
      chip.setAttribute("aria-pressed", String(code === cell));
    });
    return cell;
  }

  /**
   * Shows a remark, unless there already is one.
   * @param {string} text
   */
  remark(text) {
    this.problem.textContent ||= text;
  }
}
