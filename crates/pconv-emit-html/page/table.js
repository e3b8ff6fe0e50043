// The table of all functions.

import { go } from "./address.js";
import { functionColumns, pickColumns, selectFunction } from "./columns.js";
import { el, setOptions } from "./dom.js";
import { formatCount } from "./format.js";
import { Grid, sortedBy } from "./grid.js";
import { onKeys } from "./keys.js";
import { foundFunctions } from "./search.js";
import { Switch } from "./switch.js";

/** @import { Column } from "./grid.js" */
/** @import { Place, Scene, View } from "./types.js" */

const COLUMNS = ["name", "self-share", "self", "total-share", "total", "calls", "per-call?", "file"];
const CHANGE_COLUMNS = [
  ...["name", "self-change", "total-change", "ratio"],
  ...["base-self?", "self", "base-total?", "total", "calls", "file"],
];
const STATUSES = ["", "changed", "added", "removed", "same"];

/** @implements {View} */
export class Table {
  #grid = new Grid("Functions");
  #statuses = new Switch("Status", "status", STATUSES.map((status) => [status, "", ""]));
  /** It also has the columns for which a narrow table has no room. */
  #sortings = el("select", { "aria-label": "Sort by" });
  #toolbar = el("div", { class: "toolbar" }, this.#sortings, this.#statuses.element);
  mainPart = this.#grid.element;
  element = el("section", { class: "view table" }, this.#toolbar, this.mainPart);
  /** @type {{inputs: unknown[], rows: number[]}} */
  #sorted = { inputs: [], rows: [] };

  constructor() {
    this.#sortings.addEventListener("change", () => go({ sort: this.#sortings.value }));
    onKeys(this.#sortings, { Escape: () => this.mainPart.focus() });
  }

  /** @param {Scene} scene */
  show(scene) {
    const { measure, matches, state, selected } = scene;
    const columns = pickColumns(functionColumns(scene), measure.change ? CHANGE_COLUMNS : COLUMNS);
    // `sort=calls` is the column's usual order, and `sort=-calls` its reverse.
    const column = columns.find(({ id }) => id === state.sort.replace(/^-/, "")) ?? columns[1];
    const isReversed = state.sort.startsWith("-");
    const ascending = (column.kind === "name" || column.kind === "path") !== isReversed;

    const inputs = [measure, matches, state.sort, state.status];
    if (inputs.some((input, index) => input !== this.#sorted.inputs[index])) {
      const rows = withStatus(scene, foundFunctions(scene), state.status);
      this.#sorted = { inputs, rows: inOrder(scene, rows, column, ascending) };
      this.#showStatuses(scene);
    }
    // A comparison opens with its largest changes of either sign, which is no column's own order.
    const sortedId = measure.change && !state.sort ? "" : column.id;
    /** @type {[string, string][]} */
    const sortings = columns.map(({ id, heading }) => [id, `Sort by ${heading}`]);
    setOptions(this.#sortings, measure.change ? [["", "Largest change first"], ...sortings] : sortings, sortedId);
    const change = (/** @type {Column} */ { id }) => go({ sort: id === sortedId && !isReversed ? `-${id}` : id });
    this.#grid.show({
      columns,
      rows: this.#sorted.rows,
      selected,
      subject: [state.q, state.sort, state.status, state.event, state.own].join(),
      empty: matches ? "No function matches the search." : "None",
      choose: selectFunction(scene),
      sorting: { id: sortedId, ascending, change },
    });
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   * @returns {Place}
   */
  locate({ profile, matches }, index) {
    const place = this.#grid.locate(index);
    if (place) return place;
    if (!profile.listed.includes(index)) return { reason: "did not run in what is picked" };
    if (matches && !matches[index]) return { reason: "does not match the search", remedy: { q: "", status: "" } };
    return { reason: "has another status", remedy: { status: "" } };
  }

  order() {
    return this.#sorted.rows;
  }

  /** @param {Scene} scene */
  #showStatuses(scene) {
    this.#statuses.element.hidden = !scene.measure.change;
    this.#statuses.show(scene.state);
    const found = foundFunctions(scene);
    STATUSES.forEach((status, index) => {
      this.#statuses.buttons[index].textContent = `${formatCount(withStatus(scene, found, status).length)} ${status || "in all"}`;
    });
  }
}

/**
 * @param {Scene} scene
 * @param {number[]} rows
 * @param {Column} column
 * @param {boolean} ascending
 */
function inOrder({ measure: { change }, state }, rows, column, ascending) {
  if (!change) return sortedBy(rows, column.value, ascending);
  // Many functions have no self cost, so ties go by the change of the total.
  const byTotal = sortedBy(rows, (row) => Math.abs(change.totals.cost[row] ?? 0), false);
  // Every removed function is a saving, so by sign the smallest of them would come first.
  const bySize = !state.sort || (state.status === "removed" && column.trend !== undefined);
  return sortedBy(byTotal, bySize ? (row) => Math.abs(Number(column.value(row))) : column.value, ascending);
}

/**
 * @param {Scene} scene
 * @param {number[]} rows
 * @param {string} status
 */
function withStatus({ measure: { change } }, rows, status) {
  return change && status ? rows.filter((row) => change.status[row] === status) : rows;
}
