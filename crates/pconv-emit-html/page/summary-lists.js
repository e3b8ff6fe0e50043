// The lists of the first screen: cost by package, own code, the hot path and the hottest functions.

import { go } from "./address.js";
import { costColumn, countColumn, nameColumn, optional, selectFunction, shareColumn } from "./columns.js";
import { button, el } from "./dom.js";
import { formatCost, formatPercent, shareOf } from "./format.js";
import { Grid } from "./grid.js";

/** @import { Scene, SummaryData } from "./types.js" */
/** @typedef {[fn: number, cost: number, skips?: boolean]} Row */

const ROWS = 8;
const LISTED_PACKAGES = 8;
const IDLE = "(idle)";

const LISTS = [
  { name: "Own code", figure: "Charged", help: "Self cost, and that of the other code which runs on the function's behalf" },
  { name: "Hot path", figure: "Total", help: "The path that the most cost takes. … stands for frames that only pass it on" },
  { name: "Hottest by self", figure: "Self", help: "Cost in the function itself" },
];

export class SummaryLists {
  #packages = el("div", { class: "packages" });
  #grids = LISTS.map(({ name }) => new Grid(name));
  #note = el("p", { class: "footnote" });
  element = el("div", { class: "side" }, this.#packages, ...this.#grids.map((grid) => grid.element), this.#note);
  /** @type {Row[][]} */
  #rows = [];
  /** @type {Scene | undefined} */
  #scene;

  get mainPart() {
    return (this.#grids.find((grid) => !grid.element.hidden) ?? this.#grids[0]).element;
  }

  /** @param {Scene} whole */
  show(whole) {
    const { summary } = whole.measure;
    if (!summary) return;
    const scene = { ...whole, measure: { ...whole.measure, whole: whole.measure.whole - summary.idle } };
    const { profile, measure, matches } = scene;
    if (whole.measure !== this.#scene?.measure || matches !== this.#scene.matches) {
      // Unfolding adds a function for untraced time, which the page has no row for.
      const isFound = (/** @type {Row} */ [index]) => index < profile.all.length && (!matches || matches[index] > 0);
      const length = summary.own.length ? ROWS : 2 * ROWS;
      const own = summary.own.filter(isFound).slice(0, length);
      this.#rows = [own, summary.hotPath.filter(isFound), bySelf(scene).filter(isFound).slice(0, length)];
      this.#showPackages(scene, summary);
    }
    this.#scene = whole;
    LISTS.forEach((list, at) => showList(this.#grids[at], scene, list, this.#rows[at]));
    this.#note.textContent = [
      summary.idle ? `${formatCost(measure, summary.idle)} of idle time is set aside here.` : "",
      summary.own.length ? "" : "The stacks show little or no own code; --own GLOB names it.",
      measure.estimatedPaths ? "~ marks an estimate: this profile has calls, but no whole stacks." : "",
    ].join(" ");
  }

  /** @param {number} index */
  locate(index) {
    const list = this.#rows.findIndex((rows) => rows.some(([each]) => each === index));
    return this.#grids[list]?.locate(this.#rows[list].findIndex(([each]) => each === index));
  }

  /**
   * @param {Scene} scene
   * @param {SummaryData} summary
   */
  #showPackages({ profile, measure, state }, { packages }) {
    const mark = measure.estimatedPaths ? "~" : "";
    const bar = el("div", { class: "bar" });
    const entries = packages.slice(0, LISTED_PACKAGES).map(([index, color, self, total]) => {
      const [name, origin] = profile.data.packageNames[index];
      const query = `package:${name}`;
      const help = `${origin}: self ${mark}${formatCost(measure, self)}, total ${mark}${formatCost(measure, total)}`;
      const entry = button(`${name} `, help, () => go({ q: state.q === query ? "" : query }));
      entry.append(el("small", {}, mark + formatPercent(shareOf(measure, self))));
      entry.setAttribute("aria-pressed", `${state.q === query}`);
      const part = bar.appendChild(el("span"));
      part.style.width = `${100 * Math.abs(shareOf(measure, self) ?? 0)}%`;
      for (const each of [entry, part]) each.style.setProperty("--color", `#${color.toString(16).padStart(6, "0")}`);
      return entry;
    });
    const more = packages.length - entries.length;
    const focused = [...this.#packages.children].indexOf(/** @type {Element} */ (document.activeElement));
    this.#packages.replaceChildren(el("h2", {}, "Self cost by package"), bar, ...entries, el("small", {}, more ? `and ${more} more` : ""));
    /** @type {HTMLElement | undefined} */ (this.#packages.children[focused])?.focus();
  }
}

/**
 * The functions that have a self cost, the largest first.
 * @param {Scene} scene
 * @returns {Row[]}
 */
function bySelf({ profile, measure }) {
  const isIdle = (/** @type {number} */ index) => measure.summary?.idle && profile.labels[index].endsWith(IDLE);
  const costly = profile.all.filter((index) => measure.self[index] && !isIdle(index));
  const rows = costly.map((index) => /** @type {Row} */ ([index, measure.self[index]]));
  return rows.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
}

/**
 * @param {Grid} grid
 * @param {Scene} scene
 * @param {typeof LISTS[number]} list
 * @param {Row[]} rows
 */
function showList(grid, scene, { name, figure, help }, rows) {
  const { profile, measure, selected, state } = scene;
  const id = figure.toLowerCase();
  const isEstimate = measure.estimatedPaths && id !== "self";
  const costs = { cost: rows.map(([, cost]) => cost), estimated: rows.map(() => Number(isEstimate)) };
  const names = nameColumn(scene, name, (row) => rows[row][0]);
  const gap = (/** @type {number} */ row) => (rows[row][2] ? [el("span", { class: "gap" })] : []);
  const calls = rows.map(([index]) => profile.data.functions.calls[index]);
  grid.element.hidden = rows.length === 0 && id !== "self";
  grid.show({
    columns: [
      shareColumn(measure, costs, { id: `${id}-share`, heading: "%", help }),
      costColumn(measure, costs, { id, heading: figure, help }),
      { ...names, parts: (row) => [...gap(row), ...(names.parts?.(row) ?? [])] },
      ...(profile.hasCalls ? [optional(countColumn(calls, { id: "calls", heading: "Calls" }))] : []),
    ],
    rows: [...rows.keys()],
    selected: rows.findIndex(([index]) => index === selected),
    subject: state.q,
    empty: "None",
    choose: (row, isStep) => selectFunction(scene)(rows[row][0], isStep),
  });
}
