// A table that builds only the rows in sight, so that its length does not matter.

import { button, el } from "./dom.js";
import { onKeys } from "./keys.js";

/** @import { Place } from "./types.js" */

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} heading
 * @property {"number" | "share" | "name" | "path"} kind
 * @property {(row: number) => string} text
 * @property {(row: number) => number | string | null} value What the column sorts by.
 * @property {(row: number) => Node[]} [parts] The text with markup.
 * @property {string} [help]
 * @property {(row: number) => string} [title]
 * @property {(row: number) => number | null} [bar] The share of the cell to fill.
 * @property {(row: number) => number | null} [trend] Above zero for worse, below for better.
 * @property {boolean} [optional] Left out where the table is narrow. Other columns make it scroll sideways.
 */

/**
 * @typedef {object} GridContent
 * @property {Column[]} columns
 * @property {number[]} rows
 * @property {number} selected A value of `rows`, or -1.
 * @property {string} subject What the rows are a list of. A new one starts from the top.
 * @property {string} empty What to say when there are no rows.
 * @property {(row: number, isStep: boolean) => void} choose
 * @property {{id: string, ascending: boolean, change: (column: Column) => void}} [sorting]
 */

/** As `--row` in explorer.css. */
const ROW_HEIGHT = 21;
const KEY_SCROLL = 80;
const SPARE_ROWS = 20;
/** Pixels around a number: the cell's padding, and some for numbers that were not measured. */
const CELL_PADDING = 20;
const MEASURED_ROWS = 60;
/** Text columns share the room that numbers leave, and ask for this much. */
const TEXT_WIDTHS = new Map([
  ["name", 260],
  ["path", 180],
]);
const NAME_SLACK = 120;
/** In a narrow table, a text column makes do with this share of its width. */
const LEAST_TEXT_SHARE = 0.34;

const ruler = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));

export class Grid {
  /** @type {GridContent} */
  #content = { columns: [], rows: [], selected: -1, subject: "", empty: "", choose() {} };
  #head = el("div", { class: "row head", role: "row" });
  #body = el("div", { class: "rows", role: "rowgroup" });
  /** @type {Column[]} */
  #columns = [];
  /** The position of the keyboard in the rows. */
  #cursor = -1;

  /**
   * @param {string} name
   * @param {boolean} choosesOnStep Whether arrow keys choose a row, or leave that to Enter.
   */
  constructor(name, choosesOnStep = true) {
    const attributes = { class: "grid", role: "grid", tabindex: "0", "aria-label": name };
    this.element = el("div", attributes, this.#head, this.#body);
    this.choosesOnStep = choosesOnStep;
    this.element.addEventListener("scroll", () => this.#fill());
    new ResizeObserver(() => this.#arrange()).observe(this.element);
    this.#body.addEventListener("click", ({ clientY }) => {
      this.#cursor = Math.floor((clientY - this.#body.getBoundingClientRect().top) / ROW_HEIGHT);
      this.#choose(false);
    });
    const page = () => Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    onKeys(this.element, {
      ArrowDown: () => this.#step(1),
      ArrowUp: () => this.#step(-1),
      PageDown: () => this.#step(page()),
      PageUp: () => this.#step(-page()),
      End: () => this.#step(Infinity),
      Home: () => this.#step(-Infinity),
      ArrowLeft: () => this.element.scrollBy(-KEY_SCROLL, 0),
      ArrowRight: () => this.element.scrollBy(KEY_SCROLL, 0),
      Enter: () => this.#choose(false),
    });
  }

  /** @param {GridContent} content */
  show(content) {
    const isNewSubject = content.subject !== this.#content.subject;
    this.#content = content;
    if (this.choosesOnStep) this.#cursor = content.rows.indexOf(content.selected);
    else this.#cursor = isNewSubject ? 0 : Math.min(this.#cursor, content.rows.length - 1);
    this.element.setAttribute("aria-rowcount", `${content.rows.length + 1}`);
    this.#body.style.height = `${Math.max(1, content.rows.length) * ROW_HEIGHT}px`;
    if (isNewSubject) this.element.scrollTop = 0;
    this.#arrange();
    if (isNewSubject) this.#head.querySelector("[aria-sort]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * @param {number} row
   * @returns {Place | undefined}
   */
  locate(row) {
    const position = this.#content.rows.indexOf(row);
    return position < 0 ? undefined : { scroll: () => this.#reveal(position, true) };
  }

  /** @param {boolean} isStep */
  #choose(isStep) {
    const row = this.#content.rows[Math.max(0, this.#cursor)];
    if (row !== undefined) this.#content.choose(row, isStep);
  }

  /** @param {number} distance */
  #step(distance) {
    this.#cursor = Math.min(Math.max(0, this.#cursor + distance), this.#content.rows.length - 1);
    this.#reveal(this.#cursor, false);
    if (this.choosesOnStep) this.#choose(true);
  }

  /**
   * @param {number} position
   * @param {boolean} centres Whether a row that is out of sight comes to the middle, or to the edge.
   */
  #reveal(position, centres) {
    const top = position * ROW_HEIGHT;
    const least = top + ROW_HEIGHT + this.#head.offsetHeight - this.element.clientHeight;
    const nearest = Math.min(Math.max(this.element.scrollTop, least), top);
    const isFar = Math.abs(nearest - this.element.scrollTop) > ROW_HEIGHT;
    this.element.scrollTop = centres && isFar ? (least + top) / 2 : nearest;
    this.#fill();
    // A table that is whole may itself be in a part that scrolls.
    if (this.element.scrollHeight <= this.element.clientHeight) this.#body.children[position]?.scrollIntoView({ block: "nearest" });
  }

