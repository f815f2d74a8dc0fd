// The table of segments, which sorts, filters and saves. Its figures are those of `segments`.

const FIRST_SEGMENTS = 32;
const SEGMENTS_AT_A_TIME = 100;
const VALUE = model.regression ? "mean" : "rate";
const FORMULA = /^'*([\t\r]|\s*[-=+@＝＋－＠])/; // as in `read/files/formulas.py`

const segmentsOf = ({ segments, figures }) =>
  segments.map((id, place) => {
    const own = Object.entries(figures).map(([name, values]) => [name, values[place]]);
    return { at: nodes[id], node: nodes[id].number, ...Object.fromEntries(own) };
  });
const predictionOf = ({ at }) => (model.regression ? at.answer : answerOf(at));
const isSelected = ({ at }) => model.positive !== null && codeOf(at) === model.positive;

/** Each has a heading, what it sorts by, its text, and perhaps more to draw than the text. */
function segmentColumns({ segments, figures }) {
  const isSmoothed =
    model.regression &&
    segments.some(
      (id, place) => answerOf(nodes[id]) !== formatMean(figures.mean[place] ?? nodes[id].answer),
    );
  const weighted = model.onlyWeights ? "weighted " : "";
  const value = model.regression || model.positive !== null ? VALUE : "right";
  const figure = (name, heading, format) => ({
    name,
    heading,
    key: (segment) => segment[name],
    text: (segment) => (segment[name] === null ? "–" : format(segment[name], segment)),
  });
  const columns = [
    figure("node", "node", (number) => `#${number}`),
    { name: "rule", heading: "rule", key: ({ at }) => ruleOf(at), text: ({ at }) => ruleOf(at) },
    (!model.regression || isSmoothed) && {
      name: "prediction",
      heading: "predicts",
      key: predictionOf,
      text: ({ at }) => answerOf(at),
    },
    figure("rows", model.onlyWeights ? "weight" : "rows", formatWeight),
    figure("share", `${weighted}share`, formatShare),
    figure(VALUE, `${weighted}${value}`, formatValue),
    figure("low", "95% interval", (low, { high }) => `${formatValue(low)} – ${formatValue(high)}`),
    figure("lift", "lift", (lift) => rounded(lift, "toFixed", 2)),
    figure("cumulative_share", "share so far", formatShare),
    figure("cumulative_capture", "reached so far", formatShare),
    figure(`weighted_${VALUE}`, `weighted ${value}`, formatValue),
    figure("new_rows", "test rows", formatWeight),
    figure("new_share", "test share", formatShare),
    figure(`new_${VALUE}`, `test ${value}`, formatValue),
    figure("what_moved", "moved", String),
  ];
  const given = (name) =>
    ["node", "rule", "prediction"].includes(name) || figures[name]?.some(Boolean);
  return columns.filter((column) => column && (given(column.name) || column.name === VALUE));
}

function segmentKey({ figures, stability }) {
  const lift = "Lift sets it against all the rows.";
  const what = model.regression
    ? `The mean is that of ${model.target}. ${lift}`
    : model.positive === null
      ? "“Right” is the share of a segment that has its prediction."
      : `The rate is that of ${model.target} = ${model.classes[model.positive].name}. ${lift}`;
  const reached = model.regression ? "the total" : "that class";
  const soFar = figures.cumulative_capture
    ? `“So far” adds up from the highest ${VALUE} down: the rows, and the part of ${reached} which they hold.`
    : "";
  const moved = !figures.moved
    ? ""
    : figures.moved.some(Boolean)
      ? "A segment has moved if the test rows differ by more than chance allows."
      : "No segment has moved by more than chance allows.";
  return ["Each row meets one rule.", what, soFar, moved, stability].filter(Boolean).join(" ");
}

