// Draws boxes and edges.

const paleOf = (box) => look.pale[edgeColour(box)] ?? look.plainEdge;

function drawFigure(name, { width, height, fill, boxes, texts }, at, outline, hover) {
  return svg(
    "g",
    { class: name, transform: `translate(${at})` },
    svg("title", {}, hover),
    svg("rect", { class: "outline", width, height, fill, ...outline }),
    boxes.map((box) => svg("rect", box)),
    texts.map(({ x, y, text, font, fill, anchor }) => {
      const type = { "font-size": font.size, "font-weight": font.bold ? "bold" : null, fill };
      const measured = ![...text].some((character) => UNMEASURED.has(character));
      const fit = measured && { textLength: font.width(text), lengthAdjust: "spacingAndGlyphs" };
      return svg("text", { x, y, "text-anchor": anchor, ...type, ...fit }, text);
    }),
  );
}

const drawLabel = (box) =>
  drawFigure(
    "label",
    box.label,
    box.labelAt,
    { rx: 9, stroke: paleOf(box) },
    !box.gathered && box.node.condition,
  );
const drawCard = (box, title) =>
  drawFigure("card", box.card, box.cardAt, { rx: 7, stroke: look.inks.rule }, title);

/** It says how many leaves a folded box hides. */
function drawHandle(box) {
  const closed = box.folded || box.gathered;
  const leaves = total(box.gathered ?? [box.node], (node) => node.leaves);
  const text = closed ? `+${formatWeight(leaves)}${box.sideways ? "" : " leaves"}` : "−";
  const width = closed ? 12 + LABEL.width(text) : 16;
  const clear = box.sideways ? [width / 2 - 3, 0] : [0, 6];
  return svg(
    "g",
    { class: "handle", transform: `translate(${box.handleAt}) translate(${clear})` },
    svg("title", {}, closed ? `Unfold: ${counted(leaves, "leaf", "leaves")} hidden` : "Fold"),
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg("text", { y: 4 }, text),
  );
}

function drawBox(box, lit) {
  const { node, gathered } = box;
  const title = gathered ? gatheredTitle(box) : titleOf(node);
  const condition = gathered ? "" : node.condition;
  const opens = gathered || !isLeaf(node);
  const attributes = {
    id: box.key,
    class: `box${lit ? " lit" : ""}${box.folded || gathered ? " folded" : ""}`,
    role: "treeitem",
    "aria-level": box.depth + 1,
    "aria-expanded": opens ? box.below.length > 0 : null,
    "aria-label": [condition, title, formatRows(box.rows)].filter(Boolean).join(", "),
  };
  return svg(
    "g",
    attributes,
    box.above && drawLabel(box),
    drawCard(box, title),
    opens && drawHandle(box),
  );
}

function drawEdge(box, lit) {
  const { edge, thickness } = box;
  const stroke = lit ? (edgeColour(box) ?? look.inks.rule) : paleOf(box);
  return svg(
    "g",
    { class: lit ? "edge lit" : "edge" },
    lit && svg("path", { class: "casing", d: edge, "stroke-width": thickness + 3 }),
    svg("path", { d: edge, stroke, "stroke-width": thickness }),
  );
}

/** The whole tree as a few paths, however many boxes it has. */
function drawOverview(boxes, isLit) {
  const paths = new Map();
  const add = (name, colour, data) => {
    const key = `${name}|${colour}`;
    paths.set(key, (paths.get(key) ?? "") + data);
  };
  for (const box of boxes) if (box.above) add("link", "", box.edge);
  for (const box of boxes) {
    const [width, height] = box.card.size;
    const outline = `M${box.cardAt}h${width}v${height}h${-width}z`;
    add("spot", isLeaf(box.node) ? colourOf(box.node) : paleOf(box), outline);
  }
  for (const box of boxes) if (box.above && isLit(box)) add("link lit", "", box.edge);
  return [...paths].map(([key, d]) => {
    const [name, colour] = key.split("|");
    return svg("path", { class: name, d, color: colour || null });
  });
}

function drawLegend() {
  const subject = html("strong", {}, look.subject);
  if (look.shaded) {
    const [colours, low, high] = look.ramp;
    const ramp = swatch(`linear-gradient(to right, ${colours})`);
    ramp.classList.add("ramp");
    const key = model.regression && quiet("prediction ± standard deviation");
    return [subject, html("span", {}, `${low} `, ramp, high), key];
  }
  const unlisted = model.classes.length - look.listedClasses.length;
  return [
    subject,
    ...look.listedClasses.map((code) => html("span", {}, className(code))),
    unlisted > 0 && quiet(`and ${formatWeight(unlisted)} more`),
  ];
}
