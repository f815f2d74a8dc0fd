// The tree that `contents.py` wrote, with its nodes linked, as the two sliders have left it.

const model = JSON.parse(document.getElementById("data").textContent);
const { look, sizes } = model;
const { STOP, BLEND, TIE } = model.constants;
const total = (items, amount) => items.reduce((sum, item) => sum + amount(item), 0);

const nodes = model.nodes.rows.map((_, id) => ({ id, rank: sizes.length }));
for (const [fact, values] of Object.entries(model.nodes)) {
  const { starts, codes, amounts } = values;
  const pairsOf = (id) =>
    codes.slice(starts[id], starts[id + 1]).map((code, at) => [code, amounts[starts[id] + at]]);
  for (const node of nodes) node[fact] = starts ? pairsOf(node.id) : values[node.id];
}
const root = nodes[0];

// Nodes are in breadth-first order, so the counts of branches give the shape.
let nextChild = 1;
for (const node of nodes) {
  node.depth = node.parent ? node.parent.depth + 1 : 0;
  node.branches = nodes.slice(nextChild, (nextChild += node.nBranches));
  for (const child of node.branches) child.parent = node;
}
// The smaller the first subtree that has a split, the more that split tells.
sizes.forEach(({ splits }, rank) => {
  for (const id of splits) nodes[id].rank = Math.min(nodes[id].rank, rank);
});

/** The subtree that is shown, and the cut-off that overrules the model's answers, if one does. */
const chosen = { size: null, cutoff: null };

/** Gives the subtree's nodes their `children`, `number` and `leaves`. */
function chooseSize(size) {
  chosen.size = size;
  const splits = new Set(size.splits);
  const [printed, pending] = [[], [root]];
  while (pending.length) {
    const node = pending.pop();
    node.number = printed.push(node);
    node.children = splits.has(node.id) ? node.branches : [];
    for (const child of node.children.toReversed()) pending.push(child);
  }
  for (const node of printed.reverse()) node.leaves = total(node.children, (n) => n.leaves) || 1;
}
chooseSize(sizes.at(-1));

const isLeaf = (node) => !node.children.length;
const amountOf = (pairs, code) => pairs.find(([listed]) => listed === code)?.[1];
const chanceOf = ({ chances, floor }, code) => amountOf(chances, code) ?? floor;
const byCutoff = (chance, cutoff) => (chance >= cutoff - TIE ? model.positive : 1 - model.positive);
const codeOf = (node) =>
  chosen.cutoff === null ? node.answer : byCutoff(chanceOf(node, model.positive), chosen.cutoff);
const rateOf = (node) => (amountOf(node.counts, model.positive) ?? 0) / node.rows;

function formatAmount(number, spread) {
  const text = formatEstimate(number, spread);
  return model.duration ? formatDuration(Number(text.replaceAll(",", ""))) : text;
}

const formatMean = (mean) => formatAmount(mean, root.spread / 10);
const formatValue = (value) => (model.regression ? formatMean(value) : formatShare(value));
const formatRows = (rows) =>
  model.onlyWeights ? `weight ${formatWeight(rows)}` : counted(rows, "row", "rows");
const spreadOf = (node) => `± ${formatAmount(node.spread)}`;
const answerOf = (node) =>
  model.regression ? formatMean(node.answer) : model.classes[codeOf(node)].name;
const titleOf = (node) => (isLeaf(node) ? answerOf(node) : model.columns[node.column].name);
const colourOf = (node) => node.shade ?? model.classes[codeOf(node)].colour;
const largestFirst = (some) => some.toSorted((a, b) => b.rows - a.rows);

/** The nodes from the root down to this one. */
function pathTo(node) {
  const path = [];
  for (let step = node; step; step = step.parent) path.push(step);
  return path.reverse();
}

/** What just the rows that end at a node meet. `brief` names only blanks that training had. */
function termsOf(node, brief = false) {
  const last = new Map(
    pathTo(node)
      .slice(1)
      .map((step) => [step.parent.column, step.term]),
  );
  if (!isLeaf(node)) last.set(node.column, node.stopTerm);
  const terms = [...last.values()].filter(Boolean).map(([text, hasOr, unmet]) => {
    if (!(brief && unmet && hasOr)) return [text, hasOr];
    return [text.replace(/ or blank$/, ""), text.endsWith(" or unseen or blank")];
  });
  return terms.map(([text, hasOr]) => (hasOr && terms.length > 1 ? `(${text})` : text));
}

const ruleOf = (node) => termsOf(node).join(" and ") || "all rows";

const decisionText = () =>
  chosen.cutoff === null
    ? model.decisionText
    : `The answer is ${model.classes[model.positive].name} where its ${model.weighted ? "weighted " : ""}` +
      `probability is at least ${Number((chosen.cutoff * 100).toPrecision(10))}%.`;

/** What turns the saved model into the one that is shown. */
function command() {
  const flags = [
    chosen.size !== sizes.at(-1) && `--max-leaves ${chosen.size.leaves}`,
    chosen.cutoff !== null && `--cutoff ${chosen.cutoff}`,
  ].filter(Boolean);
  return flags.length ? `gaintree export model.json ${flags.join(" ")} -o chosen.json` : "";
}
