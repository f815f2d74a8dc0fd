// A node's card and an edge's label, as `pictures/cards.py` draws them, and with the test rows.

const [PADDING, LISTED_CLASSES, BAR_HEIGHT, SWATCH, THINNEST_SEGMENT] = look.card;
const { ink: INK, muted: MUTED, faint: FAINT, paper: PAPER } = look.inks;
const UNMEASURED = new Set(look.unmeasured);

const [TITLE, STRONG, LABEL] = look.fonts.map(([size, bold]) => {
  const ems = new Map(look.characters.map((character, at) => [character, look.ems[+bold][at]]));
  const width = (text) => size * total([...text], (character) => ems.get(character));
  return { size, bold, lineHeight: size + 3, width };
});

/** It grows downwards: `height` is where the next line goes. */
class Figure {
  boxes = [];
  texts = [];
  fill = PAPER;

  constructor(width, height) {
    [this.width, this.height] = [width, height];
  }

  get size() {
    return [this.width, this.height];
  }

  box(x, down, width, height, fill, rx) {
    this.boxes.push({ x, y: this.height + down, width, height, fill, rx });
  }

  text(x, text, font, fill = INK, anchor = "start") {
    this.texts.push({ x, y: this.height + font.size * 0.85 + 1.5, text, font, fill, anchor });
  }

  lines(x, lines, font, fill, anchor) {
    for (const line of lines) {
      this.text(x, line, font, fill, anchor);
      this.height += font.lineHeight;
    }
  }
}

function headed(titles, number, widths, ink, band) {
  const heading = TITLE.width(titles[0]) + PADDING + LABEL.width(number);
  const room = Math.max(heading, ...titles.map(TITLE.width), ...widths);
  const card = new Figure(Math.ceil(room.toFixed(3)) + 2 * PADDING, 5);
  if (band) card.box(3, -2, card.width - 6, titles.length * TITLE.lineHeight + 3, band, 4);
  card.lines(PADDING, titles, TITLE, ink);
  const below = card.height;
  card.height = 6;
  if (number) card.text(card.width - PADDING, number, LABEL, ink ?? MUTED, "end");
  card.height = below + (band ? 3 : 0);
  return card;
}

const rateText = (node) =>
  node.rows ? `${formatShare(rateOf(node))} ${model.rateName}` : "no rate";
const rowsText = (rows) =>
  look.shaded ? `${formatRows(rows)} · ${formatShare(rows / root.rows)}` : formatRows(rows);

function remarksOn({ node, folded }) {
  const remarks = node.byHand && !isLeaf(node) && !folded ? [look.byHand] : [];
  if (node.testRows === undefined) return remarks;
  const rows = counted(node.testRows, "row", "rows");
  if (node.testValue == null) return [`test ${rows}`, ...remarks];
  const value = formatValue(node.testValue);
  const named = model.positive === null ? `${value} right` : `${value} ${model.rateName}`;
  return [
    ...(look.shaded ? [`test ${value} · ${rows}`] : [`test ${named}`, `of ${rows}`]),
    ...remarks,
  ];
}

function shadedLeaf(box) {
  const { node } = box;
  const title = model.regression ? answerOf(node) : rateText(node);
  const answer = model.regression
    ? spreadOf(node)
    : `predicts ${model.classes[codeOf(node)].short}`;
  const font = !model.regression && codeOf(node) === model.positive ? STRONG : LABEL;
  const lines = [rowsText(node.rows), ...remarksOn(box)];
  const ink = inkOn(node.shade);
  const card = headed(
    [title],
    `#${node.number}`,
    [font.width(answer), ...lines.map(LABEL.width)],
    ink,
  );
  card.fill = node.shade;
  card.lines(PADDING, [answer], font, ink);
  card.lines(PADDING, lines, LABEL, ink);
  return card;
}

