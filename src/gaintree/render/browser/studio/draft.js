// A split that is being shaped: its cuts or groups, and where its blanks go.

/** @import { Branching, ColumnPanel, Preview, Stop } from "../protocol.js" */
import { highest } from "../common/arithmetic.js";

/** @typedef {{value: number | string, text: string, position: number}} Cut Text, if typed. */
/**
 * @typedef {object} Draft
 * @property {Cut[]} cuts Ascending.
 * @property {number[][]} groups
 * @property {number | null} blank The branch of the blanks, or null to leave it to the algorithm.
 */

/** @typedef {(change: (draft: Draft) => Draft) => void} Edit */

/**
 * @param {Preview} preview
 * @returns {Draft}
 */
export const draftOf = ({ cuts, branching: { groups, blank } }) => ({ cuts, groups, blank });

/**
 * The column's own split or, if it has none, all its values in one branch.
 * @param {ColumnPanel} panel
 * @returns {Draft}
 */
export function firstDraft({ preview, divided_by, bars }) {
  if (preview) return draftOf(preview);
  const groups = divided_by === "groups" ? [bars.map(({ code }) => code)] : [];
  return { cuts: [], groups, blank: null };
}

/**
 * @param {Draft} draft
 * @returns {Branching}
 */
export function branchingOf({ cuts, groups, blank }) {
  return { cuts: cuts.map(({ value }) => value), groups, blank };
}

/**
 * How many branches hold values. The blanks may have one more.
 * @param {Draft} draft
 */
export const valueBranches = ({ cuts, groups }) => groups.length || cuts.length + 1;

/**
 * The draft with one more cut. Blanks that were in the range which it divides are placed anew.
 * @param {Draft} draft
 * @param {Stop} stop
 * @returns {Draft}
 */
export function withCut({ cuts, groups, blank }, stop) {
  const at = cuts.filter(({ value }) => Number(value) < stop.value).length;
  const moved = blank === null || blank === at ? null : blank + Number(blank > at);
  return { cuts: cuts.toSpliced(at, 0, stop), groups, blank: moved };
}

/**
 * @param {Draft} draft
 * @param {number} at
 * @returns {Draft}
 */
export function withoutCut({ cuts, groups, blank }, at) {
  const moved = blank === null ? null : blank - Number(blank > at);
  return { cuts: cuts.toSpliced(at, 1), groups, blank: moved };
}

/**
 * The draft with some categories in another group. One past the last is a new group.
 * @param {Draft} draft
 * @param {Set<number>} codes
 * @param {number} to
 * @returns {Draft}
 */
export function withCategoriesMoved({ cuts, groups, blank }, codes, to) {
  const all = [...groups, []].map((group) => group.filter((each) => !codes.has(each)));
  all[to].push(...codes);
  const kept = all.filter((group) => group.length);
  if (blank === null) return { cuts, groups: kept, blank };
  const joined = blank < groups.length ? kept.indexOf(all[blank]) : -1;
  return { cuts, groups: kept, blank: joined < 0 ? kept.length : joined };
}

/**
 * The stops to which a cut can move without reaching its neighbours.
 * @param {Stop[]} stops
 * @param {Cut[]} cuts
 * @param {number} at
 */
export function stopsFor(stops, cuts, at) {
  const [low, high] = [cuts[at - 1]?.value ?? -Infinity, cuts[at + 1]?.value ?? Infinity];
  return stops.filter(({ value }) => value > Number(low) && value < Number(high));
}

/**
 * @param {Stop[]} stops
 * @param {number} position
 * @returns {Stop | undefined}
 */
export function nearestStop(stops, position) {
  return stops.length ? highest(stops, (stop) => -Math.abs(stop.position - position)) : undefined;
}

/**
 * The stop that is some steps from a cut, or the last that there is that way.
 * @param {Stop[]} stops
 * @param {Cut} cut
 * @param {number} steps
 */
export function stopBeside(stops, cut, steps) {
  const beyond = stops.filter(({ value }) => Math.sign(steps) * (value - Number(cut.value)) > 0);
  if (steps < 0) beyond.reverse();
  return beyond.slice(0, Math.abs(steps)).at(-1);
}

/**
 * The stops that have no cut.
 * @param {Stop[]} stops
 * @param {Cut[]} cuts
 */
export const freeStops = (stops, cuts) =>
  stops.filter((stop) => !cuts.some(({ value }) => value === stop.value));

/**
 * The free stop that is furthest from any cut and from both ends.
 * @param {Stop[]} stops
 * @param {Cut[]} cuts
 */
export function roomiestStop(stops, cuts) {
  const taken = [0, 1, ...cuts.map(({ position }) => position)];
  const free = freeStops(stops, cuts);
  /** @param {Stop} stop */
  const room = (stop) => Math.min(...taken.map((each) => Math.abs(each - stop.position)));
  return free.length ? highest(free, room) : undefined;
}
