// A row of tabs, each of which shows one panel.

/** @import { Child } from "./elements.js" */
import { button, html } from "./elements.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export class Tabs {
  /**
   * @param {string} label
   * @param {{name: string, title: string, content: Child, takesFocus?: boolean}[]} pages
   *   A panel takes the focus, so that keys can scroll it, unless `takesFocus` is false.
   * @param {(name: string) => void} [onOpen]
   */
  constructor(label, pages, onOpen) {
    this.onOpen = onOpen;
    this.names = pages.map(({ name }) => name);
    this.opened = this.names[0];
    this.tabs = pages.map(({ name, title }) =>
      button(title, () => this.open(name), {
        role: "tab",
        id: `${name}-tab`,
        "aria-controls": `${name}-panel`,
        keydown: (event) => this.step(STEPS[event.key]),
      }),
    );
    this.panels = pages.map(({ name, content, takesFocus = true }) => {
      const named = { id: `${name}-panel`, "aria-labelledby": `${name}-tab` };
      return html(
        "section",
        { role: "tabpanel", ...named, tabindex: takesFocus ? 0 : null },
        content,
      );
    });
    this.elements = [html("div", { role: "tablist", "aria-label": label }, this.tabs), this.panels];
    this.mark();
  }

  /** @param {string} name */
  open(name) {
    this.opened = name;
    this.mark();
    this.onOpen?.(name);
  }

  mark() {
    this.names.forEach((name, at) => {
      const isOpen = name === this.opened;
      this.tabs[at].setAttribute("aria-selected", String(isOpen));
      this.tabs[at].tabIndex = isOpen ? 0 : -1;
      this.panels[at].hidden = !isOpen;
    });
  }

  /** @param {number | undefined} by */
  step(by) {
    if (!by) return;
    const shown = this.names.filter((_, at) => !this.tabs[at].hidden);
    const name = shown[(shown.indexOf(this.opened) + by + shown.length) % shown.length];
    this.open(name);
    this.tabs[this.names.indexOf(name)].focus();
  }
}
