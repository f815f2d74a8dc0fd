// Joins the parts of the page.

const tabs = [...document.querySelectorAll("[role=tab]")];

function openTab(opened) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === opened);
    tab.tabIndex = tab === opened ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== opened;
  }
  byId("tree").classList.toggle("trying", opened.id === "form-tab");
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => openTab(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const next = tabs.at((index + (ARROWS[key]?.[0] ?? 0)) % tabs.length);
    if (next === tab) return;
    openTab(next);
    next.focus();
  });
});
openTab(tabs[0]);
refill(byId("legend"), drawLegend());

function goTo(node) {
  openTab(tabs[0]);
  explorer.goTo(node);
  explorer.canvas.scrollIntoView({ block: "nearest" });
  explorer.canvas.focus({ preventScroll: true });
}

function showWorksheet(node, picked) {
  refill(byId("worksheet"), drawWorksheet(node, goTo));
  if (picked) openTab(tabs[0]);
  byId("worksheet-panel").scrollTop = 0;
}

function showChosen() {
  segmentTable.update();
  decisionPanel?.update();
  for (const element of document.querySelectorAll("#size-command, #cutoff-command"))
    element.textContent = command() || "This is the saved model.";
}

/** After a slider has changed the tree's shape or its answers. */
function followSliders() {
  answerAgain();
  showWorksheet(explorer.selected.node, false);
  showChosen();
}

const sizeSlider = byId("size");
sizeSlider.max = sizes.length - 1;
sizeSlider.value = sizeSlider.max;
sizeSlider.disabled = sizes.length === 1;
showSummary(goTo);

const segmentTable = new SegmentTable(goTo);
const onCutoff = () => {
  explorer.rebuild();
  followSliders();
};
const decisionPanel = byId("decision") && new DecisionPanel(onCutoff, goTo);
showChosen();
const explorer = new Explorer(showWorksheet);
explorer.canvas.addEventListener("click", (event) => onClick(explorer, event));
explorer.canvas.addEventListener("keydown", (event) => onKey(explorer, event));
const answerAgain = setUpForm((result) => explorer.trace(result));

sizeSlider.addEventListener("input", () => {
  chooseSize(sizes[sizeSlider.value]);
  showSummary(goTo);
  explorer.touched = true;
  explorer.showMostTelling(READABLE_ZOOM);
  followSliders();
});

const commands = {
  "zoom-in": () => explorer.zoomBy(ZOOM_STEP),
  "zoom-out": () => explorer.zoomBy(1 / ZOOM_STEP),
  fit: () => explorer.fit(),
  "unfold-all": () => explorer.foldTo(new Folding(nodes, Infinity)),
  "fold-all": () => explorer.foldTo(new Folding([root])),
  turn: () => explorer.turn(),
  "to-notices": () => byId("notices").scrollIntoView({ block: "center" }),
};
for (const [id, action] of Object.entries(commands)) byId(id)?.addEventListener("click", action);

function setForPrint(printing) {
  refill(byId("printed"), printing && drawForPrint());
  segmentTable.draw(printing ? PRINTED_LEAVES : undefined);
}
addEventListener("beforeprint", () => setForPrint(true));
addEventListener("afterprint", () => setForPrint(false));
// Some browsers on phones print with neither event.
matchMedia("print").addEventListener("change", ({ matches }) => {
  if (matches !== byId("printed").hasChildNodes()) setForPrint(matches);
});
