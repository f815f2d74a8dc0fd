// A view of a tree, as the sliders have left it: its shape, its answers and its figures.

/** @import { Card, SizeView, Term, TreeView, WorksheetView } from "../view.js" */
/** @import { Box } from "./folding.js" */
/** @import { TreeNode } from "./nodes.js" */
import { counted, formatShare } from "../common/formats.js";
import { Figure, Painter, RULE } from "./figures.js";
import { arrange } from "./layout.js";
import { isLeaf, linkedNodes, pathTo, showSubtree } from "./nodes.js";

/** Probabilities that are this close are equal. */
export const TIE = 1e-9;

/**
 * The number that some pairs give for a key, if they list it.
 * @param {[number, number][]} pairs
 * @param {number} key
 */
export const lookUp = (pairs, key) => pairs.find(([listed]) => listed === key)?.[1];

export class Scene {
  /** @type {number | null} A cut-off that overrules the model's answers. */
  cutoff = null;
  /** @type {[number, number] | null} The costs of a miss and a false alarm, if they set it. */
  costs = null;
  /** @type {Map<string, Figure>} Finding where to fold lays out the same boxes many times. */
  painted = new Map();

  /** @param {TreeView} view */
  constructor(view) {
    this.view = view;
    this.painter = new Painter(view.look);
    this.family = view.look.family;
    this.maxBranches = view.look.maxBranches;
    this.nodes = linkedNodes(
      view.nodes.map(({ description, split }) => ({
        nBranches: split?.nBranches ?? 0,
        rows: view.descriptions[description].rows,
        rank: split?.rank ?? view.nodes.length,
      })),
    );
    this.root = this.nodes[0];
    /** The subtree that is shown. Only a report has sizes. */
    this.size = view.sizes[view.sizes.length - 1];
  }

  /** @param {SizeView} size */
  chooseSize(size) {
    const splits = new Set(size.splits);
    this.size = size;
    showSubtree(this.root, (node) => {
      node.rows = this.descriptionOf(node).rows;
      if (!splits.has(node.id)) return [];
      const isJoined = (this.factsOf(node).split?.nBranches ?? 0) < node.branches.length;
      return isJoined ? node.branches.filter(({ id }) => id in size.replaced) : node.branches;
    });
    this.painted.clear();
  }

  /**
   * @param {number | null} cutoff
   * @param {[number, number] | null} costs
   */
  chooseCutoff(cutoff, costs = null) {
    this.cutoff = cutoff;
    this.costs = costs;
    this.painted.clear();
  }

  /**
   * Takes the words of a node's worksheet into a view that came without them.
   * @param {TreeNode} node
   * @param {WorksheetView} worksheet
   */
  addWorksheet(node, { descriptions, why }) {
    const { view } = this;
    for (const [id, description] of Object.entries(descriptions)) {
      view.nodes[Number(id)].description = view.descriptions.push(description) - 1;
    }
    const { split } = view.nodes[node.id];
    if (split) split.why = why;
  }

  /** The cut-off that was chosen, or else that of the subtree that is shown, if it has one. */
  get cutoffInForce() {
    return this.cutoff ?? this.size?.cutoff ?? this.view.choice?.cutoff ?? null;
  }

  /** @param {TreeNode} node */
  factsOf(node) {
    return this.size?.replaced[node.id] ?? this.view.nodes[node.id];
  }

  /** @param {TreeNode} node */
  descriptionOf(node) {
    return this.view.descriptions[this.factsOf(node).description];
  }

  /**
   * A node's split, or null if it is a leaf of the subtree that is shown.
   * @param {TreeNode} node
   */
  splitOf(node) {
    return isLeaf(node) ? null : this.factsOf(node).split;
  }

  /**
   * The probability that a node gives the positive class.
   * @param {TreeNode} node
   */
  chanceOf(node) {
    const { estimates, floor } = this.descriptionOf(node);
    return lookUp(estimates, this.view.choice?.positive ?? 0) ?? floor;
  }

  /** @param {TreeNode} node */
  answerOf(node) {
    const { answer, otherAnswer } = this.descriptionOf(node);
    const cutoff = this.cutoffInForce;
    if (cutoff === null || !otherAnswer) return answer;
    const reachesCutoff = this.chanceOf(node) >= cutoff - TIE;
    const isPositive = answer.value === this.view.choice?.positive;
    return reachesCutoff === isPositive ? answer : otherAnswer;
  }

  /**
   * Whether a node answers with the positive class.
   * @param {TreeNode} node
   */
  selects(node) {
    return this.answerOf(node).value === this.view.choice?.positive;
  }

