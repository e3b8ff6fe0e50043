// The explorer: turns the state into a scene, and hands it to the header, the view and the details.

import { ignoreSecondClicks } from "../../pconv-emit-svg/scripts/clicks.js";
import { amend, currentState, go, onStateChange } from "./address.js";
import { Details } from "./details.js";
import { byId } from "./dom.js";
import { Header } from "./header.js";
import { onKeys, startKeys } from "./keys.js";
import { followServer } from "./live.js";
import { readProfile } from "./profile.js";
import { samplesOf } from "./samples.js";
import { hasSelection } from "./selection.js";
import { SelectionBar } from "./selection-bar.js";
import { keepInSight } from "./sight.js";
import { startTheme } from "./theme.js";
import { hideTooltip } from "./tooltip.js";
import { VIEWS } from "./views.js";

/** @import { Profile } from "./profile.js" */
/** @import { Cause, Scene } from "./types.js" */

let whole = readProfile(document);

const offeredViews = () => VIEWS.filter(({ isOffered }) => isOffered?.(currentProfile()) ?? true);
const currentProfile = () => (currentState().own && whole.own) || whole;
const currentRow = () => offeredViews().find(({ id }) => id === currentState().view) ?? VIEWS[0];
const currentView = () => currentRow().view;
const focusView = () => currentView().mainPart.focus({ preventScroll: true });

const header = new Header(currentView, focusView);
const details = new Details();
const selectionBar = new SelectionBar();

/** @returns {Scene} */
function currentScene() {
  const state = currentState();
  let profile = currentProfile();
  const { measures, firstMeasure } = profile.data;
  let measure = measures.find(({ name }) => name === state.event) ?? measures[firstMeasure];
  if (hasSelection(state) && currentRow().followsSamples) {
    profile = samplesOf(profile)?.selected(state, measure) ?? profile;
    measure = profile.data.measures[measures.indexOf(measure)];
  }
  return { profile, measure, state, selected: profile.find(state.fn), matches: profile.search(state.q) };
}

/** @param {Cause} cause */
function render(cause) {
  const scene = currentScene();
  const view = currentView();
  if (cause !== "update") hideTooltip();
  header.show(scene, offeredViews(), whole.own !== null);
  selectionBar.show(scene, currentRow().followsSamples ?? false, currentRow().id === "timeline");
  for (const each of VIEWS) each.view.element.hidden = each.view !== view;
  // The panel comes first, since the view takes the room that it leaves.
  details.show(scene);
  view.show(scene);
  keepInSight(view, scene, cause);
}

/**
 * Takes over a newer profile, in which the selection and the zoom may have other names.
 * @param {Profile} newer
 * @param {(number | null)[] | undefined} successors By function of the old profile, what it has become.
 */
function update(newer, successors) {
  const older = whole;
  const rename = (/** @type {string} */ key) => {
    const successor = successors?.[older.find(key)] ?? -1;
    return successor < 0 ? key : newer.keyOf(successor);
  };
  whole = newer;
  const { fn, zoom } = currentState();
  amend({ fn: rename(fn), zoom: currentView().zoomIn?.(currentScene(), rename) ?? zoom }, "update");
}

function listen() {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("show-help").addEventListener("click", () => help.showModal());
  help.addEventListener("click", ({ target }) => {
    // A click beside the dialog counts as one on the dialog itself.
    if (target === help || target === byId("close-help")) help.close();
  });
  help.addEventListener("close", focusView);
  onKeys(help, { "?": () => help.close() });

  const changeView = (/** @type {KeyboardEvent} */ { key }) => {
    go({ view: offeredViews()[Number(key) - 1]?.id ?? currentState().view });
    focusView();
  };
  onKeys(document.body, {
    ...Object.fromEntries(VIEWS.map((_, index) => [index + 1, changeView])),
    "/": () => header.focusSearch(),
    "[": () => details.focus("caller"),
    "]": () => details.focus("callee"),
    "?": () => help.showModal(),
    o: () => whole.own && byId("own").click(),
    t: () => byId("theme").click(),
    Escape: () => {
      const { fn, q } = currentState();
      if (fn) go({ fn: "" });
      else if (q) go({ q: "" });
      else go({ zoom: "" });
      focusView();
    },
  });
  startKeys(() => currentView().mainPart);
  ignoreSecondClicks();
}

byId("views").prepend(...VIEWS.map(({ view }) => view.element));
byId("panes").before(selectionBar.element);
byId("panes").append(details.handle, details.element);
byId("blocked").remove();
byId("explorer").hidden = false;
startTheme(() => render("update"));
onStateChange(render);
listen();
render("choice");
followServer((page, successors) => update(readProfile(page), successors));
