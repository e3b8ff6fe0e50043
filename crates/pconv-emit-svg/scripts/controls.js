// What the scripts of both standalone pictures add to them: a search box, a status and buttons.

export const SVG = "http://www.w3.org/2000/svg";
export const HTML = "http://www.w3.org/1999/xhtml";
export const COVERING = { width: "100%", height: "100%" };

const STYLE = `
  #overlay { pointer-events: none }
  #controls { display: flex; flex-wrap: wrap; gap: 4px 8px; justify-content: flex-end; padding: 6px 12px;
    font-size: 12px; white-space: nowrap }
  #controls > * { font: inherit; background: #fff; color: #000; padding: 3px 8px; pointer-events: auto }
  #controls :is(input, button) { border: 1px solid #b4b8be; border-radius: 4px; min-width: 0 }
  #controls button { cursor: pointer }
  #matched:empty { display: none }`;

/**
 * @param {Element} parent
 * @param {string} namespace
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @returns {Element}
 */
export function add(parent, namespace, name, attributes) {
  const element = document.createElementNS(namespace, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return parent.appendChild(element);
}

/**
 * A query is plain text, or else a regular expression. Case counts only if it has a capital.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
function matcher(query) {
  const hasCapital = query !== query.toLowerCase();
  const contains = (/** @type {string} */ text) => (hasCapital ? text : text.toLowerCase()).includes(query);
  try {
    const pattern = new RegExp(query, hasCapital ? "m" : "im");
    return (text) => contains(text) || pattern.test(text);
  } catch {
    return contains;
  }
}

/**
 * @typedef {object} Handlers
 * @property {(matches: ((text: string) => boolean) | null) => string} search Marks the matches, and says what it found.
 * @property {(direction: number) => void} step Goes to the next match, or the one before.
 * @property {Record<string, () => void>} keys
 */

export class Controls {
  /**
   * @param {SVGSVGElement} picture
   * @param {string} style The picture's own rules.
   * @param {Handlers} handlers
   */
  constructor(picture, style, handlers) {
    this.handlers = handlers;
    add(picture, SVG, "style", {}).textContent = STYLE + style;
    this.overlay = add(picture, SVG, "foreignObject", { id: "overlay", ...COVERING });
    this.bar = add(this.overlay, HTML, "div", { id: "controls" });
    this.status = add(this.bar, HTML, "span", { id: "matched", role: "status" });
    const attributes = { id: "search", type: "search", placeholder: "Search ( / )", "aria-label": "Search" };
    this.box = /** @type {HTMLInputElement} */ (add(this.bar, HTML, "input", attributes));
    this.box.addEventListener("input", () => this.#search());
    addEventListener("keydown", (event) => this.#pressKey(event));
  }

  /**
   * @param {string} id
   * @param {string} text
   * @param {() => void} action
   */
  addButton(id, text, action) {
    const button = add(this.bar, HTML, "button", { id });
    button.textContent = text;
    button.addEventListener("click", action);
    this.box.before(button);
    return button;
  }

  #search() {
    const query = this.box.value.trim();
    this.status.textContent = this.handlers.search(query ? matcher(query) : null);
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
    const isTyping = target === this.box;
    const isChord = ctrlKey || metaKey;
    if ((key === "f" && isChord) || (key === "/" && !isTyping)) {
      this.box.focus({ preventScroll: true });
      this.box.select();
    } else if (key === "Escape" && (isTyping || this.box.value)) {
      this.box.value = "";
      this.box.blur();
      this.#search();
    } else if (key === "Enter" && isTyping) {
      this.handlers.step(shiftKey ? -1 : 1);
    } else if (!isTyping && !isChord && !altKey && Object.hasOwn(this.handlers.keys, key)) {
      this.handlers.keys[key]();
    } else {
      return;
    }
    event.preventDefault();
  }
}

/**
 * The item after `current`, or before it, going round at the ends.
 * @template Item
 * @param {Item[]} items
 * @param {Item | undefined} current
 * @param {number} direction
 */
export function nextOf(items, current, direction) {
  const at = current === undefined ? -1 : items.indexOf(current);
  return items.at(at < 0 ? Math.min(0, direction) : (at + direction) % items.length);
}
