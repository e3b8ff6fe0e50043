// The treemap: nested boxes whose areas are costs, kept nearly square.

import { LABEL_HEIGHT } from "./painter.js";
import { Switch } from "./switch.js";
import { TreeView } from "./tree-view.js";

/** @import { Tree } from "./tree.js" */
/** @import { Layout } from "./tree-view.js" */
/** @import { Box } from "./types.js" */

const BORDER = 3;
const LEAST_SIDE = 3;
/** Smaller boxes are not divided. */
const LEAST_PARENT = { width: 36, height: 2 * LABEL_HEIGHT };
/** A chain is calls that fill this share of the first. Its labels get this share of the box's height. */
const CHAIN_SHARE = 0.97;
const CHAIN_ROOM = 0.25;

/** @type {Layout} */
function treemapLayout(tree, zoom, width, height) {
  const boxes = [{ node: zoom, x: 0, y: 0, width, height }];
  for (const box of boxes) {
    if (box.width < LEAST_PARENT.width || box.height < LEAST_PARENT.height) continue;
    const inside = {
      x: box.x + BORDER,
      y: box.y + LABEL_HEIGHT,
      width: box.width - 2 * BORDER,
      height: box.height - LABEL_HEIGHT - BORDER,
    };
    for (const child of squarified(tree, box.node, inside)) {
      boxes.push({ ...child, node: firstShown(tree, child) });
    }
  }
  return boxes;
}

/**
 * The node to draw in a box. Of a chain of calls that each fill their caller, the outer ones are
 * left out as far as their labels would crowd out the rest.
 * @param {Tree} tree
 * @param {Box} box
 */
function firstShown(tree, { node, height }) {
  const chain = [node];
  for (let last = node; tree.data.item[last] >= 0; chain.push(last)) {
    [last] = tree.children(last);
    if (!(tree.sizes[last] >= CHAIN_SHARE * tree.sizes[node])) break;
  }
  return chain.at(-Math.ceil((CHAIN_ROOM * height) / LABEL_HEIGHT)) ?? node;
}

/**
 * Lays the children in strips along the shorter side, ending each strip when its boxes would get
 * less square (Bruls, Huizing and van Wijk). What stays free is the node's own cost.
 * @param {Tree} tree
 * @param {number} parent
 * @param {Omit<Box, "node">} room
 */
function squarified(tree, parent, { x, y, width, height }) {
  const scale = (width * height) / tree.sizes[parent];
  const children = tree.children(parent).filter((node) => tree.sizes[node] * scale >= LEAST_SIDE ** 2);
  const areas = children.map((node) => tree.sizes[node] * scale);
  /** @type {Box[]} */
  const boxes = [];
  for (let first = 0; first < children.length; ) {
    const isColumn = width >= height;
    const side = isColumn ? height : width;
    const worstAspect = (/** @type {number} */ sum, /** @type {number} */ last) =>
      Math.max((side ** 2 * areas[first]) / sum ** 2, sum ** 2 / (side ** 2 * areas[last]));
    let [sum, end] = [areas[first], first + 1];
    while (end < areas.length && worstAspect(sum + areas[end], end) <= worstAspect(sum, end - 1)) {
      sum += areas[end++];
    }
    const thickness = sum / side;
    for (let offset = 0; first < end; first++) {
      const [node, length] = [children[first], areas[first] / thickness];
      if (isColumn) boxes.push({ node, x, y: y + offset, width: thickness, height: length });
      else boxes.push({ node, x: x + offset, y, width: length, height: thickness });
      offset += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

export function treemapView() {
  const grouping = new Switch(
    "Grouping",
    "map",
    [
      ["", "By call tree", "Each function holds what it calls"],
      ["packages", "By package and file", "Self cost, by where the code is. A built-in counts for its caller's package"],
    ],
    { zoom: "" },
  );
  return new TreeView("Treemap", treemapLayout, grouping, ({ measure, state }) =>
    state.map === "packages" ? measure.packages : measure.topDown,
  );
}
