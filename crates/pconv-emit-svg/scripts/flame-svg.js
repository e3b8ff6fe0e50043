// Zoom, search and hover for a flame graph or a flame chart. The picture is whole without this script.

import { ignoreSecondClicks } from "./clicks.js";
import { COVERING, Controls, HTML, SVG, add, nextOf } from "./controls.js";
import { describeMatches } from "./flame-matches.js";
import { unpackSlivers } from "./flame-slivers.js";

/**
 * @typedef {object} Label
 * @property {string} about The whole name and paths.
 * @property {string[]} forms The name for ever narrower frames.
 * @property {number} [total] The function's share of the profile, drawn or not.
 * @property {boolean} [isEstimate]
 *
 * @typedef {object} Frame
 * @property {SVGGElement} group
 * @property {SVGRectElement} rect
 * @property {SVGTextElement | null} text
 * @property {number} row
 * @property {number} left In billionths of the whole width.
 * @property {number} right
 * @property {number} share Of the profile. It differs from the width where costs are negative.
 * @property {Label} label
 * @property {string} tooltip
 *
 * @callback LayoutListener
 * @param {number} left Where the part in sight starts, as a share of the whole.
 * @param {number} right
 * @param {number} width The pixels that it fills.
 * @returns {void}
 */

const WHOLE = 1e9;
/** A match that Enter goes to gets at least this share of the width. */
const SHARE_WHEN_FOUND = 0.1;
const STYLE = `
  .frame { cursor: pointer }
  .frame:hover rect { stroke: #000; stroke-width: 1 }
  .frame text { pointer-events: none }
  .ancestor rect { fill-opacity: 0.45 }
  .ancestor text, .searching .frame text { fill: #000 }
  .searching .frame:not(.match) rect { fill: #e6e7ea }
  .searching .frame:not(.match) text { fill: #555b63 }
  .searching .match rect { fill: #f58ae0 }
  .searching .current rect { stroke: #000; stroke-width: 2 }
  #scroller { outline: none }
  #scroller svg { display: block }
  #details { position: absolute; max-width: min(640px, 90%); padding: 6px 9px; border-radius: 4px;
    background: #24272c; color: #fff; font-size: 12px; line-height: 1.45;
    white-space: pre-wrap; overflow-wrap: anywhere }
  #details::first-line { font-weight: bold }`;

const plot = /** @type {SVGGElement} */ (document.querySelector("#frames"));
const picture = /** @type {SVGSVGElement} */ (plot.ownerSVGElement);
const margin = Number(plot.dataset.margin);
const padding = Number(plot.dataset.padding);
/** A flame chart has its grid and the names of its lanes behind the frames. */
const backdrop = picture.querySelector("#backdrop");
const isChart = backdrop !== null;
const isDocument = picture.parentNode === document;
const ruler = /** @type {CanvasRenderingContext2D} */ (
  /** @type {HTMLCanvasElement} */ (document.createElementNS(HTML, "canvas")).getContext("2d")
);
ruler.font = `${picture.getAttribute("font-size")}px ${picture.getAttribute("font-family")}`;

/** @type {Label[]} */
const labels = Array.from(picture.querySelectorAll("#labels > *"), (label) => ({
  about: label.getAttribute("about") ?? "",
  forms: Array.from(label.children, (form) => form.textContent ?? ""),
  total: label.hasAttribute("total") ? Number(label.getAttribute("total")) : undefined,
  isEstimate: label.hasAttribute("estimate"),
}));
const hadSlivers = unpackSlivers(plot, labels.map((label) => label.about));
/** From left to right, and each before those that stand on it. */
const frames = Array.from(plot.querySelectorAll("g"), readFrame);
if (hadSlivers) frames.sort((a, b) => a.left - b.left || a.row - b.row);
const frameOf = new Map(frames.map((frame) => [/** @type {Node} */ (frame.group), frame]));
/** @type {Frame | undefined} */
let zoomed;
/** @type {Frame[]} The frames that match the search, widest first. */
let found = [];
/** @type {LayoutListener | undefined} */
let layoutListener;

