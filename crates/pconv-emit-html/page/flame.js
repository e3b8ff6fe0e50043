// The flame graph: a row for each depth, the widest frame on the left.

import { LABEL_HEIGHT } from "./painter.js";
import { Switch } from "./switch.js";
import { TreeView } from "./tree-view.js";

/** @import { Layout } from "./tree-view.js" */

const LEAST_WIDTH = 0.6;

/** @type {Layout} */
export function flameLayout(tree, zoom, fullWidth) {
  const boxOf = (/** @type {number} */ node, x = 0, width = fullWidth) => {
    return { node, x, y: tree.data.depth[node] * LABEL_HEIGHT, width, height: LABEL_HEIGHT };
  };
  const boxes = tree.pathTo(zoom).map((node) => boxOf(node));
  const scale = fullWidth / tree.sizes[zoom];
  for (let next = boxes.length - 1; next < boxes.length; next++) {
    let { x } = boxes[next];
    for (const child of tree.children(boxes[next].node)) {
      const width = tree.sizes[child] * scale;
      if (width < LEAST_WIDTH) break;
      boxes.push(boxOf(child, x, width));
      x += width;
    }
  }
  return boxes;
}

export function directionSwitch() {
  return new Switch(
    "Direction",
    "stacks",
    [
      ["", "Top-down", "From the roots to what they call"],
      ["bottom-up", "Bottom-up", "From each function's self cost to its callers"],
    ],
    { zoom: "" },
  );
}

/**
 * The frames in the direction that the user chose.
 * @param {import("./types.js").Scene} scene
 */
export function stacksOf({ measure, state }) {
  return state.stacks === "bottom-up" ? measure.bottomUp : measure.topDown;
}

export function flameView() {
  return new TreeView("Flame graph", flameLayout, directionSwitch(), stacksOf);
}
