// The note that follows the pointer.

import { byId, el } from "./dom.js";
import { figureList, functionFigures } from "./figures.js";

/** @import { Scene } from "./types.js" */

const DISTANCE = 14;
const LONGEST_NAME = 400;

/**
 * @param {MouseEvent} pointer
 * @param {Scene} scene
 * @param {number} index The function under the pointer. It is negative for a box that is no function.
 * @param {string} name
 * @param {string[][]} ofBox The figures of the box, which come before those of its function.
 */
export function showTooltip({ clientX, clientY }, scene, index, name, ofBox) {
  const figures = [...ofBox, ...(index < 0 ? [] : functionFigures(scene, index))];
  const tooltip = byId("tooltip");
  const heading = el("strong", {}, name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
  tooltip.replaceChildren(heading, el("p", { class: "place" }, scene.profile.places[index] ?? ""), figureList(figures));
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const left = Math.max(0, Math.min(clientX + DISTANCE, innerWidth - offsetWidth - DISTANCE));
  const fitsBelow = clientY + DISTANCE + offsetHeight < innerHeight;
  tooltip.style.translate = `${left}px ${fitsBelow ? clientY + DISTANCE : clientY - DISTANCE - offsetHeight}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
