import assert from "node:assert/strict";
import { test } from "node:test";
import { Folding } from "../../src/gaintree/render/browser/tree/folding.js";
import { arrange } from "../../src/gaintree/render/browser/tree/layout.js";
import { counterparts, showSubtree } from "../../src/gaintree/render/browser/tree/nodes.js";
import { bushy, treeOf } from "./trees.js";

const SPACING = {
  gap: 10,
  stub: 5,
  minBend: 22,
  maxBend: 110,
  bendSlope: 0.12,
  thinnest: 1,
  thickest: 20,
};
const keysOf = (folding) => folding.boxes().map((box) => box.key);

test("nodes are numbered as the tree prints, and again for a subtree", () => {
  const nodes = treeOf([2, 2, 0, 0, 0]);
  const numbers = () => nodes.map((node) => node.number);
  assert.deepEqual(numbers(), [1, 2, 5, 3, 4]);
  showSubtree(nodes[0], (node) => (node.id === 0 ? node.branches : []));
  assert.deepEqual(numbers().slice(0, 3), [1, 2, 3]);
  assert.equal(nodes[0].leaves, 2);
});

test("the strongest splits are opened first, while they fit", () => {
  const [root] = bushy(3);
  const folding = Folding.strongest(root, 16, (boxes) => boxes.length <= 5);
  assert.deepEqual(keysOf(folding), ["node-0", "node-1", "node-2", "node-3", "node-4"]);
});

test("a wide node gathers its smallest branches, but not one that was revealed", () => {
  const nodes = treeOf([6, 0, 0, 0, 0, 0, 0]);
  const folding = new Folding(nodes[0], [nodes[0]], 3);
  assert.deepEqual(keysOf(folding), ["node-0", "node-1", "node-2", "more-0"]);
  folding.reveal([nodes[0], nodes[6]]);
  assert.deepEqual(keysOf(folding), ["node-0", "node-1", "node-2", "node-6", "more-0"]);
});

test("a new trace folds what the last one unfolded", () => {
  const nodes = bushy(2);
  const folding = new Folding(nodes[0], [nodes[0]], 16);
  folding.trace([nodes[0], nodes[1], nodes[3]]);
  folding.trace([nodes[0], nodes[2], nodes[5]]);
  assert.deepEqual(keysOf(folding), ["node-0", "node-1", "node-2", "node-5", "node-6"]);
});

test("a changed tree keeps its folds, and opens its new split", () => {
  const [old] = treeOf([2, 2, 0, 0, 0]);
  const [grown] = bushy(2);
  const folding = new Folding(old, [old], 16).carriedOver(counterparts(old, grown), 24);
  assert.deepEqual(keysOf(folding), ["node-0", "node-1", "node-2", "node-5", "node-6"]);
});

for (const sideways of [false, true]) {
  test(`no two cards overlap in a tree that grows ${sideways ? "sideways" : "down"}`, () => {
    const nodes = treeOf([3, 2, 0, 3, 0, 2, 0, 0, 0, 0, 0]);
    const sizesOf = ({ node }) => ({ card: [40 + ((node.id * 37) % 90), 30], label: [50, 15] });
    const boxes = new Folding(nodes[0], nodes, 16).boxes();
    const { places } = arrange(boxes, sizesOf, SPACING, 100, sideways);
    const all = [...places.values()];
    const overlap = (a, b) =>
      [0, 1].every(
        (axis) =>
          a.cardAt[axis] < b.cardAt[axis] + b.cardSize[axis] &&
          b.cardAt[axis] < a.cardAt[axis] + a.cardSize[axis],
      );
    assert.equal(all.length, nodes.length);
    for (const place of all) assert.equal(all.filter((other) => overlap(place, other)).length, 1);
  });
}
