// Says what the sliders have chosen.

/** @import { Scene } from "../tree/scene.js" */

/**
 * A sentence on how the answer is chosen. It is empty if that is the likeliest class.
 * @param {Scene} scene
 */
export function decisionText({ view: { choice }, cutoff }) {
  if (!choice) return "";
  if (cutoff === null) return choice.text;
  return `${choice.cutoffText.trimEnd()} ${Number((cutoff * 100).toPrecision(10))}%.`;
}

/**
 * The command that writes the model that is shown. It is empty if no slider has been moved.
 * @param {Scene} scene
 */
export function commandOf({ view, size, cutoff }) {
  const options = [];
  if (size !== view.sizes.at(-1)) options.push("--max-leaves", size.leaves);
  if (cutoff !== null) options.push("--cutoff", cutoff);
  return options.length ? [...view.command, ...options, "-o", "chosen.json"].join(" ") : "";
}
