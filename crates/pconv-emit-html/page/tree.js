// Moving about in a tree of calls or packages.

/** @import { Profile } from "./profile.js" */
/** @import { TreeData } from "./data.js" */

/**
 * FNV-1a.
 * @param {string} text
 * @param {number} seed
 */
function hashText(text, seed) {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

export class Tree {
  /** @type {Uint32Array | undefined} */
  #hashes;

  /**
   * @param {Profile} profile
   * @param {TreeData} data
   * @param {boolean} sizedByBase
   */
  constructor(profile, data, sizedByBase) {
    this.profile = profile;
    this.data = data;
    this.weights = (sizedByBase && data.base) || data.weights;
    this.sizes = this.weights.size ?? this.weights.cost;
    this.parents = new Int32Array(data.depth.length);
    /** By node, the first node after its descendants. */
    this.ends = new Int32Array(data.depth.length).fill(data.depth.length);
    /** @type {number[]} */
    const open = [];
    data.depth.forEach((depth, node) => {
      for (const closed of open.splice(depth)) this.ends[closed] = node;
      this.parents[node] = open.at(-1) ?? -1;
      open.push(node);
    });
  }

  /** @param {number} node */
  label(node) {
    const item = this.data.item[node];
    return item < 0 ? this.data.groups[-1 - item] : this.profile.labels[item];
  }

  /**
   * A node's label, and then its forms for ever narrower boxes.
   * @param {number} node
   */
  forms(node) {
    const item = this.data.item[node];
    return item < 0 ? [this.label(node)] : this.profile.forms(item);
  }

  /**
   * The children that have a size, largest first.
   * @param {number} node
   */
  children(node) {
    const children = [];
    for (let child = node + 1; child < this.ends[node]; child = this.ends[child]) {
      if (this.sizes[child] > 0) children.push(child);
    }
    return children.sort((a, b) => this.sizes[b] - this.sizes[a]);
  }

  /** By node of a top-down tree, the cost of the stacks that go no further. */
  selfCosts() {
    const { weights, leftOut } = this.data;
    const costs = weights.cost.map((cost, node) => cost - (leftOut[node] ?? 0));
    for (let node = 1; node < costs.length; node++) costs[this.parents[node]] -= weights.cost[node];
    return costs;
  }

  /**
   * The nodes from the root down to this one.
   * @param {number} node
   */
  pathTo(node) {
    const path = [];
    for (let step = node; step >= 0; step = this.parents[step]) path.push(step);
    return path.reverse();
  }

  /**
   * What names a node among its siblings.
   * @param {number} node
   */
  nameOf(node) {
    const item = this.data.item[node];
    return item < 0 ? this.label(node) : this.profile.keyOf(item);
  }

  /**
   * The deepest node on a path of names from the root.
   * @param {string[]} names
   */
  follow(names) {
    let node = 0;
    for (const name of names) {
      const child = this.children(node).find((each) => this.nameOf(each) === name);
      if (child === undefined) break;
      node = child;
    }
    return node;
  }

  /**
   * The largest node of a function, or -1.
   * @param {number} index
   */
  largestOf(index) {
    let largest = -1;
    this.data.item.forEach((item, node) => {
      if (item === index && this.sizes[node] > (this.sizes[largest] ?? 0)) largest = node;
    });
    return largest;
  }

  /** By node, a hash of the names on its path. */
  #pathHashes() {
    if (!this.#hashes) {
      const hashes = new Uint32Array(this.parents.length);
      for (let node = 1; node < hashes.length; node++) {
        hashes[node] = hashText(`${this.nameOf(node)};`, hashes[this.parents[node]]);
      }
      this.#hashes = hashes;
    }
    return this.#hashes;
  }

  /**
   * A node's name in the address. It holds for other events, and when the profile changes.
   * @param {number} node
   */
  keyOf(node) {
    return node > 0 ? this.#pathHashes()[node].toString(36) : "";
  }

  /**
   * The node with that key, or -1.
   * @param {string} key
   */
  nodeWithKey(key) {
    return key ? this.#pathHashes().indexOf(parseInt(key, 36)) : 0;
  }

  /**
   * The node with that key if it has a size, else the root.
   * @param {string} key
   */
  find(key) {
    const node = this.nodeWithKey(key);
    return this.sizes[node] > 0 ? node : 0;
  }
}
