// The options of a table: how its file is read, and the rest, folded away by group.

/** @import { Control, FirstRows, FormSection } from "../protocol.js" */
/** @import { Editing } from "./fields.js" */
/** @typedef {Editing & {reset: (option: string) => unknown}} FormEditing */
import { button, html, quiet, table } from "../common/elements.js";
import { drawField } from "./fields.js";

const MOST_IN_SIGHT = 7; // of a control's fields; more are scrolled

/**
 * @param {Control} control
 * @param {FormEditing} editing
 */
function drawName({ option, label, is_set }, editing) {
  const reset = button("Reset", () => editing.reset(option), {
    id: `reset/${option}`,
    class: "link",
    "aria-label": `Reset ${label}`,
  });
  return html("div", { class: "control-name" }, html("strong", {}, label), is_set && reset);
}

/**
 * @param {Control} control
 * @param {FormEditing} editing
 */
function drawFields(control, editing) {
  const lines = control.fields.map((field) => [
    field.label && html("span", { class: "field-name" }, field.label),
    drawField(control, field, editing),
  ]);
  return html("div", { class: lines.length > MOST_IN_SIGHT ? "fields many" : "fields" }, lines);
}

/**
 * Each reading that is in force, whether it was found or chosen.
 * @param {Control[]} controls
 * @param {FormEditing} editing
 * @param {string} id
 */
export function drawReading(controls, editing, id) {
  const cells = controls.map((control) =>
    html(
      "div",
      { id: `control/${control.option}`, "data-option": control.option, title: control.hint },
      drawName(control, editing),
      drawFields(control, editing),
    ),
  );
  const attributes = { id, class: "readings" };
  return cells.length > 0 && html("div", attributes, cells);
}

/** @param {FirstRows} first */
export function drawFirstRows({ caption, headings, rows }) {
  const attributes = { id: "first-rows", tabindex: 0, role: "group", "aria-label": caption };
  return [html("h2", {}, caption), html("div", attributes, table("first-rows", headings, rows))];
}

/**
 * A group of options. While it is folded, it names them, and marks those that are set.
 * Its fields are drawn only while it is open, since a wide table has thousands.
 * @param {FormSection} section
 * @param {FormEditing} editing
 * @param {boolean} isOpen
 * @param {(isOpen: boolean) => unknown} onFold
 */
export function drawSection({ heading, controls }, editing, isOpen, onFold) {
  const names = controls.map(({ label, is_set }) =>
    html("span", { class: is_set ? "is-set" : "quiet" }, label, is_set && " (set)"),
  );
  const lines = (isOpen ? controls : []).map((control) =>
    html(
      "div",
      { id: `control/${control.option}`, class: "option", "data-option": control.option },
      drawName(control, editing),
      html("div", {}, drawFields(control, editing), quiet(control.hint)),
    ),
  );
  const summary = html("summary", {}, html("strong", {}, heading), names);
  // One that is made open is told so too, even if `patch` then throws it away.
  const toggle = (/** @type {any} */ { target }) => target.isConnected && onFold(target.open);
  const attributes = { id: `section/${heading}`, class: "options", open: isOpen ? "" : null };
  return html("details", { ...attributes, toggle }, summary, lines);
}
