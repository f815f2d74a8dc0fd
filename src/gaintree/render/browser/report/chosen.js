// Says what the sliders and the typed costs have chosen.

/** @import { Scene } from "../tree/scene.js" */
/** @import { Command } from "../view.js" */
import { formatCount } from "../common/formats.js";

/**
 * A sentence on how the answer is chosen. It is empty if that is the likeliest class.
 * @param {Scene} scene
 */
export function decisionText({ view: { choice }, size, cutoff, costs }) {
  if (!choice) return "";
  if (cutoff === null) return size.decision;
  const percent = Number((cutoff * 100).toPrecision(costs ? 3 : 10));
  const rule = `${choice.cutoffText} ${percent}%.`;
  if (!costs) return rule;
  const [miss, alarm] = costs.map(formatCount);
  return `${rule} That is where a miss at ${miss} and a false alarm at ${alarm} break even.`;
}

/**
 * The command that gives the model that is shown.
 * @param {Scene} scene
 * @param {Command} command
 */
export function commandOf({ view, size, cutoff, costs }, command) {
  const isWhole = size === view.sizes.at(-1);
  if (isWhole && cutoff === null) return command.unchanged;
  /** @type {(pieces: string[], ...numbers: number[]) => string} */
  const filled = (pieces, ...numbers) => String.raw({ raw: pieces }, ...numbers);
  let { decision } = command;
  if (costs) decision = filled(command.costs, ...costs);
  else if (cutoff !== null) decision = filled(command.cutoff, cutoff);
  return (isWhole ? command.start : filled(command.size, size.leaves)) + decision + command.end;
}
