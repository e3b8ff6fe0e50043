// The panel of the selected function: its figures, callers, callees and lines.

import { changeColumn, costColumn, countColumn, nameColumn, optional, shareColumn } from "./columns.js";
import { button, el } from "./dom.js";
import { figureList, functionFigures } from "./figures.js";
import { Grid, sortedBy } from "./grid.js";
import { lineTables } from "./lines.js";
import { go } from "./state.js";

/** @import { Scene } from "./types.js" */

export class Details {
  #summary = el("div", { class: "summary" });
  #callers = new Grid("Callers", false);
  #callees = new Grid("Callees", false);
  #lines = el("div");
  element = el(
    "aside",
    { id: "details", "aria-label": "Selected function" },
    this.#summary,
    this.#callers.element,
    this.#callees.element,
    this.#lines,
  );
  /** @type {Scene | undefined} */
  #scene;

  /** @param {Scene} scene */
  show(scene) {
    const { profile, measure, selected, state } = scene;
    const before = this.#scene;
    this.#scene = scene;
    this.element.hidden = selected < 0;
    if (selected < 0 || (before?.selected === selected && before.measure === measure)) return;

    const object = profile.path(profile.data.functions.object[selected]);
    const places = [...new Set([profile.places[selected], object])].filter(Boolean);
    this.#summary.replaceChildren(
      button("×", "Close (Esc)", () => go({ fn: "" })),
      el("h2", {}, profile.labels[selected]),
      ...places.map((place) => el("p", { class: "place" }, place)),
      figureList(functionFigures(scene, selected)),
    );
    this.#lines.replaceChildren(...lineTables(scene));
    showCalls(this.#callers, scene, "caller");
    showCalls(this.#callees, scene, "callee");
    if (before?.state.fn !== state.fn) {
      for (const part of [this, this.#callers, this.#callees]) part.element.scrollTop = 0;
    }
  }

  /** @param {"caller" | "callee"} list */
  focus(list) {
    (list === "caller" ? this.#callers : this.#callees).element.focus();
  }
}

/**
 * @param {Grid} grid
 * @param {Scene} scene
 * @param {"caller" | "callee"} listed
 */
function showCalls(grid, scene, listed) {
  const { profile, measure, selected } = scene;
  const { calls } = profile.data;
  const found = profile.callsWith(listed === "caller" ? "callee" : "caller", selected);
  const heading = `${listed === "caller" ? "Callers" : "Callees"} (${found.length})`;
  const help = "Cost of these calls, with all that they call";
  const columns = [
    measure.change
      ? changeColumn(measure, measure.change.callTotals, { id: "total-change", heading: "Δ Total", help })
      : shareColumn(measure, measure.callTotals, { id: "total-share", heading: "Total %", help }),
    optional(costColumn(measure, measure.callTotals, { id: "total", heading: "Total", help })),
    nameColumn(scene, heading, (call) => calls[listed][call]),
    ...(profile.hasCalls ? [optional(countColumn(calls.count, { id: "calls", heading: "Calls" }))] : []),
  ];
  grid.show({
    columns,
    rows: sortedBy(found, (call) => Math.abs(Number(columns[0].value(call))), false),
    selected: -1,
    empty: "None recorded",
    choose: (call) => go({ fn: profile.keyOf(calls[listed][call]) }),
  });
}
