// The textbook's arithmetic for the selected node.

/** @import { Lesson, Sheet } from "../protocol.js" */
/** @import { Client } from "./client.js" */
import { html, refill, table } from "../common/elements.js";
import { FetchedPane } from "./pane.js";

export class LessonPane extends FetchedPane {
  /** Where a student's dict departs from the algorithm. It stands above every node's lesson. */
  departure = "";

  /** @param {Client} client */
  constructor(client) {
    super(client, html("div", { id: "lesson" }));
  }

  /** @param {number} node */
  show(node) {
    return this.fetch({ type: "get_lesson", node }, (answer) => {
      if (answer.type !== "lesson") return;
      refill(this.element, drawLesson(answer, this.departure));
      this.element.parentElement?.scrollTo({ top: 0 });
    });
  }
}

/**
 * @param {Lesson} lesson
 * @param {string} departure
 */
function drawLesson({ title, sheets, conclusion }, departure) {
  return [
    departure !== "" && html("p", { id: "departure" }, departure),
    html("h2", {}, title),
    html("p", { id: "lesson-conclusion" }, conclusion),
    sheets.map(drawSheet),
  ];
}

/** @param {Sheet} sheet */
function drawSheet({ heading, table: [headings, ...rows], best_row, lines }) {
  const figures = headings && table("sheet-table", headings, rows);
  if (best_row !== null) figures?.rows[best_row]?.classList.add("best");
  return [
    html("h3", {}, heading),
    figures && html("div", { class: "scrolls" }, figures),
    lines.map((line) => html("p", { class: "arithmetic" }, line)),
  ];
}
