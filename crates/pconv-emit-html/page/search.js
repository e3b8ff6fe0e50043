// Finds functions by any name that pconv prints for them.

/** @import { Profile } from "./profile.js" */
/** @import { Scene, View } from "./types.js" */

/** What stands between the parts of `shop.py:10(fib)`, `fib (shop.py)` and `{built-in method len}`. */
const SEPARATORS = /[\s:(){}<>[\]@…]+/;

/**
 * By function, whether the query finds it. A query is `package:NAME`, a `/regular expression/`, or else
 * text in any letter case. Where no name or place holds the text whole, each of its parts must be in one.
 * @param {Profile} profile
 * @param {string} query
 */
export function find(profile, query) {
  const texts = profile.searchTexts();
  const having = (/** @type {(text: string, index: number) => boolean} */ test) =>
    Uint8Array.from(texts, (text, index) => Number(test(text, index)));
  const wanted = /^package:(.+)/.exec(query)?.[1];
  if (wanted) return having((_, index) => profile.packageOf(index)[0] === wanted);
  const pattern = regularExpression(query);
  if (pattern) return having((text) => pattern.test(text));

  const lower = query.toLowerCase();
  const whole = having((text) => text.includes(lower));
  // Python's built-ins are printed with the place `~:0`.
  const parts = lower.replace(/^~:0/, "").split(SEPARATORS).filter(Boolean);
  if (whole.includes(1) || !parts.length) return whole;
  const { line } = profile.data.functions;
  const holds = (/** @type {string} */ text, /** @type {number} */ index, /** @type {string} */ part) =>
    /^\d+$/.test(part) && line[index] ? line[index] === Number(part) : text.includes(part);
  return having((text, index) => parts.every((part) => holds(text, index, part)));
}

/** @param {string} query */
function regularExpression(query) {
  const source = /^\/(.+)\/$/.exec(query)?.[1];
  try {
    return source ? new RegExp(source, "im") : null;
  } catch {
    // An expression that is still being typed is taken as plain text.
    return null;
  }
}

/**
 * The functions that the search finds, or all if there is none.
 * @param {Scene} scene
 */
export function foundFunctions({ profile, matches }) {
  return matches ? profile.listed.filter((index) => matches[index]) : profile.listed;
}

/**
 * The matches in the view's own order, else the largest total first.
 * @param {View} view
 * @param {Scene} scene
 */
export function matchesInOrder(view, scene) {
  const { totals, change } = scene.measure;
  const size = (/** @type {number} */ index) =>
    Math.max(Math.abs(totals.cost[index] ?? 0), Math.abs(change?.baseTotals.cost[index] ?? 0));
  return view.order?.() ?? foundFunctions(scene).toSorted((a, b) => size(b) - size(a));
}
