// The lists of the first screen: cost by package, own code, the hot path and the hottest functions.

import { go } from "./address.js";
import { costColumn, countColumn, nameColumn, optional, selectFunction, shareColumn } from "./columns.js";
import { button, el } from "./dom.js";
import { hotLineOf } from "./figures.js";
import { formatCost, formatPercent, shareOf } from "./format.js";
import { Grid, sortedBy } from "./grid.js";
import { patternOfPackage } from "./pattern.js";
import { SlowestList } from "./slowest.js";

/** @import { Ranking, SummaryData } from "./data.js" */
/** @import { Scene } from "./types.js" */

const ROWS = 8;
const LISTED_PACKAGES = 8;

const LISTS = [
  { name: "Own code", figure: "Charged", help: "Self cost, and that of the other code which runs on the function's behalf" },
  { name: "Hot path", figure: "Total", help: "The path that the most cost takes. … stands for frames that only pass it on" },
  { name: "Hottest by self", figure: "Self", help: "Cost in the function itself" },
];

export class SummaryLists {
  #packages = el("div", { class: "packages" });
  #grids = LISTS.map(({ name }) => new Grid(name));
  #note = el("p", { class: "footnote" });
  #slowest = new SlowestList();
  #hotLine = el("p", { class: "hot-line" });
  element = el(
    "div",
    { class: "side" },
    this.#packages,
    this.#slowest.element,
    this.#grids[0].element,
    this.#hotLine,
    ...this.#grids.slice(1).map((grid) => grid.element),
    this.#note,
  );
  /** @type {{ranking: Ranking, rows: number[]}[]} By list, its figures and which of them it shows. */
  #lists = [];
  /** @type {Scene | undefined} */
  #scene;

  get mainPart() {
    return (this.#grids.find((grid) => !grid.element.hidden) ?? this.#grids[0]).element;
  }

  /** @param {Scene} scene */
  show(scene) {
    const { profile, measure, matches } = scene;
    const { summary } = measure;
    if (!summary) return;
    const hasOwn = summary.own.function.length > 0;
    if (measure !== this.#scene?.measure || matches !== this.#scene.matches) {
      const listOf = (/** @type {Ranking} */ ranking, /** @type {number[]} */ rows, most = hasOwn ? ROWS : 2 * ROWS) => {
        return { ranking, rows: rows.filter((row) => !matches || matches[ranking.function[row]]).slice(0, most) };
      };
      const { own, hotPath } = summary;
      const costly = profile.all.filter((index) => measure.self.cost[index]);
      const hottest = sortedBy(costly, (index) => Math.abs(measure.self.cost[index] ?? 0), false);
      this.#lists = [
        listOf(own, [...own.function.keys()]),
        listOf(hotPath, [...hotPath.function.keys()], Infinity),
        listOf({ function: profile.all, costs: measure.self, afterGap: [] }, hottest),
      ];
      this.#showPackages(scene, summary);
    }
    this.#scene = scene;
    this.#lists.forEach(({ ranking, rows }, at) => showList(this.#grids[at], scene, LISTS[at], ranking, rows));
    this.#slowest.show(summary.slowest);
    this.#showHotLine(scene, summary.own.function[this.#lists[0].rows[0]]);
    this.#note.textContent = [
      hasOwn ? "" : "The stacks show little or no own code; --own GLOB names it.",
      measure.topDown.isEstimate ? "~ marks an estimate: this profile has calls, but no whole stacks." : "",
    ].join(" ");
  }

  /** @param {number} index */
  locate(index) {
    const places = this.#lists.map(({ ranking }, at) => this.#grids[at].locate(ranking.function.indexOf(index)));
    return places.find(Boolean);
  }

  /**
   * @param {Scene} scene
   * @param {number | undefined} index The first own function in the list.
   */
  #showHotLine(scene, index) {
    const hot = index === undefined ? undefined : hotLineOf(scene, index);
    this.#hotLine.hidden = !hot;
    if (index === undefined || !hot) return;
    const { profile, measure } = scene;
    const link = button(hot.place, "Show the function's lines", () => go({ fn: profile.keyOf(index) }));
    link.className = "link";
    const share = hot.mark + formatPercent(shareOf(measure, hot.cost));
    this.#hotLine.replaceChildren(`Hottest line of ${profile.labels[index]}: `, link, ` (${share})`, el("code", {}, hot.text));
  }

  /**
   * @param {Scene} scene
   * @param {SummaryData} summary
   */
  #showPackages({ profile, measure, state }, { packages }) {
    const mark = measure.packages.isEstimate ? "~" : "";
    const bar = el("div", { class: "bar" });
    const entries = packages.slice(0, LISTED_PACKAGES).map(({ index, color, self, total }) => {
      const [name, origin] = profile.data.packageNames[index];
      const query = patternOfPackage(name);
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
 * @param {Grid} grid
 * @param {Scene} scene
 * @param {typeof LISTS[number]} list
 * @param {Ranking} ranking
 * @param {number[]} rows
 */
function showList(grid, scene, { name, figure, help }, { function: functions, costs, afterGap }, rows) {
  const { profile, measure, selected, state } = scene;
  const id = figure.toLowerCase();
  const names = nameColumn(scene, name, (row) => functions[row]);
  const gap = (/** @type {number} */ row) => (afterGap.includes(row) ? [el("span", { class: "gap" })] : []);
  const calls = functions.map((index) => profile.data.functions.calls[index]);
  grid.element.hidden = rows.length === 0 && id !== "self";
  grid.show({
    columns: [
      shareColumn(measure, costs, { id: `${id}-share`, heading: "%", help }),
      costColumn(measure, costs, { id, heading: figure, help }),
      { ...names, parts: (row) => [...gap(row), ...(names.parts?.(row) ?? [])] },
      ...(profile.hasCalls ? [optional(countColumn(calls, { id: "calls", heading: "Calls" }))] : []),
    ],
    rows,
    selected: functions.indexOf(selected),
    subject: state.q,
    empty: "None",
    choose: (row, isStep) => selectFunction(scene)(functions[row], isStep),
  });
}
