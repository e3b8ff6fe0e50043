// Finds functions by any pattern that the command's flags accept, or by a part of a name or place.

import { functionsMatching } from "./pattern.js";

/** @import { Profile } from "./profile.js" */
/** @import { Scene, View } from "./types.js" */

/** What stands between the parts of `shop.py:10(fib)`, `fib (shop.py)` and `{built-in method len}`. */
const SEPARATORS = /[\s:(){}<>[\]@…]+/;

/**
 * @typedef {object} Found
 * @property {Uint8Array} matches By function, whether the query finds it.
 * @property {number[]} named Those of them that a flag would select with the same text.
 * @property {string} problem Why the query cannot be used, or else empty.
 */

/**
 * A query is one of these:
 *
 * - a `/regular expression/`;
 * - a pattern with wildcards, `package:NAME`, or any pattern in quotes, which finds what it selects in a flag;
 * - other text, which finds that too, and also each function whose name or place holds it.
 * @param {Profile} profile
 * @param {string} query
 * @returns {Found}
 */
export function find(profile, query) {
  const source = /^\/(.+)\/$/.exec(query)?.[1];
  if (source) return findExpression(profile, source);

  const quoted = /^(["'])(.+)\1$/.exec(query)?.[2];
  const named = functionsMatching(profile, quoted ?? query);
  // A wildcard in a query that selects nothing is a part of a name, as in Go's `(*Cache)`.
  const isPattern = quoted !== undefined || (named.length > 0 && /[*?[]|^package:/.test(query));
  const maySplit = named.length === 0 && !query.includes("*");
  const matches = isPattern ? new Uint8Array(profile.all.length) : findText(profile, query, maySplit);
  for (const index of named) matches[index] = 1;
  return { matches, named, problem: "" };
}

/**
 * @param {Profile} profile
 * @param {string} source
 * @returns {Found}
 */
function findExpression(profile, source) {
  let expression;
  try {
    expression = new RegExp(source, "im");
  } catch (error) {
    // Browsers start their messages in different ways, and end them with the reason.
    const reason = `${error}`.split(": ").at(-1)?.toLowerCase();
    return { matches: new Uint8Array(profile.all.length), named: [], problem: `This is not a valid regular expression: ${reason}.` };
  }
  return { matches: Uint8Array.from(profile.searchTexts(), (text) => Number(expression.test(text))), named: [], problem: "" };
}

/**
 * By function, whether one of its names or places holds the text, in any letter case.
 * @param {Profile} profile
 * @param {string} query
 * @param {boolean} maySplit If none holds it whole, whether it is enough to hold each of its parts.
 */
function findText(profile, query, maySplit) {
  const texts = profile.searchTexts();
  const lower = query.toLowerCase();
  const whole = Uint8Array.from(texts, (text) => Number(text.includes(lower)));
  // Python's built-ins are printed with the place `~:0`.
  const parts = lower.replace(/^~:0/, "").split(SEPARATORS).filter(Boolean);
  if (whole.includes(1) || !maySplit || !parts.length) return whole;
  const { line } = profile.data.functions;
  const holds = (/** @type {string} */ text, /** @type {number} */ index, /** @type {string} */ part) =>
    /^\d+$/.test(part) && line[index] ? line[index] === Number(part) : text.includes(part);
  return Uint8Array.from(texts, (text, index) => Number(parts.every((part) => holds(text, index, part))));
}

/**
 * The functions that the search finds, or all if there is none.
 * @param {Scene} scene
 */
export function foundFunctions({ profile, matches }) {
  return matches ? profile.listed.filter((index) => matches[index]) : profile.listed;
}

/**
 * The matches in the view's own order. If it has none, those that the search names come before those
 * that only hold its text, and then the largest total comes first.
 * @param {View} view
 * @param {Scene} scene
 */
export function matchesInOrder(view, scene) {
  if (view.order) return view.order();
  const { totals, change } = scene.measure;
  const named = new Set(scene.profile.found(scene.state.q)?.named);
  const size = (/** @type {number} */ index) =>
    Math.max(Math.abs(totals.cost[index] ?? 0), Math.abs(change?.baseTotals.cost[index] ?? 0));
  return foundFunctions(scene).toSorted((a, b) => Number(named.has(b)) - Number(named.has(a)) || size(b) - size(a));
}
