// The whole commands that the page offers to copy: that of the view, and that of a filtered page.

import { eventFlags, filtersOf, flagsOf, flagsText, shellWord } from "./command.js";
import { button, el } from "./dom.js";
import { patternOfFunction } from "./pattern.js";

/** @import { Step } from "./filters.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Scene } from "./types.js" */
/** @typedef {[subcommand: string, flags: string]} Usage What stands before the inputs, and after their flags. */

/**
 * @param {Profile} profile
 * @param {string} name
 */
const hasFlag = ({ data }, name) => data.recipe.flags.some(([given]) => given === name);

/** What the functions are called for which the page had no room. */
const SMALLER = "(smaller functions)";

/**
 * Whether the recording has functions that the page does not.
 * @param {Profile} profile
 */
function lacksFunctions(profile) {
  const { recipe, measures } = profile.data;
  // In a comparison they are no function, but still a box of the treemap.
  const hasBox = measures[0].packages.groups.includes(SMALLER);
  return filtersOf(recipe).length > 0 || hasBox || profile.identities().some(({ name }) => name === SMALLER);
}

/** @param {Profile} profile */
export const isGrouped = (profile) => hasFlag(profile, "group-by");

/**
 * A pattern for the selected function. Filters come before `--mine` and any pick, so it must tell
 * the function from all others in the whole profile.
 * @param {Scene} scene
 */
export function patternOfSelection({ profile, selected }) {
  const index = selected < 0 ? -1 : profile.whole.find(profile.keyOf(selected));
  return index < 0 ? "" : patternOfFunction(profile.whole, index, lacksFunctions(profile.whole));
}

/** @param {Scene} scene */
const flame = ({ state }) => /** @type {Usage} */ (["", `${state.stacks === "bottom-up" ? "--reverse " : ""}-o profile.flame.svg`]);

/**
 * By the id of a view, how the command gives its figures. In a comparison the subcommand is always `diff`.
 * @type {Record<string, (scene: Scene) => Usage>}
 */
const USAGES = {
  "": () => ["summary", ""],
  // The table that is laid out as Python's keeps idle time, and the page sets it aside.
  functions: ({ profile, measure }) => ["top", profile.data.functions.isPython && measure.facts.length > 0 ? "-t csv" : ""],
  graph: ({ measure: { graphs, firstGraph }, state }) => {
    const { threshold } = graphs.find(({ id }) => id === state.detail) ?? graphs[firstGraph];
    return ["", threshold === null ? "-o overview.svg" : `-n ${threshold} -e ${Number((threshold / 5).toPrecision(6))} -o graph.svg`];
  },
  flame,
  treemap: (scene) => {
    if (scene.state.map !== "packages") return USAGES.tree({ ...scene, state: { ...scene.state, stacks: "" } });
    return ["top", isGrouped(scene.profile) ? "" : "--group-by package"];
  },
  tree: (scene) => (scene.measure.change || scene.state.stacks === "bottom-up" ? flame(scene) : ["tree", "--unfold"]),
  sandwich: (scene) => {
    const pattern = patternOfSelection(scene);
    if (!pattern) return USAGES.functions(scene);
    return scene.measure.change ? flame(scene) : ["tree", `--unfold --callers=${shellWord(pattern)}`];
  },
  timeline: (scene) => (scene.profile.data.samples?.length ? ["", "-o run.flamechart.svg"] : USAGES.functions(scene)),
};

/**
 * @param {Scene} scene
 * @param {Usage} usage
 * @param {string} flags
 */
function commandOf({ profile, measure }, [subcommand, last], flags) {
  const inputs = profile.data.recipe.inputs.map(shellWord);
  return ["pconv", measure.change ? "diff" : subcommand, ...inputs, flags, last].filter(Boolean).join(" ");
}

/**
 * The command that gives the figures of a view. It is empty if no single command does.
 * @param {Scene} scene
 * @param {string} view
 */
export function commandOfView(scene, view) {
  const usage = USAGES[view](scene);
  // No subcommand has `--total`.
  const isOutOfReach = scene.profile.data.recipe.takesSeveralCommands || (usage[0] !== "" && hasFlag(scene.profile, "total"));
  return isOutOfReach ? "" : commandOf(scene, usage, flagsOf(scene));
}

/**
 * The command that makes this page anew with some more filters.
 * @param {Scene} scene
 * @param {Step[]} steps
 */
export function commandOfFilteredPage(scene, steps) {
  // Own code and the pick are left to the new page, which has its own controls for them.
  const { whole } = scene.profile;
  const focuses = steps.some(([flag]) => flag === "focus");
  const flags = whole.data.recipe.flags.filter(([flag]) => !(focuses && flag === "focus"));
  return commandOf(scene, ["", "-o filtered.html --open"], flagsText([...eventFlags(scene), ...flags, ...steps]));
}

/** A command with a button that copies it. */
export class CommandLine {
  #text = el("code");
  #copy = button("Copy", "Copy this command", () => this.#copyText());
  element = el("div", { class: "command" }, this.#text, this.#copy);

  /** @param {string} command */
  show(command) {
    this.element.hidden = command === "";
    if (command === this.#text.textContent) return;
    this.#text.textContent = command;
    this.#copy.textContent = "Copy";
  }

  async #copyText() {
    try {
      await navigator.clipboard.writeText(this.#text.textContent ?? "");
      this.#copy.textContent = "Copied";
    } catch {
      // A page in a frame may not use the clipboard, so the user has to.
      getSelection()?.selectAllChildren(this.#text);
    }
  }
}
