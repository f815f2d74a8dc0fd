import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, Latest } from "../../src/gaintree/render/browser/studio/client.js";
import * as drafts from "../../src/gaintree/render/browser/studio/draft.js";

const stop = (value) => ({ value, text: String(value), position: value / 100 });
const STOPS = [10, 20, 30, 40, 50, 60, 70, 80, 90].map(stop);
const cutAt = (values, blank) => ({ cuts: values.map(stop), groups: [], blank });

test("blanks stay with their range when a cut is added or removed", () => {
  assert.deepEqual(drafts.withCut(cutAt([50], 1), stop(20)), cutAt([20, 50], 2));
  assert.deepEqual(drafts.withCut(cutAt([50], 0), stop(70)), cutAt([50, 70], 0));
  assert.deepEqual(drafts.withCut(cutAt([50], 2), stop(70)), cutAt([50, 70], 3));
  assert.deepEqual(drafts.withCut(cutAt([50], 1), stop(70)), cutAt([50, 70], null));
  assert.deepEqual(drafts.withoutCut(cutAt([20, 50], 1), 0), cutAt([50], 0));
  assert.deepEqual(drafts.withoutCut(cutAt([20, 50], 3), 1), cutAt([20], 2));
});

test("a cut moves from stop to stop, and never reaches its neighbour", () => {
  const { cuts } = cutAt([23.5, 50]);
  const stops = drafts.stopsFor(STOPS, cuts, 0);
  const moved = [1, -1, 5, -Infinity].map((by) => drafts.stopBeside(stops, cuts[0], by).value);
  assert.deepEqual(moved, [30, 20, 40, 10]);
  assert.equal(drafts.nearestStop(stops, 0.99).value, 40);
  assert.equal(drafts.roomiestStop(STOPS, cutAt([20]).cuts).value, 60);
  assert.equal(drafts.roomiestStop(STOPS, STOPS), undefined);
});

test("a group that is emptied goes, and blanks that were in it are left on their own", () => {
  const moved = (blank, code, to) => {
    const draft = { cuts: [], groups: [[0], [1, 2], [3]], blank };
    const after = drafts.withCategoriesMoved(draft, new Set([code]), to);
    return [after.groups.join("|"), after.blank];
  };
  assert.deepEqual(moved(2, 0, 1), ["1,2,0|3", 1]);
  assert.deepEqual(moved(0, 0, 1), ["1,2,0|3", 2]);
  assert.deepEqual(moved(3, 2, 3), ["0|1|3|2", 4]);
  assert.deepEqual(moved(null, 2, 0), ["0,2|1|3", null]);
});

/** A client of a session that counts its revisions, and takes this long over each step. */
function clientOf(milliseconds = 0) {
  const log = { sent: [], states: [], problems: [], progress: [], revision: 0 };
  async function ask({ type, revision, node }) {
    if (type === "get_progress") return { type: "progress", label: "Growing", fraction: 0.5 };
    log.sent.push(type);
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (type === "get_state") return { type: "state", revision: log.revision };
    if (revision !== log.revision) return { type: "problem", message: "Stale", stale: true };
    if (type === "get_node") return { type: "node_panel", node };
    return { type: "state", revision: ++log.revision };
  }
  const client = new Client(
    { ask },
    {
      onState: (state) => log.states.push(state.revision),
      onProblem: (problem) => log.problems.push(problem.message),
      onWait: () => {},
      onProgress: (progress) => log.progress.push(progress?.label),
    },
  );
  client.revision = 0;
  return { client, log };
}

test("a double click prunes once, but undoes twice", async () => {
  const { client, log } = clientOf();
  for (const type of ["prune", "undo"]) {
    await Promise.all([client.change({ type }), client.change({ type })]);
  }
  assert.deepEqual(log.sent, ["prune", "undo", "undo"]);
  assert.deepEqual([log.states, log.problems], [[1, 2, 3], []]);
});

test("a step waits for its turn, unless it names a node", async () => {
  const { client, log } = clientOf();
  const steps = [{ type: "undo" }, { type: "prune", node: 2 }, { type: "save" }];
  await Promise.all(steps.map((step) => client.change(step)));
  assert.deepEqual([log.sent, log.problems], [["undo", "save"], []]);
});

test("a stale step brings the new state, and then says why nothing was done", async () => {
  const { client, log } = clientOf();
  log.revision = 5;
  await client.change({ type: "prune" });
  assert.deepEqual([log.states, log.problems, log.revision], [[5], ["Stale"], 5]);
});

test("of many quick reads only the newest is answered", async () => {
  const { client, log } = clientOf();
  const latest = new Latest(client);
  const answers = await Promise.all(
    [1, 2, 3].map((node) => latest.read({ type: "get_node", node })),
  );
  assert.deepEqual(answers, [null, null, { type: "node_panel", node: 3 }]);
  assert.equal(log.sent.length, 1);
});

test("a read that a step overtakes is dropped", async () => {
  const { client } = clientOf();
  const reading = client.read({ type: "get_node", node: 2 });
  await client.change({ type: "prune" });
  assert.equal(await reading, null);
});

test("slow work shows its progress, until it is done", async () => {
  const { client, log } = clientOf(450);
  await client.change({ type: "grow" });
  assert.deepEqual(log.progress.slice(0, 2), ["Working", "Growing"]);
  assert.equal(log.progress.at(-1), undefined);
});
