// The buttons of the panel that focus on, hide or ignore the selected function or its package.

import { button, el } from "./dom.js";
import { FILTERS, addStep } from "./filters.js";
import { isServed } from "./live.js";
import { patternOfPackage } from "./pattern.js";
import { isGrouped, patternOfSelection } from "./view-command.js";

/** @import { Scene } from "./types.js" */

export class Actions {
  #packageName = el("span");
  element = el(
    "div",
    { class: "actions" },
    el("span", {}, "This function"),
    this.#buttons("Filter by the function", (flag) => this.filterFunction(flag), true),
    this.#packageName,
    this.#buttons("Filter by its package", (flag) => this.#filterPackage(flag), false),
  );
  /** @type {Scene | undefined} */
  #scene;

  /** @param {Scene} scene */
  show(scene) {
    const { profile, selected } = scene;
    // Filters come before grouping, so they cannot name the rows of a grouped profile.
    this.#scene = selected < 0 || isGrouped(profile) ? undefined : scene;
    this.element.hidden = !this.#scene;
    if (this.#scene) this.#packageName.textContent = `All of ${profile.packageOf(selected)[0]}`;
  }

  /** @param {string} flag */
  filterFunction(flag) {
    const pattern = this.#scene && patternOfSelection(this.#scene);
    if (pattern) this.#add(flag, pattern);
  }

  /** @param {string} flag */
  #filterPackage(flag) {
    if (this.#scene) this.#add(flag, patternOfPackage(this.#scene.profile.packageOf(this.#scene.selected)[0]));
  }

  /**
   * @param {string} flag
   * @param {string} pattern
   */
  #add(flag, pattern) {
    const removesSelection = isServed && flag !== "focus";
    addStep([flag, pattern], removesSelection ? { fn: "" } : {});
  }

  /**
   * @param {string} name
   * @param {(flag: string) => void} filter
   * @param {boolean} hasKeys
   */
  #buttons(name, filter, hasKeys) {
    const buttons = [...FILTERS].map(([flag, { name: text, key, effect }]) =>
      button(text, hasKeys ? `${effect} (${key})` : effect, () => filter(flag)),
    );
    return el("div", { class: "switch", role: "group", "aria-label": name }, ...buttons);
  }
}
