// The report's worksheet for the selected node. Its words are fetched only while it is in sight.

/** @import { Explorer } from "../tree/explorer.js" */
/** @import { Client } from "./client.js" */
import { html } from "../common/elements.js";
import { drawWorksheet } from "../report/worksheet.js";
import { Latest } from "./client.js";
import { refillKeepingFocus } from "./controls.js";

export class AboutPane {
  element = html("div", { id: "worksheet", tabindex: -1 });

  /** @param {Client} client */
  constructor(client) {
    this.reads = new Latest(client);
  }

  /** @param {Explorer} explorer */
  async show(explorer) {
    const panel = this.element.parentElement;
    if (!panel || panel.hidden) return;
    const { scene } = explorer;
    const { node } = explorer.selected;
    this.element.ariaBusy = "true";
    const answer = await this.reads.read({ type: "get_worksheet", node: node.number });
    if (answer?.type === "about_node") {
      scene.addWorksheet(node, answer.worksheet);
      const sheet = drawWorksheet(scene, node, (other) => explorer.goTo(other));
      refillKeepingFocus(this.element, sheet);
    } else if (answer?.type === "problem") {
      const refusal = html("p", { class: "refusal", role: "alert" }, answer.message);
      refillKeepingFocus(this.element, refusal);
    } else if (!panel.hidden) return; // a newer worksheet is on its way
    this.element.ariaBusy = "false";
  }
}
