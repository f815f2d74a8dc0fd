// The table of segments, which sorts, filters and saves.

/** @import { Scene } from "../tree/scene.js" */
/** @import { Column, Segment } from "./listing.js" */
/** @import { GoTo } from "./marks.js" */
import { button, html, quiet, refill, searchBox } from "../common/elements.js";
import { counted, formatCount } from "../common/formats.js";
import { columnsOf, csvOf, matching, sortedBy } from "./listing.js";
import { drawPill, drawRule } from "./marks.js";

const FIRST_SEGMENTS = 32;
const SEGMENTS_AT_A_TIME = 100;
const ASCENDING_FIRST = ["node", "rule", "prediction"];

export class SegmentTable {
  limit = FIRST_SEGMENTS;
  /** Says what the filter did. */
  hint = "";
  /** @type {Column[]} */
  columns = [];
  /** @type {Segment[]} */
  all = [];
  /** @type {Segment[]} Those that pass the filter, in order. */
  found = [];
  /** @type {Map<Segment, string>} What the filter looks through. */
  texts = new Map();

  key = html("p", { id: "segment-key", class: "quiet" });
  head = html("thead");
  body = html("tbody");
  count = html("span", { id: "segment-count", role: "status" });
  more = button("Show more", () => this.showMore(), { id: "more-segments" });
  filter = searchBox("segment-filter", "Find text", () => this.search(), "Filter the segments");

  /**
   * @param {Scene} scene
   * @param {string} note
   * @param {{goTo: GoTo, download: (name: string, contents: Blob) => void}} actions
   */
  constructor(scene, note, { goTo, download }) {
    this.scene = scene;
    this.goTo = goTo;
    this.sorting = { name: scene.size.sortedBy, descending: true };
    this.note = quiet(note);
    const save = () =>
      download("segments.csv", new Blob([csvOf(this.scene, this.found)], { type: "text/csv" }));
    const tools = [this.filter, button("Save as CSV", save, { id: "save" })];
    this.element = html(
      "section",
      { class: "part", id: "segments-part" },
      html("div", { class: "heading" }, html("h2", {}, "Segments"), tools),
      this.key,
      this.note,
      html("div", { class: "scrolls" }, html("table", { id: "segments" }, this.head, this.body)),
      quiet(this.count, " ", this.more),
    );
  }

  update() {
    const { size, nodes } = this.scene;
    this.all = size.segments.map((id, place) => ({ node: nodes[id], place }));
    this.columns = columnsOf(this.scene);
    this.texts.clear();
    this.key.textContent = size.key;
    this.note.hidden = !this.note.textContent;
    this.search();
  }

  /** @param {Segment} segment */
  textOf(segment) {
    const signs = () => this.scene.ruleInSigns(segment.node);
    const cells = () => [...this.columns.map(({ text }) => text(segment)), signs()];
    const text = this.texts.get(segment) ?? cells().join("\n").toLowerCase();
    this.texts.set(segment, text);
    return text;
  }

  search() {
    const { name, descending } = this.sorting;
    const { value } = this.columns.find((column) => column.name === name) ?? this.columns[0];
    this.found = sortedBy(this.filtered(), value, descending);
    this.draw();
  }

  /** The segments that answer the class that was typed, or else those that have the text. */
  filtered() {
    const { scene, all } = this;
    const typed = this.filter.value.trim();
    const names = scene.view.choice ? scene.view.outputs.map(({ name }) => name) : [];
    const lower = typed.toLowerCase();
    const label = names.includes(typed) ? typed : names.find((n) => n.toLowerCase() === lower);
    if (label !== undefined) {
      this.hint = `These are the segments that predict ${label}.`;
      return all.filter(({ node }) => scene.answerOf(node).text === label);
    }
    this.hint = typed && "The filter matches text as it is written, and compares no numbers.";
    return matching(all, (segment) => this.textOf(segment), typed);
  }

  /** @param {string} name */
  sortBy(name) {
    const again = name === this.sorting.name;
    const descending = again ? !this.sorting.descending : !ASCENDING_FIRST.includes(name);
    this.sorting = { name, descending };
    this.search();
    /** @type {HTMLElement} */ (this.head.querySelector("[aria-sort] button")).focus();
  }

  showMore() {
    this.limit += SEGMENTS_AT_A_TIME;
    this.draw();
  }

  draw(limit = this.limit) {
    const { found, all } = this;
    const headings = this.columns.map((column) => this.drawHeading(column));
    const rows = found.slice(0, limit).map((segment) => this.drawRow(segment));
    refill(this.head, this.drawGroups(), html("tr", {}, headings));
    refill(this.body, rows);
    this.more.hidden = rows.length === found.length;
    const shown = `${formatCount(rows.length)} of ${counted(found.length, "segment", "segments")}`;
    const filtered = found.length < all.length ? ` that match, of ${formatCount(all.length)}` : "";
    this.count.textContent = `${shown}${filtered}. ${this.hint}`.trimEnd();
  }

  /** A row that says which columns are of the training rows, if others are of the test rows. */
  drawGroups() {
    const figures = this.scene.size.columns;
    const nTest = figures.filter(({ ofTestRows }) => ofTestRows).length;
    if (!nTest) return null;
    return html(
      "tr",
      { class: "groups" },
      html("td", { colspan: this.columns.length - figures.length }),
      html("th", { scope: "colgroup", colspan: figures.length - nTest }, "The training rows"),
      html("th", { scope: "colgroup", colspan: nTest }, "The test rows"),
    );
  }

  /** @param {Column} column */
  drawHeading({ name, heading, ofTestRows }) {
    const label = [ofTestRows && html("span", { class: "of-test" }, "test "), heading];
    const order = this.sorting.descending ? "descending" : "ascending";
    return html(
      "th",
      { scope: "col", class: name, "aria-sort": name === this.sorting.name ? order : null },
      button(label, () => this.sortBy(name), { id: `sort-${name}` }),
    );
  }

  /** @param {Segment} segment */
  drawRow(segment) {
    const cells = this.columns.map((column) => {
      const heading = column.ofTestRows ? `test ${column.heading}` : column.heading;
      const attributes = { class: column.name, "data-heading": heading };
      return html("td", attributes, this.drawCell(segment, column));
    });
    // Dragging over a rule to copy it is no click.
    const click = () => getSelection()?.type !== "Range" && this.goTo(segment.node);
    const marked = this.scene.selects(segment.node);
    return html("tr", { class: marked ? "selected" : null, click }, cells);
  }

  /**
   * @param {Segment} segment
   * @param {Column} column
   */
  drawCell(segment, { name, text, painted }) {
    if (name === "node") return html("button", { class: "link" }, text(segment));
    if (name === "rule") return drawRule(this.scene, segment.node);
    return painted ? drawPill(this.scene, segment.node, text(segment)) : text(segment);
  }
}
