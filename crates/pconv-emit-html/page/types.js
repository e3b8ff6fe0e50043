// The data that src/data.rs writes, and what the views share. Types only: this file is not bundled.

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string[]} facts
 * @property {string[]} paths Files and objects, which other tables name by index.
 * @property {Functions} functions
 * @property {[name: string, origin: string][]} packageNames
 * @property {{caller: number[], callee: number[], count: (number | null)[]}} calls
 * @property {Measure[]} measures One for each event.
 * @property {number} firstMeasure
 * @property {number[]} roots The functions that are entered from outside the profile.
 * @property {Sources} sources
 * @property {SampleData | null} samples If there are times, threads or labels to pick from.
 * @property {Data | null} own The same with only the own code. It shares the paths and the source text.
 */

/**
 * The samples, by thread and then by time. Times are nanoseconds. A column of zeros is left empty.
 * @typedef {object} SampleData
 * @property {number | null} length The time from the first sample to the last, if there are times.
 * @property {number} interval The usual time between two samples.
 * @property {number} bucket What times were rounded down to a multiple of, or 0.
 * @property {boolean} isPruned Whether small stacks count for their callers.
 * @property {string[]} threads
 * @property {[key: string, value: string][][]} labelSets
 * @property {number[]} depth With `item`, the tree of stacks, as in `TreeData`.
 * @property {number[]} item
 * @property {number[]} node By row, its stack.
 * @property {number[]} timeStep By row, its time less that of the row before.
 * @property {number[]} duration By row, 0 unless it is a span.
 * @property {number[]} thread By row, counted from 1. 0 is none.
 * @property {number[]} labels Likewise.
 * @property {number[][]} costs By measure, then by row.
 */

/**
 * @typedef {object} Sources
 * @property {Record<number, {path: string, isShort: boolean, text: Record<number, string>}>} files By
 *   recorded path: where it was found, whether it ends too early, and its text by line.
 * @property {Record<number, {first: number, last: number, isCut: boolean}>} bodies By function.
 * @property {number[]} leftOut The functions for whose text there was no room.
 */

/**
 * Columns by function.
 * @typedef {object} Functions
 * @property {string[]} label
 * @property {Record<number, string>} fullName The recorded name, where the label leaves out some of it.
 * @property {(string | number)[][]} shorter Forms for narrow boxes. A number is the length of an ending of the label.
 * @property {number[]} package An index into `packageNames`.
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
 * @property {string} headline The profile total, in words.
 * @property {SummaryData | null} summary A comparison has its report instead.
 * @property {number} whole The cost that is 100%.
 * @property {(number | null)[]} self
 * @property {Totals} totals By function.
 * @property {Totals} callTotals By call.
 * @property {Record<number, Line[]>} lines By function.
 * @property {number[]} linesLeftOut The functions for whose lines there was no room.
 * @property {Graph[]} graphs From coarse to fine.
 * @property {number} firstGraph
 * @property {number[] | null} allowed The functions that `--root` and the like let into a graph.
 * @property {number} maxNodes
 * @property {boolean} estimatedPaths
 * @property {TreeData} topDown
 * @property {TreeData} bottomUp
 * @property {TreeData} packages
 * @property {Change | null} change Only in a comparison, where the other figures are the new side's.
 */

/**
 * The figures of `pconv summary`, which leave idle time out.
 * @typedef {object} SummaryData
 * @property {number} idle
 * @property {[fn: number, charged: number][]} own Empty where the stacks do not show own code.
 * @property {[index: number, color: number, self: number, total: number][]} packages
 * @property {[fn: number, total: number, skips: boolean][]} hotPath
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
 * @property {number[]} causes The function of each item in the report's list.
 * @property {"worse" | "better" | "same"} trend That of the whole profile.
 */

/**
 * @typedef {object} Graph
 * @property {string} id Its name in the address.
 * @property {number | null} threshold In percent. The overview has none.
 * @property {Element} drawing The element whose text is the SVG. It is not in the JSON.
 * @property {(number | null)[]} nodes The function of the group `node0`, `node1`, …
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
 * @property {boolean} thinned Whether narrow frames were left out to keep the page small.
 * @property {number[] | null} color In a comparison, the colour of each change.
 */

/** @typedef {{cost: number[], size: number[] | null}} Weights `size` is given where costs are signed. */

/**
 * What the address holds. An empty string is the default.
 * @typedef {Record<typeof import("./address.js").STATE_KEYS[number], string>} State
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
 * Why the page is drawn anew: the user chose something, went back or forward, or asked to see the
 * selection, or else the profile or the theme changed.
 * @typedef {"choice" | "history" | "sight" | "update"} Cause
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {HTMLElement} mainPart The element that has the view's keys; see keys.js.
 * @property {(scene: Scene) => void} show
 * @property {(scene: Scene, index: number) => Place} locate Where a function is in what was last shown; see sight.js.
 * @property {() => number[]} [order] The functions that it lists, if it has an order of its own.
 * @property {(scene: Scene, rename: (key: string) => string) => string} [zoomIn] Its zoom in a newer profile.
 */

/**
 * Either a way to scroll to a function, or why it is not drawn and the state in which it would be.
 * The reason goes on from the function's name.
 * @typedef {{scroll: () => void} | {reason: string, remedy?: Partial<State>}} Place
 */

/** @typedef {{node: number, x: number, y: number, width: number, height: number}} Box */
