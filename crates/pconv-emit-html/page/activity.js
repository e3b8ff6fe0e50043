// The top of the Timeline view: the labels, and each thread's activity, coloured by package.

import { paintOf } from "./colors.js";
import { el } from "./dom.js";
import { formatCount } from "./format.js";
import { busiestLanes, slicesOf, spread } from "./lanes.js";
import { freshContext } from "./painter.js";
import { Pickers, togglePick } from "./pickers.js";
import { keyOfLabel } from "./selection.js";

/** @import { Measure } from "./data.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { Samples } from "./samples.js" */
/** @import { Pick } from "./selection.js" */

/** How many threads, and values of one label, are shown before more are asked for. */
const FIRST_THREADS = 100;
const FIRST_VALUES = 12;
const BAR_WIDTH = 3;
/** Browsers refuse a taller canvas, in pixels of the screen. */
const TALLEST_CANVAS = 16_000;
/** For cost that no package of the summary has. */
const MINOR_COLOR = 0xc4c9cf;
/** @type {Pick} */
const WHOLE_RUN = { range: undefined, threads: [], labels: [], problems: [] };

/** @param {number[]} costs */
const sum = (costs) => costs.reduce((total, cost) => total + cost, 0);

/**
 * By value of a label, its cost. The empty value stands for the samples that lack the label.
 * @param {Samples} samples
 * @param {string} key
 * @param {number[]} costs By row.
 */
function costsByValue(samples, key, costs) {
  const bySet = new Float64Array(samples.data.labelSets.length + 1);
  costs.forEach((cost, row) => (bySet[samples.data.labels[row] ?? 0] += cost));
  /** @type {Map<string, number>} */
  const byValue = new Map();
  bySet.forEach((cost, set) => {
    if (cost === 0) return;
    for (const value of samples.valuesOf(set, key)) byValue.set(value, (byValue.get(value) ?? 0) + cost);
  });
  return byValue;
}

