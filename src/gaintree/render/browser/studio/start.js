// Before there is a tree: a file is chosen, and how each of its columns is read and used.

/** @import { SetOption, Setup, SetupColumn, State } from "../protocol.js" */
/** @import { Client } from "./client.js" */
import { button, html, quiet, table } from "../common/elements.js";
import { problem } from "./client.js";
import { action, allow, choices, refillKeepingFocus } from "./controls.js";
import { drawResuming } from "./resuming.js";

/** @type {[string, string][]} */
const KINDS = [
  ["auto", "As found"],
  ["number", "Numbers"],
  ["category", "Categories"],
];

export class Start {
  /** @type {string | null} The algorithm, once the user has chosen one. */
  algorithm = null;
  picker = html("input", {
    type: "file",
    hidden: "",
    change: () => {
      this.open(this.picker.files?.[0]);
      this.picker.value = ""; // so that a mended file of the same name can be chosen
    },
  });
  page = html("div", { class: "sheet", tabindex: -1 });

  /**
   * @param {State} state
   * @param {Client} client
   */
  constructor(state, client) {
    this.state = state;
    this.client = client;
    /** @param {DragEvent} event */
    const follow = (event) => {
      event.preventDefault();
      this.element.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") this.open(event.dataTransfer?.files[0]);
    };
    const dropping = { dragover: follow, dragleave: follow, drop: follow };
    this.element = html("main", { id: "start", ...dropping }, this.page, this.picker);
  }

  /** @param {File | undefined} file */
  open(file) {
    if (!file) return;
    if (file.size <= this.state.upload_limit) return this.client.upload(file);
    const message = `${file.name} is too large to upload. Run: gaintree studio FILE`;
    this.client.listeners.onProblem(problem(message));
  }

  /** @param {State} state */
  update(state) {
    this.state = state;
    const resuming = drawResuming(state, this.client);
    refillKeepingFocus(
      this.page,
      resuming,
      state.setup ? this.drawSetup(state.setup) : this.drawWelcome(),
    );
  }

  drawWelcome() {
    const choose = button("Choose a file", () => this.picker.click(), { class: "primary" });
    return html(
      "div",
      { id: "welcome" },
      html("h1", {}, "Grow a decision tree"),
      html(
        "p",
        {},
        "Bring a table with a row for each case, and a column that you want to predict.",
      ),
      html(
        "div",
        { id: "drop" },
        html("h2", {}, "Drop a table here"),
        choose,
        quiet(this.state.upload_help),
      ),
    );
  }

  /** @param {Setup} setup */
  drawSetup(setup) {
    const { file, summary, columns, notices } = setup;
    const another = button("Open another file", () => this.picker.click(), { id: "another" });
    const items = notices.map((notice) => html("li", {}, notice));
    const headings = ["column", "what it holds", "read as", "use"];
    const rows = columns.map((column) => this.drawColumn(column, setup));
    return [
      html("div", { class: "line" }, html("h1", {}, file), another),
      html("p", { id: "summary" }, summary),
      setup.problem && this.drawProblem(setup.problem),
      columns.length > 0 && [
        this.drawChoices(setup),
        items.length > 0 && html("div", { id: "notices" }, html("ul", {}, items)),
        table("setup", headings, rows),
      ],
    ];
  }

  /** @param {NonNullable<Setup["problem"]>} problem */
  drawProblem({ message, cures }) {
    const buttons = cures.map((label, cure) =>
      button(label, () => this.client.change({ type: "apply_cure", cure })),
    );
    const cure = html("div", { class: "line" }, buttons);
    return html("div", { id: "obstacle", role: "alert" }, html("p", {}, message), cure);
  }

  /**
   * The target, the algorithm, and the buttons that start.
   * @param {Setup} setup
   */
  drawChoices(setup) {
    const { columns, algorithms, algorithm, problem } = setup;
    const target = choices(
      columns.map(({ name, label }) => [name, label ? `${name}: ${label}` : name]),
      columns.find(({ role }) => role === "target")?.name ?? "",
      (column) => this.client.change({ type: "set_column", column, role: "target" }),
      { id: "target" },
    );
    /** @param {string} chosen */
    const remember = (chosen) => {
      this.algorithm = chosen;
    };
    const offered = Object.entries(algorithms);
    const method = choices(offered, this.algorithm ?? algorithm, remember, { id: "algorithm" });
    /** @param {boolean} from_one_leaf */
    const start = (from_one_leaf) => () =>
      this.client.change({ type: "start", algorithm: method.value, from_one_leaf });
    const buttons = [
      action("Start from one leaf", start(true), { id: "one-leaf" }),
      action("Grow a tree", start(false), { id: "grow", class: "primary" }),
    ];
    for (const each of buttons) allow(each, !problem);
    return html(
      "div",
      { id: "choices", class: "line" },
      [html("label", { for: "target" }, "Predict"), target],
      this.drawTargetOptions(setup),
      [html("label", { for: "algorithm" }, "by"), method],
      buttons,
    );
  }

  /**
   * The class whose rate is shown, and the horizon of a time to an event.
   * @param {Setup} setup
   */
  drawTargetOptions({ classes, class_labels, positive, horizon }) {
    /** @type {(option: SetOption["option"], value: string) => unknown} */
    const set = (option, value) => this.client.change({ type: "set_option", option, value });
    /** @type {[string, string][]} */
    const labels = classes.map((value, code) => [value, `= ${class_labels[code]}`]);
    const list = choices(
      [["", "= (automatic)"], ...labels],
      positive,
      (label) => set("positive", label),
      {
        id: "positive",
        "aria-label": "The class whose rate is shown",
      },
    );
    const time = html("input", {
      id: "horizon",
      size: 8,
      value: horizon,
      placeholder: "a usual time",
      change: (event) => set("horizon", event.target.value),
    });
    return [
      classes.length > 0 && list,
      horizon !== null && [html("label", { for: "horizon" }, "within"), time],
    ];
  }

  /**
   * @param {SetupColumn} column
   * @param {Setup} setup
   */
  drawColumn({ name, label, role, read_as, kind, details, note }, { roles }) {
    const request = /** @type {const} */ ({ type: "set_column", column: name });
    return [
      html("span", { class: role }, name),
      [
        label && html("div", {}, label),
        kind,
        details && quiet(details),
        note && html("p", { class: "problem" }, note),
      ],
      choices(KINDS, read_as, (read_as) => this.client.change({ ...request, read_as }), {
        id: `kind-${name}`,
        "aria-label": `Read ${name} as`,
      }),
      choices(Object.entries(roles), role, (role) => this.client.change({ ...request, role }), {
        id: `role-${name}`,
        "aria-label": `Use of ${name}`,
      }),
    ];
  }
}
