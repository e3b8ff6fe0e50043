// Adds up the samples that are picked. Apart from the frames of merged.js, these are the only figures
// that the page works out itself.

import { formatCost, formatPercent } from "./format.js";
import { Profile } from "./profile.js";

/** @import { Calls, Line, Measure, Recursion, SampleLines, TreeData } from "./data.js" */
/** @import { Samples } from "./samples.js" */
/** @import { Pick } from "./selection.js" */

/**
 * What is picked, by node of the samples' tree.
 * @typedef {object} NodeSums
 * @property {Float64Array} own The self cost.
 * @property {Float64Array} inclusive
 * @property {Float64Array} sizes The same with negative costs counted by their magnitude.
 * @property {Float64Array} calls
 */

/** Smaller frames are left out of the bottom-up tree, which could be far larger than the table. */
const LEAST_BOTTOM_UP_SHARE = 1e-4;

/**
 * The profile in which one event has the figures of a pick: those of functions, calls and lines, and
 * the two trees. Functions keep their numbers.
 * @param {Samples} samples
 * @param {Pick} pick
 * @param {Measure} measure
 */
export function pickedProfile(samples, pick, measure) {
  const { data, report, all } = samples.profile;
  const costs = samples.costsIn(pick, measure);
  const sums = sumsByNode(samples, costs, samples.callsIn(pick));
  const functions = figuresByFunction(samples, sums);
  const calls = figuresByCall(samples, sums, measure.recursion);

  const total = sums.inclusive[0];
  const figures = {
    ...measure,
    headline: `${formatCost(measure, total)} (${formatPercent(total / (measure.whole || 1))}) of ${measure.headline.replace("Total ", "")}`,
    facts: measure.facts.map((fact) => `in the whole run, ${fact}`),
    // Gains and losses that cancel out leave only their magnitudes.
    whole: Math.abs(total) || sums.sizes[0],
    self: { cost: functions.self, marks: "" },
    totals: { cost: functions.totals, marks: "" },
    callTotals: { cost: calls.totals, marks: "" },
    recursion: calls.recursion,
    topDown: topDownTree(samples, sums),
  };
  onDemand(figures, "bottomUp", () => bottomUpTree(samples, sums.own));
  const { lines } = samples.data;
  if (lines) onDemand(figures, "lines", () => figuresByLine(lines, samples.data.stack, costs, measure.lines));

  const picked = {
    ...data,
    functions: { ...data.functions, calls: functions.calls, primitiveCalls: functions.primitiveCalls },
    calls: calls.table,
    measures: data.measures.map((each) => (each === measure ? figures : each)),
    own: null,
  };
  const profile = new Profile(picked, report, samples.profile.whole);
  profile.pick = pick;
  profile.isOwnCode = samples.profile.isOwnCode;
  profile.listed = all.filter((index) => functions.totals[index] !== null);
  return profile;
}

/**
 * Gives an object a property that is worked out when it is first read, since most views never read it.
 * @param {object} object
 * @param {string} name
 * @param {() => unknown} work
 */
function onDemand(object, name, work) {
  /** @type {unknown} */
  let value;
  Object.defineProperty(object, name, { get: () => (value ??= work()) });
}

/**
 * @param {Samples} samples
 * @param {number[]} costs By row.
 * @param {number[]} callsByRow
 * @returns {NodeSums}
 */
function sumsByNode({ data, tree }, costs, callsByRow) {
  const own = new Float64Array(tree.parents.length);
  const calls = new Float64Array(own.length);
  costs.forEach((cost, row) => (own[data.node[row]] += cost));
  callsByRow.forEach((count, row) => (calls[data.node[row]] += count));
  const inclusive = own.slice();
  const sizes = own.map(Math.abs);
  for (let node = own.length - 1; node > 0; node--) {
    inclusive[tree.parents[node]] += inclusive[node];
    sizes[tree.parents[node]] += sizes[node];
  }
  return { own, inclusive, sizes, calls };
}

