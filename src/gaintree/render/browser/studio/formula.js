// The dialog that adds a column from a formula.

/** @import { Answer } from "../protocol.js" */
import { button, html, quiet } from "../common/elements.js";
import { openDialog } from "./controls.js";

/**
 * A column's name as a formula has it.
 * @param {string} name
 */
export const asOperand = (name) =>
  /^[\p{L}_][\p{L}\d_]*$/u.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;

/**
 * @param {HTMLElement} near
 * @param {string} help
 * @param {string[]} columns
 * @param {(name: string, formula: string) => Promise<Answer | null>} add
 */
export function askForFormula(near, help, columns, add) {
  const typed = { required: "", spellcheck: false, autocomplete: "off" };
  const name = html("input", { ...typed, autofocus: "" });
  const formula = html("input", typed);
  const refusal = html("p", { class: "refusal", role: "alert" });
  /** @param {string} column */
  const insert = (column) => {
    const [start, end] = [formula.selectionStart ?? 0, formula.selectionEnd ?? 0];
    formula.setRangeText(asOperand(column), start, end, "end");
    formula.focus();
  };
  const chips = columns.map((column) =>
    button(column, () => insert(column), { class: "chip", tabindex: -1 }),
  );
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const answer = await add(name.value.trim(), formula.value);
    if (answer?.type === "problem") refusal.textContent = answer.message;
    if (answer?.type === "state") dialog.close();
  }
  const cancel = button("Cancel", () => dialog.close());
  const form = html(
    "form",
    { submit },
    html("label", { class: "stacked" }, "Name of the new column", name),
    html("label", { class: "stacked" }, "Formula", formula),
    html("div", { class: "chips", tabindex: -1 }, chips),
    quiet(help),
    refusal,
    html("div", { class: "ends" }, cancel, html("button", { class: "primary" }, "Add the column")),
  );
  const dialog = openDialog(near, "Add a formula", form);
}
