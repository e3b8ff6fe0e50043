// The script of a report page, which is whole without it: sorting, the theme, live updates.

import { button, byId } from "./dom.js";
import { followServer } from "./live.js";
import { startTheme } from "./theme.js";

/** @type {Map<number, {column: number, ascending: boolean}>} By table, so that an update keeps it. */
const sortings = new Map();

/**
 * @param {HTMLTableElement} table
 * @param {{column: number, ascending: boolean}} sorting
 */
function sortTable(table, { column, ascending }) {
  const headings = [...table.rows[0].cells];
  const isNumber = headings[column].classList.contains("number");
  const value = (/** @type {HTMLTableRowElement} */ { cells }) =>
    isNumber ? Number(cells[column].dataset.value ?? -Infinity) : (cells[column].textContent ?? "");
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, key: value(row) }));
  rows.sort((a, b) => (a.key === b.key ? 0 : a.key < b.key === ascending ? -1 : 1));
  rows.forEach(({ row }) => table.tBodies[0].append(row));
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function makeSortable() {
  document.querySelectorAll("table").forEach((table, index) => {
    [...table.rows[0].cells].forEach((heading, column) => {
      const sort = () => {
        const before = sortings.get(index);
        const ascending = before?.column === column ? !before.ascending : !heading.classList.contains("number");
        sortings.set(index, { column, ascending });
        sortTable(table, { column, ascending });
      };
      heading.replaceChildren(button(heading.textContent ?? "", "Sort", sort));
    });
    const kept = sortings.get(index);
    if (kept && kept.column < table.rows[0].cells.length) sortTable(table, kept);
  });
}

startTheme(() => {});
makeSortable();
followServer((page) => {
  byId("report").replaceWith(byId("report", page));
  makeSortable();
});
