// Which frames of a tree the Call tree view lists: those under open rows, without the insides of libraries.

/** @import { Tree } from "./tree.js" */

/**
 * @typedef {object} TreeRow
 * @property {number} node The frame whose name and figures the row has.
 * @property {number} first The first of the library frames that are folded into it, or else `node`.
 * @property {number} parent The frame of the row that it hangs from, or 0.
 * @property {number} level The number of rows above it on its path.
 * @property {boolean | undefined} isOpen Undefined if nothing hangs from it.
 */

/**
 * The hot path goes on while its frame has this share of its first. Bottom-up it ends sooner, since
 * a long way up to the root would push the other functions out of sight.
 */
const HOT_SHARES = { topDown: 0.05, bottomUp: 0.5 };
/** A library frame is folded away if it passes this share of its cost on to a single frame. */
const PASSED_ON = 0.95;
/** Of the package of functions that are known by a bare name. They may well be the user's own. */
const UNKNOWN_PACKAGE = "(unknown)";

/**
 * What the user has opened, closed and unfolded. Frames are named by their keys, so this holds for
 * other events, picks and filters.
 */
export class Openings {
  /** @type {Map<string, boolean>} */
  isOpen = new Map();
  /** @type {Set<string>} The frames that are not to be folded away. */
  unfolded = new Set();
}

export class CallTreeRows {
  /** @type {Set<number>} */
  #hotPath;

  /**
   * @param {Tree} tree
   * @param {Openings} openings
   * @param {boolean} folds
   * @param {"topDown" | "bottomUp"} direction
   */
  constructor(tree, openings, folds, direction) {
    this.hotShare = HOT_SHARES[direction];
    this.tree = tree;
    this.openings = openings;
    this.folds = folds;
    const { base, change } = tree.data;
    /** By node. In a comparison a frame may be on either side. */
    this.sizes = base ? tree.sizes.map((size, node) => Math.max(size, (base.size ?? base.cost)[node])) : tree.sizes;
    /** By node, what makes it hot: its size or, in a comparison, that of its change. */
    this.heat = change ? change.map(Math.abs) : this.sizes;
    this.#hotPath = new Set(this.#hotPathFrom(0));
  }

  /** The rows in order, by their frames. */
  list() {
    /** @type {Map<number, TreeRow>} */
    const rows = new Map();
    const waiting = this.#children(0).reverse().map((first) => ({ first, parent: 0, level: 0 }));
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      let node = next.first;
      while (this.#isFolded(node)) [node] = this.#children(node);
      const children = this.#children(node);
      const isOpen = children.length ? (this.openings.isOpen.get(this.tree.keyOf(node)) ?? this.#hotPath.has(node)) : undefined;
      rows.set(node, { ...next, node, isOpen });
      if (!isOpen) continue;
      for (const first of children.reverse()) waiting.push({ first, parent: node, level: next.level + 1 });
    }
    return rows;
  }

  /**
   * @param {number} node
   * @param {boolean} isOpen
   */
  setOpen(node, isOpen) {
    this.openings.isOpen.set(this.tree.keyOf(node), isOpen);
  }

  /** @param {number} node */
  openHotPath(node) {
    for (const step of this.#hotPathFrom(node)) this.setOpen(step, true);
  }

  /**
   * Gives each of the frames that are folded into a row a row of its own.
   * @param {TreeRow} row
   */
  unfold({ node, first }) {
    const path = this.tree.pathTo(node);
    for (const step of path.slice(path.indexOf(first), -1)) {
      this.openings.unfolded.add(this.tree.keyOf(step));
      this.setOpen(step, true);
    }
  }

  /**
   * Opens and unfolds as much as gives a frame a row.
   * @param {number} node
   */
  reveal(node) {
    const path = this.tree.pathTo(node);
    for (const [at, step] of path.entries()) {
      const isPassedBy = this.#isFolded(step) && this.#children(step)[0] !== path[at + 1];
      if (isPassedBy) this.openings.unfolded.add(this.tree.keyOf(step));
      if (step !== node) this.setOpen(step, true);
    }
  }

  /**
   * The hottest frame of a function, or -1.
   * @param {number} index
   */
  hottestOf(index) {
    let hottest = -1;
    this.tree.data.item.forEach((item, node) => {
      if (item === index && this.sizes[node] > 0 && this.heat[node] > (this.heat[hottest] ?? -1)) hottest = node;
    });
    return hottest;
  }

  /**
   * The hottest first.
   * @param {number} node
   */
  #children(node) {
    const { ends } = this.tree;
    const children = [];
    for (let child = node + 1; child < ends[node]; child = ends[child]) {
      if (this.sizes[child] > 0) children.push(child);
    }
    return children.sort((a, b) => this.heat[b] - this.heat[a] || this.sizes[b] - this.sizes[a]);
  }

  /**
   * The frames to open so that the way of the most cost from a frame shows.
   * @param {number} start
   */
  #hotPathFrom(start) {
    const path = [start];
    const [first] = this.#children(start);
    const least = this.hotShare * this.heat[first];
    for (let node = first; this.heat[node] > 0 && this.heat[node] >= least; [node] = this.#children(node)) path.push(node);
    // A last frame that is far down stays closed, since all that hangs from it is small.
    return path.length > 2 ? path.slice(0, -1) : path;
  }

  /**
   * As in `pconv tree`, a chain keeps the frame by which it enters a library, and those where it branches or ends.
   * @param {number} node
   */
  #isFolded(node) {
    const { tree } = this;
    if (!this.folds || !this.#isLibrary(node) || !this.#isLibrary(tree.parents[node])) return false;
    const [next] = this.#children(node);
    const passesOn = [this.sizes, this.heat].every((amounts) => amounts[next] >= PASSED_ON * amounts[node]);
    return passesOn && !this.openings.unfolded.has(tree.keyOf(node));
  }

  /** @param {number} node */
  #isLibrary(node) {
    const item = this.tree.data.item[node];
    if (item < 0) return false;
    const [name, origin] = this.tree.profile.packageOf(item);
    return origin !== "own" && name !== UNKNOWN_PACKAGE;
  }
}
