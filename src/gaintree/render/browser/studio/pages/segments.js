// The report's table of segments, kept from one tree to the next with its order and its filter.

/** @import { Answer, SegmentsPage as View } from "../../protocol.js" */
/** @import { Surroundings } from "./parts.js" */
import { SegmentTable } from "../../report/segments.js";

export class SegmentsPage {
  title = "Segments";
  /** @type {SegmentTable | null} */
  table = null;

  /** @param {Surroundings} around */
  constructor(around) {
    this.around = around;
  }

  request = () => /** @type {const} */ ({ type: "get_segments" });

  /** @param {Answer | null} answer */
  draw(answer) {
    return answer?.type === "segments_page" && this.drawTable(answer);
  }

  /** @param {View} view */
  drawTable({ size, note }) {
    const { sceneOf, goTo, client } = this.around;
    const scene = sceneOf(size);
    this.table ??= new SegmentTable(scene, note, { goTo, download: client.host.download });
    this.table.scene = scene;
    this.table.note.textContent = note;
    this.table.update();
    return this.table.element;
  }
}
