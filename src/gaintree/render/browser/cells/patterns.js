// Applies the patterns and tables of the library's grammar, which the page is given as data.

/**
 * A pattern that must match the whole of a text, and that says where its groups are.
 * @param {string} source
 */
export const whole = (source) => new RegExp(`^(?:${source})$`, "du");

/**
 * The named parts of a text, or undefined if it does not match. In the pattern, 0 is any digit.
 * @param {RegExp} pattern
 * @param {string} text
 * @returns {Record<string, string> | undefined}
 */
export function partsOf(pattern, text) {
  const match = pattern.exec(text.replace(/[1-9]/g, "0"));
  if (!match) return undefined;
  const spans = Object.entries(match.indices?.groups ?? {}).filter(([, span]) => span);
  return Object.fromEntries(spans.map(([name, span]) => [name, text.slice(...span)]));
}

/**
 * The text with some of its characters replaced, and no spaces at its ends.
 * @param {string} text
 * @param {Record<string, string>} replacements
 */
export function translated(text, replacements) {
  return [...text]
    .map((character) => replacements[character] ?? character)
    .join("")
    .trim();
}
