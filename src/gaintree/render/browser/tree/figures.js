// Turns the view's cards and labels into boxes and lines of text, as `pictures/cards.py` does.

/** @import { Point } from "../common/arithmetic.js" */
/** @import { Card, CardLine, Look } from "../view.js" */
import { total } from "../common/arithmetic.js";

export const RULE = "#b4bcc8";
const PAPER = "#ffffff";
const INK = "#1a202c";
const MUTED = "#566070";
const FAINT = "#e6e9ee";
const PADDING = 8;
const BAR_HEIGHT = 5;
const SWATCH = 8;
const THINNEST_SEGMENT = 1.5;
const LISTED_CLASSES = 3;

/** @typedef {{size: number, bold: boolean}} Font */
const TITLE = { size: 14, bold: true };
const STRONG = { size: 12, bold: true };
export const LABEL = { size: 12, bold: false };

/** @param {Font} font */
const lineHeight = (font) => font.size + 3;

/** @param {number} width */
const roundedUp = (width) => Math.ceil(Number(width.toFixed(3)));

/** @typedef {{colour: string, share: number}[]} Mix The classes of a node, in the bar's order. */

/** A drawing that grows downwards: `height` is where the next line goes. */
export class Figure {
  /** @type {{x: number, y: number, width: number, height: number, fill: string, rx: number}[]} */
  boxes = [];
  /** @type {{x: number, y: number, text: string, font: Font, fill: string, anchor: string}[]} */
  texts = [];
  fill = PAPER;

  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }

  /** @returns {Point} */
  get size() {
    return [this.width, this.height];
  }

  /**
   * @param {Point} corner Its second number is from where the next line goes.
   * @param {Point} size
   * @param {string} fill
   */
  box([x, down], [width, height], fill, rx = 0) {
    this.boxes.push({ x, y: this.height + down, width, height, fill, rx });
  }

  /**
   * @param {number} x
   * @param {string} text
   * @param {Font} font
   */
  text(x, text, font, fill = INK, anchor = "start") {
    this.texts.push({ x, y: this.height + font.size * 0.85 + 1.5, text, font, fill, anchor });
  }

  /**
   * @param {number} x
   * @param {string[]} lines
   * @param {Font} font
   */
  lines(x, lines, font, fill = INK, anchor = "start") {
    for (const line of lines) {
      this.text(x, line, font, fill, anchor);
      this.height += lineHeight(font);
    }
  }
}

export class Painter {
  /** @param {Look} look */
  constructor(look) {
    this.look = look;
    this.unmeasured = new Set(look.unmeasured);
  }

  /**
   * @param {string} text
   * @param {Font} font
   */
  width(text, font) {
    const { ems } = this.look;
    return font.size * total([...text], (character) => ems[character]?.[Number(font.bold)] ?? 1);
  }

  /**
   * Whether a text's width is known so well that it may be squeezed to match.
   * @param {string} text
   */
  isMeasured(text) {
    return ![...text].some((character) => this.unmeasured.has(character));
  }

  /**
   * The colour of text on a node's colour.
   * @param {string} colour
   */
  inkOn(colour) {
    return this.look.paints[colour][0];
  }

  /**
   * A node's colour, softened for an edge.
   * @param {string} colour
   */
  pale(colour) {
    return this.look.paints[colour][1];
  }

  /** @param {string[]} lines */
  label(lines) {
    const width = Math.max(...lines.map((line) => this.width(line, LABEL)));
    const figure = new Figure(roundedUp(width) + 14, 1);
    figure.lines(figure.width / 2, lines, LABEL, INK, "middle");
    figure.height += 2;
    return figure;
  }

  /**
   * A card that is just wide enough for its lines.
   * @param {Card} card
   * @param {string} number
   * @param {string} colour
   * @param {Mix} mix
   */
  card(card, number, colour, mix) {
    const [paint, title, lines] = card;
    const room = Math.max(
      this.width(title[0], TITLE) + PADDING + this.width(number, LABEL),
      ...title.map((line) => this.width(line, TITLE)),
      ...lines.map((line) => this.lineWidth(line)),
    );
    const figure = new Figure(roundedUp(room) + 2 * PADDING, 5);
    const onColour = this.inkOn(colour);
    const [ink, muted] = paint === "fill" ? [onColour, onColour] : [INK, MUTED];
    if (paint === "fill") figure.fill = colour;
    this.heading(figure, card, number, colour);
    for (const [style, text, count, swatch] of lines) {
      if (style === "bar") {
        classBar(figure, mix);
      } else if (style === "pill") {
        figure.box([4, 0], [figure.width - 8, lineHeight(LABEL)], colour, 3);
        figure.lines(PADDING, [text], LABEL, onColour);
      } else if (style === "count") {
        figure.box([PADDING, 3.5], [SWATCH, SWATCH], swatch, 2);
        figure.text(PADDING + SWATCH + 4, text, LABEL);
        figure.lines(figure.width - PADDING, [count], LABEL, INK, "end");
      } else {
        const font = style === "strong" ? STRONG : LABEL;
        figure.lines(PADDING, [text], font, style === "muted" ? muted : ink);
      }
    }
    figure.height += 4;
    return figure;
  }

  /** @param {CardLine} line */
  lineWidth([style, text, count]) {
    if (style === "count") return SWATCH + 14 + this.width(text + count, LABEL);
    return this.width(text, style === "strong" ? STRONG : LABEL);
  }

  /**
   * Draws the title, with the node's number beside its first line.
   * @param {Figure} figure
   * @param {Card} card
   * @param {string} number
   * @param {string} colour
   */
  heading(figure, [paint, title], number, colour) {
    const onColour = paint === "none" ? undefined : this.inkOn(colour);
    const bandHeight = title.length * lineHeight(TITLE) + 3;
    if (paint === "band") figure.box([3, -2], [figure.width - 6, bandHeight], colour, 4);
    figure.lines(PADDING, title, TITLE, onColour);
    const below = figure.height;
    figure.height = 6;
    if (number) figure.text(figure.width - PADDING, number, LABEL, onColour ?? MUTED, "end");
    figure.height = paint === "band" ? below + 3 : below;
  }
}

/**
 * @param {Figure} figure
 * @param {Mix} mix
 */
function classBar(figure, mix) {
  const room = figure.width - 2 * PADDING;
  let x = PADDING;
  figure.box([x, 1], [room, BAR_HEIGHT], FAINT);
  for (const { colour, share } of mix) {
    const width = room * share;
    const shows = width >= THINNEST_SEGMENT || mix.length <= LISTED_CLASSES;
    if (shows) figure.box([x, 1], [width, BAR_HEIGHT], colour);
    x += width;
  }
  figure.height += BAR_HEIGHT + 3;
}
