// What the user chose. It is mirrored in the address, so that links and the back button work, and
// no other module touches the address or the history.

import { saveScrolls } from "./scrolls.js";

/** @import { Cause, State } from "./types.js" */

export const STATE_KEYS = /** @type {const} */ ([
  "view",
  "event",
  "own",
  "filters",
  "q",
  "fn",
  "sort",
  "status",
  "picture",
  "stacks",
  "fold",
  "map",
  "side",
  "zoom",
  "detail",
  "time",
  "thread",
  "label",
]);

/** Browsers limit how often the address may change, and a held key would pass that limit. */
const REPLACE_DELAY_MS = 150;

function readAddress() {
  const found = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (Object.fromEntries(STATE_KEYS.map((key) => [key, found.get(key) ?? ""])));
}

/** @param {State} chosen */
function fragment(chosen) {
  const given = Object.entries(chosen).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":");
}

/**
 * In a notebook's frame, a bare fragment would be taken as part of the notebook's address, and refused.
 * @param {State} chosen
 */
function addressOf(chosen) {
  return new URL(fragment(chosen), location.href);
}

let state = readAddress();
let pending = 0;
/** The kind of steps that made the current entry of the history, if any did. */
let stepping = "";
/** @type {(cause: Cause) => void} */
let listener = () => {};

/**
 * The entries of the history that were left, by a number that each carries. A browser lets a page
 * change only the current entry, and keeps only the window's scroll position.
 * @type {Map<number, {state: State, restoreScrolls: () => void}>}
 */
const visited = new Map();
/** A random number differs from those of the entries from before a reload. */
let entry = Math.random();

function writeAddress() {
  clearTimeout(pending);
  pending = 0;
  history.replaceState({ entry }, "", addressOf(state));
}

function noteVisit() {
  visited.set(entry, { state, restoreScrolls: saveScrolls() });
}

/**
 * Changes the state, in a new entry of the history.
 * @param {Partial<State>} changes
 * @param {string} [steps] For small steps such as arrow keys, their kind. A run of one kind makes one entry.
 */
export function go(changes, steps = "") {
  const next = { ...state, ...changes };
  if (fragment(next) === fragment(state)) return;
  if (steps && steps === stepping) return amend(changes, "choice");
  if (pending || history.state?.entry !== entry) writeAddress();
  noteVisit();
  stepping = steps;
  state = next;
  entry = Math.random();
  history.pushState({ entry }, "", addressOf(state));
  listener("choice");
}

/** Makes the next small step start a new entry of the history, so that Back returns to this state. */
export function endSteps() {
  stepping = "";
}

/**
 * Changes the states that the back and forward buttons return to.
 * @param {(state: State) => Partial<State>} changesOf
 */
export function amendVisited(changesOf) {
  for (const visit of visited.values()) visit.state = { ...visit.state, ...changesOf(visit.state) };
}

/**
 * Changes the state within the current entry of the history.
 * @param {Partial<State>} changes
 * @param {Cause} cause
 */
export function amend(changes, cause) {
  state = { ...state, ...changes };
  clearTimeout(pending);
  pending = setTimeout(writeAddress, REPLACE_DELAY_MS);
  listener(cause);
}

export function currentState() {
  return state;
}

/** @param {(cause: Cause) => void} changed */
export function onStateChange(changed) {
  listener = changed;
  addEventListener("popstate", () => {
    clearTimeout(pending);
    pending = 0;
    stepping = "";
    noteVisit();
    entry = history.state?.entry ?? Math.random();
    const visit = visited.get(entry);
    state = visit?.state ?? readAddress();
    writeAddress();
    listener(visit ? "return" : "history");
    visit?.restoreScrolls();
  });
}
