// Fit, zoom and search for a call graph that is opened by itself. It is whole without this script.

import { ignoreSecondClicks } from "./clicks.js";
import { COVERING, Controls, HTML, SVG, add, nextOf } from "./controls.js";
import { Viewport, ZOOM_STEP } from "./viewport.js";

const STYLE = `
  #window { height: 100%; overflow: hidden; background: #fff; cursor: grab; touch-action: none; user-select: none }
  #window > svg { display: block }
  .searching .node:not(.match) rect { fill: #eceef1 }
  .searching .node:not(.match) text, .searching .edge text { fill: #555b63 }
  .searching .edge :is(path, polygon) { opacity: 0.3 }
  .match rect { stroke: #c000a0; stroke-width: 3px; vector-effect: non-scaling-stroke }
  .match.current rect { stroke-width: 7px; paint-order: stroke }`;

/** @param {SVGSVGElement} picture */
function start(picture) {
  // The drawing moves into a window, so that the controls above it keep their size.
  const parts = [...picture.children].filter((part) => part.localName !== "script");
  const frame = /** @type {HTMLElement} */ (add(add(picture, SVG, "foreignObject", COVERING), HTML, "div", { id: "window" }));
  const drawing = /** @type {SVGSVGElement} */ (add(frame, SVG, "svg", { ...COVERING, viewBox: picture.getAttribute("viewBox") ?? "" }));
  drawing.append(...parts);
  picture.removeAttribute("viewBox");
  picture.setAttribute("width", "100%");
  picture.setAttribute("height", "100%");

  const boxes = /** @type {SVGGElement[]} */ ([...drawing.querySelectorAll(".node")]);
  const viewport = new Viewport(frame, (target) => {
    const box = boxes.find((each) => each.contains(target));
    if (box) viewport.reveal(box);
  });
  viewport.show(drawing, false, boxes[0]);
  viewport.fit();

  /** @type {SVGGElement[]} */
  let found = [];
  const controls = new Controls(picture, STYLE, {
    search(matches) {
      found = matches ? boxes.filter((box) => matches(textOf(box))) : [];
      drawing.classList.toggle("searching", matches !== null);
      for (const box of boxes) {
        box.classList.remove("current");
        box.classList.toggle("match", found.includes(box));
      }
      if (!matches) return "";
      return found.length ? `${found.length} of ${boxes.length} boxes; Enter goes to each` : "No match";
    },
    step(direction) {
      const next = nextOf(found, found.find((box) => box.classList.contains("current")), direction);
      for (const box of found) box.classList.toggle("current", box === next);
      if (next) viewport.reveal(next);
    },
    keys: { ...viewport.keys, Escape: () => viewport.fit() },
  });
  controls.addButton("zoom-out", "−", () => viewport.zoom(1 / ZOOM_STEP));
  controls.addButton("zoom-in", "+", () => viewport.zoom(ZOOM_STEP));
  controls.addButton("fit", "Fit", () => viewport.fit());
  ignoreSecondClicks();
}

/**
 * A box's whole name and paths, and its lines as they are drawn.
 * @param {SVGGElement} box
 */
function textOf(box) {
  return [...box.querySelectorAll(":scope g > title, text")].map((part) => part.textContent).join("\n");
}

// Inside another page, the picture is that page's to place.
if (document.documentElement instanceof SVGSVGElement) start(document.documentElement);
