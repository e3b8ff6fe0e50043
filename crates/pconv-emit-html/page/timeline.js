// The Timeline view: the activity of the whole run, above a flame chart of the range that is picked.

import { timeTicks } from "../../pconv-emit-svg/scripts/ticks.js";
import { Activity } from "./activity.js";
import { go } from "./address.js";
import { button, el } from "./dom.js";
import { costOfBox, laneBoxes } from "./flame-lanes.js";
import { formatBoth } from "./format.js";
import { onKeys } from "./keys.js";
import { busiestLanes, leastPause, slicesOf } from "./lanes.js";
import { LABEL_HEIGHT, Painter, boxAt } from "./painter.js";
import { formatTime, moved, overlap, rangeText, stepOf } from "./range.js";
import { samplesOf } from "./samples.js";
import { pickOf } from "./selection.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Slice } from "./lanes.js" */
/** @import { Range } from "./range.js" */
/** @import { Samples } from "./samples.js" */
/** @import { Pick } from "./selection.js" */
/** @import { Box, Place, Scene, View } from "./types.js" */

const MOST_LANES = 32;
const LANE_HEADING = 26;
/** A shorter movement is a click. */
const LEAST_DRAG = 4;

/**
 * @param {HTMLElement} axis
 * @param {Range} range
 */
function showTicks(axis, [from, to]) {
  const ticks = timeTicks(from, to, axis.clientWidth).map(({ share, text }) => {
    const tick = el("span", {}, text);
    tick.style.left = `${100 * share}%`;
    return tick;
  });
  axis.replaceChildren(...ticks);
  // Half a figure would read as another one.
  const last = ticks.at(-1);
  if (last && last.offsetLeft + last.offsetWidth > axis.clientWidth) last.remove();
}

/**
 * Puts a marker over a part of its parent, given in shares of the width.
 * @param {HTMLElement} marker
 * @param {number[]} ends
 */
function mark(marker, [left, right]) {
  marker.hidden = false;
  marker.style.left = `${100 * left}%`;
  marker.style.width = `${100 * (right - left)}%`;
}

