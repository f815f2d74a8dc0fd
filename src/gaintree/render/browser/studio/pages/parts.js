// What the pages share: tables of text, and long downloads.

/** @import { Child } from "../../common/elements.js" */
/** @import { Answer, DownloadAnswers, DownloadRows, WorkbenchView } from "../../protocol.js" */
/** @import { GoTo } from "../../report/marks.js" */
/** @import { TreeNode } from "../../tree/nodes.js" */
/** @import { Scene } from "../../tree/scene.js" */
/** @import { SizeView } from "../../view.js" */
/** @import { Ask, Client, Unrevised } from "../client.js" */
import { html, quiet, table } from "../../common/elements.js";
import { encodingMark } from "../../report/listing.js";
import { action, allow } from "../controls.js";

/**
 * @typedef {object} Surroundings What a page may know of the workbench, and ask of it.
 * @property {Client} client
 * @property {() => WorkbenchView} workbench
 * @property {() => TreeNode} selected
 * @property {(size: SizeView) => Scene} sceneOf The tree as the report's parts take it.
 * @property {GoTo} goTo
 * @property {() => void} reload
 */
/**
 * @typedef {object} Page
 * @property {string} title
 * @property {() => Ask | null} request Null if there is nothing to fetch.
 * @property {(answer: Answer | null) => Child} draw
 * @property {() => void} [follow] Called once what it drew is in the document.
 */

const LONG_CELL = 60; // characters, past which a cell wraps

/**
 * @param {string} name Its class.
 * @param {string[][]} cells The first row names the columns.
 */
export function drawCells(name, [headings, ...rows]) {
  /** @param {string} text */
  const cell = (text) => (text.length > LONG_CELL ? html("div", { class: "long" }, text) : text);
  const lines = rows.map((row) => row.map(cell));
  return headings && html("div", { class: "scrolls", tabindex: 0 }, table(name, headings, lines));
}

/** @param {[heading: string, cells: string[][], key: string][]} tables */
export const drawTables = (tables) =>
  tables.map(([heading, cells, key]) => [
    html("h3", {}, heading),
    drawCells("figures", cells),
    key && quiet(key),
  ]);

/**
 * A button that fetches a CSV file piece by piece, and has the browser save it.
 * @param {string} label
 * @param {Client} client
 * @param {Unrevised<DownloadRows | DownloadAnswers>} request
 */
export function downloadButton(label, client, request) {
  async function fetchPieces() {
    const { revision } = client;
    const texts = [];
    for (let start = 0; ; ) {
      const piece = await client.read({ ...request, start });
      if (piece?.type === "problem") client.listeners.onProblem(piece);
      if (piece?.type !== "file_piece" || client.revision !== revision) return;
      texts.push(piece.text);
      if (piece.next === null) {
        const contents = new Blob([encodingMark(texts), ...texts], { type: "text/csv" });
        return client.host.download(piece.name, contents);
      }
      start = piece.next;
    }
  }
  async function download() {
    allow(element, false);
    await fetchPieces();
    allow(element, true);
  }
  const element = action(label, download, { class: "primary" });
  return element;
}
