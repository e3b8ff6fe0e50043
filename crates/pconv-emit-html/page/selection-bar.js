// The two bars above every view: the filters that the page was made with, and the samples that are picked.

import { go } from "./address.js";
import { filtersOf, flagsOf, flagsText } from "./command.js";
import { button, el } from "./dom.js";
import { stepsOf } from "./filters.js";
import { isServed } from "./live.js";
import { formatTime } from "./range.js";
import { samplesOf } from "./samples.js";
import { hasSelection, pickOf, picksAll } from "./selection.js";

/** @import { Samples } from "./samples.js" */
/** @import { Pick } from "./selection.js" */
/** @import { Scene } from "./types.js" */

export class SelectionBar {
  #filters = el("div", { id: "filters" });
  #flags = el("code", { title: "With these flags, pconv top gives the figures of this pick" });
  #clear = button("Clear the pick", "", () => go({ time: "", thread: "", label: "" }));
  #warning = el("strong");
  #note = el("span");
  #pick = el("div", { id: "selection", role: "status" }, this.#flags, this.#clear, this.#warning, this.#note);
  element = el("div", { id: "scope" }, this.#filters, this.#pick);

  /**
   * @param {Scene} scene
   * @param {boolean} isFollowed Whether the view shows only what is picked.
   * @param {boolean} isTimeline There the bar always shows, to say how to pick.
   */
  show(scene, isFollowed, isTimeline) {
    const { profile, state } = scene;
    // The trail shows the filters that were chosen in the page.
    const steps = isServed ? stepsOf(state).map(String) : [];
    const filters = filtersOf(profile.data.recipe).filter((flag) => !steps.includes(`${flag}`));
    this.#filters.hidden = filters.length === 0;
    this.#filters.replaceChildren(el("strong", {}, "Filtered by"), el("code", {}, flagsText(filters)));

    const samples = samplesOf(profile);
    const pick = samples && pickOf(samples, state);
    const isPicked = pick !== undefined && !picksAll(pick);
    this.#pick.hidden = !(hasSelection(state) || isTimeline);
    this.#clear.hidden = !hasSelection(state);
    this.#flags.hidden = !isPicked;
    this.#flags.textContent = isPicked ? flagsOf(scene, [], pick) : "";
    const warnings = pick ? warningsOf(scene, pick, isFollowed) : ["This profile has no times, threads or labels, so the pick is ignored."];
    this.#warning.textContent = warnings.join(" ");
    this.#note.textContent = samples && isFollowed ? notesOf(scene, samples, isPicked).join(" ") : "";
  }
}

/**
 * Why the view does not show what the address picks.
 * @param {Scene} scene
 * @param {Pick} pick
 * @param {boolean} isFollowed
 */
function warningsOf({ measure }, pick, isFollowed) {
  if (picksAll(pick)) return pick.problems;
  if (!isFollowed) return [...pick.problems, "This view and its panel ignore the pick, and show the whole run."];
  if (measure.whole !== 0) return pick.problems;
  const parts = [pick.range && "in this range", pick.threads.length && "on these threads", pick.labels.length && "with these labels"];
  return [...pick.problems, `Nothing is picked: this page has no ${measure.name} ${parts.filter(Boolean).join(" ")}.`];
}

/**
 * @param {Scene} scene
 * @param {Samples} samples
 * @param {boolean} isPicked
 */
function notesOf({ profile }, { data }, isPicked) {
  const notes = [];
  if (!isPicked) notes.push(data.length ? "Drag to pick a range of time, or click a thread or label." : "Click a thread or label.");
  if (data.bucket) notes.push(`Times are bucketed to ${formatTime(data.bucket)}.`);
  if (data.tree.thinned) notes.push("The smallest stacks count for their callers here, so small figures are too low.");
  if (isPicked && profile.data.recipe.takesSeveralCommands) {
    notes.push("The filters were applied in an order that one command does not have, so these flags may give other figures.");
  }
  return notes;
}
