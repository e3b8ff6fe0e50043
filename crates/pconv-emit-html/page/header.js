// The two bars above the view: the total, the event, the tabs and the search.

import { currentState, endSteps, go } from "./address.js";
import { byId, el, morph, setOptions } from "./dom.js";
import { counted, formatCount } from "./format.js";
import { onKeys } from "./keys.js";
import { foundFunctions, matchesInOrder } from "./search.js";
import { Switch } from "./switch.js";
import { VIEWS } from "./views.js";

/** @import { Scene, View } from "./types.js" */

export class Header {
  #search = /** @type {HTMLInputElement} */ (byId("search"));
  #events = /** @type {HTMLSelectElement} */ (byId("event"));
  #tabs = new Switch("View", "view", VIEWS.map(({ id, name }) => [id, name, ""]));
  /** @type {Scene | undefined} */
  #scene;
  /** Whether the last edit of the search added to its end. */
  #wasExtended = false;

  /**
   * @param {() => View} currentView
   * @param {() => void} focusView
   */
  constructor(currentView, focusView) {
    byId("tabs").append(this.#tabs.element);
    byId("own").addEventListener("click", () => go({ own: currentState().own ? "" : "1", zoom: "" }));
    this.#events.addEventListener("change", () => go({ event: this.#events.value }));
    this.#search.addEventListener("input", () => this.#typed());
    this.#search.addEventListener("blur", endSteps);
    onKeys(this.#events, { Escape: focusView });
    onKeys(this.#search, {
      Enter: ({ shiftKey }) => this.#selectMatch(currentView(), shiftKey ? -1 : 1),
      ArrowDown: focusView,
      Escape: () => {
        go({ q: "" });
        focusView();
      },
    });
  }

  /**
   * @param {Scene} scene
   * @param {typeof VIEWS} offered
   * @param {boolean} hasOwnCode
   */
  show(scene, offered, hasOwnCode) {
    const { profile, measure, state, matches } = scene;
    const { title, facts, measures } = profile.data;
    this.#scene = scene;
    byId("title").textContent = byId("title").title = title;
    byId("total").textContent = measure.headline;
    byId("total").className = measure.change?.trend ?? "";
    // The profiled command may be of any length, so it is cut. The facts that have figures never are.
    const others = facts.map((fact) => el("span", { class: "long", title: fact }, fact));
    byId("facts").replaceChildren(...measure.facts.map((fact) => el("span", {}, fact)), ...others);
    const remarks = (measure.summary?.health ?? []).map((remark) => el("li", {}, remark));
    morph(byId("health"), el("ul", { id: "health" }, ...remarks));
    byId("own").hidden = !hasOwnCode;
    byId("own").setAttribute("aria-pressed", `${hasOwnCode && state.own !== ""}`);
    const events = measures.map(({ name, description }) => /** @type {[string, string]} */ ([name, description]));
    setOptions(this.#events, events, measure.name);
    this.#events.hidden = measures.length < 2;

    VIEWS.forEach((row, index) => {
      this.#tabs.buttons[index].hidden = !offered.includes(row);
      this.#tabs.buttons[index].title = `${row.name} (${offered.indexOf(row) + 1})`;
    });
    this.#tabs.show(state);
    if (this.#search.value !== state.q) this.#search.value = state.q;
    this.#search.setAttribute("aria-invalid", `${Boolean(profile.found(state.q)?.problem)}`);
    const all = counted(profile.listed.length, "function");
    byId("found").textContent = matches ? `${formatCount(foundFunctions(scene).length)} of ${all}` : all;
  }

  /** A search gets its own entry in the history once the user erases it or types over it. */
  #typed() {
    const q = this.#search.value;
    const isExtended = q.startsWith(currentState().q);
    if (this.#wasExtended && !isExtended) endSteps();
    this.#wasExtended = isExtended;
    go({ q }, "typing");
  }

  focusSearch() {
    this.#search.focus();
    this.#search.select();
  }

  /**
   * @param {View} view
   * @param {1 | -1} direction
   */
  #selectMatch(view, direction) {
    if (!this.#scene?.matches) return;
    const matches = matchesInOrder(view, this.#scene);
    const at = matches.indexOf(this.#scene.selected);
    const next = at < 0 ? matches.at(Math.min(0, direction)) : matches.at((at + direction) % matches.length);
    if (next !== undefined) go({ fn: this.#scene.profile.keyOf(next) }, "matches");
  }
}
