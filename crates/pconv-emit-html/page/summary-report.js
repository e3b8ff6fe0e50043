// The report of `pconv diff` on the first screen, with a link at each name of a function.

import { go } from "./address.js";
import { breakable, el, morph } from "./dom.js";
import { find } from "./search.js";

/** @import { Profile } from "./profile.js" */
/** @import { Scene } from "./types.js" */

/** A name and a figure. */
const LEAST_COLUMNS = 2;

export class SummaryReport {
  #report = el("div");
  element = el("div", { class: "side scrolls", tabindex: "0", role: "region", "aria-label": "Report" }, this.#report);
  /** @type {Profile | undefined} */
  #profile;

  constructor() {
    new ResizeObserver(() => this.#fitTables()).observe(this.element, { box: "border-box" });
    this.element.addEventListener("click", ({ target }) => {
      const link = target instanceof Element && target.closest("button");
      if (link) go({ fn: link.value });
    });
  }

  /** @param {Scene} scene */
  show({ profile, measure }) {
    if (profile === this.#profile) return;
    this.#profile = profile;
    const report = /** @type {HTMLElement} */ (profile.report.cloneNode(true));
    const link = (/** @type {Element} */ part, /** @type {number} */ index) => {
      if (index >= 0) part.replaceChildren(el("button", { type: "button", class: "link", value: profile.keyOf(index) }, ...part.childNodes));
    };
    report.querySelectorAll("li strong").forEach((cause, at) => link(cause, measure.change?.causes[at] ?? -1));
    for (const cell of report.querySelectorAll("td:not(.number)")) {
      const index = functionNamed(profile, cell.textContent ?? "");
      if (index >= 0) cell.replaceChildren(...breakable(profile.labels[index]));
      link(cell, index);
    }
    // A change such as `+190 ms (×18)` may take two lines, but neither of its figures may.
    for (const cell of report.querySelectorAll("td.number")) {
      const parts = (cell.textContent ?? "").split(/( )(?=\()/);
      cell.replaceChildren(...parts.map((part) => (part === " " ? part : el("span", {}, part))));
    }
    // Text puts names last, where they would be out of sight here.
    for (const row of report.querySelectorAll("tr")) row.prepend(...row.querySelectorAll(":scope > :last-child:not(.number)"));
    morph(this.#report, report);
    this.#fitTables();
  }

  /** Leaves out the last columns where a table is too wide, so that no figure is cut. The Functions view has them all. */
  #fitTables() {
    for (const table of this.#report.querySelectorAll("table")) {
      const room = table.parentElement?.clientWidth ?? 0;
      for (let shown = table.rows[0].cells.length; shown >= LEAST_COLUMNS; shown--) {
        for (const cell of table.querySelectorAll("td, th")) {
          cell.toggleAttribute("hidden", /** @type {HTMLTableCellElement} */ (cell).cellIndex >= shown);
        }
        if (table.offsetWidth <= room) break;
      }
    }
  }
}

/**
 * The function that a report calls so, or -1. Of several that the name finds, it is the only one
 * whose own name the text holds whole.
 * @param {Profile} profile
 * @param {string} text
 */
function functionNamed(profile, text) {
  const exact = profile.labels.indexOf(text);
  if (exact >= 0 || !text.trim()) return exact;
  const { matches, named } = find(profile, text.trim());
  if (named.length === 1) return named[0];
  const found = profile.all.filter((index) => matches[index]);
  const ownName = (/** @type {number} */ index) => (profile.forms(index).at(-1) ?? "").replace(/:\d+$/, "");
  const whole = found.length > 1 ? found.filter((index) => text.includes(ownName(index))) : found;
  return whole.length === 1 ? whole[0] : -1;
}
