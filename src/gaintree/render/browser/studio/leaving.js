// The dialog that saves the model, and gives what is made from it.

/** @import { Download, WorkbenchView } from "../protocol.js" */
/** @import { Client } from "./client.js" */
import { button, html, quiet } from "../common/elements.js";
import { Latest } from "./client.js";
import { choices, openDialog } from "./controls.js";

/** @type {[Download["what"], string, string][]} */
const DOWNLOADS = [
  ["report", "Report", "One page to decide from, which works offline"],
  ["picture", "Picture", "The tree, as SVG"],
  ["segments", "Segments", "Each leaf's rule and figures, as CSV"],
  ["model", "Model", "The file that gaintree predicts with"],
  ["sql", "SQL", "A query for each row's answer and segment, in"],
];

export class Leaving {
  refit = html("input", { type: "checkbox", change: () => this.showScript() });
  script = html("pre", { id: "script", tabindex: 0, "aria-label": "Python" });
  status = html("p", { id: "left", role: "status" });

  /**
   * @param {HTMLElement} near
   * @param {Client} client
   * @param {WorkbenchView} workbench
   */
  constructor(near, client, { can_refit, dialects }) {
    this.client = client;
    this.scripts = new Latest(client);
    /** @type {[string, string][]} */
    const named = dialects.map((dialect) => [dialect, dialect]);
    this.dialect = choices(named, "duckdb", () => {}, { "aria-label": "SQL dialect" });
    const downloads = DOWNLOADS.map(([what, name, meaning]) => [
      button(name, () => this.download(what)),
      quiet(meaning, " ", what === "sql" && this.dialect),
    ]);
    const refit = [
      html("label", {}, this.refit, " Refit on all the rows"),
      quiet("The splits stay. The held-out rows then count in every figure, and test nothing."),
    ];
    const save = button("Save the model", () => this.save(), { class: "primary", autofocus: "" });
    const copy = button("Copy", () => this.copy());
    const close = button("Close", () => dialog.close());
    const dialog = openDialog(
      near,
      "Save and export",
      can_refit && refit,
      html("h3", {}, "Download"),
      html("div", { id: "downloads" }, downloads),
      html("div", { class: "line" }, html("h3", {}, "Python that repeats the steps"), copy),
      this.script,
      html("div", { class: "ends" }, this.status, close, save),
    );
    dialog.classList.add("wide");
    this.showScript();
  }

  /**
   * @param {Download["what"]} what
   * @param {Client | Latest} reader
   */
  async fileOf(what, reader = this.client) {
    const [refit, dialect] = [this.refit.checked, this.dialect.value];
    const answer = await reader.read({ type: "download", what, refit, dialect });
    if (answer?.type === "problem") this.say(answer.message, "refusal");
    return answer?.type === "file" ? answer : null;
  }

  /** @param {string} message */
  say(message, style = "") {
    this.status.textContent = message;
    this.status.className = style;
  }

  async showScript() {
    this.script.textContent = ""; // or the script for the other choice could be copied
    const file = await this.fileOf("script", this.scripts);
    if (file) this.script.textContent = file.text;
  }

  /** @param {Download["what"]} what */
  async download(what) {
    this.say("Making the file…");
    const file = await this.fileOf(what);
    if (!file) return;
    this.client.host.download(file.name, new Blob([file.text], { type: file.media_type }));
    this.say(`Downloaded ${file.name}`);
  }

  async save() {
    this.say("Saving…");
    const answer = await this.client.change({ type: "save", refit: this.refit.checked });
    if (answer?.type === "state") this.say(answer.message);
    if (answer?.type === "problem") this.say(answer.message, "refusal");
  }

  async copy() {
    try {
      await navigator.clipboard.writeText(this.script.textContent);
      this.say("Copied.");
    } catch {
      // A notebook that is served without HTTPS has no clipboard.
      getSelection()?.selectAllChildren(this.script);
      this.say("Press Ctrl+C to copy it.");
    }
  }
}
