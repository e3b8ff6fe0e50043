// The buttons that pick threads and the values of labels.

import { currentState, go } from "./address.js";
import { button, el } from "./dom.js";
import { formatCount, formatPercent } from "./format.js";
import { onKeys } from "./keys.js";
import { listOf, toggled } from "./selection.js";

/**
 * A thread or a value.
 * @typedef {object} Choice
 * @property {string} entry What the address calls it. It is empty if it cannot be picked.
 * @property {string} name
 * @property {number} share
 */

/** How many more choices each click on "more" shows. */
const MORE_AT_ONCE = 100;

/**
 * Picks a thread or a label, or drops it again.
 * @param {"thread" | "label"} kind
 * @param {string} entry
 */
export function togglePick(kind, entry) {
  go({ [kind]: toggled(currentState()[kind], entry), zoom: "" });
}

/** A list of choices that shows the first few, and a way to all the others. */
export class Pickers {
  buttons = el("div", { class: "pickers" });
  #finder = el("input", { type: "search", spellcheck: "false", autocomplete: "off" });
  #more = button("", "", () => {
    this.#room += MORE_AT_ONCE;
    this.onChange();
  });
  /** The button and the search box that lead to the other choices. */
  rest = el("div", { class: "pickers" }, this.#more, this.#finder);
  #room;

  /**
   * @param {"thread" | "label"} kind
   * @param {string} noun What one choice is.
   * @param {number} usualRoom How many are shown at first.
   * @param {() => void} onChange Is to call `show` again, since other choices are wanted.
   */
  constructor(kind, noun, usualRoom, onChange) {
    this.kind = kind;
    this.usualRoom = this.#room = usualRoom;
    this.onChange = onChange;
    this.#finder.placeholder = this.#finder.ariaLabel = `Find a ${noun}`;
    this.#finder.addEventListener("input", onChange);
    onKeys(this.#finder, {
      Enter: () => this.buttons.querySelector("button")?.click(),
      Escape: () => {
        this.#finder.value = "";
        this.#finder.blur();
        onChange();
      },
    });
  }

  /**
   * @template {Choice} Given
   * @param {Given[]} choices The largest first.
   * @returns {Given[]} Those that are shown. What is picked always is.
   */
  show(choices) {
    const picked = listOf(currentState()[this.kind]);
    const query = this.#finder.value.trim().toLowerCase();
    const found = choices.filter(({ name }) => name.toLowerCase().includes(query));
    const first = new Set(found.slice(0, this.#room));
    const shown = [...first, ...choices.filter((choice) => !first.has(choice) && picked.includes(choice.entry))];
    const hidden = found.slice(this.#room).filter(({ entry }) => !picked.includes(entry));
    this.rest.hidden = choices.length <= this.usualRoom;
    this.#more.hidden = hidden.length === 0;
    this.#more.textContent = `${formatCount(hidden.length)} more`;

    // The buttons are made anew, and the keyboard must not lose its place among them.
    const focused = this.buttons.querySelector("button:focus")?.getAttribute("value");
    const buttons = shown.map((choice) => this.#button(choice, picked.includes(choice.entry)));
    this.buttons.replaceChildren(...buttons);
    buttons.find(({ value }) => value === focused)?.focus({ preventScroll: true });
    return shown;
  }

  /**
   * @param {Choice} choice
   * @param {boolean} isPicked
   */
  #button({ entry, name, share }, isPicked) {
    const attributes = { type: "button", title: name, value: entry, "aria-pressed": `${isPicked}` };
    const element = el("button", attributes, el("span", {}, name), el("small", {}, formatPercent(share)));
    element.disabled = entry === "";
    // The second click of a double click would drop what the first one picked.
    element.addEventListener("click", ({ detail }) => detail < 2 && togglePick(this.kind, entry));
    return element;
  }
}
