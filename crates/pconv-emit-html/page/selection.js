// The range, threads and labels that the address picks.

import { formatTime, parseRange, widened } from "./range.js";

/** @import { Range } from "./range.js" */
/** @import { Samples } from "./samples.js" */
/** @import { State } from "./types.js" */

/**
 * What the address picks, less the parts that the profile does not have.
 * @typedef {object} Pick
 * @property {Range | undefined} range
 * @property {string[]} threads
 * @property {string[]} labels Each as `key=value`. With no value, the samples that lack the key.
 * @property {string[]} problems Why each of the other parts is ignored.
 */

/**
 * The threads or labels in a value of the address.
 * @param {string} value
 */
export function listOf(value) {
  return value ? value.split("\n") : [];
}

/**
 * That value with an entry added, or taken out if it is there.
 * @param {string} value
 * @param {string} entry
 */
export function toggled(value, entry) {
  const list = listOf(value);
  return (list.includes(entry) ? list.filter((each) => each !== entry) : [...list, entry]).join("\n");
}

/** @param {State} state */
export function hasSelection({ time, thread, label }) {
  return Boolean(time || thread || label);
}

/** @param {Pick} pick */
export function picksAll({ range, threads, labels }) {
  return !range && threads.length === 0 && labels.length === 0;
}

/** @param {string} label As `key=value`. */
export function keyOfLabel(label) {
  return label.split("=", 1)[0];
}

/**
 * @param {Samples} samples
 * @param {State} state
 * @returns {Pick}
 */
export function pickOf(samples, state) {
  /** @type {string[]} */
  const problems = [];
  const known = (/** @type {"thread" | "label"} */ kind, /** @type {Set<string>} */ names) => {
    const entries = listOf(state[kind]);
    for (const entry of entries) {
      if (!names.has(entry)) problems.push(`There is no ${kind} “${entry}” in this page, so it is ignored.`);
    }
    return entries.filter((entry) => names.has(entry));
  };
  const range = state.time ? checkedRange(samples, state.time) : undefined;
  if (typeof range === "string") problems.push(`${range}, so the range “${state.time}” is ignored.`);
  const threads = known("thread", samples.knownThreads);
  const labels = known("label", samples.knownLabels);
  return { range: typeof range === "string" ? undefined : range, threads, labels, problems };
}

/**
 * @param {Samples} samples
 * @param {string} text
 * @returns {Range | string} The range, or what is wrong with it.
 */
function checkedRange({ data, whole, unit }, text) {
  if (!data.length) return "This profile has no times";
  const range = parseRange(text);
  if (!range) return "A range is a start and a later end, as in 3s..4s or 250ms..";
  if (range[0] >= whole[1] || range[1] <= whole[0]) return `This page runs from ${whole.map(formatTime).join(" to ")}`;
  // The page cannot cut a bucket in two, so it takes whole ones, and its flags say so.
  return widened(range, unit);
}
