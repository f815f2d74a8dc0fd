// Reads typed text as `predict` reads a cell of text. `view/fields.py` gives the rules.

/** @import { CategoryRules, Grammar, OrderedRules } from "../view.js" */
import { numberOf, numeralReader } from "./numbers.js";
import { translated } from "./patterns.js";
import { dateReader, durationReader } from "./times.js";

export const BLANK = null;
export const UNSEEN = -1;

/** @typedef {number | null} Cell A number, a category's code, BLANK or UNSEEN. */

/**
 * A function from text to its cell, or to undefined if the text cannot be read.
 * @param {Grammar} grammar
 * @param {OrderedRules | CategoryRules} rules
 * @returns {(text: string) => Cell | undefined}
 */
export function cellReader(grammar, rules) {
  return rules.type === "category" ? categoryReader(grammar, rules) : orderedReader(grammar, rules);
}

/**
 * The text without the differences that cannot be seen.
 * @param {string} text
 * @param {Grammar} grammar
 */
function evened(text, grammar) {
  return translated(text, grammar.lookalikes).normalize("NFC").replace(/ +/g, " ");
}

/**
 * @param {Grammar} grammar
 * @param {OrderedRules} rules
 * @returns {(text: string) => Cell | undefined}
 */
function orderedReader(grammar, rules) {
  const readNumerals = numeralReader(grammar);
  const readDate = dateReader(grammar, rules);
  const readDuration = durationReader(grammar);
  const unit = rules.unit && new RegExp(rules.unit, "i");
  return (typed) => {
    const text = translated(unit ? typed.replace(unit, "") : typed, grammar.plainCharacters);
    const lower = text.toLowerCase();
    if (grammar.blankWords.includes(lower)) return BLANK;
    if (rules.blanks.includes(evened(typed, grammar).toLowerCase())) return BLANK;
    const duration = rules.kind === "duration" ? readDuration(lower) : undefined;
    if (duration !== undefined) return duration;
    const value =
      rules.kind === "date" ? readDate(lower) : numberOf(text, readNumerals(text), rules);
    return value !== undefined && rules.blankValues.includes(value) ? BLANK : value;
  };
}

/**
 * @param {Grammar} grammar
 * @param {CategoryRules} rules
 * @returns {(text: string) => Cell}
 */
function categoryReader(grammar, rules) {
  const readNumerals = numeralReader(grammar);
  const [texts, labels] = [new Map(rules.texts), new Map(rules.labels)];
  const [keepsCase, keepsSpaces] = [new Set(rules.keepsCase), new Set(rules.keepsSpaces)];
  const numbers = new Map(
    rules.numbers.map(([text, code]) => [exactly(readNumerals(text)[0]), code]),
  );
  const way = Number(rules.mark === ",");

  /** @param {string} text */
  function keyOf(text) {
    const even = evened(text, grammar);
    if (!keepsCase.has(even.toLowerCase())) return even.toLowerCase();
    return keepsSpaces.has(even) ? text : even;
  }

  return (text) => {
    if (text === "") return BLANK;
    const key = keyOf(text);
    const code = labels.get(text) ?? texts.get(key);
    if (code !== undefined) return code;
    const isBlank = texts.size
      ? key === "" && rules.emptyIsBlank
      : grammar.blankWords.includes(key);
    if (isBlank) return BLANK;
    const plain = translated(text, grammar.plainCharacters);
    const isPaddedCode = texts.size > 0 && /^0\d+$/.test(plain);
    const numerals = isPaddedCode ? [] : readNumerals(plain);
    const number = [numerals[way], numerals[1 - way]].map(exactly).find((n) => numbers.has(n));
    return number === undefined ? UNSEEN : (numbers.get(number) ?? BLANK);
  };
}

/**
 * The value of a numeral. A whole number is a BigInt, so that large ones stay apart.
 * @param {string} [numeral]
 */
function exactly(numeral = "NaN") {
  if (/^[-+]?\d+(\.0*)?$/.test(numeral)) return BigInt(numeral.split(".")[0]);
  return Number.isInteger(Number(numeral)) ? BigInt(Number(numeral)) : Number(numeral);
}
