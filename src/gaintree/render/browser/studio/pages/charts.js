// The report's cut-off and charts. A choice is only tried here, until it is applied as a step.

/** @import { Answer } from "../../protocol.js" */
/** @import { Scene } from "../../tree/scene.js" */
/** @import { DecisionView } from "../../view.js" */
/** @import { Surroundings } from "./parts.js" */
import { button, html, refill } from "../../common/elements.js";
import { Charts } from "../../report/charts.js";
import { Curves } from "../../report/curves.js";
import { DecisionPanel } from "../../report/decision.js";
import { action, allow } from "../controls.js";
import { drawTables } from "./parts.js";

const TRIED = "The tree answers as before until you apply this.";

export class ChartsPage {
  /** @type {DecisionPanel | null} */
  decision = null;
  pending = html("span", { id: "pending", class: "quiet", role: "status" });
  apply = action("Apply to the tree", () => this.applyChoice(), { class: "primary" });
  likelier = button("Answer the likelier class", () =>
    this.around.client.change({ type: "decide" }),
  );

  /** @param {Surroundings} around */
  constructor(around) {
    this.around = around;
  }

  get title() {
    return this.around.workbench().tree.choice?.cutoffText ? "Cut-off and charts" : "Charts";
  }

  request = () => /** @type {const} */ ({ type: "get_charts" });

  /** @param {Answer | null} answer */
  draw(answer) {
    const earlier = this.decision;
    this.decision = null;
    if (answer?.type !== "charts_page") return null;
    const { sceneOf, selected, goTo } = this.around;
    const scene = sceneOf(answer.size);
    const { choice } = scene.view;
    const charts = new Charts({ ...answer, chartsNote: "" });
    charts.show(answer.size);
    const curves = answer.curves && new Curves(scene, answer.curves, goTo);
    refill(charts.curves, curves?.draw(scene.nodes[selected().id], true));
    const decision = choice?.cutoffText && this.drawDecision(scene, choice, charts, earlier);
    const note = html("p", { class: "quiet" }, answer.note);
    return [note, decision, drawTables(answer.tables), charts.element];
  }

  /**
   * @param {Scene} scene
   * @param {DecisionView} choice
   * @param {Charts} charts
   * @param {DecisionPanel | null} earlier
   */
  drawDecision(scene, choice, charts, earlier) {
    const decision = new DecisionPanel(scene, choice, {
      decide: (cutoff, costs) => {
        scene.chooseCutoff(cutoff, costs);
        this.follow();
      },
      ring: (chart, points) => charts.ring(chart, points),
      goTo: this.around.goTo,
    });
    this.decision = decision;
    this.likelier.hidden = choice.cutoff === null && choice.missingCosts === null;
    const buttons = html("div", { class: "line" }, this.apply, this.likelier, this.pending);
    decision.command.replaceWith(buttons);
    // A model with a cut-off keeps no costs, so those that it was chosen by stay in their fields.
    if (earlier && earlier.costs !== earlier.ownCosts && choice.cutoff !== null) {
      decision.missCost.value = String(earlier.costs.missed);
      decision.alarmCost.value = String(earlier.costs.alarms);
      decision.readCosts();
    }
    return decision.element;
  }

  follow() {
    if (!this.decision) return;
    const isTried = this.decision.scene.cutoff !== null;
    this.decision.update();
    allow(this.apply, isTried);
    this.pending.textContent = isTried ? TRIED : "";
  }

  applyChoice() {
    if (!this.decision) return;
    const { cutoff, costs } = this.decision.scene;
    this.around.client.change(costs ? { type: "decide", costs } : { type: "decide", cutoff });
  }
}