  /**
   * Whether every node below this one gives its answer.
   * @param {TreeNode} node
   */
  answersAlike(node) {
    const { value } = this.answerOf(node);
    const below = [...node.children];
    for (const each of below) {
      if (this.answerOf(each).value !== value) return false;
      for (const child of each.children) below.push(child);
    }
    return true;
  }

  /**
   * A split's column, or a leaf's answer.
   * @param {TreeNode} node
   */
  titleOf(node) {
    const split = this.splitOf(node);
    return split ? this.view.columns[split.column].name : this.answerOf(node).text;
  }

  /**
   * What just the rows that end at a node meet: the last term of each column on its path.
   * @param {TreeNode} node
   * @param {boolean} passing Whether to take in the rows that go on below it.
   * @returns {Term[]}
   */
  termsOf(node, passing = false) {
    const last = new Map();
    for (const step of pathTo(node)) {
      if (step.parent) last.set(this.splitOf(step.parent)?.column, this.factsOf(step).term);
    }
    const split = this.splitOf(node);
    if (split && !passing) last.set(split.column, split.stopTerm);
    return [...last.values()].filter(Boolean);
  }

  /**
   * The name that the user gave a node. That of a split is not for the few rows that end there.
   * @param {TreeNode} node
   * @param {boolean} passing Whether to take in the rows that go on below it.
   */
  nameOf(node, passing = false) {
    return passing || isLeaf(node) ? this.descriptionOf(node).name : "";
  }

  /** @param {TreeNode} node */
  ruleOf(node) {
    const texts = this.termsOf(node).map(([words, aside]) => words + aside);
    return texts.join(" and ") || "all rows";
  }

  /**
   * A node's rule as `segments` writes it, such as `age > 30`.
   * @param {TreeNode} node
   */
  ruleInSigns(node) {
    const terms = this.termsOf(node);
    const texts = terms.map(([, , signs, hasAlternatives]) =>
      hasAlternatives && terms.length > 1 ? `(${signs})` : signs,
    );
    return texts.join(" and ") || "all rows";
  }

  /**
   * The colour of the edge into a box: that of a class which stands out there, or else grey.
   * @param {Box} box
   */
  edgeColour({ node, gathered }) {
    const hasClassColours = this.view.legend.ramp.length === 0;
    const standsOut = isLeaf(node) ? hasClassColours : this.descriptionOf(node).tintsEdge;
    return standsOut && !gathered ? this.answerOf(node).colour : RULE;
  }

  /** @param {Box} box */
  card(box) {
    if (box.gathered) return this.painter.card(this.gatheredCard(box), "", RULE, []);
    return this.remembered(`card ${box.key} ${box.folded}`, () => {
      const { node } = box;
      const { split, folded, mix } = this.descriptionOf(node);
      const answer = this.answerOf(node);
      const asFolded = () => (this.answersAlike(node) ? answer.card : folded);
      const asSplit = box.folded ? asFolded() : split;
      const card = isLeaf(node) ? answer.card : (asSplit ?? answer.card);
      const classes = mix.map(([code, , share]) => ({
        colour: this.view.outputs[code].colour,
        share,
      }));
      return this.painter.card(card, `#${node.number}`, answer.colour, classes);
    });
  }

  /**
   * The card for the smallest branches of a wide node. Only the browser knows which those are.
   * @param {Box} box
   * @returns {Card}
   */
  gatheredCard({ gathered = [], rows }) {
    const share = this.view.legend.ramp.length ? ` · ${formatShare(rows / this.root.rows)}` : "";
    const title = counted(gathered.length, "more branch", "more branches");
    return ["none", [title], [["muted", counted(rows, "row", "rows") + share, "", ""]]];
  }

  /** @param {Box} box */
  label({ key, node, above, gathered }) {
    if (!above) return new Figure(0, 0);
    const lines = gathered ? ["others"] : this.factsOf(node).label;
    return this.remembered(`label ${key}`, () => this.painter.label(lines));
  }

  /**
   * @param {string} key
   * @param {() => Figure} paint
   */
  remembered(key, paint) {
    const figure = this.painted.get(key) ?? paint();
    this.painted.set(key, figure);
    return figure;
  }

  /**
   * @param {Box[]} boxes
   * @param {boolean} sideways
   */
  arrange(boxes, sideways) {
    /** @param {Box} box */
    const sizesOf = (box) => ({ card: this.card(box).size, label: this.label(box).size });
    return arrange(boxes, sizesOf, this.view.look.spacing, this.root.rows, sideways);
  }
}
