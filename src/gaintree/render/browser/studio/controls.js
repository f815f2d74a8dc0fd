// Controls that keep the focus while what they show is changed.

/** @import { Attributes, Child } from "../common/elements.js" */
import { button, html, quiet, refill } from "../common/elements.js";

/**
 * A column's label, and then any other name by which formulas and options know it.
 * @param {string} name
 * @param {string} label
 */
export function drawName(name, label) {
  return [label, label !== name && [" ", html("span", { class: "quiet name" }, name)]];
}

/**
 * Replaces an element's children. The focus goes to whichever has the id of the one that had it.
 * @param {HTMLElement} element It takes the focus itself if none has.
 * @param {Child[]} children
 */
export function refillKeepingFocus(element, ...children) {
  const root = /** @type {ShadowRoot} */ (element.getRootNode());
  const focused = element.contains(root.activeElement) ? root.activeElement : null;
  refill(element, children);
  if (focused) (root.getElementById(focused.id) ?? element).focus({ preventScroll: true });
}

/**
 * Adds or removes children at the end until an element has so many, and returns them.
 * @template {Element} Kind
 * @param {Element} parent
 * @param {number} count
 * @param {(at: number) => Kind} make
 */
export function withChildren(parent, count, make) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(make(parent.children.length));
  return /** @type {Kind[]} */ ([...parent.children]);
}

/**
 * Gives a list its options, without closing it if it is open.
 * @param {HTMLSelectElement} list
 * @param {string[]} labels
 * @param {number} chosen
 */
export function setOptions(list, labels, chosen) {
  withChildren(list, labels.length, () => html("option")).forEach((option, at) => {
    if (option.textContent !== labels[at]) option.textContent = labels[at];
  });
  list.selectedIndex = chosen;
}

/**
 * A list from which one value is chosen.
 * @param {[string, string][]} options Each value with its label.
 * @param {string} chosen
 * @param {(value: any) => unknown} choose
 * @param {Attributes} attributes
 */
export function choices(options, chosen, choose, attributes) {
  const items = options.map(([value, label]) => html("option", { value }, label));
  const list = html("select", attributes, items);
  list.value = chosen;
  list.addEventListener("change", () => choose(list.value));
  return list;
}

/**
 * A button that can be switched off by `allow`. Unlike a disabled one, it then keeps the focus.
 * @param {Child} label
 * @param {() => unknown} act
 * @param {Attributes} attributes
 */
export function action(label, act, attributes = {}) {
  const element = button(label, () => element.ariaDisabled === "true" || act(), attributes);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {unknown} allowed
 */
export function allow(element, allowed) {
  element.ariaDisabled = String(!allowed);
}

/**
 * Opens a dialog, which is removed when it closes.
 * @param {HTMLElement} near Any element of the studio.
 * @param {string} title
 * @param {Child[]} children
 */
export function openDialog(near, title, ...children) {
  const heading = html("h2", { id: "dialog-title" }, title);
  const dialog = html("dialog", { "aria-labelledby": heading.id }, heading, children);
  dialog.addEventListener("close", () => dialog.remove());
  near.closest(".studio")?.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Whether the user wants to go on, after reading a warning. Without a warning, they are not asked.
 * @param {HTMLElement} near
 * @param {string} verb
 * @param {string} warning
 * @returns {Promise<boolean>}
 */
export async function confirmed(near, verb, warning, comfort = "You can undo it.") {
  if (!warning) return true;
  const goOn = button(verb, () => dialog.close("yes"), { class: "primary", autofocus: "" });
  const cancel = button("Cancel", () => dialog.close());
  const text = [html("p", {}, warning), quiet(comfort)];
  const dialog = openDialog(near, `${verb}?`, text, html("div", { class: "ends" }, cancel, goOn));
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}
