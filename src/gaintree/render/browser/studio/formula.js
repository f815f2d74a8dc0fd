// The dialog that adds a column from a formula.

/** @import { Answer, WorkbenchView } from "../protocol.js" */
import { button, html, quiet, refill } from "../common/elements.js";
import { openDialog } from "./controls.js";

/**
 * @param {HTMLElement} near
 * @param {WorkbenchView} workbench
 * @param {(name: string, formula: string) => Promise<Answer | null>} add
 */
export function askForFormula(near, { formula_help, formula_columns }, add) {
  const typed = { required: "", spellcheck: false, autocomplete: "off" };
  const name = html("input", { ...typed, autofocus: "" });
  const formula = html("input", typed);
  const refusal = html("div", { class: "refusal", role: "alert" });
  /** @param {string} column */
  const insert = (column) => {
    const [start, end] = [formula.selectionStart ?? 0, formula.selectionEnd ?? 0];
    formula.setRangeText(column, start, end, "end");
    formula.focus();
  };
  const chips = formula_columns.map((column) =>
    button(column, () => insert(column), { class: "chip", tabindex: -1 }),
  );
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const answer = await add(name.value.trim(), formula.value);
    if (answer?.type === "state") dialog.close();
    if (answer?.type !== "problem") return;
    // Further lines repeat the formula, and point at the fault.
    const [sentence, ...pointing] = answer.message.split("\n");
    refill(refusal, sentence, pointing.length > 0 && html("pre", {}, pointing.join("\n")));
  }
  const cancel = button("Cancel", () => dialog.close());
  const form = html(
    "form",
    { submit },
    html("label", { class: "stacked" }, "Name of the new column", name),
    html("label", { class: "stacked" }, "Formula", formula),
    html("div", { class: "chips", tabindex: -1 }, chips),
    quiet(formula_help),
    refusal,
    html("div", { class: "ends" }, cancel, html("button", { class: "primary" }, "Add the column")),
  );
  const dialog = openDialog(near, "Add a formula", form);
}
