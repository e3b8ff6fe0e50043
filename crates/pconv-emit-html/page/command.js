// The flags with which the command gives the figures that the page shows.

import { literalGlob } from "./glob.js";
import { overlap, parseRange, rangeText } from "./range.js";
import { keyOfLabel } from "./selection.js";

/** @import { Recipe } from "./data.js" */
/** @import { Pick } from "./selection.js" */
/** @import { Scene } from "./types.js" */
/** @typedef {[name: string, value: string | null]} Flag */

/** The flags that leave some of the recorded cost out, or move it to other rows. */
const FILTERS = ["time", "thread", "label", "focus", "ignore", "hide", "mine", "group-by"];

/**
 * A word as a POSIX shell needs it.
 * @param {string} word
 */
export function shellWord(word) {
  return /^[\w./:=@+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {Flag[]} flags */
export function flagsText(flags) {
  const text = (/** @type {Flag} */ [name, value]) =>
    value === null ? `--${name}` : `--${name}${value.startsWith("-") ? "=" : " "}${shellWord(value)}`;
  return flags.map(text).join(" ");
}

/**
 * The filters that the page was made with.
 * @param {Recipe} recipe
 */
export function filtersOf({ flags }) {
  return flags.filter(([name]) => FILTERS.includes(name));
}

/**
 * The range of time that the page was made with, if any.
 * @param {Recipe} recipe
 */
export function rangeOfPage({ flags }) {
  return parseRange(flags.find(([name]) => name === "time")?.[1] ?? "");
}

/**
 * `--event`, unless the profile has no other.
 * @param {Scene} scene
 * @returns {Flag[]}
 */
export function eventFlags({ profile: { data }, measure }) {
  return data.recipe.namesEvent || data.measures.length > 1 ? [["event", measure.name]] : [];
}

/**
 * The flags that give a scene's figures with `pconv top INPUT`, quoted for a POSIX shell.
 * @param {Scene} scene
 * @param {Flag[]} [more]
 * @param {Pick} [pick] By default the one that the scene's figures follow, if they follow any.
 */
export function flagsOf(scene, more = [], pick = scene.profile.pick) {
  const { profile } = scene;
  const { recipe } = profile.data;
  const flags = eventFlags(scene);
  flags.push(...(pick ? narrowed(recipe, pick) : recipe.flags));
  if (profile.isOwnCode && !flags.some(([name]) => name === "mine")) flags.push(["mine", null]);
  return flagsText([...flags, ...more]);
}

/**
 * The page's own flags with a pick worked in. The command takes one range, and adds up the threads and
 * the values of one label, so a pick takes the place of the flags that it narrows.
 * @param {Recipe} recipe
 * @param {Pick} pick
 * @returns {Flag[]}
 */
function narrowed(recipe, { range, threads, labels }) {
  const keys = labels.map(keyOfLabel);
  const isReplaced = (/** @type {Flag} */ [name, value]) =>
    (name === "time" && range) || (name === "thread" && threads.length > 0) || (name === "label" && keys.includes(keyOfLabel(value ?? "")));
  const flags = recipe.flags.filter((flag) => !isReplaced(flag));
  if (range) flags.push(["time", rangeText(overlap(range, rangeOfPage(recipe) ?? range))]);
  // A name with its id or its process is taken as it is, and anything else as a pattern.
  for (const name of threads) flags.push(["thread", /\)$|: /.test(name) ? name : literalGlob(name)]);
  for (const label of labels) {
    const key = keyOfLabel(label);
    flags.push(["label", key + literalGlob(label.slice(key.length))]);
  }
  return flags;
}
