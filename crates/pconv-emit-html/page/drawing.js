// One laid-out call graph in a window: its selection, its matches and its tooltips.

import { Viewport, ZOOM_STEP } from "../../pconv-emit-svg/scripts/viewport.js";
import { go } from "./address.js";
import { button, el } from "./dom.js";
import { onKeys } from "./keys.js";
import { drawings } from "./profile.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Graph } from "./data.js" */
/** @import { Place, Scene } from "./types.js" */
/** @typedef {{graph: Graph, svg: SVGSVGElement, nodes: SVGGElement[], edges: SVGGElement[]}} Drawing */

export class DrawingWindow {
  element = el("div", { class: "viewport", tabindex: "0", role: "img", "aria-label": "Call graph" });
  #viewport = new Viewport(this.element, (target) => this.#click(target));
  controls = el(
    "div",
    { class: "switch" },
    button("−", "Zoom out (-)", () => this.#viewport.zoom(1 / ZOOM_STEP)),
    button("+", "Zoom in (+)", () => this.#viewport.zoom(ZOOM_STEP)),
    button("Fit", "Show the whole graph (0)", () => this.#viewport.fit()),
  );
  /** @type {{scene: Scene, drawing: Drawing} | undefined} */
  #shown;

  constructor() {
    this.element.addEventListener("mousemove", (event) => this.#hover(event));
    this.element.addEventListener("mouseleave", hideTooltip);
    onKeys(this.element, { ...this.#viewport.keys, Enter: () => this.#selectNext() });
  }

  /**
   * @param {Scene} scene
   * @param {Graph} graph
   */
  show(scene, graph) {
    const before = this.#shown;
    const drawing = before?.drawing.graph === graph ? before.drawing : parseDrawing(graph);
    this.#shown = { scene, drawing };
    if (drawing !== before?.drawing) {
      // A newer version of the same graph keeps its place in the window.
      const choiceOf = (/** @type {Scene} */ { state }, /** @type {Graph} */ { id }) => [state.event, state.own, id].join();
      const isSameChoice = before !== undefined && choiceOf(before.scene, before.drawing.graph) === choiceOf(scene, graph);
      // An overview is made to be seen whole. Any other graph may be too large for that.
      const costliest = graph.threshold === null ? undefined : drawing.nodes[graph.nodes.indexOf(this.#byTotal()[0])];
      this.#viewport.show(drawing.svg, isSameChoice, costliest);
    }
    light(drawing, graph.nodes.indexOf(scene.selected), scene.matches);
  }

  /**
   * @param {number} index
   * @returns {Place | undefined}
   */
  locate(index) {
    const drawing = this.#shown?.drawing;
    const box = drawing?.nodes[drawing.graph.nodes.indexOf(index)];
    return box && { scroll: () => this.#viewport.reveal(box) };
  }

  /** The functions that have a box, the largest total first. */
  #byTotal() {
    if (!this.#shown) return [];
    const size = (/** @type {number} */ index) => Math.abs(this.#shown?.scene.measure.totals.cost[index] ?? 0);
    return this.#shown.drawing.graph.nodes.filter((index) => index !== null).sort((a, b) => size(b) - size(a));
  }

  /** Goes through the boxes by falling total, so that the keyboard alone can reach each. */
  #selectNext() {
    if (!this.#shown) return;
    const { profile, selected } = this.#shown.scene;
    const drawn = this.#byTotal();
    if (drawn.length) go({ fn: profile.keyOf(drawn[(drawn.indexOf(selected) + 1) % drawn.length]) }, "boxes");
  }

  /** @param {EventTarget | null} target */
  #functionAt(target) {
    const group = target instanceof Element ? target.closest(".node") : null;
    return this.#shown?.drawing.graph.nodes[Number(group?.id.slice("node".length))] ?? undefined;
  }

  /** @param {Element} target */
  #click(target) {
    const index = this.#functionAt(target);
    go({ fn: index === undefined ? "" : this.#shown?.scene.profile.keyOf(index) });
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const index = this.#functionAt(event.target);
    if (index === undefined || event.buttons || !this.#shown) return hideTooltip();
    const { scene } = this.#shown;
    showTooltip(event, scene, index, scene.profile.labels[index], []);
  }
}

/**
 * @param {Graph} graph
 * @returns {Drawing}
 */
function parseDrawing(graph) {
  const picture = new DOMParser().parseFromString(drawings.get(graph)?.textContent ?? "", "image/svg+xml");
  const groups = new Map([...picture.querySelectorAll("g")].map((each) => [each.id, each]));
  const group = (/** @type {string} */ id) => /** @type {SVGGElement} */ (groups.get(id));
  const nodes = graph.nodes.map((_, index) => group(`node${index}`));
  const edges = graph.edges.map((_, index) => group(`edge${index}`));
  // The page has its own background and tooltips.
  picture.querySelector("svg > rect")?.remove();
  for (const title of picture.querySelectorAll("title")) title.remove();
  // This lets the style sheet lighten an edge's own colour for the dark theme.
  edges.forEach((edge) => edge.setAttribute("color", edge.querySelector("path")?.getAttribute("stroke") ?? ""));
  return { graph, svg: /** @type {SVGSVGElement} */ (picture.querySelector("svg")), nodes, edges };
}

/**
 * Lights the selected node with its edges, and fades what is neither near it nor found.
 * @param {Drawing} drawing
 * @param {number} selected A node, or -1.
 * @param {Uint8Array | null} matches
 */
function light({ graph, nodes, edges }, selected, matches) {
  const isNarrowed = selected >= 0 || matches !== null;
  const near = new Set([selected]);
  graph.edges.forEach((ends, index) => {
    const isLit = ends.includes(selected);
    if (isLit) ends.forEach((end) => near.add(end));
    edges[index].classList.toggle("lit", isLit);
    edges[index].classList.toggle("faded", isNarrowed && !isLit);
  });
  graph.nodes.forEach((index, node) => {
    nodes[node].classList.toggle("selected", node === selected);
    nodes[node].classList.toggle("faded", isNarrowed && !near.has(node) && !matches?.[index ?? -1]);
  });
}
