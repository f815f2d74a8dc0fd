// Builds elements. Users' text only ever becomes a text node or an attribute's value.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(byId("canvas").namespaceURI, tag), attributes, children);
}

function refill(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

function swatch(background) {
  const element = html("span", { class: "swatch" });
  element.style.background = background;
  return element;
}

function bar(share, colour) {
  const element = html("progress", { value: share > 0 ? share : 0, "aria-hidden": true });
  if (colour) element.style.setProperty("--bar", colour);
  return element;
}

/** The first cell of each row is its heading. */
function table(name, headings, rows) {
  const row = ([first, ...rest]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, first),
      rest.map((cell) => html("td", {}, cell)),
    );
  return html(
    "table",
    { class: name },
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((text) => html("th", { scope: "col" }, text)),
      ),
    ),
    html("tbody", {}, rows.map(row)),
  );
}

/** Its conditions stand apart, and what they say of blanks is set back. */
function drawRule(node, brief) {
  const aside = (text) => html("span", { class: "aside" }, text);
  const parts = termsOf(node, brief).map((term, at) => {
    const [, open, test, rest] = /^(\((?=.* or \w+\)$))?(.*?)( or blank\)?)?$/s.exec(term);
    return [
      at > 0 && aside(" and "),
      html("span", { class: "term" }, open && aside(open), test, rest && aside(rest)),
    ];
  });
  return html("span", { class: "rule" }, parts.length ? parts : "all rows");
}

const DARK = new Set(look.dark);
const inkOn = (colour) => (DARK.has(colour) ? "#ffffff" : "#000000");

/** A figure on the colour of its node. */
function drawPill(node, text) {
  const pill = html("span", { class: "pill" }, text);
  Object.assign(pill.style, { background: colourOf(node), color: inkOn(colourOf(node)) });
  return pill;
}

const quiet = (text) => html("p", { class: "quiet" }, text);
const className = (code) => [swatch(model.classes[code].colour), model.classes[code].name];