function csvOf(segments) {
  const names = Object.keys(chosen.size.figures);
  const cell = (value) => {
    if (typeof value === "boolean") return value ? "True" : "False";
    if (typeof value !== "string") return value ?? "";
    const safe = FORMULA.test(value) && value !== "-" && isNaN(value) ? `'${value}` : value;
    return /^ |[,;\t"\n\r]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const lines = [
    [
      "node",
      "rule",
      "prediction",
      ...names.map((name) => (model.onlyWeights && name === "rows" ? "weight" : name)),
    ],
    ...segments.map((each) => [
      each.node,
      ruleOf(each.at),
      predictionOf(each),
      ...names.map((name) => each[name]),
    ]),
  ];
  const text = lines.map((line) => `${line.map(cell).join(",")}\n`).join("");
  return /[^\0-\x7f]/.test(text) ? `\ufeff${text}` : text; // or Excel guesses the encoding
}

class SegmentTable {
  sorting = { name: VALUE, descending: true };
  limit = FIRST_SEGMENTS;

  constructor(goTo) {
    this.goTo = goTo;
    byId("segment-filter").addEventListener("input", () => this.search());
    byId("more-segments").addEventListener("click", () => {
      this.limit += SEGMENTS_AT_A_TIME;
      this.draw();
    });
    byId("save").addEventListener("click", () => {
      const href = URL.createObjectURL(new Blob([csvOf(this.found)], { type: "text/csv" }));
      html("a", { href, download: "segments.csv" }).click();
    });
  }

  update() {
    this.all = segmentsOf(chosen.size);
    this.columns = segmentColumns(chosen.size);
    byId("segment-key").textContent = segmentKey(chosen.size);
    this.search();
  }

  /** Keeps the rows that have the whole phrase or, if none has, each of its words. */
  search() {
    const wanted = byId("segment-filter")
      .value.trim()
      .toLowerCase()
      .replaceAll("≤", "<=")
      .replaceAll("≠", "!=");
    const textOf = (segment) =>
      (segment.text ??= this.columns
        .map(({ text }) => text(segment))
        .join("\n")
        .toLowerCase());
    const having = (words) =>
      this.all.filter((each) => words.every((word) => textOf(each).includes(word)));
    this.found = having(wanted ? [wanted] : []);
    if (!this.found.length) this.found = having(wanted.split(/\s+/));
    const { name, descending } = this.sorting;
    const { key } = this.columns.find((column) => column.name === name) ?? this.columns[0];
    const keys = new Map(this.found.map((segment) => [segment, key(segment)]));
    const order = (a, b) =>
      (a === null) - (b === null) || ((a > b) - (a < b)) * (descending ? -1 : 1);
    this.found.sort((a, b) => order(keys.get(a), keys.get(b)));
    this.draw();
  }

  sortBy(name) {
    const words = ["node", "rule", "prediction"].includes(name);
    this.sorting = {
      name,
      descending: name === this.sorting.name ? !this.sorting.descending : !words,
    };
    this.search();
    byId(`sort-${name}`).focus();
  }

  draw(limit = this.limit) {
    const { tHead, tBodies } = byId("segments");
    const heading = ({ name, heading }) => {
      const order = this.sorting.descending ? "descending" : "ascending";
      const button = html(
        "button",
        { id: `sort-${name}`, click: () => this.sortBy(name) },
        heading,
      );
      return html(
        "th",
        { scope: "col", class: name, "aria-sort": name === this.sorting.name ? order : null },
        button,
      );
    };
    refill(tHead, html("tr", {}, this.columns.map(heading)));
    const shown = this.found.slice(0, limit);
    refill(
      tBodies[0],
      shown.map((segment) => this.drawRow(segment)),
    );
    byId("more-segments").hidden = shown.length === this.found.length;
    const filtered =
      this.found.length < this.all.length ? ` that match, of ${formatWeight(this.all.length)}` : "";
    byId("segment-count").textContent =
      `${formatWeight(shown.length)} of ${counted(this.found.length, "segment", "segments")}${filtered}.`;
  }

  drawRow(segment) {
    const { at } = segment;
    const drawn = {
      node: (text) => html("button", { class: "link" }, text),
      rule: () => drawRule(at),
      [look.shaded ? VALUE : "prediction"]: (text) => drawPill(at, text),
    };
    const cells = this.columns.map(({ name, heading, text }) =>
      html("td", { class: name, "data-heading": heading }, (drawn[name] ?? String)(text(segment))),
    );
    const click = () => getSelection().isCollapsed && this.goTo(at);
    return html("tr", { class: isSelected(segment) ? "selected" : null, click }, cells);
  }
}
