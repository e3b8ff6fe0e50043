// The bar with the steps of Focus, Hide and Ignore, by which each can be undone.

import { button, el } from "./dom.js";
import { FILTERS, queryOf, setSteps, stepsInForce, stepsOf, undoStep } from "./filters.js";
import { isServed } from "./live.js";
import { CommandLine, commandOfFilteredPage } from "./view-command.js";

/** @import { Scene } from "./types.js" */

export class Trail {
  #steps = el("ol", { "aria-label": "Filters" });
  #status = el("span", { role: "status" });
  #command = new CommandLine();
  element = el(
    "div",
    { id: "trail", hidden: "" },
    this.#steps,
    button("Undo", "Take back the last step (u)", undoStep),
    this.#status,
    this.#command.element,
  );
  #shownFilters = "";
  #refusal = { query: "", reason: "" };

  /**
   * Notes why the server could not apply some filters.
   * @param {string} query
   * @param {string} reason
   */
  refused(query, reason) {
    this.#refusal = { query, reason };
  }

  /**
   * @param {Scene} scene
   * @param {string} appliedQuery The filters that the figures in the page have.
   */
  show(scene, appliedQuery) {
    const { state } = scene;
    const steps = stepsOf(state);
    const query = queryOf(state);
    const isApplied = query === appliedQuery;
    if (isApplied) this.#refusal = { query: "", reason: "" };
    const reason = this.#refusal.query === query ? this.#refusal.reason : "";
    this.element.hidden = steps.length === 0;
    this.element.classList.toggle("unapplied", !isServed || reason !== "");
    document.body.setAttribute("aria-busy", `${isServed && !isApplied && !reason}`);
    if (state.filters !== this.#shownFilters) this.#showSteps(steps);
    this.#shownFilters = state.filters;

    this.#command.show(isServed || isApplied ? "" : commandOfFilteredPage(scene, stepsInForce(steps)));
    if (!isServed) this.#status.textContent = "A saved page cannot filter its figures. This command makes the page that you ask for:";
    else if (reason) this.#status.textContent = `Not applied: ${reason}`;
    else this.#status.textContent = isApplied ? "" : "Filtering…";
  }

  /** @param {import("./filters.js").Step[]} steps */
  #showSteps(steps) {
    const inForce = stepsInForce(steps);
    const items = steps.map((step) => {
      const [flag, pattern] = step;
      const remove = button("×", "Take back this step", () => setSteps(steps.filter((other) => other !== step)));
      const item = el("li", {}, el("span", {}, el("b", {}, FILTERS.get(flag)?.name ?? ""), ` ${pattern}`), remove);
      if (!inForce.includes(step)) {
        item.className = "replaced";
        item.title = "A later Focus takes its place";
      }
      return item;
    });
    this.#steps.replaceChildren(...items);
  }
}
