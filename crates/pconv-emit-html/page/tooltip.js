// The note that follows the pointer.

import { byId, el } from "./dom.js";
import { figureList } from "./figures.js";

const DISTANCE = 14;
const LONGEST_NAME = 400;

/**
 * @param {MouseEvent} pointer
 * @param {string} name
 * @param {string} place
 * @param {string[][]} figures
 */
export function showTooltip({ clientX, clientY }, name, place, figures) {
  const tooltip = byId("tooltip");
  const heading = el("strong", {}, name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
  tooltip.replaceChildren(heading, el("p", { class: "place" }, place), figureList(figures));
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const left = Math.max(0, Math.min(clientX + DISTANCE, innerWidth - offsetWidth - DISTANCE));
  const fitsBelow = clientY + DISTANCE + offsetHeight < innerHeight;
  tooltip.style.translate = `${left}px ${fitsBelow ? clientY + DISTANCE : clientY - DISTANCE - offsetHeight}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
