// The thinnest frames of a large flame graph are drawn as paths, which take far fewer bytes. Zoom,
// search and hover need an element for each.

import { SVG, add } from "./controls.js";

/**
 * Replaces each path of slivers by frames such as the wider ones have.
 * @param {SVGGElement} plot
 * @param {string[]} descriptions By label.
 * @returns {boolean} Whether there were any.
 */
export function unpackSlivers(plot, descriptions) {
  const details = Array.from(plot.querySelectorAll("#slivers > *"), (lines) => lines.textContent);
  const paths = plot.querySelectorAll("path");
  for (const path of paths) {
    const label = Number(path.dataset.label);
    const fill = path.getAttribute("fill") ?? "";
    const outlines = (path.getAttribute("d") ?? "").split("M").slice(1);
    for (const [index, sliver] of (path.dataset.slivers ?? "").split(",").entries()) {
      const [row, left = 0, length = 0, lines = 0, share] = sliver.split(" ").map(Number);
      const [x = 0, y = 0, width = 0, height = 0] = (outlines[index] ?? "").split(/[ hv]/).map(Number);
      const group = add(plot, SVG, "g", { class: "frame", "data-at": `${row} ${left} ${left + length} ${label}` });
      if (share !== undefined) group.setAttribute("data-share", String(share));
      add(group, SVG, "title", {}).textContent = `${descriptions[label]}\n${details[lines]}`;
      add(group, SVG, "rect", { x, y, width, height, fill });
    }
    path.remove();
  }
  return paths.length > 0;
}
