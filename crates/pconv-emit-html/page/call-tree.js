// The Call tree view: the frames of the flame graph, as a table whose rows open.

import { go } from "./address.js";
import { CallTreeRows, Openings } from "./call-tree-rows.js";
import { changeColumn, costColumn, nameColumn, optional, shareColumn } from "./columns.js";
import { el } from "./dom.js";
import { nodeCosts } from "./figures.js";
import { directionSwitch, stacksOf } from "./flame.js";
import { counted, markOf } from "./format.js";
import { Grid } from "./grid.js";
import { Switch } from "./switch.js";
import { absenceFromTree, showTreeNote } from "./tree-view.js";
import { Tree } from "./tree.js";

/** @import { TreeRow } from "./call-tree-rows.js" */
/** @import { Column } from "./grid.js" */
/** @import { Place, Scene, View } from "./types.js" */

const TOTAL_HELP = "Cost of the stacks that take this path";
const SELF_HELP = "Cost of the stacks that end here";

/** @implements {View} */
export class CallTree {
  #grid = new Grid("Call tree", true, {
    ArrowRight: () => this.#atCursor((row) => this.#goIn(row)),
    ArrowLeft: () => this.#atCursor((row) => this.#goOut(row)),
    Enter: () => this.#atCursor((row) => (row.first === row.node ? this.#toggle(row) : this.#unfold(row))),
    "*": () => this.#atCursor(({ node }) => this.#change((frames) => frames.openHotPath(node))),
  });
  #direction = directionSwitch();
  #folding = new Switch("Libraries", "fold", [
    ["", "Fold libraries", "Leave out library frames that only pass their cost on"],
    ["none", "Every frame", "Give every frame a row"],
  ]);
  #note = el("span", { class: "note" });
  mainPart = this.#grid.element;
  element = el(
    "section",
    { class: "view call-tree" },
    el("div", { class: "toolbar" }, this.#direction.element, this.#folding.element, this.#note),
    this.mainPart,
  );
  #openings = { topDown: new Openings(), bottomUp: new Openings() };
  /** @type {{scene: Scene, frames: CallTreeRows, figures: Column[]} | undefined} */
  #shown;
  /** @type {Map<number, TreeRow>} */
  #rows = new Map();
  /** Of the frames of the selected function, the key of the one that the user is at. */
  #chosenKey = "";

  constructor() {
    this.mainPart.setAttribute("role", "treegrid");
  }

  /** @param {Scene} scene */
  show(scene) {
    const { profile, state } = scene;
    const data = stacksOf(scene);
    const folds = state.fold !== "none";
    let { frames, figures } = this.#shown ?? {};
    if (!frames || !figures || frames.tree.data !== data || frames.folds !== folds) {
      const direction = state.stacks === "bottom-up" ? "bottomUp" : "topDown";
      frames = new CallTreeRows(new Tree(profile, data, false), this.#openings[direction], folds, direction);
      figures = figureColumns(scene, frames.tree);
    }
    this.#shown = { scene, frames, figures };
    this.#direction.show(state);
    this.#folding.show(state);
    showTreeNote(this.#note, data, false);
    this.#showRows();
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   * @returns {Place}
   */
  locate(scene, index) {
    if (!this.#shown) return { reason: "is not listed" };
    const { frames } = this.#shown;
    const node = this.#nodeOf(index);
    if (node < 0) return absenceFromTree(scene, frames.tree, index);
    const scroll = () => {
      if (!this.#rows.has(node)) this.#change(() => frames.reveal(node));
      const place = this.#grid.locate(node);
      if (place && "scroll" in place) place.scroll();
    };
    return { scroll };
  }

  /**
   * The frame that stands for a function: the one that the user went to, or else its hottest.
   * @param {number} index
   */
  #nodeOf(index) {
    if (!this.#shown || index < 0) return -1;
    const { frames } = this.#shown;
    const chosen = frames.tree.nodeWithKey(this.#chosenKey);
    return frames.tree.data.item[chosen] === index ? chosen : frames.hottestOf(index);
  }

  #showRows() {
    if (!this.#shown) return;
    const { scene, frames, figures } = this.#shown;
    const { state, matches } = scene;
    const rows = (this.#rows = frames.list());
    const rowOf = (/** @type {number} */ node) => /** @type {TreeRow} */ (rows.get(node));
    const deepest = [...rows.values()].reduce((most, { level }) => Math.max(most, level), 1);
    this.element.style.setProperty("--deepest", `${deepest}`);
    this.#grid.show({
      columns: [...figures, frameColumn(scene, frames.tree, rowOf)],
      rows: [...rows.keys()],
      selected: this.#nodeOf(scene.selected),
      subject: [state.stacks, state.event, state.own, state.filters].join(),
      empty: "None",
      attributes: (node) => ({
        "aria-level": `${rowOf(node).level + 1}`,
        ...(rowOf(node).isOpen === undefined ? {} : { "aria-expanded": `${rowOf(node).isOpen}` }),
        ...(matches ? { "data-found": `${matches[frames.tree.data.item[node]] === 1}` } : {}),
      }),
      choose: (node, isStep) => this.#choose(node, isStep),
      press: (node, target) => this.#press(rowOf(node), target),
    });
  }

  /**
   * @param {number} node
   * @param {boolean} isStep
   */
  #choose(node, isStep) {
    if (!this.#shown) return;
    const { tree } = this.#shown.frames;
    const item = tree.data.item[node];
    this.#chosenKey = tree.keyOf(node);
    go({ fn: item < 0 ? "" : tree.profile.keyOf(item) }, isStep ? "arrows" : "");
    // Another frame of the same function changes nothing in the address.
    this.#showRows();
  }

  /**
   * @param {TreeRow} row
   * @param {Element} target
   */
  #press(row, target) {
    if (target.closest(".folded")) this.#unfold(row);
    else if (target.closest(".twisty") && row.isOpen !== undefined) this.#toggle(row);
    else return false;
    return true;
  }

  /** @param {(row: TreeRow) => void} action */
  #atCursor(action) {
    const [top] = this.#rows.keys();
    const row = this.#rows.get(this.#grid.cursorRow ?? -1);
    if (row) action(row);
    else if (top !== undefined) this.#grid.stepTo(top);
  }

  /** @param {(frames: CallTreeRows) => void} edit */
  #change(edit) {
    if (this.#shown) edit(this.#shown.frames);
    this.#showRows();
  }

  /** @param {TreeRow} row */
  #toggle({ node, isOpen }) {
    this.#change((frames) => frames.setOpen(node, !isOpen));
  }

  /** @param {TreeRow} row */
  #unfold(row) {
    this.#change((frames) => frames.unfold(row));
  }

  /** @param {TreeRow} row */
  #goIn(row) {
    const firstChild = [...this.#rows.values()].find(({ parent }) => parent === row.node);
    if (firstChild) this.#grid.stepTo(firstChild.node);
    else this.#toggle(row);
  }

  /** @param {TreeRow} row */
  #goOut(row) {
    if (row.isOpen) this.#toggle(row);
    else if (row.parent > 0) this.#grid.stepTo(row.parent);
  }
}

