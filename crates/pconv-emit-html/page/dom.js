// Building elements. Strings always become text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * An element that the page is known to have.
 * @param {string} id
 * @param {Document} page
 */
export function byId(id, page = document) {
  const element = page.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} text
 * @param {string} title
 * @param {() => void} action
 */
export function button(text, title, action) {
  const element = el("button", { type: "button", title }, text);
  element.addEventListener("click", action);
  return element;
}

/**
 * Runs the action of the pressed key, unless the browser's own shortcuts are meant.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const isTyping = event.target !== element && event.target instanceof HTMLInputElement;
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (isTyping || isChord || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  });
}

/** Buttons of which one is pressed. */
export class Switch {
  /**
   * @param {string} name
   * @param {[value: string, text: string, title: string][]} choices
   * @param {(value: string) => void} choose
   */
  constructor(name, choices, choose) {
    this.values = choices.map(([value]) => value);
    this.buttons = choices.map(([value, text, title]) => button(text, title, () => choose(value)));
    this.element = el("div", { class: "switch", role: "group", "aria-label": name }, ...this.buttons);
  }

  /** @param {string} value An unknown one means the first. */
  show(value) {
    const pressed = Math.max(0, this.values.indexOf(value));
    this.buttons.forEach((each, index) => each.setAttribute("aria-pressed", `${index === pressed}`));
  }
}

/**
 * Fills a `<select>`, and leaves it alone, perhaps open, if it has these options already.
 * @param {HTMLSelectElement} select
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 */
export function setOptions(select, options, chosen) {
  if (`${[...select.options].map(({ value, textContent }) => [value, textContent])}` !== `${options}`) {
    select.replaceChildren(...options.map(([value, text]) => el("option", { value }, text)));
  }
  select.value = chosen;
}
