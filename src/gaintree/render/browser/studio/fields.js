// The inputs of the options: a text, a choice, a list of values, an order, SQL, a formula, a file.
// They are redrawn by `patch`, so a listener reads any value that may change from the page.

/** @import { Attributes } from "../common/elements.js" */
/** @import { Control, FormField } from "../protocol.js" */
import { button, html } from "../common/elements.js";
import { unsent } from "./patching.js";

const TYPING_PAUSE = 700; // milliseconds

/**
 * @typedef {object} Editing How a field's changes are sent.
 * @property {(option: string, key: string[], values: string[]) => unknown} set
 * @property {(option: string, file: File) => unknown} upload
 */
/**
 * @typedef {object} Place Where a field is in the form.
 * @property {string} id
 * @property {string} name What a screen reader calls it.
 * @property {(values: string[], key?: string[]) => unknown} send
 * @property {(file: File) => unknown} upload
 */

/**
 * A list from which one value is chosen. Keys pass over other values on the way to the one that is
 * meant, so a choice by them is sent only after a pause, or when the list is left.
 * @param {[string, string][]} options Each value with its label.
 * @param {string} chosen
 * @param {(value: any) => unknown} choose
 * @param {Attributes} attributes
 */
export function menu(options, chosen, choose, attributes) {
  const items = options.map(([value, label]) => html("option", { value }, label));
  const list = html("select", attributes, items);
  list.value = chosen;
  let [timer, isByKey] = [0, false];
  const send = () => {
    clearTimeout(timer);
    if (unsent.delete(list)) choose(list.value);
  };
  list.addEventListener("keydown", ({ key }) => {
    isByKey = key !== "Enter";
    clearTimeout(timer);
    timer = setTimeout(send, isByKey ? TYPING_PAUSE : 0);
  });
  list.addEventListener("pointerdown", () => {
    isByKey = false;
  });
  list.addEventListener("change", () => {
    unsent.add(list);
    clearTimeout(timer);
    if (isByKey) timer = setTimeout(send, TYPING_PAUSE);
    else send();
  });
  list.addEventListener("blur", send);
  return list;
}

/**
 * A box whose text is left alone by `patch` until `taken` has been called on it.
 * @param {"input" | "textarea"} tag
 * @param {string} text
 * @param {Attributes} attributes
 */
function box(tag, text, attributes) {
  const input = (/** @type {any} */ event) => unsent.add(event.target);
  const element = html(tag, { autocomplete: "off", spellcheck: "false", input, ...attributes });
  element.value = text;
  return element;
}

/**
 * A box's text, as a list that is empty if it has none.
 * @param {HTMLInputElement | HTMLTextAreaElement} element
 */
function taken(element) {
  unsent.delete(element);
  return [element.value.trim()].filter(Boolean);
}

/**
 * The elements of the field in which an event happened.
 * @param {Event} event
 * @param {string} selector
 * @returns {any[]}
 */
function near({ target }, selector) {
  const field = /** @type {Element} */ (target).closest(".entry");
  return [...(field?.querySelectorAll(selector) ?? [])];
}

/** @type {WeakMap<Element, string[]>} The last values sent for a field, until it is answered. */
const awaited = new WeakMap();

/**
 * Sends a change to a list. It builds on any earlier one that the page does not show yet.
 * @param {EventTarget | null} within Any element of the field.
 * @param {Place["send"]} send
 * @param {(values: string[]) => string[]} change
 */
async function changeList(within, send, change) {
  const field = /** @type {Element} */ (within).closest(".entry");
  if (!field) return;
  const chips = /** @type {HTMLElement[]} */ ([...field.querySelectorAll(".value")]);
  const values = change(awaited.get(field) ?? chips.map((chip) => chip.dataset.value ?? ""));
  awaited.set(field, values);
  await send(values);
  if (awaited.get(field) === values) awaited.delete(field);
}

