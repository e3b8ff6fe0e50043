// The Timeline view: the activity of the whole run, above a flame chart of the range that is picked.

import { Activity, busiestLanes } from "./activity.js";
import { go } from "./address.js";
import { el } from "./dom.js";
import { formatBoth } from "./format.js";
import { onKeys } from "./keys.js";
import { chartBoxes, formatTime, leastPause } from "./lanes.js";
import { LABEL_HEIGHT, Painter, boxAt } from "./painter.js";
import { samplesOf } from "./samples.js";
import { rangeOf, rangeText } from "./selection.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Samples } from "./samples.js" */
/** @import { Box, Place, Scene, View } from "./types.js" */

const MOST_LANES = 32;
const LANE_HEADING = 26;
/** A shorter movement is a click. */
const LEAST_DRAG = 4;
const TICK_DISTANCE = 90;

/**
 * The least of 1, 2, 5, 10… that is not under a number.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
}

/**
 * @param {HTMLElement} axis
 * @param {number} from
 * @param {number} to
 */
function showTicks(axis, from, to) {
  const step = roundStep(((to - from) * TICK_DISTANCE) / Math.max(1, axis.clientWidth));
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time < to; time += step) {
    const tick = el("span", {}, to >= 1e9 ? `${time / 1e9} s` : `${time / 1e6} ms`);
    tick.style.left = `${(100 * (time - from)) / (to - from)}%`;
    ticks.push(tick);
  }
  axis.replaceChildren(...ticks);
}

/**
 * Puts a marker over a part of its parent, given in shares of the width.
 * @param {HTMLElement} marker
 * @param {number} left
 * @param {number} right
 */