export class Activity {
  #threads = new Pickers("thread", "thread", FIRST_THREADS, () => this.#showAgain());
  #moreThreads = el("div", { role: "group", "aria-label": "More threads" }, el("b", {}, "threads"), this.#threads.rest);
  /** @type {Map<string, {pickers: Pickers, row: HTMLElement}>} By key. */
  #labelRows = new Map();
  labels = el("div", { class: "labels" }, this.#moreThreads);
  legend = el("div", { class: "packages-legend" });
  canvas = el("canvas");
  /** The part of the run that is picked. */
  window = el("div", { class: "window" });
  #strips = el("div", { class: "strips" }, this.canvas, this.window);
  element = el("div", { class: "activity" }, el("div", { class: "names" }, this.#threads.buttons), this.#strips);
  /** @type {[Samples, Measure, Pick] | undefined} */
  #shown;
  /** @type {string[]} By strip, what the address calls its thread. */
  #entries = [];

  /**
   * Threads and values keep the order of the whole run, so that none moves away under the pointer. Their
   * shares are of what the rest of the pick leaves.
   * @param {Samples} samples
   * @param {Measure} measure
   * @param {Pick} pick
   */
  show(samples, measure, pick) {
    this.#shown = [samples, measure, pick];
    const wholeRun = samples.costsIn(WHOLE_RUN, measure);
    const costs = samples.costsIn({ ...pick, threads: [] }, measure);
    const total = sum(costs) || 1;
    const choices = busiestLanes(samples, wholeRun).map((lane) => ({
      ...lane,
      entry: samples.knownThreads.has(lane.name) ? lane.name : "",
      share: sum(costs.slice(lane.first, lane.end)) / total,
    }));
    const lanes = this.#threads.show(choices);
    this.#entries = lanes.map(({ entry }) => entry);
    this.#moreThreads.hidden = this.#threads.rest.hidden;
    this.#showLabels(samples, measure, pick, wholeRun);

    this.element.classList.toggle("without-times", !samples.data.length);
    this.element.hidden = !samples.data.length && samples.knownThreads.size === 0;
    this.#strips.hidden = this.legend.hidden = !samples.data.length;
    if (samples.data.length) this.#paint(samples, measure, pick, lanes);
  }

  /**
   * Picks the thread whose strip was clicked, or drops it.
   * @param {MouseEvent} click
   */
  pickStrip({ offsetY }) {
    const entry = this.#entries[Math.floor((offsetY / this.canvas.clientHeight) * this.#entries.length)];
    if (entry) togglePick("thread", entry);
  }

  #showAgain() {
    if (this.#shown) this.show(...this.#shown);
  }

  /**
   * @param {Samples} samples
   * @param {Measure} measure
   * @param {Pick} pick
   * @param {number[]} wholeRun By row, its cost.
   */
  #showLabels(samples, measure, pick, wholeRun) {
    for (const { row } of this.#labelRows.values()) row.hidden = true;
    for (const key of samples.labelKeys) {
      const labels = pick.labels.filter((label) => keyOfLabel(label) !== key);
      const values = [...costsByValue(samples, key, wholeRun)].sort((a, b) => b[1] - a[1]);
      // A label that only other events have offers nothing to pick here.
      if (values.every(([value]) => value === "") && labels.length === pick.labels.length) continue;
      const costs = samples.costsIn({ ...pick, labels }, measure);
      const total = sum(costs) || 1;
      const picked = costsByValue(samples, key, costs);
      const { pickers, row } = this.#labelRow(key);
      row.hidden = false;
      pickers.show(values.map(([value]) => ({ entry: `${key}=${value}`, name: value || "(none)", share: (picked.get(value) ?? 0) / total })));
    }
  }

  /** @param {string} key */
  #labelRow(key) {
    let known = this.#labelRows.get(key);
    if (!known) {
      const pickers = new Pickers("label", "value", FIRST_VALUES, () => this.#showAgain());
      known = { pickers, row: el("div", { role: "group", "aria-label": key }, el("b", {}, key), pickers.buttons, pickers.rest) };
      this.#labelRows.set(key, known);
      this.#moreThreads.before(known.row);
    }
    return known;
  }

  /**
   * Shows the colours of the packages, which are those of the flame chart's frames.
   * @param {Samples} samples
   * @param {Measure} measure
   * @returns {{fills: string[], layerOf: (node: number) => number}} The strips have a layer for each fill.
   */
  #showLegend(samples, measure) {
    const packages = measure.summary?.packages ?? [];
    const colors = [...new Set([...packages.map(({ color }) => color), MINOR_COLOR])];
    const isDark = getComputedStyle(this.canvas).getPropertyValue("--dark").trim() === "1";
    const fills = colors.map((color) => paintOf(color, isDark, false).fill);
    const entries = colors.flatMap((color, layer) => {
      const names = packages.filter((each) => each.color === color).map(({ index }) => samples.profile.data.packageNames[index][0]);
      if (names.length === 0) return [];
      const swatch = el("i");
      swatch.style.background = fills[layer];
      const others = names.length > 1 ? ` and ${formatCount(names.length - 1)} more` : "";
      return [el("span", { title: names.join(", ") }, swatch, names[0] + others)];
    });
    this.legend.replaceChildren(...entries);
    const layers = new Map(packages.map(({ index, color }) => [index, colors.indexOf(color)]));
    return { fills, layerOf: (node) => layers.get(samples.packageAt(node)) ?? colors.indexOf(MINOR_COLOR) };
  }

  /**
   * The strips always show the whole run, since they are where a range is picked.
   * @param {Samples} samples
   * @param {Measure} measure
   * @param {Pick} pick
   * @param {Lane[]} lanes
   */
  #paint(samples, measure, pick, lanes) {
    const { fills, layerOf } = this.#showLegend(samples, measure);
    const width = this.#strips.clientWidth;
    const heightOnScreen = this.#threads.buttons.offsetHeight;
    const height = Math.min(heightOnScreen, TALLEST_CANVAS / devicePixelRatio);
    this.canvas.style.height = `${heightOnScreen}px`;
    const context = freshContext(this.canvas, width, height);

    const costs = samples.costsIn({ ...WHOLE_RUN, labels: pick.labels }, measure);
    const columns = { from: samples.whole[0], to: samples.whole[1], count: Math.max(1, Math.floor(width / BAR_WIDTH)) };
    const bars = lanes.map((lane) => {
      const ofLane = Array.from({ length: columns.count }, () => fills.map(() => 0));
      let slices = slicesOf(samples, measure, costs, lane, 0);
      if (samples.data.bucket) slices = slices.map((slice) => overItsBucket(slice, samples.data.bucket));
      spread(slices, columns, (column, { node, cost }, share) => (ofLane[column][layerOf(node)] += cost * share));
      return ofLane;
    });
    const tallest = bars.flat().reduce((most, bar) => Math.max(most, sum(bar)), 0);
    const laneHeight = height / lanes.length;
    const barWidth = width / columns.count;
    bars.forEach((ofLane, lane) => {
      context.globalAlpha = pick.threads.length === 0 || pick.threads.includes(lanes[lane].name) ? 1 : 0.35;
      ofLane.forEach((bar, column) => {
        const left = Math.round(column * barWidth);
        // A thread that did a little must not look like one that did nothing.
        const scale = Math.max((laneHeight - 3) / tallest, 1.5 / sum(bar));
        let y = (lane + 1) * laneHeight - 1;
        bar.forEach((cost, layer) => {
          if (cost <= 0) return;
          y -= cost * scale;
          context.fillStyle = fills[layer];
          context.fillRect(left, y, Math.round((column + 1) * barWidth) - left, cost * scale);
        });
      });
    });
  }
}

/**
 * A strip shows how busy a thread was by its height, so there a bucket's cost is spread evenly over it.
 * @param {import("./lanes.js").Slice} slice
 * @param {number} bucket
 */
function overItsBucket(slice, bucket) {
  const start = Math.floor((slice.start + slice.end) / 2 / bucket) * bucket;
  return { ...slice, start, end: start + bucket };
}
