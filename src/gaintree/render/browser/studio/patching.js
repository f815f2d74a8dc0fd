// Redraws a form in place, so that an answer from the server disturbs no typing, list or click.

/** @import { Child } from "../common/elements.js" */
import { html } from "../common/elements.js";

const INPUTS = "input, select, textarea";

/** @type {WeakSet<Element>} The inputs in which the user has typed what is not yet sent. */
export const unsent = new WeakSet();

/**
 * Gives an element these children. One that it has stays if a new one has the same tag and id,
 * and takes that one's attributes, value and children.
 *
 * It keeps its old listeners, so those may depend only on its id. A button or an input that has no
 * id is replaced.
 * @param {Element} element
 * @param {Child[]} children
 */
export function patch(element, ...children) {
  const root = /** @type {ShadowRoot} */ (element.getRootNode());
  const focused = /** @type {HTMLElement | null} */ (root.activeElement);
  const hadFocus = element.contains(focused);
  patchChildren(element, html("div", {}, children));
  if (!hadFocus || root.activeElement === focused) return;
  const heir = root.getElementById(focused?.id ?? "") ?? /** @type {HTMLElement} */ (element);
  heir.focus({ preventScroll: true });
}

/**
 * What a node shares with any that can take its place.
 * @param {Node} node
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  if (node.id) return `${node.nodeName}#${node.id}`;
  return node.matches(`button, ${INPUTS}`) ? node : `${node.nodeName}.${node.className}`;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patchChildren(old, fresh) {
  /** @type {Map<unknown, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...old.childNodes].reverse()) {
    const alike = spare.get(identity(node)) ?? [];
    alike.push(node);
    spare.set(identity(node), alike);
  }
  const nodes = [...fresh.childNodes].map((node) => {
    const kept = spare.get(identity(node))?.pop();
    if (kept) patchNode(kept, node);
    return kept ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = old.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function patchNode(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (unsent.has(old)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue; // the user folds and unfolds
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const [input, { value }] = /** @type {HTMLInputElement[]} */ ([old, fresh]);
  patchChildren(old, fresh);
  if (old.matches(INPUTS) && input.value !== value) input.value = value;
}
