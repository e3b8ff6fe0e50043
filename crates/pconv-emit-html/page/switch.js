// Buttons of which one is pressed, for one key of the state.

import { go } from "./address.js";
import { button, el } from "./dom.js";

/** @import { State } from "./types.js" */

export class Switch {
  /**
   * @param {string} name
   * @param {keyof State} key
   * @param {[value: string, text: string, title: string][]} choices
   * @param {Partial<State>} also What else a press changes.
   */
  constructor(name, key, choices, also = {}) {
    this.key = key;
    this.values = choices.map(([value]) => value);
    this.buttons = choices.map(([value, text, title]) => button(text, title, () => go({ [key]: value, ...also })));
    this.element = el("div", { class: "switch", role: "group", "aria-label": name }, ...this.buttons);
  }

  /** @param {State} state A value that is unknown, or whose button is hidden, means the first. */
  show(state) {
    const chosen = this.values.findIndex((value, index) => value === state[this.key] && !this.buttons[index].hidden);
    this.buttons.forEach((each, index) => each.setAttribute("aria-pressed", `${index === Math.max(0, chosen)}`));
  }
}
