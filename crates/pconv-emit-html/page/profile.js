// Look-ups in the page's data: functions by name, their places, their calls.

import { byId } from "./dom.js";
import { moduleName } from "./pattern.js";
import { find } from "./search.js";

/** @import { Data, Form, Graph } from "./data.js" */
/** @import { Found } from "./search.js" */
/** @import { Identity } from "./types.js" */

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

/** @param {string[]} texts */
function repeatedIn(texts) {
  const seen = new Set();
  /** @type {Set<string>} */
  const repeated = new Set();
  for (const text of texts) (seen.has(text) ? repeated : seen).add(text);
  return repeated;
}

/**
 * @param {string} label
 * @param {Form} form
 */
const textOfForm = (label, form) => (typeof form === "number" ? label.slice(-form) : form);

export class Profile {
  /** @type {{query: string, found: Found | null}} */
  #search = { query: "", found: null };
  /** @type {Set<string>} Labels that several functions of the whole profile have. */
  #shared;
  /** @type {Identity[] | undefined} */
  #identities;
  /** @type {string[] | undefined} */
  #searchTexts;
  /** @type {Partial<Record<"caller" | "callee", number[][]>>} */
  #callsByEnd = {};

  /**
   * @param {Data} data
   * @param {HTMLElement} report What the command prints of it.
   * @param {Profile} [whole] The profile that this is a part of. A function has the same key in both.
   */
  constructor(data, report, whole) {
    this.data = data;
    this.report = report;
    /** @type {Profile} */
    this.whole = whole ?? this;
    this.labels = data.functions.label;
    this.#shared = whole ? whole.#shared : repeatedIn(this.labels);
    /** @type {Profile | null} The same profile with only its own code. */
    this.own = data.own ? new Profile({ ...data, ...data.own, own: null }, report, this) : null;
    /** Whether this is the `own` of another. */
    this.isOwnCode = false;
    if (this.own) this.own.isOwnCode = true;
    this.all = this.labels.map((_, index) => index);
    /** The functions that views list: all, or those that ran in the pick. */
    this.listed = this.all;
    /** @type {import("./selection.js").Pick | undefined} The pick that its figures are of, if any. */
    this.pick = undefined;
    this.hasCalls = data.functions.calls.length > 0;
    this.places = this.all.map((index) => this.#place(index));
  }

  /**
   * A function's label, and then its forms for ever narrower boxes.
   * @param {number} index
   */
  forms(index) {
    const label = this.labels[index];
    const shorter = this.data.functions.shorter[index];
    return [label, ...shorter.map((form) => textOfForm(label, form))];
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

  /** By function, what was recorded of it. Unlike its label, that does not depend on other functions. */
  identities() {
    const { shortName, fullName, file, line, object } = this.data.functions;
    return (this.#identities ??= this.all.map((index) => {
      const short = textOfForm(this.labels[index], shortName[index]);
      return { name: fullName[index] ?? short, short, file: this.path(file[index]), line: line[index], object: this.path(object[index]) };
    }));
  }

  /**
   * The function here that is another profile's function, or -1. Namesakes in one file are told
   * apart by their lines or, where an edit has moved those, by their order.
   * @param {Profile} other
   * @param {number} index
   */
  counterpartOf(other, index) {
    const { name, file, line, object } = other.identities()[index];
    const namesakesIn = (/** @type {Profile} */ profile) => {
      const all = profile.identities();
      const namesakes = profile.all.filter((n) => all[n].name === name && all[n].file === file && all[n].object === object);
      return namesakes.sort((a, b) => (all[a].line ?? 0) - (all[b].line ?? 0));
    };
    const [ours, theirs] = [namesakesIn(this), namesakesIn(other)];
    if (ours.length === theirs.length) return ours[theirs.indexOf(index)];
    return ours.find((n) => this.identities()[n].line === line) ?? -1;
  }

  /** By function, its names and places in lower case, one to a line. */
  searchTexts() {
    if (!this.#searchTexts) {
      // A Python programmer knows `django/db/models/query.py` as `django.db.models.query`.
      const modules = this.data.paths.map((path) => (path.endsWith(".py") ? moduleName(path) : ""));
      this.#searchTexts = this.identities().map(({ name, short, object }, index) => {
        const module = modules[this.data.functions.file[index] ?? -1];
        const texts = [...this.forms(index), name, short, this.places[index], object, module && `${module}.${short}`];
        return texts.filter(Boolean).join("\n").toLowerCase();
      });
    }
    return this.#searchTexts;
  }

  /**
   * What the search finds. Null if there is no query.
   * @param {string} typed
   */
  found(typed) {
    const query = typed.trim();
    if (query !== this.#search.query) this.#search = { query, found: query ? find(this, query) : null };
    return this.#search.found;
  }

  /**
   * By function, whether the search finds it. Null if there is no query.
   * @param {string} typed
   */
  search(typed) {
    return this.found(typed)?.matches ?? null;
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
