// The data that src/data.rs writes, and what the views share. Types only: this file is not bundled.

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string[]} facts
 * @property {string[]} paths Files and objects, which other tables name by index.
 * @property {Functions} functions
 * @property {{caller: number[], callee: number[], count: (number | null)[]}} calls
 * @property {Measure[]} measures One for each event.
 * @property {number} firstMeasure
 * @property {Record<number, Record<number, string>>} sources Text by path and line.
 */

/**
 * Columns by function.
 * @typedef {object} Functions
 * @property {string[]} label
 * @property {(string | number)[][]} shorter Forms for narrow boxes. A number is the length of an ending of the label.
 * @property {number[]} color As `0xrrggbb`.
 * @property {(number | null)[]} file
 * @property {(number | null)[]} line
 * @property {(number | null)[]} object
 * @property {(number | null)[]} calls
 * @property {(number | null)[]} primitiveCalls
 */

/**
 * All figures of one event.
 * @typedef {object} Measure
 * @property {string} name
 * @property {string} description
 * @property {Scale} scale
 * @property {string} summary The profile total, in words.
 * @property {number} whole The cost that is 100%.
 * @property {(number | null)[]} self
 * @property {Totals} totals By function.
 * @property {(number | null)[]} perCall
 * @property {Totals} callTotals By call.
 * @property {Record<number, Line[]>} lines By function.
 * @property {Graph[]} graphs From coarse to fine.
 * @property {number} firstGraph
 * @property {boolean} estimatedPaths
 * @property {TreeData} topDown
 * @property {TreeData} bottomUp
 * @property {TreeData} packages
 * @property {Change | null} change Only in a comparison, where the other figures are the new side's.
 */

/** @typedef {{cost: (number | null)[], estimated: number[]}} Totals */

/**
 * How costs are written: times `factor / divisor`, in the first of `sizes` that fits.
 * @typedef {{divisor: number, factor: number, sizes: [number, string][], zero: string}} Scale
 */

/** @typedef {[file: number | null, line: number, self: number, total: number, estimated: number]} Line */

/**
 * @typedef {object} Change
 * @property {(number | null)[]} baseSelf
 * @property {Totals} baseTotals
 * @property {(number | null)[]} baseCalls
 * @property {number[]} self
 * @property {Totals} totals
 * @property {(number | null)[]} ratio The change of the total, as a share of the base's.
 * @property {Totals} callTotals
 * @property {string[]} status
 */

/**
 * @typedef {object} Graph
 * @property {string} threshold
 * @property {Element} drawing The element whose text is the SVG. It is not in the JSON.
 * @property {number[]} nodes The function of the group `node0`, `node1`, …
 * @property {[number, number][]} edges The nodes at the ends of `edge0`, `edge1`, …
 */

/**
 * Columns by node, in preorder. Node 0 is the root.
 * @typedef {object} TreeData
 * @property {number[]} depth
 * @property {number[]} item A function, or `-1 - n` for `groups[n]`.
 * @property {string[]} groups
 * @property {Weights} weights
 * @property {Weights | null} base
 * @property {number[] | null} change
 * @property {number[] | null} color In a comparison, the colour of each change.
 */

/** @typedef {{cost: number[], size: number[] | null}} Weights `size` is given where costs are signed. */

/**
 * What the address holds. An empty string is the default.
 * @typedef {Record<"view" | "event" | "q" | "fn" | "sort" | "stacks" | "map" | "side" | "zoom" | "detail", string>} State
 */

/**
 * Everything that a view draws from.
 * @typedef {object} Scene
 * @property {import("./profile.js").Profile} profile
 * @property {Measure} measure
 * @property {State} state
 * @property {number} selected A function, or -1.
 * @property {Uint8Array | null} matches By function, whether the search finds it.
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(scene: Scene) => void} show
 * @property {() => void} focus
 */

/** @typedef {{node: number, x: number, y: number, width: number, height: number}} Box */
