// What follows the size slider besides the tree and the segments: findings, charts, importances.

function drawStandingOut(goTo) {
  const segments = segmentsOf(chosen.size);
  return chosen.size.standingOut.map((place) => {
    const segment = segments[place];
    const { at, rows, share } = segment;
    const value = segment[VALUE] === null ? "–" : formatValue(segment[VALUE]);
    const what = model.regression
      ? ""
      : ` ${model.positive === null ? model.classes[codeOf(at)].short : model.rateName}`;
    const tested = segment[`new_${VALUE}`];
    const colour = look.shaded || model.positive === null;
    return html(
      "li",
      {},
      html(
        "button",
        { click: () => goTo(at), title: ruleOf(at) },
        html(
          "span",
          { class: "who" },
          colour ? drawPill(at, value + what) : html("span", { class: "pill" }, value + what),
          html("span", { class: "quiet" }, `${formatRows(rows)} · ${formatShare(share)}`),
        ),
        drawRule(at, true),
        html(
          "span",
          { class: "sureness quiet" },
          segment.low != null &&
            html("span", {}, `95%: ${formatValue(segment.low)} – ${formatValue(segment.high)}`),
          tested != null && html("span", {}, `test: ${formatValue(tested)}`),
        ),
      ),
    );
  });
}

function drawImportances() {
  const { importances } = chosen.size;
  const rows = importances.map(([name, share]) => [
    name,
    bar(share / importances[0][1]),
    formatShare(share),
  ]);
  const unused = model.nColumns - rows.length;
  return [
    table("importances", ["column", "", "share"], rows),
    unused > 0 && quiet(`0% for ${counted(unused, "other column", "other columns")}.`),
  ];
}

/** Rings points of a chart. Each is from 0 to 1 across and up its plot. */
function ring(name, points) {
  const chart = document.querySelector(`.chart.${name}`);
  if (!chart) return;
  const { x, y, width, height } = chart.querySelector(".plot");
  for (const old of chart.querySelectorAll(".ring")) old.remove();
  for (const [across, up] of points.filter((point) => point.every(Number.isFinite))) {
    const cx = x.baseVal.value + across * width.baseVal.value;
    const cy = y.baseVal.value + (1 - up) * height.baseVal.value;
    chart.append(svg("circle", { class: "ring", cx, cy, r: 6 }));
  }
}

function showSummary(goTo) {
  const { size } = chosen;
  byId("lead").textContent = size.lead;
  document.querySelectorAll(".finding").forEach(({ children }, place) => {
    size.findings[place].forEach((text, part) => (children[part].textContent = text));
  });
  refill(document.querySelector("#standing-out ul"), drawStandingOut(goTo));
  refill(byId("importances"), drawImportances());

  const leaves = counted(size.leaves, "leaf", "leaves");
  const scores = size.trials.toReversed().map(({ name, score }) => ` · ${name} ${score}`);
  refill(byId("size-text"), html("strong", {}, leaves), scores);
  byId("size").setAttribute("aria-valuetext", leaves);
  for (const marks of document.querySelectorAll("[data-size]"))
    marks.classList.toggle("shown", Number(marks.dataset.size) === size.leaves);
  const axes = document.querySelector(".chart.sizes .plot")?.dataset;
  if (!axes) return;
  const up = (skill) => (skill - axes.bottom) / (axes.top - axes.bottom);
  ring(
    "sizes",
    size.trials.map(({ skill }) => [Math.log(size.leaves) / Math.log(axes.right), up(skill)]),
  );
}
