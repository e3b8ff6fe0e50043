// The steps of Focus, Hide and Ignore, as the address holds them. pconv applies them, never the page.

import { currentState, go } from "./address.js";

/** @import { State } from "./types.js" */
/** @typedef {[flag: string, pattern: string]} Step */

/** By the name of its flag, each filter's name, key and effect. */
export const FILTERS = new Map([
  ["focus", { name: "Focus", key: "f", effect: "Keep only the cost under it" }],
  ["hide", { name: "Hide", key: "h", effect: "Give its cost to its callers" }],
  ["ignore", { name: "Ignore", key: "i", effect: "Drop all cost under it" }],
]);

/**
 * The steps in the order in which they were taken. In the address each is a line such as `hide=len`.
 * @param {State} state
 * @returns {Step[]}
 */
export function stepsOf({ filters }) {
  /** @type {Step[]} */
  const steps = [];
  for (const line of filters.split("\n")) {
    const [, flag, pattern] = /^(\w+)=(.+)$/.exec(line) ?? [];
    if (FILTERS.has(flag)) steps.push([flag, pattern]);
  }
  return steps;
}

/**
 * The steps that count. A second `--focus` would widen what is kept, so only the last Focus does.
 * @param {Step[]} steps
 */
export function stepsInForce(steps) {
  const lastFocus = steps.findLast(([flag]) => flag === "focus");
  return steps.filter((step) => step[0] !== "focus" || step === lastFocus);
}

/**
 * What the server is asked for.
 * @param {State} state
 */
export function queryOf(state) {
  return `${new URLSearchParams(stepsInForce(stepsOf(state)))}`;
}

/**
 * @param {Step[]} steps
 * @param {Partial<State>} also
 */
export function setSteps(steps, also = {}) {
  go({ filters: steps.map((step) => step.join("=")).join("\n"), zoom: "", ...also });
}

/**
 * @param {Step} step
 * @param {Partial<State>} also
 */
export function addStep(step, also) {
  const others = stepsOf(currentState()).filter((other) => `${other}` !== `${step}`);
  setSteps([...others, step], also);
}

export function undoStep() {
  const steps = stepsOf(currentState());
  if (steps.length) setSteps(steps.slice(0, -1));
}
