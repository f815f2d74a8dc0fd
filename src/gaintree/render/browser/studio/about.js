// The report's worksheet for the selected node.

/** @import { Explorer } from "../tree/explorer.js" */
/** @import { Client } from "./client.js" */
import { html } from "../common/elements.js";
import { drawWorksheet } from "../report/worksheet.js";
import { refillKeepingFocus } from "./controls.js";
import { FetchedPane } from "./pane.js";

export class AboutPane extends FetchedPane {
  /** @param {Client} client */
  constructor(client) {
    super(client, html("div", { id: "worksheet", tabindex: -1 }));
  }

  /** @param {Explorer} explorer */
  show(explorer) {
    const { scene } = explorer;
    const { node } = explorer.selected;
    return this.fetch({ type: "get_worksheet", node: node.number }, (answer) => {
      if (answer.type !== "about_node") return;
      scene.addWorksheet(node, answer.worksheet);
      const sheet = drawWorksheet(scene, node, (other) => explorer.goTo(other));
      refillKeepingFocus(this.element, sheet);
    });
  }
}
