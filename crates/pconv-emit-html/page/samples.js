// The table of samples, and which of its rows a pick takes.

import { rangeOfPage } from "./command.js";
import { pickedProfile } from "./picked-profile.js";
import { overlap, stepOf, widened } from "./range.js";
import { keyOfLabel, pickOf, picksAll } from "./selection.js";
import { Tree } from "./tree.js";

/** @import { Measure, SampleData } from "./data.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Range } from "./range.js" */
/** @import { Pick } from "./selection.js" */
/** @import { State } from "./types.js" */

/** The ends of the whole run are round to this part of its length. */
const END_PRECISION = 0.0005;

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
    /** Every time in the table is a multiple of this. */
    this.unit = data.bucket || 1;
    /** The time that the page covers. */
    this.whole = this.#wholeRange();

    /** By the number that rows have for it. */
    this.threadNames = [data.threads.length ? "(no thread)" : "All samples", ...data.threads];
    // A page that was made with `--thread` or `--label` also has the names of those that it left out.
    this.knownThreads = new Set(data.thread.map((thread) => this.threadNames[thread]));
    const labels = [...new Set(data.labels)].flatMap((set) => data.labelSets[set - 1] ?? []);
    this.labelKeys = [...new Set(labels.map(([key]) => key))].sort();
    this.knownLabels = new Set([...labels.map(([key, value]) => `${key}=${value}`), ...this.labelKeys.map((key) => `${key}=`)]);
  }

  /** @returns {Range} */
  #wholeRange() {
    const { length, duration, costs, paces, bucket } = this.data;
    let end = length ?? 0;
    // The last sample lasts beyond the moment at which it was taken.
    paces.forEach(({ interval, nanosPerCost }, measure) => {
      costs[measure].forEach((cost, row) => {
        if (cost <= 0 || duration[row]) return;
        end = Math.max(end, this.times[row] + (bucket ? 1 : (interval ?? cost * nanosPerCost)));
      });
    });
    const range = overlap([0, end], rangeOfPage(this.profile.data.recipe) ?? [0, end]);
    return widened(range, stepOf((range[1] - range[0]) * END_PRECISION, this.unit));
  }

  /**
   * The package that a stack's own cost counts for.
   * @param {number} node
   */
  packageAt(node) {
    return this.data.callersPackage[node] ?? this.profile.data.functions.package[this.data.tree.item[node]];
  }

  /**
   * The place of an event among the page's measures.
   * @param {Measure} measure
   */
  indexOf(measure) {
    return this.profile.data.measures.findIndex(({ name }) => name === measure.name);
  }

  /**
   * By row, the part of its cost that is picked. A sample is in or out whole, and a span counts for
   * the part that is inside.
   * @param {Pick} pick
   * @param {Measure} measure
   */
  costsIn(pick, measure) {
    const hasTags = this.#tagTest(pick);
    const [from, to] = pick.range ?? [-Infinity, Infinity];
    return this.data.costs[this.indexOf(measure)].map((cost, row) => {
      if (!hasTags(row)) return 0;
      const start = this.times[row];
      const length = this.data.duration[row] ?? 0;
      if (length === 0) return start >= from && start < to ? cost : 0;
      const until = (/** @type {number} */ time) =>
        time >= start + length ? cost : Math.trunc((cost * Math.max(0, time - start)) / length);
      return until(to) - until(from);
    });
  }

  /**
   * By row, the calls that began in what is picked. Empty if the table has no calls.
   * @param {Pick} pick
   */
  callsIn(pick) {
    const hasTags = this.#tagTest(pick);
    const [from, to] = pick.range ?? [-Infinity, Infinity];
    return this.data.calls.map((calls, row) => (hasTags(row) && this.times[row] >= from && this.times[row] < to ? calls : 0));
  }

  /**
   * The values that a set of labels has for a key. A set that lacks the key has the empty value.
   * @param {number} set As rows number it.
   * @param {string} key
   */
  valuesOf(set, key) {
    const values = (this.data.labelSets[set - 1] ?? []).filter(([each]) => each === key).map(([, value]) => value);
    return values.length ? values : [""];
  }

  /**
   * Whether a row's thread and labels are picked. Values of one key are alternatives.
   * @param {Pick} pick
   */
  #tagTest({ threads, labels }) {
    const keys = [...new Set(labels.map(keyOfLabel))];
    const byThread = this.threadNames.map((name) => threads.length === 0 || threads.includes(name));
    const bySet = Array.from({ length: this.data.labelSets.length + 1 }, (_, set) =>
      keys.every((key) => this.valuesOf(set, key).some((value) => labels.includes(`${key}=${value}`))),
    );
    return (/** @type {number} */ row) => byThread[this.data.thread[row] ?? 0] && bySet[this.data.labels[row] ?? 0];
  }

  /**
   * The profile in which one event has the figures of what the address picks.
   * @param {State} state
   * @param {Measure} measure
   */
  selected(state, measure) {
    const key = JSON.stringify([state.time, state.thread, state.label, measure.name]);
    if (this.#latest?.key !== key) {
      const pick = pickOf(this, state);
      this.#latest = { key, profile: picksAll(pick) ? this.profile : pickedProfile(this, pick, measure) };
    }
    return this.#latest.profile;
  }
}