/** @implements {View} */
export class Timeline {
  #activity = new Activity();
  #runAxis = el("div", { class: "axis" });
  #rangeAxis = el("div", { class: "axis" });
  #canvas = el("canvas");
  #marker = el("div", { class: "window", hidden: "" });
  #extent = el("div", {}, this.#canvas, this.#marker);
  #caption = el("span", { class: "place" });
  #zoomButtons = el(
    "div",
    { class: "switch" },
    button("+", "Zoom in (+)", () => this.#move(0, 0.5)),
    button("−", "Zoom out (-)", () => this.#move(0, 2)),
    button("All", "Show all of the time (0)", () => go({ time: "" })),
  );
  mainPart = el("div", { class: "picture", tabindex: "0", role: "img", "aria-label": "Flame chart" }, this.#extent);
  element = el(
    "section",
    { class: "view timeline" },
    this.#activity.labels,
    this.#runAxis,
    this.#activity.element,
    el("div", { class: "toolbar" }, this.#zoomButtons, this.#caption),
    this.#activity.legend,
    this.#rangeAxis,
    this.mainPart,
  );
  /** @type {{scene: Scene, samples: Samples, pick: Pick, range: Range} | undefined} */
  #shown;
  /** @type {Box[]} */
  #boxes = [];
  /** @type {{y: number, heading: string, slices: Slice[]}[]} From the top down. */
  #lanes = [];

  constructor() {
    new ResizeObserver(() => this.#arrange()).observe(this.element);
    this.mainPart.addEventListener("scroll", () => this.#paint());
    this.#canvas.addEventListener("mousemove", (event) => this.#hover(event));
    this.#canvas.addEventListener("mouseleave", hideTooltip);
    const { canvas, window } = this.#activity;
    this.#listen(canvas, window, () => this.#shown?.samples.whole, (event) => this.#activity.pickStrip(event));
    this.#listen(this.#canvas, this.#marker, () => this.#shown?.range, (event) => this.#select(event));
    onKeys(this.mainPart, {
      ArrowLeft: () => this.#move(-0.25, 1),
      ArrowRight: () => this.#move(0.25, 1),
      "+": () => this.#move(0, 0.5),
      "-": () => this.#move(0, 2),
      0: () => go({ time: "" }),
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const samples = samplesOf(scene.profile);
    if (!samples) return;
    const pick = pickOf(samples, scene.state);
    this.#shown = { scene, samples, pick, range: overlap(samples.whole, pick.range ?? samples.whole) };
    this.#arrange();
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   * @returns {Place}
   */
  locate(scene, index) {
    const data = this.#shown?.samples.data;
    if (!scene.measure.totals.cost[index]) {
      return { reason: scene.profile.pick ? "did not run in what is picked" : `has no ${scene.measure.name}` };
    }
    // With no times there is no chart to find it in, and the panel has its figures.
    if (!data?.length) return { scroll: () => {} };
    const widest = this.#boxes.filter(({ node }) => data.tree.item[node] === index).sort((a, b) => b.width - a.width)[0];
    if (!widest) {
      const elsewhere = this.#lanes.length === MOST_LANES ? ", or on a thread that is not drawn" : "";
      return { reason: `is too short to see in this range${elsewhere}` };
    }
    const scroll = () => {
      const { scrollTop, clientHeight } = this.mainPart;
      this.mainPart.scrollTop = Math.min(Math.max(scrollTop, widest.y + 2 * LABEL_HEIGHT - clientHeight), widest.y);
    };
    return { scroll };
  }

  #arrange() {
    if (!this.#shown || this.element.hidden) return;
    const { scene, samples, pick, range } = this.#shown;
    const hasTimes = samples.data.length !== null;
    this.#runAxis.hidden = this.#rangeAxis.hidden = this.#zoomButtons.hidden = !hasTimes;
    this.#marker.hidden = true;
    this.#activity.show(samples, scene.measure, pick);
    this.#boxes = [];
    this.#lanes = [];
    if (hasTimes) {
      const [first, last] = samples.whole;
      showTicks(this.#runAxis, samples.whole);
      showTicks(this.#rangeAxis, range);
      mark(this.#activity.window, range.map((time) => (time - first) / (last - first)));
      this.#activity.window.hidden = !pick.range;
      this.#arrangeLanes(scene, samples, pick, range);
    } else {
      this.#caption.textContent = "This input has no times, so there is no flame chart. Functions, Flame graph and Call tree show what you pick here.";
      this.#extent.style.height = "0";
    }
    this.#paint();
  }

  /**
   * @param {Scene} scene
   * @param {Samples} samples
   * @param {Pick} pick
   * @param {Range} range
   */
  #arrangeLanes({ measure }, samples, pick, range) {
    // A sample that began before the range is drawn for its part inside.
    const costs = samples.costsIn({ ...pick, range: undefined }, measure);
    const columns = { from: range[0], to: range[1], count: this.mainPart.clientWidth };
    const lanes = busiestLanes(samples, samples.costsIn(pick, measure));
    const pause = leastPause(samples, costs, range);
    let top = 0;
    for (const lane of lanes.slice(0, MOST_LANES)) {
      const slices = slicesOf(samples, measure, costs, lane, pause);
      this.#lanes.push({ y: top, heading: `${lane.name}: ${formatBoth(measure, lane.cost)}`, slices });
      top += LANE_HEADING;
      for (const box of laneBoxes(samples, lane, slices, columns, pause, top)) {
        this.#boxes.push(box);
        top = Math.max(top, box.y + box.height);
      }
    }
    this.#extent.style.height = `${top}px`;

    const threads = lanes.length > MOST_LANES ? `, for the busiest ${MOST_LANES} of ${lanes.length} threads` : "";
    const sentences = [`Flame chart of ${formatTime(range[1] - range[0])}${threads}.`];
    if (pause) sentences.push(`Pauses under ${formatTime(pause)} are drawn over.`);
    if (samples.data.bucket) sentences.push(`Within each ${formatTime(samples.data.bucket)}, stacks are in the order of their names.`);
    this.#caption.textContent = sentences.join(" ");
  }

  #paint() {
    if (!this.#shown) return;
    const painter = new Painter(this.#canvas, this.mainPart, this.#shown.scene, this.#shown.samples.tree);
    const { context } = painter;
    painter.paint(this.#boxes, -1);
    context.fillStyle = painter.colours.ink;
    context.font = `600 ${context.font}`;
    for (const { y, heading } of this.#lanes) context.fillText(heading, 0, y + LANE_HEADING - LABEL_HEIGHT / 2, this.mainPart.clientWidth);
  }

  /**
   * Lets a drag over a canvas pick a range of the time that it shows. Anything shorter is a click.
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} marker
   * @param {() => Range | undefined} shownRange
   * @param {(event: MouseEvent) => void} click
   */
  #listen(canvas, marker, shownRange, click) {
    let startX = 0;
    let hasDragged = false;
    const shares = (/** @type {number} */ endX) => {
      const { left, width } = canvas.getBoundingClientRect();
      return [startX, endX].map((x) => Math.min(1, Math.max(0, (x - left) / width))).sort((a, b) => a - b);
    };
    canvas.addEventListener("pointerdown", ({ button, pointerId, clientX }) => {
      startX = clientX;
      hasDragged = false;
      if (button === 0) canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointermove", ({ pointerId, clientX }) => {
      if (!canvas.hasPointerCapture(pointerId)) return;
      hasDragged ||= Math.abs(clientX - startX) >= LEAST_DRAG;
      if (hasDragged) mark(marker, shares(clientX));
    });
    canvas.addEventListener("pointerup", ({ pointerId, clientX }) => {
      const range = shownRange();
      if (!canvas.hasPointerCapture(pointerId) || !hasDragged || !range) return;
      const [from, to] = range;
      const [start, end] = shares(clientX).map((share) => from + share * (to - from));
      // A drag that comes back to where it began picks nothing.
      if (Math.abs(clientX - startX) >= LEAST_DRAG) this.#pickRound([start, end], (to - from) / canvas.clientWidth);
      this.#arrange();
    });
    canvas.addEventListener("pointercancel", () => this.#arrange());
    // The first click of a double click opens the panel, which moves the chart under the second.
    canvas.addEventListener("click", (event) => !hasDragged && event.detail < 2 && click(event));
  }

  /**
   * Picks a range with round ends. They are ends of buckets, so the figures are those of `--time`.
   * @param {Range} range
   * @param {number} precision
   */
  #pickRound([start, end], precision) {
    if (!this.#shown) return;
    const { unit, whole } = this.#shown.samples;
    const step = stepOf(precision, unit);
    const from = start <= whole[0] ? whole[0] : Math.min(Math.round(start / step) * step, whole[1] - unit);
    const to = end >= whole[1] ? whole[1] : Math.max(from + step, Math.round(end / step) * step);
    this.#pick(overlap([from, to], whole));
  }

  /**
   * @param {Range} range
   * @param {string} [steps]
   */
  #pick(range, steps) {
    const isWhole = `${range}` === `${this.#shown?.samples.whole}`;
    go({ time: isWhole ? "" : rangeText(range), zoom: "" }, steps);
  }

  /**
   * Pans the range by a share of its length, or stretches it about its middle.
   * @param {number} shift
   * @param {number} stretch
   */
  #move(shift, stretch) {
    if (!this.#shown?.samples.data.length) return;
    const { range, samples } = this.#shown;
    this.#pick(moved(range, { shift, stretch }, samples.whole, samples.unit), "range");
  }

  /** @param {MouseEvent} event */
  #select(event) {
    const box = boxAt(this.#boxes, this.mainPart, event);
    if (this.#shown) go({ fn: box ? this.#shown.samples.tree.nameOf(box.node) : "" });
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const box = boxAt(this.#boxes, this.mainPart, event);
    if (!box || !this.#shown || event.buttons) return hideTooltip();
    const { scene, samples, range } = this.#shown;
    const index = samples.data.tree.item[box.node];
    const timeAt = (/** @type {number} */ x) => range[0] + (x * (range[1] - range[0])) / this.mainPart.clientWidth;
    const [from, to] = [timeAt(box.x), timeAt(box.x + box.width)];
    const slices = this.#lanes.findLast(({ y }) => y <= box.y)?.slices ?? [];
    showTooltip(event, scene, index, scene.profile.labels[index], [
      ["This box", `about ${formatBoth(scene.measure, costOfBox(samples, slices, box.node, from, to))}`],
      ["Drawn over", `${formatTime(to - from)}, from ${formatTime(from)}`],
    ]);
  }
}
