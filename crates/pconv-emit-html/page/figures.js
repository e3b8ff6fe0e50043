// A function's or a node's figures as a list of names and values.

import { el } from "./dom.js";
import { formatBoth, formatChange, formatCost, formatCount, markOf } from "./format.js";
import { baseName } from "./pattern.js";

/** @import { Tree } from "./tree.js" */
/** @import { Costs, Measure, TreeData } from "./data.js" */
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
 * An own function's hottest line, if the page has it: its place, its charged cost and its source text.
 * @param {Scene} scene
 * @param {number} index
 */
export function hotLineOf({ profile, measure }, index) {
  const hot = measure.summary?.hotLines[index];
  if (!hot) return undefined;
  const file = baseName(profile.path(hot.file));
  const text = profile.data.sources[hot.file ?? -1]?.text[hot.line]?.trim() ?? "";
  return { place: file ? `${file}:${hot.line}` : `line ${hot.line}`, cost: hot.charged, mark: hot.exact ? "" : "~", text };
}

/**
 * @param {Scene} scene
 * @param {number} index
 */
export function hotLineFigure(scene, index) {
  // The summary is of the whole run, so its line says nothing of a pick.
  const hot = !scene.profile.pick && hotLineOf(scene, index);
  return hot ? [["Hottest line", `${hot.place}, charged ${formatBoth(scene.measure, hot.cost, hot.mark)}`]] : [];
}

/** @type {WeakMap<TreeData, number[]>} */
const cappedCosts = new WeakMap();

/**
 * By node, the cost to print. Estimated frames may be a little wider than their function's exact
 * total. As in `pconv tree`, no figure says more than that total, or than the frame above it.
 * @param {Measure} measure
 * @param {Tree} tree
 */
export function nodeCosts({ totals }, tree) {
  const { isEstimate, base, weights, item } = tree.data;
  if (!isEstimate || base || weights.size) return weights.cost;
  let costs = cappedCosts.get(tree.data);
  if (!costs) {
    costs = [];
    const selfCosts = tree.selfCosts();
    for (const [node, cost] of weights.cost.entries()) {
      const stated = markOf(totals, item[node]) ? null : totals.cost[item[node]];
      const limit = Math.min(stated ?? Infinity, costs[tree.parents[node]] ?? Infinity);
      const least = tree.data.leftOut.length ? selfCosts[node] : 0;
      costs.push(Math.max(Math.min(cost, limit), least));
    }
    cappedCosts.set(tree.data, costs);
  }
  return costs;
}

/**
 * The cost of one node of a tree.
 * @param {Scene} scene
 * @param {Tree} tree
 * @param {number} node
 */
export function nodeFigure({ measure }, tree, node) {
  const { data } = tree;
  // The whole profile's cost is known, but not that of a function's merged frames.
  const mark = data.isEstimate && (node > 0 || data.item[0] >= 0) ? "~" : "";
  const cost = nodeCosts(measure, tree)[node];
  if (!data.base || !data.change) return formatBoth(measure, cost, mark);
  const sides = fromTo(mark + formatCost(measure, data.base.cost[node]), mark + formatCost(measure, cost));
  return `${sides} (${formatChange(measure, data.change[node], mark)})`;
}
