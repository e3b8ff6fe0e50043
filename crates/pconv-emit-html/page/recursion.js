// Which of a function's calls are recursive.

/** @import { Scene } from "./types.js" */

/**
 * For each caller or callee of the selected function, whether its calls are recursive, and the share
 * of their cost that is not counted in another row.
 * @param {Scene} scene
 * @param {"caller" | "callee"} listed
 * @param {number[]} ends
 * @param {(number | null)[]} costs
 * @returns {{marks: boolean[], entering: number[]}}
 */
export function recursionOf(scene, listed, ends, costs) {
  const { profile, measure, selected } = scene;
  const { calls, primitiveCalls } = profile.data.functions;
  const byCaller = costsByCaller(scene);
  const sum = costs.reduce((/** @type {number} */ all, cost) => all + (cost ?? 0), 0);
  // Being on a cycle of calls is not enough: most of a Python program is, by way of `import`.
  const recurses =
    (primitiveCalls[selected] ?? calls[selected]) !== calls[selected] ||
    sum > 1.001 * (measure.totals.cost[selected] ?? 0) ||
    [...byCaller.values()].some(({ nested }) => nested > 0);
  const onCycle = recurses ? reached(scene, listed === "caller" ? "callee" : "caller") : new Set([selected]);

  const seen = ends.map((end) => (listed === "caller" ? byCaller.get(end) : undefined));
  const marks = ends.map((end, row) => (seen[row] ? seen[row].nested > 0 : onCycle.has(end)));
  const entering = seen.map((sizes, row) => {
    if (sizes) return sizes.outer / (sizes.outer + sizes.nested || 1);
    return listed === "caller" && marks[row] ? 0 : 1;
  });
  return { marks, entering };
}

/**
 * By caller, the size of the selected function's frames that are inside another of its frames, and of the rest.
 * @param {Scene} scene
 */
function costsByCaller({ measure, selected }) {
  const { depth, item, weights } = measure.topDown;
  /** @type {Map<number, {outer: number, nested: number}>} */
  const byCaller = new Map();
  /** @type {number[]} */
  const path = [];
  let outerDepth = Infinity;
  item.forEach((each, node) => {
    path[depth[node]] = each;
    if (depth[node] <= outerDepth) outerDepth = each === selected ? depth[node] : Infinity;
    if (each !== selected) return;
    const caller = path[depth[node] - 1];
    const sizes = byCaller.get(caller) ?? { outer: 0, nested: 0 };
    sizes[depth[node] === outerDepth ? "outer" : "nested"] += (weights.size ?? weights.cost)[node];
    byCaller.set(caller, sizes);
  });
  return byCaller;
}

/**
 * The selected function, and all that it reaches by going to that end of each call.
 * @param {Scene} scene
 * @param {"caller" | "callee"} end
 */
function reached({ profile, selected }, end) {
  const found = new Set([selected]);
  for (const index of found) {
    for (const call of profile.callsWith(end === "caller" ? "callee" : "caller", index)) found.add(profile.data.calls[end][call]);
  }
  return found;
}
