// The script of a report page, which is whole without it: sorting, the theme, live updates.

import { byId, el, morph } from "./dom.js";
import { followServer } from "./live.js";
import { startTheme } from "./theme.js";

/** @type {Map<string, {column: number, ascending: boolean}>} By a table's headings, so that an update keeps it. */
const sortings = new Map();

const nameOf = (/** @type {HTMLTableElement} */ table) => table.rows[0].textContent ?? "";

/** @param {HTMLTableElement} table */
function sortTable(table) {
  const sorting = sortings.get(nameOf(table));
  if (!sorting) return;
  const { column, ascending } = sorting;
  const headings = [...table.rows[0].cells];
  const isNumber = headings[column].classList.contains("number");
  const value = (/** @type {HTMLTableRowElement} */ { cells }) =>
    isNumber ? Number(cells[column]?.dataset.value ?? -Infinity) : (cells[column]?.textContent ?? "").trim();
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, key: value(row) }));
  rows.sort((a, b) => (a.key === b.key ? 0 : a.key < b.key === ascending ? -1 : 1));
  table.tBodies[0].replaceChildren();
  for (const { row } of rows) table.tBodies[0].append(row);
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

/**
 * Turns the headings of a report's tables into buttons, and sorts as the user chose.
 * @param {HTMLElement} report
 */
function makeSortable(report) {
  for (const heading of report.querySelectorAll("th")) {
    heading.replaceChildren(el("button", { type: "button", title: "Sort" }, heading.textContent ?? ""));
  }
  report.querySelectorAll("table").forEach(sortTable);
  return report;
}

/** @param {MouseEvent} event */
function sortByHeading({ target }) {
  const heading = target instanceof Element ? target.closest("th") : null;
  const table = heading?.closest("table");
  if (!heading || !table) return;
  const column = heading.cellIndex;
  const before = sortings.get(nameOf(table));
  const ascending = before?.column === column ? !before.ascending : !heading.classList.contains("number");
  sortings.set(nameOf(table), { column, ascending });
  sortTable(table);
}

startTheme(() => {});
makeSortable(byId("report")).addEventListener("click", sortByHeading);
followServer(({ page }) => morph(byId("report"), makeSortable(byId("report", page))));
