// The Callers & callees view: all paths to the selected function above it, and all paths from it below.

import { functionColumns, pickColumns, selectFunction } from "./columns.js";
import { el } from "./dom.js";
import { functionFigures, nodeFigure } from "./figures.js";
import { FramePicture } from "./frame-picture.js";
import { Grid, sortedBy } from "./grid.js";
import { mergedCallees, mergedCallers } from "./merged.js";
import { foundFunctions } from "./search.js";
import { absenceFromTree, showTreeNote, sideSwitch } from "./tree-view.js";
import { Tree } from "./tree.js";

/** @import { Place, Scene, View } from "./types.js" */

/** Frames that hold less of a function's total than this get a remark. */
const NEARLY_ALL = 0.95;

/** @implements {View} */
export class Sandwich {
  /** @type {FramePicture} */
  #callers = new FramePicture("Merged callers", true, () => this.#callees.stepAway());
  /** @type {FramePicture} */
  #callees = new FramePicture("Merged callees", false, () => this.#callers.stepAway());
  #sides = sideSwitch();
  #figure = el("output");
  #note = el("span", { class: "note" });
  #pictures = el(
    "section",
    { class: "view" },
    el("div", { class: "toolbar" }, this.#sides.element, this.#figure, this.#note),
    this.#callers.element,
    el("p", { class: "between" }, "↑ Its callers", el("span", {}, "↓ Its callees")),
    this.#callees.element,
  );
  /** With nothing selected, the view lists the functions to choose from. */
  #list = new Grid("Functions to choose from", false);
  #choice = el(
    "section",
    { class: "view" },
    el("div", { class: "toolbar" }, el("span", { class: "place" }, "Choose a function to see all its callers and callees.")),
    this.#list.element,
  );
  element = el("section", { class: "view sandwich" }, this.#choice, this.#pictures);
  /** @type {{inputs: unknown[], callers: Tree, callees: Tree} | undefined} */
  #merged;

  get mainPart() {
    return this.#pictures.hidden ? this.#list.element : this.#callees.element;
  }

  /** @param {Scene} scene */
  show(scene) {
    const merged = scene.selected < 0 ? undefined : this.#merge(scene);
    const hasFrames = merged !== undefined && merged.callees.sizes[0] > 0;
    this.#pictures.hidden = !hasFrames;
    this.#choice.hidden = hasFrames;
    if (!hasFrames) return this.#showList(scene);

    const { measure, state, selected } = scene;
    const { callers, callees } = merged;
    this.#sides.element.hidden = !measure.change;
    this.#sides.show(state);
    this.#figure.textContent = functionFigures(scene, selected)[0].join(" ");
    showTreeNote(this.#note, callees.data, measure.change !== null);
    const total = Math.abs(measure.totals.cost[selected] ?? 0);
    if (Math.abs(callees.data.weights.cost[0]) < NEARLY_ALL * total) {
      this.#figure.append(`. The frames in this page hold only ${nodeFigure(scene, callees, 0)}; the panel lists all its calls.`);
    }
    this.#callers.show(scene, callers);
    this.#callees.show(scene, callees);
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   * @returns {Place}
   */
  locate(scene, index) {
    if (!this.#pictures.hidden) return { scroll() {} };
    if (index === scene.selected && this.#merged) return absenceFromTree(scene, this.#merged.callees, index);
    return this.#list.locate(index) ?? { reason: "is not listed" };
  }

  /** @param {Scene} scene */
  #merge({ profile, measure, selected, state }) {
    const inputs = [measure, selected, state.side];
    if (!this.#merged || inputs.some((input, at) => input !== this.#merged?.inputs[at])) {
      const whole = new Tree(profile, measure.topDown, false);
      const [callers, callees] = [mergedCallers, mergedCallees].map(
        (merge) => new Tree(profile, merge(measure, whole, selected), state.side === "base"),
      );
      this.#merged = { inputs, callers, callees };
    }
    return this.#merged;
  }

  /** @param {Scene} scene */
  #showList(scene) {
    const { measure, state, selected } = scene;
    const ids = measure.change ? ["total-change", "total", "name"] : ["total-share", "total", "self", "name", "file?"];
    const columns = pickColumns(functionColumns(scene), ids);
    this.#list.show({
      columns,
      rows: sortedBy(foundFunctions(scene), (row) => Math.abs(Number(columns[0].value(row))), false),
      selected,
      subject: [state.q, state.event, state.own].join(),
      empty: "No function matches the search.",
      choose: selectFunction(scene),
    });
  }
}
