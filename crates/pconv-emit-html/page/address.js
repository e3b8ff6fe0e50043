// What the user chose. It is mirrored in the address, so that links and the back button work, and
// no other module touches the address or the history.

/** @import { Cause, State } from "./types.js" */

export const STATE_KEYS = /** @type {const} */ ([
  "view",
  "event",
  "own",
  "q",
  "fn",
  "sort",
  "status",
  "picture",
  "stacks",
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

function flush() {
  clearTimeout(pending);
  if (pending) history.replaceState(null, "", addressOf(state));
  pending = 0;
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
  flush();
  stepping = steps;
  state = next;
  history.pushState(null, "", addressOf(state));
  listener("choice");
}

/**
 * Changes the state within the current entry of the history.
 * @param {Partial<State>} changes
 * @param {Cause} cause
 */
export function amend(changes, cause) {
  state = { ...state, ...changes };
  clearTimeout(pending);
  pending = setTimeout(flush, REPLACE_DELAY_MS);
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
    state = readAddress();
    listener("history");
  });
}
