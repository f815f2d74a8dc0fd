// One column at a node: its rows, a split of it that can be shaped, and what that would give.

/** @import { Answer, Branching, ColumnPanel } from "../protocol.js" */
/** @import { Client } from "./client.js" */
/** @import { Draft } from "./draft.js" */
import { button, html, link, quiet, refill } from "../common/elements.js";
import { CutControls } from "./branching.js";
import { GroupControls } from "./categories.js";
import { Latest } from "./client.js";
import { action, allow, confirmed, drawName, setOptions } from "./controls.js";
import { branchingOf, draftOf, firstDraft, valueBranches } from "./draft.js";
import { drawBadge, drawGroups, drawHeadings } from "./groups.js";

export class ColumnEditor {
  /** @type {Promise<unknown>} The preview that was last asked for. */
  previewed = Promise.resolve();
  /** What applying the split would discard. */
  warning = "";
  outcome = html("div", { id: "preview" });
  effect = html("p", { id: "effect", role: "status" });
  remark = html("p", { id: "remark", role: "status" });
  blankList = html("select", { id: "blanks", change: () => this.moveBlanks() });
  applyButton = action("Apply this split", () => this.apply(), { class: "primary", id: "apply" });

  /**
   * @param {ColumnPanel} panel
   * @param {Client} client
   * @param {{split: (branching: Branching) => unknown, close: () => unknown}} actions
   */
  constructor(panel, client, actions) {
    this.panel = panel;
    this.actions = actions;
    this.previews = new Latest(client);
    this.draft = firstDraft(panel);
    const Controls = panel.divided_by === "cuts" ? CutControls : GroupControls;
    this.controls = new Controls(panel, (change) => this.edit(change));
    const back = link("‹ All columns", actions.close);
    back.id = "all-columns";
    const reset = button("Reset", () => this.edit(() => firstDraft(panel)), { id: "reset" });
    const blanks = [html("label", { for: "blanks" }, "Blanks go"), this.blankList];
    const heading = html("h3", {}, drawName(panel.column, panel.label));
    const mover = this.controls instanceof GroupControls && this.controls.mover;
    this.element = html(
      "div",
      { id: "column" },
      html("div", { class: "line" }, heading, quiet(this.controls.hint), back),
      this.controls.element,
      panel.blanks && html("div", { class: "line" }, blanks),
      this.outcome,
      html("div", { class: "ends" }, mover, this.effect, this.remark, reset, this.applyButton),
    );
    this.showDraft();
    if (panel.preview) this.showOutcome(panel.preview);
    else this.showRefusal("No split was found on this column. You can still make one.", "quiet");
  }

  /** @param {(draft: Draft) => Draft} change */
  edit(change) {
    this.draft = change(this.draft);
    this.showDraft();
    this.outcome.ariaBusy = "true";
    allow(this.applyButton, true);
    const { node, column } = this.panel;
    const branching = branchingOf(this.draft);
    this.previewed = this.previews
      .read({ type: "get_preview", node, column, branching })
      .then((answer) => answer && this.showOutcome(answer));
  }

  moveBlanks() {
    const branch = this.blankList.selectedIndex - 1;
    this.edit((draft) => ({ ...draft, blank: branch < 0 ? null : branch }));
  }

  showDraft() {
    const { draft } = this;
    this.controls.show(draft);
    const joining = Array.from(
      { length: valueBranches(draft) },
      (_, at) => `with branch ${at + 1}`,
    );
    const labels = ["where the algorithm puts them", ...joining, "to a branch of their own"];
    setOptions(this.blankList, labels, (draft.blank ?? -1) + 1);
  }

  /** @param {Answer} answer */
  showOutcome(answer) {
    this.outcome.ariaBusy = "false";
    if (answer.type === "problem") this.showRefusal(answer.message, "refusal");
    if (answer.type !== "preview") return;
    // The session has read what was typed, and has put the branches in order.
    const understood = draftOf(answer);
    this.draft = { ...understood, blank: this.draft.blank === null ? null : understood.blank };
    this.showDraft();
    const { branches, stopped, summary, effect, warning } = answer;
    const { scale } = this.panel;
    const headings = drawHeadings("branch", scale, Boolean(branches[0].held_out));
    const table = html(
      "table",
      { class: "groups" },
      headings,
      drawGroups([...branches, ...stopped], scale, (at) => at < branches.length && drawBadge(at)),
    );
    refill(this.outcome, table, quiet(summary));
    refill(this.effect, effect);
    refill(this.remark, warning && html("span", { class: "caution" }, warning));
    this.warning = warning;
  }

  /**
   * @param {string} message
   * @param {string} style
   */
  showRefusal(message, style) {
    refill(this.outcome, html("p", { class: style, role: "alert" }, message));
    refill(this.effect);
    refill(this.remark);
    allow(this.applyButton, false);
  }

  /** A cut that was typed just now may bring a warning that the user has not yet seen. */
  async apply() {
    const seen = this.warning;
    await this.previewed;
    if (this.applyButton.ariaDisabled === "true") return;
    const unseen = this.warning === seen ? "" : this.warning;
    if (await confirmed(this.element, "Split", unseen)) this.actions.split(branchingOf(this.draft));
  }
}
