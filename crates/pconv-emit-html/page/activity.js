// The top of the Timeline view: the labels, and each thread's activity, coloured by package.

import { currentState, go } from "./address.js";
import { paintOf } from "./colors.js";
import { button, el } from "./dom.js";
import { formatPercent } from "./format.js";
import { lanesOf, spread } from "./lanes.js";
import { freshContext } from "./painter.js";
import { listOf, toggled } from "./selection.js";

/** @import { Lane } from "./lanes.js" */
/** @import { Samples } from "./samples.js" */
/** @import { Scene } from "./types.js" */

const MOST_THREADS = 100;
const MOST_VALUES = 12;
const MOST_PACKAGES = 8;
const BAR_WIDTH = 3;
const MINOR_COLOR = 0xc4c9cf;

/**
 * A button that picks a thread or a label, or drops it again.
 * @param {"thread" | "label"} key
 * @param {string} entry
 * @param {string} name
 * @param {number} share
 */
function picker(key, entry, name, share) {
  const element = button("", name, () => go({ [key]: toggled(currentState()[key], entry), zoom: "" }));
  element.append(el("span", {}, name), el("small", {}, formatPercent(share)));
  element.setAttribute("aria-pressed", `${listOf(currentState()[key]).includes(entry)}`);
  element.disabled = entry === "";
  return element;
}

/** @param {number[]} costs */
const sum = (costs) => costs.reduce((total, cost) => total + cost, 0);

/**
 * The lanes that have any cost, the busiest first.
 * @param {Samples} samples
 * @param {number[]} costs
 */
export function busiestLanes(samples, costs) {
  const nameOf = (/** @type {Lane} */ { thread }) =>
    samples.data.threads[thread - 1] ?? (samples.data.threads.length ? "(no thread)" : "All samples");
  const lanes = lanesOf(samples).map((lane) => ({ ...lane, name: nameOf(lane), cost: sum(costs.slice(lane.first, lane.end)) }));
  return lanes.filter(({ cost }) => cost !== 0).sort((a, b) => b.cost - a.cost);
}

export class Activity {
  labels = el("div", { class: "labels" });
  legend = el("span", { class: "note legend" });
  #names = el("div", { class: "names" });
  canvas = el("canvas");
  /** The part of the run that is picked. */
  window = el("div", { class: "window" });
  strips = el("div", { class: "strips" }, this.canvas, this.window);
  element = el("div", { class: "activity" }, this.#names, this.strips);

  /**
   * @param {Scene} scene
   * @param {Samples} samples
   */
  show(scene, samples) {
    const { state, measure } = scene;
    // Each kind of picker has the shares of what the other two kinds leave.
    const ofThreads = samples.picked({ ...state, thread: "" }, measure.name);
    const whole = sum(ofThreads) || 1;
    const lanes = busiestLanes(samples, samples.costsOf(measure.name)).slice(0, MOST_THREADS);
    const pickers = lanes.map(({ thread, name, first, end }) =>
      picker("thread", thread ? name : "", name, sum(ofThreads.slice(first, end)) / whole),
    );
    this.#names.replaceChildren(...pickers);
    this.#showLabels(samples, samples.picked({ ...state, label: "" }, measure.name));
    this.strips.hidden = !samples.data.length;
    if (samples.data.length) this.#paint(scene, samples, lanes);
  }

  /**
   * @param {Samples} samples
   * @param {number[]} costs
   */
  #showLabels({ data }, costs) {
    /** @type {Map<string, Map<string, number>>} */
    const keys = new Map();
    data.labels.forEach((set, row) => {
      for (const [key, value] of data.labelSets[set - 1] ?? []) {
        const values = keys.get(key) ?? new Map();
        keys.set(key, values.set(value, (values.get(value) ?? 0) + costs[row]));
      }
    });
    const whole = sum(costs) || 1;
    const rows = [...keys].map(([key, values]) => {
      const largest = [...values].sort((a, b) => b[1] - a[1]).slice(0, MOST_VALUES);
      const pickers = largest.map(([value, cost]) => picker("label", `${key}=${value}`, value, cost / whole));
      const more = values.size > MOST_VALUES ? `and ${values.size - MOST_VALUES} more` : "";
      return el("div", { role: "group", "aria-label": key }, el("b", {}, key), ...pickers, more);
    });
    this.labels.replaceChildren(...rows);
  }

  /**
   * @param {Scene} scene
   * @param {Samples} samples
   * @param {Lane[]} lanes
   */
  #paint({ profile, measure, state }, samples, lanes) {
    const { canvas } = this;
    const width = this.strips.clientWidth;
    const height = this.#names.offsetHeight;
    const context = freshContext(canvas, width, height);

    const isDark = getComputedStyle(canvas).getPropertyValue("--dark").trim() === "1";
    const packages = (measure.summary?.packages ?? []).slice(0, MOST_PACKAGES);
    const fills = [...packages.map(({ color }) => color), MINOR_COLOR].map((color) => paintOf(color, isDark, false).fill);
    const layers = new Map(packages.map(({ index }, layer) => [index, layer]));
    const swatches = packages.map(({ index }, layer) => {
      const swatch = el("i");
      swatch.style.background = fills[layer];
      return el("span", {}, swatch, profile.data.packageNames[index][0]);
    });
    this.legend.replaceChildren(...swatches);

    const costs = samples.picked({ ...state, time: "", thread: "" }, measure.name);
    const columns = { from: 0, to: samples.end, count: Math.max(1, Math.floor(width / BAR_WIDTH)) };
    const bars = lanes.map((lane) => {
      const ofLane = Array.from({ length: columns.count }, () => fills.map(() => 0));
      spread(samples, costs, lane, columns, (column, node, cost) => {
        ofLane[column][layers.get(samples.packageAt(node)) ?? packages.length] += cost;
      });
      return ofLane;
    });
    const tallest = bars.flat().reduce((most, bar) => Math.max(most, sum(bar)), 0);
    const laneHeight = height / lanes.length;
    const barWidth = width / columns.count;
    bars.forEach((ofLane, lane) => {
      ofLane.forEach((bar, column) => {
        const left = Math.round(column * barWidth);
        let y = (lane + 1) * laneHeight - 1;
        bar.forEach((cost, layer) => {
          const part = (cost / tallest) * (laneHeight - 3);
          y -= part;
          context.fillStyle = fills[layer];
          if (part > 0) context.fillRect(left, y, Math.round((column + 1) * barWidth) - left, part);
        });
      });
    });
  }
}
