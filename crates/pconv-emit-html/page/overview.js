// The first screen: a flame graph, and the hottest functions by total and by self.

import { foundFunctions, functionColumns, pickColumns, selectFunction } from "./columns.js";
import { el } from "./dom.js";
import { flameLayout } from "./flame.js";
import { Grid, sortedBy } from "./grid.js";
import { TreeView } from "./tree-view.js";

/** @import { Scene } from "./types.js" */

const LENGTH = 20;

export class Overview {
  #picture = new TreeView("Flame graph", flameLayout, []);
  #lists = ["total", "self"].map((figure) => ({ figure, grid: new Grid(`Hottest by ${figure}`) }));
  element = el(
    "section",
    { class: "view overview" },
    this.#picture.element,
    el("div", { class: "hottest" }, ...this.#lists.map(({ grid }) => grid.element)),
  );

  /** @param {Scene} scene */
  show(scene) {
    const { measure, selected } = scene;
    const all = functionColumns(scene);
    for (const { figure, grid } of this.#lists) {
      const ids = measure.change ? [`${figure}-change`, `${figure}?`] : [`${figure}-share`, `${figure}?`];
      const last = measure.change && figure === "total" ? "ratio?" : "calls?";
      const columns = pickColumns(all, [...ids, "name", last]);
      columns[2] = { ...columns[2], heading: `${measure.change ? "Most changed" : "Hottest"} by ${figure}` };
      const size = (/** @type {number} */ row) => Math.abs(Number(columns[0].value(row)));
      const found = foundFunctions(scene).filter((row) => !measure.change || size(row) > 0);
      const rows = sortedBy(found, size, false).slice(0, LENGTH);
      const empty = scene.matches ? "No function matches the search." : "Nothing changed.";
      grid.show({ columns, rows, selected, empty, choose: selectFunction(scene) });
    }
    this.#picture.show(scene, measure.topDown);
  }

  focus() {
    this.#lists[0].grid.element.focus();
  }
}