/**
 * @param {Scene} scene
 * @param {Tree} tree
 */
function figureColumns({ measure, state }, tree) {
  const { isEstimate, depth, item, base, change } = tree.data;
  const marks = isEstimate ? "~".repeat(depth.length) : "";
  const totals = { cost: nodeCosts(measure, tree), marks };
  if (base && change) {
    return [
      changeColumn(measure, { cost: change, marks }, { id: "total-change", heading: "Δ Total", help: TOTAL_HELP }),
      optional(costColumn(measure, { cost: base.cost, marks }, { id: "base-total", heading: "Base total" })),
      costColumn(measure, totals, { id: "total", heading: "Total", help: TOTAL_HELP }),
    ];
  }
  if (state.stacks === "bottom-up") {
    const help = "The part of the top row's self cost that is reached along this path";
    // A top row is a function's whole self cost, which may be known where paths are not.
    totals.marks = depth.map((level, node) => (level === 1 ? markOf(measure.self, item[node]) : marks[node]) || " ").join("");
    return [
      shareColumn(measure, totals, { id: "total-share", heading: "Self %", help }),
      costColumn(measure, totals, { id: "total", heading: "Self", help }),
    ];
  }
  const selfCosts = { cost: tree.selfCosts().map((cost) => cost || null), marks };
  return [
    shareColumn(measure, totals, { id: "total-share", heading: "Total %", help: TOTAL_HELP }),
    costColumn(measure, totals, { id: "total", heading: "Total", help: TOTAL_HELP }),
    costColumn(measure, selfCosts, { id: "self", heading: "Self", help: SELF_HELP }),
  ];
}

/**
 * @param {Scene} scene
 * @param {Tree} tree
 * @param {(node: number) => TreeRow} rowOf
 * @returns {Column}
 */
function frameColumn(scene, tree, rowOf) {
  const { item, depth } = tree.data;
  const heading = scene.state.stacks === "bottom-up" ? "Function, and under it its callers" : "Function, and under it what it calls";
  const names = nameColumn(scene, heading, (node) => item[node]);
  const parts = (/** @type {number} */ node) => {
    const { level, first } = rowOf(node);
    const indent = el("span", { class: "indent" });
    indent.style.setProperty("--level", `${level}`);
    const before = [indent, el("span", { class: "twisty", "data-repeats": "" })];
    const folded = depth[node] - depth[first];
    const title = `Show ${counted(folded, "library frame")} before this one (Enter)`;
    if (folded) before.push(el("span", { class: "folded", role: "button", title, "data-count": `${folded}` }));
    return [...before, ...(item[node] < 0 ? [el("i", {}, tree.label(node))] : (names.parts?.(node) ?? []))];
  };
  const title = (/** @type {number} */ node) => (item[node] < 0 ? "" : (names.title?.(node) ?? ""));
  return { ...names, text: (node) => tree.label(node), title, parts, leastWidth: 240 };
}
