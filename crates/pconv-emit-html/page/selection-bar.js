// The bar that says, above every view, which samples are picked.

import { go } from "./address.js";
import { button, el } from "./dom.js";
import { formatTime } from "./lanes.js";
import { flagsOf, hasSelection } from "./selection.js";

/** @import { Scene } from "./types.js" */

export class SelectionBar {
  #flags = el("code", { title: "These flags give the same on the command line" });
  #note = el("span", { class: "note" });
  #clear = button("Show the whole run", "", () => go({ time: "", thread: "", label: "" }));
  element = el("div", { id: "selection", class: "toolbar", role: "status" }, this.#flags, this.#clear, this.#note);

  /**
   * @param {Scene} scene
   * @param {boolean} isFollowed Whether the view shows only what is picked.
   * @param {boolean} isTimeline There the bar always shows, so that nothing moves under a drag.
   */
  show({ profile, state }, isFollowed, isTimeline) {
    const { samples } = profile.data;
    const isPicked = hasSelection(state);
    this.element.hidden = !samples || !(isPicked || isTimeline);
    if (!samples) return;
    this.#flags.textContent = flagsOf(state);
    this.#flags.hidden = this.#clear.hidden = !isPicked;
    const notes = [
      isPicked ? "" : samples.length ? "Drag to pick a range of time, or click a thread or label." : "Click a thread or label.",
      isFollowed ? "" : "This view shows the whole run. Functions, Flame graph and Timeline show what is picked.",
      samples.bucket ? `Times are bucketed to ${formatTime(samples.bucket)}.` : "",
      samples.tree.thinned ? "The smallest stacks count for their callers here, so small figures are too low." : "",
    ];
    this.#note.textContent = this.#note.title = notes.filter(Boolean).join(" ");
  }
}
