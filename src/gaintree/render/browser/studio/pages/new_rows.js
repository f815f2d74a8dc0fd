// A file of new rows: its answers, their scores, and the segments that have moved.

/** @import { Answer, NewRowsPage as View } from "../../protocol.js" */
/** @import { Surroundings } from "./parts.js" */
import { button, html, quiet } from "../../common/elements.js";
import { downloadButton, drawCells, drawTables } from "./parts.js";
import { SegmentsPage } from "./segments.js";

const INVITATION =
  "Drop a file here or on the tree, and download it with each row's answer, segment and " +
  "explanation. If it has the real outcomes too, you see how well the tree did, and what moved.";

export class NewRowsPage {
  title = "Answer new rows";
  picker = html("input", { id: "new-file", type: "file", hidden: "", change: () => this.send() });

  /** @param {Surroundings} around */
  constructor(around) {
    this.around = around;
    this.segments = new SegmentsPage(around);
  }

  request = () =>
    this.around.workbench().has_new_rows ? /** @type {const} */ ({ type: "get_new_rows" }) : null;

  async send() {
    const [file] = this.picker.files ?? [];
    if (file) await this.around.client.upload(file, "rows");
    this.picker.value = ""; // or choosing the same file again, once it is mended, would do nothing
  }

  /** @param {Answer | null} answer */
  draw(answer) {
    if (answer?.type === "new_rows_page") return this.drawAnswers(answer);
    const choose = button("Choose a file", () => this.picker.click(), { class: "primary" });
    const heading = html("h2", {}, this.title);
    return html(
      "div",
      { id: "invitation" },
      heading,
      html("p", {}, INVITATION),
      choose,
      this.picker,
    );
  }

  /** @param {View} view */
  drawAnswers({ title, first_rows, finding, tables, moved, segments, notices }) {
    const items = notices.map((notice) => html("li", {}, notice));
    return [
      html(
        "div",
        { class: "heading" },
        html("h2", {}, title),
        button("Choose another file", () => this.picker.click()),
        this.picker,
        downloadButton("Download the answers", this.around.client, { type: "download_answers" }),
      ),
      html("p", { id: "finding" }, finding, " ", moved),
      items.length > 0 && html("ul", { class: "notices" }, items),
      html("h3", {}, "The first rows"),
      drawCells("cells", first_rows),
      quiet("The download has every row, with its own columns first and the figures in full."),
      drawTables(tables),
      this.segments.drawTable(segments),
    ];
  }
}
