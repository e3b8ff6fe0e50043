// Lays each thread's samples out in time, for the activity strips and the flame chart. The rules are
// those of the flame chart SVG, in pconv-model's `Timeline`.

/** @import { Measure } from "./data.js" */
/** @import { Range } from "./range.js" */
/** @import { Samples } from "./samples.js" */
/** @typedef {{thread: number, name: string, first: number, end: number, cost: number}} Lane A thread's rows. */
/** @typedef {{node: number, start: number, end: number, cost: number}} Slice A time in which one stack ran. */
/** @typedef {{from: number, to: number, count: number}} Columns */

/** A pause is drawn over if it is under both this part of the width and these nanoseconds. */
const PAUSE_PARTS = 20;
const LONGEST_TURN = 1e8;

/**
 * The lanes that have any cost, the busiest first.
 * @param {Samples} samples
 * @param {number[]} costs By row.
 */
export function busiestLanes({ data, threadNames }, costs) {
  /** @type {Lane[]} */
  const lanes = [];
  costs.forEach((cost, row) => {
    const thread = data.thread[row] ?? 0;
    if (lanes.at(-1)?.thread !== thread) lanes.push({ thread, name: threadNames[thread], first: row, end: row, cost: 0 });
    lanes[lanes.length - 1].end++;
    lanes[lanes.length - 1].cost += cost;
  });
  return lanes.filter(({ cost }) => cost !== 0).sort((a, b) => b.cost - a.cost);
}

/**
 * The shortest pause that the flame chart shows. On a busy machine a sampled thread runs in short
 * turns, which would cut its frames into slivers. Spans say exactly when they ran.
 * @param {Samples} samples
 * @param {number[]} costs
 * @param {Range} range
 */
export function leastPause({ data }, costs, [from, to]) {
  const hasSpans = data.duration.some((duration, row) => duration > 0 && costs[row] > 0);
  return hasSpans ? 0 : Math.min((to - from) / PAUSE_PARTS, LONGEST_TURN);
}

/**
 * The slices of a lane's rows that have cost, in the order of time.
 * @param {Samples} samples
 * @param {Measure} measure
 * @param {number[]} costs
 * @param {Lane} lane
 * @param {number} pause The shortest pause that is shown.
 * @returns {Slice[]}
 */
export function slicesOf(samples, measure, costs, lane, pause) {
  const { data, times } = samples;
  const { nanosPerCost, interval } = data.paces[samples.indexOf(measure)];
  /** @type {number[][]} The rows, in groups that have the same time. */
  const moments = [];
  for (let row = lane.first; row < lane.end; row++) {
    if (costs[row] <= 0) continue;
    const latest = moments.at(-1);
    if (latest && times[latest[0]] === times[row]) latest.push(row);
    else moments.push([row]);
  }

  return moments.flatMap((rows, index) => {
    const start = times[rows[0]];
    const cost = rows.reduce((sum, row) => sum + costs[row], 0);
    let length;
    if (data.bucket) {
      // A bucket is filled only as far as its thread was busy.
      const busy = cost * nanosPerCost;
      length = data.bucket - busy < pause ? data.bucket : busy;
    } else {
      // A sample lasts until its thread's next one, unless the thread paused in between.
      const toNext = index + 1 < moments.length ? times[moments[index + 1][0]] - start : Infinity;
      const span = rows.reduce((longest, row) => Math.max(longest, data.duration[row] ?? 0), 0);
      const usual = interval ?? cost * nanosPerCost;
      length = span ? Math.min(span, toNext) : toNext > 2 * usual ? usual : toNext;
    }
    // The order of rows with one time is not known, so they stand side by side, each as wide as its cost.
    let end = start;
    return rows.map((row) => ({ node: data.node[row], start: end, end: (end += (length * costs[row]) / cost), cost: costs[row] }));
  });
}

/**
 * Shares slices among the columns that they cover.
 * @param {Slice[]} slices
 * @param {Columns} columns
 * @param {(column: number, slice: Slice, share: number) => void} visit Gets the share of the slice that is in the column.
 */
export function spread(slices, { from, to, count }, visit) {
  const scale = count / (to - from);
  for (const slice of slices) {
    const left = (slice.start - from) * scale;
    const right = (slice.end - from) * scale;
    for (let column = Math.max(0, Math.floor(left)); column < Math.min(count, right); column++) {
      visit(column, slice, right > left ? (Math.min(right, column + 1) - Math.max(left, column)) / (right - left) : 1);
    }
  }
}
