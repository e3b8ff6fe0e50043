// The slowest tests or imports on the first screen, as `pconv summary` lists them.

import { currentState, go } from "./address.js";
import { el } from "./dom.js";
import { Grid } from "./grid.js";

/** @import { Slowest } from "./data.js" */
/** @import { Column } from "./grid.js" */

export class SlowestList {
  #heading = el("h2");
  #grid = new Grid("Slowest", false);
  element = el("div", { class: "slowest" }, this.#heading, this.#grid.element);

  /** @param {Slowest | null} slowest */
  show(slowest) {
    this.element.hidden = !slowest;
    if (!slowest) return;
    const { heading, columns, rows } = slowest;
    const nameAt = columns.findIndex(([, isFigure]) => !isFigure);
    // The search knows a test by its function, without its class, its parameters or the word "(fixture)".
    const queries = rows.map((cells) => cells[nameAt].replace(/\[.*|\s\(fixture\)$/, "").split("::").at(-1) ?? "");
    this.#heading.textContent = heading;
    this.#grid.show({
      columns: columns.map(([name, isFigure], at) => {
        const text = (/** @type {number} */ row) => rows[row][at];
        const isName = at === nameAt;
        /** @type {Column} */
        const column = { id: isName ? "name" : name, heading: name, kind: isFigure ? "number" : isName ? "name" : "path", text, value: () => 0 };
        return isFigure ? column : { ...column, title: text, parts: (row) => [el("span", {}, text(row))] };
      }),
      rows: [...rows.keys()],
      selected: queries.indexOf(currentState().q),
      subject: heading,
      empty: "None",
      choose: (row) => go({ q: currentState().q === queries[row] ? "" : queries[row] }),
    });
  }
}
