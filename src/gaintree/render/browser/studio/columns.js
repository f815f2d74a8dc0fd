// The table of a file's columns: what each holds, how it is read, and what it is used for.

/** @import { SetColumn, Setup, SetupColumn } from "../protocol.js" */
/** @import { Editing } from "./fields.js" */
/** @typedef {Editing & {setColumn: (change: Omit<SetColumn, "type" | "revision">) => unknown}} ColumnEditing */
import { html, quiet, table } from "../common/elements.js";
import { drawField, menu } from "./fields.js";

/**
 * @param {Setup} setup
 * @param {ColumnEditing} editing
 */
export function drawColumns(setup, editing) {
  const rows = setup.columns.map((column) => drawColumn(column, setup, editing));
  return table("setup", ["column", "what it holds", "read as", "use"], rows);
}

/**
 * @param {SetupColumn} column
 * @param {Setup} setup
 * @param {ColumnEditing} editing
 */
function drawColumn(column, { kinds, roles }, editing) {
  const { name, label, role, read_as, kind, details, note, order } = column;
  /** @type {(change: object) => unknown} */
  const set = (change) => editing.setColumn({ column: name, ...change });
  return [
    html("span", { class: role }, name),
    [
      label && html("div", {}, label),
      kind,
      order ? quiet(`${order.label}. ${order.hint}`) : details && quiet(details),
      order?.fields.map((field) => drawField(order, field, editing)),
      note && html("p", { class: "problem" }, note),
    ],
    menu(Object.entries(kinds), read_as, (read_as) => set({ read_as }), {
      id: `kind-${name}`,
      "aria-label": `Read ${name} as`,
    }),
    menu(Object.entries(roles), role, (role) => set({ role }), {
      id: `role-${name}`,
      "aria-label": `Use of ${name}`,
    }),
  ];
}
