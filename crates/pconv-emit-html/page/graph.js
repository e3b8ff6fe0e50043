// The call graph, as pconv laid it out at several thresholds.

import { button, el, setOptions } from "./dom.js";
import { functionFigures } from "./figures.js";
import { counted } from "./format.js";
import { go } from "./state.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { Viewport, ZOOM_STEP } from "./viewport.js";

/** @import { Graph, Scene } from "./types.js" */
/** @typedef {{graph: Graph, svg: SVGSVGElement, nodes: SVGGElement[], edges: SVGGElement[]}} Drawing */

export class CallGraph {
  #viewport = new Viewport("Call graph", (target) => this.#click(target));
  #detail = el("select", { "aria-label": "Threshold" });
  #note = el("span", { class: "note" });
  element = el(
    "section",
    { class: "view" },
    el(
      "div",
      { class: "toolbar" },
      this.#detail,
      el(
        "div",
        { class: "switch" },
        button("−", "Zoom out (-)", () => this.#viewport.zoom(1 / ZOOM_STEP)),
        button("+", "Zoom in (+)", () => this.#viewport.zoom(ZOOM_STEP)),
        button("Fit", "Show the whole graph (0)", () => this.#viewport.fit()),
      ),
      this.#note,
    ),
    this.#viewport.element,
  );
  /** @type {{scene: Scene, drawing: Drawing} | undefined} */
  #shown;

  constructor() {
    this.#detail.addEventListener("change", () => go({ detail: this.#detail.value }));
    this.#viewport.element.addEventListener("mousemove", (event) => this.#hover(event));
    this.#viewport.element.addEventListener("mouseleave", hideTooltip);
  }

  /** @param {Scene} scene */
  show(scene) {
    const { measure, state, selected } = scene;
    const graph = measure.graphs.find(({ threshold }) => threshold === state.detail) ?? measure.graphs[measure.firstGraph];
    const describe = (/** @type {Graph} */ { threshold, nodes }) =>
      `${Number(threshold) ? `At least ${threshold}%` : "No threshold"}: ${counted(nodes.length, "function")}`;
    setOptions(this.#detail, measure.graphs.map((each) => [each.threshold, describe(each)]), graph.threshold);

    const before = this.#shown;
    const drawing = before?.drawing.graph === graph ? before.drawing : parseDrawing(graph);
    const isSameChoice = before?.drawing.graph.threshold === graph.threshold && before.scene.state.event === state.event;
    if (drawing !== before?.drawing) this.#viewport.show(drawing.svg, isSameChoice);
    this.#shown = { scene, drawing };

    const node = graph.nodes.indexOf(selected);
    light(drawing, node, scene.matches);
    if (node >= 0 && (!isSameChoice || before.scene.state.fn !== state.fn)) this.#viewport.reveal(drawing.nodes[node]);
    this.#note.replaceChildren(selected >= 0 && node < 0 ? absence(scene) : "Drag to pan, scroll to zoom");
  }

  focus() {
    this.#viewport.element.focus();
  }

  /** @param {EventTarget | null} target */
  #functionAt(target) {
    const group = target instanceof Element ? target.closest(".node") : null;
    return this.#shown?.drawing.graph.nodes[Number(group?.id.slice("node".length))];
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
    showTooltip(event, scene.profile.labels[index], scene.profile.places[index], functionFigures(scene, index));
  }
}

/**
 * Says that the selection is not drawn, and offers a graph that has it.
 * @param {Scene} scene
 */
function absence({ measure, selected }) {
  const finer = measure.graphs.find(({ nodes }) => nodes.includes(selected));
  if (!finer) return "The selected function is under every threshold";
  return button("Show the selected function", "Lower the threshold", () => go({ detail: finer.threshold }));
}

/**
 * @param {Graph} graph
 * @returns {Drawing}
 */
function parseDrawing(graph) {
  const picture = new DOMParser().parseFromString(graph.drawing.textContent ?? "", "image/svg+xml");
  const groups = new Map([...picture.querySelectorAll("g")].map((each) => [each.id, each]));
  const group = (/** @type {string} */ id) => /** @type {SVGGElement} */ (groups.get(id));
  const nodes = graph.nodes.map((_, index) => group(`node${index}`));
  const edges = graph.edges.map((_, index) => group(`edge${index}`));
  // The page has its own background and tooltips.
  picture.querySelectorAll("title, svg > rect").forEach((each) => each.remove());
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
    nodes[node].classList.toggle("faded", isNarrowed && !near.has(node) && !matches?.[index]);
  });
}
