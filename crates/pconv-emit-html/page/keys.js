// Where keys go, and where the focus goes after a click. No other module listens for keys.
//
// A key goes to the part that has the focus, else to the main part of the view, else to the page.
// So the view's keys work on a fresh page, and whatever was clicked last.

/** @typedef {Record<string, (event: KeyboardEvent) => void>} Actions */

/** @type {WeakMap<Element, Actions>} */
const actionsOf = new WeakMap();

/**
 * Gives a part of the page its keys, by their names in `KeyboardEvent.key`.
 * @param {Element} element
 * @param {Actions} actions
 */
export function onKeys(element, actions) {
  actionsOf.set(element, actions);
}

/**
 * Whether a key is one of the browser's own shortcuts. Many keyboards type `[` with Alt or AltGr,
 * which Windows reports as Control and Alt.
 * @param {KeyboardEvent} event
 */
function isShortcut({ key, altKey, ctrlKey, metaKey }) {
  const isPunctuation = /^[^\w\s]$/.test(key);
  return metaKey || (altKey ? !isPunctuation : ctrlKey);
}

/**
 * The parts that may take a key, in the order in which they are asked.
 * @param {Element} focused
 * @param {HTMLElement} mainPart
 */
function takers(focused, mainPart) {
  const own = focused.closest("input, select, dialog[open]");
  if (own) return [own];
  const parts = [];
  for (let part = focused; part !== document.body && part.parentElement; part = part.parentElement) parts.push(part);
  // In running text, arrows scroll.
  if (!focused.closest(".scrolls")) parts.push(mainPart);
  return [...parts, document.body];
}

/** @param {() => HTMLElement} mainPart The part of the current view that has its keys. */
export function startKeys(mainPart) {
  document.addEventListener("keydown", (event) => {
    const focused = document.activeElement ?? document.body;
    if (isShortcut(event) || (event.key === "Enter" && focused.matches("button, summary"))) return;
    for (const part of takers(focused, mainPart())) {
      const action = actionsOf.get(part)?.[event.key];
      if (!action) continue;
      event.preventDefault();
      if (part === mainPart()) mainPart().focus({ preventScroll: true });
      return action(event);
    }
  });

  // A control that was used with the pointer would otherwise keep Enter, or all keys, to itself.
  let usesPointer = false;
  document.addEventListener("pointerdown", () => (usesPointer = true), true);
  document.addEventListener("keydown", () => (usesPointer = false), true);
  for (const [type, control] of [
    ["click", "button"],
    ["change", "select"],
  ]) {
    document.addEventListener(type, () => {
      if (usesPointer && document.activeElement?.matches(control)) mainPart().focus({ preventScroll: true });
    });
  }
}
