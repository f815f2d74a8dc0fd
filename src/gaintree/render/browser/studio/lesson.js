// The textbook's arithmetic for the selected node.

/** @import { Lesson, Sheet } from "../protocol.js" */
/** @import { Client } from "./client.js" */
import { html, refill, table } from "../common/elements.js";
import { Latest } from "./client.js";

export class LessonPane {
  element = html("div", { id: "lesson" });
  /** Where a student's dict departs from the algorithm. It stands above every node's lesson. */
  departure = "";

  /** @param {Client} client */
  constructor(client) {
    this.reads = new Latest(client);
  }

  /**
   * Fetches a node's lesson, if the pane is in sight.
   * @param {number} node
   */
  async show(node) {
    const panel = this.element.parentElement;
    if (!panel || panel.hidden) return;
    this.element.ariaBusy = "true";
    const answer = await this.reads.read({ type: "get_lesson", node });
    if (answer?.type === "lesson") refill(this.element, drawLesson(answer, this.departure));
    else if (answer?.type === "problem") {
      refill(this.element, html("p", { class: "refusal", role: "alert" }, answer.message));
    } else if (!panel.hidden) return; // a newer lesson is on its way
    this.element.ariaBusy = "false";
    panel.scrollTop = 0;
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
