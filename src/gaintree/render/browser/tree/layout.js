// Places the boxes by the method of `pictures/layout.py`, which explains it.
// A tree grows down or sideways, so the work is done across and along it, and then turned.

/** @import { Bounds, Point } from "../common/arithmetic.js" */
/** @import { Spacing } from "../view.js" */
/** @import { Box } from "./folding.js" */
import { clamp } from "../common/arithmetic.js";

/** The room under a card for the handle that folds it. */
export const HANDLE_ROOM = 12;

/**
 * @typedef {object} Place
 * @property {Point} cardAt
 * @property {Point} cardSize
 * @property {Point} labelAt
 * @property {Point} handleAt
 * @property {string} edge The path into the box, which is empty for the top one.
 * @property {number} thickness
 * @property {Bounds} bounds
 * @property {Bounds} edgeBounds
 */
/** @typedef {{card: Point, label: Point}} Sizes */
/** @typedef {{places: Map<Box, Place>, size: Point, sideways: boolean}} Layout */

/**
 * A box while it is being placed. Its sizes are [across, along].
 * @typedef {object} Slot
 * @property {Point} card
 * @property {Point} label
 * @property {number} breadth
 * @property {number} across Where its middle is.
 * @property {number} exit Where its next edge leaves it.
 * @property {Outline} outline
 * @property {Slot | undefined} above
 * @property {Slot[]} below
 */
/** @typedef {[number[], number[]]} Outline How far each level reaches to the left and right. */

/**
 * @param {Box[]} boxes Level by level.
 * @param {(box: Box) => Sizes} sizesOf
 * @param {Spacing} spacing
 * @param {number} allRows An edge with this many is the thickest.
 * @param {boolean} sideways
 * @returns {Layout}
 */
export function arrange(boxes, sizesOf, spacing, allRows, sideways) {
  /** @type {(point: Point) => Point} */
  const turned = ([a, b]) => (sideways ? [b, a] : [a, b]);
  const slots = slotsFor(boxes, (box) => {
    const { card, label } = sizesOf(box);
    return { card: turned(card), label: turned(label) };
  });
  centre(slots, spacing.gap);
  const levels = levelsOf(boxes, slots, spacing);

  const places = new Map();
  let wholeBreadth = 0;
  boxes.forEach((box, at) => {
    const slot = slots[at];
    const { card, label, breadth, across, above } = slot;
    const { top, bend, start, end } = levels[box.depth];
    const flow = (spacing.thickest * box.rows) / allRows;
    slot.exit = across - flow / 2;
    let [source, from, edge] = [across, start, ""];
    if (above) {
      source = above.exit + flow / 2;
      from = levels[box.depth - 1].start + above.card[1];
      above.exit += flow;
      const middle = top + bend / 2;
      const leaving = `M${turned([source, from])}L${turned([source, top])}`;
      const controls = `${turned([source, middle])} ${turned([across, middle])}`;
      edge = `${leaving}C${controls} ${turned([across, top + bend])}L${turned([across, start])}`;
    }
    const [low, high] = [across - breadth / 2, across + breadth / 2];
    const labelStart = start - spacing.stub - label[1];
    const cardEnd = start + card[1];
    places.set(box, {
      cardAt: turned([across - card[0] / 2, start]),
      cardSize: turned(card),
      labelAt: turned([across - label[0] / 2, labelStart]),
      handleAt: turned([across, cardEnd]),
      edge,
      thickness: Math.max(flow, spacing.thinnest),
      bounds: [turned([low, above ? labelStart : start]), turned([high, cardEnd + HANDLE_ROOM])],
      edgeBounds: [turned([Math.min(source, low), from]), turned([Math.max(source, high), end])],
    });
    wholeBreadth = Math.max(wholeBreadth, high);
  });
  return { places, size: turned([wholeBreadth, levels[levels.length - 1].end]), sideways };
}

/**
 * @param {Box[]} boxes
 * @param {(box: Box) => Sizes} sizesOf
 */
function slotsFor(boxes, sizesOf) {
  /** @type {Map<Box | undefined, Slot>} */
  const slots = new Map();
  for (const box of boxes) {
    const { card, label } = sizesOf(box);
    const above = slots.get(box.above);
    const breadth = Math.max(card[0], label[0]);
    /** @type {Slot} */
    const slot = { card, label, breadth, across: 0, exit: 0, outline: [[], []], above, below: [] };
    above?.below.push(slot);
    slots.set(box, slot);
  }
  return [...slots.values()];
}

/**
 * For each level, where its edges begin to bend, for how long, and where its cards start and end.
 * @param {Box[]} boxes
 * @param {Slot[]} slots
 * @param {Spacing} spacing
 */
function levelsOf(boxes, slots, { minBend, maxBend, bendSlope, stub }) {
  /** @type {{bend: number, label: number, card: number}[]} */
  const needs = [];
  boxes.forEach(({ depth }, at) => {
    const { card, label, across, above } = slots[at];
    needs[depth] ??= { bend: minBend, label: 0, card: 0 };
    const need = needs[depth];
    const reach = above ? Math.abs(across - above.across) : 0;
    need.bend = clamp(reach * bendSlope, need.bend, maxBend);
    need.label = Math.max(need.label, label[1]);
    need.card = Math.max(need.card, card[1]);
  });
  let end = 0;
  return needs.map(({ bend, label, card }, depth) => {
    const top = end;
    const start = depth ? top + bend + label + stub : 0;
    end = start + card;
    return { top, bend, start, end };
  });
}

/**
 * Sets each slot's `across`. Subtrees are packed as closely as their outlines allow.
 * @param {Slot[]} slots
 * @param {number} gap
 */
function centre(slots, gap) {
  for (const slot of slots.toReversed()) {
    const outlines = slot.below.map((child) => child.outline);
    const forwards = packed(outlines, 0, gap);
    const backwards = packed(outlines.toReversed(), 1, gap).reverse();
    const shifts = forwards.map((shift, at) => (shift - backwards[at]) / 2);
    const middle = (shifts[0] + shifts[shifts.length - 1]) / 2;
    const [left, right] = [[slot.breadth / 2], [slot.breadth / 2]];
    slot.below.forEach((child, at) => {
      child.across = shifts[at] - middle;
      child.outline[0].forEach((reach, level) => {
        left[level + 1] ??= reach - child.across;
        right[level + 1] = child.outline[1][level] + child.across;
      });
      child.outline = [[], []]; // or a deep tree would hold its depth squared
    });
    slot.outline = [left, right];
  }
  for (const slot of slots) {
    slot.across = slot.above ? slot.across + slot.above.across : Math.max(...slot.outline[0]);
  }
}

/**
 * Where each subtree stands when its near side is pushed up against those before it.
 * @param {Outline[]} outlines
 * @param {number} near 0 for the left side, and 1 for the right.
 * @param {number} gap
 */
function packed(outlines, near, gap) {
  /** @type {number[]} */
  const wall = [];
  return outlines.map((outline) => {
    let shift = 0;
    for (let level = 0; level < Math.min(wall.length, outline[near].length); level++) {
      shift = Math.max(shift, wall[level] + outline[near][level] + gap);
    }
    outline[1 - near].forEach((reach, level) => {
      wall[level] = shift + reach;
    });
    return shift;
  });
}
