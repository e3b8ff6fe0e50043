// Figures as text, digit for digit as pconv's other outputs write them.

/** @import { Costs, Measure } from "./data.js" */

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * Like `toFixed`, but an exact tie goes to the even digit, as in Rust and C.
 * @param {number} value
 * @param {number} places
 */
function fixed(value, places) {
  const tie = /^(.*[02468])\.?50{29}$/.exec(value.toFixed(places + 30));
  return tie ? tie[1] : value.toFixed(places);
}

/** @param {number | null} count */
export function formatCount(count) {
  return count === null ? "" : grouped.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {Measure} measure
 * @param {number | null} cost
 */
export function formatCost({ scale }, cost) {
  if (cost === null) return "";
  if (cost === 0) return scale.zero;
  const value = (cost / scale.divisor) * scale.factor;
  const magnitude = Math.abs(value);
  const unit = scale.sizes.find(([size]) => magnitude >= size * 0.9995) ?? scale.sizes.at(-1);
  if (!unit) {
    if (magnitude >= 1000) return formatCount(value);
    return `${magnitude >= 1 ? Math.round(value * 1000) / 1000 : Number(value.toPrecision(3))}`;
  }
  const [size, name] = unit;
  const isWhole = size === 1 && Number.isInteger(value);
  const places = isWhole ? 0 : [9.995, 99.95].filter((limit) => magnitude / size < limit).length;
  return `${fixed(value / size, places)} ${name}`;
}

/** @param {number | null} share */
export function formatPercent(share) {
  return share === null ? "" : `${fixed(share * 100, 2)}%`;
}

/**
 * @param {Measure} measure
 * @param {number | null} cost
 */
export function shareOf({ whole }, cost) {
  return cost === null ? null : whole && cost / whole;
}

/**
 * Puts a plus before a figure that grew.
 * @param {number | null} change
 * @param {string} text
 */
export function signed(change, text) {
  return change !== null && change > 0 ? `+${text}` : text;
}

/**
 * What stands before an estimate.
 * @param {Costs} costs
 * @param {number} row
 */
export function markOf(costs, row) {
  return costs.marks[row] === "~" ? "~" : "";
}

/**
 * A cost with its share of the profile.
 * @param {Measure} measure
 * @param {number | null} cost
 * @param {string} mark
 */
export function formatBoth(measure, cost, mark = "") {
  if (cost === null) return "none";
  return `${mark}${formatCost(measure, cost)} (${formatPercent(shareOf(measure, cost))})`;
}

/**
 * @param {Measure} measure
 * @param {number | null} change
 * @param {string} mark
 */
export function formatChange(measure, change, mark = "") {
  return mark + signed(change, formatCost(measure, change));
}
