// On paper the whole tree is drawn, in as many parts as it takes for each to be read.

const PAPER_SIZE = [700, 820]; // what is free on a page of A4 or Letter, in CSS pixels
const PAPER_ZOOM = 0.72;
const PRINTED_BRANCHES = 10; // of one node in one part
const PRINTED_LEAVES = 2000;

const zoomOnPaper = (size) => Math.min(...axes((axis) => PAPER_SIZE[axis] / size[axis]), 1);

/** The most that fits below some branches of a node, whichever way it grows. */
function partBelow(top, branches) {
  const parts = [false, true].map((sideways) => {
    const open = new Set([top]);
    const boxesNow = () =>
      boxesBelow(
        top,
        (node) => open.has(node),
        (node) => [node === top ? branches : node.children, []],
      );
    const fits = (boxes) =>
      boxes.every(({ below }) => below.length <= PRINTED_BRANCHES) &&
      zoomOnPaper(arrange(boxes, sideways)) >= PAPER_ZOOM;
    const boxes = openMostTelling(open, boxesNow, fits, Infinity);
    return { boxes, size: arrange(boxes, sideways) };
  });
  const worth = ({ boxes, size }) => boxes.length * Math.min(zoomOnPaper(size) / PAPER_ZOOM, 1);
  return worth(parts[1]) > worth(parts[0]) ? parts[1] : parts[0];
}

function drawPart({ boxes, size }) {
  const [width, height] = size.map((length) => length + 2 * HANDLE_ROOM + 30);
  const picture = svg(
    "svg",
    {
      viewBox: `${-HANDLE_ROOM} -4 ${width} ${height}`,
      width: width * zoomOnPaper([width, height]),
      "font-family": look.family,
    },
    boxes.slice(1).map((box) => drawEdge(box, false)),
    boxes.map((box) =>
      svg(
        "g",
        { class: box.folded ? "folded" : null },
        box.above && drawLabel(box),
        drawCard(box),
        box.folded && drawHandle(box),
      ),
    ),
  );
  const { node } = boxes[0];
  return html("figure", {}, node.parent && html("h3", {}, `Below node #${node.number}`), picture);
}

function drawForPrint() {
  const [parts, pending] = [[], [root]];
  let leaves = 0;
  while (pending.length && leaves < PRINTED_LEAVES) {
    const top = pending.pop();
    const folded = [];
    for (
      let from = 0;
      from < (top.children.length || 1) && leaves < PRINTED_LEAVES;
      from += PRINTED_BRANCHES
    ) {
      const part = partBelow(top, top.children.slice(from, from + PRINTED_BRANCHES));
      parts.push(drawPart(part));
      leaves += part.boxes.filter(({ node }) => isLeaf(node)).length;
      folded.push(...part.boxes.filter((box) => box.folded).map(({ node }) => node));
    }
    pending.push(...folded.sort((a, b) => b.number - a.number));
  }
  const notes = [
    decisionText(),
    parts.length > 1 && "The tree goes on below each dashed card, under that node's number.",
    leaves < root.leaves &&
      `Only the first ${formatWeight(leaves)} of its ${formatWeight(root.leaves)} leaves are printed; the size slider gives a smaller tree.`,
    command() && `This tree is from: ${command()}`,
  ];
  const heading = [
    html("h2", {}, "The tree"),
    html("div", { class: "legend" }, drawLegend()),
    quiet(notes.filter(Boolean).join(" ")),
  ];
  parts[0].prepend(...heading);
  return parts;
}
