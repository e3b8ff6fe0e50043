// The cost of each line of a function, beside its source where the page has that.

import { el } from "./dom.js";
import { formatCost } from "./format.js";

/** @import { Line, Scene } from "./types.js" */

/** Source lines without cost that are shown around those with cost. */
const CONTEXT = 3;

/**
 * A table for each file that the selected function has lines in.
 * @param {Scene} scene
 */
export function lineTables(scene) {
  const { profile, measure, selected } = scene;
  const lines = measure.lines[selected] ?? [];
  const hottest = lines.reduce((most, [, , , total]) => Math.max(most, Math.abs(total)), 0);
  const ownFile = profile.data.functions.file[selected];
  return [...new Set([ownFile, ...lines.map(([file]) => file)])].flatMap((file) => {
    const costs = new Map(lines.filter((line) => line[0] === file).map((line) => [line[1], line]));
    const source = (file !== null && profile.data.sources[file]) || {};
    const definition = file === ownFile ? profile.data.functions.line[selected] : null;
    const numbers = costs.size ? numbersAround([...costs.keys()], source) : body(scene, definition, source);
    if (!numbers.length) return [];
    const headings = costs.size ? ["Line", "Self", "Total", ""] : ["Line", ""];
    const rows = numbers.map((number, index) => {
      const row = el("tr", index && numbers[index - 1] < number - 1 ? { class: "after-gap" } : {}, el("th", {}, `${number}`));
      if (costs.size) row.append(...costCells(scene, costs.get(number), hottest));
      row.append(el("td", { class: "source" }, source[number] ?? ""));
      return row;
    });
    const head = el("tr", {}, ...headings.map((heading) => el("th", {}, heading)));
    const table = el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows));
    return [el("h3", {}, profile.path(file) || "Lines"), el("div", { class: "lines" }, table)];
  });
}

/**
 * @param {number[]} costly
 * @param {Record<number, string>} source
 */
function numbersAround(costly, source) {
  const around = costly.flatMap((line) => Array.from({ length: 2 * CONTEXT + 1 }, (_, n) => line - CONTEXT + n));
  return [...new Set([...costly, ...around.filter((line) => line in source)])].sort((a, b) => a - b);
}

/**
 * Where a profile knows only the line of definition: the lines from there to the next function.
 * @param {Scene} scene
 * @param {number | null} definition
 * @param {Record<number, string>} source
 */
function body({ profile, selected }, definition, source) {
  const { file, line } = profile.data.functions;
  const isNamed = (/** @type {number} */ index) => !profile.labels[index].endsWith(">");
  const starts = new Set(line.filter((_, index) => file[index] === file[selected] && isNamed(index)));
  const numbers = [];
  for (let number = definition ?? 0; number in source && (number === definition || !starts.has(number)); number++) {
    numbers.push(number);
  }
  return numbers;
}

/**
 * @param {Scene} scene
 * @param {Line | undefined} line
 * @param {number} hottest
 */
function costCells({ measure }, line, hottest) {
  const cell = (cost = 0, mark = "") => {
    const element = el("td", { class: "share" }, cost ? mark + formatCost(measure, cost) : "");
    element.style.setProperty("--bar", `${Math.min(1, Math.abs(cost) / (hottest || 1)) * 100}%`);
    return element;
  };
  const [, , self, total, estimated] = line ?? [];
  return [cell(self), cell(total, estimated ? "~" : "")];
}
