// The parts of the page scroll by themselves, and a browser does not keep their positions in its history.

const SCROLLING_PARTS = ".grid, .picture, .side, #details";

/** Notes how far each part in view is scrolled, and gives a function that scrolls them there again. */
export function saveScrolls() {
  const parts = [...document.querySelectorAll(SCROLLING_PARTS)].filter((part) => part.clientHeight > 0);
  const tops = parts.map((part) => part.scrollTop);
  return () => parts.forEach((part, at) => (part.scrollTop = tops[at]));
}