if (isDocument && plot.dataset.fluid === "true") {
  picture.setAttribute("width", "100%");
  picture.removeAttribute("viewBox");
}
const isTall = isDocument && picture.height.baseVal.value > innerHeight;
const canvas = isTall ? makeScroller() : picture;
const controls = new Controls(picture, STYLE, { search, step, keys: { Escape: () => zoom(undefined) } });
const reset = controls.addButton("reset", "Reset zoom", () => zoom(undefined));
const details = /** @type {HTMLElement} */ (add(controls.overlay, HTML, "div", { id: "details", hidden: "" }));

/**
 * @param {SVGGElement} group
 * @returns {Frame}
 */
function readFrame(group) {
  const [row = 0, left = 0, right = 0, label = 0] = (group.dataset.at ?? "").split(" ").map(Number);
  const title = group.querySelector("title");
  // The browser's own tooltip would cover ours.
  title?.remove();
  const rect = /** @type {SVGRectElement} */ (group.querySelector("rect"));
  const text = group.querySelector("text");
  const tooltip = title?.textContent ?? "";
  // A chart's widths are times, and say nothing of the shares of cost.
  const share = isChart ? 0 : Number(group.dataset.share ?? (right - left) / WHOLE);
  return { group, rect, text, row, left, right, share, tooltip, label: labels[label] };
}

/**
 * Moves the frames to a box that scrolls under the heading, and shows their root.
 * @returns {SVGSVGElement} The picture inside that box.
 */
function makeScroller() {
  const top = Number(plot.dataset.top);
  const height = picture.height.baseVal.value - top;
  picture.setAttribute("height", "100%");
  picture.removeAttribute("viewBox");
  const holder = add(picture, SVG, "foreignObject", COVERING);
  const style = `margin-top: ${top}px; height: calc(100% - ${top}px); overflow: hidden auto`;
  const scroller = /** @type {HTMLElement} */ (
    add(holder, HTML, "div", { id: "scroller", tabindex: 0, style })
  );
  const inner = add(scroller, SVG, "svg", { width: "100%", height });
  if (plot.dataset.inverted !== "true") scroller.scrollTop = height;
  for (const part of backdrop ? [backdrop, plot] : [plot]) {
    part.setAttribute("transform", `translate(0 ${-top})`);
    inner.append(part);
  }
  scroller.focus({ preventScroll: true });
  return /** @type {SVGSVGElement} */ (inner);
}

/**
 * The longest form of a label that fits, else the start of the shortest.
 * @param {Label} label
 * @param {number} room
 * @returns {string}
 */
function fit({ forms }, room) {
  const fits = (/** @type {string} */ text) => ruler.measureText(text).width <= room;
  const whole = forms.find(fits);
  if (whole !== undefined) return whole;
  const letters = Array.from(forms.at(-1) ?? "");
  const start = (/** @type {number} */ count) => `${letters.slice(0, count).join("")}…`;
  let [low, high] = [0, letters.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = fits(start(middle)) ? [middle, high] : [low, middle];
  }
  return low > 0 ? start(low) : "";
}

/**
 * @param {Frame} frame
 * @param {number} x
 * @param {number} width
 */
function place(frame, x, width) {
  frame.rect.setAttribute("x", String(x));
  const gap = Math.min(Number(plot.dataset.gap), width / 5);
  frame.rect.setAttribute("width", String(Math.max(width - gap, Number(plot.dataset.leastWidth))));
  const room = width - 2 * padding;
  if (room < Number(plot.dataset.narrowestText)) {
    frame.text?.replaceChildren();
    return;
  }
  frame.text ??= /** @type {SVGTextElement} */ (
    add(frame.group, SVG, "text", {
      y: frame.rect.y.baseVal.value + Number(plot.dataset.baseline),
      fill: isDark(frame.rect.getAttribute("fill") ?? "") ? "#fff" : "#000",
    })
  );
  frame.text.setAttribute("x", String(x + padding));
  frame.text.textContent = fit(frame.label, room);
}

/**
 * @param {string} color As `#rrggbb`.
 * @returns {boolean}
 */
