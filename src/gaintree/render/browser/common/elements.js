// Builds elements. Users' text only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/**
 * A function is a listener for the event of that name, and null leaves the attribute out.
 * @typedef {Record<string, string | number | boolean | null | undefined | Listener>} Attributes
 */
/** @typedef {(event: any) => unknown} Listener */

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Attributes} attributes
 * @param {Children} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  append(element, children);
  return element;
}

/**
 * @param {ParentNode} parent
 * @param {Child} child
 */
function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child) parent.append(child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @type {string | null} */
let svgNamespace = null;

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export function svg(tag, attributes = {}, ...children) {
  // The parser knows the namespace, so a page that must work offline need hold no address.
  svgNamespace ??= fromMarkup("<svg></svg>").namespaceURI;
  const element = document.createElementNS(svgNamespace, tag);
  return /** @type {SVGElementTagNameMap[Tag]} */ (filled(element, attributes, children));
}

/** @type {{createHTML(markup: string): string} | undefined} */
let markupPolicy;

/**
 * The element that some markup describes. It is only for charts, which Python has escaped.
 * @param {string} markup
 */
export function fromMarkup(markup) {
  const unchanged = { createHTML: (/** @type {string} */ text) => text };
  markupPolicy ??= window.trustedTypes?.createPolicy("gaintree", unchanged);
  const holder = document.createElement("template");
  holder.innerHTML = (markupPolicy ?? unchanged).createHTML(markup);
  return document.importNode(holder.content.children[0], true);
}

/**
 * Replaces an element's children.
 * @param {ParentNode} element
 * @param {Children} children
 */
export function refill(element, ...children) {
  element.replaceChildren();
  append(element, children);
}

/**
 * An empty shadow root in an element, whose ids and styles touch nothing else on the page.
 * @param {HTMLElement} element
 * @param {CSSStyleSheet[]} sheets
 */
export function isolatedRoot(element, sheets) {
  const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = sheets;
  root.replaceChildren();
  return root;
}

/**
 * @param {Child} label
 * @param {Listener} click
 * @param {Attributes} attributes
 */
export function button(label, click, attributes = {}) {
  return html("button", { type: "button", click, ...attributes }, label);
}

/**
 * A button that looks like a link.
 * @param {Child} label
 * @param {Listener} click
 */
export const link = (label, click) => button(label, click, { class: "link" });

/** @param {Children} children */
export const quiet = (...children) => html("p", { class: "quiet" }, children);

/** @param {string} background */
export function swatch(background) {
  const element = html("span", { class: "swatch" });
  element.style.background = background;
  return element;
}

/**
 * @param {number} share How much of the bar is filled, from 0 to 1.
 * @param {string | null} [colour]
 */
export function bar(share, colour) {
  const element = html("progress", { value: share || 0, "aria-hidden": true });
  if (colour) element.style.setProperty("--bar", colour);
  return element;
}

/**
 * A figure on a colour.
 * @param {string} text
 * @param {string | null} [background]
 * @param {string | null} [color]
 */
export function pill(text, background, color) {
  const element = html("span", { class: "pill" }, text);
  if (background) Object.assign(element.style, { background, color });
  return element;
}

/**
 * A table in which the first cell of each row is that row's heading.
 * @param {string} name Its class.
 * @param {Children} headings
 * @param {Children[]} rows
 */
export function table(name, headings, rows) {
  const headingCells = headings.map((heading) => html("th", { scope: "col" }, heading));
  const lines = rows.map(([first, ...rest]) => {
    const cells = rest.map((cell) => html("td", {}, cell));
    return html("tr", {}, html("th", { scope: "row" }, first), cells);
  });
  const head = html("thead", {}, html("tr", {}, headingCells));
  return html("table", { class: name }, head, html("tbody", {}, lines));
}

/**
 * Has the browser save a file.
 * @param {string} name
 * @param {Blob} contents
 */
export function download(name, contents) {
  html("a", { href: URL.createObjectURL(contents), download: name }).click();
}

/**
 * A box that narrows a list as one types.
 * @param {string} id
 * @param {string} placeholder
 * @param {() => void} input
 * @param {string} label What a screen reader calls it.
 */
export function searchBox(id, placeholder, input, label = placeholder) {
  const attributes = { id, type: "search", placeholder, "aria-label": label, autocomplete: "off" };
  return html("input", { ...attributes, input });
}
