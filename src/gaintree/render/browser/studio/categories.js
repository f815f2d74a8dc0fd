// The list in which a column's categories are found, sorted, selected and given their branches.

/** @import { Bar, ColumnPanel } from "../protocol.js" */
/** @import { Draft, Edit } from "./draft.js" */
import { button, html, quiet, searchBox } from "../common/elements.js";
import { counted, formatCount } from "../common/formats.js";
import { action, allow, choices, refillKeepingFocus, setOptions } from "./controls.js";
import { withCategoriesMoved } from "./draft.js";
import { drawClassKey, drawGroups, drawHeadings, tintOf } from "./groups.js";
import { foundBars, ORDERS, Selection } from "./picking.js";

const AT_A_TIME = 50;
const FEW = 5; // so many categories need no search

export class GroupControls {
  hint = "Categories with the same number go together";
  limit = AT_A_TIME;
  order = "lowest";
  selection = new Selection();
  /** @type {number[][]} */
  groups = [];
  /** @type {Bar[]} Those that the search finds, in order. */
  found = [];
  /** @type {{code: number, box: HTMLInputElement, list: HTMLSelectElement}[]} Those in sight. */
  rows = [];

  table = html("div", { class: "category-list", tabindex: -1 });
  filter = searchBox("find-category", "Find a category", () => this.search());
  selectAll = action("", () => this.toggleFound(), { id: "select-found" });
  count = html("label", { for: "move-to" });
  target = html("select", { id: "move-to" });
  /** It goes beside the button that applies the split, so that it is always in sight. */
  mover = html(
    "div",
    { class: "line", id: "mover" },
    this.count,
    this.target,
    button("Move", () => this.moveSelected()),
  );

  /**
   * @param {ColumnPanel} panel
   * @param {Edit} edit
   */
  constructor(panel, edit) {
    this.panel = panel;
    this.edit = edit;
    const codes = panel.bars.map(({ code }) => code);
    /** @param {number[][]} groups */
    const regroup = (groups) => () => edit(() => ({ cuts: [], groups, blank: null }));
    const shortcuts = [
      button("One branch each", regroup(codes.map((code) => [code]))),
      button("All in one", regroup([codes])),
    ];
    /** @param {string} order */
    const sort = (order) => {
      this.order = order;
      this.search();
    };
    const orders = choices(ORDERS, this.order, sort, { "aria-label": "Sort the categories" });
    const tools = [this.filter, orders, this.selectAll];
    this.element = html(
      "div",
      {},
      codes.length > FEW && html("div", { class: "line" }, tools),
      drawClassKey(panel.scale),
      this.table,
      html("div", { class: "line" }, shortcuts),
    );
    this.search();
  }

  search() {
    this.found = foundBars(this.panel.bars, this.filter.value, this.order, this.groups);
    this.limit = AT_A_TIME;
    this.draw();
    this.table.scrollTop = 0;
  }

  draw() {
    const { bars, blanks, unlisted, scale } = this.panel;
    const shown = this.found.slice(0, this.limit);
    const left = this.found.length - shown.length;
    const others = this.filter.value ? [] : [...(blanks ? [blanks.group] : []), ...unlisted];
    this.rows = shown.map((bar) => this.makeRow(bar));
    /** @param {number} at */
    const controlsOf = (at) => this.rows[at] && [this.rows[at].box, this.rows[at].list];
    const showMore = () => {
      this.limit += AT_A_TIME;
      this.draw();
    };
    const more = `Show more of the ${counted(left, "other category", "other categories")}`;
    refillKeepingFocus(
      this.table,
      html(
        "table",
        { class: "groups categories" },
        drawHeadings("branch and category", scale, Boolean((bars[0] ?? blanks)?.group.held_out)),
        drawGroups([...shown.map(({ group }) => group), ...others], scale, controlsOf),
      ),
      left > 0 && button(more, showMore, { id: "more-categories" }),
      !shown.length && this.filter.value && quiet("No category has that in its name."),
    );
    this.showBranches();
    this.showSelection();
  }

  /** @param {Bar} bar */
  makeRow({ code, group }) {
    const box = html("input", { type: "checkbox", "aria-label": `Select ${group.label}` });
    box.addEventListener("click", ({ shiftKey }) => {
      this.selection.set(code, box.checked, shiftKey ? this.foundCodes : []);
      this.showSelection();
    });
    const list = html("select", { "aria-label": `Branch of ${group.label}` });
    list.addEventListener("change", () => this.move(new Set([code]), list.selectedIndex));
    return { code, box, list };
  }

  get foundCodes() {
    return this.found.map(({ code }) => code);
  }

  toggleFound() {
    this.selection.toggleAll(this.foundCodes);
    this.showSelection();
  }

  /**
   * @param {Set<number>} codes
   * @param {number} branch
   */
  move(codes, branch) {
    this.edit((draft) => withCategoriesMoved(draft, codes, branch));
  }

  moveSelected() {
    const { codes } = this.selection;
    const branch = this.target.selectedIndex ? this.target.selectedIndex - 1 : this.groups.length;
    this.selection = new Selection();
    this.table.focus({ preventScroll: true }); // the button is about to be hidden
    this.showSelection();
    this.move(codes, branch);
  }

  /** @param {Draft} draft */
  show({ groups }) {
    this.groups = groups;
    this.showBranches();
  }

  showBranches() {
    const numbers = this.groups.map((_, branch) => String(branch + 1));
    for (const { code, list } of this.rows) {
      const branch = this.groups.findIndex((group) => group.includes(code));
      setOptions(list, [...numbers, "New"], branch);
      list.className = tintOf(branch);
    }
    const targets = ["a new branch", ...numbers.map((number) => `branch ${number}`)];
    const chosen = this.target.selectedIndex;
    setOptions(this.target, targets, chosen > 0 && chosen < targets.length ? chosen : 0);
  }

  showSelection() {
    const { codes } = this.selection;
    for (const { code, box } of this.rows) box.checked = codes.has(code);
    const verb = this.selection.hasAll(this.foundCodes) ? "Unselect" : "Select";
    this.selectAll.textContent = `${verb} all ${formatCount(this.found.length)}`;
    allow(this.selectAll, this.found.length);
    this.count.textContent = `Move the ${formatCount(codes.size)} selected to`;
    this.mover.hidden = !codes.size;
  }
}
