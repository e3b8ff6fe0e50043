// Makes a double click act as one click.

/**
 * The first click of two changes the picture, so the second would land on whatever has moved under
 * the pointer. Only a button that is still there may be pressed again at once.
 */
export function ignoreSecondClicks() {
  let pressed = "";
  const filter = (/** @type {MouseEvent} */ event) => {
    const button = (event.target instanceof Element && event.target.closest("button")?.textContent) || "";
    if (event.detail < 2) pressed = button;
    else if (!button || button !== pressed) event.stopPropagation();
  };
  addEventListener("click", filter, true);
}
