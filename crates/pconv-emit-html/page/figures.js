// A function's or a node's figures as a list of names and values.

import { el } from "./dom.js";
import { formatBoth, formatChange, formatCost, formatCount, markOf } from "./format.js";

/** @import { Tree } from "./tree.js" */
/** @import { Costs } from "./data.js" */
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
  const calls = profile.data.functions.calls[index] ?? null;
  if (change) {
    const side = (/** @type {Costs} */ costs) => markOf(costs, index) + formatCost(measure, costs.cost[index]);
    const sides = (/** @type {Costs} */ base, /** @type {Costs} */ now, /** @type {Costs} */ changes) =>
      `${fromTo(side(base), side(now))} (${formatChange(measure, changes.cost[index], markOf(changes, index))})`;
    const baseCalls = change.baseCalls[index] ?? null;
    return [
      ["Total", sides(change.baseTotals, totals, change.totals)],
      ["Self", sides(change.baseSelf, self, change.self)],
      ...((calls ?? baseCalls) === null ? [] : [["Calls", fromTo(formatCount(baseCalls), formatCount(calls))]]),
      ["Status", change.status[index]],
    ];
  }
  const { primitiveCalls } = profile.data.functions;
  const recursion = calls && index in primitiveCalls ? ` (${formatCount(primitiveCalls[index])} not recursive)` : "";
  const perCall = costPerCall(scene, index);
  return [
    ["Total", formatBoth(measure, totals.cost[index], markOf(totals, index))],
    ["Self", formatBoth(measure, self.cost[index], markOf(self, index))],
    ...(calls === null ? [] : [["Calls", formatCount(calls) + recursion]]),
    ...(perCall === null ? [] : [["Per call", markOf(totals, index) + formatCost(measure, perCall)]]),
  ];
}

/**
 * The cost of one node of a tree.
 * @param {Scene} scene
 * @param {Tree} tree
 * @param {number} node
 */
export function nodeFigure({ measure }, { data }, node) {
  const mark = data.isEstimate && node > 0 ? "~" : "";
  const cost = data.weights.cost[node];
  if (!data.base || !data.change) return formatBoth(measure, cost, mark);
  const sides = fromTo(mark + formatCost(measure, data.base.cost[node]), mark + formatCost(measure, cost));
  return `${sides} (${formatChange(measure, data.change[node], mark)})`;
}
