// The cost of each line of a function, beside its source where the page has that.

import { breakable, byId, el } from "./dom.js";
import { formatCost } from "./format.js";

/** @import { Line } from "./data.js" */
/** @import { Scene } from "./types.js" */

/** Source lines without cost that are shown around those with cost. */
const CONTEXT = 3;
/** A function with more lines that have cost gets a list of the hottest. */
const FEW_LINES = 12;
const HOTTEST_LINES = 8;

const idOf = (/** @type {number | null} */ file, /** @type {number} */ number) => `line-${file}-${number}`;
const sizeOf = (/** @type {Line} */ [, , self, total]) => Math.abs(total ?? self);
const footnote = (/** @type {string} */ text) => el("p", { class: "footnote" }, text);

/**
 * The hottest lines of the selected function, and a table for each file that it has lines in.
 * @param {Scene} scene
 */
export function lineTables(scene) {
  const { profile, measure, selected } = scene;
  const lines = measure.lines[selected] ?? [];
  const byCost = lines.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const hottest = byCost.length ? sizeOf(byCost[0]) : 0;
  /** @type {HTMLElement[]} */
  const parts = lines.length > FEW_LINES ? hottestLines(scene, byCost.slice(0, HOTTEST_LINES), hottest) : [];
  if (lines.length && profile.pick && !profile.data.samples?.lines) {
    parts.unshift(footnote("These lines ignore the pick, and show the whole run. pconv annotate takes the pick's flags."));
  }
  for (const file of new Set([profile.data.functions.file[selected], ...byCost.map(([each]) => each)])) {
    parts.push(...fileTable(scene, file, lines, hottest));
  }
  if (lines.some(([, , , total]) => total === null)) {
    parts.push(footnote("The profiler gives calls no line, so these lines have no totals."));
  }
  if (measure.linesLeftOut.includes(selected)) {
    parts.push(footnote("Only hotter functions have their costs by line in this page. pconv annotate shows these."));
  }
  return parts;
}

/**
 * Follows a click on one of the hottest lines to its place.
 * @param {MouseEvent} event
 */
export function goToLine({ target }) {
  const id = target instanceof Element && target.closest("[data-goes-to]")?.getAttribute("data-goes-to");
  if (!id) return;
  document.querySelector(".lines .marked")?.classList.remove("marked");
  byId(id).classList.add("marked");
  byId(id).scrollIntoView({ block: "center", inline: "start" });
}

/**
 * @param {Scene} scene
 * @param {Line[]} lines
 * @param {number} hottest
 */
function hottestLines(scene, lines, hottest) {
  const { profile, selected } = scene;
  const rows = lines.map((line) => {
    const [file, number] = line;
    const elsewhere = file === profile.data.functions.file[selected] ? "" : profile.path(file).replace(/^.*[/\\]/, "");
    const text = [elsewhere, profile.data.sources[file ?? -1]?.text[number]?.trim()].filter(Boolean).join("  ");
    const link = el("button", { type: "button", class: "link", title: "Go to this line" }, `${number}`);
    const row = rowOf(link, costCells(scene, line, hottest), text);
    row.dataset.goesTo = idOf(file, number);
    return row;
  });
  return [el("h3", {}, "Hottest lines"), tableOf(rows, true)];
}

/**
 * @param {Scene} scene
 * @param {number | null} file
 * @param {Line[]} lines
 * @param {number} hottest
 * @returns {HTMLElement[]}
 */
function fileTable(scene, file, lines, hottest) {
  const { profile, selected } = scene;
  const { sources, functions } = profile.data;
  const costs = new Map(lines.filter((line) => line[0] === file).map((line) => [line[1], line]));
  const source = sources[file ?? -1];
  const text = source?.text ?? {};
  const first = functions.line[selected] ?? 0;
  const body = costs.size || file !== functions.file[selected] ? undefined : source?.bodies[first];
  const numbers = body ? range(first, body.last) : numbersAround([...costs.keys()], text);
  const lacksText = source?.isPartial && !numbers.some((number) => number in text);
  if (!numbers.length && !source?.isShort && !lacksText) return [];

  const rows = numbers.map((number, index) => {
    const row = rowOf(`${number}`, costs.size ? costCells(scene, costs.get(number), hottest) : [], text[number] ?? "");
    row.id = idOf(file, number);
    if (index > 0 && numbers[index - 1] < number - 1) row.classList.add("after-gap");
    return row;
  });
  /** @type {HTMLElement[]} */
  const parts = [el("h3", {}, ...breakable(profile.path(file) || "Lines"))];
  if (source) parts.push(footnote(lacksText ? "Only hotter functions have their source text in this page." : `Text from ${source.path}`));
  if (source?.isShort) parts.push(footnote("The profile has lines past the end of this file. Is it the version that was profiled?"));
  if (rows.length) parts.push(tableOf(rows, costs.size > 0));
  if (body?.isCut) parts.push(footnote("The function goes on."));
  return parts;
}

/**
 * @param {number} first
 * @param {number} last
 */
function range(first, last) {
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
}

/**
 * @param {number[]} costly
 * @param {Record<number, string>} text
 */
function numbersAround(costly, text) {
  const around = costly.flatMap((line) => range(line - CONTEXT, line + CONTEXT));
  return [...new Set([...costly, ...around.filter((line) => line in text)])].sort((a, b) => a - b);
}

/**
 * The figures share a cell, which stays in sight when the source is scrolled sideways.
 * @param {Node | string} number
 * @param {Node[]} costs
 * @param {string} text
 */
function rowOf(number, costs, text) {
  const figures = el("div", {}, el("span", { class: "line" }, number), ...costs);
  return el("tr", {}, el("th", {}, figures), el("td", { class: "source" }, text));
}

/**
 * @param {HTMLElement[]} rows
 * @param {boolean} hasCosts
 */
function tableOf(rows, hasCosts) {
  const head = rowOf("Line", hasCosts ? [el("span", {}, "Self"), el("span", {}, "Total")] : [], "");
  const table = el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows));
  const costs = [...table.querySelectorAll(".share")];
  const longest = costs.reduce((most, cell) => Math.max(most, cell.textContent?.length ?? 0), "Total".length);
  const holder = el("div", { class: "lines", tabindex: "0" }, table);
  holder.style.setProperty("--cost-width", `${longest + 1}ch`);
  return holder;
}

/**
 * @param {Scene} scene
 * @param {Line | undefined} line
 * @param {number} hottest
 */
function costCells({ measure }, line, hottest) {
  const cell = (cost = 0, mark = "") => {
    const element = el("span", { class: "share" }, cost ? mark + formatCost(measure, cost) : "");
    element.style.setProperty("--bar", `${Math.min(1, Math.abs(cost) / (hottest || 1)) * 100}%`);
    return element;
  };
  const [, , self, total, estimates] = line ?? [];
  return [cell(self, estimates === 2 ? "~" : ""), cell(total ?? 0, estimates ? "~" : "")];
}
