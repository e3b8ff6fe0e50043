// The range, threads and labels that are picked: in the address, and as the command's flags.

/** @import { SampleData } from "./data.js" */
/** @import { State } from "./types.js" */

const NANOS = { s: 1e9, ms: 1e6, us: 1e3, ns: 1 };

/**
 * The picked nanoseconds. An open end is infinite.
 * @param {State} state
 * @returns {[number, number]}
 */
export function rangeOf({ time }) {
  const [start, end] = time.split("..").map((text) => {
    const [, number, unit] = /^([\d.]+)([mun]?s)?$/.exec(text) ?? [];
    return Math.round(Number(number) * NANOS[/** @type {"s"} */ (unit ?? "s")]);
  });
  const from = start >= 0 ? start : -Infinity;
  return [from, end > from ? end : Infinity];
}

/**
 * A range as `--time` takes it.
 * @param {number} start
 * @param {number} end
 */
export function rangeText(start, end) {
  const unit = end >= 1e9 ? "s" : end >= 1e6 ? "ms" : "us";
  return [start, end].map((nanos) => (Number.isFinite(nanos) ? nanos / NANOS[unit] + unit : "")).join("..");
}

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

/**
 * By the number that rows have for them, whether a thread and a set of labels are picked.
 * @param {SampleData} samples
 * @param {State} state
 */
export function pickedTags(samples, state) {
  const threads = listOf(state.thread);
  const labels = listOf(state.label);
  const keys = labels.map((label) => label.split("=")[0]);
  const hasLabels = (/** @type {[string, string][]} */ set) =>
    keys.every((wanted) => set.some(([key, value]) => key === wanted && labels.includes(`${key}=${value}`)));
  return {
    threads: ["", ...samples.threads].map((name) => threads.length === 0 || threads.includes(name)),
    labels: [[], ...samples.labelSets].map(hasLabels),
  };
}

/**
 * The flags that select the same, quoted for a POSIX shell.
 * @param {State} state
 */
export function flagsOf(state) {
  const literal = (/** @type {string} */ text) => text.replace(/[*?[]/g, "[$&]");
  const flag = (/** @type {string} */ name, /** @type {string} */ value) => {
    const word = /^[\w./:=@+,-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
    return `--${name}${value.startsWith("-") ? "=" : " "}${word}`;
  };
  return [
    ...(state.time ? [flag("time", rangeText(...rangeOf(state)))] : []),
    // A name with its id is taken as it is, and anything else as a pattern.
    ...listOf(state.thread).map((name) => flag("thread", name.endsWith(")") ? name : literal(name))),
    ...listOf(state.label).map((label) => flag("label", literal(label))),
    ...(state.own ? ["--mine"] : []),
  ].join(" ");
}
