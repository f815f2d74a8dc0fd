// On the start page: the trees that the user can go on with.

/** @import { Resuming, State } from "../protocol.js" */
/** @import { Client } from "./client.js" */
import { button, html, quiet } from "../common/elements.js";

/**
 * The tree that was left for this screen, and one that waits for its table.
 * @param {State} state
 * @param {Client} client
 */
export function drawResuming({ resuming, setup }, client) {
  if (!resuming) return null;
  return [
    resuming.closed && drawClosed(resuming, client),
    resuming.waiting && drawWaiting(resuming, Boolean(setup), client),
  ];
}

/**
 * @param {Resuming} resuming
 * @param {Client} client
 */
function drawClosed({ closed, is_changed }, client) {
  const back = button("Back to the tree", () => client.change({ type: "back_to_tree" }), {
    id: "back",
  });
  const carry = button(
    "Keep the tree, with these changes",
    () => client.change({ type: "carry_tree" }),
    {
      id: "carry",
      title:
        "Counts its splits on the table as it is set up here. Its steps can then not be undone",
    },
  );
  const buttons = html("div", { class: "line" }, back, is_changed && carry);
  return html("div", { id: "closed", class: "resuming" }, html("p", {}, closed), buttons);
}

/**
 * @param {Resuming} resuming
 * @param {boolean} hasTable
 * @param {Client} client
 */
function drawWaiting({ waiting, problem }, hasTable, client) {
  const open = button("Open the tree", () => client.change({ type: "open_tree" }), {
    id: "open-tree",
  });
  const forget = button("Go on without it", () => client.change({ type: "forget_tree" }), {
    id: "forget-tree",
  });
  return html(
    "div",
    { id: "waiting", class: "resuming", role: "status" },
    html("div", {}, problem && html("p", { class: "problem" }, problem), html("p", {}, waiting)),
    html("div", { class: "line" }, hasTable && open, forget),
  );
}

/**
 * The trees in the folder. With a table to set up, the list is folded away.
 * @param {State} state
 * @param {Client} client
 */
export function drawSavedTrees({ resuming, setup }, client) {
  if (!resuming?.files.length || resuming.waiting) return null;
  const items = resuming.files.map(({ name, note }) => {
    const open = button(name, () => client.change({ type: "open_saved", name }));
    return html("li", {}, open, quiet(note));
  });
  return html(
    "details",
    { id: "saved-trees", open: setup ? null : "" },
    html("summary", {}, "Go on with a tree from this folder"),
    html("ul", {}, items),
  );
}