function isDark(color) {
  const light = (/** @type {number} */ at) => (parseInt(color.slice(at, at + 2), 16) / 255) ** 2.2;
  return 0.2126 * light(1) + 0.7152 * light(3) + 0.0722 * light(5) < 0.18;
}

/** Lays the frames out for the present zoom and width. */
function layOut() {
  const width = Math.max(canvas.width.baseVal.value - 2 * margin, 1);
  const { row, left, right } = zoomed ?? { row: 0, left: 0, right: WHOLE };
  const scale = width / Math.max(right - left, 1);
  for (const frame of frames) {
    const [from, to] = [Math.max(frame.left, left), Math.min(frame.right, right)];
    // Edges are rounded, so a neighbour may overlap by a billionth.
    const isShown = to - from > 1 || frame === zoomed;
    frame.group.style.display = isShown ? "" : "none";
    frame.group.classList.toggle("ancestor", !isChart && frame.row < row);
    if (isShown) place(frame, margin + (from - left) * scale, (to - from) * scale);
  }
  reset.toggleAttribute("hidden", zoomed === undefined);
  layoutListener?.(left / WHOLE, right / WHOLE, width);
}

/** @param {LayoutListener} listener It is called now, and after each change of the zoom or the width. */
export function onLayOut(listener) {
  layoutListener = listener;
  layOut();
}

/** @param {Frame | undefined} frame */
function zoom(frame) {
  const isWhole = frame?.row === 0 && frame.right - frame.left >= WHOLE;
  zoomed = isWhole ? undefined : frame;
  layOut();
}

/**
 * Marks the frames whose whole name, paths or drawn label match.
 * @param {((text: string) => boolean) | null} matches
 */
function search(matches) {
  // The first label is that of the root, which is no function.
  const wanted = new Set(labels.slice(1).filter((label) => matches?.([label.about, ...label.forms].join("\n"))));
  for (const frame of frames) {
    frame.group.classList.remove("current");
    frame.group.classList.toggle("match", wanted.has(frame.label));
  }
  plot.classList.toggle("searching", matches !== null);
  const inOrder = frames.filter((frame) => wanted.has(frame.label));
  found = inOrder.toSorted((a, b) => b.right - b.left - (a.right - a.left));
  return matches ? describeMatches([...wanted], inOrder) : "";
}

/**
 * Goes to the next match, zooming in as little as it can.
 * @param {number} direction
 */
function step(direction) {
  const next = nextOf(found, found.find(({ group }) => group.classList.contains("current")), direction);
  if (!next) return;
  for (const frame of found) frame.group.classList.toggle("current", frame === next);
  const showsIt = (/** @type {Frame} */ { left, right }) =>
    left <= next.left + 1 && right + 1 >= next.right && next.right - next.left >= SHARE_WHEN_FOUND * (right - left);
  zoom(frames.find(showsIt));
  next.rect.scrollIntoView({ block: "center" });
}

/**
 * @param {Event} event
 * @returns {Frame | undefined}
 */
function frameAt(event) {
  const group = event.target instanceof Element ? event.target.closest(".frame") : null;
  return group ? frameOf.get(group) : undefined;
}

/** @param {MouseEvent} event */
function showDetails(event) {
  const frame = frameAt(event);
  details.hidden = frame === undefined;
  if (frame === undefined) return;
  details.textContent = frame.tooltip;
  details.style.left = "0";
  const box = picture.getBoundingClientRect();
  const [wide, tall] = [details.offsetWidth, details.offsetHeight];
  const x = Math.min(event.clientX + 14, Math.min(box.right, innerWidth) - wide - margin);
  const fitsBelow = event.clientY + 18 + tall < Math.min(box.bottom, innerHeight);
  const y = fitsBelow ? event.clientY + 18 : event.clientY - tall - 12;
  details.style.left = `${Math.max(x - box.left, 0)}px`;
  details.style.top = `${Math.max(y - box.top, 0)}px`;
}

plot.addEventListener("click", (event) => zoom(frameAt(event) ?? zoomed));
picture.addEventListener("mousemove", showDetails);
picture.addEventListener("mouseleave", () => (details.hidden = true));
ignoreSecondClicks();
addEventListener("resize", layOut);
layOut();
