// A zoomable picture of a tree. The flame graph and the treemap differ only in their layout.

import { Switch, button, el, onKeys } from "./dom.js";
import { functionFigures, nodeFigure } from "./figures.js";
import { LABEL_HEIGHT, Painter } from "./painter.js";
import { adjust, go } from "./state.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { Tree } from "./tree.js";

/** @import { Box, Scene, TreeData } from "./types.js" */
/** @typedef {(tree: Tree, zoom: number, width: number, height: number) => Box[]} Layout */

const CRUMBS = 3;
const ESTIMATE_HELP = "This profile records calls, not whole stacks. Longer paths are worked out from them.";

export class TreeView {
  #canvas = el("canvas");
  #extent = el("div", {}, this.#canvas);
  #crumbs = el("nav", { class: "crumbs", "aria-label": "Zoom" });
  #note = el("span", { class: "note" });
  #sides = new Switch(
    "Sizes",
    [
      ["", "New", "Sizes from the new profile"],
      ["base", "Base", "Sizes from the base profile, which shows what was removed"],
    ],
    (side) => go({ side }),
  );
  /** @type {{scene: Scene, tree: Tree} | undefined} */
  #shown;
  /** @type {Box[]} */
  #boxes = [];
  #zoom = 0;
  /** The node that the keyboard is on. */
  #cursor = 0;

  /**
   * @param {string} name
   * @param {Layout} layout
   * @param {HTMLElement[]} controls
   */
  constructor(name, layout, controls) {
    this.layout = layout;
    this.picture = el("div", { class: "picture", tabindex: "0", role: "img", "aria-label": name }, this.#extent);
    const toolbar = el("div", { class: "toolbar" }, ...controls, this.#sides.element, this.#crumbs, this.#note);
    this.element = el("section", { class: "view" }, toolbar, this.picture);

    new ResizeObserver(() => this.#arrange()).observe(this.picture);
    this.picture.addEventListener("scroll", () => this.#paint());
    this.picture.addEventListener("blur", () => this.#paint());
    this.#canvas.addEventListener("mousemove", (event) => this.#hover(event));
    this.#canvas.addEventListener("mouseleave", hideTooltip);
    this.#canvas.addEventListener("click", (event) => this.#open(this.#nodeAt(event)));
    onKeys(this.picture, {
      ArrowUp: () => this.#move((tree) => tree.parents[this.#cursor]),
      ArrowDown: () => this.#move((tree) => tree.children(this.#cursor)[0]),
      ArrowLeft: () => this.#move((tree) => sibling(tree, this.#cursor, -1)),
      ArrowRight: () => this.#move((tree) => sibling(tree, this.#cursor, 1)),
      Enter: () => this.#open(this.#cursor),
      Backspace: () => this.#open(this.#shown?.tree.parents[this.#zoom] ?? -1),
      0: () => go({ zoom: "" }),
    });
  }

  /**
   * @param {Scene} scene
   * @param {TreeData} data
   */
  show(scene, data) {
    const sizedByBase = scene.state.side === "base";
    const before = this.#shown;
    const isSameTree = before?.tree.data === data && before.scene.state.side === scene.state.side;
    const tree = isSameTree ? before.tree : new Tree(scene.profile, data, sizedByBase);
    const zoom = tree.find(scene.state.zoom);
    const hasMoved = scene.state.zoom !== before?.scene.state.zoom;
    if (hasMoved || !isSameTree) this.#cursor = zoom;
    this.#shown = { scene, tree };
    this.#zoom = zoom;
    this.#showToolbar(scene, tree);
    this.#arrange();
    if (hasMoved) this.#reveal(zoom, 4 * LABEL_HEIGHT);
  }

  /**
   * @param {Scene} scene
   * @param {Tree} tree
   */
  #showToolbar(scene, tree) {
    const { measure, state } = scene;
    this.#sides.element.hidden = !measure.change;
    this.#sides.show(state.side);
    const path = tree.pathTo(this.#zoom);
    const crumb = (/** @type {number} */ node) =>
      button(tree.label(node), tree.label(node), () => go({ zoom: tree.keyOf(node) }));
    this.#crumbs.replaceChildren(
      crumb(0),
      ...(path.length > CRUMBS + 1 ? [el("span", {}, "…")] : []),
      ...path.slice(1).slice(-CRUMBS).map(crumb),
      el("output", {}, nodeFigure(scene, tree, this.#zoom)),
    );
    const isEstimate = measure.estimatedPaths && tree.data !== measure.packages;
    this.#note.title = isEstimate ? ESTIMATE_HELP : "";
    this.#note.replaceChildren(
      ...(measure.change ? [el("b", { class: "worse" }, "■ more"), el("b", { class: "better" }, "■ less")] : []),
      isEstimate ? "~ paths are estimates" : "",
    );
  }

  #arrange() {
    const { clientWidth, clientHeight } = this.picture;
    if (!this.#shown || !clientWidth) return;
    this.#boxes = this.layout(this.#shown.tree, this.#zoom, clientWidth, clientHeight);
    const bottom = this.#boxes.reduce((lowest, { y, height }) => Math.max(lowest, y + height), 0);
    this.#extent.style.height = `${Math.max(Math.floor(bottom), clientHeight)}px`;
    this.#paint();
  }

  #paint() {
    if (!this.#shown) return;
    const { clientWidth, clientHeight, scrollTop } = this.picture;
    const canvas = this.#canvas;
    canvas.width = clientWidth * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    canvas.style.height = `${clientHeight}px`;
    const painter = new Painter(canvas, this.#shown.scene, this.#shown.tree);
    painter.context.scale(devicePixelRatio, devicePixelRatio);
    painter.context.translate(0, -scrollTop);
    const inSight = this.#boxes.filter(({ y, height }) => y + height > scrollTop && y < scrollTop + clientHeight);
    painter.paint(inSight, this.picture.matches(":focus-visible") ? this.#cursor : -1);
  }

  /**
   * Scrolls a node's label into sight, with some room under it.
   * @param {number} node
   * @param {number} room
   */
  #reveal(node, room) {
    const top = this.#boxes.find((box) => box.node === node)?.y ?? 0;
    const { scrollTop, clientHeight } = this.picture;
    this.picture.scrollTop = Math.min(Math.max(scrollTop, top + LABEL_HEIGHT + room - clientHeight), top);
  }

  /** @param {MouseEvent} event */
  #nodeAt({ offsetX, offsetY }) {
    const top = offsetY + this.picture.scrollTop;
    const holds = (/** @type {Box} */ { x, y, width, height }) =>
      offsetX >= x && offsetX < x + width && top >= y && top < y + height;
    return this.#boxes.findLast(holds)?.node ?? -1;
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const node = this.#nodeAt(event);
    this.#canvas.style.cursor = node < 0 ? "" : "pointer";
    if (node < 0 || !this.#shown) return hideTooltip();
    const { scene, tree } = this.#shown;
    const item = tree.data.item[node];
    const figures = [["This box", nodeFigure(scene, tree, node)], ...(item < 0 ? [] : functionFigures(scene, item))];
    showTooltip(event, tree.label(node), scene.profile.places[item] ?? "", figures);
  }

  /**
   * Selects a node's function, and zooms to the node if there is anything inside it.
   * @param {number} node
   */
  #open(node) {
    if (node < 0 || !this.#shown) return;
    const { tree } = this.#shown;
    const isLeaf = node > 0 && tree.children(node).length === 0;
    go({ ...selectionOf(tree, node), ...(isLeaf ? {} : { zoom: tree.keyOf(node) }) });
    this.#cursor = node;
  }

  /** @param {(tree: Tree) => number | undefined} step */
  #move(step) {
    if (!this.#shown) return;
    const { tree } = this.#shown;
    const node = step(tree) ?? -1;
    if (node < 0) return;
    this.#cursor = node;
    const isDrawn = this.#boxes.some((box) => box.node === node);
    adjust({ ...selectionOf(tree, node), ...(isDrawn ? {} : { zoom: tree.keyOf(node) }) });
    this.#reveal(node, 0);
  }
}

/**
 * @param {Tree} tree
 * @param {number} node
 */
function selectionOf(tree, node) {
  const item = tree.data.item[node];
  return item < 0 ? {} : { fn: tree.profile.keyOf(item) };
}

/**
 * @param {Tree} tree
 * @param {number} node
 * @param {number} distance
 */
function sibling(tree, node, distance) {
  const siblings = node > 0 ? tree.children(tree.parents[node]) : [];
  return siblings[siblings.indexOf(node) + distance];
}
