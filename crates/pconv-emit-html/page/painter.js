// Draws the boxes of a flame graph or treemap.

import { QUALIFIER } from "./format.js";
import { hashText } from "./tree.js";

/** @import { Tree } from "./tree.js" */
/** @import { Box, Scene } from "./types.js" */

/** The height of a line of text in a box. */
export const LABEL_HEIGHT = 18;

const HUES = [18, 32, 46, 78, 135, 168, 192, 212, 238, 275, 325, 356];
const TEXT_INSET = 4;
const LEAST_LABEL_WIDTH = 36;

export class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Scene} scene
   * @param {Tree} tree
   */
  constructor(canvas, scene, tree) {
    const style = getComputedStyle(canvas);
    this.theme = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
    this.isDark = this.theme("dark") === "1";
    this.colours = { ink: this.theme("ink"), faint: this.theme("faint"), plain: this.theme("plain-box") };
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.font = `12px ${style.fontFamily}`;
    this.context.textBaseline = "middle";
    this.scene = scene;
    this.tree = tree;
  }

  /**
   * @param {Box[]} boxes Outer ones first.
   * @param {number} cursor The node that the keyboard is on, or -1.
   */
  paint(boxes, cursor) {
    const { context, scene, tree } = this;
    const paper = this.theme("paper");
    for (const box of boxes) {
      const item = tree.data.item[box.node];
      const isFaded = scene.matches !== null && !scene.matches[item];
      const { x, y, width, height } = box;
      const gap = width > 2 ? 1 : 0;
      context.fillStyle = paper;
      context.fillRect(x - gap, y - 1, width + gap, height + 1);
      context.fillStyle = isFaded ? this.colours.plain : this.#fill(box.node);
      context.fillRect(x, y, width - gap, height - 1);
      context.fillStyle = isFaded ? this.colours.faint : this.colours.ink;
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
   * One hue for each file. In a comparison, orange for growth and blue for savings.
   * @param {number} node
   */
  #fill(node) {
    const { profile, data } = this.tree;
    if (data.change && data.base) {
      const larger = Math.max(Math.abs(data.weights.cost[node]), Math.abs(data.base.cost[node]));
      const strength = Math.sqrt(Math.min(1, Math.abs(data.change[node]) / larger));
      if (!(strength > 0.1)) return this.colours.plain;
      const lightness = this.isDark ? 20 + 20 * strength : 93 - 25 * strength;
      return `hsl(${data.change[node] > 0 ? 26 : 208} ${(this.isDark ? 20 : 45) + 42 * strength}% ${lightness}%)`;
    }
    const item = data.item[node];
    if (node === 0) return this.colours.plain;
    const { file, object } = profile.data.functions;
    const place = item < 0 ? "" : profile.path(file[item] ?? object[item]);
    // A file's box in the treemap gets the hue of its functions.
    const hue = HUES[(hashText(place.replace(/^.*[/\\]/, "") || this.tree.label(node)) >>> 8) % HUES.length];
    if (item < 0) return this.isDark ? `hsl(${hue} 20% 22%)` : `hsl(${hue} 40% 89%)`;
    const shade = (hashText(profile.labels[item]) >>> 8) % 7;
    return this.isDark ? `hsl(${hue} 36% ${26 + shade}%)` : `hsl(${hue} 60% ${77 + shade}%)`;
  }

  /** @param {Box} box */
  #label({ node, x, y, width }) {
    const { context } = this;
    const room = width - 2 * TEXT_INSET;
    const fits = (/** @type {string} */ text) => context.measureText(text).width <= room;
    let text = this.tree.label(node).slice(0, room / 3);
    if (!fits(text)) text = this.tree.label(node).replace(QUALIFIER, "").slice(0, room / 3);
    if (!fits(text)) {
      let length = Math.min(text.length, Math.ceil((text.length * room) / context.measureText(text).width));
      while (length > 1 && !fits(`${text.slice(0, length)}…`)) length--;
      text = `${text.slice(0, length)}…`;
    }
    context.fillText(text, x + TEXT_INSET, y + LABEL_HEIGHT / 2);
  }
}
