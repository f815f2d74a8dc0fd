// The report: one page to decide from. It joins the parts, and makes each follow the sliders.

/** @import { TreeNode } from "../tree/nodes.js" */
/** @import { ReportView } from "../view.js" */
import base from "../common/base.css" with { type: "css" };
import controls from "../common/controls.css" with { type: "css" };
import { html, isolatedRoot, link, quiet, refill } from "../common/elements.js";
import { counted } from "../common/formats.js";
import { Tabs } from "../common/tabs.js";
import { READABLE_ZOOM } from "../tree/explorer.js";
import { HANDLE_ROOM } from "../tree/layout.js";
import { TreePanel } from "../tree/panel.js";
import { Scene } from "../tree/scene.js";
import tree from "../tree/tree.css" with { type: "css" };
import { EDGE_MARGIN } from "../tree/viewport.js";
import { Charts } from "./charts.js";
import { commandOf } from "./chosen.js";
import { Curves } from "./curves.js";
import decision from "./decision.css" with { type: "css" };
import { DecisionPanel } from "./decision.js";
import { RowForm } from "./form.js";
import narrow from "./narrow.css" with { type: "css" };
import page from "./page.css" with { type: "css" };
import panels from "./panels.css" with { type: "css" };
import { drawForPrint, PRINTED_LEAVES } from "./printing.js";
import segments from "./segments.css" with { type: "css" };
import { SegmentTable } from "./segments.js";
import { drawFindings, drawImportances } from "./summary.js";
import { drawWorksheet } from "./worksheet.js";

const SHEETS = [base, controls, page, tree, panels, segments, decision, narrow];

/** @typedef {{download(name: string, contents: Blob): void}} Host */

/**
 * Shows a report in an element.
 * @param {HTMLElement} element
 * @param {ReportView} report
 * @param {Host} host
 */
export function mount(element, report, host) {
  let listening = new AbortController();
  const unmount = () => {
    listening.abort();
    return isolatedRoot(element, SHEETS);
  };
  /** @param {ReportView} next */
  const update = (next) => {
    const root = unmount();
    listening = new AbortController();
    const shown = new ReportPage(next, host, listening.signal);
    root.append(shown.element);
    shown.open();
  };
  update(report);
  return { update, unmount };
}

class ReportPage {
  lead = html("span", { id: "lead" });
  findings = html("div", { id: "findings" });
  sizeText = html("output", { id: "size-text", for: "size" });
  sizeCommand = html("code", { id: "size-command" });
  worksheet = html("div", { id: "worksheet" });
  importances = html("div", { id: "importances" });
  printed = html("div", { id: "printed" });

  /**
   * @param {ReportView} report
   * @param {Host} host
   * @param {AbortSignal} signal
   */
  constructor(report, host, signal) {
    const { choice, sizes } = report.view;
    const scene = new Scene(report.view);
    const { goTo } = this;
    this.scene = scene;
    this.command = report.command;
    this.curves = report.curves && new Curves(scene, report.curves, goTo);
    this.panel = new TreePanel(scene, {
      onSelect: (node, picked) => this.showWorksheet(node, picked),
      onOpen: (fold) => this.fitFrame(fold),
      signal,
    });
    this.explorer = this.panel.explorer;
    this.form = new RowForm(scene, report.grammar, (...path) => this.explorer.trace(...path));
    this.charts = new Charts(report);
    this.segments = new SegmentTable(scene, report.sharing, { goTo, download: host.download });
    this.decision = choice?.cutoffText
      ? new DecisionPanel(scene, choice, {
          decide: (cutoff, costs) => this.chooseCutoff(cutoff, costs),
          ring: (chart, points) => this.charts.ring(chart, points),
          goTo,
        })
      : null;
    const pages = [
      { name: "worksheet", title: "Worksheet", content: this.worksheet },
      { name: "form", title: "Try a row", content: this.form.elements, takesFocus: false },
      { name: "importances", title: "Importances", content: this.importances },
    ];
    this.tabs = new Tabs("Details", pages, (name) => {
      this.frame.classList.toggle("trying", name === "form");
    });
    const details = html("aside", {}, this.tabs.elements);
    this.frame = html("div", { id: "tree" }, this.panel.element, details);
    this.slider = html("input", {
      id: "size",
      type: "range",
      min: 0,
      max: sizes.length - 1,
      value: sizes.length - 1,
      disabled: sizes.length === 1 ? "" : null,
      autocomplete: "off",
      input: () => this.chooseSize(),
    });
    this.element = this.drawPage(report);
    this.followPrinting(signal);
  }

