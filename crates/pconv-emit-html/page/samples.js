// Adds up the samples that are picked. These are the only figures that the page works out itself.

import { formatCost, formatPercent } from "./format.js";
import { Profile } from "./profile.js";
import { pickedTags, rangeOf } from "./selection.js";
import { Tree } from "./tree.js";

/** @import { Measure, SampleData, TreeData } from "./data.js" */
/** @import { State } from "./types.js" */

/** Smaller frames are left out of the bottom-up tree, which could be far larger than the table. */
const LEAST_BOTTOM_UP_SHARE = 1e-4;

/**
 * A tree with a root, and as yet no other node.
 * @param {number} whole
 * @returns {TreeData}
 */
function rootOnly(whole) {
  const weights = { cost: [whole], size: null };
  return { depth: [0], item: [-1], groups: ["all"], weights, base: null, change: null, color: null, thinned: false, isEstimate: false };
}

/** @type {WeakMap<SampleData, Samples>} */
const unpacked = new WeakMap();

/**
 * The samples of a profile, if it has any to pick from.
 * @param {Profile} profile
 */
export function samplesOf(profile) {
  const data = profile.data.samples;
  if (data && !unpacked.has(data)) unpacked.set(data, new Samples(profile, data));
  return data ? unpacked.get(data) : undefined;
}

export class Samples {
  /** @type {{key: string, profile: Profile} | undefined} */
  #latest;

  /**
   * @param {Profile} profile
   * @param {SampleData} data
   */
  constructor(profile, data) {
    this.profile = profile;
    this.data = data;
    this.tree = new Tree(profile, data.tree, false);
    let time = 0;
    this.times = data.node.map((_, row) => (time += data.timeStep[row] ?? 0));
    /** The time after the last sample. */
    this.end = (data.length ?? 0) + (data.duration.length ? 0 : data.interval);
  }

  /**
   * The package that a stack's own cost counts for.
   * @param {number} node
   */
  packageAt(node) {
    return this.data.callersPackage[node] ?? this.profile.data.functions.package[this.data.tree.item[node]];
  }

  /**
   * By row, the cost in the event of that name.
   * @param {string} event
   */
  costsOf(event) {
    return this.data.costs[this.profile.data.measures.findIndex(({ name }) => name === event)];
  }

  /**
   * By row, the part of its cost that is picked. A sample is in or out whole, and a span counts for
   * the part that is inside.
   * @param {State} state
   * @param {string} event
   */
  picked(state, event) {
    const { thread, labels, duration } = this.data;
    const tags = pickedTags(this.data, state);
    const [from, to] = rangeOf(state);
    return this.costsOf(event).map((cost, row) => {
      if (!tags.threads[thread[row] ?? 0] || !tags.labels[labels[row] ?? 0]) return 0;
      const start = this.times[row];
      const length = duration[row] ?? 0;
      if (length === 0) return start >= from && start < to ? cost : 0;
      const until = (/** @type {number} */ time) =>
        time >= start + length ? cost : Math.trunc((cost * Math.max(0, time - start)) / length);
      return until(to) - until(from);
    });
  }

  /**
   * The profile in which one event has the figures of what is picked. Calls were not counted by time.
   * @param {State} state
   * @param {Measure} measure
   */
  selected(state, measure) {
    const key = JSON.stringify([state.time, state.thread, state.label, measure.name]);
    if (this.#latest?.key !== key) {
      const { data, report } = this.profile;
      const functions = { ...data.functions, calls: [] };
      const calls = { ...data.calls, count: [] };
      const measures = data.measures.map((each) => (each === measure ? this.#measure(state, measure) : each));
      this.#latest = { key, profile: new Profile({ ...data, functions, calls, measures, own: null }, report) };
    }
    return this.#latest.profile;
  }

  /**
   * @param {State} state
   * @param {Measure} measure
   * @returns {Measure}
   */
  #measure(state, measure) {
    const { depth, item } = this.data.tree;
    const { parents, ends } = this.tree;
    const own = new Float64Array(depth.length);
    this.picked(state, measure.name).forEach((cost, row) => (own[this.data.node[row]] += cost));
    const inclusive = own.slice();
    const sizes = own.map(Math.abs);
    for (let node = depth.length - 1; node > 0; node--) {
      inclusive[parents[node]] += inclusive[node];
      sizes[parents[node]] += sizes[node];
    }

    const { all, data } = this.profile;
    const { caller, callee } = data.calls;
    const callOf = new Map(caller.map((from, call) => [from * all.length + callee[call], call]));
    const unknown = (/** @type {number[]} */ rows) => rows.map(() => /** @type {number | null} */ (null));
    const self = { cost: unknown(all), marks: "" };
    const totals = { cost: unknown(all), ends: new Int32Array(all.length), marks: "" };
    const callTotals = { cost: unknown(caller), ends: new Int32Array(caller.length), marks: "" };
    // A total counts a node only if it is not under the last one that counted.
    const addOnce = (/** @type {typeof totals} */ sums, /** @type {number} */ row, /** @type {number} */ node) => {
      if (node < sums.ends[row]) return;
      sums.cost[row] = (sums.cost[row] ?? 0) + inclusive[node];
      sums.ends[row] = ends[node];
    };
    const topDown = rootOnly(inclusive[0]);
    topDown.weights.size = [sizes[0]];
    for (let node = 1; node < depth.length; node++) {
      if (sizes[node] === 0) continue;
      self.cost[item[node]] = (self.cost[item[node]] ?? 0) + own[node];
      addOnce(totals, item[node], node);
      const call = callOf.get(item[parents[node]] * all.length + item[node]);
      if (call !== undefined) addOnce(callTotals, call, node);
      topDown.depth.push(depth[node]);
      topDown.item.push(item[node]);
      topDown.weights.cost.push(inclusive[node]);
      topDown.weights.size.push(sizes[node]);
    }

    const share = formatPercent(inclusive[0] / measure.whole);
    const headline = `${formatCost(measure, inclusive[0])} (${share}) of ${measure.headline.replace("Total ", "")}`;
    const figures = { ...measure, headline, whole: sizes[0], self, totals, callTotals, topDown, lines: {}, linesLeftOut: [] };
    /** @type {TreeData | undefined} */
    let bottomUp;
    return Object.defineProperty(figures, "bottomUp", { get: () => (bottomUp ??= this.#bottomUp(own)) });
  }

  /**
   * Merges the stacks from their leaves.
   * @param {Float64Array} own By node, its self cost.
   */
  #bottomUp(own) {
    const { item } = this.data.tree;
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
        byFunction.get(item[node])?.push([this.tree.parents[node], cost]);
      }
      for (const [index, paths] of byFunction) {
        if (Math.abs(sum(paths)) >= least) waiting.push({ depth: frame.depth + 1, item: index, paths });
        else tree.thinned = true;
      }
    }
    return tree;
  }
}