/**
 * By function, its figures. One that did not run has no costs.
 * @param {Samples} samples
 * @param {NodeSums} sums
 */
function figuresByFunction({ data, tree, profile }, sums) {
  const self = profile.all.map(() => /** @type {number | null} */ (null));
  const totals = self.slice();
  const calls = sums.calls.some(Boolean) ? profile.all.map(() => 0) : [];
  const outermostCalls = calls.slice();
  // Nodes come in preorder, so one that lies before this end is under another of the same function.
  const ends = new Int32Array(self.length);
  for (let node = 1; node < sums.own.length; node++) {
    const index = data.tree.item[node];
    const isOutermost = node >= ends[index];
    if (isOutermost) ends[index] = tree.ends[node];
    if (sums.calls[node]) calls[index] += sums.calls[node];
    if (sums.calls[node] && isOutermost) outermostCalls[index] += sums.calls[node];
    if (sums.sizes[node] === 0) continue;
    self[index] = (self[index] ?? 0) + sums.own[node];
    if (isOutermost) totals[index] = (totals[index] ?? 0) + sums.inclusive[node];
  }
  const recursive = [...outermostCalls.entries()].filter(([index, count]) => count !== calls[index]);
  // A function that the profiler only sampled has no count, which is not the same as none.
  const counts = calls.map((count, index) => (typeof profile.data.functions.calls[index] === "number" ? count : null));
  return { self, totals, calls: counts, primitiveCalls: Object.fromEntries(recursive) };
}

/**
 * The table of calls with only the rows that are in the pick, and their figures.
 * @param {Samples} samples
 * @param {NodeSums} sums
 * @param {Recursion} wholeRecursion
 */
function figuresByCall({ data, tree, profile }, sums, wholeRecursion) {
  const { caller, callee, count } = profile.data.calls;
  const { item } = data.tree;
  const keyOf = (/** @type {number} */ from, /** @type {number} */ to) => from * profile.all.length + to;
  const rowOf = new Map(caller.map((from, row) => [keyOf(from, callee[row]), row]));
  /** @type {Map<number, {total: number, count: number, end: number}>} By row of the whole table. */
  const found = new Map();
  for (let node = 1; node < item.length; node++) {
    if (sums.sizes[node] === 0 && sums.calls[node] === 0) continue;
    const row = rowOf.get(keyOf(item[tree.parents[node]], item[node]));
    if (row === undefined) continue;
    const call = found.get(row) ?? { total: 0, count: 0, end: 0 };
    found.set(row, call);
    call.count += sums.calls[node];
    // A call that recurs counts once for each sample.
    if (node >= call.end) Object.assign(call, { total: call.total + sums.inclusive[node], end: tree.ends[node] });
  }

  const rows = [...found];
  /** @type {Calls} */
  const table = {
    caller: rows.map(([row]) => caller[row]),
    callee: rows.map(([row]) => callee[row]),
    count: sums.calls.some(Boolean) ? rows.map(([row, call]) => (typeof count[row] === "number" ? call.count : null)) : [],
  };
  /** @type {Recursion} */
  const recursion = { reentering: {}, leadingBack: [] };
  const leadingBack = new Set(wholeRecursion.leadingBack);
  rows.forEach(([row], newRow) => {
    if (row in wholeRecursion.reentering) recursion.reentering[newRow] = wholeRecursion.reentering[row];
    if (leadingBack.has(row)) recursion.leadingBack.push(newRow);
  });
  return { table, totals: rows.map(([, call]) => call.total), recursion };
}

/**
 * By function, those of its lines that have cost in the pick.
 * @param {SampleLines} lines
 * @param {number[]} stackOfRow
 * @param {number[]} costs By row.
 * @param {Measure["lines"]} wholeLines
 * @returns {Measure["lines"]}
 */
