// Finds, sorts and selects among the bars of a column's categories.

/** @import { Bar } from "../protocol.js" */

/** @type {[string, string][]} */
export const ORDERS = [
  ["lowest", "Lowest first"],
  ["highest", "Highest first"],
  ["rows", "Most rows first"],
  ["name", "By name"],
  ["branch", "By branch"],
];

/**
 * The bars whose labels have some text, in one of the ORDERS. Those with no figure come last.
 * @param {Bar[]} bars
 * @param {string} text
 * @param {string} order
 * @param {number[][]} groups The codes in each branch.
 */
export function foundBars(bars, text, order, groups) {
  const wanted = text.trim().toLowerCase();
  const found = bars.filter(({ group }) => group.label.toLowerCase().includes(wanted));
  if (order === "name") {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    return found.sort((a, b) => compare(a.group.label, b.group.label));
  }
  const branches = new Map(groups.flatMap((codes, at) => codes.map((code) => [code, at])));
  /** @type {Record<string, (bar: Bar) => number>} */
  const keys = {
    lowest: ({ group }) => group.bar ?? Number.MAX_VALUE,
    highest: ({ group }) => -(group.bar ?? -Number.MAX_VALUE),
    rows: ({ group }) => -group.share,
    branch: ({ code }) => branches.get(code) ?? groups.length,
  };
  return found.sort((a, b) => keys[order](a) - keys[order](b));
}

/** The categories that are ticked. They stay so while others are searched for. */
export class Selection {
  /** @type {Set<number>} */
  codes = new Set();
  /** The one that was last clicked. */
  last = -1;

  /**
   * Ticks a category, or unticks it.
   * @param {number} code
   * @param {boolean} ticked
   * @param {number[]} listed If it has the last one too, all between the two go the same way.
   */
  set(code, ticked, listed) {
    const ends = [listed.indexOf(this.last), listed.indexOf(code)];
    const run = ends.includes(-1) ? [code] : listed.slice(Math.min(...ends), Math.max(...ends) + 1);
    for (const each of run) this.codes[ticked ? "add" : "delete"](each);
    this.last = code;
  }

  /** @param {number[]} listed */
  hasAll(listed) {
    return listed.length > 0 && listed.every((code) => this.codes.has(code));
  }

  /** @param {number[]} listed */
  toggleAll(listed) {
    const change = this.hasAll(listed) ? "delete" : "add";
    for (const code of listed) this.codes[change](code);
  }
}
