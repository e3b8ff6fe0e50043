// What the user chose, mirrored in the address so that links and the back button work.

/** @import { State } from "./types.js" */

const KEYS = ["view", "event", "q", "fn", "sort", "stacks", "map", "side", "zoom", "detail"];

/** Browsers limit how often the address may change, and a held key would pass that limit. */
const REPLACE_DELAY_MS = 150;

function readAddress() {
  const found = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (Object.fromEntries(KEYS.map((key) => [key, found.get(key) ?? ""])));
}

/** @param {State} chosen */
function fragment(chosen) {
  const given = Object.entries(chosen).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":");
}

let state = readAddress();
let pending = 0;
/** @type {(state: State) => void} */
let listener = () => {};

function flush() {
  clearTimeout(pending);
  if (pending) history.replaceState(null, "", fragment(state));
  pending = 0;
}

/**
 * Changes the state, as a step that the back button undoes.
 * @param {Partial<State>} changes
 */
export function go(changes) {
  const next = { ...state, ...changes };
  if (fragment(next) === fragment(state)) return;
  flush();
  state = next;
  listener(state);
  history.pushState(null, "", fragment(state));
}

/**
 * Changes the state within the current step, as typing and arrow keys do.
 * @param {Partial<State>} changes
 */
export function adjust(changes) {
  state = { ...state, ...changes };
  clearTimeout(pending);
  pending = setTimeout(flush, REPLACE_DELAY_MS);
  listener(state);
}

export function currentState() {
  return state;
}

/** @param {(state: State) => void} changed */
export function onStateChange(changed) {
  listener = changed;
  addEventListener("popstate", () => {
    clearTimeout(pending);
    pending = 0;
    state = readAddress();
    listener(state);
  });
}
