// The columns that tables of functions and calls are made of.

import { go } from "./address.js";
import { el } from "./dom.js";
import { costPerCall } from "./figures.js";
import { formatChange, formatCost, formatCount, formatPercent, markOf, shareOf, signed } from "./format.js";

/** @import { Column } from "./grid.js" */
/** @import { Costs, Measure } from "./data.js" */
/** @import { Scene } from "./types.js" */

const SELF_HELP = "Cost in the function itself. ~ marks an estimate";
const TOTAL_HELP = "Cost while the function is anywhere on the stack, counted once. ~ marks an estimate";

/**
 * Costs sort by their size, as in `pconv top`, so that memory freed ranks with memory taken.
 * @param {number | null} cost
 */
const magnitude = (cost) => (cost === null ? null : Math.abs(cost));

/**
 * @param {Measure} measure
 * @param {Costs} totals
 * @param {{id: string, heading: string, help?: string}} names
 * @returns {Column}
 */
export function costColumn(measure, totals, names) {
  const text = (/** @type {number} */ row) =>
    totals.cost[row] === null ? "" : markOf(totals, row) + formatCost(measure, totals.cost[row]);
  return { ...names, kind: "number", value: (row) => magnitude(totals.cost[row]), text };
}

/**
 * @param {Measure} measure
 * @param {Costs} totals
 * @param {{id: string, heading: string, help?: string}} names
 * @returns {Column}
 */
export function shareColumn(measure, totals, names) {
  const bar = (/** @type {number} */ row) => shareOf(measure, totals.cost[row]);
  const text = (/** @type {number} */ row) => markOf(totals, row) + formatPercent(bar(row));
  return { ...names, kind: "share", value: (row) => magnitude(totals.cost[row]), bar, text };
}

/**
 * @param {Measure} measure
 * @param {Costs} changes
 * @param {{id: string, heading: string, help?: string}} names
 * @returns {Column}
 */
export function changeColumn(measure, changes, names) {
  const value = (/** @type {number} */ row) => changes.cost[row];
  const text = (/** @type {number} */ row) => formatChange(measure, value(row), markOf(changes, row));
  return { ...names, kind: "number", value, text, trend: value };
}

/**
 * @param {(number | null)[]} counts
 * @param {{id: string, heading: string, help?: string}} names
 * @returns {Column}
 */
export function countColumn(counts, names) {
  return { ...names, kind: "number", value: (row) => counts[row], text: (row) => formatCount(counts[row]) };
}

/**
 * @param {Scene} scene
 * @param {string} heading
 * @param {(row: number) => number} functionOf
 * @returns {Column}
 */
export function nameColumn({ profile }, heading, functionOf = (row) => row) {
  const text = (/** @type {number} */ row) => profile.labels[functionOf(row)];
  const title = (/** @type {number} */ row) => `${text(row)}\n${profile.places[functionOf(row)]}`.trim();
  const parts = (/** @type {number} */ row) => {
    const qualifier = profile.qualifier(functionOf(row));
    return [
      el("span", { class: "qualifier" }, qualifier),
      el("span", {}, text(row).slice(qualifier.length)),
      el("span", { class: "hint", "data-hint": profile.hint(functionOf(row)) }),
    ];
  };
  return { id: "name", heading, kind: "name", text, title, parts, value: (row) => text(row).toLowerCase() };
}

/**
 * @param {Column} column
 * @returns {Column}
 */
export function optional(column) {
  return { ...column, optional: true };
}

/**
 * Every column of a function, by id. Those that the profile has nothing for are missing.
 * @param {Scene} scene
 */
export function functionColumns(scene) {
  const { profile, measure } = scene;
  const { self, totals, change } = measure;
  const place = (/** @type {number} */ row) => profile.places[row];
  const columns = [
    nameColumn(scene, "Function"),
    costColumn(measure, self, { id: "self", heading: "Self", help: SELF_HELP }),
    costColumn(measure, totals, { id: "total", heading: "Total", help: TOTAL_HELP }),
    shareColumn(measure, self, { id: "self-share", heading: "Self %", help: SELF_HELP }),
    shareColumn(measure, totals, { id: "total-share", heading: "Total %", help: TOTAL_HELP }),
  ];
  if (profile.places.some(Boolean)) {
    const value = (/** @type {number} */ row) => place(row) || null;
    columns.push({ id: "file", heading: "File", kind: "path", text: place, title: place, value });
  }
  if (profile.hasCalls) {
    const perCall = { cost: profile.all.map((index) => costPerCall(scene, index)), marks: totals.marks };
    columns.push(
      countColumn(profile.data.functions.calls, { id: "calls", heading: "Calls", help: "Recursive calls included" }),
      costColumn(measure, perCall, { id: "per-call", heading: "Per call", help: "Total per call" }),
    );
  }
  if (change) {
    const { ratio, status } = change;
    // What `pconv diff` counts as the same is not coloured, whatever its figures.
    const ifChanged = (/** @type {Column} */ column) => ({
      ...column,
      trend: (/** @type {number} */ row) => (status[row] === "same" ? 0 : (column.trend?.(row) ?? 0)),
    });
    columns.push(
      costColumn(measure, change.baseSelf, { id: "base-self", heading: "Base self" }),
      costColumn(measure, change.baseTotals, { id: "base-total", heading: "Base total" }),
      ifChanged(changeColumn(measure, change.self, { id: "self-change", heading: "Δ Self", help: SELF_HELP })),
      ifChanged(changeColumn(measure, change.totals, { id: "total-change", heading: "Δ Total", help: TOTAL_HELP })),
      {
        id: "ratio",
        heading: "Δ Total %",
        help: "The change of the total, in percent of the function's total in the base",
        kind: "number",
        value: (row) => ratio[row],
        trend: (row) => (status[row] === "same" ? 0 : change.totals.cost[row]),
        text: (row) =>
          status[row] === "changed" && ratio[row] !== null
            ? markOf(change.totals, row) + signed(ratio[row], formatPercent(ratio[row]))
            : status[row],
      },
    );
  }
  return new Map(columns.map((column) => [column.id, column]));
}

/**
 * The named columns that exist. A name ending in `?` is optional.
 * @param {Map<string, Column>} columns
 * @param {string[]} ids
 */
export function pickColumns(columns, ids) {
  return ids.flatMap((id) => {
    const column = columns.get(id.replace("?", ""));
    return column ? [id.endsWith("?") ? optional(column) : column] : [];
  });
}

/**
 * @param {Scene} scene
 * @returns {(index: number, isStep: boolean) => void}
 */
export function selectFunction({ profile }) {
  return (index, isStep) => go({ fn: profile.keyOf(index) }, isStep ? "arrows" : "");
}
