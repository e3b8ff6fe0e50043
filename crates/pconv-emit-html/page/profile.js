// Look-ups in the page's data: functions by name, their places, their calls.

/** @import { Data } from "./types.js" */

export class Profile {
  /** @type {{query: string, found: Uint8Array | null}} */
  #search = { query: "", found: null };
  /** @type {Set<string>} Labels that several functions have. */
  #shared = new Set();

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.labels = data.functions.label;
    this.all = this.labels.map((_, index) => index);
    this.hasCalls = data.functions.calls.some((calls) => calls !== null);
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
   * The start of a label that its next shorter form does without, as `shop:10:` of `shop:10:fib`.
   * @param {number} index
   */
  qualifier(index) {
    const [form] = this.data.functions.shorter[index];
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

  /** @param {number | null} index */
  path(index) {
    return index === null ? "" : this.data.paths[index];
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
   * By function, whether its name or place holds the query. Null if there is no query.
   * @param {string} query
   */
  search(query) {
    if (query !== this.#search.query) {
      const isMatch = matcher(query);
      const matches = (/** @type {number} */ n) => isMatch(this.labels[n]) || isMatch(this.places[n]);
      const found = query ? Uint8Array.from(this.all, (n) => Number(matches(n))) : null;
      this.#search = { query, found };
    }
    return this.#search.found;
  }

  /**
   * The calls that have the function at that end.
   * @param {"caller" | "callee"} end
   * @param {number} index
   */
  callsWith(end, index) {
    /** @type {number[]} */
    const calls = [];
    this.data.calls[end].forEach((each, call) => each === index && calls.push(call));
    return calls;
  }
}

/**
 * Plain text in any letter case, or a `/regular expression/`.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
function matcher(query) {
  const source = /^\/(.+)\/$/.exec(query)?.[1];
  try {
    const pattern = source && new RegExp(source, "i");
    if (pattern) return (text) => pattern.test(text);
  } catch {
    // An expression that is still being typed is taken as plain text.
  }
  const lower = query.toLowerCase();
  return (text) => text.toLowerCase().includes(lower);
}
