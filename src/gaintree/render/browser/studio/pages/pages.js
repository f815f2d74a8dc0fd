// The pages that take the tree's place: they need its width. Only the open one is fetched.

/** @import { WorkbenchView } from "../../protocol.js" */
/** @import { Explorer } from "../../tree/explorer.js" */
/** @import { TreeNode } from "../../tree/nodes.js" */
/** @import { Client } from "../client.js" */
/** @import { Page, Surroundings } from "./parts.js" */
import { html, quiet, refill } from "../../common/elements.js";
import { Tabs } from "../../common/tabs.js";
import { Scene } from "../../tree/scene.js";
import { Latest } from "../client.js";
import { ChartsPage } from "./charts.js";
import { NewRowsPage } from "./new_rows.js";
import { RowsPage } from "./rows.js";
import { SegmentsPage } from "./segments.js";

const [TREE, CHARTS, NEW_ROWS] = ["tree", "charts", "new-rows"];

export class Pages {
  /**
   * @param {WorkbenchView} workbench
   * @param {Client} client
   * @param {Explorer} explorer
   */
  constructor(workbench, client, explorer) {
    this.workbench = workbench;
    this.explorer = explorer;
    this.reader = new Latest(client);
    /** @type {Surroundings} */
    const around = {
      client,
      workbench: () => this.workbench,
      selected: () => explorer.selected.node,
      sceneOf: (size) => new Scene({ ...this.workbench.tree, sizes: [size] }),
      goTo: (node) => this.goTo(node),
      reload: () => this.load(),
    };
    /** @type {Record<string, Page>} */
    this.pages = {
      "all-segments": new SegmentsPage(around),
      [CHARTS]: new ChartsPage(around),
      rows: new RowsPage(around),
      ...(client.host.upload && { [NEW_ROWS]: new NewRowsPage(around) }),
    };
    const titles = Object.entries(this.pages).map(([name, { title }]) => ({ name, title }));
    const listed = [{ name: TREE, title: "Tree" }, ...titles];
    const empty = listed.map((each) => ({ ...each, content: null }));
    this.tabs = new Tabs("Pages", empty, () => this.turn());
    this.tabs.tabs[0].removeAttribute("aria-controls");
    /** They lie over the tree, which so keeps its size and its place. */
    this.panels = this.tabs.panels.slice(1);
    for (const panel of this.panels) panel.classList.add("page");
    this.strip = html("nav", { id: "pages" }, this.tabs.elements[0]);
    this.showTitles();
  }

  /**
   * @param {WorkbenchView} workbench
   * @param {boolean} hasNewFile Whether new rows have just been sent.
   */
  update(workbench, hasNewFile) {
    this.workbench = workbench;
    this.showTitles();
    if (hasNewFile) this.tabs.open(NEW_ROWS);
    else this.load();
  }

  showTitles() {
    const { names, tabs } = this.tabs;
    tabs[names.indexOf(CHARTS)].textContent = this.pages[CHARTS].title;
  }

  showTree() {
    this.tabs.open(TREE);
    this.explorer.canvas.focus({ preventScroll: true });
  }

  /** @param {TreeNode} node Of any scene of this tree. */
  goTo({ id }) {
    const { explorer } = this;
    const node = explorer.scene.nodes[id];
    this.showTree();
    if (node) explorer.goTo(node);
  }

  /** Opens a page empty, so that none shows a tree that has since changed. */
  turn() {
    for (const panel of this.panels) refill(panel, !panel.hidden && quiet("Working…"));
    this.load();
  }

  async load() {
    const { opened, names, panels } = this.tabs;
    const [page, panel] = [this.pages[opened], panels[names.indexOf(opened)]];
    this.reader.cancel();
    if (!page) return;
    const request = page.request();
    const answer = request && (await this.reader.read(request));
    if (request && !answer) return;
    const root = /** @type {ShadowRoot} */ (panel.getRootNode());
    const [{ scrollTop }, hadFocus] = [panel, panel.contains(root.activeElement)];
    const refusal = answer?.type === "problem" && html("p", { class: "refusal" }, answer.message);
    refill(panel, page.draw(answer), refusal);
    page.follow?.();
    panel.scrollTop = scrollTop;
    if (hadFocus) panel.focus({ preventScroll: true });
  }
}
