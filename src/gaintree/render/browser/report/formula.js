// Works out a derived column from the typed cells, as `cells/derived.py` does.

/** @import { Cell } from "../cells/reader.js" */
/** @import { DerivationView, FieldView } from "../view.js" */
import { BLANK, UNSEEN } from "../cells/reader.js";
import { formatDuration } from "../common/formats.js";

const FIRST_SECOND = -62_135_596_800; // of the year 1
const LAST_SECOND = 253_402_300_799; // of the year 9999
const SHOWN_DIGITS = 8;

/** @param {number} seconds Since 1970. */
function dateAt(seconds) {
  return new Date(1000 * Math.floor(Math.min(Math.max(seconds, FIRST_SECOND), LAST_SECOND)));
}

/** @type {Record<string, (...operands: number[]) => number>} A blank is NaN. */
const OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (b === 0 ? Number.NaN : a / b),
  negative: (a) => -a,
  hour: (at) => dateAt(at).getUTCHours(),
  weekday: (at) => ((dateAt(at).getUTCDay() + 6) % 7) + 1,
  day: (at) => dateAt(at).getUTCDate(),
  month: (at) => dateAt(at).getUTCMonth() + 1,
  year: (at) => dateAt(at).getUTCFullYear(),
};

/**
 * A formula's value, which is NaN for a blank.
 * @param {DerivationView} derivation
 * @param {Cell[]} inputs The cell of each of its inputs.
 */
export function workedOut({ steps }, inputs) {
  /** @type {number[]} */
  const stack = [];
  for (const [step, number] of steps) {
    if (step === "input") stack.push(inputs[number] ?? Number.NaN);
    else if (step === "constant") stack.push(number);
    else stack.push(OPERATORS[step](...stack.splice(-number)));
  }
  return stack[0];
}

/**
 * The cell of a derived column whose formula has this value.
 * @param {FieldView} column
 * @param {number} value
 * @returns {Cell}
 */
export function derivedCell({ kind, derivation }, value) {
  if (Number.isNaN(value)) return BLANK;
  return kind === "category" ? (new Map(derivation?.codes).get(value) ?? UNSEEN) : value;
}

/**
 * That value, for people to read.
 * @param {FieldView} column
 * @param {number} value
 */
export function derivedText(column, value) {
  const cell = derivedCell(column, value);
  if (cell === BLANK) return "blank";
  if (column.kind === "category" && cell !== UNSEEN) return column.labels[cell];
  if (column.kind === "duration") return formatDuration(value);
  if (column.kind === "date") return dateAt(value).toISOString().slice(0, 19).replace("T", " ");
  return String(Number(value.toPrecision(SHOWN_DIGITS)));
}