  /** Gives numbers the width that they need and text the rest, and drops what does not fit. */
  #arrange() {
    const { columns, rows, sorting } = this.#content;
    ruler.font = `13px ${getComputedStyle(this.element).fontFamily}`;
    const widths = new Map(columns.map((column) => [column, neededWidth(column, rows, sorting !== undefined)]));
    let excess = [...widths.values()].reduce((sum, width) => sum + width, -this.element.clientWidth);
    // Names are cut somewhat before a column goes.
    excess -= NAME_SLACK;
    for (const [column, width] of [...widths].reverse()) {
      if (excess > 0 && column.optional && widths.delete(column)) excess -= width;
    }
    this.#columns = [...widths.keys()];
    let leastWidth = 0;
    const tracks = [];
    for (const [{ kind }, width] of widths) {
      const isText = TEXT_WIDTHS.has(kind);
      const least = isText ? Math.min(width, LEAST_TEXT_SHARE * this.element.clientWidth) : width;
      tracks.push(isText ? `minmax(${least}px, ${width}fr)` : `${width}px`);
      leastWidth += least;
    }
    this.element.style.setProperty("--columns", tracks.join(" "));
    this.element.style.setProperty("--least-width", `${leastWidth}px`);
    const focused = [...this.#head.children].findIndex((heading) => heading.contains(document.activeElement));
    this.#head.replaceChildren(...this.#columns.map((column) => this.#heading(column)));
    this.#head.children[focused]?.querySelector("button")?.focus({ preventScroll: true });
    this.#fill();
  }

  /** @param {Column} column */
  #heading(column) {
    const { sorting } = this.#content;
    const title = column.help ?? "";
    const text = sorting ? button(column.heading, title, () => sorting.change(column)) : column.heading;
    const cell = el("div", { class: column.kind, role: "columnheader", title }, text);
    if (sorting?.id === column.id) cell.setAttribute("aria-sort", sorting.ascending ? "ascending" : "descending");
    return cell;
  }

  #fill() {
    const { rows, selected, empty } = this.#content;
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    const shown = rows.slice(first, end).map((row, offset) => {
      const attributes = {
        class: first + offset === this.#cursor ? "row cursor" : "row",
        role: "row",
        "aria-rowindex": `${first + offset + 2}`,
        "aria-selected": `${row === selected}`,
      };
      return el("div", attributes, ...this.#columns.map((column) => cellOf(column, row)));
    });
    // Rows that are replaced between a press and its release would lose the click.
    if (this.#body.matches(":active") && shown.every((row, at) => row.isEqualNode(this.#body.children[at]))) return;
    this.#body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.#body.replaceChildren(...(rows.length ? shown : [el("div", { class: "empty" }, empty)]));
  }
}

/**
 * @param {Column} column
 * @param {number[]} rows
 * @param {boolean} sorts Whether its heading needs room for an arrow.
 */
function neededWidth(column, rows, sorts) {
  const ofText = TEXT_WIDTHS.get(column.kind);
  if (ofText) return ofText;
  // The longest text is that of the largest value, or one of the first.
  const size = (/** @type {number} */ row) => Math.abs(Number(column.value(row)));
  const largest = rows.length ? [rows.reduce((a, b) => (size(b) > size(a) ? b : a))] : [];
  const texts = [sorts ? `${column.heading} ▾▾` : `${column.heading} `, ...[...largest, ...rows.slice(0, MEASURED_ROWS)].map(column.text)];
  return Math.ceil(Math.max(...texts.map((text) => ruler.measureText(text).width)) + CELL_PADDING);
}

/**
 * @param {Column} column
 * @param {number} row
 */
function cellOf(column, row) {
  const text = column.text(row);
  // A path is cut at its start, by a right-to-left cell around left-to-right text.
  const content = column.kind === "path" ? [el("bdi", { dir: "ltr" }, text)] : (column.parts?.(row) ?? [text]);
  const cell = el("div", { class: column.kind, role: "gridcell", "data-column": column.id }, ...content);
  if (column.title) cell.title = column.title(row);
  if (column.bar) cell.style.setProperty("--bar", `${Math.min(1, Math.abs(column.bar(row) ?? 0)) * 100}%`);
  const trend = column.trend?.(row);
  if (trend) cell.classList.add(trend > 0 ? "worse" : "better");
  return cell;
}

/**
 * The rows in the order of a column, with unknown values last.
 * @param {number[]} rows
 * @param {Column["value"]} value
 * @param {boolean} ascending
 */
export function sortedBy(rows, value, ascending) {
  const values = rows.map(value);
  const direction = ascending ? 1 : -1;
  const order = rows.map((_, index) => index);
  order.sort((left, right) => {
    const a = values[left];
    const b = values[right];
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return a < b ? -direction : direction;
  });
  return order.map((index) => rows[index]);
}
