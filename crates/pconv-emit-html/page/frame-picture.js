// One half of the Callers & callees view: a flame graph that grows up or down from the selected function.

import { go } from "./address.js";
import { el } from "./dom.js";
import { nodeFigure } from "./figures.js";
import { flameLayout } from "./flame.js";
import { onKeys } from "./keys.js";
import { Painter, boxAt } from "./painter.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { sibling } from "./tree-view.js";

/** @import { Tree } from "./tree.js" */
/** @import { Box, Scene } from "./types.js" */

export class FramePicture {
  #canvas = el("canvas");
  #extent = el("div", {}, this.#canvas);
  /** @type {{scene: Scene, tree: Tree} | undefined} */
  #shown;
  /** @type {Box[]} */
  #boxes = [];
  /** The node that the keyboard is on. */
  #cursor = 0;

  /**
   * @param {string} name
   * @param {boolean} growsUp
   * @param {() => void} leave Called when the keyboard goes past the root, towards the other half.
   */
  constructor(name, growsUp, leave) {
    this.growsUp = growsUp;
    this.element = el("div", { class: "picture", tabindex: "0", role: "img", "aria-label": name }, this.#extent);
    new ResizeObserver(() => this.#arrange()).observe(this.element);
    for (const type of ["scroll", "focus", "blur"]) this.element.addEventListener(type, () => this.#paint());
    this.#canvas.addEventListener("mousemove", (event) => this.#hover(event));
    this.#canvas.addEventListener("mouseleave", hideTooltip);
    this.#canvas.addEventListener("click", (event) => this.#select(boxAt(this.#boxes, this.element, event)?.node ?? 0));
    onKeys(this.element, {
      [growsUp ? "ArrowUp" : "ArrowDown"]: () => this.stepAway(),
      [growsUp ? "ArrowDown" : "ArrowUp"]: () => (this.#cursor ? this.#move((tree) => tree.parents[this.#cursor]) : leave()),
      ArrowLeft: () => this.#move((tree) => sibling(tree, this.#cursor, -1)),
      ArrowRight: () => this.#move((tree) => sibling(tree, this.#cursor, 1)),
      Enter: () => this.#select(this.#cursor),
    });
  }

  /**
   * @param {Scene} scene
   * @param {Tree} tree
   */
  show(scene, tree) {
    const isNew = tree !== this.#shown?.tree;
    this.#shown = { scene, tree };
    if (isNew) this.#cursor = 0;
    this.#arrange();
  }

  /** Takes the keyboard one frame further from the selected function. */
  stepAway() {
    this.element.focus({ preventScroll: true });
    this.#move((tree) => tree.children(this.#cursor)[0]);
  }

  #arrange() {
    const { clientWidth, clientHeight } = this.element;
    if (!this.#shown || !clientWidth) return;
    const boxes = flameLayout(this.#shown.tree, 0, clientWidth, clientHeight);
    const extent = boxes.reduce((lowest, { y, height }) => Math.max(lowest, y + height), clientHeight);
    this.#boxes = this.growsUp ? boxes.map((box) => ({ ...box, y: extent - box.y - box.height })) : boxes;
    this.#extent.style.height = `${extent}px`;
    this.#revealCursor();
  }

  #revealCursor() {
    const { y = 0, height = 0 } = this.#boxes.find(({ node }) => node === this.#cursor) ?? {};
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = Math.min(Math.max(scrollTop, y + height - clientHeight), y);
    this.#paint();
  }

  #paint() {
    if (!this.#shown) return;
    const painter = new Painter(this.#canvas, this.element, this.#shown.scene, this.#shown.tree);
    painter.paint(this.#boxes, this.element.matches(":focus-visible") ? this.#cursor : -1);
  }

  /** @param {(tree: Tree) => number | undefined} step */
  #move(step) {
    const node = this.#shown && step(this.#shown.tree);
    if (node === undefined || !this.#boxes.some((box) => box.node === node)) return;
    this.#cursor = node;
    this.#revealCursor();
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const node = boxAt(this.#boxes, this.element, event)?.node;
    this.#canvas.style.cursor = node ? "pointer" : "";
    if (node === undefined || !this.#shown) return hideTooltip();
    const { scene, tree } = this.#shown;
    showTooltip(event, scene, tree.data.item[node], tree.label(node), [["This box", nodeFigure(scene, tree, node)]]);
  }

  /** @param {number} node */
  #select(node) {
    const tree = this.#shown?.tree;
    if (tree && tree.data.item[node] >= 0) go({ fn: tree.profile.keyOf(tree.data.item[node]) });
  }
}
