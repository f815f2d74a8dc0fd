// Reads numbers, as `cells/numerals.py` and `cells/magnitudes.py` do.

/** @import { Grammar, OrderedRules } from "../view.js" */
import { partsOf, whole } from "./patterns.js";

const TRUTH = new Map([
  ["true", "1"],
  ["false", "0"],
]);

/**
 * A function that gives a text as programs write numbers: first if its decimal mark is a point,
 * and then if it is a comma. Each is undefined if the text cannot be read in that way.
 * @param {Grammar} grammar
 * @returns {(text: string) => (string | undefined)[]}
 */
export function numeralReader(grammar) {
  const numeral = whole(grammar.numeral);
  const digitPatterns = grammar.digits.map(whole);
  return (text) => {
    const truth = TRUTH.get(text.toLowerCase());
    if (truth) return [truth, truth];
    if (/^[-+]?inf(inity)?$/i.test(text)) return Array(2).fill(text.replace(/i.*/i, "Infinity"));
    const bracketed = /^\(.*\)$/.test(text);
    const parts = partsOf(numeral, bracketed ? text.slice(1, -1) : text);
    const hasStrangeSymbol = /[^\p{ASCII}\p{Sc}]/u.test(text);
    if (!parts || hasStrangeSymbol) return [];
    const { before, digits, exponent = "", after } = parts;
    const sign = (bracketed ? "-" : "") + parts.sign + (parts.inner_sign ?? "");
    if (sign.length > 1 || (before && after)) return [];
    if (exponent && (before || after || bracketed)) return [];

    const reads = digitPatterns.map((pattern) => Boolean(partsOf(pattern, digits)));
    return [".", ","].map((mark, way) => {
      if (!reads[way]) return undefined;
      const [integer, fraction] = digits.split(mark);
      const grouped = /\D/.test(integer);
      const isSmallFraction = reads[1 - way] && /^0+[.,]/.test(digits); // 0.125 has no thousands
      if (grouped && (exponent || isSmallFraction)) return undefined;
      const power = after === "%" ? "e-2" : exponent;
      return sign + integer.replace(/\D/g, "") + (fraction ? `.${fraction}` : "") + power;
    });
  };
}

/**
 * The number that a text stands for in a column, or undefined if that is in doubt.
 * @param {string} text
 * @param {(string | undefined)[]} numerals The text under each decimal mark.
 * @param {OrderedRules} rules
 */
export function numberOf(text, numerals, rules) {
  const readings = numerals.map((numeral) => (numeral ? Number(numeral) : undefined));
  const way = Number(rules.mark === ",");
  const value = readings[way] ?? readings[1 - way];
  if (value === undefined) return undefined;
  const other = readings[1 - way] ?? value;
  if (value !== other) {
    if (!rules.mark && text.includes(",")) return undefined;
    if (!isUsual(value, rules) && isUsual(other, rules)) return undefined;
  }
  if (text.includes("%")) return rules.takesPercent ? value : undefined;
  return Math.abs(value) > (rules.mostBare ?? Infinity) ? undefined : value;
}

/**
 * Whether a number is like those that training met.
 * @param {number} value
 * @param {OrderedRules} rules
 */
function isUsual(value, { least, most, whole: onlyWhole }) {
  const size = Math.abs(value);
  return size >= (least ?? 0) && size <= (most ?? Infinity) && !(onlyWhole && value % 1);
}
