// The call graph, as pconv laid it out at several thresholds.

import { go } from "./address.js";
import { el, setOptions } from "./dom.js";
import { DrawingWindow } from "./drawing.js";
import { counted, formatPercent, shareOf } from "./format.js";
import { onKeys } from "./keys.js";

/** @import { Graph } from "./data.js" */
/** @import { Place, Scene, View } from "./types.js" */

/** @implements {View} */
export class CallGraph {
  #window = new DrawingWindow();
  #detail = el("select", { "aria-label": "Threshold" });
  #hint = el("span", { class: "note" }, "Drag to pan, scroll to zoom");
  mainPart = this.#window.element;
  element = el(
    "section",
    { class: "view" },
    el("div", { class: "toolbar" }, this.#detail, this.#window.controls, this.#hint),
    this.mainPart,
  );

  constructor() {
    this.#detail.addEventListener("change", () => go({ detail: this.#detail.value }));
    onKeys(this.#detail, { Escape: () => this.mainPart.focus() });
  }

  /** @param {Scene} scene */
  show(scene) {
    const { graphs, firstGraph } = scene.measure;
    const graph = graphs.find(({ id }) => id === scene.state.detail) ?? graphs[firstGraph];
    setOptions(this.#detail, graphs.map((each) => [each.id, describe(each)]), graph.id);
    this.#window.show(scene, graph);
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   */
  locate(scene, index) {
    return this.#window.locate(index) ?? absenceFromGraph(scene, index);
  }
}

/** @param {Graph} graph */
function describe({ id, threshold, nodes }) {
  if (threshold === null) return "Overview";
  return `${threshold ? `At least ${id}%` : "No threshold"}: ${counted(nodes.length, "function")}`;
}

/**
 * Why the graph in view lacks a function.
 * @param {Scene} scene
 * @param {number} index
 * @returns {Place}
 */
function absenceFromGraph({ measure }, index) {
  const { graphs, allowed, maxNodes, totals, change } = measure;
  const other = graphs.find(({ nodes, threshold }) => threshold !== null && nodes.includes(index));
  if (other) return { reason: "is only in another graph", remedy: { detail: other.id } };
  if (allowed && !allowed.includes(index)) return { reason: "is left out by --root, --leaf, --depth or --path" };

  const finest = graphs[graphs.length - 1];
  const costs = [totals.cost[index], change?.baseTotals.cost[index]].map((cost) => Math.abs(cost ?? 0));
  const share = shareOf(measure, Math.max(...costs)) ?? 0;
  if (share * 100 < (finest.threshold ?? 0)) {
    return { reason: `has ${formatPercent(share)}, under this page's lowest threshold of ${finest.id}%. Lower --node-thres` };
  }
  if (finest.nodes.length >= maxNodes) return { reason: `is not among the ${maxNodes} largest functions. Raise --max-nodes` };
  return { reason: "is joined to --root or --leaf only by functions or calls under the thresholds" };
}
