// The studio: it shows a session's state, as the start of a table or as the workbench of a tree.

/** @import { WorkProgress, State } from "../protocol.js" */
/** @import { Cause, Host } from "./client.js" */
import base from "../common/base.css" with { type: "css" };
import controls from "../common/controls.css" with { type: "css" };
import { button, html, isolatedRoot, refill } from "../common/elements.js";
import decision from "../report/decision.css" with { type: "css" };
import panels from "../report/panels.css" with { type: "css" };
import segments from "../report/segments.css" with { type: "css" };
import tree from "../tree/tree.css" with { type: "css" };
import { Client } from "./client.js";
import dark from "./dark.css" with { type: "css" };
import form from "./form.css" with { type: "css" };
import frame from "./frame.css" with { type: "css" };
import pages from "./pages/pages.css" with { type: "css" };
import resuming from "./resuming.css" with { type: "css" };
import splits from "./splits.css" with { type: "css" };
import { Start } from "./start.js";
import { Workbench } from "./workbench.js";

const SHEETS = [
  base,
  controls,
  tree,
  panels,
  segments,
  decision,
  frame,
  form,
  pages,
  splits,
  resuming,
  dark,
];
const SHORTCUTS = [
  ["Arrows", "move"],
  ["S", "split"],
  ["B", "best split"],
  ["G", "grow"],
  ["Delete", "prune"],
  ["Ctrl+Z", "undo"],
];

/**
 * Shows the studio in an element, which it fills.
 * @param {HTMLElement} element
 * @param {State | null} state Null has it ask the host.
 * @param {Host} host
 */
export function mount(element, state, host) {
  const studio = new Studio(host);
  const { client } = studio;
  isolatedRoot(element, SHEETS).append(studio.element);
  if (state) client.accept(state);
  else client.refresh();
  return {
    update: (/** @type {State} */ next) => client.accept(next),
    refresh: () => client.refresh(),
    unmount() {
      studio.workbench?.close();
      studio.element.remove();
    },
  };
}

function drawShortcuts() {
  const keys = SHORTCUTS.map(([key, meaning]) => [html("kbd", {}, key), ` ${meaning}`]);
  return html("p", { id: "shortcuts" }, "In the tree:", keys);
}

class Studio {
  /** @type {Workbench | null} */
  workbench = null;
  /** @type {Start | null} */
  start = null;
  opened = 0;
  screen = html("div", { id: "screen" });
  message = html("p", { id: "message", role: "status" });
  progress = html("p", { id: "progress", role: "status" });
  stop = button("Stop", () => this.client.stop(), {
    id: "stop",
    hidden: "",
  });
  element = html(
    "div",
    { class: "studio", tabindex: -1, keydown: (event) => this.workbench?.onKey(event) },
    this.screen,
    html("div", { id: "status" }, this.message, this.progress, this.stop, drawShortcuts()),
  );

  /** @param {Host} host */
  constructor(host) {
    this.client = new Client(host, {
      onState: (state, cause) => this.show(state, cause),
      onProblem: ({ message }) => {
        const isToldInDialog = this.element.querySelector("dialog[open]");
        if (!isToldInDialog) this.say(message, "refusal");
      },
      onWait: (waiting) => this.screen.setAttribute("aria-busy", String(waiting)),
      onProgress: (progress) => this.showProgress(progress),
    });
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      this.element.addEventListener(type, (event) => this.followFile(event));
    }
  }

  /**
   * Takes a file that is dropped on a tree as new rows for it, or else as another tree.
   * @param {DragEvent} event
   */
  followFile(event) {
    const isFile = event.dataTransfer?.types.includes("Files");
    if (!isFile || !this.workbench || !this.client.host.upload || event.defaultPrevented) return;
    event.preventDefault();
    this.screen.classList.toggle("dropping", event.type === "dragover");
    const file = event.dataTransfer?.files[0];
    if (event.type === "drop" && file) this.client.upload(file, "rows");
  }

  /**
   * @param {State} state
   * @param {Cause} [cause]
   */
  show(state, cause) {
    const { workbench, setup } = state;
    const { client } = this;
    this.say(state.message);
    if (client.host.ownsPage) document.title = workbench?.title ?? setup?.file ?? "gaintree studio";
    if (!cause) this.closeDialogs();
    const isSameTree = state.n_opened === this.opened;
    this.opened = state.n_opened;
    if (workbench && this.workbench && isSameTree) return this.workbench.update(workbench, cause);
    this.workbench?.close();
    if (workbench) {
      [this.workbench, this.start] = [new Workbench(workbench, client), null];
      refill(this.screen, this.workbench.element);
      return this.workbench.open();
    }
    this.workbench = null;
    if (!this.start) {
      this.start = new Start(state, client);
      refill(this.screen, this.start.element);
    }
    this.start.update(state);
  }

  /** What a dialog shows or asks is about the work as it was, before another tab changed it. */
  closeDialogs() {
    for (const dialog of this.element.querySelectorAll("dialog")) dialog.close();
  }

  /** @param {string} message */
  say(message, style = "") {
    this.message.textContent = message;
    this.message.className = style;
  }

  /** @param {WorkProgress | null} progress */
  showProgress(progress) {
    this.element.classList.toggle("busy", Boolean(progress));
    // A notebook's kernel hears nothing while it works. It has its own way to interrupt.
    this.stop.hidden = !(progress && this.client.host.ownsPage);
    const meter = html("progress", { value: progress?.fraction });
    refill(this.progress, progress && [`${progress.label}…`, meter]);
  }
}
