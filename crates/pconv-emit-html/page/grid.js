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
 * @property {number} [leastWidth] For text that needs more room than most.
 * @property {boolean} [optional] Where the table is narrow, it is left out before the others.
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
 * @property {(row: number) => Record<string, string>} [attributes] More attributes of a row.
 * @property {(row: number, target: Element) => boolean} [press] Takes a click on a control in a row, and says whether it did.
 */

/** As `--row` in explorer.css. */
const ROW_HEIGHT = 21;
const SPARE_ROWS = 20;
/** Pixels around a number: the cell's padding, and some for numbers that were not measured. */
const CELL_PADDING = 20;
const MEASURED_ROWS = 60;
/** Text columns share the room that numbers leave, and ask for this much. */
const TEXT_WIDTHS = new Map([
  ["name", 260],
  ["path", 180],
]);
/** A text column is cut down to this before a column is left out. */
const LEAST_TEXT_WIDTH = 150;

const ruler = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));

export class Grid {
  /** @type {GridContent} */
  #content = { columns: [], rows: [], selected: -1, subject: "", empty: "", choose() {} };
  #head = el("div", { class: "row head", role: "row" });
  #body = el("div", { class: "rows", role: "rowgroup" });
  /** @type {Column[]} */
  #columns = [];
  /** The position of the keyboard in the rows. It stays when the selection is cleared. */
  #cursor = -1;

  /**
   * @param {string} name
   * @param {boolean} choosesOnStep Whether arrow keys choose a row, or leave that to Enter.
   * @param {import("./keys.js").Actions} moreKeys
   */
  constructor(name, choosesOnStep = true, moreKeys = {}) {
    const attributes = { class: "grid", role: "grid", tabindex: "0", "aria-label": name };
    this.element = el("div", attributes, this.#head, this.#body);
    this.choosesOnStep = choosesOnStep;
    this.element.addEventListener("scroll", () => this.#fill());
    new ResizeObserver(() => this.#arrange()).observe(this.element);
    this.#body.addEventListener("click", ({ clientY, target }) => {
      this.#cursor = Math.floor((clientY - this.#body.getBoundingClientRect().top) / ROW_HEIGHT);
      const row = this.cursorRow;
      if (row !== undefined && !this.#content.press?.(row, /** @type {Element} */ (target))) this.#choose(false);
    });
    const page = () => Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    onKeys(this.element, {
      ArrowDown: () => this.#step(1),
      ArrowUp: () => this.#step(-1),
      PageDown: () => this.#step(page()),
      PageUp: () => this.#step(-page()),
      End: () => this.#step(Infinity),
      Home: () => this.#step(-Infinity),
      Enter: () => this.#choose(false),
      ...moreKeys,
    });
  }

  /** @param {GridContent} content */
  show(content) {
    const isNewSubject = content.subject !== this.#content.subject;
    const stays = content.selected < 0 && !isNewSubject;
    const row = stays ? (this.cursorRow ?? -1) : content.selected;
    this.#content = content;
    if (this.choosesOnStep) this.#cursor = content.rows.indexOf(row);
    else this.#cursor = isNewSubject ? 0 : Math.min(this.#cursor, content.rows.length - 1);
    this.element.setAttribute("aria-rowcount", `${content.rows.length + 1}`);
    this.#body.style.height = `${Math.max(1, content.rows.length) * ROW_HEIGHT}px`;
    if (isNewSubject) this.element.scrollTop = 0;
    this.#arrange();
  }

  /**
   * The row that the keyboard is on.
   * @returns {number | undefined}
   */
  get cursorRow() {
    return this.#content.rows[this.#cursor];
  }

  /**
   * Moves the keyboard to a row, as arrow keys would.
   * @param {number} row
   */
  stepTo(row) {
    this.#step(this.#content.rows.indexOf(row) - this.#cursor);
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

  /**
   * Gives numbers the width that they need and text the rest, and leaves out what does not fit. A
   * table that scrolled sideways would cut a figure at its edge, and the rest would read as a smaller one.
   */
  #arrange() {
    const { columns, rows, sorting } = this.#content;
    ruler.font = `13px ${getComputedStyle(this.element).fontFamily}`;
    const widths = new Map(columns.map((column) => [column, neededWidth(column, rows, sorting !== undefined)]));
    const leastWidth = (/** @type {Column} */ column) => (TEXT_WIDTHS.has(column.kind) ? (column.leastWidth ?? LEAST_TEXT_WIDTH) : (widths.get(column) ?? 0));
    let excess = columns.reduce((sum, column) => sum + leastWidth(column), -this.element.clientWidth);
    for (const column of inOrderOfLeaving(columns, sorting?.id)) {
      if (excess <= 0) break;
      excess -= leastWidth(column);
      widths.delete(column);
    }
    this.#columns = [...widths.keys()];
    const tracks = [...widths].map(([{ kind }, width]) => (TEXT_WIDTHS.has(kind) ? `minmax(0, ${width}fr)` : `${width}px`));
    this.element.style.setProperty("--columns", tracks.join(" "));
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
        ...this.#content.attributes?.(row),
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
 * The columns that a narrow table does without: the optional ones, and then the others from the last.
 * The names, the first figure and the column that it is sorted by always stay.
 * @param {Column[]} columns
 * @param {string | undefined} sortedId
 */
function inOrderOfLeaving(columns, sortedId) {
  const firstFigure = columns.find(({ kind }) => !TEXT_WIDTHS.has(kind));
  const others = columns.filter((column) => column.kind !== "name" && column !== firstFigure && column.id !== sortedId).reverse();
  return [...others.filter(({ optional }) => optional), ...others.filter(({ optional }) => !optional)];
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
  // In the page every digit is as wide as a zero.
  return Math.ceil(Math.max(...texts.map((text) => ruler.measureText(text.replace(/\d/g, "0")).width)) + CELL_PADDING);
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
