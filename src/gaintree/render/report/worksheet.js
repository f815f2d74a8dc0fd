// A node's worksheet: what it is, why it was split, its branches and its counts.

const LISTED = 40; // classes, branches or steps
const CLASSES_AS_COLUMNS = 3;

const andMore = (items, what) =>
  items.length > LISTED && quiet(`And ${formatWeight(items.length - LISTED)} ${what}.`);
const scoreText = (score) => formatScore(score, model.regression);
const impurityOf = ({ impurity }) => (model.countsErrors ? formatWeight : scoreText)(impurity);
const impurityName = `${model.weighted ? "weighted " : ""}${model.impurityName}`;

function drawWorksheet(node, goTo) {
  const link = (to) => html("button", { class: "link", click: () => goTo(to) }, to.condition);
  const path = pathTo(node).slice(1);
  const share = formatShare(node.rows / root.rows);
  return [
    html("h2", {}, isLeaf(node) ? `Leaf: ${answerOf(node)}` : `Split on ${titleOf(node)}`),
    quiet(
      `Node #${node.number} · ${formatRows(node.rows)} (${share} of all) · ${impurityName} ${impurityOf(node)}`,
    ),
    figuresAt(node),
    model.regression && smoothingNote(node),
    !isLeaf(node) && [contestAt(node), branchesOf(node, link)],
    path.length > 0 && [
      html("h3", {}, "The way here"),
      path.length > LISTED && quiet(`The last ${LISTED} of ${formatWeight(path.length)} steps:`),
      html(
        "ol",
        { class: "path" },
        path.slice(-LISTED).map((step) => html("li", {}, link(step))),
      ),
    ],
    countsOf(node),
  ];
}

/** Its rate or mean, how sure that is, and what the test rows gave. */
function figuresAt(node) {
  if (!node.rows) return html("p", {}, "No training rows came here, so it answers as its parent.");
  const { low, high, testRows, testValue } = node;
  const own = look.shaded && [
    model.regression ? `Mean ${formatMean(node.mean)}` : rateText(node),
    low !== null && `; 95% interval ${formatValue(low)} to ${formatValue(high)}`,
    ". ",
    model.regression && `It predicts ${answerOf(node)} ${spreadOf(node)} (standard deviation). `,
  ];
  const what = model.regression ? "on average" : model.positive === null ? "right" : model.rateName;
  const test = testRows !== undefined && [
    `Test: ${counted(testRows, "row", "rows")}`,
    testValue != null && `, ${formatValue(testValue)} ${what}`,
    ".",
  ];
  return (own || test) && html("p", { id: "figures" }, own, test);
}

/** Why a probability or a prediction is not simply that of the node's rows, where that shows. */
function smoothingNote(node) {
  if (!node.rows) return null;
  const why =
    model.weighted && !model.onlyWeights
      ? "weighted"
      : "smoothed, so that a few rows do not sway it";
  if (model.regression) {
    const [mean, answer] = [formatMean(node.mean), answerOf(node)];
    return (
      mean !== answer &&
      quiet(`The node's rows have a mean of ${mean}. The prediction, ${answer}, is ${why}.`)
    );
  }
  const code = look.shaded ? model.positive : codeOf(node);
  const share = formatShare((amountOf(node.counts, code) ?? 0) / node.rows);
  const [chance, { name }] = [formatShare(chanceOf(node, code)), model.classes[code]];
  return (
    share !== chance &&
    quiet(`${share} of the node's rows are ${name}. The probability, ${chance}, is ${why}.`)
  );
}

function countsOf(node) {
  if (model.regression || !node.rows) return null;
  const counts = node.counts.toSorted((a, b) => b[1] - a[1]);
  const rows = counts.slice(0, LISTED).map(([code, count]) => {
    const share = count / node.rows;
    const { colour } = model.classes[code];
    return [className(code), bar(share, colour), formatWeight(count), formatShare(share)];
  });
  return [
    html("h3", {}, "Classes"),
    table("counts", ["class", "", model.onlyWeights ? "weight" : "rows", "share"], rows),
    andMore(counts, "smaller classes"),
    smoothingNote(node),
  ];
}

function contestAt({ rivals, why, byHand, searched }) {
  const reason = [html("h3", {}, "Why this split"), html("p", { id: "why" }, why)];
  if (!rivals.length) return reason;
  const best = Math.max(...rivals.map(([, , , score]) => score));
  const withGain = rivals.some(([, , gain, score]) => gain !== score);
  const rows = rivals.map(([column, threshold, gain, score, eligible], place) => {
    const won = !place && !searched;
    const verdict = won ? (byHand ? "by hand" : "chosen") : !eligible && "not eligible";
    const split = `${model.columnNames[column]}${threshold && ` <= ${threshold}`} `;
    const name = [split, verdict && html("span", { class: "tag" }, verdict)];
    return [
      name,
      ...(withGain ? [scoreText(gain)] : []),
      [scoreText(score), bar(score / best || 0)],
    ];
  });
  const headings = [
    searched ? "column alone" : "candidate",
    ...(withGain ? ["gain"] : []),
    model.scoreName,
  ];
  const left = model.nColumns - new Set(rivals.map(([column]) => column)).size;
  return [
    reason,
    table(searched ? "candidates alone" : "candidates", headings, rows),
    left > 0 &&
      html(
        "p",
        { id: "left-out", class: "quiet" },
        `${counted(left, "other column is", "other columns are")} left out, with a lower score or no split to offer here.`,
      ),
  ];
}

function branchesOf(node, link) {
  const { children } = node;
  const byClass = !model.regression && node.counts.length <= CLASSES_AS_COLUMNS;
  const codes = byClass ? node.counts.map(([code]) => code) : [];
  const summary = (child) =>
    byClass
      ? codes.map((code) => formatWeight(amountOf(child.counts, code) ?? 0))
      : [formatWeight(child.rows), answerOf(child)];
  const headings = byClass
    ? codes.map(className)
    : [model.onlyWeights ? "weight" : "rows", model.regression ? "mean" : "answer"];
  const listed = children.length > LISTED ? largestFirst(children).slice(0, LISTED) : children;
  const rows = listed.map((child) => [link(child), ...summary(child), impurityOf(child)]);
  const fate = (branch) => {
    if (branch === STOP) return `stops here, and gets ${answerOf(node)}`;
    return branch === BLEND
      ? "is shared among the branches"
      : `goes with ${children[branch].condition}`;
  };
  const category = model.columns[node.column].kind === "category";
  return [
    html("h3", {}, "Branches"),
    table("branches", ["branch", ...headings, impurityName], rows),
    andMore(children, "smaller branches"),
    quiet(
      `A blank ${fate(node.blank)}.${category ? ` Any other value ${fate(node.unseen)}.` : ""}`,
    ),
  ];
}