/** @type {Record<FormField["kind"], (field: FormField, place: Place) => any>} */
const DRAWERS = {
  text: ({ values, placeholder }, { id, name, send }) =>
    box("input", values[0] ?? "", {
      id,
      placeholder,
      "aria-label": name,
      change: (event) => send(taken(event.target)),
      blur: (event) => unsent.delete(event.target),
    }),

  choice: ({ values, choices }, { id, name, send }) =>
    menu(choices, values[0] ?? "", (value) => send([value].filter(Boolean)), {
      id,
      "aria-label": name,
    }),

  list: drawList,
  order: drawOrder,

  sql({ values, placeholder }, { id, name, send }) {
    /** @param {Event} event */
    const run = (event) => send(taken(near(event, "textarea")[0]));
    return [
      box("textarea", values[0] ?? "", {
        id,
        placeholder,
        rows: 2,
        "aria-label": name,
        change: run,
      }),
      button("Run", run, { id: `${id}-run` }),
    ];
  },

  formula(_, { id, send }) {
    /** @param {Event} event */
    const add = (event) => {
      const boxes = near(event, "input");
      const empty = boxes.find((each) => !each.value.trim());
      if (empty) return empty.focus();
      const [name, formula] = boxes.map(taken);
      return send(formula, name);
    };
    /** @type {(part: string, label: string) => HTMLElement} */
    const part = (part, label) =>
      box("input", "", {
        id: `${id}-${part}`,
        placeholder: part,
        "aria-label": label,
        keydown: (event) => event.key === "Enter" && add(event),
      });
    return [
      part("name", "Name of the new column"),
      "=",
      part("formula", "Formula of the new column"),
      button("Add", add, { id: `${id}-add` }),
    ];
  },

  file({ values }, { id, name, upload }) {
    /** @param {any} event */
    const change = ({ target }) => {
      if (target.files[0]) upload(target.files[0]);
      target.value = ""; // so that a mended file of the same name can be chosen
    };
    /** @param {Event} event */
    const pick = (event) => near(event, "input")[0].click();
    return [
      html("input", { id: `${id}-picker`, type: "file", hidden: "", change }),
      button("Choose a file", pick, { id, "aria-label": `${name}: choose a file` }),
      values.map((value) => html("span", {}, value)),
    ];
  },
};

/**
 * @param {FormField} field
 * @param {Place} place
 */
function drawList({ values, choices, placeholder }, { id, name, send }) {
  const labels = new Map(choices);
  const chips = values.map((value) => {
    const label = labels.get(value) ?? value;
    /** @param {Event} event */
    const remove = ({ target }) =>
      changeList(target, send, (held) => held.filter((it) => it !== value));
    const cross = button("×", remove, { id: `${id}-x-${value}`, "aria-label": `Remove ${label}` });
    return html(
      "span",
      { id: `${id}-=-${value}`, class: "value", "data-value": value },
      label,
      cross,
    );
  });
  /** @param {string[]} added */
  const add = (added) => {
    adder.value = "";
    if (added.length) changeList(adder, send, (held) => [...new Set([...held, ...added])]);
  };
  /** @param {any} event */
  const addTyped = (event) => add(taken(event.target));
  const keydown = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && addTyped(event);
  const attributes = { id, "aria-label": name };
  const left = choices.filter(([value]) => !values.includes(value));
  /** @type {HTMLSelectElement | HTMLInputElement | HTMLTextAreaElement} */
  const adder = choices.length
    ? menu([["", `${placeholder}…`], ...left], "", (value) => value && add([value]), attributes)
    : box("input", "", { ...attributes, placeholder, change: addTyped, keydown });
  return [chips, adder];
}

/**
 * Levels, each of which can be dragged to its place, or moved a step by a button.
 * @param {FormField} field
 * @param {Place} place
 */
function drawOrder({ choices }, { id, send }) {
  return choices.map(([value, label]) => {
    /** @type {(event: Event, moved: string, steps: number) => unknown} */
    const place = ({ target }, moved, steps) =>
      changeList(target, send, (levels) => {
        const to = Math.max(levels.indexOf(value) + steps, 0);
        const others = levels.filter((each) => each !== moved);
        return levels.includes(moved)
          ? [...others.slice(0, to), moved, ...others.slice(to)]
          : levels;
      });
    /** @type {(sign: string, way: string, steps: number) => HTMLElement} */
    const step = (sign, way, steps) =>
      button(sign, (event) => place(event, value, steps), {
        id: `${id}-${way}-${value}`,
        "aria-label": `Move ${label} ${way}`,
      });
    const attributes = {
      id: `${id}-=-${value}`,
      class: "value",
      "data-value": value,
      draggable: "true",
      dragstart: (/** @type {DragEvent} */ event) => event.dataTransfer?.setData("level", value),
      dragover: (/** @type {DragEvent} */ event) => event.preventDefault(),
      drop: (/** @type {DragEvent} */ event) =>
        place(event, event.dataTransfer?.getData("level") ?? "", 0),
    };
    return html("span", attributes, step("‹", "lower", -1), label, step("›", "higher", 1));
  });
}

/**
 * The inputs of one of a control's fields.
 * @param {Control} control
 * @param {FormField} field
 * @param {Editing} editing
 */
export function drawField({ option, label }, field, editing) {
  const id = [option, field.kind, ...field.key].map(encodeURIComponent).join("/");
  const inputs = DRAWERS[field.kind](field, {
    id,
    name: field.label ? `${label}: ${field.label}` : label,
    send: (values, key = field.key) => editing.set(option, key, values),
    upload: (file) => editing.upload(option, file),
  });
  return html("div", { id: `field/${id}`, class: `entry ${field.kind}-field` }, inputs);
}