function mark(marker, left, right) {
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
  mainPart = el("div", { class: "picture", tabindex: "0", role: "img", "aria-label": "Flame chart" }, this.#extent);
  element = el(
    "section",
    { class: "view timeline" },
    this.#activity.labels,
    this.#runAxis,
    this.#activity.element,
    el("div", { class: "toolbar" }, this.#caption, this.#activity.legend),
    this.#rangeAxis,
    this.mainPart,
  );
  /** @type {{scene: Scene, samples: Samples, from: number, to: number} | undefined} */
  #shown;
  /** @type {Box[]} */
  #boxes = [];
  /** @type {{y: number, text: string}[]} */
  #headings = [];

  constructor() {
    new ResizeObserver(() => this.#arrange()).observe(this.element);
    this.mainPart.addEventListener("scroll", () => this.#paint());
    this.#canvas.addEventListener("mousemove", (event) => this.#hover(event));
    this.#canvas.addEventListener("mouseleave", hideTooltip);
    const { canvas, window } = this.#activity;
    this.#onDrag(canvas, window, () => [0, this.#shown?.samples.end ?? 0], () => go({ time: "" }));
    this.#onDrag(this.#canvas, this.#marker, () => [this.#shown?.from ?? 0, this.#shown?.to ?? 0], (event) => this.#select(event));
    onKeys(this.mainPart, {
      ArrowLeft: () => this.#move(-0.25, -0.25),
      ArrowRight: () => this.#move(0.25, 0.25),
      "+": () => this.#move(0.25, -0.25),
      "-": () => this.#move(-0.5, 0.5),
      0: () => go({ time: "" }),
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const samples = samplesOf(scene.profile);
    if (!samples) return;
    const [start, end] = rangeOf(scene.state);
    const from = Math.min(Math.max(0, start), samples.end - 1);
    this.#shown = { scene, samples, from, to: Math.min(end, samples.end) };
    this.#arrange();
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   * @returns {Place}
   */
  locate(scene, index) {
    const own = this.#boxes.filter(({ node }) => this.#shown?.samples.data.tree.item[node] === index);
    const widest = own.sort((a, b) => b.width - a.width)[0];
    if (!widest) return { reason: scene.measure.totals.cost[index] ? "is too short to see here" : "did not run in what is picked" };
    const scroll = () => {
      const { scrollTop, clientHeight } = this.mainPart;
      this.mainPart.scrollTop = Math.min(Math.max(scrollTop, widest.y + 2 * LABEL_HEIGHT - clientHeight), widest.y);
    };
    return { scroll };
  }

  #arrange() {
    if (!this.#shown || this.element.hidden) return;
    const { scene, samples, from, to } = this.#shown;
    const hasTimes = samples.data.length !== null;
    this.#runAxis.hidden = this.#rangeAxis.hidden = !hasTimes;
    this.#activity.show(scene, samples);
    this.#caption.textContent = hasTimes
      ? `Flame chart of ${formatTime(to - from)}`
      : "This input has no times. Functions and Flame graph show the threads and labels that you pick.";
    this.#boxes = [];
    this.#headings = [];
    let top = 0;
    if (hasTimes) {
      showTicks(this.#runAxis, 0, samples.end);
      showTicks(this.#rangeAxis, from, to);
      mark(this.#activity.window, from / samples.end, to / samples.end);
      this.#activity.window.hidden = !scene.state.time;
      // A sample that began before the range is drawn for its part inside.
      const costs = samples.picked({ ...scene.state, time: "" }, scene.measure.name);
      const columns = { from, to, count: this.mainPart.clientWidth };
      const lanes = busiestLanes(samples, samples.picked(scene.state, scene.measure.name));
      if (lanes.length > MOST_LANES) this.#caption.append(`, for the busiest ${MOST_LANES} of ${lanes.length} threads`);
      const pause = leastPause(samples, columns);
      if (pause) this.#caption.append(`. Pauses under ${formatTime(pause)} are drawn over.`);
      for (const lane of lanes.slice(0, MOST_LANES)) {
        this.#headings.push({ y: top, text: `${lane.name}: ${formatBoth(scene.measure, lane.cost)}` });
        top += LANE_HEADING;
        for (const box of chartBoxes(samples, costs, lane, columns, top)) {
          this.#boxes.push(box);
          top = Math.max(top, box.y + box.height);
        }
      }
    }
    this.#extent.style.height = `${top}px`;
    this.#paint();
  }

  #paint() {
    if (!this.#shown) return;
    const painter = new Painter(this.#canvas, this.mainPart, this.#shown.scene, this.#shown.samples.tree);
    const { context } = painter;
    painter.paint(this.#boxes, -1);
    context.fillStyle = painter.colours.ink;
    context.font = `600 ${context.font}`;
    for (const { y, text } of this.#headings) context.fillText(text, 0, y + LANE_HEADING - LABEL_HEIGHT / 2);
  }

  /**
   * Lets a drag over a canvas pick a range of the time that it shows.
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} marker
   * @param {() => number[]} shownRange
   * @param {(event: MouseEvent) => void} click
   */
  #onDrag(canvas, marker, shownRange, click) {
    let startX = 0;
    const shares = (/** @type {number} */ endX) => {
      const { left, width } = canvas.getBoundingClientRect();
      return [startX, endX].map((x) => Math.min(1, Math.max(0, (x - left) / width))).sort((a, b) => a - b);
    };
    canvas.addEventListener("pointerdown", ({ button, pointerId, clientX }) => {
      startX = clientX;
      if (button === 0) canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointermove", ({ pointerId, clientX }) => {
      const [left, right] = shares(clientX);
      if (canvas.hasPointerCapture(pointerId) && Math.abs(clientX - startX) >= LEAST_DRAG) mark(marker, left, right);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.#marker.hidden = true;
      if (Math.abs(event.clientX - startX) < LEAST_DRAG) return click(event);
      const [from, to] = shownRange();
      const [start, end] = shares(event.clientX).map((share) => from + share * (to - from));
      this.#pick(start, end, (to - from) / canvas.clientWidth);
    });
  }

  /**
   * Picks a range with round ends. They are ends of buckets, so the figures are those of `--time`.
   * @param {number} start
   * @param {number} end
   * @param {number} precision
   * @param {string} [steps]
   */
  #pick(start, end, precision, steps) {
    if (!this.#shown) return;
    const { data, end: last } = this.#shown.samples;
    const unit = data.bucket || 1;
    const step = unit * roundStep(precision / unit);
    const from = Math.max(0, Math.round(start / step)) * step;
    const to = Math.max(from + step, end >= last ? Math.ceil(last / step) * step : Math.round(end / step) * step);
    if (from < last) go({ time: from === 0 && to >= last ? "" : rangeText(from, to), zoom: "" }, steps);
  }

  /**
   * Moves the ends of the range by shares of its length.
   * @param {number} start
   * @param {number} end
   */
  #move(start, end) {
    if (!this.#shown?.samples.data.length) return;
    const { from, to } = this.#shown;
    this.#pick(from + start * (to - from), to + end * (to - from), (to - from) / 100, "range");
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
    const { scene, samples, from, to } = this.#shown;
    const index = samples.data.tree.item[box.node];
    const perPixel = (to - from) / this.mainPart.clientWidth;
    const here = `about ${formatTime(box.width * perPixel)}, from ${formatTime(from + box.x * perPixel)}`;
    showTooltip(event, scene, index, scene.profile.labels[index], [["Here", here]]);
  }
}
