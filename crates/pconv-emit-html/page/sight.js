// One rule for every view: the selection, or a match of the search, is brought into sight, or the
// page says why it cannot be. A view only answers where a function is, in `locate`.

import { STATE_KEYS, amend, go } from "./address.js";
import { button, byId } from "./dom.js";
import { matchesInOrder } from "./search.js";

/** @import { Cause, Place, Scene, View } from "./types.js" */

/** How many of the first matches are looked for in a picture. */
const TRIED_MATCHES = 30;
/**
 * A change of any other key brings the selection back. After a zoom it stays where the user left it,
 * and whoever sorts a table wants to see its top.
 */
const MOVING_KEYS = STATE_KEYS.filter((key) => !["zoom", "q", "sort"].includes(key));

/** @type {{view: View, scene: Scene} | undefined} */
let shown;
/** Back has just put each part where it was. A change of size that comes with that must not move them. */
let isReturning = false;

/** A smaller window or a wider panel must not hide the selection. */
const resizes = new ResizeObserver(() => {
  if (shown && shown.scene.selected >= 0) followSelection(shown.view, shown.scene, !isReturning, false);
});

/**
 * To be called after a view has shown a scene.
 * @param {View} view
 * @param {Scene} scene
 * @param {Cause} cause
 */
export function keepInSight(view, scene, cause) {
  const before = shown?.scene.state;
  if (view !== shown?.view) {
    resizes.disconnect();
    resizes.observe(view.element);
  }
  shown = { view, scene };
  isReturning = cause === "return";
  // Sizes are observed after the callbacks of the next frame, so this waits for two.
  if (isReturning) requestAnimationFrame(() => requestAnimationFrame(() => (isReturning = false)));
  const hasMoved = cause === "sight" || (cause !== "update" && MOVING_KEYS.some((key) => before?.[key] !== scene.state[key]));
  const isNewSearch = before?.q !== scene.state.q;
  const problem = scene.profile.found(scene.state.q)?.problem;
  if (problem) {
    say(problem);
  } else if (scene.selected >= 0 && (hasMoved || !isNewSearch || !scene.matches)) {
    followSelection(view, scene, hasMoved || isNewSearch, hasMoved && cause === "choice");
  } else if (scene.matches) {
    followMatches(view, scene, hasMoved || isNewSearch);
  } else {
    say(scene.state.fn ? `There is no function ${scene.state.fn} in ${scene.state.own ? "the own code" : "this profile"}.` : "");
  }
}

/**
 * @param {View} view
 * @param {Scene} scene
 * @param {boolean} mayScroll
 * @param {boolean} mayZoom
 */
function followSelection(view, scene, mayScroll, mayZoom) {
  const place = view.locate(scene, scene.selected);
  if ("scroll" in place) {
    say("");
    if (mayScroll) place.scroll();
  } else if (mayZoom && place.remedy && Object.keys(place.remedy).join() === "zoom") {
    amend(place.remedy, "sight");
  } else {
    say(`${scene.profile.labels[scene.selected]} ${place.reason}.`, place);
  }
}

/**
 * @param {View} view
 * @param {Scene} scene
 * @param {boolean} mayScroll
 */
function followMatches(view, scene, mayScroll) {
  const matches = matchesInOrder(view, scene).slice(0, TRIED_MATCHES);
  for (const match of matches) {
    const place = view.locate(scene, match);
    if (!("scroll" in place)) continue;
    if (mayScroll) place.scroll();
    return say("");
  }
  say(matches.length ? "The largest matches are not in sight. Enter in the search goes to each." : "Nothing matches the search.");
}

/**
 * @param {string} text
 * @param {Place} [place]
 */
function say(text, place) {
  const remedy = place && "remedy" in place ? place.remedy : undefined;
  const show = () => (go(remedy ?? {}), amend({}, "sight"));
  const parts = [text, remedy ? button("Show it", "", show) : ""].filter(Boolean);
  byId("absence").replaceChildren(...parts);
}
