// The first screen: a picture beside the lists that say where the cost goes. In a comparison, the
// report of `pconv diff` takes the place of the lists.

import { el } from "./dom.js";
import { DrawingWindow } from "./drawing.js";
import { flameLayout } from "./flame.js";
import { SummaryLists } from "./summary-lists.js";
import { SummaryReport } from "./summary-report.js";
import { Switch } from "./switch.js";
import { TreeView } from "./tree-view.js";

/** @import { Place, Scene, View } from "./types.js" */

const pictureSwitch = () =>
  new Switch("Picture", "picture", [
    ["overview", "Overview", "The few functions that tell where the cost goes"],
    ["flame", "Flame graph", "Every path of calls"],
  ]);

/** @implements {View} */
export class Summary {
  #switches = [pictureSwitch(), pictureSwitch()];
  #flame = new TreeView("Flame graph", flameLayout, this.#switches[0], ({ measure }) => measure.topDown);
  #window = new DrawingWindow();
  #overview = el(
    "section",
    { class: "view" },
    el("div", { class: "toolbar" }, this.#switches[1].element, this.#window.controls),
    this.#window.element,
  );
  #lists = new SummaryLists();
  #report = new SummaryReport();
  element = el(
    "section",
    { class: "view first" },
    el("div", {}, this.#lists.element, this.#report.element, this.#overview, this.#flame.element),
  );

  get mainPart() {
    if (!this.#lists.element.hidden) return this.#lists.mainPart;
    return this.#overview.hidden ? this.#flame.mainPart : this.#window.element;
  }

  /** @param {Scene} scene */
  show(scene) {
    const { measure, state } = scene;
    this.#lists.element.hidden = measure.change !== null;
    this.#report.element.hidden = measure.change === null;
    (measure.change ? this.#report : this.#lists).show(scene);

    const overview = measure.graphs.find(({ threshold }) => threshold === null);
    const drawn = state.picture === "flame" ? undefined : overview;
    for (const each of this.#switches) {
      each.element.hidden = !overview;
      each.show(state);
    }
    this.#overview.hidden = !drawn;
    this.#flame.element.hidden = drawn !== undefined;
    if (drawn) this.#window.show(scene, drawn);
    else this.#flame.show(scene);
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   * @returns {Place}
   */
  locate(scene, index) {
    const row = scene.measure.change ? undefined : this.#lists.locate(index);
    const box = this.#overview.hidden ? this.#flame.locate(scene, index) : this.#window.locate(index);
    if (box && "scroll" in box && row && "scroll" in row) return { scroll: () => (row.scroll(), box.scroll()) };
    return box ?? row ?? { reason: "has no box in the overview", remedy: { picture: "flame" } };
  }

  /**
   * @param {Scene} scene
   * @param {(key: string) => string} rename
   */
  zoomIn(scene, rename) {
    return this.#flame.zoomIn(scene, rename);
  }
}
