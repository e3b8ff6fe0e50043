// Ranges of time: as `--time` writes them, and as a drag or a key changes them.

import { roundStep } from "../../pconv-emit-svg/scripts/ticks.js";
import { formatCost } from "./format.js";

/** @import { Measure } from "./data.js" */
/** @typedef {[from: number, to: number]} Range In nanoseconds. An open end is infinite. */

/** @type {Record<string, number | undefined>} */
const NANOS = { h: 3600e9, min: 60e9, m: 60e9, s: 1e9, ms: 1e6, us: 1e3, µs: 1e3, ns: 1 };
const SIZES = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const CLOCK = /** @type {Measure} */ ({ scale: { divisor: 1, factor: 1, sizes: SIZES, zero: "0 s" } });
/** The ends of a range that a key has moved are round to this part of its length. */
const KEY_PRECISION = 0.01;

/** @param {number} nanos */
export function formatTime(nanos) {
  return formatCost(CLOCK, Math.round(nanos));
}

/**
 * Reads `3s..4s`, `250ms..` or `..1.5s`. A bare number has the other's unit, or else seconds.
 * @param {string} text
 * @returns {Range | undefined} Nothing unless it is a range whose end comes after its start.
 */
export function parseRange(text) {
  const ends = text.split("..").map((end) => /^\s*([\d.]*)\s*(\S*)\s*$/.exec(end) ?? ["", "?", ""]);
  if (ends.length !== 2) return undefined;
  const [from, to] = ends.map(([, number, unit], side) => {
    if (!number) return unit ? NaN : [-Infinity, Infinity][side];
    return Math.round(Number(number) * (NANOS[unit || ends[1 - side][2] || "s"] ?? NaN));
  });
  return to > Math.max(0, from) ? [from, to] : undefined;
}

/**
 * A range as `--time` takes it.
 * @param {Range} range
 */
export function rangeText(range) {
  const largest = Math.max(...range.filter(Number.isFinite));
  const [size, unit] = largest >= 1e9 ? [1e9, "s"] : largest >= 1e6 ? [1e6, "ms"] : [1e3, "us"];
  const text = (/** @type {number} */ nanos) => (nanos / size).toFixed(9).replace(/\.?0+$/, "") + unit;
  return range.map((nanos) => (Number.isFinite(nanos) ? text(nanos) : "")).join("..");
}

/**
 * The part that two ranges share.
 * @param {Range} first
 * @param {Range} second
 * @returns {Range}
 */
export function overlap(first, second) {
  return [Math.max(first[0], second[0]), Math.min(first[1], second[1])];
}

/**
 * The least range around this one whose ends are multiples of a step.
 * @param {Range} range
 * @param {number} step
 * @returns {Range}
 */
export function widened([from, to], step) {
  return [Math.floor(from / step) * step, Math.ceil(to / step) * step];
}

/**
 * A round step of about `precision`, which is a multiple of `unit`.
 * @param {number} precision
 * @param {number} unit
 */
export function stepOf(precision, unit) {
  return unit * roundStep(precision / unit);
}

/**
 * A range after a key has panned or zoomed it. At an end of the run it stops, and keeps its length.
 * @param {Range} range
 * @param {{shift: number, stretch: number}} move The shift is in lengths of the range.
 * @param {Range} whole
 * @param {number} unit Ends stay multiples of this.
 * @returns {Range}
 */
export function moved([from, to], { shift, stretch }, [first, last], unit) {
  const step = stepOf((to - from) * KEY_PRECISION, unit);
  // A move of under one step would otherwise be rounded to none.
  const inSteps = (/** @type {number} */ time) => Math.sign(time) * Math.max(1, Math.round(Math.abs(time) / step)) * step;
  const length = Math.min(last - first, stretch === 1 ? to - from : inSteps((to - from) * stretch));
  const wanted = from + inSteps((to - from) * shift + (to - from - length) / 2);
  const start = Math.max(first, Math.min(wanted, last - length));
  return [start, start + length];
}