function figuresByLine({ back, location, locations }, stackOfRow, costs, wholeLines) {
  /** @type {Map<string, {self: number, total: number, lastStack: number}>} */
  const sums = new Map();
  const sumAt = locations.map((place) => {
    const sum = sums.get(`${place}`) ?? { self: 0, total: 0, lastStack: -1 };
    sums.set(`${place}`, sum);
    return sum;
  });
  const own = new Float64Array(back.length);
  costs.forEach((cost, row) => (own[stackOfRow[row] ?? 0] += cost));
  own.forEach((cost, stack) => {
    if (cost === 0) return;
    sumAt[location[stack]].self += cost;
    for (let frame = stack; frame >= 0; frame -= back[frame]) {
      // A line that is on the stack several times counts once.
      const sum = sumAt[location[frame]];
      if (sum.lastStack !== stack) sum.total += cost;
      sum.lastStack = stack;
    }
  });

  /** @type {Measure["lines"]} */
  const picked = {};
  for (const [index, lines] of Object.entries(wholeLines)) {
    picked[Number(index)] = lines.flatMap(([file, number, , wholeTotal, estimates]) => {
      const { self = 0, total = 0 } = sums.get(`${[index, file, number]}`) ?? {};
      return self || total ? [/** @type {Line} */ ([file, number, self, wholeTotal === null ? null : total, estimates])] : [];
    });
  }
  return picked;
}

/**
 * A tree with a root, and as yet no other node.
 * @param {number} whole
 * @returns {TreeData}
 */
function rootOnly(whole) {
  const weights = { cost: [whole], size: null };
  return { depth: [0], item: [-1], groups: ["all"], weights, leftOut: [], base: null, change: null, color: null, thinned: false, isEstimate: false };
}

/**
 * @param {Samples} samples
 * @param {NodeSums} sums
 */
function topDownTree({ data }, { inclusive, sizes }) {
  const tree = rootOnly(inclusive[0]);
  tree.thinned = data.tree.thinned;
  tree.weights.size = [sizes[0]];
  for (let node = 1; node < sizes.length; node++) {
    if (sizes[node] === 0) continue;
    tree.depth.push(data.tree.depth[node]);
    tree.item.push(data.tree.item[node]);
    tree.weights.cost.push(inclusive[node]);
    tree.weights.size.push(sizes[node]);
  }
  return tree;
}

/**
 * Merges the stacks from their leaves.
 * @param {Samples} samples
 * @param {Float64Array} own By node, its self cost.
 */
function bottomUpTree(samples, own) {
  const { item } = samples.data.tree;
  const sum = (/** @type {number[][]} */ paths) => paths.reduce((total, [, cost]) => total + cost, 0);
  // Each path is the node that a stack has been followed up to, and the stack's cost.
  const leaves = [...own.keys()].filter((node) => own[node] !== 0).map((node) => [node, own[node]]);
  const tree = rootOnly(sum(leaves));
  const least = Math.abs(sum(leaves)) * LEAST_BOTTOM_UP_SHARE;
  const waiting = [{ depth: 0, item: -1, paths: leaves }];
  for (let frame = waiting.pop(); frame; frame = waiting.pop()) {
    if (frame.depth > 0) {
      tree.depth.push(frame.depth);
      tree.item.push(frame.item);
      tree.weights.cost.push(sum(frame.paths));
    }
    /** @type {Map<number, number[][]>} */
    const byFunction = new Map();
    for (const [node, cost] of frame.paths.filter(([each]) => each > 0)) {
      if (!byFunction.has(item[node])) byFunction.set(item[node], []);
      byFunction.get(item[node])?.push([samples.tree.parents[node], cost]);
    }
    for (const [index, paths] of byFunction) {
      if (Math.abs(sum(paths)) >= least) waiting.push({ depth: frame.depth + 1, item: index, paths });
      else tree.thinned = true;
    }
  }
  return tree;
}
