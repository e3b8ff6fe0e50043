// Lays each thread's samples out in columns of time, for the activity strips and the flame chart.

import { formatCost } from "./format.js";
import { LABEL_HEIGHT } from "./painter.js";

/** @import { Samples } from "./samples.js" */
/** @import { Measure } from "./data.js" */
/** @import { Box } from "./types.js" */
/** @typedef {{thread: number, first: number, end: number}} Lane A thread's rows. */
/** @typedef {{from: number, to: number, count: number}} Columns */

const SIZES = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const CLOCK = /** @type {Measure} */ ({ scale: { divisor: 1, factor: 1, sizes: SIZES, zero: "0 s" } });

/**
 * The shortest pause that the flame chart shows. On a busy machine a sampled thread runs in short
 * turns, which would cut its frames into slivers.
 * @param {Samples} samples
 * @param {Columns} columns
 */
export function leastPause({ data }, { from, to }) {
  return data.duration.length ? 0 : Math.min((to - from) / 20, 1e8);
}

/** @param {number} nanos */
export function formatTime(nanos) {
  return formatCost(CLOCK, Math.round(nanos));
}

/** @param {Samples} samples */
export function lanesOf({ data }) {
  /** @type {Lane[]} */
  const lanes = [];
  data.node.forEach((_, row) => {
    const thread = data.thread[row] ?? 0;
    if (lanes.at(-1)?.thread !== thread) lanes.push({ thread, first: row, end: row });
    lanes[lanes.length - 1].end++;
  });
  return lanes;
}

/**
 * Shares the cost of a lane's rows among the columns that they cover. A sample lasts until the
 * thread's next, unless the thread paused in between.
 * @param {Samples} samples
 * @param {number[]} costs By row.
 * @param {Lane} lane
 * @param {Columns} columns
 * @param {(column: number, node: number, cost: number) => void} visit
 */
export function spread({ data, times }, costs, lane, { from, to, count }, visit) {
  const scale = count / (to - from);
  let next = Infinity;
  for (let row = lane.end - 1; row >= lane.first; row--) {
    if (costs[row] <= 0) continue;
    const gap = next - times[row];
    if (gap > 0) next = times[row];
    const length = data.bucket || data.duration[row] || (gap > 0 && gap <= 2 * data.interval ? gap : data.interval);
    const left = (times[row] - from) * scale;
    const right = left + length * scale;
    for (let column = Math.max(0, Math.floor(left)); column < Math.min(count, right); column++) {
      visit(column, data.node[row], (costs[row] * (Math.min(right, column + 1) - Math.max(left, column))) / (right - left));
    }
  }
}

/**
 * The boxes of a lane's flame chart, from `top` down. Each pixel has the median stack in the order
 * of the tree, and so every frame that held more than half of its time.
 * @param {Samples} samples
 * @param {number[]} costs
 * @param {Lane} lane
 * @param {Columns} columns
 * @param {number} top
 */
export function chartBoxes(samples, costs, lane, columns, top) {
  const weights = Array.from({ length: columns.count }, () => /** @type {[number, number][]} */ ([]));
  spread(samples, costs, lane, columns, (column, node, cost) => weights[column].push([node, cost]));
  /** @type {Box[]} */
  const boxes = [];
  /** @type {Box[]} */
  const open = [];
  const leastGap = (leastPause(samples, columns) * columns.count) / (columns.to - columns.from);
  let latest = -Infinity;
  weights.forEach((inColumn, x) => {
    if (inColumn.length === 0) return;
    if (x - latest > leastGap + 1) open.length = 0;
    for (const box of open) box.width = x - box.x;
    latest = x;
    let toMiddle = inColumn.reduce((sum, [, cost]) => sum + cost, 0) / 2;
    const [median] = inColumn.sort((a, b) => a[0] - b[0]).find(([, cost]) => (toMiddle -= cost) <= 0) ?? [0];
    const path = samples.tree.pathTo(median).slice(1);
    const firstNew = open.findIndex((box, depth) => box.node !== path[depth]);
    if (firstNew >= 0) open.length = firstNew;
    for (const node of path.slice(open.length)) {
      open.push({ node, x, y: top + open.length * LABEL_HEIGHT, width: 0, height: LABEL_HEIGHT });
      boxes.push(open[open.length - 1]);
    }
    for (const box of open) box.width++;
  });
  return boxes;
}
