// A flame chart is a flame graph with an axis of time, which this keeps in step with the zoom.

import { SVG, add } from "./controls.js";
import { onLayOut } from "./flame-svg.js";
import { timeTicks } from "./ticks.js";

const axis = /** @type {SVGGElement} */ (document.querySelector("#axis"));
const grid = /** @type {SVGPathElement} */ (document.querySelector("#grid"));
const plot = /** @type {SVGGElement} */ (document.querySelector("#frames"));
const start = Number(axis.dataset.start);
const length = Math.max(1, Number(axis.dataset.end) - start);
const top = Number(plot.dataset.top);
const { y, height } = grid.getBBox();

onLayOut((left, right, width) => {
  let lines = "";
  axis.replaceChildren();
  for (const { share, text } of timeTicks(start + left * length, start + right * length, width)) {
    const x = Number(plot.dataset.margin) + share * width;
    lines += `M${x} ${y}v${height}`;
    // A time near an edge would be cut off if it stood centred on its line.
    const anchor = share < 0.03 ? "start" : share > 0.97 ? "end" : "middle";
    add(axis, SVG, "text", { x, y: top - 4, "text-anchor": anchor }).textContent = text;
  }
  grid.setAttribute("d", lines);
});
