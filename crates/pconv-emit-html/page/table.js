// The table of all functions.

import { foundFunctions, functionColumns, pickColumns, selectFunction } from "./columns.js";
import { el } from "./dom.js";
import { Grid, sortedBy } from "./grid.js";
import { go } from "./state.js";

/** @import { Column } from "./grid.js" */
/** @import { Scene } from "./types.js" */

const COLUMNS = ["self-share", "self?", "total-share", "total?", "calls?", "per-call?", "name", "file?"];
const CHANGE_COLUMNS = [
  ...["self-change", "total-change", "ratio", "self?", "total?"],
  ...["name", "base-self?", "base-total?", "calls?", "file?"],
];

export class Table {
  #grid = new Grid("Functions");
  element = el("section", { class: "view" }, this.#grid.element);
  /** @type {{inputs: unknown[], rows: number[]}} */
  #sorted = { inputs: [], rows: [] };

  /** @param {Scene} scene */
  show(scene) {
    const { measure, matches, state, selected } = scene;
    const columns = pickColumns(functionColumns(scene), measure.change ? CHANGE_COLUMNS : COLUMNS);
    // `sort=calls` is the column's usual order, and `sort=-calls` its reverse.
    const column = columns.find(({ id }) => id === state.sort.replace(/^-/, "")) ?? columns[0];
    const isReversed = state.sort.startsWith("-");
    const ascending = (column.kind === "name" || column.kind === "path") !== isReversed;

    const inputs = [measure, matches, state.sort];
    if (inputs.some((input, index) => input !== this.#sorted.inputs[index])) {
      const isNewOrder = state.sort !== this.#sorted.inputs[2];
      this.#sorted = { inputs, rows: sortedBy(foundFunctions(scene), column.value, ascending) };
      if (isNewOrder) this.#grid.element.scrollTop = 0;
    }
    const change = (/** @type {Column} */ { id }) => go({ sort: id === column.id && !isReversed ? `-${id}` : id });
    this.#grid.show({
      columns,
      rows: this.#sorted.rows,
      selected,
      empty: "No function matches the search.",
      choose: selectFunction(scene),
      sorting: { id: column.id, ascending, change },
    });
  }

  focus() {
    this.#grid.element.focus();
  }
}
