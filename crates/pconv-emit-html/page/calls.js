// The callers or the callees of the selected function.

import { go } from "./address.js";
import { changeColumn, costColumn, countColumn, nameColumn, shareColumn } from "./columns.js";
import { el } from "./dom.js";
import { Grid, sortedBy } from "./grid.js";

/** @import { Column } from "./grid.js" */
/** @import { Costs } from "./data.js" */
/** @import { Scene } from "./types.js" */

/** In place of a caller, for the calls that the profile did not see. */
const OUTSIDE = -1;
const HELP = "Cost of these calls, with all that they call";
const RECURSION_NOTES = {
  caller: "↻ Recursive: these calls are made while the function already runs. Their cost is also in another row, so the rows can add up to more than the total.",
  callee: "↻ Recursive: these calls lead back to the function, so their cost is also in its other rows.",
};

export class CallList {
  #note = el("p", { class: "footnote" });

  /** @param {"caller" | "callee"} listed */
  constructor(listed) {
    this.listed = listed;
    this.title = listed === "caller" ? "Callers" : "Callees";
    this.grid = new Grid(this.title, false);
    this.element = el("div", { class: "calls", "data-repeats": "" }, this.grid.element, this.#note);
  }

  /** @param {Scene} scene */
  show(scene) {
    const { profile, measure, selected, state } = scene;
    const calls = profile.callsWith(this.listed === "caller" ? "callee" : "caller", selected);
    const ends = calls.map((call) => profile.data.calls[this.listed][call]);
    const counts = calls.map((call) => profile.data.calls.count[call] ?? null);
    const totals = rowsOf(measure.callTotals, calls);
    const changes = measure.change && rowsOf(measure.change.callTotals, calls);
    const heading = `${this.title} (${ends.filter((end) => end !== OUTSIDE).length})`;
    const { reentering, leadingBack } = measure.recursion;
    const isRecursive = calls.map((call) => (this.listed === "caller" ? call in reentering : leadingBack.includes(call)));

    const columns = [
      changes
        ? changeColumn(measure, changes, { id: "total-change", heading: "Δ Total", help: HELP })
        : shareColumn(measure, totals, { id: "total-share", heading: "Total %", help: HELP }),
      costColumn(measure, totals, { id: "total", heading: "Total", help: HELP }),
      endColumn(scene, heading, ends, isRecursive),
      ...(profile.hasCalls ? [countColumn(counts, { id: "calls", heading: "Calls" })] : []),
    ];
    // Calls that only repeat come after those that enter, so that the first caller leads to a root.
    const entering = calls.map((call) => (this.listed === "caller" ? (reentering[call] ?? 1) : 1));
    const weight = (/** @type {number} */ row) =>
      ends[row] === OUTSIDE ? Infinity : Math.abs(Number(columns[0].value(row))) * (entering[row] + 1e-9);
    this.grid.show({
      columns,
      rows: sortedBy([...ends.keys()], weight, false),
      selected: -1,
      subject: state.fn,
      empty: "None recorded",
      choose: (row) => ends[row] !== OUTSIDE && go({ fn: profile.keyOf(ends[row]) }),
    });
    this.#note.textContent = isRecursive.includes(true) ? RECURSION_NOTES[this.listed] : "";
  }

  focus() {
    this.grid.element.focus();
  }
}

/**
 * @param {Costs} costs
 * @param {number[]} rows
 */
function rowsOf({ cost, marks }, rows) {
  return { cost: rows.map((row) => cost[row] ?? null), marks: rows.map((row) => marks[row] ?? " ").join("") };
}

/**
 * @param {Scene} scene
 * @param {string} heading
 * @param {number[]} ends
 * @param {boolean[]} isRecursive
 * @returns {Column}
 */
function endColumn(scene, heading, ends, isRecursive) {
  const names = nameColumn(scene, heading, (row) => ends[row]);
  const outside = "entered from outside";
  return {
    ...names,
    text: (row) => (ends[row] === OUTSIDE ? outside : names.text(row)),
    title: (row) => (ends[row] === OUTSIDE ? "A root: the profile begins with these calls" : (names.title?.(row) ?? "")),
    parts: (row) => {
      if (ends[row] === OUTSIDE) return [el("i", {}, outside)];
      const mark = isRecursive[row] ? [el("span", { class: "recursive", role: "img", "aria-label": "recursive" })] : [];
      return [...mark, ...(names.parts?.(row) ?? [])];
    },
  };
}
