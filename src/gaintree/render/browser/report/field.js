// A field of the form, for one column.

/** @import { FieldView, Grammar } from "../view.js" */
import { cellReader, UNSEEN } from "../cells/reader.js";
import { button, html, refill } from "../common/elements.js";

const CHIPS = 8; // up to this many categories are offered as buttons
const LONG_NAME = 40; // characters; a longer one goes above its input
const SUGGESTIONS = 200;

export class FormField {
  /**
   * @param {string} id
   * @param {FieldView} column
   * @param {Grammar} grammar
   */
  constructor(id, column, grammar) {
    const { name, kind, labels, numbers } = column;
    /** What may be typed, each with its wording. */
    this.choices = [
      ...labels.map((label) => [label, label]),
      ...numbers.map(([number, label]) => [number, `${number} = ${label}`]),
    ];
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
      ...(this.choices.length > 0 && { list: this.options.id, input: suggest, focus: suggest }),
    });
    this.chips = (this.choices.length <= CHIPS ? this.choices : []).map(([typed, wording]) =>
      button(wording, () => this.toggle(typed), { class: "chip", tabindex: -1 }),
    );
    const hint = html("span", { class: "quiet" }, kind !== "category" && kind);
    this.element = html(
      "div",
      { class: name.length > LONG_NAME ? "field long" : "field" },
      html("div", {}, html("label", { for: id }, name), " ", hint),
      this.input,
      this.options,
      html("div", { class: "chips" }, this.chips),
      this.problem,
    );
  }

  /** @param {string} typed */
  toggle(typed) {
    this.input.value = this.input.value === typed ? "" : typed;
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  suggest() {
    const typed = this.input.value.toLowerCase();
    const found = this.choices.filter(([, wording]) => wording.toLowerCase().includes(typed));
    const options = found
      .slice(0, SUGGESTIONS)
      .map(([value, label]) => html("option", { value, label }));
    refill(this.options, options);
  }

  /** The cell that is typed, or undefined if it cannot be read. Any problem is shown. */
  read() {
    const { kind, reading } = this.column;
    const cell = this.readCell(this.input.value);
    this.input.setAttribute("aria-invalid", String(cell === undefined));
    this.problem.textContent = "";
    if (cell === undefined && reading.type === "ordered") {
      this.remark(`Give ${reading.hint}, or leave it empty.`);
    }
    if (kind === "category" && cell === UNSEEN) this.remark("Training never saw this value.");
    this.chips.forEach((chip, place) => {
      const own = kind === "category" ? place : Number(this.choices[place][0]);
      chip.setAttribute("aria-pressed", String(own === cell));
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
