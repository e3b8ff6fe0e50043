// Draws the boxes of a flame graph or treemap.

import { paintOf } from "./colors.js";

/** @import { Tree } from "./tree.js" */
/** @import { Box, Scene } from "./types.js" */

/** The height of a line of text in a box. */
export const LABEL_HEIGHT = 18;

const TEXT_INSET = 4;
const LEAST_LABEL_WIDTH = 36;

/**
 * Clears a canvas, and gives it as many pixels as the screen has for that size.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function freshContext(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/**
 * The innermost box under the pointer.
 * @param {Box[]} boxes Outer ones first.
 * @param {HTMLElement} picture
 * @param {MouseEvent} pointer
 */
export function boxAt(boxes, picture, { offsetX, offsetY }) {
  const top = offsetY + picture.scrollTop;
  return boxes.findLast(({ x, y, width, height }) => offsetX >= x && offsetX < x + width && top >= y && top < y + height);
}

export class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} picture The element that scrolls. The canvas covers the part that is in sight.
   * @param {Scene} scene
   * @param {Tree} tree
   */
  constructor(canvas, { clientWidth, clientHeight, scrollTop }, scene, tree) {
    const style = getComputedStyle(canvas);
    this.theme = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
    this.isDark = this.theme("dark") === "1";
    this.colours = { ink: this.theme("ink"), faint: this.theme("faint"), plain: this.theme("plain-box") };
    this.isInSight = (/** @type {Box} */ { y, height }) => y + height > scrollTop && y < scrollTop + clientHeight;
    canvas.style.height = `${clientHeight}px`;
    this.context = freshContext(canvas, clientWidth, clientHeight);
    this.context.translate(0, -scrollTop);
    this.context.font = `12px ${style.fontFamily}`;
    this.context.textBaseline = "middle";
    this.scene = scene;
    this.tree = tree;
  }

  /**
   * @param {Box[]} all Outer ones first.
   * @param {number} cursor The node that the keyboard is on, or -1.
   */
  paint(all, cursor) {
    const boxes = all.filter(this.isInSight);
    const { context, scene, tree } = this;
    const paper = this.theme("paper");
    for (const box of boxes) {
      const item = tree.data.item[box.node];
      const isFaded = scene.matches !== null && !scene.matches[item];
      const { x, y, width, height } = box;
      const gap = width > 2 ? 1 : 0;
      context.fillStyle = paper;
      context.fillRect(x - gap, y - 1, width + gap, height + 1);
      const paint = isFaded ? { fill: this.colours.plain, text: this.colours.faint } : this.#paintOf(box.node);
      context.fillStyle = paint.fill;
      context.fillRect(x, y, width - gap, height - 1);
      context.fillStyle = paint.text;
      if (width >= LEAST_LABEL_WIDTH && height >= LABEL_HEIGHT - 2) this.#label(box);
    }
    for (const { node, x, y, width, height } of boxes) {
      const isSelected = scene.selected >= 0 && tree.data.item[node] === scene.selected;
      if (!isSelected && node !== cursor) continue;
      context.strokeStyle = this.theme(node === cursor ? "accent" : "ink");
      context.lineWidth = width > 8 ? 2 : 1;
      context.strokeRect(x + 0.5, y + 0.5, Math.max(0, width - 2), height - 2);
    }
  }

  /**
   * The colour of a node's function or change. A folder or file is a pale form of its largest function.
   * @param {number} node
   */
  #paintOf(node) {
    const { profile, data } = this.tree;
    if (data.color) return paintOf(data.color[node], this.isDark, false);
    let largest = node;
    while (largest > 0 && data.item[largest] < 0) {
      // The built-ins that stand beside a package's files do not have its colour.
      const children = this.tree.children(largest);
      largest = children.find((child) => data.item[child] < 0) ?? children[0] ?? 0;
    }
    if (largest === 0) return { fill: this.colours.plain, text: this.colours.ink };
    return paintOf(profile.data.functions.color[data.item[largest]], this.isDark, largest !== node);
  }

  /** @param {Box} box */
  #label({ node, x, y, width }) {
    const { context } = this;
    const room = width - 2 * TEXT_INSET;
    const fits = (/** @type {string} */ text) => context.measureText(text).width <= room;
    // No letter is under 3 pixels wide, so there is no need to measure more of a huge name.
    const forms = this.tree.forms(node).map((form) => form.slice(0, room / 3));
    let text = forms.find(fits) ?? forms[forms.length - 1];
    if (!fits(text)) {
      let length = Math.min(text.length, Math.ceil((text.length * room) / context.measureText(text).width));
      while (length > 1 && !fits(`${text.slice(0, length)}…`)) length--;
      text = `${text.slice(0, length)}…`;
    }
    context.fillText(text, x + TEXT_INSET, y + LABEL_HEIGHT / 2);
  }
}
