// A pane about the selected node, whose words are fetched only while it is in sight.

/** @import { Answer } from "../protocol.js" */
/** @import { Ask, Client } from "./client.js" */
import { html } from "../common/elements.js";
import { Latest } from "./client.js";
import { refillKeepingFocus } from "./controls.js";

export class FetchedPane {
  /**
   * @param {Client} client
   * @param {HTMLElement} element
   */
  constructor(client, element) {
    this.reads = new Latest(client);
    this.element = element;
  }

  /**
   * Shows the answer to a request, or why it was refused.
   * @param {Ask} request
   * @param {(answer: Answer) => void} draw
   */
  async fetch(request, draw) {
    const panel = this.element.parentElement;
    if (!panel || panel.hidden) return;
    this.element.ariaBusy = "true";
    const answer = await this.reads.read(request);
    if (answer?.type === "problem") {
      const refusal = html("p", { class: "refusal", role: "alert" }, answer.message);
      refillKeepingFocus(this.element, refusal);
    } else if (answer) draw(answer);
    else if (!panel.hidden) return; // a newer answer is on its way
    this.element.ariaBusy = "false";
  }
}
