// The panel of the selected function: its figures, callers, callees and lines.

import { Actions } from "./actions.js";
import { go } from "./address.js";
import { CallList } from "./calls.js";
import { breakable, button, el, morph } from "./dom.js";
import { figureList, functionFigures, hotLineFigure } from "./figures.js";
import { onKeys } from "./keys.js";
import { goToLine, lineTables } from "./lines.js";

/** @import { Scene } from "./types.js" */

const KEY_RESIZE = 40;

export class Details {
  #summary = el("div");
  actions = new Actions();
  #lists = { caller: new CallList("caller"), callee: new CallList("callee") };
  #lines = el("div");
  element = el(
    "aside",
    { id: "details", class: "scrolls", "aria-label": "Selected function" },
    el("div", { class: "summary" }, button("×", "Close (Esc)", () => go({ fn: "" })), this.#summary),
    this.actions.element,
    this.#lists.caller.element,
    this.#lists.callee.element,
    this.#lines,
  );
  /** Between the view and the panel. Dragging it resizes both. */
  handle = el("div", { id: "handle", role: "separator", tabindex: "0", "aria-label": "Size of the panel" });
  /** @type {Scene | undefined} */
  #scene;

  constructor() {
    this.#lines.addEventListener("click", goToLine);
    this.handle.addEventListener("pointerdown", ({ pointerId }) => this.handle.setPointerCapture(pointerId));
    this.handle.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
      const { left, top } = this.element.getBoundingClientRect();
      if (this.handle.hasPointerCapture(pointerId)) this.#grow(left - clientX, top - clientY);
    });
    onKeys(this.handle, {
      ArrowLeft: () => this.#grow(KEY_RESIZE, 0),
      ArrowRight: () => this.#grow(-KEY_RESIZE, 0),
      ArrowUp: () => this.#grow(0, KEY_RESIZE),
      ArrowDown: () => this.#grow(0, -KEY_RESIZE),
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const { profile, measure, selected } = scene;
    const before = this.#scene;
    this.#scene = scene;
    this.element.hidden = this.handle.hidden = selected < 0;
    this.actions.show(scene);
    if (selected < 0 || (before?.selected === selected && before.measure === measure)) return;

    const { object, fullName } = profile.data.functions;
    const places = new Set([fullName[selected], profile.places[selected], profile.path(object[selected])]);
    const [packageName, origin] = profile.packageOf(selected);
    const summary = [
      el("h2", {}, ...breakable(profile.labels[selected])),
      ...[...places].filter(Boolean).map((place) => el("p", { class: "place" }, ...breakable(place))),
      figureList([...functionFigures(scene, selected), ...hotLineFigure(scene, selected), ["Package", `${packageName} (${origin})`]]),
    ];
    morph(this.#summary, el("div", {}, ...summary));
    // In a newer version of the profile the panel stays where it was scrolled to.
    const isUpdate = before !== undefined && before.selected >= 0 && before.profile !== profile;
    const lines = lineTables(scene);
    if (isUpdate) morph(this.#lines, el("div", {}, ...lines));
    else this.#lines.replaceChildren(...lines);
    this.#lists.caller.show(scene);
    this.#lists.callee.show(scene);
    if (!isUpdate && before?.selected !== selected) this.element.scrollTop = 0;
  }

  /** @param {"caller" | "callee"} list */
  focus(list) {
    this.#lists[list].focus();
  }

  /**
   * The style sheet takes the width beside a wide view, and the height under a narrow one.
   * @param {number} wider
   * @param {number} taller
   */
  #grow(wider, taller) {
    const { width, height } = this.element.getBoundingClientRect();
    const isBeside = this.handle.offsetHeight > this.handle.offsetWidth;
    this.element.style.setProperty(isBeside ? "--width" : "--height", `${isBeside ? width + wider : height + taller}px`);
  }
}
