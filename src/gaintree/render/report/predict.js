// Walks a row down the tree, as `Model.predict` does.

/** The branch that a cell takes, and whether it took it for being "blank" or "unseen". */
function branchOf(node, cell) {
  if (cell === BLANK) return [node.blank, "blank"];
  if (model.columns[node.column].kind !== "category")
    return [node.cuts.filter((cut) => cell > Number(cut)).length];
  const branch = amountOf(node.routes, cell);
  return branch === undefined ? [node.unseen, "unseen"] : [branch];
}

/** Each node that a row visits, with its share of the row and the branch that it takes there. */
function walk(cells) {
  const visits = [{ node: root, share: 1 }];
  for (const visit of visits) {
    const { node, share } = visit;
    [visit.branch, visit.cause] = isLeaf(node) ? [STOP] : branchOf(node, cells.get(node.column));
    if (visit.branch === BLEND) {
      for (const child of node.children) {
        if (child.blendShare) visits.push({ node: child, share: share * child.blendShare });
      }
    } else if (visit.branch !== STOP) {
      visits.push({ node: node.children[visit.branch], share });
    }
  }
  return visits;
}

const costPairs = new Map(
  model.costs?.pairs.map(([actual, said, cost]) => [`${actual} ${said}`, cost]),
);
const missingCosts = new Map(model.costs?.missing);
const costOf = (actual, said) =>
  costPairs.get(`${actual} ${said}`) ?? (actual === said ? 0 : (missingCosts.get(actual) ?? 1));

/** As `Decision.choose`. */
function choose(chances) {
  const cutoff = chosen.cutoff ?? model.cutoff;
  if (cutoff !== null) return byCutoff(chances[model.positive], cutoff);
  if (!model.costs) {
    const least = Math.max(...chances) - TIE;
    return chances.findIndex((chance) => chance >= least);
  }
  const codes = [...chances.keys()];
  const costs = codes.map((said) => total(codes, (code) => chances[code] * costOf(code, said)));
  const most = Math.min(...costs) + TIE * Math.max(...costs);
  return costs.findIndex((cost) => cost <= most);
}

function predict(cells) {
  const visits = walk(cells);
  const ends = visits.filter((visit) => visit.branch === STOP);
  if (model.regression) return { visits, ends, mean: total(ends, (e) => e.share * e.node.answer) };
  const evenly = total(ends, ({ node, share }) => share * node.floor);
  const chances = model.classes.map(() => evenly);
  for (const { node, share } of ends) {
    for (const [code, chance] of node.chances) chances[code] += share * (chance - node.floor);
  }
  const blended = visits.some((visit) => visit.branch === BLEND);
  return { visits, ends, code: blended ? choose(chances) : codeOf(ends[0].node), chances };
}
