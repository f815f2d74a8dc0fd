// The rows that reach the selected node.

/** @import { Answer } from "../../protocol.js" */
/** @import { Surroundings } from "./parts.js" */
import { html, quiet } from "../../common/elements.js";
import { drawRule } from "../../report/marks.js";
import { Scene } from "../../tree/scene.js";
import { choices } from "../controls.js";
import { downloadButton, drawCells } from "./parts.js";

/** @type {[string, string][]} */
const TABLES = [
  ["training", "The training table"],
  ["test", "The test table"],
];

export class RowsPage {
  title = "Rows of this node";
  table = "training";

  /** @param {Surroundings} around */
  constructor(around) {
    this.around = around;
  }

  get wanted() {
    return { node: this.around.selected().number, of_test: this.table === "test" };
  }

  request = () => /** @type {const} */ ({ type: "get_rows", ...this.wanted });

  /** @param {string} table */
  choose(table) {
    this.table = table;
    this.around.reload();
  }

  /** @param {Answer | null} answer */
  draw(answer) {
    if (answer?.type !== "rows_page") {
      this.table = "training"; // which can always be shown, so the page is never stuck
      return null;
    }
    const { client, workbench, selected } = this.around;
    const scene = new Scene(workbench().tree);
    const node = scene.nodes[selected().id];
    const named = { "aria-label": "Which table" };
    return [
      html(
        "div",
        { class: "heading" },
        html("h2", {}, `The rows of node #${node.number}`),
        answer.has_test_table && choices(TABLES, this.table, (name) => this.choose(name), named),
        downloadButton("Download these rows", client, { type: "download_rows", ...this.wanted }),
      ),
      node.parent && html("p", {}, drawRule(scene, node, true)),
      quiet(answer.summary),
      drawCells("cells", answer.cells),
    ];
  }
}