  /** @param {ReportView} report */
  drawPage({ title, basis, tested, weighting, facts, certificate, method, notices }) {
    const items = notices.map((notice) => html("li", {}, notice));
    const noticeBox = html("div", { id: "notices" }, html("ul", {}, items));
    const toNotices = link(counted(notices.length, "notice", "notices"), () =>
      noticeBox.scrollIntoView({ block: "center" }),
    );
    toNotices.id = "to-notices";
    const source = html("span", { id: "basis", class: tested ? null : "caution" }, basis);
    const opening = [this.lead, " ", source, ` ${weighting} `, items.length > 0 && toNotices];
    const sizeLabel = html("label", { for: "size" }, "Size");
    const main = html(
      "main",
      {},
      html("div", { id: "sizing" }, sizeLabel, this.slider, this.sizeText, this.sizeCommand),
      this.frame,
      this.decision?.element,
      this.printed,
      this.segments.element,
      this.charts.element,
      html(
        "section",
        { class: "part", id: "about" },
        html("h2", {}, "How the tree was made"),
        html("p", {}, facts),
        certificate && html("p", { id: "certificate" }, certificate),
        quiet(method),
        items.length > 0 && noticeBox,
      ),
    );
    const header = html("header", {}, html("h1", {}, title), html("p", {}, opening), this.findings);
    return html("div", { class: "sheet" }, header, main);
  }

  /** Fills the parts in. The tree is folded to its room, so the page must be in a document. */
  open() {
    this.showSize();
    this.followSliders();
    this.panel.open();
  }

  /**
   * Folds the tree in the tallest frame, and then makes the frame no taller than it needs.
   * @param {() => void} fold
   */
  fitFrame(fold) {
    const { style } = this.frame;
    const { viewport } = this.explorer;
    style.removeProperty("--needed");
    fold();
    const around = this.panel.element.clientHeight - viewport.size[1];
    const needed = viewport.content[1] * viewport.zoom + 2 * EDGE_MARGIN + HANDLE_ROOM;
    style.setProperty("--needed", `${needed + 8}px`);
    style.setProperty("--around", `${around}px`);
  }

  /** @param {TreeNode} node */
  goTo = (node) => {
    this.explorer.goTo(node);
    this.explorer.canvas.scrollIntoView({ block: "nearest" });
    this.explorer.canvas.focus({ preventScroll: true });
  };

  /**
   * @param {TreeNode} node
   * @param {boolean} picked Whether the user chose it, and so wants to read of it.
   */
  showWorksheet(node, picked) {
    const curves = this.curves?.draw(node, false);
    refill(this.worksheet, drawWorksheet(this.scene, node, this.goTo, curves));
    refill(this.charts.curves, this.curves?.draw(node, true));
    if (picked) this.tabs.open("worksheet");
    this.tabs.panels[0].scrollTop = 0;
  }

  chooseSize() {
    this.scene.chooseSize(this.scene.view.sizes[this.slider.valueAsNumber]);
    this.showSize();
    this.explorer.touched = true;
    this.explorer.showStrongest(READABLE_ZOOM);
    this.decision?.followSize();
    this.followSliders();
  }

  /**
   * @param {number | null} cutoff
   * @param {[number, number]} [costs] Those that it follows from.
   */
  chooseCutoff(cutoff, costs) {
    this.scene.chooseCutoff(cutoff, costs);
    this.explorer.rebuild();
    this.followSliders();
  }

  showSize() {
    const { scene } = this;
    const leaves = counted(scene.size.leaves, "leaf", "leaves");
    const scores = scene.size.scores.toReversed().map(({ name, score }) => ` · ${name} ${score}`);
    this.lead.textContent = scene.size.lead;
    this.slider.setAttribute("aria-valuetext", leaves);
    refill(this.sizeText, html("strong", {}, leaves), scores);
    refill(this.findings, drawFindings(scene, this.goTo));
    refill(this.importances, drawImportances(scene));
    this.charts.show(scene.size);
  }

  /** Updates all that depends on the tree's shape or on its answers. */
  followSliders() {
    this.form.refresh();
    this.showWorksheet(this.explorer.selected.node, false);
    this.segments.update();
    this.decision?.update();
    const command = commandOf(this.scene, this.command);
    this.sizeCommand.textContent = command;
    if (this.decision) this.decision.command.textContent = command;
  }

  /** @param {AbortSignal} signal */
  followPrinting(signal) {
    /** @param {boolean} printing */
    const setFor = (printing) => {
      if (printing === this.printed.hasChildNodes()) return;
      refill(this.printed, printing && drawForPrint(this.scene, this.command));
      this.segments.draw(printing ? PRINTED_LEAVES : undefined);
    };
    window.addEventListener("beforeprint", () => setFor(true), { signal });
    window.addEventListener("afterprint", () => setFor(false), { signal });
    // Some browsers on phones print with neither event.
    matchMedia("print").addEventListener("change", ({ matches }) => setFor(matches), { signal });
  }
}
