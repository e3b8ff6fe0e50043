// Makes a double click act as one click.

/** The clicks of a double click come faster than this, and those of someone who reads between them slower. */
const DOUBLE_CLICK_MS = 250;

/**
 * The first click of two changes the picture, so the second would land on whatever has moved under
 * the pointer. A button that is still there may be pressed again at once.
 *
 * Browsers count any clicks within about half a second as one series. In a part that is marked
 * `data-repeats`, such as a list of callers, users click that fast on purpose.
 */
export function ignoreSecondClicks() {
  let pressed = "";
  let pressedAt = 0;
  const filter = (/** @type {MouseEvent} */ event) => {
    const target = event.target instanceof Element ? event.target : undefined;
    const button = target?.closest("button")?.textContent ?? "";
    const isDouble = event.detail === 2 && event.timeStamp - pressedAt < DOUBLE_CLICK_MS;
    const isMeant = (button !== "" && button === pressed) || (target?.closest("[data-repeats]") && !isDouble);
    if (event.detail < 2) {
      pressed = button;
      pressedAt = event.timeStamp;
    } else if (!isMeant) {
      event.stopPropagation();
    }
  };
  addEventListener("click", filter, true);
}
