// The dialog that gives a segment its name.

/** @import { Answer, NodePanel } from "../protocol.js" */
import { button, html, quiet, refill } from "../common/elements.js";
import { openDialog } from "./controls.js";

const HELP =
  "Pictures, reports and the saved model keep the name, for as long as this rule stays as it is. " +
  "Leave it empty for no name.";

/**
 * @param {HTMLElement} near
 * @param {NodePanel} panel
 * @param {(name: string) => Promise<Answer | null>} give
 */
export function askForName(near, { node, name, title }, give) {
  const field = html("input", { value: name, autofocus: "", autocomplete: "off" });
  const refusal = html("div", { class: "refusal", role: "alert" });
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const answer = field.value.trim() === name ? null : await give(field.value);
    if (answer?.type === "problem") refill(refusal, answer.message);
    else dialog.close();
  }
  const cancel = button("Cancel", () => dialog.close());
  const form = html(
    "form",
    { submit },
    html("p", { id: "named-rule", title }, title),
    html("label", { class: "stacked" }, "Name of the segment", field),
    quiet(HELP),
    refusal,
    html("div", { class: "ends" }, cancel, html("button", { class: "primary" }, "Name it")),
  );
  const dialog = openDialog(near, `Name node ${node}`, form);
  field.select();
}
