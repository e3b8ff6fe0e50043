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
 * A name or path that may go on in the next line after each of its separators. Without these marks a
 * browser breaks it wherever the line ends, even inside a number.
 * @param {string} text
 */
export function breakable(text) {
  const parts = text.split(/(?<=[/\\_]|\.(?!\d)|:(?![:\d]))/);
  return parts.flatMap((part, at) => (at ? [el("wbr"), part] : [part]));
}

/**
 * Makes `old` like `fresh` with as few changes as it can, so that scroll positions and the focus stay.
 * @param {Element} old
 * @param {Element} fresh
 */
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const shape = (/** @type {Element} */ element) => [...element.childNodes].map(({ nodeName }) => nodeName);
  const olds = [...old.childNodes];
  const oldShape = shape(old);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    // The page's policy refuses a style that is set as an attribute.
    if (name === "style" && old instanceof HTMLElement) old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  // Where children were added or removed, the end is matched too, as for a table after a new chart.
  const news = [...fresh.childNodes];
  const newShape = shape(fresh);
  let start = 0;
  while (start < olds.length && oldShape[start] === newShape[start]) start++;
  let end = 0;
  const room = Math.min(olds.length, news.length) - start;
  while (end < room && oldShape.at(-1 - end) === newShape.at(-1 - end)) end++;
  for (const gone of olds.splice(start, olds.length - start - end)) gone.remove();
  for (const added of news.splice(start, news.length - start - end)) old.insertBefore(added, olds[start] ?? null);
  olds.forEach((child, index) => {
    const other = news[index];
    if (child instanceof HTMLElement && other instanceof HTMLElement) morph(child, other);
    else if (!child.isEqualNode(other)) child.replaceWith(other);
  });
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
