// The form for trying a row.

const CHIPS = 8; // up to this many categories are offered as buttons
const SUGGESTIONS = 200;
const LIKELIEST = 5;
const HINTS = {
  number: "a number, such as 1234.5",
  date: "a date, such as 2024-12-31",
  duration: "a duration, such as 1 h 5 min or 1:05:00",
};

function makeField(index, column) {
  const id = `field-${index}`;
  const problem = html("p", { class: "problem", id: `${id}-problem` });
  const input = html("input", {
    id,
    spellcheck: false,
    placeholder: "blank",
    "aria-describedby": problem.id,
  });
  const kind = html("span", { class: "quiet" }, HINTS[column.kind] && column.kind);
  const choose = (label) => {
    input.value = input.value === label ? "" : label;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const chips = (column.labels.length <= CHIPS ? column.labels : []).map((label) =>
    html(
      "button",
      { type: "button", class: "chip", tabindex: -1, click: () => choose(label) },
      label,
    ),
  );
  const options = html("datalist", { id: `${id}-options` });
  const suggest = () => {
    const typed = input.value.toLowerCase();
    const found = column.labels.filter((label) => label.toLowerCase().includes(typed));
    refill(
      options,
      found.slice(0, SUGGESTIONS).map((value) => html("option", { value })),
    );
  };
  if (column.kind === "category")
    filled(input, { list: options.id, input: suggest, focus: suggest }, []);

  const readCell = cellReader(column.reading);
  const remark = (text) => (problem.textContent = text);
  const read = () => {
    const cell = readCell(input.value);
    input.setAttribute("aria-invalid", cell === undefined);
    const unseen = column.kind === "category" && cell === UNSEEN;
    remark(
      cell === undefined
        ? `Give ${HINTS[column.kind]}, or leave it empty.`
        : unseen
          ? "Training never saw this value."
          : "",
    );
    chips.forEach((chip, code) => chip.setAttribute("aria-pressed", code === cell));
    return cell;
  };
  const label = html("div", {}, html("label", { for: id }, column.name), " ", kind);
  const element = html(
    "div",
    { class: "field" },
    label,
    input,
    options,
    html("div", { class: "chips" }, chips),
    problem,
  );
  return { input, element, read, remark, problem };
}

function drawAnswer({ ends, mean, code, chances }) {
  const answer = html(
    "output",
    { id: "prediction" },
    model.regression ? html("data", { value: mean }, formatMean(mean)) : model.classes[code].name,
  );
  const heading = html("h2", {}, `${model.target}: `, answer);
  const [{ node }] = ends;
  const behind =
    ends.length > 1
      ? `Blended from ${ends.length} nodes`
      : `From node #${node.number}, ${node.rows ? `of ${formatRows(node.rows)}` : "which answers as its parent"}`;
  if (model.regression)
    return [heading, quiet(`${behind}, ${spreadOf(node)}.`), smoothingNote(node)];
  const likeliest = [...chances.keys()]
    .filter((other) => chances[other] > 0)
    .sort((a, b) => (b === code) - (a === code) || chances[b] - chances[a])
    .slice(0, LIKELIEST);
  const row = (each) => {
    const chance = html("data", { value: chances[each] }, formatShare(chances[each]));
    return [className(each), bar(chances[each], model.classes[each].colour), chance];
  };
  return [
    heading,
    quiet(`${behind}.`),
    table("chances", ["class", "", "probability"], likeliest.map(row)),
    ends.length === 1 && smoothingNote(node),
    (chosen.cutoff !== null || model.decisionText) && quiet(decisionText()),
  ];
}

function describeStep({ node, branch, cause }, typed) {
  if (!cause) return node.children[branch].condition;
  const name = titleOf(node);
  const what =
    cause === "blank" ? `${name} is blank` : `${name} is ${typed}, which was never seen here`;
  if (branch === STOP) return `${what}, so the row stops.`;
  if (branch === BLEND) return `${what}, so the row is shared among the branches.`;
  return `${what}, so the row goes with ${node.children[branch].condition}.`;
}

/** Returns a function that answers again, if there is a row to answer. */
function setUpForm(trace) {
  // In the order in which the tree first asks for them.
  const asked = new Set(nodes.filter((node) => !isLeaf(node)).map((node) => node.column));
  const fields = new Map(
    [...asked].map((index) => [index, makeField(index, model.columns[index])]),
  );
  refill(
    byId("fields"),
    [...fields.values()].map((field) => field.element),
  );

  let answered = false;
  const withdraw = (message) => {
    answered = false;
    refill(byId("answer"), quiet(message));
    refill(byId("steps"));
    trace({ visits: [], ends: [] });
  };
  const readCells = () => new Map([...fields].map(([index, field]) => [index, field.read()]));
  const update = () => {
    const cells = readCells();
    if ([...cells.values()].includes(undefined)) return withdraw("A field below cannot be read.");
    const result = predict(cells);
    const steps = result.visits.filter(({ node }) => !isLeaf(node));
    for (const { node, cause } of steps) {
      const { problem, remark } = fields.get(node.column);
      if (cause === "unseen" && !problem.textContent)
        remark(`Training never saw this value at node #${node.number}.`);
    }
    const item = (step) =>
      html("li", {}, describeStep(step, fields.get(step.node.column).input.value));
    refill(byId("answer"), drawAnswer(result));
    refill(
      byId("steps"),
      steps.length > 0 && [
        html("h3", {}, "The path"),
        html("ol", {}, steps.slice(0, LISTED).map(item)),
      ],
      andMore(steps, "more steps"),
    );
    answered = true;
    trace(result);
  };
  const prompt = "Type a row to see its answer and its path.";
  refill(byId("answer"), quiet(prompt));
  const form = byId("row");
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("show-path").addEventListener("click", update);
  form.addEventListener("reset", () => {
    for (const { input } of fields.values()) input.value = "";
    readCells();
    withdraw(prompt);
  });
  return () => answered && update();
}
