// A function's or a node's figures as a list of names and values.

import { el } from "./dom.js";
import { formatBoth, formatChange, formatCost, formatCount, markOf } from "./format.js";

/** @import { Tree } from "./tree.js" */
/** @import { Scene } from "./types.js" */

/** @param {string[][]} pairs */
export function figureList(pairs) {
  return el("dl", {}, ...pairs.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

/**
 * @param {string} before
 * @param {string} after
 */
const fromTo = (before, after) => `${before || "none"} → ${after || "none"}`;

/**
 * @param {Scene} scene
 * @param {number} index
 */
export function costPerCall({ profile, measure }, index) {
  const total = measure.totals.cost[index];
  const calls = profile.data.functions.calls[index];
  return total !== null && calls ? total / calls : null;
}

/**
 * @param {Scene} scene
 * @param {number} index
 */
export function functionFigures(scene, index) {
  const { profile, measure } = scene;
  const { self, totals, change } = measure;
  const mark = markOf(totals, index);
  const calls = profile.data.functions.calls[index];
  const cost = (/** @type {number | null} */ value) => formatCost(measure, value);
  if (change) {
    const { baseTotals, baseSelf, baseCalls } = change;
    const total = fromTo(markOf(baseTotals, index) + cost(baseTotals.cost[index]), mark + cost(totals.cost[index]));
    const own = fromTo(cost(baseSelf[index]), cost(self[index]));
    const hasCalls = (calls ?? baseCalls[index]) !== null;
    return [
      ["Total", `${total} (${formatChange(measure, change.totals.cost[index], markOf(change.totals, index))})`],
      ["Self", `${own} (${formatChange(measure, change.self[index])})`],
      ...(hasCalls ? [["Calls", fromTo(formatCount(baseCalls[index]), formatCount(calls))]] : []),
      ["Status", change.status[index]],
    ];
  }
  const primitive = profile.data.functions.primitiveCalls[index];
  const recursion = primitive !== null && primitive !== calls ? ` (${formatCount(primitive)} not recursive)` : "";
  const perCall = costPerCall(scene, index);
  return [
    ["Total", formatBoth(measure, totals.cost[index], mark)],
    ["Self", formatBoth(measure, self[index])],
    ...(calls === null ? [] : [["Calls", formatCount(calls) + recursion]]),
    ...(perCall === null ? [] : [["Per call", mark + cost(perCall)]]),
  ];
}

/**
 * The cost of one node of a tree.
 * @param {Scene} scene
 * @param {Tree} tree
 * @param {number} node
 */
export function nodeFigure({ measure }, { data }, node) {
  const mark = measure.estimatedPaths && data !== measure.packages && node > 0 ? "~" : "";
  const cost = data.weights.cost[node];
  if (!data.base || !data.change) return formatBoth(measure, cost, mark);
  const sides = fromTo(mark + formatCost(measure, data.base.cost[node]), mark + formatCost(measure, cost));
  return `${sides} (${formatChange(measure, data.change[node], mark)})`;
}
