// What the views share. Types only: this file is not bundled. The page's data is in data.d.ts.

/** @import { Measure } from "./data.js" */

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
 * Why the page is drawn anew: the user chose something, returned to an earlier state, came to one
 * that the page has not shown, or asked to see the selection; or else the profile or the theme changed.
 * @typedef {"choice" | "return" | "history" | "sight" | "update"} Cause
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

/**
 * A function as it was recorded. A file or object that is not known is empty.
 * @typedef {{name: string, short: string, file: string, line: number | null, object: string}} Identity
 */
