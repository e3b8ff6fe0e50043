// Merges the frames of one function, wherever it runs, into a tree of its callers and a tree of its callees.

/** @import { Measure, TreeData, Weights } from "./data.js" */
/** @import { Tree } from "./tree.js" */

/**
 * A path that has been followed as far as the frame `node`, and the frame whose cost it carries.
 * @typedef {{node: number, carried: number}} Path
 */

/**
 * The frames of a function that are not under another of its frames, so that recursion counts once.
 * @param {Tree} tree
 * @param {number} index
 * @returns {Path[]}
 */
function outermost({ data, ends }, index) {
  const paths = [];
  for (let node = 1; node < data.item.length; node = data.item[node] === index ? ends[node] : node + 1) {
    if (data.item[node] === index) paths.push({ node, carried: node });
  }
  return paths;
}

/**
 * From a function up through its callers. Each has the part of the function's total that comes through it.
 * @param {Measure} measure
 * @param {Tree} tree Top-down.
 * @param {number} index
 */
export function mergedCallers(measure, tree, index) {
  const { parents } = tree;
  return merge(measure, tree, index, ({ node, carried }) => (parents[node] > 0 ? [{ node: parents[node], carried }] : []));
}

/**
 * From a function down through all that it calls.
 * @param {Measure} measure
 * @param {Tree} tree Top-down.
 * @param {number} index
 */
export function mergedCallees(measure, tree, index) {
  const { ends } = tree;
  return merge(measure, tree, index, ({ node }) => {
    const paths = [];
    for (let child = node + 1; child < ends[node]; child = ends[child]) paths.push({ node: child, carried: child });
    return paths;
  });
}

/**
 * @param {Measure} measure
 * @param {Tree} tree
 * @param {number} index
 * @param {(path: Path) => Path[]} follow The paths one frame further on.
 * @returns {TreeData}
 */
function merge(measure, tree, index, follow) {
  const source = tree.data;
  const depth = [];
  const item = [];
  /** @type {number[][]} By merged frame, the frames whose costs it adds up. */
  const members = [];
  const waiting = [{ depth: 0, item: index, paths: outermost(tree, index) }];
  for (let frame = waiting.pop(); frame; frame = waiting.pop()) {
    depth.push(frame.depth);
    item.push(frame.item);
    members.push(frame.paths.map(({ carried }) => carried));
    /** @type {Map<number, Path[]>} */
    const byItem = new Map();
    for (const path of frame.paths.flatMap(follow)) {
      const paths = byItem.get(source.item[path.node]) ?? [];
      byItem.set(source.item[path.node], paths);
      paths.push(path);
    }
    for (const [next, paths] of byItem) waiting.push({ depth: frame.depth + 1, item: next, paths });
  }

  const sums = (/** @type {number[]} */ column) => members.map((nodes) => nodes.reduce((sum, node) => sum + column[node], 0));
  const weigh = (/** @type {Weights} */ { cost, size }) => ({ cost: sums(cost), size: size && sums(size) });
  const merged = { ...source, depth, item, weights: weigh(source.weights), leftOut: [] };
  if (!source.base || !source.change || !measure.change) return merged;

  const base = weigh(source.base);
  const change = sums(source.change);
  const { palette } = measure.change;
  const middle = (palette.length - 1) / 2;
  const color = members.map((nodes, at) => {
    // Frames whose changes are all within the tolerance have no colour, and so neither has their sum.
    if (nodes.every((node) => source.color?.[node] === palette[middle])) return palette[middle];
    const strength = change[at] / Math.max(Math.abs(base.cost[at]), Math.abs(merged.weights.cost[at]), 1);
    return palette[Math.round(middle * (1 + Math.max(-1, Math.min(1, strength))))];
  });
  return { ...merged, base, change, color };
}
