// A typed row's way through the tree, in the sentences of `Model.explain`.

/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { Scene } from "../tree/scene.js" */
/** @import { Prediction, Visit } from "./predict.js" */
import { total } from "../common/arithmetic.js";
import { counted, formatShare } from "../common/formats.js";
import { pathTo } from "../tree/nodes.js";
import { BLEND, STOP } from "./predict.js";

const PARTS_LISTED = 5; // of a blended row; the smaller parts are summed up

/**
 * A sentence for each step until the row ends or is shared out, and then one for each part of it.
 * @param {Scene} scene
 * @param {Prediction} prediction
 * @param {(visit: Visit) => string} describe Words one step.
 */
export function stepsOf(scene, { visits, ends }, describe) {
  const first = visits.findIndex(({ branch }) => branch === BLEND);
  const whole = first < 0 ? visits : visits.slice(0, first + 1);
  const steps = whole.filter(({ node }) => scene.splitOf(node)).map(describe);
  if (first < 0) return steps;

  const blends = visits.filter(({ branch }) => branch === BLEND);
  const [, ...further] = new Set(blends.map(({ node }) => scene.titleOf(node)));
  if (further.length)
    steps.push(`Further down, the blank in ${further.join(", ")} is shared out too.`);
  const parts = ends.toSorted((a, b) => b.share - a.share || a.node.number - b.node.number);
  for (const part of parts.slice(0, PARTS_LISTED)) {
    const stop =
      part.branch === STOP && scene.splitOf(part.node) ? ` There, ${describe(part)}` : "";
    const place = placeOf(scene, visits[first].node, part.node);
    steps.push(`${formatShare(part.share)} of it ends ${place}.${stop}`);
  }
  const rest = parts.slice(PARTS_LISTED);
  if (rest.length) {
    const places = counted(rest.length, "other place", "other places");
    steps.push(`The other ${formatShare(total(rest, ({ share }) => share))} ends in ${places}.`);
  }
  return steps;
}

/**
 * Where a part of a row ends, by the conditions below the node that shared it out.
 * @param {Scene} scene
 * @param {TreeNode} start
 * @param {TreeNode} end
 */
function placeOf(scene, start, end) {
  const path = pathTo(end);
  const conditions = path
    .slice(path.indexOf(start) + 1)
    .map((step) => scene.factsOf(step).condition);
  const { evidence } = scene.descriptionOf(end);
  return `at node #${end.number}, where ${conditions.join(" and ")} (${evidence})`;
}