function shadedSplit(box) {
  const { node } = box;
  const figure = model.regression ? `${answerOf(node)} ${spreadOf(node)}` : rateText(node);
  const lines = [rowsText(node.rows), ...remarksOn(box)];
  const widths = [figure, ...lines].map(LABEL.width);
  const card = headed(model.columns[node.column].title, `#${node.number}`, widths);
  card.box(4, 0, card.width - 8, LABEL.lineHeight, node.shade, 3);
  card.lines(PADDING, [figure], LABEL, inkOn(node.shade));
  card.lines(PADDING, lines, LABEL, MUTED);
  return card;
}

function classCard(box) {
  const { node } = box;
  const [leaf, many] = [isLeaf(node), model.classes.length > LISTED_CLASSES];
  let mix = many ? node.counts.toSorted((a, b) => b[1] - a[1]) : node.counts;
  if (leaf && mix.length === 1 && mix[0][0] === codeOf(node)) mix = [];
  const listed = (many ? mix.slice(0, 1) : mix).map(([code, rows]) => [
    model.classes[code],
    formatWeight(rows),
  ]);
  const [rows, remarks] = [rowsText(node.rows), remarksOn(box)];
  const widths = [
    ...[rows, ...remarks].map(LABEL.width),
    ...listed.map(([{ short }, count]) => SWATCH + 14 + LABEL.width(short + count)),
  ];
  const { title } = leaf ? model.classes[codeOf(node)] : model.columns[node.column];
  const band = leaf ? colourOf(node) : undefined;
  const card = headed(title, `#${node.number}`, widths, band && inkOn(band), band);
  card.lines(PADDING, [rows], LABEL, MUTED);
  if (mix.length) classBar(card, mix);
  for (const [{ short, colour }, count] of listed) {
    card.box(PADDING, 3.5, SWATCH, SWATCH, colour, 2);
    card.text(PADDING + SWATCH + 4, short, LABEL);
    card.lines(card.width - PADDING, [count], LABEL, INK, "end");
  }
  card.lines(PADDING, remarks, LABEL, MUTED);
  return card;
}

function classBar(card, mix) {
  const [room, whole] = [card.width - 2 * PADDING, total(mix, ([, rows]) => rows)];
  let x = PADDING;
  card.box(x, 1, room, BAR_HEIGHT, FAINT);
  for (const [code, rows] of mix) {
    const width = (room * rows) / whole;
    if (width < THINNEST_SEGMENT && mix.length > LISTED_CLASSES) break;
    card.box(x, 1, width, BAR_HEIGHT, model.classes[code].colour);
    x += width;
  }
  card.height += BAR_HEIGHT + 3;
}

const gatheredTitle = ({ gathered }) => counted(gathered.length, "more branch", "more branches");

function gatheredCard(box) {
  const rows = rowsText(box.rows);
  const card = headed([gatheredTitle(box)], "", [LABEL.width(rows)]);
  card.lines(PADDING, [rows], LABEL, MUTED);
  return card;
}

function cardOf(box) {
  const shaded = box.folded || isLeaf(box.node) ? shadedLeaf : shadedSplit;
  const card = (box.gathered ? gatheredCard : look.shaded ? shaded : classCard)(box);
  card.height += 4;
  return card;
}

function labelOf({ node, above, gathered }) {
  if (!above) return new Figure(0, 0);
  const lines = gathered ? ["others"] : node.label;
  const label = new Figure(Math.ceil(Math.max(...lines.map(LABEL.width)).toFixed(3)) + 14, 1);
  label.lines(label.width / 2, lines, LABEL, INK, "middle");
  label.height += 2;
  return label;
}

/** Of the edge into a box: that of a class which stands out there, or else none. */
function edgeColour({ node, gathered }) {
  if (gathered || look.shaded) return undefined;
  const standsOut = isLeaf(node) || node.chances.some(([, chance]) => chance > 0.5);
  return standsOut ? colourOf(node) : undefined;
}
