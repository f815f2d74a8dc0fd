// Small sums that many modules need. A point or a size is [x, y].

/** @typedef {[number, number]} Point */
/** @typedef {[Point, Point]} Bounds The top left corner and the bottom right. */

/**
 * A point, from a function that gives its value along each axis.
 * @param {(axis: number) => number} along
 * @returns {Point}
 */
export const axes = (along) => [along(0), along(1)];

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * @template Item
 * @param {readonly Item[]} items
 * @param {(item: Item) => number} amountOf
 */
export const total = (items, amountOf) => items.reduce((sum, item) => sum + amountOf(item), 0);

/**
 * The first item with the highest score. There must be at least one.
 * @template Item
 * @param {readonly Item[]} items
 * @param {(item: Item) => number} scoreOf
 */
export const highest = (items, scoreOf) =>
  items.reduce((best, item) => (scoreOf(item) > scoreOf(best) ? item : best));
