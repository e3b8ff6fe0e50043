// Look-ups in the page's data: functions by name, their places, their calls.

import { byId } from "./dom.js";
import { find } from "./search.js";

/** @import { Data, Graph } from "./data.js" */

/** @type {WeakMap<Graph, Element>} The element whose text is each graph's SVG, which is not in the JSON. */
export const drawings = new WeakMap();

/**
 * The profile in a page. Its report is taken out of the page, since the summary shows it.
 * @param {Document} page
 */
export function readProfile(page) {
  /** @type {Data} */
  const data = JSON.parse(byId("data", page).textContent ?? "");
  const elements = page.querySelectorAll('script[type="image/svg+xml"]');
  const graphs = [...data.measures, ...(data.own?.measures ?? [])].flatMap((measure) => measure.graphs);
  graphs.forEach((graph, index) => drawings.set(graph, elements[index]));
  const report = byId("report", page);
  report.remove();
  return new Profile(data, report);
}

export class Profile {
  /** @type {{query: string, found: Uint8Array | null}} */
  #search = { query: "", found: null };
  /** @type {Set<string>} Labels that several functions have. */
  #shared = new Set();
  /** @type {string[] | undefined} */
  #searchTexts;
  /** @type {Partial<Record<"caller" | "callee", number[][]>>} */
  #callsByEnd = {};

  /**
   * @param {Data} data
   * @param {HTMLElement} report What the command prints of it.
   */
  constructor(data, report) {
    this.data = data;
    this.report = report;
    /** @type {Profile | null} The same profile with only its own code. */
    this.own = data.own ? new Profile({ ...data, ...data.own, own: null }, report) : null;
    /** Whether this is the `own` of another. */
    this.isOwnCode = false;
    if (this.own) this.own.isOwnCode = true;
    this.labels = data.functions.label;
    this.all = this.labels.map((_, index) => index);
    /** The functions that views list: all, or those that ran in the pick. */
    this.listed = this.all;
    /** @type {import("./selection.js").Pick | undefined} The pick that its figures are of, if any. */
    this.pick = undefined;
    this.hasCalls = data.functions.calls.length > 0;
    this.places = this.all.map((index) => this.#place(index));
    const seen = new Set();
    for (const label of this.labels) (seen.has(label) ? this.#shared : seen).add(label);
  }

  /**
   * A function's label, and then its forms for ever narrower boxes.
   * @param {number} index
   */
  forms(index) {
    const label = this.labels[index];
    const shorter = this.data.functions.shorter[index];
    return [label, ...shorter.map((form) => (typeof form === "number" ? label.slice(-form) : form))];
  }

  /**
   * The start of a label that its shortest form does without, as `db.base.` of `db.base.get`.
   * @param {number} index
   */
  qualifier(index) {
    const form = this.data.functions.shorter[index].at(-1);
    return typeof form === "number" ? this.labels[index].slice(0, -form) : "";
  }

  /**
   * The end of a function's path, if its label alone does not tell it from others.
   * @param {number} index
   */
  hint(index) {
    return this.#shared.has(this.labels[index]) ? this.places[index].split(/[/\\]/).slice(-2).join("/") : "";
  }

  /**
   * A function's file and line, else its object.
   * @param {number} index
   */
  #place(index) {
    const { file, line, object } = this.data.functions;
    const path = this.path(file[index]);
    return path ? path + (line[index] ? `:${line[index]}` : "") : this.path(object[index]);
  }

  /** @param {number | null | undefined} index */
  path(index) {
    return index === null || index === undefined ? "" : this.data.paths[index];
  }

  /** @param {number} index */
  #longKey(index) {
    const object = this.path(this.data.functions.object[index]);
    return [...new Set([this.labels[index], this.places[index], object])].join(" ").trim();
  }

  /**
   * A function's name in the address. Unlike its index, it outlasts a change of the profile.
   * @param {number} index
   */
  keyOf(index) {
    const label = this.labels[index];
    return label && !this.#shared.has(label) ? label : this.#longKey(index);
  }

  /**
   * The function with that key, or -1.
   * @param {string} key
   */
  find(key) {
    if (!key) return -1;
    const exact = this.labels.findIndex((label, n) => key.startsWith(label) && this.#longKey(n) === key);
    return exact >= 0 ? exact : this.labels.indexOf(key);
  }

  /**
   * The name and the origin of a function's package.
   * @param {number} index
   */
  packageOf(index) {
    return this.data.packageNames[this.data.functions.package[index]];
  }

  /** By function, its names and places in lower case, one to a line. */
  searchTexts() {
    const { fullName, object } = this.data.functions;
    const textOf = (/** @type {number} */ index) =>
      [...this.forms(index), fullName[index], this.places[index], this.path(object[index])].filter(Boolean).join("\n");
    return (this.#searchTexts ??= this.all.map((index) => textOf(index).toLowerCase()));
  }

  /**
   * By function, whether the query finds it. Null if there is no query.
   * @param {string} typed
   */
  search(typed) {
    const query = typed.trim();
    if (query !== this.#search.query) this.#search = { query, found: query ? find(this, query) : null };
    return this.#search.found;
  }

  /**
   * The calls that have the function at that end.
   * @param {"caller" | "callee"} end
   * @param {number} index
   */
  callsWith(end, index) {
    if (!this.#callsByEnd[end]) {
      const lists = this.all.map(() => /** @type {number[]} */ ([]));
      this.data.calls[end].forEach((each, call) => lists[each]?.push(call));
      this.#callsByEnd[end] = lists;
    }
    return this.#callsByEnd[end][index];
  }
}
