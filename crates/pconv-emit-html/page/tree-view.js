// A zoomable picture of a tree. The flame graph and the treemap differ only in their layout.

import { go } from "./address.js";
import { button, el } from "./dom.js";
import { nodeFigure } from "./figures.js";
import { onKeys } from "./keys.js";
import { LABEL_HEIGHT, Painter, boxAt } from "./painter.js";
import { Switch } from "./switch.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { Tree } from "./tree.js";

/** @import { TreeData } from "./data.js" */
/** @import { Box, Place, Scene, View } from "./types.js" */
/** @typedef {(tree: Tree, zoom: number, width: number, height: number) => Box[]} Layout */

const CRUMBS = 3;
/** A box with a shorter side is too small to count as in sight. */
const LEAST_SIDE_SEEN = 4;
/** A zoom to a function shows the most around it that leaves it this share. */
const SHARE_WHEN_FOUND = 0.1;
const ESTIMATE_HELP = "This profile records calls, not whole stacks. Longer paths are worked out from them.";

/** @implements {View} */
export class TreeView {
  #canvas = el("canvas");
  #extent = el("div", {}, this.#canvas);
  #crumbs = el("nav", { class: "crumbs", "aria-label": "Zoom" });
  #note = el("span", { class: "note" });
  #sides = sideSwitch();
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
   * @param {Switch} control
   * @param {(scene: Scene) => TreeData} dataOf
   */
  constructor(name, layout, control, dataOf) {
    this.layout = layout;
    this.control = control;
    this.dataOf = dataOf;
    this.picture = el("div", { class: "picture", tabindex: "0", role: "img", "aria-label": name }, this.#extent);
    const toolbar = el("div", { class: "toolbar" }, control.element, this.#sides.element, this.#crumbs, this.#note);
    this.mainPart = this.picture;
    this.element = el("section", { class: "view" }, toolbar, this.picture);

    new ResizeObserver(() => this.#arrange()).observe(this.picture);
    this.picture.addEventListener("scroll", () => this.#paint());
    this.picture.addEventListener("focus", () => this.#paint());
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
      Backspace: () => this.#zoomOut(),
      0: () => go({ zoom: "" }),
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const data = this.dataOf(scene);
    const sizedByBase = scene.state.side === "base";
    const before = this.#shown;
    const isSameTree = before?.tree.data === data && before.scene.state.side === scene.state.side;
    const tree = isSameTree ? before.tree : new Tree(scene.profile, data, sizedByBase);
    const zoom = tree.find(scene.state.zoom);
    const hasMoved = scene.state.zoom !== before?.scene.state.zoom;
    if (hasMoved) this.#cursor = zoom;
    else if (!isSameTree) this.#cursor = tree.follow(this.#namesTo(this.#cursor));
    this.#shown = { scene, tree };
    this.#zoom = zoom;
    this.#showToolbar(scene, tree);
    this.#arrange();
    if (hasMoved) this.#reveal(zoom, 4 * LABEL_HEIGHT);
  }

  /**
   * @param {Scene} scene
   * @param {number} index
   * @returns {Place}
   */
  locate(scene, index) {
    if (!this.#shown) return { reason: "is not drawn" };
    const { tree } = this.#shown;
    this.#arrange();
    const own = this.#boxes.filter(({ node }) => tree.data.item[node] === index);
    const largest = own.filter(canBeSeen).sort((a, b) => tree.sizes[b.node] - tree.sizes[a.node])[0];
    const box = own.find(({ node }) => node === this.#cursor) ?? largest;
    if (box) {
      const scroll = () => {
        if (index === scene.selected) this.#cursor = box.node;
        this.#reveal(box.node, box.node === this.#zoom ? 4 * LABEL_HEIGHT : LABEL_HEIGHT);
        this.#paint();
      };
      return { scroll };
    }
    const node = tree.largestOf(index);
    if (node < 0) return absenceFromTree(scene, tree, index);
    const { clientWidth, clientHeight } = this.picture;
    const showsIt = (/** @type {number} */ zoom) =>
      tree.sizes[node] >= SHARE_WHEN_FOUND * tree.sizes[zoom] &&
      this.layout(tree, zoom, clientWidth, clientHeight).some((each) => each.node === node && canBeSeen(each));
    const zoom = tree.pathTo(node).find(showsIt) ?? node;
    return { reason: "is outside this zoom, or too small in it", remedy: { zoom: tree.keyOf(zoom) } };
  }

  /**
   * @param {Scene} scene
   * @param {(key: string) => string} rename
   */
  zoomIn(scene, rename) {
    const tree = new Tree(scene.profile, this.dataOf(scene), scene.state.side === "base");
    return tree.keyOf(tree.follow(this.#namesTo(this.#zoom).map(rename)));
  }

  /** @param {number} node */
  #namesTo(node) {
    const tree = this.#shown?.tree;
    return tree ? tree.pathTo(node).slice(1).map((step) => tree.nameOf(step)) : [];
  }

  /**
   * @param {Scene} scene
   * @param {Tree} tree
   */
  #showToolbar(scene, tree) {
    const { measure, state } = scene;
    this.#sides.element.hidden = !measure.change;
    this.#sides.show(state);
    this.control.show(state);
    const path = tree.pathTo(this.#zoom);
    const crumb = (/** @type {number} */ node) =>
      button(tree.label(node), tree.label(node), () => go({ zoom: tree.keyOf(node) }));
    this.#crumbs.replaceChildren(
      crumb(0),
      ...(path.length > CRUMBS + 1 ? [el("span", {}, "…")] : []),
      ...path.slice(1).slice(-CRUMBS).map(crumb),
      el("output", {}, nodeFigure(scene, tree, this.#zoom)),
    );
    showTreeNote(this.#note, tree.data, measure.change !== null);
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
    const painter = new Painter(this.#canvas, this.picture, this.#shown.scene, this.#shown.tree);
    painter.paint(this.#boxes, this.picture.matches(":focus-visible") ? this.#cursor : -1);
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
  #nodeAt(event) {
    return boxAt(this.#boxes, this.picture, event)?.node ?? -1;
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const node = this.#nodeAt(event);
    this.#canvas.style.cursor = node < 0 ? "" : "pointer";
    if (node < 0 || !this.#shown) return hideTooltip();
    const { scene, tree } = this.#shown;
    showTooltip(event, scene, tree.data.item[node], tree.label(node), [["This box", nodeFigure(scene, tree, node)]]);
  }

  /**
   * Selects a node's function, and zooms to the node if there is anything inside it.
   * @param {number} node
   */
  #open(node) {
    if (node < 0 || !this.#shown) return;
    const { tree } = this.#shown;
    const isLeaf = node > 0 && tree.children(node).length === 0;
    this.#cursor = node;
    go({ ...selectionOf(tree, node), ...(isLeaf ? {} : { zoom: tree.keyOf(node) }) });
  }

  #zoomOut() {
    const tree = this.#shown?.tree;
    if (tree && this.#zoom > 0) go({ zoom: tree.keyOf(tree.parents[this.#zoom]) });
  }

  /** @param {(tree: Tree) => number | undefined} step */
  #move(step) {
    if (!this.#shown) return;
    const { tree } = this.#shown;
    const node = step(tree) ?? -1;
    if (node < 0) return;
    this.#cursor = node;
    const isDrawn = this.#boxes.some((box) => box.node === node);
    go({ ...selectionOf(tree, node), ...(isDrawn ? {} : { zoom: tree.keyOf(node) }) }, "arrows");
    this.#reveal(node, 0);
    this.#paint();
  }
}

export function sideSwitch() {
  return new Switch("Sizes", "side", [
    ["", "New", "Sizes from the new profile"],
    ["base", "Base", "Sizes from the base profile, which shows what was removed"],
  ]);
}

/**
 * Says how far a tree's frames can be trusted.
 * @param {HTMLElement} note
 * @param {TreeData} data
 * @param {boolean} explainsColors Whether its boxes have the colours of changes.
 */
export function showTreeNote(note, { isEstimate, thinned }, explainsColors) {
  note.title = isEstimate ? ESTIMATE_HELP : "";
  note.replaceChildren(
    ...(explainsColors ? [el("b", { class: "worse" }, "■ more"), el("b", { class: "better" }, "■ less")] : []),
    [isEstimate && "~ paths are estimates", thinned && "narrow frames are left out"].filter(Boolean).join(" · "),
  );
}

/** @param {Box} box */
function canBeSeen({ width, height }) {
  return Math.min(width, height) >= LEAST_SIDE_SEEN;
}

/**
 * Why a tree has no node with a size for a function.
 * @param {Scene} scene
 * @param {Tree} tree
 * @param {number} index
 * @returns {Place}
 */
export function absenceFromTree({ measure, state }, tree, index) {
  const { change } = measure;
  const isBase = change !== null && state.side === "base";
  const costs = { new: measure.totals.cost[index], base: change?.baseTotals.cost[index] };
  const [here, there] = isBase ? [costs.base, costs.new] : [costs.new, costs.base];
  if (!here && there) {
    return { reason: `has no cost in the ${isBase ? "base" : "new profile"}`, remedy: { side: isBase ? "" : "base" } };
  }
  if (!here) return { reason: `has no ${measure.name}, so it has no box` };
  if (tree.data === measure.packages) return { reason: "has no self cost, which this map shows", remedy: { map: "", zoom: "" } };
  return { reason: "is in no frame wide enough to be in this page. pconv --focus draws it" };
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
export function sibling(tree, node, distance) {
  const siblings = node > 0 ? tree.children(tree.parents[node]) : [];
  return siblings[siblings.indexOf(node) + distance];
}
