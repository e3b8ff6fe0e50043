// The boxes of one lane of the flame chart.

import { spread } from "./lanes.js";
import { LABEL_HEIGHT } from "./painter.js";

/** @import { Columns, Lane, Slice } from "./lanes.js" */
/** @import { Samples } from "./samples.js" */
/** @import { Box } from "./types.js" */

/** Narrower calls of one function are drawn as one box, since the gaps between them would hide them. */
const NARROWEST_CALL = 4;

/**
 * By column, the median stack in the order of the tree, or -1. That stack has every frame that held
 * more than half of the column's busy time.
 * @param {Slice[]} slices
 * @param {Columns} columns
 */
function medianStacks(slices, columns) {
  const times = Array.from({ length: columns.count }, () => /** @type {[node: number, time: number][]} */ ([]));
  spread(slices, columns, (column, { node, start, end }, share) => times[column].push([node, share * (end - start)]));
  return times.map((inColumn) => {
    let toMiddle = inColumn.reduce((sum, [, time]) => sum + time, 0) / 2;
    const median = inColumn.sort((a, b) => a[0] - b[0]).find(([, time]) => (toMiddle -= time) <= 0);
    return median ? median[0] : -1;
  });
}

/**
 * By column, the nodes of the calls that begin nearest to its left edge.
 * @param {Samples} samples
 * @param {Lane} lane
 * @param {Columns} columns
 */
function callStarts({ data, times }, lane, { from, to, count }) {
  /** @type {Map<number, Set<number>>} */
  const starts = new Map();
  // A bucket does not say when its calls began.
  if (data.bucket) return starts;
  for (let row = lane.first; row < lane.end; row++) {
    if (!data.calls[row] || times[row] < from || times[row] >= to) continue;
    const column = Math.round(((times[row] - from) * count) / (to - from));
    starts.set(column, (starts.get(column) ?? new Set()).add(data.node[row]));
  }
  return starts;
}

/**
 * The boxes of a lane, from `top` down. A column is one pixel.
 * @param {Samples} samples
 * @param {Lane} lane
 * @param {Slice[]} slices
 * @param {Columns} columns
 * @param {number} pause The shortest pause that is shown.
 * @param {number} top
 */
export function laneBoxes(samples, lane, slices, columns, pause, top) {
  const starts = callStarts(samples, lane, columns);
  const leastGap = (pause * columns.count) / (columns.to - columns.from);
  /** @type {Box[]} */
  const boxes = [];
  /** @type {Box[]} The boxes that reach the present column, by depth. */
  const open = [];
  let latest = -Infinity;
  medianStacks(slices, columns).forEach((median, x) => {
    if (median < 0) return;
    if (x - latest > leastGap + 1) open.length = 0;
    for (const box of open) box.width = x - box.x;
    latest = x;
    const path = samples.tree.pathTo(median).slice(1);
    const isCalledAnew = (/** @type {Box} */ box) => box.width >= NARROWEST_CALL && starts.get(x)?.has(box.node);
    const firstEnded = open.findIndex((box, depth) => box.node !== path[depth] || isCalledAnew(box));
    if (firstEnded >= 0) open.length = firstEnded;
    for (const node of path.slice(open.length)) {
      open.push({ node, x, y: top + open.length * LABEL_HEIGHT, width: 0, height: LABEL_HEIGHT });
      boxes.push(open[open.length - 1]);
    }
    for (const box of open) box.width++;
  });
  return boxes;
}

/**
 * The cost of a box's frame in the time that the box covers. Where a thread is mostly idle, that is far
 * less than the box is wide.
 * @param {Samples} samples
 * @param {Slice[]} slices
 * @param {number} node
 * @param {number} from
 * @param {number} to
 */
export function costOfBox({ tree }, slices, node, from, to) {
  let cost = 0;
  spread(slices, { from, to, count: 1 }, (_, slice, share) => {
    if (slice.node >= node && slice.node < tree.ends[node]) cost += share * slice.cost;
  });
  return Math.round(cost);
}
